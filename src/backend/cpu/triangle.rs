//! The entries below the diagonal. They are the start of each row, so none needs a test of its own.

use super::memory::HostArray;
use super::quads::{Padded, QUAD, live};
use super::tasks::{self, TASK};
use super::{Cpu, accelerated};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::matrix::Pattern;
use crate::backend::seam::Compacted;
use crate::backend::{Array, Store};
use wide::i32x4;

impl Cpu {
    pub(crate) fn lower_triangle<T: Scalar>(
        &self,
        pattern: &Pattern,
        values: Option<&Array<T>>,
    ) -> Result<Compacted<T>> {
        let (starts, columns) = (&pattern.offsets.host()[..], &pattern.indices.host()[..]);
        let mut offsets = HostArray::unspecified("rows", pattern.rows + 1)?;
        offsets[0] = 0;
        // At first, each task counts from zero.
        tasks::for_chunks(&mut offsets[1..], TASK, &|first, ends| {
            accelerated(
                #[inline(always)]
                || count_lower(ends, first as u32, &starts[first..], columns),
            );
        });
        let mut bases = vec![0];
        for ends in offsets[1..].chunks(TASK) {
            bases.push(bases[bases.len() - 1] + ends.last().map_or(0, |&end| end as usize));
        }
        let ends = &offsets[1..];
        let indices = starts_of_rows(columns, starts, ends, &bases)?;
        let values =
            values.map(|values| starts_of_rows(values.host(), starts, ends, &bases)).transpose()?;
        tasks::for_chunks(&mut offsets[1..], TASK, &|first, ends| {
            let base = bases[first / TASK] as u32;
            ends.iter_mut().for_each(|end| *end += base);
        });
        let (entries, offsets) = (bases[bases.len() - 1], Store::Host(offsets));
        Ok(Compacted { entries, offsets, indices, values })
    }
}

#[inline(always)]
fn count_lower(ends: &mut [u32], first_row: u32, starts: &[u32], columns: &[u32]) {
    let (padded, mut total) = (Padded::new(columns), 0);
    // Flipping the top bit makes a signed comparison serve.
    let signed = |quad: [u32; QUAD]| bytemuck::cast::<_, i32x4>(quad) ^ i32x4::splat(i32::MIN);
    for ((end, span), row) in ends.iter_mut().zip(starts.windows(2)).zip(first_row..) {
        let (start, len) = (span[0] as usize, (span[1] - span[0]) as usize);
        total += if len <= QUAD {
            let is_lower = signed(*padded.from(start)).simd_lt(signed([row; QUAD]));
            (is_lower & i32x4::from(*live(len))).to_bitmask().count_ones()
        } else {
            columns[start..start + len].partition_point(|&column| column < row) as u32
        };
        *end = total;
    }
}

/// `ends` count from each task's base.
fn starts_of_rows<T: Scalar>(
    all: &[T],
    starts: &[u32],
    ends: &[u32],
    bases: &[usize],
) -> Result<Array<T>> {
    let mut few = HostArray::unspecified("matrix entries", bases[bases.len() - 1])?;
    let parts = tasks::cut(&mut few, bases[1..].iter().copied());
    tasks::for_items(parts.zip(ends.chunks(TASK)), &|number, (few, ends)| {
        let (padded, mut at) = (Padded::new(all), 0);
        for (&start, &end) in starts[number * TASK..].iter().zip(ends) {
            let (start, end) = (start as usize, end as usize);
            match few[at..].first_chunk_mut::<QUAD>() {
                // The next row overwrites what is too much.
                Some(quad) if end - at <= QUAD => *quad = *padded.from(start),
                _ => few[at..end].copy_from_slice(&all[start..start + end - at]),
            }
            at = end;
        }
    });
    Ok(Store::Host(few))
}
