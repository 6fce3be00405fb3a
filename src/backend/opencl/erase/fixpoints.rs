//! Rounds that follow one another without returning to the operations.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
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
        let relaxation = relax::Relaxation {
            ring: data::Ring::of(&relaxation.ring),
            matrix: data::Rows::of(relaxation.matrix),
            closed: relaxation.closed,
            descending: relaxation.descending,
            bound: relaxation.bound.to_word(),
            unbeatable: relaxation.unbeatable().to_word(),
            max_rounds: relaxation.max_rounds,
        };
        self.relax_in_steps(data::Vector::of(out), pending, &relaxation)
    }
}
