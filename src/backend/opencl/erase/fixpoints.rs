//! Rounds that follow one another without returning to the operations.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::algebra::scalar::Primitive;
use crate::backend::opencl::device::OpenCl;
use crate::backend::opencl::{operands as data, relax};
use crate::backend::seam::operations::*;
use crate::backend::seam::{Support, VectorData};

impl Fixpoints for OpenCl {
    fn peel(
        &self,
        out: &mut VectorData<u32>,
        counts: &mut VectorData<u32>,
        peeling: &Peeling,
    ) -> Result<()> {
        counts.support.keep_only_bitmap();
        self.peel_in_steps([data::Vector::of(out), data::Vector::of(counts)], peeling)
    }

    fn sort_into_layers(&self, numbers: &VectorData<u32>, layers: usize) -> Result<Layering> {
        self.make_layers(data::Vector::of(numbers), layers)
    }

    fn sweep<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        sums: &mut VectorData<T>,
        sweeping: &Sweeping<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        self.sweep_layers(
            [data::Vector::of(out), data::Vector::of(sums)],
            (&data::Ring::of(&sweeping.ring), data::Rows::of(sweeping.matrix)),
            sweeping.transpose,
            sweeping.layering,
            sweeping.descends,
        )
    }

    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        let relaxation = relaxation_of(std::slice::from_ref(relaxation));
        self.relax_in_steps(data::Vector::of(out), pending, &relaxation)
    }

    fn relax_blocks<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        blocks: &[Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>],
    ) -> Result<bool> {
        let relaxation = relaxation_of(blocks);
        if !self.relaxes_together(&relaxation.blocks) {
            return Ok(false);
        }
        self.relax_in_steps(data::Vector::of(out), pending, &relaxation).map(|()| true)
    }
}

/// They differ only in their blocks.
fn relaxation_of<'a>(
    blocks: &[Relaxation<'a, impl Node, impl Node, impl Scalar>],
) -> relax::Relaxation<'a> {
    let first = &blocks[0];
    relax::Relaxation {
        ring: data::Ring::of(&first.ring),
        blocks: blocks.iter().map(|block| data::Rows::of(block.matrix)).collect(),
        closed: first.closed,
        descending: first.descending,
        bound: first.bound.to_word(),
        unbeatable: first.unbeatable().to_word(),
        max_rounds: first.max_rounds,
    }
}
