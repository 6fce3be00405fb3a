//! Operations on a matrix's structure: its row lengths and its transpose.

use super::{Cpu, entries, select, sides};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Compacted, Keys, Side, Structure};
use crate::backend::seam::{Array, Pattern, Rows, Store};
use crate::host::memory::{HostArray, zeroed};
use crate::host::rows::{accumulate_in_place, for_batches_in, for_rows_in};
use crate::host::scatter::{self, Arcs};
use crate::host::shared::Shared;
use crate::host::tasks::{self, STREAM_TASK, TASK};
use std::ops::Range;

struct Reversed<'a>(&'a Pattern);

impl Arcs<bool> for Reversed<'_> {
    fn origins(&self) -> usize {
        self.0.entries
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, bool)) {
        let indices = self.0.indices.host();
        for_batches_in(self.0.offsets.host(), origins, |start, rows| {
            rows.iter().zip(&indices[start..]).for_each(|(&row, &column)| visit(column, row, true));
        });
    }
}

impl Structure for Cpu {
    fn row_lengths(&self, pattern: &Pattern) -> Result<Array<u32>> {
        let mut lengths = HostArray::unspecified("rows", pattern.rows)?;
        tasks::for_chunks(&mut lengths, STREAM_TASK, &|start, lengths| {
            let offsets = &pattern.offsets.host()[start..];
            for (length, (start, end)) in lengths.iter_mut().zip(offsets.iter().zip(&offsets[1..]))
            {
                *length = end - start;
            }
        });
        Ok(Store::Host(lengths))
    }

    fn transpose(&self, pattern: &Pattern) -> Result<(Array<u32>, Array<u32>)> {
        let mut offsets = zeroed::<u32>("columns", pattern.columns + 1)?;
        let counted = scatter::count(&Reversed(pattern), &mut offsets[1..])?;
        accumulate_in_place(&mut offsets);
        let mut indices = zeroed("matrix entries", pattern.entries)?;
        let start = |row: usize| offsets[row];
        counted.place(&Reversed(pattern), &offsets, start, Shared::new(&mut indices), None)?;
        Ok((offsets.into(), indices.into()))
    }

    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>> {
        let matrix = matrix.on_host();
        let rows = onto.indices.host();
        let mut values = zeroed("matrix entries", onto.entries)?;
        tasks::for_chunks(&mut values, TASK, &|start, chunk| {
            for_rows_in(onto.offsets.host(), start..start + chunk.len(), |column, positions| {
                for at in positions {
                    let mirror = matrix.find(matrix.span(rows[at] as usize), column);
                    chunk[at - start] = matrix.value(mirror.expect("`onto` is the transpose"));
                }
            });
        });
        Ok(values.into())
    }

    fn test_entries<A: Scalar, K: Scalar, L: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>> {
        entries::test(matrix, keys, predicate)
    }

    fn map_entries<A: Scalar, K: Scalar, L: Scalar, T: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<Keys<K, L>>,
        operator: impl Node<Out = T>,
    ) -> Result<Array<T>> {
        entries::map(matrix, keys, operator)
    }

    fn compact<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        kept: &Array<u32>,
    ) -> Result<Compacted<T>> {
        select::compact(pattern, values, kept)
    }

    fn keep_side<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        side: Side,
    ) -> Result<Option<Compacted<T>>> {
        sides::keep(pattern, values, side).map(Some)
    }
}
