//! Timing the other algorithms on one graph. Every result that is timed is verified.

use crate::measure::{median, outline, row, time, timed};
use crate::textbook::{Textbook, are_close, in_order};
use crate::{Outcome, Settings, workloads};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use semira::algebra::{MinPlus, Monoid, MonoidKind, Semiring, Term, Var, semiring};
use semira::algorithms::*;
use semira::{Context, Graph, Matrix, Vector, VertexId};
use serde_json::{Value, json};

const ITERATIONS: u32 = 5;
const SAMPLES: u32 = 4;
/// Clustering is checked at one vertex in this many.
const STRIDE: usize = 101;

/// Scores that may differ between runs in their last bits.
struct Scores(Vec<f64>);

impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        are_close(&self.0, &other.0)
    }
}

pub fn graph(spec: &str, context: &Context, settings: &Settings) -> Outcome<Value> {
    let (graph, repeats) = (&workloads::load(spec)?, settings.repeats);
    let (plain, ids) = (Textbook::of(graph)?, graph.vertices().collect::<Vec<_>>());
    let position = |id: &VertexId| ids.partition_point(|other| other < id);
    let sampled = BetweennessOptions::default().device(context).samples(SAMPLES.try_into()?);
    let sources: Vec<_> = sampled.sources(graph).iter().map(position).collect();
    // The serial ones run side by side.
    let ((components, cores), (scores, forest)) = rayon::join(
        || rayon::join(|| plain.components(), || plain.cores()),
        || rayon::join(|| Scores(plain.betweenness(&sources)), || kruskal(graph)),
    );
    let (communities, forest) = (plain.communities(ITERATIONS), forest?);

    let mut rows = Vec::new();
    let mut report = |name: &str, times, steps| rows.push(row(spec, name, &[times], steps));
    let labels = |parts: &Partition| {
        in_order(parts).par_iter().map(|id| position(id) as u32).collect::<Vec<_>>()
    };
    let options = ComponentOptions::default().device(context);
    report(
        "components",
        time(
            repeats,
            || prepare_components(graph, &options),
            labels,
            |found| *found == components,
        )?,
        1,
    );
    let options = ClusteringOptions::default().device(context);
    let is_right = |found: &Vec<f64>| {
        found
            .par_iter()
            .enumerate()
            .step_by(STRIDE)
            .all(|(v, &c)| are_close(&[c], &[plain.clustering(v)]))
    };
    report(
        "clustering",
        time(repeats, || prepare_clustering(graph, &options), in_order, is_right)?,
        1,
    );
    let options = CommunityOptions::default().device(context).iterations(ITERATIONS);
    report(
        "communities",
        time(
            repeats,
            || prepare_communities(graph, &options),
            labels,
            |found| *found == communities,
        )?,
        ITERATIONS,
    );
    let options = CoreOptions::default().device(context);
    report(
        "cores",
        time(repeats, || prepare_cores(graph, &options), in_order, |found| *found == cores)?,
        1,
    );
    let times = time(
        repeats,
        || prepare_betweenness(graph, &sampled),
        |found| Scores(in_order(found)),
        |found| *found == scores,
    )?;
    report("betweenness", times, SAMPLES);
    let options = ForestOptions::default().device(context);
    let size = |found: &Forest| (found.edges().len(), found.weight().to_f64());
    let is_right = |found: &(usize, f64)| found.0 == forest.0 && are_close(&[found.1], &[forest.1]);
    report(
        "spanning forest",
        time(repeats, || prepare_spanning_forest(graph, &options), size, is_right)?,
        1,
    );

    rows.extend(own_semiring(graph, context)?);
    outline(spec, graph, context, rows)
}

/// The number of edges in a minimum spanning forest, and their weight.
fn kruskal(graph: &Graph) -> semira::Result<(usize, f64)> {
    let mut edges = graph.weights::<f64>(&Context::cpu())?.entries()?;
    edges.retain(|(from, to, _)| graph.is_directed() || from < to);
    edges.par_sort_unstable_by(|a, b| a.2.total_cmp(&b.2));
    let mut trees = UnionFind::new(graph.vertex_count());
    edges.retain(|&(from, to, _)| trees.union(from, to));
    Ok((edges.len(), edges.iter().map(|edge| edge.2).sum()))
}

#[derive(Clone, Copy)]
struct Least;

impl Monoid<u32> for Least {
    fn identity(self) -> u32 {
        u32::MAX
    }
    fn combine(self, a: Var<u32, 0>, b: Var<u32, 1>) -> impl Term<u32> {
        a.lt(b).select(a, b)
    }
    fn kind(self) -> MonoidKind {
        MonoidKind::Min
    }
}

fn relaxed(
    ring: impl Semiring<u32, u32, u32>,
    weights: &Matrix<u32>,
    source: u32,
) -> semira::Result<Vector<u32>> {
    let (context, n) = (weights.context(), weights.rows());
    let mut distances = Vector::new(&context, n)?;
    distances
        .fixpoint(&mut Vector::from_entries(&context, n, &[(source, 0)])?)
        .relax(ring, weights)?;
    context.wait().map(|()| distances)
}

/// A user's min-plus and the built-in one, in turns. Both must give the CPU's distances.
fn own_semiring(graph: &Graph, context: &Context) -> Outcome<Vec<Value>> {
    let (Ok(weights), Some((source, _))) = (graph.weights::<u32>(context), graph.busiest_vertex())
    else {
        return Ok(Vec::new());
    };
    let (source, own) =
        (graph.row(source)?, semiring(Least, |distance, weight| weight.saturating_add(distance)));
    let expected = relaxed(MinPlus, &graph.weights(&Context::cpu())?, source)?.read()?;
    let mut runs = [Vec::new(), Vec::new()];
    for _ in 0..11 {
        runs[0].push(timed(|| relaxed(MinPlus, &weights, source))?);
        runs[1].push(timed(|| relaxed(own, &weights, source))?);
    }
    for (distances, _) in runs.iter().flatten() {
        if !distances.read()?.entries().eq(expected.entries()) {
            return Err("a result is wrong".into());
        }
    }
    let row = |(name, runs): (&str, Vec<(_, f64)>)| json!({"algorithm": name, "ms": median(runs.iter().map(|run| run.1))});
    Ok(["built-in min-plus", "a user's min-plus"].into_iter().zip(runs).map(row).collect())
}
