//! Sorting a list of edges into compressed sparse rows, in parallel.
//!
//! An undirected graph is built as its lower triangle and then mirrored, which halves the sorting
//! and lets the list go before the matrix has its full size.

use crate::algebra::Scalar;
use crate::backend::seam::Pattern;
use crate::base::cancellation::Watch;
use crate::base::checks::check_len;
use crate::host::memory::zeroed;
use crate::host::rows::{accumulate_in_place, for_rows_in, span};
use crate::host::scatter::{self, Arcs};
use crate::host::shared::Shared;
use crate::host::tasks;
use crate::{Context, Result};
use std::ops::Range;
use std::sync::Arc;

/// Edges between rows `0..rows`.
pub struct Edges {
    rows: usize,
    pub ends: Vec<[u32; 2]>,
    /// Each edge also stands for its reverse.
    pub mirrored: bool,
}

/// Each edge from both of its ends, and a loop once.
struct Incidences<'a>(&'a [[u32; 2]]);

impl Arcs<bool> for Incidences<'_> {
    fn origins(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, bool)) {
        for &[source, target] in &self.0[origins] {
            visit(source, target, true);
            if source != target {
                visit(target, source, true);
            }
        }
    }
}

/// Each edge with its weight, if it has one. A mirrored edge is in the lower triangle.
struct Listed<'a, W>(&'a Edges, &'a [W]);

impl<W: Scalar> Arcs<W> for Listed<'_, W> {
    fn origins(&self) -> usize {
        self.0.ends.len()
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, W)) {
        let Self(&Edges { ref ends, mirrored, .. }, weights) = *self;
        for (number, &[a, b]) in origins.clone().zip(&ends[origins]) {
            let (row, column) = if mirrored { (a.max(b), a.min(b)) } else { (a, b) };
            visit(row, column, weights.get(number).copied().unwrap_or(W::ZERO));
        }
    }
}

impl Edges {
    pub fn new(rows: usize, ends: Vec<[u32; 2]>, mirrored: bool) -> Result<Self> {
        check_len("listed edges", ends.len()).map(|()| Self { rows, ends, mirrored })
    }

    /// The edges at each row, in either direction and with repeats.
    pub fn degrees(&self) -> Result<Vec<u32>> {
        let mut degrees = zeroed("vertices", self.rows)?;
        scatter::count(&Incidences(&self.ends), &mut degrees)?;
        Ok(degrees)
    }

    pub fn into_pattern(self) -> Result<Arc<Pattern>> {
        Ok(self.into_rows::<bool>(Vec::new(), &|first, _| first)?.0)
    }

    /// The pattern and its weights. `weights` has one for each edge, or none.
    pub fn into_rows<W: Scalar>(
        self,
        weights: Vec<W>,
        merge: &(dyn Fn(W, W) -> W + Sync),
    ) -> Result<(Arc<Pattern>, Vec<W>)> {
        let rows = self.rows;
        let mirrored = self.mirrored;
        // The room for the upper triangle takes no memory until it is written.
        let room = self.ends.len() * if mirrored { 2 } else { 1 };
        let mut csr = Csr {
            offsets: zeroed("vertices", rows + 1)?,
            columns: zeroed("arcs", room)?,
            values: zeroed("arcs", if weights.is_empty() { 0 } else { room })?,
        };
        let counted = scatter::count(&Listed::<bool>(&self, &[]), &mut csr.offsets[1..])?;
        accumulate_in_place(&mut csr.offsets);
        let (offsets, columns, values) = csr.shared();
        counted.place(&Listed(&self, &weights), offsets, |row| offsets[row], columns, values)?;
        drop((self, weights));

        csr.sort_rows(merge)?;
        if mirrored {
            csr.mirror()?;
        }
        let Csr { offsets, mut columns, mut values } = csr;
        let entries = offsets[rows] as usize;
        columns.truncate(entries);
        columns.shrink_to_fit();
        values.truncate(entries);
        values.shrink_to_fit();
        let host = Context::cpu().backend;
        let arrays = (offsets.into(), columns.into());
        Ok((Pattern::new(&host, (rows, rows), entries, arrays, mirrored), values))
    }
}

struct Csr<W> {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    /// Empty without weights.
    values: Vec<W>,
}

