//! Graph algorithms, written on the public core alone.
//!
//! | | on a `Graph`, by id | with options | in stages | on a `Matrix`, by row |
//! |---|---|---|---|---|
//! | breadth-first search | [`bfs()`] | [`bfs_with`], [`bfs_from`] | [`prepare_bfs`] | [`bfs_levels`], [`bfs_parents`] |
//! | shortest paths | [`sssp()`] | [`sssp_with`], [`sssp_from`] | [`prepare_sssp`] | [`sssp_distances`], [`sssp_parents`] |
//! | PageRank | [`pagerank()`] | [`pagerank_with`] | [`prepare_pagerank`] | [`pagerank_ranks`], [`weighted_pagerank_ranks`] |
//! | triangles | [`triangle_count`] | [`triangle_count_with`] | [`prepare_triangle_count`] | [`triangles_in`] |
//! | triangles at each vertex | [`vertex_triangles`] | [`vertex_triangles_with`] | [`prepare_vertex_triangles`] | [`triangles_by_row`] |
//! | weak components | [`components()`] | [`components_with`] | [`prepare_components`] | [`component_labels`] |
//! | local clustering | [`clustering()`] | [`clustering_with`] | [`prepare_clustering`] | [`clustering_coefficients`] |
//! | label propagation | [`communities()`] | [`communities_with`] | [`prepare_communities`] | [`community_labels`] |
//! | core numbers | [`cores()`] | [`cores_with`] | [`prepare_cores`] | [`core_numbers`] |
//! | betweenness | [`betweenness()`] | [`betweenness_with`] | [`prepare_betweenness`] | [`betweenness_scores`] |
//! | minimum spanning forest | [`spanning_forest()`] | [`spanning_forest_with`] | [`prepare_spanning_forest`] | [`spanning_forest_edges`] |

mod bellman_ford;
mod betweenness;
mod bfs;
mod clustering;
mod communities;
mod components;
mod cores;
mod distance;
mod options;
mod pagerank;
mod pagerank_options;
mod partition;
mod query;
mod search;
mod spanning_forest;
mod sssp;
mod triangles;

pub use betweenness::*;
pub use bfs::*;
pub use clustering::*;
pub use communities::*;
pub use components::*;
pub use cores::*;
pub use distance::*;
pub use pagerank::*;
pub use pagerank_options::*;
pub use partition::*;
pub use query::{Computed, Prepared};
pub use search::*;
pub use spanning_forest::*;
pub use sssp::*;
pub use triangles::*;
