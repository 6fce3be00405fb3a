//! Operations on patterns: cutting tiles, transposing and selecting.

use super::arguments::Argument;
use super::driver::Value;
use super::program::{Program, family};
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::algebra::scalar::{Primitive, ScalarKind};
use crate::backend::matrix::{Pattern, Rows, cached};
use crate::backend::seam::{Compacted, Structure};
use crate::backend::vector::{VectorData, words_for};
use crate::backend::{Array, Store};

const DIGIT_BITS: usize = 4;

/// A pattern cut up as `kernels/tiles.cl` describes.
pub(super) struct Tiles<'a> {
    first_rows: &'a Buffer<u32>,
    pattern: &'a Pattern,
    pub count: usize,
}

impl Tiles<'_> {
    /// A group for each tile, which lets the device balance tiles of unequal cost.
    pub fn groups(&self) -> usize {
        self.count.clamp(1, 1 << 17)
    }
}

impl Argument for Tiles<'_> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        self.first_rows.add_to(values);
        for size in [&self.count, &self.pattern.rows, &self.pattern.entries] {
            size.add_to(values);
        }
    }
}

/// What a prefix sum adds up.
#[derive(PartialEq)]
pub(super) enum Summand {
    Value,
    SetBits,
}

impl OpenCl {
    fn patterns(&self) -> Result<Program<'_>> {
        self.plain_program(family!("pattern"))
    }

    fn transposing(&self) -> Result<Program<'_>> {
        self.program(family!("transpose", "tiles"), |header| {
            header.define("DIGIT_BITS", DIGIT_BITS)
        })
    }

    fn entry_program<A: Scalar, K: Scalar, N: Node>(&self, operator: N) -> Result<Program<'_>> {
        self.program(family!("entries", "tiles"), |header| {
            let arguments = [ScalarKind::U32, ScalarKind::U32, A::KIND, K::KIND, K::KIND];
            header.typedef("A", A::KIND).typedef("K", K::KIND).typedef("T", N::Out::KIND);
            header.operator("apply", &operator, &arguments)
        })
    }

    pub(super) fn tiles<'a>(&self, pattern: &'a Pattern) -> Result<Tiles<'a>> {
        let count = (pattern.rows + pattern.entries).div_ceil(self.sizes.tile);
        let first_rows = cached(&pattern.tiles, || {
            let (first_rows, groups) = (self.buffer(count + 1)?, self.groups_for(count + 1));
            let program = self.patterns()?;
            program.launch(
                "cut_tiles",
                groups,
                &[&pattern.offsets, &pattern.rows, &count, &first_rows],
            )?;
            Ok(first_rows)
        })?;
        Ok(Tiles { first_rows, pattern, count })
    }

    /// The sum before each element, and then the total.
    pub(super) fn prefix_sums(
        &self,
        elements: &Buffer<u32>,
        summand: Summand,
    ) -> Result<Buffer<u32>> {
        let (program, count) = (self.plain_program(family!("scan"))?, elements.len());
        let (groups, of_bits) = (self.groups_for(count + 1), summand == Summand::SetBits);
        let share = (count + 1).div_ceil(groups).next_multiple_of(self.sizes.group);
        let (totals, prefixes) = (self.buffer::<u32>(groups)?, self.buffer(count + 1)?);
        program.launch("sum_shares", groups, &[elements, &count, &of_bits, &share, &totals])?;
        program.launch(
            "scan_shares",
            groups,
            &[elements, &count, &of_bits, &share, &totals, &prefixes],
        )?;
        Ok(prefixes)
    }

    /// One pass of a stable radix sort, on the digit at `shift`.
    fn sort_by_digit(
        &self,
        [keys, payload]: [&Buffer<u32>; 2],
        shift: usize,
    ) -> Result<[Buffer<u32>; 2]> {
        // More strips would scatter to more places at once than a cache holds.
        const MOST_STRIPS: usize = 1 << 15;

        let (program, entries) = (self.transposing()?, keys.len());
        let length = entries.div_ceil(MOST_STRIPS).max(64);
        let strips = entries.div_ceil(length);
        let (groups, counts) = (self.groups_for(strips), self.buffer(strips << DIGIT_BITS)?);
        program.launch(
            "count_digits",
            groups,
            &[keys, &entries, &strips, &length, &shift, &counts],
        )?;
        let starts = self.prefix_sums(&counts, Summand::Value)?;
        let sorted = [self.buffer(entries)?, self.buffer(entries)?];
        program.launch(
            "scatter_digits",
            groups,
            &[keys, &entries, &strips, &length, &shift, &starts, payload, &sorted[0], &sorted[1]],
        )?;
        Ok(sorted)
    }
}

