//! Vector-matrix products, pushed and pulled.

use super::banks::Bank;
use super::buffer::Buffer;
use super::counters::Counters;
use super::device::OpenCl;
use super::grid::Grid;
use super::operands::{Function, Ring, Rows, Vector, list_of};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::algebra::MonoidKind;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::operations::{Onto, Survey};
use crate::backend::seam::{MaskData, Opaque, Pattern, Support};

/// The entries of a row that one item tries before it leaves the rest to teams.
const PROBES: usize = 64;
/// The bits of a bitmap that one item surveys.
const SLICE: usize = 8;
/// The most items that share a range, as in `kernels/ranges.cl`.
const LARGEST_TEAM: usize = 32;
/// With this many entries in the mean row, a pull's time goes to gathering from the vector.
const LONG_ROW: usize = 8;

/// Rows cut up as `kernels/ranges.cl` describes.
struct Ranges {
    pairs: Buffer,
    count: usize,
}

pub struct Product<'a> {
    pub ring: Ring,
    pub vector: Vector<'a>,
    pub mask: Option<MaskData<'a>>,
}

impl Product<'_> {
    fn header(&self, matrix: ScalarKind) -> Header<'static> {
        let mut header = Header::default();
        header.ring(&self.ring, [("X", self.vector.values.kind), ("A", matrix)]);
        header
    }
}

impl OpenCl {
    /// A survey for each bank. It waits only once for many of them.
    pub(super) fn survey_rows(
        &self,
        selected: &Support,
        patterns: &[&Pattern],
    ) -> Result<Vec<Survey>> {
        // Their counters fit one slab.
        const MOST_AT_ONCE: usize = 1024;

        let banks: Vec<_> = self.banks(patterns).collect();
        let mut surveys = Vec::new();
        for banks in banks.chunks(MOST_AT_ONCE) {
            let Counters { slab, slot: first_slot } = self.counters(3 * banks.len())?;
            let mut all_pairs = Vec::new();
            for (bank, slot) in banks.iter().zip((first_slot..).step_by(3)) {
                let mut header = Header::default();
                let offsets = self.offsets_of(bank)?;
                offsets.declare_in(header.define("SLICE", SLICE));
                let program = self.program(family!("survey", "banks", "ranges"), header)?;
                let rows = bank.rows();
                let pairs = self.room_for_ranges(rows.len(), bank.entries())?;
                let totals = Counters { slab: slab.clone(), slot };
                let slices = rows.end.div_ceil(SLICE) - rows.start / SLICE;
                let grid = selected
                    .listed()
                    .map_or(self.over(slices).times(SLICE), |rows| self.over(rows));
                program.launch(
                    "survey",
                    grid,
                    &[
                        &selected.bits,
                        &slices,
                        &list_of(selected),
                        &rows.start,
                        &rows.end,
                        &offsets,
                        &pairs,
                        &totals,
                    ],
                )?;
                all_pairs.push(pairs);
            }
            let totals =
                self.staging.read::<u32>(&slab, first_slot..first_slot + 3 * banks.len())?;
            for (pairs, totals) in all_pairs.into_iter().zip(totals.as_chunks().0) {
                let [count, rows, entries] = totals.map(|total| total as usize);
                surveys.push(Survey {
                    rows,
                    entries,
                    work: Some(Opaque::new(Ranges { pairs, count })),
                });
            }
        }
        Ok(surveys)
    }

    pub(super) fn push_rows(
        &self,
        out: Vector,
        product: &Product,
        blocks: &[Rows],
        surveys: &[Survey],
    ) -> Result<()> {
        if product.ring.add.kind != MonoidKind::Any {
            self.fill(out.values, product.ring.add.identity)?;
        }
        let mut with_entries =
            self.banks(blocks).zip(surveys).filter(|(_, survey)| survey.entries > 0);
        with_entries.try_for_each(|(bank, survey)| self.push_bank(out, product, &bank, survey))
    }

