//! Operations that make a matrix.

use super::vectors::joined;
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::opencl::buffer::Buffer;
use crate::backend::opencl::device::OpenCl;
use crate::backend::opencl::operands::{self as data, Function, buffer_of};
use crate::backend::opencl::structure::{EntryOperator, Kept};
use crate::backend::seam::operations::*;
use crate::backend::seam::{Array, Pattern, Rows, VectorData};

fn pattern_arrays([offsets, indices]: [Buffer; 2]) -> (Array<u32>, Array<u32>) {
    (offsets.into_array(), indices.into_array())
}

pub(super) fn compacted<T>((arrays, values): Kept) -> Compacted<T> {
    let entries = arrays[1].len;
    let (offsets, indices) = pattern_arrays(arrays);
    Compacted { entries, offsets, indices, values: values.map(Buffer::into_array) }
}

fn dots_of<'a>(dots: &Dots<'a, impl Node, impl Node, impl Scalar, impl Scalar>) -> data::Dots<'a> {
    data::Dots {
        ring: data::Ring::of(&dots.ring),
        mask: dots.mask,
        left: data::Rows::of(dots.left),
        right: data::Rows::of(dots.right),
    }
}

pub(super) fn keys_of<'a, K, L>(keys: Keys<'a, K, L>) -> [data::Vector<'a>; 2] {
    [data::Vector::of(keys.by_row), data::Vector::of(keys.by_column)]
}

pub(super) fn entry_operator<'a>(
    matrix: Rows<'a, impl Scalar>,
    keys: Option<Keys<'a, impl Scalar, impl Scalar>>,
    operator: impl Node,
) -> EntryOperator<'a> {
    EntryOperator {
        matrix: data::Rows::of(matrix),
        keys: keys.map(keys_of),
        function: Function::of(&operator),
    }
}

impl Structure for OpenCl {
    fn row_lengths(&self, pattern: &Pattern) -> Result<Array<u32>> {
        self.measure_rows(pattern).map(Buffer::into_array)
    }

    fn transpose(&self, pattern: &Pattern) -> Result<(Array<u32>, Array<u32>)> {
        self.transpose_pattern(pattern).map(pattern_arrays)
    }

    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>> {
        self.mirror_values(data::Rows::of(matrix), onto).map(Buffer::into_array)
    }

    fn test_entries<A: Scalar, K: Scalar, L: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>> {
        self.test_each(&entry_operator(matrix, keys, predicate)).map(Buffer::into_array)
    }

    fn map_entries<A: Scalar, K: Scalar, L: Scalar, T: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        operator: impl Node<Out = T>,
    ) -> Result<Array<T>> {
        self.map_each(&entry_operator(matrix, keys, operator)).map(Buffer::into_array)
    }

    fn compact<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        kept: &Array<u32>,
    ) -> Result<Compacted<T>> {
        self.keep_marked(pattern, values.map(buffer_of), buffer_of(kept)).map(compacted)
    }
}

impl Aligning for OpenCl {
    fn align<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        matrix: Rows<T>,
        onto: &Pattern,
    ) -> Result<()> {
        self.align_rows(data::Vector::of(out), data::Rows::of(matrix), onto)
    }

    fn unite<T: Scalar>(
        &self,
        matrices: [Rows<T>; 2],
        operator: Option<impl Node<Out = T>>,
        check: &dyn Fn(u64) -> Result<usize>,
    ) -> Result<Compacted<T>> {
        let operator = operator.as_ref().map(Function::of);
        self.unite_rows(matrices.map(data::Rows::of), operator.as_ref(), check).map(compacted)
    }
}

impl BitRows for OpenCl {
    fn pack_rows(&self, pattern: &Pattern, first: usize) -> Result<Array<u64>> {
        self.pack_into_words(pattern, first).map(Buffer::into_array)
    }

    fn unpack_rows(
        &self,
        blocks: &[Array<u64>],
        shape: (usize, usize),
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        let blocks: Vec<_> = blocks.iter().map(buffer_of).collect();
        self.unpack_words(&blocks, shape, entries).map(pattern_arrays)
    }
}

impl RowProducts for OpenCl {
    fn product_lengths(&self, factors: Factors) -> Result<Array<u32>> {
        self.count_columns(factors).map(Buffer::into_array)
    }

    fn product_pattern(
        &self,
        factors: Factors,
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        self.list_columns(factors, buffer_of(lengths), entries).map(pattern_arrays)
    }

    fn product_values<T: Scalar>(
        &self,
        product: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Array<T>> {
        self.add_products(&dots_of(product)).map(Buffer::into_array)
    }
}

impl DotProducts for OpenCl {
    fn dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<(Array<T>, Array<u32>)> {
        let (values, found) = self.store_dots(&dots_of(dots))?;
        Ok((values.into_array(), found.into_array()))
    }

    fn reduce_dots<T: Scalar>(
        &self,
        blocks: &[Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>],
    ) -> Result<Option<T>> {
        let rights: Vec<_> = blocks.iter().map(|dots| data::Rows::of(dots.right)).collect();
        Ok(joined(&self.sum_dots(&dots_of(&blocks[0]), &rights)?, &blocks[0].ring.add))
    }

    fn count_terms(&self, patterns: [&Pattern; 3]) -> Result<[Array<u64>; 3]> {
        Ok(self.tally_terms(patterns)?.map(Buffer::into_array))
    }
}
