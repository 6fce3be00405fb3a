//! Element-wise passes: writing a formula into a vector, and reducing one.

use super::program::family;
use super::storage::list_of;
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, Scalar};
use crate::backend::formula::Formula;
use crate::backend::seam::{Later, Pass, Passes};
use crate::backend::vector::{Support, VectorData};

/// The indices whose loads an item keeps in flight.
const BATCH: usize = 4;

impl OpenCl {
    /// Room for the partial results that `kernels/fold.cl` packs.
    pub(super) fn partials(&self, count: usize) -> Result<Buffer<u64>> {
        self.buffer(2 * count)
    }

    /// Joins partial results in order, once they have reached the host.
    pub(super) fn join_partials<T: Scalar>(
        &self,
        partials: &Buffer<u64>,
        fold: Fold<impl Node<Out = T>>,
    ) -> Result<Later<Option<T>>> {
        let words = self.read_later(partials)?;
        let unpack = |pair: &[u64]| (pair[1] != 0).then(|| T::from_word(pair[0]));
        Ok(Box::new(move || Ok(fold.join_all(words()?.chunks(2).map(unpack)))))
    }

    /// The groups for a kernel whose items each take a batch of these indices.
    fn groups_for_batches(&self, len: usize) -> usize {
        self.groups_for(len.div_ceil(BATCH))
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
        let plan = formula.plan();
        let program = self.program(family!("write"), |header| {
            header
                .result_type(T::KIND)
                .define("BATCH", BATCH)
                .accumulator(pass.accumulate)
                .formula(&plan)
        })?;
        let (len, changed) = (out.support.len, changed.as_deref());
        let follows_from_bitmaps =
            !plan.selects() && pass.mask.is_none_or(|mask| mask.values.is_none());
        let reads_old_bits = changed.is_some() || pass.accumulate.is_some() && !pass.stays_full;
        if pass.domain.is_none() && follows_from_bitmaps && !reads_old_bits {
            let bits = (!pass.stays_full).then_some(&out.support.bits);
            let groups = self.groups_for_batches(len);
            return program.launch("sweep", groups, &[&len, &out.values, &bits, &pass.mask]);
        }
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
    ) -> Result<Later<Option<T>>> {
        let program = self.program(family!("reduce", "fold"), |header| {
            header.fold(fold).define("BATCH", BATCH).formula(&formula.plan())
        })?;
        let groups = self.groups_for_batches(len);
        let totals = self.partials(groups)?;
        program.launch("reduce", groups, &[&len, &totals])?;
        self.join_partials(&totals, *fold)
    }
}