    fn push_bank(
        &self,
        out: Vector,
        product: &Product,
        bank: &Bank<Rows>,
        survey: &Survey,
    ) -> Result<()> {
        let Product { ring, vector, mask } = product;
        let matrix = &self.entries_of(bank, ring)?;
        let mut header = product.header(bank.kind());
        matrix.declare_in(header.atomics(&ring.add));
        let program = self.program(family!("push", "atomic_fold", "banks", "ranges"), header)?;
        let Ranges { pairs, count } = survey.work.as_ref().expect("a survey has its ranges").get();
        // An entry claims a bit, and then adds to a value.
        let grid = self.over(count * LARGEST_TEAM).with_work(2 * survey.entries as u64);
        let added = list_of(out.support);
        program.launch(
            "push",
            grid,
            &[
                pairs,
                count,
                &survey.entries,
                vector.values,
                matrix,
                mask,
                out.values,
                out.bits(),
                &added,
            ],
        )
    }

    pub(super) fn pull_rows(
        &self,
        out: Vector,
        product: &Product,
        blocks: &[Rows],
        onto: Onto<u64, Function>,
    ) -> Result<()> {
        if product.ring.add.exits_early {
            return self.banks(blocks).try_for_each(|bank| self.probe(out, product, &bank));
        }
        blocks.iter().try_for_each(|block| self.fold_rows(out, product, block, &onto))
    }

    /// Pulls a product that reads every entry.
    fn fold_rows(
        &self,
        out: Vector,
        product: &Product,
        matrix: &Rows,
        onto: &Onto<u64, Function>,
    ) -> Result<()> {
        let Product { ring, vector, mask } = product;
        let mut header = product.header(matrix.values.kind);
        if ring.add.gathers_bits && matches!(onto, Onto::Nothing) {
            let teams =
                self.teams(family!("gather_bits", "fold"; "teams"), header, matrix.pattern)?;
            let x_bits = vector.bits_unless_full();
            return teams.fold_all(&[matrix, vector.values, &x_bits, mask, out.values, out.bits()]);
        }
        header.flag("X_IS_FULL", vector.support.is_full());
        if ring.reads_left() && matrix.pattern.entries >= LONG_ROW * matrix.pattern.rows {
            header.group = Some(self.sizes.gathering_group);
        }
        match onto {
            Onto::Nothing => &mut header,
            Onto::Old(accumulate) => header.accumulator(Some(accumulate)),
            Onto::Constant(start) => {
                header.flag("STARTS_FROM_CONSTANT", true).constant("START", out.values.kind, *start)
            }
        };
        let program = self.program(family!("pull", "fold", "tiles"), header)?;
        let tiles = self.tiles(matrix.pattern)?;
        let heads = self.partials(tiles.count)?;
        let tails = self.partials(tiles.count)?;
        program.launch(
            "pull",
            tiles.grid(),
            &[
                &tiles,
                vector.values,
                vector.bits(),
                matrix,
                mask,
                out.values,
                out.bits(),
                &heads,
                &tails,
            ],
        )?;
        program.launch(
            "join_tiles",
            self.over(tiles.count),
            &[&tiles, &matrix.pattern.offsets, mask, out.values, out.bits(), &heads, &tails],
        )
    }

    /// Pulls a product that exits early.
    fn probe(&self, out: Vector, product: &Product, bank: &Bank<Rows>) -> Result<()> {
        // Rows differ much in cost, so there is an item for each, up to this many groups.
        const MOST_GROUPS: usize = 1 << 15;

        let Product { ring, vector, mask } = product;
        let matrix = &self.entries_of(bank, ring)?;
        let mut header = product.header(bank.kind());
        matrix.declare_in(header.atomics(&ring.add).define("PROBES", PROBES));
        header.constant("TERMINAL", out.values.kind, ring.add.terminal.unwrap_or(0));
        let program =
            self.program(family!("probe", "fold", "atomic_fold", "banks", "ranges"), header)?;

        let occupied = bank.rows();
        let rows = occupied.len();
        let entries = bank.entries();
        let deferred = self.counters(1)?;
        let ranges = self.room_for_ranges(entries / PROBES, entries)?;
        let x_bits = vector.bits_unless_full();
        program.launch(
            "probe",
            Grid::elastic(rows.div_ceil(self.sizes.group).clamp(1, MOST_GROUPS), rows + entries),
            &[
                &occupied.start,
                &rows,
                vector.values,
                &x_bits,
                matrix,
                mask,
                out.values,
                out.bits(),
                &ranges,
                &deferred,
            ],
        )?;
        program.launch(
            "probe_rest",
            self.over(entries),
            &[vector.values, &x_bits, matrix, out.values, out.bits(), &ranges, &deferred],
        )
    }
}
