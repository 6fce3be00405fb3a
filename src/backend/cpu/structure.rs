//! Operations that make a new pattern: transposing and selecting.

use super::bits::{bit, is_set, ones};
use super::rows::{for_rows_in, span};
use super::shared::Shared;
use super::tasks::{self, TASK, WORDS_PER_TASK};
use super::{Cpu, accumulate_in_place, zeroed};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::matrix::{Pattern, Rows};
use crate::backend::seam::{Compacted, Structure};
use crate::backend::vector::{VectorData, words_for};
use crate::backend::{Array, Store};

impl Structure for Cpu {
    fn row_lengths(&self, pattern: &Pattern) -> Result<Array<u32>> {
        let (offsets, mut lengths) = (pattern.offsets.host(), zeroed("rows", pattern.rows)?);
        tasks::tabulate(&mut lengths, |row| offsets[row + 1] - offsets[row]);
        Ok(Store::Host(lengths))
    }

    /// Each thread scans every entry and keeps those of its own columns. Scanning is cheap beside
    /// scattering, and this way needs no atomics and leaves the rows sorted.
    fn transpose(&self, pattern: &Pattern) -> Result<(Array<u32>, Array<u32>)> {
        let (old_offsets, old_indices) = (pattern.offsets.host(), pattern.indices.host());
        let owners = rayon::current_num_threads().min(pattern.entries / (4 * TASK) + 1);
        let mut offsets = zeroed::<u32>("columns", pattern.columns + 1)?;
        let counts = Shared::new(&mut offsets[1..]);
        tasks::map_ranges(pattern.columns, pattern.columns.div_ceil(owners).max(1), &|own| {
            for column in old_indices.iter().map(|&c| c as usize).filter(|c| own.contains(c)) {
                counts.set(column, counts.get(column) + 1);
            }
        });
        accumulate_in_place(&mut offsets);

        let mut indices = zeroed("matrix entries", pattern.entries)?;
        let scattered = Shared::new(&mut indices);
        tasks::map_row_shares(&offsets, owners, &|own| {
            let mut cursors = offsets[own.clone()].to_vec();
            for row in 0..pattern.rows {
                for &column in &old_indices[span(old_offsets, row)] {
                    if let Some(cursor) = cursors.get_mut((column as usize).wrapping_sub(own.start))
                    {
                        scattered.set(*cursor as usize, row as u32);
                        *cursor += 1;
                    }
                }
            }
        });
        Ok((Store::Host(offsets), Store::Host(indices)))
    }

    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>> {
        let (matrix, rows) = (matrix.on_host(), onto.indices.host());
        let mut values = zeroed("matrix entries", onto.entries)?;
        tasks::for_chunks(&mut values, &|start, chunk| {
            for_rows_in(onto.offsets.host(), start..start + chunk.len(), |column, positions| {
                for at in positions {
                    let mirror = matrix.find(matrix.span(rows[at] as usize), column);
                    chunk[at - start] = matrix.value(mirror.expect("`onto` is the transpose"));
                }
            });
        });
        Ok(Store::Host(values))
    }

    fn test_entries<A: Scalar, K: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<[&VectorData<K>; 2]>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>> {
        let (entries, matrix) = (matrix.pattern.entries, matrix.on_host());
        let keys = keys.map(|pair| {
            pair.map(|keys| (keys.values.host(), keys.support.bits_unless_full().map(Store::host)))
        });
        let key = |side: usize, index: usize| match keys.map(|pair| pair[side]) {
            Some((_, Some(bits))) if !is_set(bits, index) => None,
            Some((values, _)) => Some(values[index].to_word()),
            None => Some(0),
        };
        let mut passed = zeroed("matrix entries", words_for(entries))?;
        let words = Shared::new(&mut passed);
        tasks::map_ranges(entries, TASK, &|positions| {
            for_rows_in(matrix.offsets, positions, |row, span| {
                let Some(row_key) = key(0, row) else { return };
                for (at, column) in matrix.columns(span) {
                    let Some(column_key) = key(1, column) else { continue };
                    let value = matrix.value(at).to_word();
                    let passes =
                        predicate.eval(&[row as u64, column as u64, value, row_key, column_key]);
                    words.set(at / 32, words.get(at / 32) | u32::from(passes) << (at % 32));
                }
            });
        });
        Ok(Store::Host(passed))
    }

    fn compact<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
        kept: &Array<u32>,
    ) -> Result<Compacted<T>> {
        let (kept, old_offsets) = (kept.host(), pattern.offsets.host());
        let mut ranks = zeroed("matrix entries", kept.len() + 1)?;
        tasks::tabulate(&mut ranks[1..], |word| kept[word].count_ones());
        accumulate_in_place(&mut ranks);

        let mut offsets = zeroed("rows", pattern.rows + 1)?;
        tasks::tabulate(&mut offsets, |row| {
            let at = old_offsets[row] as usize;
            ranks[at / 32] + kept.get(at / 32).map_or(0, |word| (word & (bit(at) - 1)).count_ones())
        });
        Ok(Compacted {
            entries: ranks[kept.len()] as usize,
            offsets: Store::Host(offsets),
            indices: keep(pattern.indices.host(), kept, &ranks)?,
            values: values.map(|values| keep(values.host(), kept, &ranks)).transpose()?,
        })
    }
}

fn keep<T: Scalar>(all: &[T], kept: &[u32], ranks: &[u32]) -> Result<Array<T>> {
    let mut few = zeroed("matrix entries", ranks[kept.len()] as usize)?;
    let target = Shared::new(&mut few);
    tasks::map_ranges(kept.len(), WORDS_PER_TASK, &|words| {
        let first = ranks[words.start] as usize;
        let positions = words.flat_map(|word| ones(word, kept[word]));
        positions.enumerate().for_each(|(number, at)| target.set(first + number, all[at]));
    });
    Ok(Store::Host(few))
}