impl Structure for OpenCl {
    fn row_lengths(&self, pattern: &Pattern) -> Result<Array<u32>> {
        let (lengths, groups) = (self.buffer(pattern.rows)?, self.groups_for(pattern.rows));
        self.patterns()?.launch(
            "row_lengths",
            groups,
            &[&pattern.offsets, &pattern.rows, &lengths],
        )?;
        Ok(Store::Device(lengths))
    }

    fn transpose(&self, pattern: &Pattern) -> Result<(Array<u32>, Array<u32>)> {
        let (program, tiles) = (self.transposing()?, self.tiles(pattern)?);
        let mut rows = self.buffer(pattern.entries)?;
        program.launch("list_rows", tiles.groups(), &[&tiles, &pattern.offsets, &rows])?;
        let mut columns;
        [columns, rows] = self.sort_by_digit([pattern.indices.device(), &rows], 0)?;
        let column_bits = pattern.columns.next_power_of_two().ilog2() as usize;
        for shift in (DIGIT_BITS..column_bits).step_by(DIGIT_BITS) {
            [columns, rows] = self.sort_by_digit([&columns, &rows], shift)?;
        }
        let (offsets, groups) =
            (self.buffer(pattern.columns + 1)?, self.groups_for(pattern.columns));
        program.launch(
            "find_offsets",
            groups,
            &[&columns, &pattern.entries, &pattern.columns, &offsets],
        )?;
        Ok((Store::Device(offsets), Store::Device(rows)))
    }

    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>> {
        let (tiles, values) = (self.tiles(onto)?, self.buffer(onto.entries)?);
        self.transposing()?.launch(
            "mirror_values",
            tiles.groups(),
            &[&tiles, &onto.offsets, &onto.indices, &matrix, &Buffer::<T>::WIDTH, &values],
        )?;
        Ok(Store::Device(values))
    }

    fn test_entries<A: Scalar, K: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<[&VectorData<K>; 2]>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>> {
        let program = self.entry_program::<A, K, _>(predicate)?;
        let tiles = self.tiles(matrix.pattern)?;
        let passed = self.filled(words_for(matrix.pattern.entries), 0)?;
        let values = |side: usize| keys.map(|keys| &keys[side].values);
        let bits = |side: usize| keys.and_then(|keys| keys[side].support.bits_unless_full());
        program.launch(
            "test_entries",
            tiles.groups(),
            &[&tiles, &matrix, &values(0), &bits(0), &values(1), &bits(1), &passed],
        )?;
        Ok(Store::Device(passed))
    }

    fn map_entries<A: Scalar, K: Scalar, T: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<[&VectorData<K>; 2]>,
        operator: impl Node<Out = T>,
    ) -> Result<Array<T>> {
        let (tiles, values) = (self.tiles(matrix.pattern)?, self.buffer(matrix.pattern.entries)?);
        let [row_keys, column_keys] = [0, 1].map(|side| keys.map(|keys| &keys[side].values));
        self.entry_program::<A, K, _>(operator)?.launch(
            "map_entries",
            tiles.groups(),
            &[&tiles, &matrix, &row_keys, &column_keys, &values],
        )?;
        Ok(Store::Device(values))
    }

    fn compact<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        kept: &Array<u32>,
    ) -> Result<Compacted<T>> {
        let ranks = self.prefix_sums(kept.device(), Summand::SetBits)?;
        let entries = self.read(&ranks, ranks.len() - 1..ranks.len())?[0] as usize;
        let few = Compacted {
            entries,
            offsets: Store::Device(self.buffer(pattern.rows + 1)?),
            indices: Store::Device(self.buffer(entries)?),
            values: values.map(|_| self.buffer(entries).map(Store::Device)).transpose()?,
        };
        self.patterns()?.launch(
            "compact",
            self.groups_for(pattern.entries.max(pattern.rows)),
            &[
                kept,
                &ranks,
                &pattern.rows,
                &pattern.entries,
                &pattern.offsets,
                &pattern.indices,
                &values,
                &Buffer::<T>::WIDTH,
                &few.offsets,
                &few.indices,
                &few.values.as_ref(),
            ],
        )?;
        Ok(few)
    }
}
