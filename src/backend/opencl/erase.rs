//! The seam's traits. Each method turns its types and operators into data and passes them on, so
//! a new operator adds no more code than it takes to describe it.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::operands::{self as data, Function, buffer_of};
use super::structure::EntryOperator;
use super::{products, relax};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::seam::formula::Formula;
use crate::backend::seam::operations::*;
use crate::backend::seam::{Array, List, Pattern, Rows, Store, Support, VectorData};
use std::borrow::Cow;
use std::ops::Range;

fn pattern_arrays([offsets, indices]: [Buffer; 2]) -> (Array<u32>, Array<u32>) {
    (offsets.into_array(), indices.into_array())
}

/// Joins, in order, partial results that `kernels/fold.cl` has packed.
fn joined<T: Scalar>(words: &[u64], fold: &Fold<impl Node<Out = T>>) -> Option<T> {
    let unpack = |&[value, found]: &[u64; 2]| (found != 0).then(|| T::from_word(value));
    fold.join_all(words.as_chunks().0.iter().map(unpack))
}

fn product_of<'a>(
    product: &Product<'a, impl Node, impl Node, impl Scalar, impl Scalar>,
) -> products::Product<'a> {
    products::Product {
        ring: data::Ring::of(&product.ring),
        vector: data::Vector::of(product.vector),
        matrix: data::Rows::of(product.matrix),
        mask: product.mask,
    }
}

fn dots_of<'a>(dots: &Dots<'a, impl Node, impl Node, impl Scalar, impl Scalar>) -> data::Dots<'a> {
    data::Dots {
        ring: data::Ring::of(&dots.ring),
        mask: dots.mask,
        left: data::Rows::of(dots.left),
        right: data::Rows::of(dots.right),
    }
}

fn entry_operator<'a>(
    matrix: Rows<'a, impl Scalar>,
    keys: Option<Keys<'a, impl Scalar, impl Scalar>>,
    operator: impl Node,
) -> EntryOperator<'a> {
    EntryOperator {
        matrix: data::Rows::of(matrix),
        keys: keys.map(|keys| [data::Vector::of(keys.by_row), data::Vector::of(keys.by_column)]),
        function: Function::of(&operator),
    }
}

impl Storage for OpenCl {
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>> {
        self.buffer(T::KIND, len).map(Buffer::into_array)
    }

    fn check_room(&self, _: &'static str, count: u64, bytes_each: u64) -> Result<()> {
        self.pool.check_room("the result", count.saturating_mul(bytes_each))
    }

    fn check_upload(&self, what: &'static str, bytes: u64) -> Result<()> {
        self.pool.check_room(what, bytes)
    }

    fn resized<T: Scalar>(&self, array: &Array<T>, len: usize) -> Result<Array<T>> {
        self.copy_padded(buffer_of(array), len).map(Buffer::into_array)
    }

    fn upload<T: Scalar>(&self, values: Cow<[T]>) -> Result<Array<T>> {
        self.staging.send(&values).map(Buffer::into_array)
    }

    fn download<'a, T: Scalar>(
        &self,
        array: &'a Array<T>,
        range: Range<usize>,
    ) -> Result<Cow<'a, [T]>> {
        self.staging.read(buffer_of(array), range).map(Cow::Owned)
    }

    fn wait(&self) -> Result<()> {
        self.driver.finish()
    }

    fn empty_list(&self, capacity: usize) -> Result<List> {
        self.new_list(capacity).map(Store::Device)
    }

    fn reset(&self, support: &mut Support, present: bool) -> Result<()> {
        self.reset_support(support, present)
    }

    fn count(&self, support: &Support) -> Result<usize> {
        self.count_present(support)
    }

    fn insert<T: Scalar>(&self, out: &mut VectorData<T>, entries: &[(u32, T)]) -> Result<()> {
        let words: Vec<_> =
            entries.iter().map(|&(index, value)| [index.into(), value.to_word()]).collect();
        self.insert_entries(data::Vector::of(out), &words)
    }
}

impl Passes for OpenCl {
    fn write<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pass: &Pass<impl Node<Out = T>>,
        formula: &impl Formula<Out = T>,
        changed: Option<&mut VectorData<T>>,
    ) -> Result<()> {
        let Pass { domain, mask, replace, stays_full, .. } = *pass;
        let accumulate = pass.accumulate.as_ref().map(Function::of);
        let pass = Pass { domain, mask, replace, accumulate, stays_full };
        let changed = changed.as_deref().map(data::Vector::of);
        self.write_plan(data::Vector::of(out), &pass, &formula.plan(), changed)
    }

    fn reduce<T: Scalar>(
        &self,
        len: usize,
        formula: &impl Formula<Out = T>,
        &fold: &Fold<impl Node<Out = T>>,
    ) -> Result<Later<Option<T>>> {
        let partials = self.reduce_plan(len, &formula.plan(), &data::Fold::of(&fold))?;
        Ok(Box::new(move || Ok(joined(&partials()?, &fold))))
    }
}

impl Products for OpenCl {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        self.survey_rows(selected, pattern)
    }

    fn push<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        survey: &Survey,
    ) -> Result<()> {
        self.push_rows(data::Vector::of(out), &product_of(product), survey)
    }

    fn pull<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        let onto = match onto {
            Onto::Nothing => Onto::Nothing,
            Onto::Old(accumulate) => Onto::Old(Function::of(&accumulate)),
            Onto::Constant(start) => Onto::Constant(start.to_word()),
        };
        self.pull_rows(data::Vector::of(out), &product_of(product), onto)
    }
}

impl Fixpoints for OpenCl {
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
        let (arrays, values) = self.keep_marked(pattern, values.map(buffer_of), buffer_of(kept))?;
        let entries = arrays[1].len;
        let (offsets, indices) = pattern_arrays(arrays);
        Ok(Compacted { entries, offsets, indices, values: values.map(Buffer::into_array) })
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

    fn merge(&self, patterns: [&Pattern; 2]) -> Result<(Array<u32>, Array<u32>)> {
        self.merge_patterns(patterns).map(pattern_arrays)
    }
}

impl RowProducts for OpenCl {
    fn product_lengths(&self, left: &Pattern, right: &Pattern) -> Result<Array<u32>> {
        self.count_columns(left, right).map(Buffer::into_array)
    }

    fn product_pattern(
        &self,
        operands: [&Pattern; 2],
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        self.list_columns(operands, buffer_of(lengths), entries).map(pattern_arrays)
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
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Option<T>> {
        let add = &dots.ring.add;
        let [searched, filtered] = self.sum_dots(&dots_of(dots))?;
        Ok(add.join(joined(&searched, add), joined(&filtered, add)))
    }
}
