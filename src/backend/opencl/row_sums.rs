//! Products that are consumed by row.

use super::arguments::{Argument, NO_BUFFER};
use super::buffer::{Buffer, width_of};
use super::device::OpenCl;
use super::grid::{BATCH, Grid, SEARCH};
use super::layers::Sorted;
use super::operands::{Fold, Function, Ring, Rows, Vector};
use super::print::Header;
use super::program::family;
use super::sizes::team_for;
use super::structure::{Kept, Summand};
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::base::checks::check_len;

/// A row of class `c` has at most 2^c entries, and class zero has the empty rows.
const CLASSES: usize = 33;
/// The rows from this class on are few, and share a launch so that they run side by side.
const FIRST_HUGE_CLASS: usize = 15;
/// A table is at most half full.
const SLOTS_PER_ENTRY: usize = 2;

/// As the seam has it.
pub struct RowSums<'a> {
    pub ring: Ring,
    pub left: Rows<'a>,
    pub right: Right<'a>,
    pub sizes: &'a Buffer,
    pub keys: Option<[Vector<'a>; 2]>,
    pub score: Function,
}

/// The right operand of a product.
#[derive(Clone, Copy)]
pub enum Right<'a> {
    Matrix(Rows<'a>),
    /// A selection, given by its columns alone. With it, the left operand's diagonal is left out.
    Labels(&'a Buffer),
}

/// What becomes of a row's scores.
#[derive(Clone, Copy)]
enum Outcome<'a> {
    Reduced(&'a Fold),
    Best(usize),
    /// The best one, in vectors.
    Winner,
}

impl OpenCl {
    /// The slots of local memory that the tables of a group share.
    fn local_slots(&self, sums: &RowSums) -> usize {
        self.sizes.tile / width_of(sums.ring.add.scalar())
    }

    fn row_sum_header(&self, sums: &RowSums, outcome: Outcome, is_local: bool) -> Header<'static> {
        use ScalarKind::U32;
        let RowSums { ring, left, right, keys, score, .. } = sums;
        let right_kind = match right {
            Right::Matrix(right) => right.values.kind,
            Right::Labels(_) => U32,
        };
        let [by_row, by_column] = keys.map_or([U32; 2], |pair| pair.map(|keys| keys.values.kind));
        let mut header = Header::default();
        header.ring(ring, [("A", left.values.kind), ("B", right_kind)]).atomics(&ring.add);
        header.typedef("U", score.result).typedef("K", by_row).typedef("L", by_column);
        header.operator("score", score, &[U32, U32, ring.add.scalar(), by_row, by_column]);
        header
            .flag("HAS_KEYS", keys.is_some())
            .flag("HAS_LABELS", matches!(right, Right::Labels(_)));
        header.flag("CELLS_ARE_LOCAL", is_local).define("TABLE", self.local_slots(sums));
        header.define("BATCH", BATCH).flag("KEEPS_BEST", !matches!(outcome, Outcome::Reduced(_)));
        header.flag("FILLS_VECTORS", !matches!(outcome, Outcome::Best(_)));
        match outcome {
            Outcome::Reduced(fold) => {
                header.constant("REDUCED_IDENTITY", score.result, fold.identity);
                header.operator("reduce", &fold.combine, &[score.result; 2])
            }
            Outcome::Best(_) | Outcome::Winner => header.define("REDUCED_IDENTITY", 0),
        };
        header
    }

    /// `results` are the last three arguments of `sum_rows`.
    fn sum_by_class(
        &self,
        sums: &RowSums,
        outcome: Outcome,
        results: [&dyn Argument; 3],
    ) -> Result<()> {
        // The tables in global memory take at most a 16th of it.
        const MOST_TABLE_BYTES: u64 = 512 << 20;

        let RowSums { left, right, sizes, keys, .. } = sums;
        let key_values = |side: usize| keys.map(|keys| keys[side].values);
        let key_bits = |side: usize| keys.and_then(|keys| keys[side].bits_unless_full());
        let group = self.sizes.group;
        let local_slots = self.local_slots(sums);
        // In a lesser class, one item would have more local memory than its row needs.
        let least_class = (local_slots / group / SLOTS_PER_ENTRY).max(2).ilog2();
        let classes = self.words(sizes.len)?;
        let arguments: [&dyn Argument; _] = [&sizes.len, *sizes, &least_class, &classes];
        self.layering()?.launch("classify_sizes", self.over(sizes.len), &arguments)?;
        let Sorted { order, starts, .. } =
            self.sort_by_number((&classes, key_bits(0)), CLASSES, None)?;
        let (operand, columns, all_work): (&[&dyn Argument], _, _) = match right {
            Right::Matrix(right) => (
                &[right, &right.pattern.has_one_entry_a_row(), &team_for(right.pattern)],
                right.pattern.columns,
                self.products_in(left.pattern, right.pattern, SEARCH)?,
            ),
            Right::Labels(labels) => {
                (&[&NO_BUFFER, *labels, &NO_BUFFER, &0u32, &true, &1u32], usize::MAX, 0)
            }
        };

        let kind = sums.ring.add.scalar();
        let table_bytes = (self.pool.memory().limit / 16).min(MOST_TABLE_BYTES);
        let most_slots = table_bytes.min(self.description.largest_buffer) as usize / 12;
        let mut end = starts[CLASSES];
        for class in (1..CLASSES).rev().filter(|&class| starts[class] < starts[class + 1]) {
            let first = starts[class.min(FIRST_HUGE_CLASS)];
            let rows = (std::mem::replace(&mut end, first) - first) as usize;
            if rows == 0 {
                continue;
            }
            let slots = SLOTS_PER_ENTRY << class;
            check_len("slots for a product's row", slots)?;
            let is_local = slots <= local_slots;
            let groups = match is_local {
                true => rows.div_ceil((local_slots / slots).min(group)),
                false => rows.min(most_slots / slots),
            };
            let groups = groups.clamp(1, self.sizes.full_launch);
            let table = |kind| (!is_local).then(|| self.buffer(kind, groups * slots)).transpose();
            let owners = table(ScalarKind::U32)?;
            let cells = table(kind)?;
            let (turns, stride) = match outcome {
                Outcome::Reduced(_) | Outcome::Winner => (1, 1),
                Outcome::Best(count) => (count.min(1 << class), count),
            };
            let header = self.row_sum_header(sums, outcome, is_local);
            let own: [&dyn Argument; _] = [
                &order,
                &first,
                &(first as usize + rows),
                &slots,
                *sizes,
                &owners.as_ref(),
                &cells.as_ref(),
                &key_values(0),
                &key_values(1),
                &key_bits(1),
                &key_values(1).map_or(0, |keys| keys.len),
                &turns,
                &stride,
                left,
            ];
            // A row's size bounds its terms too, unless it is the number of columns.
            let is_bounded = 1 << class < columns;
            let summing = if is_bounded { (rows * slots * SEARCH) as u64 } else { all_work };
            let grid = Grid::elastic(groups, 0).with_work(summing + (rows * slots * turns) as u64);
            let program = self.program(family!("row_sums", "atomic_fold"), header)?;
            program.launch("sum_rows", grid, &[&own[..], operand, &results].concat())?;
        }
        Ok(())
    }

    pub(super) fn reduce_scores(&self, out: Vector, sums: &RowSums, fold: &Fold) -> Result<()> {
        self.sum_by_class(sums, Outcome::Reduced(fold), [out.values, &NO_BUFFER, out.bits()])
    }

    /// Both results are empty bitmaps.
    pub(super) fn find_best_labels(
        &self,
        [labels, scores]: [Vector; 2],
        sums: &RowSums,
    ) -> Result<()> {
        self.sum_by_class(sums, Outcome::Winner, [scores.values, labels.values, labels.bits()])?;
        self.copy_into(scores.bits(), labels.bits())
    }

    pub(super) fn keep_best_scores(&self, sums: &RowSums, count: usize) -> Result<Kept> {
        let rows = sums.left.pattern.rows;
        let scores = self.buffer(sums.score.result, rows * count)?;
        let columns = self.words(rows * count)?;
        let lengths = self.zeros(rows)?;
        self.sum_by_class(sums, Outcome::Best(count), [&scores, &columns, &lengths])?;
        let offsets = self.prefix_sums(&lengths, Summand::Value)?;
        let entries = self.read_total(&offsets)?;
        let indices = self.words(entries)?;
        let values = self.buffer(scores.kind, entries)?;
        self.plain_program(family!("pattern"))?.launch(
            "sort_short_rows",
            self.over(rows * count).times(count),
            &[&rows, &count, &offsets, &columns, &scores, &scores.width(), &indices, &values],
        )?;
        Ok(([offsets, indices], Some(values)))
    }
}
