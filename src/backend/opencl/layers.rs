//! Sorting indices into layers, and sweeping a product through them.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::grid::Grid;
use super::launch::Program;
use super::operands::{Ring, Rows, Vector, buffer_of};
use super::print::Header;
use super::program::family;
use super::structure::Summand;
use super::teams::Steps;
use crate::Result;
use crate::backend::seam::operations::Layering;
use crate::backend::seam::{Opaque, Pattern};
use crate::base::cancellation;
use crate::host::bits::words_for;
use crate::host::rows::span;
use std::ops::Range;

/// One group takes a layer of up to so many entries in about the time of a launch, and goes on to
/// the next without one, for up to so many layers.
const FUSED_ENTRIES: usize = 2048;
const FUSED_LAYERS: usize = 256;
/// A bitmap of the finished entries is repaid by a layer with a row for each so many indices.
const INDICES_PER_ROW_WHEN_WIDE: usize = 64;
/// A wide layer with this many rows for each finished one reads only the rows that those lead to.
/// A search of a random graph ends in a few rows, which follow a layer with most of the others.
const ROWS_PER_FINISHED_ROW_TO_SPARE: usize = 16;
/// One item follows a finished row, so a longer one would hold up the device. It spares no row.
const LONGEST_ROW_TO_FOLLOW: usize = 256;

/// Indices by their numbers.
pub struct Sorted {
    pub order: Buffer,
    /// Where each number starts, on the device and on the host.
    pub bounds: Buffer,
    pub starts: Vec<u32>,
}

struct Notes {
    bounds: Buffer,
    /// A number for every index, as `kernels/layers.cl` has it.
    numbers: Buffer,
}

impl OpenCl {
    pub(super) fn layering(&self) -> Result<Program<'_>> {
        self.plain_program(family!("layers"))
    }

    /// Without `bits`, every index has a number. Each is below `layers`.
    pub(super) fn sort_by_number(
        &self,
        (numbers, bits): (&Buffer, Option<&Buffer>),
        layers: usize,
        all_numbers: Option<&Buffer>,
    ) -> Result<Sorted> {
        let program = self.layering()?;
        let len = numbers.len;
        let tiles = len.div_ceil(self.sizes.tile);
        let grid = Grid::elastic(tiles.clamp(1, 2 * self.sizes.full_launch), len);
        let counts = self.zeros(layers)?;
        program.launch("count_layers", grid, &[&len, numbers, &bits, &counts])?;
        let bounds = self.prefix_sums(&counts, Summand::Value)?;
        let cursors = self.copy_padded(&bounds, layers)?;
        let order = self.words(len)?;
        program.launch(
            "place_in_layers",
            grid.times(2),
            &[&len, numbers, &bits, &cursors, &order, &all_numbers],
        )?;
        Ok(Sorted { starts: self.staging.read(&bounds, 0..layers + 1)?, order, bounds })
    }

    pub(super) fn make_layers(&self, given: Vector, layers: usize) -> Result<Layering> {
        let numbers = self.words(given.support.len)?;
        let given = (given.values, given.bits_unless_full());
        let Sorted { order, bounds, starts } =
            self.sort_by_number(given, layers, Some(&numbers))?;
        let notes = Some(Opaque::new(Notes { bounds, numbers }));
        Ok(Layering { order: order.into_array(), starts, notes })
    }

    /// The columns of the rows in some slots, as `kernels/layers.cl` describes.
    fn reached_from(
        &self,
        layering: &Layering,
        slots: Range<usize>,
        pattern: &Pattern,
    ) -> Result<Buffer> {
        let reached = self.zeros(1 + words_for(pattern.columns))?;
        self.layering()?.launch(
            "mark_reached",
            self.over(slots.len()).times(LONGEST_ROW_TO_FOLLOW),
            &[
                buffer_of(&layering.order),
                &slots.start,
                &slots.len(),
                &pattern.offsets,
                &pattern.indices,
                &LONGEST_ROW_TO_FOLLOW,
                &reached,
            ],
        )?;
        Ok(reached)
    }

    pub(super) fn sweep_layers(
        &self,
        [out, sums]: [Vector; 2],
        (ring, matrix): (&Ring, Rows),
        transpose: Option<&Pattern>,
        layering: &Layering,
        descends: bool,
    ) -> Result<()> {
        let Notes { bounds, numbers } = layering.notes.as_ref().expect("layers have notes").get();
        let mut header = Header::default();
        header.ring(ring, [("X", out.values.kind), ("A", matrix.values.kind)]);
        let teams = self.teams(family!("layer_sums", "fold"; "teams"), header, matrix.pattern)?;
        let len = out.support.len;
        let marks = self.words(words_for(len))?;

        let layers = layering.starts.len() - 1;
        let layer_at = |step: usize| if descends { layers - 1 - step } else { step };
        let width_at = |step: usize| span(&layering.starts, layer_at(step)).len();
        let is_narrow = |&step: &usize| teams.most_entries_in(width_at(step)) <= FUSED_ENTRIES;
        // The first layer has nothing to pull from.
        let mut step = 1;
        while step < layers {
            cancellation::check()?;
            let first = layer_at(step);
            let count = (step..layers).take(FUSED_LAYERS).take_while(is_narrow).count().max(1);
            let slots = (step..step + count).map(width_at).sum();
            let is_wide = count == 1 && slots >= len / INDICES_PER_ROW_WHEN_WIDE;
            let mut reached = None;
            if is_wide {
                let (least, most) = if descends { (first + 1, layers - 1) } else { (0, first - 1) };
                self.layering()?.launch(
                    "mark_layers",
                    self.over(marks.len).times(32),
                    &[&len, numbers, &least, &most, out.bits(), &marks],
                )?;
                let finished = layering.starts[least] as usize..layering.starts[most + 1] as usize;
                if let Some(transpose) = transpose
                    && finished.len() <= slots / ROWS_PER_FINISHED_ROW_TO_SPARE
                {
                    reached = Some(self.reached_from(layering, finished, transpose)?);
                }
            }
            teams.fold_steps(
                Steps { bounds, first, count, descends },
                slots,
                &[
                    &matrix,
                    buffer_of(&layering.order),
                    numbers,
                    &descends,
                    &is_wide.then_some(&marks),
                    &reached.as_ref(),
                    out.values,
                    out.bits(),
                    sums.values,
                    sums.bits(),
                ],
            )?;
            step += count;
        }
        Ok(())
    }
}
