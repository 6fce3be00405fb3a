//! The entries on one side of the diagonal. They are the start or the end of each row, so none
//! needs a test of its own.

use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::operations::{Compacted, Side};
use crate::backend::seam::{Array, Pattern, Store};
use crate::base::processor::accelerated;
use crate::host::memory::HostArray;
use crate::host::quads::{Padded, QUAD, live};
use crate::host::tasks::{self, TASK};
use wide::i32x4;

pub fn keep<T: Scalar>(
    pattern: &Pattern,
    values: Option<&Array<T>>,
    side: Side,
) -> Result<Compacted<T>> {
    let kept = Kept::count(pattern, side)?;
    let indices = kept.copy(pattern.indices.host())?;
    let values = values.map(|values| kept.copy(values.host())).transpose()?;
    Ok(Compacted { entries: kept.entries(), indices, values, offsets: kept.into_offsets() })
}

/// How many entries each row keeps.
struct Kept<'a> {
    old_offsets: &'a [u32],
    is_below: bool,
    /// The new offsets, but with each task's rows counted from zero.
    offsets: HostArray<u32>,
    /// The entries before each task's rows, and then the total.
    bases: Vec<usize>,
}

impl<'a> Kept<'a> {
    fn count(pattern: &'a Pattern, side: Side) -> Result<Self> {
        let old_offsets = &pattern.offsets.host()[..];
        let columns = &pattern.indices.host()[..];
        let mut offsets = HostArray::unspecified("rows", pattern.rows + 1)?;
        offsets[0] = 0;
        // A row splits before its diagonal, or just after it.
        let shift = u32::from(side.is_below == side.includes_diagonal);
        tasks::for_chunks(&mut offsets[1..], TASK, &|first, ends| {
            let old_offsets = &old_offsets[first..];
            accelerated(
                #[inline(always)]
                || count_before_split(ends, first as u32 + shift, old_offsets, columns),
            );
            if !side.is_below {
                for (end, old_end) in ends.iter_mut().zip(&old_offsets[1..]) {
                    *end = old_end - old_offsets[0] - *end;
                }
            }
        });
        let mut bases = vec![0];
        for ends in offsets[1..].chunks(TASK) {
            bases.push(bases[bases.len() - 1] + ends.last().map_or(0, |&end| end as usize));
        }
        Ok(Self { old_offsets, is_below: side.is_below, offsets, bases })
    }

    fn entries(&self) -> usize {
        self.bases[self.bases.len() - 1]
    }

    /// The kept elements of an array that has one for each entry.
    fn copy<T: Scalar>(&self, all: &[T]) -> Result<Array<T>> {
        let mut few = HostArray::unspecified("matrix entries", self.entries())?;
        let parts = tasks::cut(&mut few, self.bases[1..].iter().copied());
        tasks::for_items(parts.zip(self.offsets[1..].chunks(TASK)), &|number, (few, ends)| {
            let old_offsets = &self.old_offsets[number * TASK..];
            match self.is_below {
                true => copy_runs(few, ends, all, old_offsets, |row_start, _| row_start),
                false => copy_runs(few, ends, all, &old_offsets[1..], |row_end, len| row_end - len),
            }
        });
        Ok(Store::Host(few))
    }

    fn into_offsets(mut self) -> Array<u32> {
        tasks::for_chunks(&mut self.offsets[1..], TASK, &|first, ends| {
            let base = self.bases[first / TASK] as u32;
            ends.iter_mut().for_each(|end| *end += base);
        });
        Store::Host(self.offsets)
    }
}

/// Gives `ends` the running total of the columns before each row's split. The first row splits at
/// `first_split`, and each further row one column later.
#[inline(always)]
fn count_before_split(ends: &mut [u32], first_split: u32, offsets: &[u32], columns: &[u32]) {
    let padded = Padded::new(columns);
    // Flipping the top bit makes a signed comparison serve.
    let signed = |quad: [u32; QUAD]| bytemuck::cast::<_, i32x4>(quad) ^ i32x4::splat(i32::MIN);
    let mut total = 0;
    for ((end, span), split) in ends.iter_mut().zip(offsets.windows(2)).zip(first_split..) {
        let start = span[0] as usize;
        let len = (span[1] - span[0]) as usize;
        total += if len <= QUAD {
            let is_before = signed(*padded.from(start)).simd_lt(signed([split; QUAD]));
            (is_before & i32x4::from(*live(len))).to_bitmask().count_ones()
        } else {
            columns[start..start + len].partition_point(|&column| column < split) as u32
        };
        *end = total;
    }
}

/// Fills `few` with runs of `all` that stop at `ends`. `start_of` says where a run starts in `all`,
/// from its anchor and its length.
#[inline(always)]
fn copy_runs<T: Scalar>(
    few: &mut [T],
    ends: &[u32],
    all: &[T],
    anchors: &[u32],
    start_of: impl Fn(usize, usize) -> usize,
) {
    let padded = Padded::new(all);
    let mut at = 0;
    for (&anchor, &end) in anchors.iter().zip(ends) {
        let end = end as usize;
        let start = start_of(anchor as usize, end - at);
        match few[at..].first_chunk_mut::<QUAD>() {
            // The next row overwrites what is too much.
            Some(quad) if end - at <= QUAD => *quad = *padded.from(start),
            _ => few[at..end].copy_from_slice(&all[start..start + end - at]),
        }
        at = end;
    }
}
