//! Products that are repeated without returning to the operations.

use super::{Cpu, relax, small_rounds};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Fixpoints, Relaxation, Round, Visit};
use crate::backend::seam::{Support, VectorData};

impl Fixpoints for Cpu {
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
        relax::relax(out, pending, relaxation)
    }
}
