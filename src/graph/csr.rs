//! Sorting a list of edges into compressed sparse rows, in parallel.

use crate::algebra::Scalar;
use crate::backend::cpu::shared::Shared;
use crate::backend::cpu::{accumulate_in_place, tasks, zeroed};
use crate::backend::matrix::Pattern;
use crate::backend::{Store, check_len};
use crate::{Context, Result};
use std::ops::Range;
use std::sync::Arc;

/// Edges between rows `0..rows`.
pub struct Edges<'a> {
    pub rows: usize,
    pub ends: &'a [[u32; 2]],
    /// Each edge also stands for its reverse.
    pub mirrored: bool,
}

impl Edges<'_> {
    /// Each thread scans every edge and keeps the arcs of its own rows. Scanning is cheap beside
    /// scattering, and this way needs no atomics and keeps repeated edges in their order.
    fn owners(&self) -> usize {
        rayon::current_num_threads().min(self.ends.len() / (4 * tasks::TASK) + 1)
    }

    /// Calls `visit` with the row, the column and the edge's number, for each arc out of `own`.
    #[inline(always)]
    fn for_arcs_from(&self, own: Range<usize>, mut visit: impl FnMut(usize, u32, usize)) {
        for (number, &[source, target]) in self.ends.iter().enumerate() {
            if own.contains(&(source as usize)) {
                visit(source as usize, target, number);
            }
            if self.mirrored && own.contains(&(target as usize)) && source != target {
                visit(target as usize, source, number);
            }
        }
    }

    /// The arcs out of each row, repeats included.
    pub fn degrees(&self) -> Result<Vec<u64>> {
        let mut degrees = zeroed("vertices", self.rows)?;
        let shared = Shared::new(&mut degrees);
        tasks::map_ranges(self.rows, self.rows.div_ceil(self.owners()).max(1), &|own| {
            self.for_arcs_from(own, |row, _, _| shared.set(row, shared.get(row) + 1));
        });
        Ok(degrees)
    }

    pub fn to_pattern(&self) -> Result<Arc<Pattern>> {
        Ok(self.to_rows::<bool>(&[], |first, _| first)?.0)
    }

    /// The pattern and its weights. `weights` has one for each edge, or none.
    pub fn to_rows<W: Scalar>(
        &self,
        weights: &[W],
        merge: impl Fn(W, W) -> W + Sync,
    ) -> Result<(Arc<Pattern>, Vec<W>)> {
        let mut starts = zeroed::<usize>("vertices", self.rows + 1)?;
        for (row, degree) in self.degrees()?.into_iter().enumerate() {
            starts[row + 1] = starts[row] + degree as usize;
        }
        let (arcs, is_weighted) = (starts[self.rows], !weights.is_empty());
        let if_weighted = |count| if is_weighted { count } else { 0 };
        let mut loose_columns = zeroed::<u32>("arcs", arcs)?;
        let mut loose_weights = zeroed::<W>("arcs", if_weighted(arcs))?;
        let (columns, values) = (Shared::new(&mut loose_columns), Shared::new(&mut loose_weights));

        let mut filled = zeroed::<u64>("vertices", self.rows)?;
        let (owners, filled) = (self.owners(), Shared::new(&mut filled));
        let first_row =
            |owner| starts[..self.rows].partition_point(|&at| at < arcs.div_ceil(owners) * owner);
        tasks::map(owners, &|owner| {
            let own = first_row(owner)..first_row(owner + 1);

            self.for_arcs_from(own, |row, column, number| {
                let at = starts[row] + filled.get(row) as usize;
                columns.set(at, column);
                weights.get(number).into_iter().for_each(|&weight| values.set(at, weight));
                filled.set(row, filled.get(row) + 1);
            });
        });

        const ROWS_PER_TASK: usize = 256;
        let mut offsets = zeroed::<u32>("vertices", self.rows + 1)?;
        let lengths = Shared::new(&mut offsets[1..]);
        let kept = tasks::map_ranges(self.rows, ROWS_PER_TASK, &|rows| {
            let (mut arcs, mut kept) = (Vec::new(), 0);
            for row in rows {
                let weight = |at| if is_weighted { values.get(at) } else { W::ZERO };
                arcs.extend((starts[row]..starts[row + 1]).map(|at| (columns.get(at), weight(at))));
                arcs.sort_by_key(|&(column, _)| column);
                arcs.dedup_by(|later, first| {
                    (later.0 == first.0).then(|| first.1 = merge(first.1, later.1)).is_some()
                });
                lengths.set(row, arcs.len() as u32);
                kept += arcs.len();
                for ((column, weight), at) in arcs.drain(..).zip(starts[row]..) {
                    columns.set(at, column);
                    is_weighted.then(|| values.set(at, weight));
                }
            }
            kept
        });
        let entries = kept.into_iter().sum();
        check_len("arcs", entries)?;
        accumulate_in_place(&mut offsets);

        let indices = close_gaps(loose_columns, &starts, &offsets)?;
        let weights = close_gaps(loose_weights, &starts, &offsets)?;
        let (shape, arrays) =
            ((self.rows, self.rows), (Store::Host(offsets), Store::Host(indices)));
        Ok((Pattern::new(&Context::cpu().backend, shape, entries, arrays, self.mirrored), weights))
    }
}

/// Moves each row from `starts` to `offsets`, now that merging has shortened some.
fn close_gaps<T: Scalar>(loose: Vec<T>, starts: &[usize], offsets: &[u32]) -> Result<Vec<T>> {
    let entries = offsets[offsets.len() - 1] as usize;
    if loose.len() <= entries {
        return Ok(loose);
    }
    let mut tight = zeroed("arcs", entries)?;
    let target = Shared::new(&mut tight);
    tasks::map_rows(offsets, &|rows| {
        for row in rows {
            let positions = offsets[row] as usize..offsets[row + 1] as usize;
            positions.zip(&loose[starts[row]..]).for_each(|(at, &value)| target.set(at, value));
        }
    });
    Ok(tight)
}
