//! Storage, element-wise passes, products with a vector, and trees.

use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::opencl::buffer::Buffer;
use crate::backend::opencl::device::OpenCl;
use crate::backend::opencl::operands::{self as data, Function, buffer_of};
use crate::backend::opencl::products;
use crate::backend::seam::formula::Formula;
use crate::backend::seam::operations::*;
use crate::backend::seam::{Array, List, Pattern, Rows, Store, Support, VectorData};
use std::borrow::Cow;
use std::ops::Range;

/// Joins, in order, partial results that `kernels/fold.cl` has packed.
pub(super) fn joined<T: Scalar>(words: &[u64], fold: &Fold<impl Node<Out = T>>) -> Option<T> {
    let unpack = |&[value, found]: &[u64; 2]| (found != 0).then(|| T::from_word(value));
    fold.join_all(words.as_chunks().0.iter().map(unpack))
}

fn product_of<'a>(
    product: &Product<'a, impl Node, impl Node, impl Scalar>,
) -> products::Product<'a> {
    products::Product {
        ring: data::Ring::of(&product.ring),
        vector: data::Vector::of(product.vector),
        mask: product.mask,
    }
}

impl Storage for OpenCl {
    fn array<T: Scalar>(&self, len: usize) -> Result<Array<T>> {
        self.buffer(T::KIND, len).map(Buffer::into_array)
    }

    fn spare_bitmap(&self, words: usize) -> Result<Option<Array<u32>>> {
        Ok(self.cleared_bitmap(words)?.map(Buffer::into_array))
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

    fn extract<T: Scalar>(&self, vector: &VectorData<T>, count: usize) -> Result<Vec<(u32, T)>> {
        let words = self.extract_entries(data::Vector::of(vector), count)?;
        let entry = |&[index, value]: &[u64; 2]| (index as u32, T::from_word(value));
        Ok(words.as_chunks().0.iter().map(entry).collect())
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

    fn scatter<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        len: usize,
        formula: &impl Formula<Out = T>,
        places: &Array<u32>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<()> {
        let fold = data::Fold::of(fold);
        self.scatter_plan(data::Vector::of(out), len, &formula.plan(), buffer_of(places), &fold)
    }
}

impl Products for OpenCl {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        Ok(self.survey_rows(selected, &[pattern])?.remove(0))
    }

    fn survey_blocks(&self, selected: &Support, patterns: &[&Pattern]) -> Result<Vec<Survey>> {
        self.survey_rows(selected, patterns)
    }

    fn push<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        surveys: &[Survey],
    ) -> Result<()> {
        let blocks: Vec<_> = blocks.map(data::Rows::of).collect();
        self.push_rows(data::Vector::of(out), &product_of(product), &blocks, surveys)
    }

    fn pull<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        let onto = match onto {
            Onto::Nothing => Onto::Nothing,
            Onto::Old(accumulate) => Onto::Old(Function::of(&accumulate)),
            Onto::Constant(start) => Onto::Constant(start.to_word()),
        };
        let blocks: Vec<_> = blocks.map(data::Rows::of).collect();
        self.pull_rows(data::Vector::of(out), &product_of(product), &blocks, onto)
    }
}

impl Joining for OpenCl {
    fn join_entries(&self, parents: &mut Array<u32>, pattern: &Pattern) -> Result<()> {
        self.join_along_entries(buffer_of(parents), pattern)
    }

    fn join_pairs(&self, parents: &mut Array<u32>, partners: &VectorData<u32>) -> Result<()> {
        self.join_partners(buffer_of(parents), data::Vector::of(partners))
    }
}
