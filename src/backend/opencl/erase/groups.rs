//! Operations on a matrix whose indices are grouped by labels.

use super::matrices::{compacted, keys_of};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{PlusFirst, Ring, Scalar};
use crate::backend::opencl::device::OpenCl;
use crate::backend::opencl::operands::{self as data, Function, buffer_of};
use crate::backend::opencl::row_sums::{Right, RowSums};
use crate::backend::opencl::structure::Summand;
use crate::backend::seam::operations::{Compacted, GroupSearch, Grouping};
use crate::backend::seam::{Array, Rows, VectorData};

impl Grouping for OpenCl {
    fn best_groups<U: Scalar>(
        &self,
        labels: &mut VectorData<u32>,
        scores: &mut VectorData<U>,
        search: &GroupSearch<impl Scalar, impl Scalar, impl Node<Out = U>>,
    ) -> Result<()> {
        let sums = RowSums {
            ring: data::Ring::of(&Ring::<_, ()>::of::<u32, u32>(PlusFirst)),
            left: data::Rows::of(search.matrix),
            right: Right::Labels(buffer_of(search.labels)),
            sizes: &self.measure_rows(search.matrix.pattern)?,
            keys: Some(keys_of(search.keys)),
            score: Function::of(&search.score),
        };
        self.find_best_labels([data::Vector::of(labels), data::Vector::of(scores)], &sums)
    }

    fn contract(
        &self,
        matrix: Rows<u32>,
        labels: &Array<u32>,
        count: usize,
    ) -> Result<Compacted<u32>> {
        self.sum_between_labels(data::Rows::of(matrix), buffer_of(labels), count).map(compacted)
    }

    fn running_totals(&self, elements: &Array<u32>) -> Result<Array<u32>> {
        Ok(self.prefix_sums(buffer_of(elements), Summand::Value)?.into_array())
    }
}
