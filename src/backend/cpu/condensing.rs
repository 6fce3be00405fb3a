//! Operations that condense each row of a matrix or of a product.

use super::{Cpu, least, row_sums};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::seam::VectorData;
use crate::backend::seam::operations::{Compacted, Condensing, Keys, LeastSearch, RowSums};

impl Condensing for Cpu {
    fn least_in_rows<A: Scalar>(
        &self,
        columns: &mut VectorData<u32>,
        values: &mut VectorData<A>,
        search: &LeastSearch<A, impl Scalar, impl Scalar, impl Node<Out = bool>>,
    ) -> Result<()> {
        least::least_in_rows(columns, values, search);
        Ok(())
    }

    fn reduce_row_sums<C: Node, U: Scalar>(
        &self,
        out: &mut VectorData<U>,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        fold: &Fold<impl Node<Out = U>>,
    ) -> Result<()> {
        row_sums::reduce(out, sums, fold)
    }

    fn best_row_sums<C: Node, U: Scalar>(
        &self,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        keys: Option<Keys<impl Scalar, impl Scalar>>,
        count: usize,
    ) -> Result<Compacted<U>> {
        row_sums::best(sums, keys, count)
    }
}
