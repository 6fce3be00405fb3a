//! Vector-matrix products, pushed and pulled.

use super::program::family;
use super::storage::list_of;
use super::{Buffer, OpenCl, RANGE};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::scalar::ScalarKind;
use crate::algebra::{MonoidKind, Scalar};
use crate::backend::Store;
use crate::backend::matrix::Pattern;
use crate::backend::seam::{Onto, Product, Products, Survey};
use crate::backend::vector::{Support, VectorData};

/// The entries of a row that one item tries before it leaves the rest to teams.
const PROBES: usize = 64;
/// The bits of a bitmap that one item surveys.
const SLICE: usize = 8;

/// Rows cut up as `kernels/ranges.cl` describes.
pub struct Ranges {
    pairs: Buffer<u32>,
    count: usize,
}

impl<C: Node, M, X: Scalar, A: Scalar> Product<'_, C, M, X, A> {
    fn operand_types(&self) -> [(&'static str, ScalarKind); 2] {
        [("X", X::KIND), ("A", A::KIND)]
    }
}

impl OpenCl {
    /// Room for the ranges of up to `rows` rows of a pattern.
    pub(super) fn room_for_ranges(&self, rows: usize, pattern: &Pattern) -> Result<Buffer<u32>> {
        self.buffer(2 * (rows + pattern.entries / RANGE))
    }

    fn probe<T: Scalar>(
        &self,
        out: &VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<()> {
        let Product { ring, vector, matrix, mask } = product;
        let program =
            self.program(family!("probe", "fold", "atomic_fold", "ranges"), |header| {
                header
                    .ring(ring, product.operand_types())
                    .atomics(&ring.add)
                    .define("PROBES", PROBES);
                header.constant("TERMINAL", ring.add.terminal.unwrap_or(T::ZERO))
            })?;
        let (pattern, deferred) = (matrix.pattern, self.counters(1)?);
        let ranges = self.room_for_ranges(pattern.entries / PROBES, pattern)?;
        let (x, x_bits) = (&vector.values, &vector.support.bits_unless_full());
        let (rows, values, bits) = (pattern.rows, &out.values, &out.support.bits);
        program.launch(
            "probe",
            rows.div_ceil(self.sizes.group).clamp(1, 1 << 15),
            &[&rows, x, x_bits, matrix, mask, values, bits, &ranges, &deferred],
        )?;
        let groups = self.groups_for(pattern.entries);
        program.launch("probe_rest", groups, &[x, x_bits, matrix, values, bits, &ranges, &deferred])
    }
}

impl Products for OpenCl {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        let (pairs, totals) = (self.room_for_ranges(pattern.rows, pattern)?, self.counters(3)?);
        let slices = selected.len.div_ceil(SLICE);
        self.program(family!("survey", "ranges"), |header| header.define("SLICE", SLICE))?.launch(
            "survey",
            self.groups_for(selected.listed().unwrap_or(slices)),
            &[&selected.bits, &slices, &list_of(selected), &pattern.offsets, &pairs, &totals],
        )?;
        let [count, rows, entries] = self.read_counters(&totals)?;
        Ok(Survey { rows, entries, work: Store::Device(Ranges { pairs, count }) })
    }

    fn push<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        survey: &Survey,
    ) -> Result<()> {
        let Product { ring, vector, matrix, mask } = product;
        let program = self.program(family!("push", "atomic_fold", "ranges"), |header| {
            header.ring(ring, product.operand_types()).atomics(&ring.add)
        })?;
        if ring.add.kind != MonoidKind::Any {
            self.fill(out.values.device(), ring.add.identity)?;
        }
        let Ranges { pairs, count } = survey.work.device();
        let (bits, added) = (&out.support.bits, list_of(&out.support));
        program.launch(
            "push",
            self.groups_for(count * 32),
            &[
                pairs,
                count,
                &survey.entries,
                &vector.values,
                matrix,
                mask,
                &out.values,
                bits,
                &added,
            ],
        )
    }

    fn pull<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        let Product { ring, vector, matrix, mask } = product;
        if ring.add.exits_early() {
            return self.probe(out, product);
        }

        let gathers_much = ring.reads_left() && matrix.pattern.entries >= 8 * matrix.pattern.rows;
        let program = self.program(family!("pull", "fold", "tiles"), |header| {
            header.ring(ring, product.operand_types()).flag("X_IS_FULL", vector.support.is_full());
            header.group = gathers_much.then_some(self.sizes.gathering_group);
            match onto {
                Onto::Nothing => header,
                Onto::Old(node) => header.accumulator(Some(node)),
                Onto::Constant(start) => {
                    header.flag("STARTS_FROM_CONSTANT", true).constant("START", start)
                }
            }
        })?;
        let tiles = self.tiles(matrix.pattern)?;
        let (heads, tails) = (self.partials(tiles.count)?, self.partials(tiles.count)?);
        let (values, bits) = (&out.values, &out.support.bits);
        program.launch(
            "pull",
            tiles.groups(),
            &[
                &tiles,
                &vector.values,
                &vector.support.bits,
                matrix,
                mask,
                values,
                bits,
                &heads,
                &tails,
            ],
        )?;
        program.launch(
            "join_tiles",
            self.groups_for(tiles.count),
            &[&tiles, &matrix.pattern.offsets, mask, values, bits, &heads, &tails],
        )
    }
}
