//! Element-wise passes: writing a formula into a vector, and reducing one.

use super::program::family;
use super::storage::list_of;
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::formula::Formula;
use crate::backend::seam::{Pass, Passes};
use crate::backend::vector::{Support, VectorData};

impl OpenCl {
    /// Room for the partial results that `kernels/fold.cl` packs.
    pub(super) fn partials(&self, count: usize) -> Result<Buffer<u64>> {
        self.buffer(2 * count)
    }

    /// Waits for partial results, and joins them in order.
    pub(super) fn join_partials<T: Scalar>(
        &self,
        partials: &Buffer<u64>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<Option<T>> {
        let words = self.read(partials, 0..partials.len())?;
        Ok(fold.join_all(words.chunks(2).map(|pair| (pair[1] != 0).then(|| T::from_word(pair[0])))))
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
        let program = self.program(family!("write"), |header| {
            header.result_type(T::KIND).accumulator(pass.accumulate).formula(&formula.plan())
        })?;
        let (len, changed) = (out.support.len, changed.as_deref());
        program.launch(
            "write",
            self.groups_for(pass.domain.and_then(Support::listed).unwrap_or(len)),
            &[
                &len,
                &out.values,
                &out.support.bits,
                &list_of(&out.support),
                &pass.domain.and_then(list_of),
                &pass.mask,
                &pass.replace,
                &pass.stays_full,
                &changed.map(|changed| &changed.values),
                &changed.map(|changed| &changed.support.bits),
                &changed.and_then(|changed| list_of(&changed.support)),
            ],
        )
    }

    fn reduce<T: Scalar>(
        &self,
        len: usize,
        formula: &impl Formula<Out = T>,
        fold: &Fold<impl Node<Out = T>>,
    ) -> Result<Option<T>> {
        let program = self.program(family!("reduce", "fold"), |header| {
            header.fold(fold).formula(&formula.plan())
        })?;
        let groups = self.groups_for(len);
        let totals = self.partials(groups)?;
        program.launch("reduce", groups, &[&len, &totals])?;
        self.join_partials(&totals, fold)
    }
}
