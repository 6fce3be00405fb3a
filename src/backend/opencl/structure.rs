//! Measuring a matrix's rows, and mapping and selecting its entries.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::launch::Program;
use super::operands::{Function, Rows, Vector};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::{Pattern, cached};
use crate::host::bits::words_for;

/// What a prefix sum adds up.
#[derive(PartialEq)]
pub enum Summand {
    Value,
    SetBits,
}

/// An operator of each entry's row, column, value, row's key and column's key.
pub struct EntryOperator<'a> {
    pub matrix: Rows<'a>,
    pub keys: Option<[Vector<'a>; 2]>,
    pub function: Function,
}

impl EntryOperator<'_> {
    /// Defines `apply`, the matrix's type `A`, the keys' `K` and `L`, and the result's `T`.
    pub fn header(&self) -> Header<'static> {
        use ScalarKind::U32;
        let value = self.matrix.values.kind;
        let [by_row, by_column] =
            self.keys.map_or([U32; 2], |pair| pair.map(|keys| keys.values.kind));
        let mut header = Header::default();
        header.typedef("A", value).typedef("K", by_row).typedef("L", by_column);
        header.typedef("T", self.function.result);
        header.operator("apply", &self.function, &[U32, U32, value, by_row, by_column]);
        header
    }
}

/// The offsets and the indices of the entries that were kept, and their values.
pub type Kept = ([Buffer; 2], Option<Buffer>);

impl OpenCl {
    /// The sum before each element, and then the total.
    pub(super) fn prefix_sums(&self, elements: &Buffer, summand: Summand) -> Result<Buffer> {
        let program = self.plain_program(family!("scan"))?;
        let count = elements.len;
        let of_bits = summand == Summand::SetBits;
        let grid = self.over(count + 1).fixed();
        let share = (count + 1).div_ceil(grid.groups).next_multiple_of(self.sizes.group);
        let totals = self.words(grid.groups)?;
        let prefixes = self.words(count + 1)?;
        program.launch("sum_shares", grid, &[elements, &count, &of_bits, &share, &totals])?;
        program.launch(
            "scan_shares",
            grid,
            &[elements, &count, &of_bits, &share, &totals, &prefixes],
        )?;
        Ok(prefixes)
    }

    pub(super) fn measure_rows(&self, pattern: &Pattern) -> Result<Buffer> {
        let lengths = self.words(pattern.rows)?;
        self.plain_program(family!("pattern"))?.launch(
            "row_lengths",
            self.over(pattern.rows),
            &[&pattern.offsets, &pattern.rows, &lengths],
        )?;
        Ok(lengths)
    }

    /// The entries in the longest row. The first call for a pattern waits for the device.
    pub(super) fn longest_row(&self, pattern: &Pattern) -> Result<usize> {
        let measure = || {
            let longest = self.counters(1)?;
            self.plain_program(family!("pattern"))?.launch(
                "longest_row",
                self.over(pattern.rows),
                &[&pattern.offsets, &pattern.rows, &longest],
            )?;
            self.read_counters(&longest).map(|[longest]| longest)
        };
        cached(&pattern.longest_row, measure).copied()
    }

    /// The last of some prefix sums.
    pub(super) fn read_total(&self, sums: &Buffer) -> Result<usize> {
        Ok(self.staging.read::<u32>(sums, sums.len - 1..sums.len)?[0] as usize)
    }

    fn entry_program(&self, operator: &EntryOperator) -> Result<Program<'_>> {
        self.program(family!("entries", "tiles"), operator.header())
    }

    /// A bit for each entry that passes.
    pub(super) fn test_each(&self, test: &EntryOperator) -> Result<Buffer> {
        let program = self.entry_program(test)?;
        let tiles = self.tiles(test.matrix.pattern)?;
        let passed = self.zeros(words_for(test.matrix.pattern.entries))?;
        let values = |side: usize| test.keys.map(|keys| keys[side].values);
        let bits = |side: usize| test.keys.and_then(|keys| keys[side].bits_unless_full());
        program.launch(
            "test_entries",
            tiles.grid().times(2),
            &[&tiles, &test.matrix, &values(0), &bits(0), &values(1), &bits(1), &passed],
        )?;
        Ok(passed)
    }

    pub(super) fn map_each(&self, map: &EntryOperator) -> Result<Buffer> {
        let tiles = self.tiles(map.matrix.pattern)?;
        let values = self.buffer(map.function.result, map.matrix.pattern.entries)?;
        let keys = |side: usize| map.keys.map(|keys| keys[side].values);
        self.entry_program(map)?.launch(
            "map_entries",
            tiles.grid().times(2),
            &[&tiles, &map.matrix, &keys(0), &keys(1), &values],
        )?;
        Ok(values)
    }

    /// The entries whose bit is set.
    pub(super) fn keep_marked(
        &self,
        pattern: &Pattern,
        values: Option<&Buffer>,
        marks: &Buffer,
    ) -> Result<Kept> {
        let ranks = self.prefix_sums(marks, Summand::SetBits)?;
        let entries = self.read_total(&ranks)?;
        let offsets = self.words(pattern.rows + 1)?;
        let indices = self.words(entries)?;
        let kept_values = values.map(|values| self.buffer(values.kind, entries)).transpose()?;
        self.plain_program(family!("pattern"))?.launch(
            "compact",
            self.over(pattern.entries.max(pattern.rows)),
            &[
                marks,
                &ranks,
                &pattern.rows,
                &pattern.entries,
                &pattern.offsets,
                &pattern.indices,
                &values,
                &values.map_or(0, Buffer::width),
                &offsets,
                &indices,
                &kept_values.as_ref(),
            ],
        )?;
        Ok(([offsets, indices], kept_values))
    }
}
