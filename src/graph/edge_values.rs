//! A result for some pairs of vertices, in the user's ids.

use super::Graph;
use crate::algebra::Scalar;
use crate::base::cancellation::unwatched;
use crate::base::checks::{check_index, check_shape};
use crate::host::memory::append;
use crate::host::tasks::{self, STREAM_TASK};
use crate::{Result, Vector, VertexId};
use rayon::prelude::*;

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
        check_shape("the values' dimension", ends.dimension(), values.dimension())?;
        let ends = ends.into_host()?;
        let values = values.into_host()?;
        let parts = tasks::map_ranges(ends.dimension(), STREAM_TASK, &|indices| {
            let edge = |index: usize| ends.get(index as u32).zip(values.get(index as u32));
            indices.filter_map(edge).collect::<Vec<_>>()
        });
        let mut edges = Vec::new();
        parts.into_iter().try_for_each(|part| append("edges", &mut edges, &part))?;
        let halves = |ends: u64| [(ends >> 32) as u32, ends as u32];
        if let Some(greatest) = edges.iter().flat_map(|&(ends, _)| halves(ends)).max() {
            check_index(greatest, self.vertex_count())?;
        }
        let by_id = |&(ends, value): &(u64, T)| {
            let [source, target] = halves(ends).map(|end| self.ids.sorted.at(end as usize));
            (source, target, convert(value))
        };
        Ok(unwatched(|| {
            edges.par_sort_unstable_by_key(|&(ends, _)| ends);
            edges.par_iter().with_min_len(STREAM_TASK).map(by_id).collect()
        }))
    }
}
