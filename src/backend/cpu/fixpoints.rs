//! Products that are repeated without returning to the operations.

use super::{Cpu, layers, peel, relax, small_rounds};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{
    Fixpoints, Layering, Peeling, Relaxation, Round, Sweeping, Visit,
};
use crate::backend::seam::{Support, VectorData};

impl Fixpoints for Cpu {
    fn peel(
        &self,
        out: &mut VectorData<u32>,
        counts: &mut VectorData<u32>,
        peeling: &Peeling,
    ) -> Result<()> {
        peel::peel(out, counts, peeling)
    }

    fn sort_into_layers(&self, numbers: &VectorData<u32>, layers: usize) -> Result<Layering> {
        layers::sort(numbers, layers)
    }

    fn sweep<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        sums: &mut VectorData<T>,
        sweeping: &Sweeping<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        layers::sweep(out, sums, sweeping)
    }

    fn relax_a_few<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut VectorData<T>,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        relax::relax_a_few(out, pending, relaxation)
    }

    fn visit_small_rounds<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        frontier: &mut VectorData<T>,
        visit: &Visit<impl Node<Out = T>, impl Node<Out = T>, A>,
        goes_on: &mut dyn FnMut(Round) -> bool,
    ) -> Result<()> {
        small_rounds::visit(out, frontier, visit, goes_on)
    }

    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        relax::relax(out, pending, std::slice::from_ref(relaxation))
    }

    fn relax_blocks<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        blocks: &[Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>],
    ) -> Result<bool> {
        relax::relax(out, pending, blocks).map(|()| true)
    }
}