impl<W: Scalar> Csr<W> {
    fn shared(&mut self) -> (&[u32], Shared<'_, u32>, Option<Shared<'_, W>>) {
        let values = (!self.values.is_empty()).then(|| Shared::new(&mut self.values));
        (&self.offsets, Shared::new(&mut self.columns), values)
    }

    fn move_entries(&mut self, from: Range<usize>, to: usize) {
        if from.start != to {
            self.columns.copy_within(from.clone(), to);
            if !self.values.is_empty() {
                self.values.copy_within(from, to);
            }
        }
    }

    /// Sorts each row, and merges its repeats in the order of their listing.
    fn sort_rows(&mut self, merge: &(dyn Fn(W, W) -> W + Sync)) -> Result<()> {
        let mut new_offsets = zeroed("vertices", self.offsets.len())?;
        let lengths = Shared::new(&mut new_offsets[1..]);
        let (offsets, columns, values) = self.shared();
        let watch = Watch::current();
        let parts = tasks::map_rows(offsets, &|rows| {
            watch.check()?;
            let start = offsets[rows.start] as usize;
            let mut order = Vec::new();
            let mut listed = Vec::new();
            let mut end = start;
            for row in rows {
                let span = span(offsets, row);
                let row_start = end;
                let key = |(k, at)| u64::from(columns.get(at)) << 32 | k as u64;
                order.extend(span.clone().enumerate().map(key));
                order.sort_unstable();
                values.inspect(|values| listed.extend(span.map(|at| values.get(at))));
                for repeats in order.chunk_by(|a, b| a >> 32 == b >> 32) {
                    columns.set(end, (repeats[0] >> 32) as u32);
                    let weights = repeats.iter().map(|&key| listed[key as u32 as usize]);
                    values.map(|values| weights.reduce(merge).map(|all| values.set(end, all)));
                    end += 1;
                }
                lengths.set(row, (end - row_start) as u32);
                order.clear();
                listed.clear();
            }
            Ok(start..end)
        });
        let mut end = 0;
        for part in parts.into_iter().flatten().collect::<Result<Vec<_>>>()? {
            self.move_entries(part.clone(), end);
            end += part.len();
        }
        accumulate_in_place(&mut new_offsets);
        self.offsets = new_offsets;
        Ok(())
    }

    /// Completes a lower triangle. The rows stay sorted, since they are read in order.
    fn mirror(&mut self) -> Result<()> {
        let rows = self.offsets.len() - 1;
        let mut upper = zeroed::<u32>("vertices", rows + 1)?;
        let (lower, columns, _) = self.shared();
        let mirror = Mirror::<bool> { starts: lower, lower, columns, values: None };
        let counted = scatter::count(&mirror, &mut upper[1..])?;
        accumulate_in_place(&mut upper);
        check_len("arcs", lower[rows] as usize + upper[rows] as usize)?;

        let whole = lower.iter().zip(&upper).map(|(lower, upper)| lower + upper).collect();
        let lower = &std::mem::replace(&mut self.offsets, whole);
        for row in (0..rows).rev() {
            self.move_entries(span(lower, row), self.offsets[row] as usize);
        }
        let (starts, columns, values) = self.shared();
        let after_lower = |row: usize| lower[row + 1] + upper[row];
        let mirror = Mirror { starts, lower, columns, values };
        counted.place(&mirror, &upper, after_lower, columns, values)
    }
}

/// The reverse of each arc below the diagonal.
struct Mirror<'a, W> {
    /// Where each row of the lower triangle is now.
    starts: &'a [u32],
    /// Its offsets as a matrix of its own.
    lower: &'a [u32],
    columns: Shared<'a, u32>,
    values: Option<Shared<'a, W>>,
}

impl<W: Scalar> Arcs<W> for Mirror<'_, W> {
    fn origins(&self) -> usize {
        self.lower[self.lower.len() - 1] as usize
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, W)) {
        let Self { starts, lower, columns, values } = *self;
        for_rows_in(lower, origins, |row, positions| {
            let shift = (starts[row] - lower[row]) as usize;
            for at in positions.start + shift..positions.end + shift {
                let column = columns.get(at);
                if column != row as u32 {
                    visit(column, row as u32, values.map_or(W::ZERO, |values| values.get(at)));
                }
            }
        });
    }
}
