//! Transposing a matrix in blocks. Each new block has entries from every old one, so the host does it.

use super::cut::fits_whole;
use super::data::Structure;
use super::{Blocks, Cut, HostBlock, Spread, host_block};
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Layout, cached};
use crate::host::memory::zeroed;
use crate::host::rows::{for_rows_in, totals_before};
use crate::host::scatter::{self, Arcs, SortedArcs};
use crate::host::tasks;
use crate::{Context, Matrix, Result};
use std::ops::Range;
use std::sync::Arc;

/// The entries that this process's rows of the transpose come from, with their ends swapped.
enum Reversed<'a, T> {
    Own(Vec<HostBlock<'a, T>>),
    /// The values may be left out.
    Received {
        ends: Vec<[u32; 2]>,
        values: Vec<T>,
    },
}

impl<T: Scalar> Arcs<T> for Reversed<'_, T> {
    fn origins(&self) -> usize {
        match self {
            Self::Own(blocks) => blocks.iter().map(|block| block.matrix.indices.len()).sum(),
            Self::Received { ends, .. } => ends.len(),
        }
    }

    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, T)) {
        match self {
            Self::Own(blocks) => {
                blocks.iter().for_each(|&HostBlock { first_entry, matrix, .. }| {
                    let own = |at: usize| at.saturating_sub(first_entry).min(matrix.indices.len());
                    for_rows_in(
                        matrix.offsets,
                        own(origins.start)..own(origins.end),
                        |row, span| {
                            span.for_each(|at| {
                                visit(matrix.indices[at], row as u32, matrix.value(at))
                            });
                        },
                    );
                })
            }
            Self::Received { ends, values } => origins.for_each(|at| {
                visit(ends[at][0], ends[at][1], values.get(at).copied().unwrap_or(T::ZERO));
            }),
        }
    }
}

impl<'a, T: Scalar> Reversed<'a, T> {
    fn of(host: &'a Matrix<T>, spread: Option<&Spread>, has_values: bool) -> Result<Self> {
        let own = Self::Own(host.host_blocks().collect());
        let Some(spread) = spread else { return Ok(own) };
        let mut ends = zeroed::<[u32; 2]>("arcs", own.origins())?;
        tasks::for_chunks(&mut ends, tasks::STREAM_TASK, &|start, chunk| {
            let origins = start..start + chunk.len();
            let mut places = chunk.iter_mut();
            own.for_each(origins, |row, column, _| {
                *places.next().expect("one each") = [row, column]
            });
        });
        let mut values = zeroed::<T>("arcs", if has_values { ends.len() } else { 0 })?;
        tasks::tabulate(&mut values, |entry| host.host_value(entry));

        let group = spread.group()?;
        let has_row = spread.has_row();
        let is_wanted_by = |process, at: usize| has_row(process, ends[at][0]);
        let values = group.deal("a transpose's values", &values, &is_wanted_by)?;
        let ends = group.deal("a transpose's entries", &ends, &is_wanted_by)?;
        let senders = host.spread()?.expect("it is shared");
        let runs = runs_by_old_row(&ends, senders);
        Ok(Self::Received { ends: in_order(ends, &runs), values: in_order(values, &runs) })
    }
}

/// Entries arrive process by process, but the processes' ranges of rows interleave. This gives the places
/// of each range's entries, in the order of the rows, which the transpose's columns must have.
fn runs_by_old_row(ends: &[[u32; 2]], senders: &Spread) -> Vec<Range<usize>> {
    let range_of = |&[_, old_row]: &[u32; 2]| senders.range_of(old_row as usize);
    let mut runs = Vec::new();
    let mut start = 0;
    while let Some(range) = ends.get(start).map(range_of) {
        let end = start + ends[start..].partition_point(|entry| range_of(entry) == range);
        runs.push(start..end);
        start = end;
    }
    runs.sort_by_key(|run| range_of(&ends[run.start]));
    runs
}

/// Values that were left out stay so.
fn in_order<T: Copy>(items: Vec<T>, runs: &[Range<usize>]) -> Vec<T> {
    if items.is_empty() {
        return items;
    }
    Vec::from_iter(runs.iter().map(|run| &items[run.clone()])).concat()
}

impl Structure {
    pub fn has_transpose(&self) -> bool {
        self.symmetric || self.transposed.get().is_some()
    }

    fn transposed(self: &Arc<Self>) -> Result<&Arc<Self>> {
        if self.symmetric {
            return Ok(self);
        }
        cached(&self.transposed, || {
            let shape = (self.shape.1, self.shape.0);
            // A square matrix keeps each process's rows, so that it can be combined with its transpose.
            let spread = match &self.cut.spread {
                Some(spread) if shape.0 != shape.1 => {
                    Some(Spread::balanced(&*spread.group()?, shape.0, &|_| 0))
                }
                same => same.clone(),
            };
            let host = self.uniform(true)?.to_context(&Context::cpu())?;
            let arcs = Reversed::of(&host, spread.as_ref(), false)?;
            let mut lengths = zeroed("rows", shape.0)?;
            scatter::count(&arcs, &mut lengths)?;
            let before = totals_before(&lengths)?;
            // If it keeps the blocks too, then combining the two, again and again, cuts them no finer.
            let fits = |rows: &Range<usize>| {
                fits_whole(&self.backend, before[rows.end] - before[rows.start], size_of::<u64>())
            };
            let cut = match shape.0 == shape.1 && self.cut.ranges.iter().all(fits) {
                true => self.cut.clone(),
                false => Cut::balanced(&self.backend, shape.0, spread, &|row| before[row]),
            };
            drop((lengths, before));

            let block = |rows: &Range<usize>| {
                let SortedArcs { offsets, columns, .. } =
                    scatter::sorted(&arcs, rows.clone(), false)?;
                let block = host_block::<bool>(shape, rows.clone(), (&offsets, columns), None)?;
                Ok(block.data()?.to_back_end(&self.backend)?.data()?.pattern.clone())
            };
            let blocks = cut.ranges.iter().map(block).collect::<Result<_>>()?;
            Self::of(cut, blocks, false)
        })
    }
}

impl<T: Scalar> Blocks<T> {
    /// The transpose, whose values mean nothing unless `reads_values`.
    pub fn transposed(&self, reads_values: bool) -> Result<&Matrix<T>> {
        let structure = self.structure.transposed()?;
        if self.layout == Layout::PerEntry && !reads_values {
            return cached(&self.transposed_pattern, || structure.uniform(T::ZERO));
        }
        cached(&self.transposed, || match self.layout {
            Layout::Uniform => Ok(structure.sharing(&self.parts[0].values)),
            Layout::Symmetric => Ok(self.to_matrix()),
            Layout::PerEntry => {
                let host = self.to_matrix().to_context(&Context::cpu())?;
                let arcs = Reversed::of(&host, structure.cut.spread.as_ref(), true)?;
                structure.with_values(Layout::PerEntry, &mut |number| {
                    let sorted =
                        scatter::sorted(&arcs, structure.cut.ranges[number].clone(), true)?;
                    Ok(dispatch!(structure.backend, upload(sorted.values.into()))?.into())
                })
            }
        })
    }
}
