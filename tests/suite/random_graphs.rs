//! Seeded graphs for property tests, and what those tests ask of any graph.

use crate::reference::Lists;
use crate::setting::compiles_slowly;
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::{Context, Graph, Result, VertexId, VertexValues};
use std::collections::BTreeSet;

/// Directed and undirected, sparse and dense, with loops and lone vertices. The
/// weights are whole or are quarters, so that their sums are exact, and start at `least_weight`.
pub fn random_graphs(context: &Context, least_weight: u32) -> Result<Vec<Graph>> {
    let count = if compiles_slowly(context) { 8 } else { 60 };
    let mut graphs =
        vec![Graph::from_edges(Directed, [])?, Graph::from_edges(Undirected, [(4, 4)])?];
    for seed in 0..count {
        let rng = &mut Rng::with_seed(seed);
        let orientation = if seed % 2 == 0 { Directed } else { Undirected };
        let vertices = rng.u64(2..if seed % 3 == 0 { 100 } else { 30 });
        let edges = vertices * [1, 2, 6][rng.usize(..3)] - 1;
        let ends: BTreeSet<_> = (0..edges)
            .map(|_| (rng.u64(..vertices), rng.u64(..vertices)))
            .map(|(a, b)| if orientation == Directed { (a, b) } else { (a.min(b), a.max(b)) })
            .collect();
        let unit = if seed % 4 < 2 { 1.0 } else { 0.25 };
        let lines = ends.iter().map(|(a, b)| {
            format!("{} {} {}\n", b + 1, a + 1, f64::from(least_weight + rng.u32(0..6)) * unit)
        });
        // Matrix Market has a vertex for every number, so the last two are alone.
        let field = if unit == 1.0 { "integer" } else { "real" };
        let symmetry = if orientation == Directed { "general" } else { "symmetric" };
        let n = vertices + 2;
        let header = format!(
            "%%MatrixMarket matrix coordinate {field} {symmetry}\n{n} {n} {}\n",
            ends.len()
        );
        let file = tempfile::NamedTempFile::with_suffix(".mtx").unwrap();
        std::fs::write(&file, header + &lines.collect::<String>()).unwrap();
        graphs.push(Graph::read(file.path())?);
    }
    Ok(graphs)
}

/// The same, and a skewed one whose rows are not in the order of its ids.
pub fn random_and_renumbered_graphs(context: &Context) -> Result<Vec<Graph>> {
    let skewed = semira::datasets::load("kron:11")?;
    assert!(!(0..skewed.vertex_count() as u32).map(|row| id(&skewed, row)).is_sorted());
    let mut graphs = random_graphs(context, 0)?;
    graphs.push(skewed);
    Ok(graphs)
}

pub fn id(graph: &Graph, row: u32) -> VertexId {
    graph.id(row).unwrap()
}

/// A result that has a value for every vertex.
pub fn by_row<V>(graph: &Graph, values: &VertexValues<V>) -> Vec<V> {
    (0..graph.vertex_count() as u32).map(|row| values.get(id(graph, row)).unwrap()).collect()
}

/// Each row's arcs, which all weigh 1 unless `weighted`.
pub fn arcs(graph: &Graph, weighted: bool) -> Result<Lists> {
    let mut lists = Lists::of(graph)?;
    lists.0.iter_mut().flatten().filter(|_| !weighted).for_each(|arc| arc.1 = 1.0);
    Ok(lists)
}

/// Each arc's two rows and its weight.
pub fn triples(lists: &Lists) -> impl Iterator<Item = (usize, usize, f64)> {
    let rows = lists.0.iter().enumerate();
    rows.flat_map(|(from, arcs)| arcs.iter().map(move |&(to, weight)| (from, to as usize, weight)))
}

/// The distance from each row to each.
pub fn all_distances(lists: &Lists) -> Vec<Vec<Option<f64>>> {
    (0..lists.0.len() as u32).map(|source| lists.distances(source)).collect()
}

/// Each row's neighbours, without directions and loops.
pub fn neighbours(graph: &Graph) -> Result<Vec<BTreeSet<u32>>> {
    let mut sets = vec![BTreeSet::new(); graph.vertex_count()];
    for (from, to, _) in triples(&Lists::of(graph)?).filter(|arc| arc.0 != arc.1) {
        sets[from].insert(to as u32);
        sets[to].insert(from as u32);
    }
    Ok(sets)
}

#[track_caller]
pub fn assert_near(found: &[f64], expected: &[f64], tolerance: f64, graph: &Graph) {
    assert_eq!(found.len(), expected.len(), "{graph:?}");
    for (at, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!(
            (a - b).abs() <= tolerance * b.abs().max(1.0),
            "{a} is not {b}, at {at} of {graph:?}"
        );
    }
}
