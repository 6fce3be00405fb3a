//! Operations that make a new pattern: transposing and selecting.

use super::bits::{bit, is_set, ones};
use super::memory::HostArray;
use super::rows::{BATCH, for_batches_in, for_rows_in};
use super::scatter::{self, Arcs};
use super::shared::Shared;
use super::tasks::{self, STREAM_TASK, TASK, WORDS_PER_TASK};
use super::{Cpu, accelerated, accumulate_in_place, zeroed};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::matrix::{Pattern, Rows};
use crate::backend::seam::{Compacted, Structure};
use crate::backend::vector::{VectorData, words_for};
use crate::backend::{Array, Store};
use wide::u8x16;

struct Reversed<'a>(&'a Pattern);

impl Arcs<bool> for Reversed<'_> {
    fn estimate(&self) -> usize {
        self.0.entries
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(u32, u32, bool)) {
        let indices = self.0.indices.host();
        for_batches_in(self.0.offsets.host(), 0..self.0.entries, |start, rows| {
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
        scatter::count(&Reversed(pattern), &mut offsets[1..]);
        accumulate_in_place(&mut offsets);
        let mut indices = zeroed("matrix entries", pattern.entries)?;
        let start = |row: usize| offsets[row];
        scatter::place(&Reversed(pattern), &offsets, start, Shared::new(&mut indices), None);
        Ok((offsets.into(), indices.into()))
    }

    fn transpose_values<T: Scalar>(&self, matrix: Rows<T>, onto: &Pattern) -> Result<Array<T>> {
        let (matrix, rows) = (matrix.on_host(), onto.indices.host());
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

    fn test_entries<A: Scalar, K: Scalar>(
        &self,
        matrix: Rows<A>,
        keys: Option<[&VectorData<K>; 2]>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Array<u32>> {
        let (entries, matrix) = (matrix.pattern.entries, matrix.on_host());
        let values = keys.map(|pair| pair.map(|keys| &keys.values.host()[..]));
        let present = keys.filter(|pair| pair.iter().any(|keys| !keys.support.is_full()));
        let present = present.map(|pair| pair.map(|keys| &keys.support.bits.host()[..]));
        let mut passed = HostArray::unspecified("matrix entries", words_for(entries))?;
        tasks::for_chunks(&mut passed, WORDS_PER_TASK, &|first_word, words| {
            let positions = first_word * 32..entries.min((first_word + words.len()) * 32);
            for_batches_in(matrix.offsets, positions, |start, rows| {
                let words = &mut words[start / 32 - first_word..];
                let columns = &matrix.indices[start..start + rows.len()];
                let mut keys = [[K::ZERO; BATCH]; 2];
                if let Some([row_keys, column_keys]) = values {
                    gather(&mut keys[0], row_keys, rows);
                    gather(&mut keys[1], column_keys, columns);
                }
                accelerated(
                    #[inline(always)]
                    || {
                        set_bits(
                            words,
                            rows,
                            columns,
                            #[inline(always)]
                            |k, row, column| {
                                let value = if reads(predicate, 2) {
                                    matrix.value(start + k)
                                } else {
                                    A::ZERO
                                };
                                let [row_key, column_key] =
                                    [0, 1].map(|side| keys[side][k].to_word());
                                predicate.eval(&[
                                    row.into(),
                                    column.into(),
                                    value.to_word(),
                                    row_key,
                                    column_key,
                                ])
                            },
                        )
                    },
                );
                if let Some([row_bits, column_bits]) = present {
                    let mut keyed = [0; BATCH / 32];
                    set_bits(&mut keyed, rows, columns, |_, row, column| {
                        is_set(row_bits, row as usize) & is_set(column_bits, column as usize)
                    });
                    let words = &mut words[..words_for(rows.len())];
                    words.iter_mut().zip(keyed).for_each(|(word, keyed)| *word &= keyed);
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
        let mut ranks = HostArray::unspecified("matrix entries", kept.len() + 1)?;
        let entries = accelerated(|| {
            ranks.iter_mut().zip(&kept[..]).fold(0, |entries, (rank, word)| {
                *rank = entries;
                entries + word.count_ones()
            })
        });
        ranks[kept.len()] = entries;
        let mut offsets = HostArray::unspecified("rows", pattern.rows + 1)?;
        tasks::for_chunks(&mut offsets, TASK, &|start, offsets| {
            let (old_offsets, kept, ranks) =
                (&old_offsets[start..], &kept[..], &ranks[..kept.len()]);
            accelerated(move || {
                for (offset, &at) in offsets.iter_mut().zip(old_offsets) {
                    let (word, below) = (at as usize / 32, bit(at as usize) - 1);
                    let rank = |(rank, bits): (&u32, &u32)| rank + (bits & below).count_ones();
                    *offset = ranks.get(word).zip(kept.get(word)).map_or(entries, rank);
                }
            });
        });
        Ok(Compacted {
            entries: entries as usize,
            offsets: Store::Host(offsets),
            indices: keep(pattern.indices.host(), kept, &ranks)?,
            values: values.map(|values| keep(values.host(), kept, &ranks)).transpose()?,
        })
    }
}

#[inline(always)]
fn reads<N: Node>(_: N, argument: u32) -> bool {
    N::READS >> argument & 1 != 0
}

#[inline(never)]
fn gather<K: Scalar>(gathered: &mut [K], keys: &[K], indices: &[u32]) {
    let (whole, rest) = indices.as_chunks::<4>();
    for (gathered, indices) in gathered.as_chunks_mut().0.iter_mut().zip(whole) {
        *gathered = indices.map(|index| keys[index as usize]);
    }
    gathered[4 * whole.len()..]
        .iter_mut()
        .zip(rest)
        .for_each(|(key, &at)| *key = keys[at as usize]);
}

/// Sets a bit for each entry of a batch whose place, row and column pass.
#[inline(always)]
fn set_bits(
    words: &mut [u32],
    rows: &[u32],
    columns: &[u32],
    passes: impl Fn(usize, u32, u32) -> bool,
) {
    let mut flags = [0u8; BATCH];
    for (k, (flag, (&row, &column))) in flags.iter_mut().zip(rows.iter().zip(columns)).enumerate() {
        *flag = if passes(k, row, column) { u8::MAX } else { 0 };
    }
    let halves = flags.as_chunks::<16>().0.as_chunks::<2>().0;
    for (word, halves) in words[..words_for(rows.len())].iter_mut().zip(halves) {
        let [low, high] = halves.map(|half| u8x16::from(half).to_bitmask());
        *word = high << 16 | low;
    }
}

fn keep<T: Scalar>(all: &[T], kept: &[u32], ranks: &[u32]) -> Result<Array<T>> {
    let mut few = HostArray::unspecified("matrix entries", ranks[kept.len()] as usize)?;
    let firsts = || (0..kept.len()).step_by(WORDS_PER_TASK);
    let ends = firsts().map(|word| ranks[kept.len().min(word + WORDS_PER_TASK)] as usize);
    tasks::for_items(tasks::cut(&mut few, ends).zip(firsts()), &|_, (part, first)| {
        accelerated(
            #[inline(always)]
            move || {
                let mut end = 0;
                for (all, &bits) in
                    all[first * 32..].chunks(32).zip(&kept[first..]).take(WORDS_PER_TASK)
                {
                    match (all.as_array::<32>(), part[end..].first_chunk_mut::<32>()) {
                        (Some(all), Some(few)) => end += compress(few, all, bits),
                        _ => ones(0, bits).for_each(|k| (part[end], end) = (all[k], end + 1)),
                    }
                }
            },
        )
    });
    Ok(Store::Host(few))
}

/// Puts the elements whose bit is set first, and returns their number.
#[inline(always)]
fn compress<T: Scalar>(few: &mut [T; 32], all: &[T; 32], mut bits: u32) -> usize {
    let count = bits.count_ones() as usize;
    // Eight at a time, so that the number of turns is easy to predict.
    for few in few.as_chunks_mut::<8>().0.iter_mut().take(count.div_ceil(8)) {
        for element in few {
            *element = all[bits.trailing_zeros() as usize % 32];
            bits &= bits.wrapping_sub(1);
        }
    }
    count
}
