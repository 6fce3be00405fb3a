//! Keeping those of a matrix's entries that have a bit.

use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::operations::Compacted;
use crate::backend::seam::{Array, Pattern, Store};
use crate::base::processor::accelerated;
use crate::host::bits::{bit, ones};
use crate::host::memory::HostArray;
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};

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
