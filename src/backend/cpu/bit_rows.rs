//! Turning rows of a pattern into bits of a word for each column, and back.

use super::Cpu;
use crate::Result;
use crate::backend::seam::operations::BitRows;
use crate::backend::seam::{Array, Pattern, Store};
use crate::base::processor::accelerated;
use crate::host::memory::{HostArray, zeroed};
use crate::host::rows::span;
use crate::host::shared::Shared;
use crate::host::tasks;

/// The columns of a task, whose words stay in the first-level cache while 64 rows visit them.
const COLUMNS_PER_TASK: usize = 4096;

/// Exchanges bit `j` of word `i` with bit `i` of word `j`, by swapping ever smaller blocks.
#[inline(always)]
fn transposed(words: &[u64]) -> [u64; 64] {
    let mut square = [0; 64];
    square[..words.len()].copy_from_slice(words);
    let mut low_halves = u64::from(u32::MAX);
    for width in [32, 16, 8, 4, 2, 1] {
        for pair in square.chunks_exact_mut(2 * width) {
            let (upper, lower) = pair.split_at_mut(width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> width ^ *lower) & low_halves;
                *upper ^= difference << width;
                *lower ^= difference;
            }
        }
        low_halves ^= low_halves << (width / 2);
    }
    square
}

/// Calls `visit` with each row of some columns' words, a first column, and the row's 64 bits from
/// that column on.
#[inline(always)]
fn for_each_stretch(words: &[u64], mut visit: impl FnMut(usize, usize, u64)) {
    for (number, words) in words.chunks(64).enumerate() {
        if words.iter().any(|&word| word != 0) {
            for (row, bits) in transposed(words).into_iter().enumerate() {
                visit(row, number * 64, bits);
            }
        }
    }
}

impl BitRows for Cpu {
    fn pack_rows(&self, pattern: &Pattern, first: usize) -> Result<Array<u64>> {
        let mut words = HostArray::unspecified("columns", pattern.columns)?;
        tasks::for_chunks(&mut words, COLUMNS_PER_TASK, &|start, words| {
            words.fill(0);
            for row in first..pattern.rows.min(first + 64) {
                let columns = &pattern.indices.host()[span(pattern.offsets.host(), row)];
                let before = columns.partition_point(|&column| (column as usize) < start);
                for &column in &columns[before..] {
                    let Some(word) = words.get_mut(column as usize - start) else { break };
                    *word |= 1 << (row - first);
                }
            }
        });
        Ok(Store::Host(words))
    }

    fn unpack_rows(
        &self,
        blocks: &[Array<u64>],
        (rows, columns): (usize, usize),
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        let mut offsets = zeroed::<u32>("rows", rows + 1)?;
        let mut indices = HostArray::unspecified("matrix entries", entries)?;
        let shared = Shared::new(&mut indices);
        let mut total = 0;
        for (words, ends) in blocks.iter().zip(offsets[1..].chunks_mut(64)) {
            let words = words.host();
            // For each task, the entries that it has in each row, and then where those start.
            let mut cursors = tasks::map_ranges(columns, COLUMNS_PER_TASK, &|part| {
                let mut counts = [0; 64];
                accelerated(
                    #[inline(always)]
                    || {
                        for_each_stretch(&words[part], |row, _, bits| {
                            counts[row] += bits.count_ones()
                        })
                    },
                );
                counts
            });
            for (row, end) in ends.iter_mut().enumerate() {
                for counts in &mut cursors {
                    total += std::mem::replace(&mut counts[row], total);
                }
                *end = total;
            }
            tasks::map_ranges(columns, COLUMNS_PER_TASK, &|part| {
                let mut cursors = cursors[part.start / COLUMNS_PER_TASK];
                for_each_stretch(&words[part.clone()], |row, first, mut bits| {
                    let mut at = cursors[row];
                    while bits != 0 {
                        shared
                            .set(at as usize, (part.start + first) as u32 + bits.trailing_zeros());
                        bits &= bits - 1;
                        at += 1;
                    }
                    cursors[row] = at;
                });
            });
        }
        Ok((offsets.into(), Store::Host(indices)))
    }
}
