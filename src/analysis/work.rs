//! Estimating a query: its time on the CPU, which the automatic choice of a device goes by.

use crate::Graph;

/// What a query will do with a graph.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Work {
    /// About as much as this many products with a full vector.
    Passes(f64),
    /// About this many times as much as counting the triangles, which intersects the neighbours of
    /// each edge's two ends.
    Intersections(f64),
}

impl Graph {
    pub(super) fn seconds_on_cpu(&self, work: Work) -> f64 {
        // For one thread. `cargo bench --bench automatic` shows how well these fit.
        const ARCS_PER_SECOND: f64 = 9e8;
        const PROBES_PER_SECOND: f64 = 3.5e9;
        // In probes.
        const FETCH_PER_ENTRY: f64 = 6.0;
        const LONGEST_FETCH: f64 = 200.0;

        let arcs = self.own_arcs() as f64;
        let threads = rayon::current_num_threads() as f64;
        match work {
            // Memory bounds a pass, so further threads bring less and less.
            Work::Passes(passes) => passes * arcs / ARCS_PER_SECOND / threads.sqrt(),
            Work::Intersections(times) => {
                // Fetching a row costs more than probing it, until it is long.
                let length = self.mean_lesser_degree();
                let fetching = (FETCH_PER_ENTRY * length).min(LONGEST_FETCH);
                times * arcs * (length + fetching) / PROBES_PER_SECOND / threads
            }
        }
    }

    /// The lesser degree of an edge's ends bounds their intersection. This is its mean in a sample.
    fn mean_lesser_degree(&self) -> f64 {
        let length = self.row_length();
        let arcs = self.own_arcs();
        let samples = (arcs / 1024).min(1024);
        let lesser = |sample: usize| {
            let entry = arcs / samples * sample;
            let blocks = self.adjacency.host_blocks();
            let block = blocks
                .take_while(|block| block.first_entry <= entry)
                .last()
                .expect("the first is at 0");
            let at = entry - block.first_entry;
            let row = block.matrix.offsets.partition_point(|&offset| offset as usize <= at) - 1;
            length(row).min(length(block.matrix.indices[at] as usize)) as usize
        };
        // Without directions, each end would have about twice as many neighbours, and arcs.
        let undirected = if self.adjacency.is_known_symmetric() { 1.0 } else { 4.0 };
        undirected * (0..samples).map(lesser).sum::<usize>() as f64 / samples.max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Orientation, datasets};

    #[test]
    fn hubs_make_intersections_costly_only_where_they_meet() -> crate::Result<()> {
        let star = Graph::from_edges(Orientation::Undirected, (1..9999).map(|leaf| (0, leaf)))?;
        assert_eq!(star.mean_lesser_degree(), 1.0);
        assert!((25.0..35.0).contains(&datasets::load("urand:13")?.mean_lesser_degree()));
        assert!(datasets::load("kron:13")?.mean_lesser_degree() > 70.0);
        Ok(())
    }
}
