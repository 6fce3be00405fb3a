//! Operations that make a new pattern: transposing and selecting.

use super::bits::{bit, is_set, ones, with_popcount};
use super::memory::HostArray;
use super::rows::{BATCH, for_batches_in, for_rows_in};
use super::scatter::{self, Arcs};
use super::shared::Shared;
use super::tasks::{self, STREAM_TASK, TASK, WORDS_PER_TASK};
use super::{Cpu, accumulate_in_place, zeroed};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::matrix::{Pattern, Rows};
use crate::backend::seam::{Compacted, Structure};
use crate::backend::vector::{VectorData, words_for};
use crate::backend::{Array, Store};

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
                let batch = (start, rows, &matrix.indices[start..start + rows.len()]);
                test_batch(words, batch, |at, row, column| {
                    let keys = values.map_or([K::ZERO; 2], |[r, c]| [r[row], c[column]]);
                    let value = if reads(predicate, 2) { matrix.value(at) } else { A::ZERO };
                    let [row_key, column_key] = keys.map(K::to_word);
                    predicate.eval(&[
                        row as u64,
                        column as u64,
                        value.to_word(),
                        row_key,
                        column_key,
                    ])
                });
                if let Some([row_bits, column_bits]) = present {
                    let mut keyed = [0; BATCH / 32];
                    test_batch(&mut keyed, batch, |_, r, c| {
                        is_set(row_bits, r) & is_set(column_bits, c)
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
        let mut entries = 0;
        for (rank, word) in ranks.iter_mut().zip(kept.iter().chain([&0])) {
            *rank = entries;
            entries += word.count_ones();
        }
        let mut offsets = HostArray::unspecified("rows", pattern.rows + 1)?;
        tasks::for_chunks(&mut offsets, TASK, &|start, offsets| {
            with_popcount(|| {
                for (offset, &at) in offsets.iter_mut().zip(&old_offsets[start..]) {
                    let (word, below) = (at as usize / 32, bit(at as usize) - 1);
                    *offset = ranks[word] + kept.get(word).map_or(0, |k| (k & below).count_ones());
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

/// Sets a bit for each entry of a batch whose position, row and column pass.
#[inline(always)]
fn test_batch(
    words: &mut [u32],
    (start, rows, columns): (usize, &[u32], &[u32]),
    passes: impl Fn(usize, usize, usize) -> bool,
) {
    let by_word = rows.chunks(32).zip(columns.chunks(32)).zip((start..).step_by(32));
    for (word, ((rows, columns), start)) in words.iter_mut().zip(by_word) {
        *word = rows.iter().zip(columns).enumerate().rev().fold(0, |bits, (k, (&row, &column))| {
            2 * bits + u32::from(passes(start + k, row as usize, column as usize))
        });
    }
}

fn keep<T: Scalar>(all: &[T], kept: &[u32], ranks: &[u32]) -> Result<Array<T>> {
    let mut few = HostArray::unspecified("matrix entries", ranks[kept.len()] as usize)?;
    let firsts = || (0..kept.len()).step_by(WORDS_PER_TASK);
    let ends = firsts().map(|word| ranks[kept.len().min(word + WORDS_PER_TASK)] as usize);
    tasks::for_items(tasks::cut(&mut few, ends).zip(firsts()), &|_, (part, first)| {
        let mut part = part.iter_mut();
        for (word, &bits) in kept.iter().enumerate().skip(first).take(WORDS_PER_TASK) {
            ones(word, bits).zip(&mut part).for_each(|(at, element)| *element = all[at]);
        }
    });
    Ok(Store::Host(few))
}
