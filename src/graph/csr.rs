//! Sorting a list of edges into compressed sparse rows, in parallel.
//!
//! An undirected graph is built as its lower triangle and then mirrored, which halves the sorting
//! and lets the list go before the matrix has its full size. A block takes a pass over the whole list,
//! and picks its own arcs from it.

use crate::algebra::Scalar;
use crate::backend::seam::{Backend, Layout, Pattern};
use crate::base::cancellation::Watch;
use crate::host::memory::zeroed;
use crate::host::rows::{accumulate_in_place, for_rows_in, span, totals_before};
use crate::host::scatter::{self, Arcs, SortedArcs};
use crate::host::shared::Shared;
use crate::host::tasks;
use crate::sparse::blocks::{Cut, Spread, block_count, host_block};
use crate::{Error, Matrix, Result};
use std::ops::Range;

/// Edges between rows `0..rows`.
pub struct Edges {
    rows: usize,
    pub ends: Vec<[u32; 2]>,
    /// Each edge also stands for its reverse.
    pub mirrored: bool,
    /// Set if they are one process's share of the list.
    pub spread: Option<Spread>,
}

type Merge<'a, W> = &'a (dyn Fn(W, W) -> W + Sync);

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

/// The same, but a mirrored edge is on both sides of the diagonal.
struct EveryArc<'a, W>(&'a Edges, &'a [W]);

impl<W: Scalar> Arcs<W> for EveryArc<'_, W> {
    fn origins(&self) -> usize {
        self.0.ends.len()
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, W)) {
        let mirrored = self.0.mirrored;
        Listed(self.0, self.1).for_each(origins, |row, column, weight| {
            visit(row, column, weight);
            if mirrored && row != column {
                visit(column, row, weight);
            }
        });
    }
}

impl Edges {
    pub fn new(rows: usize, ends: Vec<[u32; 2]>, mirrored: bool) -> Self {
        Self { rows, ends, mirrored, spread: None }
    }

    /// The edges at each row, in either direction and with repeats.
    pub fn degrees(&self) -> Result<Vec<u32>> {
        let mut degrees = zeroed("vertices", self.rows)?;
        scatter::count(&Incidences(&self.ends), &mut degrees)?;
        if self.ends.len() > u32::MAX as usize {
            let ends = self.ends.iter().map(|[source, target]| 1 + u64::from(source != target));
            if ends.sum::<u64>() != degrees.iter().copied().map(u64::from).sum() {
                return Err(Error::invalid("graph", "a vertex is listed 2^32 times or more"));
            }
        }
        Ok(degrees)
    }

    pub fn into_pattern(self) -> Result<Matrix<bool>> {
        self.into_matrix(None, &|first, _| first)
    }

    /// `weights` has one for each edge. Without any, each entry is one.
    pub fn into_matrix<W: Scalar>(
        mut self,
        mut weights: Option<Vec<W>>,
        merge: Merge<W>,
    ) -> Result<Matrix<W>> {
        if let Some(spread) = &self.spread {
            let group = spread.group()?;
            let Self { ends, mirrored, .. } = &self;
            let has_row = spread.has_row();
            let is_wanted_by = |process, at: usize| {
                let [source, target] = ends[at].map(|end| has_row(process, end));
                source | (target & mirrored)
            };
            weights = weights.map(|own| group.deal("weights", &own, &is_wanted_by)).transpose()?;
            self.ends = group.deal("edges", ends, &is_wanted_by)?;
        }
        if self.spread.is_none() && !needs_blocks(self.most_arcs()) {
            return self.into_whole(weights, merge);
        }
        let matrix = self.into_blocks(weights, merge)?;
        // Repeats may have been all that made it too large.
        match matrix.spread()?.is_none() && !needs_blocks(matrix.count()) {
            true => matrix.whole("building a graph").cloned(),
            false => Ok(matrix),
        }
    }

    fn most_arcs(&self) -> u64 {
        self.ends.len() as u64 * if self.mirrored { 2 } else { 1 }
    }

    fn layout<W>(&self, weights: &Option<W>) -> Layout {
        Layout::of(weights.is_some(), self.mirrored)
    }

    fn into_whole<W: Scalar>(self, weights: Option<Vec<W>>, merge: Merge<W>) -> Result<Matrix<W>> {
        let Self { rows, mirrored, .. } = self;
        let layout = self.layout(&weights);
        let weights = weights.unwrap_or_default();
        // The room for the upper triangle takes no memory until it is written.
        let room = self.most_arcs() as usize;
        let mut csr = SortedArcs {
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
        let SortedArcs { offsets, columns, values } = csr.trimmed();
        let entries = columns.len();
        let arrays = (offsets.into(), columns.into());
        let pattern = Pattern::new(&Backend::HOST, (rows, rows), entries, arrays, mirrored);
        let values = if layout == Layout::Uniform { vec![W::ONE] } else { values };
        Matrix::on(&pattern, values.into(), layout)
    }

    fn into_blocks<W: Scalar>(self, weights: Option<Vec<W>>, merge: Merge<W>) -> Result<Matrix<W>> {
        let Self { rows, mirrored, .. } = self;
        let layout = self.layout(&weights);
        let has_weights = weights.is_some();
        let weights = weights.unwrap_or_default();
        let cut = self.cut()?;
        let sorted = |own: &Range<usize>| {
            scatter::sorted(&EveryArc(&self, &weights), own.clone(), has_weights)
        };
        let sorted = cut.ranges.iter().map(sorted).collect::<Result<Vec<_>>>()?;
        drop((self, weights));

        let block = |(mut csr, own): (SortedArcs<W>, &Range<usize>)| {
            csr.sort_rows(merge)?;
            let SortedArcs { offsets, columns, values } = csr.trimmed();
            host_block(
                (rows, rows),
                own.clone(),
                (&offsets, columns),
                has_weights.then_some(values),
            )
        };
        let blocks = sorted.into_iter().zip(&cut.ranges).map(block).collect::<Result<_>>()?;
        Matrix::assembled(cut, blocks, mirrored, layout)
    }

    fn cut(&self) -> Result<Cut> {
        let spread = self.spread.clone();
        if !needs_blocks(self.most_arcs()) {
            return Ok(Cut::balanced(&Backend::HOST, self.rows, spread, &|_| 0));
        }
        let before = totals_before(&self.degrees()?)?;
        Ok(Cut::balanced(&Backend::HOST, self.rows, spread, &|row| before[row]))
    }
}

fn needs_blocks(arcs: u64) -> bool {
    block_count(&Backend::HOST, arcs, 0) > 1
}

impl<W: Scalar> SortedArcs<W> {
    /// Without the room that no entry has taken.
    fn trimmed(mut self) -> Self {
        let entries = self.offsets[self.offsets.len() - 1] as usize;
        self.columns.truncate(entries);
        self.columns.shrink_to_fit();
        self.values.truncate(entries);
        self.values.shrink_to_fit();
        self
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
    fn sort_rows(&mut self, merge: Merge<W>) -> Result<()> {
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
