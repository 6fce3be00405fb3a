//! Operations that condense each row of a matrix or of a product, and products with dense rows.

use super::matrices::{compacted, entry_operator, keys_of};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::opencl::device::OpenCl;
use crate::backend::opencl::operands::{self as data, Function, buffer_of};
use crate::backend::opencl::{dense, row_sums};
use crate::backend::seam::operations::*;
use crate::backend::seam::{Array, VectorData};

fn row_sums_of<'a>(
    sums: &RowSums<'a, impl Node, impl Node, impl Scalar, impl Scalar, impl Node>,
) -> row_sums::RowSums<'a> {
    row_sums::RowSums {
        ring: data::Ring::of(&sums.ring),
        left: data::Rows::of(sums.left),
        right: row_sums::Right::Matrix(data::Rows::of(sums.right)),
        sizes: buffer_of(sums.sizes),
        keys: None,
        score: Function::of(&sums.score),
    }
}

impl Condensing for OpenCl {
    fn least_in_rows<A: Scalar>(
        &self,
        columns: &mut VectorData<u32>,
        values: &mut VectorData<A>,
        search: &LeastSearch<A, impl Scalar, impl Scalar, impl Node<Out = bool>>,
    ) -> Result<()> {
        columns.support.keep_only_bitmap();
        values.support.keep_only_bitmap();
        self.find_least(
            [data::Vector::of(columns), data::Vector::of(values)],
            &entry_operator(search.matrix, Some(search.keys), search.predicate),
            search.ties.map(buffer_of),
        )
    }

    fn reduce_row_sums<C: Node, U: Scalar>(
        &self,
        out: &mut VectorData<U>,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        fold: &Fold<impl Node<Out = U>>,
    ) -> Result<()> {
        self.reduce_scores(data::Vector::of(out), &row_sums_of(sums), &data::Fold::of(fold))
    }

    fn best_row_sums<C: Node, U: Scalar>(
        &self,
        sums: &RowSums<C, impl Node<Out = C::Out>, impl Scalar, impl Scalar, impl Node<Out = U>>,
        keys: Option<Keys<impl Scalar, impl Scalar>>,
        count: usize,
    ) -> Result<Compacted<U>> {
        let sums = row_sums::RowSums { keys: keys.map(keys_of), ..row_sums_of(sums) };
        self.keep_best_scores(&sums, count).map(compacted)
    }
}

impl DenseRows for OpenCl {
    fn multiply_dense<T: Scalar>(
        &self,
        out: &mut Array<T>,
        product: &DenseProduct<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<()> {
        let product = dense::DenseProduct {
            ring: data::Ring::of(&product.ring),
            left: data::Rows::of(product.left),
            right: buffer_of(product.right),
            width: product.width,
            chosen: product.chosen.map(|(rows, count)| (buffer_of(rows), count)),
        };
        self.multiply_rows(buffer_of(out), &product)
    }

    fn update_rows<T: Scalar>(
        &self,
        values: &mut Array<T>,
        width: usize,
        keys: &VectorData<impl Scalar>,
        operator: impl Node<Out = T>,
    ) -> Result<()> {
        let update = Function::of(&operator);
        self.update_keyed_rows(buffer_of(values), width, data::Vector::of(keys), &update)
    }
}
