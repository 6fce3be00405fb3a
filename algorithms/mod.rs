//! Graph algorithms, written on the public core alone.
//!
//! | | on a `Graph`, by id | with options | in stages | on a `Matrix`, by row |
//! |---|---|---|---|---|
//! | breadth-first search | [`bfs()`] | [`bfs_with`] | [`prepare_bfs`] | [`bfs_levels`] |
//! | shortest paths | [`sssp()`] | [`sssp_with`] | [`prepare_sssp`] | [`sssp_distances`] |
//! | PageRank | [`pagerank()`] | [`pagerank_with`] | [`prepare_pagerank`] | [`pagerank_ranks`] |
//! | triangles | [`triangle_count`] | [`triangle_count_with`] | [`prepare_triangle_count`] | [`triangles_in`] |

mod bfs;
mod pagerank;
mod query;
mod sssp;
mod triangles;

pub use bfs::{BfsOptions, Levels, bfs, bfs_levels, bfs_with, prepare_bfs};
pub use pagerank::{
    Convergence, PageRankOptions, Precision, Ranks, Real, pagerank, pagerank_ranks, pagerank_with,
    prepare_pagerank,
};
pub use query::{Computed, Prepared};
pub use sssp::{Distance, Distances, SsspOptions, prepare_sssp, sssp, sssp_distances, sssp_with};
pub use triangles::{
    TriangleOptions, prepare_triangle_count, triangle_count, triangle_count_with, triangles_in,
};
