//! Selecting a matrix's entries: a bit for each that passes a test, and then only those.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Compacted, Keys};
use crate::backend::seam::{Array, Pattern, Rows, Store};
use crate::host::bits::{bit, is_set, ones, pack, words_for};
use crate::host::memory::HostArray;
use crate::host::processor::accelerated;
use crate::host::rows::{BATCH, for_keyed_batches_in};
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};

/// A batch of entries, with each argument of the test in an array, so that it can be vectorised.
#[derive(Clone, Copy)]
struct Batch<'a, K, L> {
    start: usize,
    rows: &'a [u32],
    columns: &'a [u32],
    row_keys: &'a [K],
    column_keys: &'a [L],
}

pub fn test_entries<A: Scalar, K: Scalar, L: Scalar, N: Node<Out = bool>>(
    matrix: Rows<A>,
    keys: Option<Keys<K, L>>,
    predicate: N,
) -> Result<Array<u32>> {
    let Pattern { rows, columns, entries, .. } = matrix.pattern;
    let matrix = matrix.on_host();
    let row_keys = keys.map_or(&[][..], |keys| keys.by_row.values.host());
    let column_keys = keys.map_or(&[][..], |keys| keys.by_column.values.host());
    assert!(keys.is_none() || (row_keys.len(), column_keys.len()) == (*rows, *columns));
    let present = keys.filter(|keys| !keys.are_full()).map(|keys| {
        [&keys.by_row.support, &keys.by_column.support].map(|keys| &keys.bits.host()[..])
    });
    let passes = move |batch: Batch<K, L>, k: usize, row: u32, column: u32| {
        let value = if N::READS & 1 << 2 != 0 { matrix.value(batch.start + k) } else { A::ZERO };
        let row_key = batch.row_keys[k].to_word();
        let column_key = batch.column_keys[k].to_word();
        predicate.eval(&[row.into(), column.into(), value.to_word(), row_key, column_key])
    };

    let mut passed = HostArray::unspecified("matrix entries", words_for(*entries))?;
    tasks::for_chunks(&mut passed, 2 * WORDS_PER_TASK, &|first_word, words| {
        let positions = first_word * 32..(*entries).min((first_word + words.len()) * 32);
        let row_key = |row| row_keys.get(row).copied().unwrap_or(K::ZERO);
        let mut gathered = [L::ZERO; BATCH];
        for_keyed_batches_in(matrix.offsets, positions, row_key, |start, rows, row_keys| {
            let columns = &matrix.indices[start..start + rows.len()];
            if keys.is_some() {
                for (key, &column) in gathered.iter_mut().zip(columns) {
                    // SAFETY: there is a key for every column, as asserted above.
                    *key = unsafe { *column_keys.get_unchecked(column as usize) };
                }
            }
            let batch = Batch { start, rows, columns, row_keys, column_keys: &gathered };
            let mut flags = accelerated(
                #[inline(always)]
                move || batch.flags(passes),
            );
            if let Some([row_bits, column_bits]) = present {
                for (flag, (&row, &column)) in flags.iter_mut().zip(rows.iter().zip(columns)) {
                    *flag *= u8::from(
                        is_set(row_bits, row as usize) & is_set(column_bits, column as usize),
                    );
                }
            }
            let words = &mut words[start / 32 - first_word..][..words_for(rows.len())];
            words.iter_mut().zip(flags.as_chunks().0).for_each(|(word, flags)| *word = pack(flags));
        });
    });
    Ok(Store::Host(passed))
}

impl<K: Scalar, L: Scalar> Batch<'_, K, L> {
    /// All ones for each entry whose place in the batch, row and column pass, and otherwise zero.
    #[inline(always)]
    fn flags(self, passes: impl Fn(Self, usize, u32, u32) -> bool) -> [u8; BATCH] {
        let mut flags = [0; BATCH];
        let len = self.rows.len().min(BATCH);
        // Equal lengths show the compiler that no index is out of bounds.
        let rows = &self.rows[..len];
        let columns = &self.columns[..len];
        let row_keys = &self.row_keys[..len];
        let column_keys = &self.column_keys[..len];
        let batch = Self { row_keys, column_keys, ..self };
        for k in 0..len {
            flags[k] = if passes(batch, k, rows[k], columns[k]) { u8::MAX } else { 0 };
        }
        flags
    }
}

pub fn compact<T: Scalar>(
    pattern: &Pattern,
    values: Option<&Array<T>>,
    kept: &Array<u32>,
) -> Result<Compacted<T>> {
    let kept = kept.host();
    let old_offsets = pattern.offsets.host();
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
        let old_offsets = &old_offsets[start..];
        let kept = &kept[..];
        let ranks = &ranks[..kept.len()];
        accelerated(move || {
            for (offset, &at) in offsets.iter_mut().zip(old_offsets) {
                let word = at as usize / 32;
                let below = bit(at as usize) - 1;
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

fn keep<T: Scalar>(all: &[T], kept: &[u32], ranks: &[u32]) -> Result<Array<T>> {
    let mut few = HostArray::unspecified("matrix entries", ranks[kept.len()] as usize)?;
    let firsts = || (0..kept.len()).step_by(WORDS_PER_TASK);
    let ends = firsts().map(|word| ranks[kept.len().min(word + WORDS_PER_TASK)] as usize);
    tasks::for_items(tasks::cut(&mut few, ends).zip(firsts()), &|_, (part, first)| {
        let kept = &kept[first..kept.len().min(first + WORDS_PER_TASK)];
        accelerated(
            #[inline(always)]
            move || keep_into(part, &all[first * 32..], kept),
        );
    });
    Ok(Store::Host(few))
}

#[inline(always)]
fn keep_into<T: Scalar>(few: &mut [T], all: &[T], kept: &[u32]) {
    let mut end = 0;
    for (all, &bits) in all.chunks(32).zip(kept) {
        match (all.as_array::<32>(), few[end..].first_chunk_mut::<32>()) {
            (Some(all), Some(few)) => end += compress(few, all, bits),
            _ => ones(0, bits).for_each(|k| (few[end], end) = (all[k], end + 1)),
        }
    }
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
