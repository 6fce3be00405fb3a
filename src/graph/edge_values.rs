//! Bringing a result for some pairs of vertices to the host.

use super::Graph;
use super::pair_values::{PairKind, PairValues, source_of, target_of};
use crate::algebra::Scalar;
use crate::backend::seam::operations::nan_last;
use crate::base::cancellation::unwatched;
use crate::base::checks::{check_index, check_shape};
use crate::host::memory::{reserved, zeroed};
use crate::host::tasks::{self, STREAM_TASK};
use crate::{Matrix, Result, Vector, VertexId};
use rayon::prelude::*;
use std::cmp::Ordering;

/// The ranges of sources that are sorted side by side.
const RANGES: usize = 128;

impl Graph {
    /// Brings some edges to the host, by ascending ids. There is one wherever both vectors have an
    /// entry. `ends` has the [position](Self::positions) of its source in its high 32 bits, and
    /// that of its target in the low ones.
    ///
    /// # Errors
    /// The vectors differ in dimension, or a position is out of bounds.
    pub fn fetch_edges<T: Scalar, V: Send>(
        &self,
        ends: Vector<u64>,
        values: Vector<T>,
        convert: impl Fn(T) -> V + Sync,
    ) -> Result<Vec<(VertexId, VertexId, V)>> {
        let edges = self.sorted_values(ends, values)?;
        let id = |position: usize| self.ids.sorted.at(position);
        let by_id =
            |&(ends, value): &(u64, T)| (id(source_of(ends)), id(target_of(ends)), convert(value));
        let mut found = reserved("edges", edges.len())?;
        unwatched(|| {
            edges.par_iter().with_min_len(STREAM_TASK).map(by_id).collect_into_vec(&mut found)
        });
        Ok(found)
    }

    /// Brings a matrix with a row and a column for each vertex to the host, to be read by id.
    ///
    /// # Errors
    /// The matrix has another shape.
    pub fn fetch_pairs<T: Scalar>(
        &self,
        matrix: &Matrix<T>,
        kind: PairKind,
    ) -> Result<PairValues<T>> {
        let positions = self.positions(&matrix.context())?;
        let is_unordered = kind == PairKind::Unordered;
        let ends =
            matrix.with_value(true)?.map_by_key(&positions, &positions, |_, _, _, a, b| {
                let swaps = a.gt(b) & is_unordered;
                swaps.select(b, a).cast::<u64>() << 32 | swaps.select(a, b).cast::<u64>()
            })?;
        let mut pairs = self.sorted_values(ends.entry_values()?, matrix.entry_values()?)?;
        if kind == PairKind::Ranked {
            for of_source in pairs.chunk_by_mut(|a, b| source_of(a.0) == source_of(b.0)) {
                of_source.sort_by(|a, b| nan_last(a.1, b.1, Ordering::reverse));
            }
        }
        Ok(PairValues { ids: self.ids.clone(), pairs, kind })
    }

    fn sorted_values<T: Scalar>(
        &self,
        ends: Vector<u64>,
        values: Vector<T>,
    ) -> Result<Vec<(u64, T)>> {
        check_shape("the values' dimension", ends.dimension(), values.dimension())?;
        let ends = ends.into_host()?;
        let values = values.into_host()?;
        // Each task deals its edges out by their sources, and then each range of those is sorted.
        let sources_per_range = self.vertex_count().div_ceil(RANGES).next_power_of_two();
        let dealt = tasks::map_ranges(ends.dimension(), STREAM_TASK, &|indices| {
            let mut ranges = vec![Vec::new(); RANGES];
            for index in indices.map(|index| index as u32) {
                if let Some(edge @ (ends, _)) = ends.get(index).zip(values.get(index)) {
                    check_index((source_of(ends) as u32).max(ends as u32), self.vertex_count())?;
                    ranges[source_of(ends) >> sources_per_range.ilog2()].push(edge);
                }
            }
            Ok(ranges)
        });
        let dealt = dealt.into_iter().collect::<Result<Vec<_>>>()?;
        let mut total = 0;
        let range_ends: Vec<usize> = (0..RANGES)
            .map(|range| {
                total += dealt.iter().map(|ranges| ranges[range].len()).sum::<usize>();
                total
            })
            .collect();
        let mut edges = zeroed::<(u64, T)>("edges", total)?;
        tasks::for_items(tasks::cut(&mut edges, range_ends.into_iter()), &|range, edges| {
            let found = dealt.iter().flat_map(|ranges| &ranges[range]);
            edges.iter_mut().zip(found).for_each(|(edge, found)| *edge = *found);
            edges.sort_unstable_by_key(|&(ends, _)| ends);
        });
        Ok(edges)
    }
}
