//! Every algorithm, in one shape.

use fastrand::Rng;
use semira::Orientation::Directed;
use semira::algorithms::*;
use semira::{Context, Graph, Result, VertexId, VertexValues};
use std::num::NonZeroU32;

pub type Answer = Vec<Option<f64>>;
pub type Query = (&'static str, fn(&Graph, &Context) -> Result<Answer>);

fn figures<V>(values: &VertexValues<V>, real: impl Fn(V) -> f64) -> Result<Answer> {
    Ok(values.all().map(|(_, value)| value.map(&real)).collect())
}

fn number(id: VertexId) -> f64 {
    id.as_number().unwrap() as f64
}

/// Trees may differ, so parents show only in whether a path leads to each vertex.
fn with_paths<V>(search: &Search<V>, real: fn(V) -> f64) -> Result<Answer> {
    Ok(search.all().map(|(id, value)| search.path_to(id).and(value).map(real)).collect())
}

/// Searches start from vertex 0.
pub const QUERIES: [Query; 12] = [
    ("bfs", |graph, on| {
        with_paths(&bfs_with(graph, 0, &BfsOptions::default().device(on).parents())?, f64::from)
    }),
    ("sssp", |graph, on| {
        with_paths(
            &sssp_with(graph, 0, &SsspOptions::default().device(on).parents())?,
            Distance::to_f64,
        )
    }),
    ("pagerank", |graph, on| {
        figures(
            &*pagerank_with(graph, &PageRankOptions::default().device(on).tolerance(0.05))?,
            f64::from,
        )
    }),
    ("weighted pagerank", |graph, on| {
        let options = PageRankOptions::default().device(on).weighted().personalized([(0, 1.0)]);
        figures(&*pagerank_with(graph, &options.iterations(2))?, f64::from)
    }),
    ("triangles", |graph, on| {
        Ok(vec![Some(triangle_count_with(graph, &TriangleOptions::default().device(on))? as f64)])
    }),
    ("vertex triangles", |graph, on| {
        figures(&vertex_triangles_with(graph, &TriangleOptions::default().device(on))?, |count| {
            count as f64
        })
    }),
    ("components", |graph, on| {
        figures(&*components_with(graph, &ComponentOptions::default().device(on))?, number)
    }),
    ("clustering", |graph, on| {
        figures(&clustering_with(graph, &ClusteringOptions::default().device(on))?, f64::from)
    }),
    ("communities", |graph, on| {
        figures(
            &*communities_with(graph, &CommunityOptions::default().device(on).iterations(1))?,
            number,
        )
    }),
    ("cores", |graph, on| {
        figures(&cores_with(graph, &CoreOptions::default().device(on))?, f64::from)
    }),
    ("betweenness", |graph, on| {
        let options = BetweennessOptions::default().device(on).samples(NonZeroU32::MIN);
        figures(&betweenness_with(graph, &options)?, f64::from)
    }),
    ("spanning forest", |graph, on| {
        let forest = spanning_forest_with(graph, &ForestOptions::default().device(on))?;
        let edges = forest.edges().iter().cloned();
        Ok(edges
            .flat_map(|(a, b, weight)| [number(a), number(b), weight.to_f64()])
            .map(Some)
            .collect())
    }),
];

#[track_caller]
pub fn assert_same(found: &Answer, right: &Answer, case: &str) {
    let agree = |pair: (&Option<f64>, &Option<f64>)| match pair {
        (Some(found), Some(right)) => (found - right).abs() <= 1e-9 * right.abs(),
        (found, right) => found == right,
    };
    assert!(found.len() == right.len() && found.iter().zip(right).all(agree), "{case}");
}

/// Holds every algorithm on a device against the CPU.
pub fn check_all(graph: &Graph, context: &Context) -> Result<()> {
    for (name, query) in QUERIES {
        assert_same(&query(graph, context)?, &query(graph, &Context::cpu())?, name);
    }
    Ok(())
}

/// A directed ring with random chords, whose weights go from `least` up.
pub fn ring_with_chords(vertices: u64, chords: usize, least: i64) -> Result<Graph> {
    let rng = &mut Rng::with_seed(vertices);
    let mut ends: Vec<_> = (0..vertices).map(|from| (from, (from + 1) % vertices)).collect();
    ends.extend((0..chords).map(|_| (rng.u64(..vertices), rng.u64(..vertices))));
    Graph::from_weighted_edges(
        Directed,
        ends.into_iter().map(|(a, b)| (a, b, least + rng.i64(0..9))),
    )
}
