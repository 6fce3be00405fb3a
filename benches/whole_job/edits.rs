//! Editing a graph, beside building the result from its edges.

use crate::Outcome;
use fastrand::Rng;
use semira::{Context, EdgeColumns, Edits, Graph, Orientation};
use std::time::Instant;

/// One edge in so many is removed, and as many are added, so the batch is 1% in all.
const EDGES_TO_A_REMOVAL: usize = 200;

pub struct Batch {
    before: Graph,
    edits: Edits,
    /// The edges of the result.
    sources: Vec<u64>,
    targets: Vec<u64>,
    vertices: Vec<u64>,
    fingerprint: u64,
}

/// A sum over the arcs, which does not depend on how the rows are numbered.
fn fingerprint(graph: &Graph) -> Outcome<u64> {
    let (offsets, columns, _) = graph.adjacency(&Context::cpu())?.to_csr()?;
    let mixed =
        |row| Rng::with_seed(graph.id(row).and_then(|id| id.as_number()).unwrap_or(0)).u64(..);
    let keys: Vec<u64> = (0..graph.vertex_count() as u32).map(mixed).collect();
    let of_row = |(span, key): (&[u64], &u64)| {
        let own = &columns[span[0] as usize..span[1] as usize];
        own.iter().map(|&to| keys[to as usize]).fold(0, u64::wrapping_add).wrapping_mul(*key)
    };
    Ok(offsets.windows(2).zip(&keys).map(of_row).fold(0, u64::wrapping_add))
}

impl Batch {
    /// The graph is undirected, and its ids are numbers. Its weights are left out.
    pub fn of(graph: &Graph) -> Outcome<Self> {
        let number = |id: semira::VertexId| id.as_number().expect("a generator numbers them");
        let vertices: Vec<u64> = graph.vertices().map(number).collect();
        let (mut sources, mut targets): (Vec<_>, Vec<_>) =
            graph.edges().map(|(from, to)| (number(from), number(to))).unzip();
        let before = build(&sources, &targets, &vertices)?;

        let mut rng = Rng::with_seed(1);
        let mut edits = Edits::default();
        for at in (0..sources.len()).step_by(EDGES_TO_A_REMOVAL) {
            edits = edits.removing([(sources[at], targets[at])]);
            sources[at] = vertices[rng.usize(..vertices.len())];
            targets[at] = vertices[rng.usize(..vertices.len())];
            edits = edits.adding([(sources[at], targets[at])]);
        }
        let fingerprint = fingerprint(&build(&sources, &targets, &vertices)?)?;
        Ok(Self { before, edits, sources, targets, vertices, fingerprint })
    }

    pub fn edit(&self) -> Outcome<f64> {
        let start = Instant::now();
        let edited = self.before.edited(&self.edits)?;
        let seconds = start.elapsed().as_secs_f64();
        match fingerprint(&edited)? == self.fingerprint {
            true => Ok(seconds),
            false => Err("the edited graph is not the one that is built anew".into()),
        }
    }

    pub fn build_anew(&self) -> Outcome<f64> {
        let start = Instant::now();
        let _built = build(&self.sources, &self.targets, &self.vertices)?;
        Ok(start.elapsed().as_secs_f64())
    }
}

fn build(sources: &[u64], targets: &[u64], vertices: &[u64]) -> semira::Result<Graph> {
    Graph::from_columns(
        Orientation::Undirected,
        EdgeColumns::new(sources, targets).vertices(vertices),
    )
}
