//! Bringing patterns of one shape together.

use super::Cpu;
use super::vectors::SharedVector;
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::seam::operations::Aligning;
use crate::backend::seam::{Array, Pattern, Rows, VectorData};
use crate::host::bits::bit;
use crate::host::memory::zeroed;
use crate::host::rows::{for_rows_in, span};
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK};

/// Calls `visit` with each position of `mine`, the first position of `other` that is not before
/// it, and whether the two are the same. A task takes whole words of positions.
fn for_each_beside(mine: &Pattern, other: &Pattern, visit: impl Fn(usize, usize, bool) + Sync) {
    let columns = mine.indices.host();
    let theirs = other.indices.host();
    tasks::map_ranges(mine.entries, TASK, &|positions| {
        for_rows_in(mine.offsets.host(), positions, |row, positions| {
            let mut rest = span(other.offsets.host(), row);
            for at in positions {
                rest.start += theirs[rest.clone()].partition_point(|&k| k < columns[at]);
                visit(at, rest.start, theirs[rest.clone()].first() == Some(&columns[at]));
            }
        });
    });
}

impl Aligning for Cpu {
    fn align<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        matrix: Rows<T>,
        onto: &Pattern,
    ) -> Result<()> {
        let out = SharedVector::new(out);
        let host = matrix.on_host();
        for_each_beside(onto, matrix.pattern, |at, theirs, is_there| {
            if is_there {
                out.values.set(at, host.value(theirs));
                out.bits.set(at / 32, out.bits.get(at / 32) | bit(at));
            }
        });
        Ok(())
    }

    fn merge(&self, [a, b]: [&Pattern; 2]) -> Result<(Array<u32>, Array<u32>)> {
        let mut offsets = zeroed("rows", a.rows + 1)?;
        tasks::tabulate(&mut offsets, |row| a.offsets.host()[row] + b.offsets.host()[row]);
        let mut indices = zeroed("matrix entries", a.entries + b.entries)?;
        let shared = Shared::new(&mut indices);
        for (mine, other) in [(a, b), (b, a)] {
            let columns = mine.indices.host();
            for_each_beside(mine, other, |at, before, _| shared.set(at + before, columns[at]));
        }
        Ok((offsets.into(), indices.into()))
    }
}
