//! Ruling out dot products whose two rows cannot meet, as most in a very sparse graph cannot.

use crate::Result;
use crate::backend::seam::Pattern;
use crate::base::processor::accelerated;
use crate::host::memory::HostArray;
use crate::host::quads::{Padded, QUAD, live};
use crate::host::rows::BATCH;
use crate::host::tasks::{self, TASK};
use std::array::from_fn;

/// Two longer rows nearly always share one of a word's 32 bits.
const LONGEST_MEAN_ROW: usize = 2 * QUAD;
/// The rows whose words one dot product can repay.
const ROWS_PER_DOT: usize = 8;

/// For each row of either side, a word with a hashed bit for each of its columns.
pub struct Sieve {
    left: HostArray<u32>,
    /// Unless both sides are one pattern.
    right: Option<HostArray<u32>>,
}

impl Sieve {
    /// None if the rows are too long for their words to differ, or too many to repay making them.
    pub fn new(mask: &Pattern, [left, right]: [&Pattern; 2]) -> Result<Option<Self>> {
        let rows = left.rows + right.rows;
        if left.entries + right.entries > LONGEST_MEAN_ROW * rows
            || rows > ROWS_PER_DOT * mask.entries
        {
            return Ok(None);
        }
        let right = (!std::ptr::eq(left, right)).then(|| signatures(right)).transpose()?;
        Ok(Some(Self { left: signatures(left)?, right }))
    }

    /// Lists the slots in a batch of the mask whose two rows may meet, and returns their number.
    pub fn sift(&self, candidates: &mut [u16; BATCH], rows: &[u32], columns: &[u32]) -> usize {
        let left = &self.left[..];
        let right = &self.right.as_ref().unwrap_or(&self.left)[..];
        let mut count = 0;
        for (slot, (&row, &column)) in (0..).zip(rows.iter().zip(columns)) {
            candidates[count % BATCH] = slot;
            count += usize::from(left[row as usize] & right[column as usize] != 0);
        }
        count
    }
}

fn signatures(pattern: &Pattern) -> Result<HostArray<u32>> {
    let mut words = HostArray::unspecified("rows", pattern.rows)?;
    let offsets = &pattern.offsets.host()[..];
    let columns = &pattern.indices.host()[..];
    tasks::for_chunks(&mut words, TASK, &|first, words| {
        accelerated(
            #[inline(always)]
            || sign(words, &offsets[first..], columns),
        );
    });
    Ok(words)
}

#[inline(always)]
fn sign(words: &mut [u32], offsets: &[u32], columns: &[u32]) {
    let padded = Padded::new(columns);
    let hashed = |k: u32| 1 << (k.wrapping_mul(0x9e37_79b1) >> 27);
    for (word, span) in words.iter_mut().zip(offsets.windows(2)) {
        let start = span[0] as usize;
        let len = (span[1] - span[0]) as usize;
        *word = if len <= QUAD {
            let quad = padded.from::<QUAD>(start);
            let live = live(len);
            let [a, b, c, d]: [u32; QUAD] = from_fn(|k| hashed(quad[k]) & live[k] as u32);
            (a | c) | (b | d)
        } else {
            columns[start..start + len].iter().fold(0, |word, &k| word | hashed(k))
        };
    }
}
