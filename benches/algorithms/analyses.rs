//! Timing the other algorithms on one graph. Every result that is timed is verified.

use crate::measure::{Times, median, outline, row, time, timed};
use crate::textbook::{Textbook, are_close, in_order};
use crate::{Outcome, Settings, batches, workloads};
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use semira::algebra::{MinPlus, Monoid, MonoidKind, Semiring, Term, Var, semiring};
use semira::algorithms::*;
use semira::analysis::{Query, Stages};
use semira::{Context, Graph, Matrix, Vector, VertexId, Work};
use serde_json::{Value, json};
use std::cell::LazyCell;

const ITERATIONS: u32 = 5;
/// Clustering is checked at one vertex in this many.
const STRIDE: usize = 101;

/// Scores that may differ between runs in their last bits.
struct Scores(Vec<f64>);

impl PartialEq for Scores {
    fn eq(&self, other: &Self) -> bool {
        are_close(&self.0, &other.0)
    }
}

/// One graph on one device, and the rows that have been measured.
pub struct Bench<'a> {
    pub spec: &'a str,
    pub graph: &'a Graph,
    pub context: &'a Context,
    pub settings: &'a Settings,
    pub rows: Vec<Value>,
}

impl<'a> Bench<'a> {
    /// Adds a row for a query that takes this many `steps`, unless it is not picked. The other
    /// arguments are those of [`time`].
    pub fn measure<A, P: PartialEq>(
        &mut self,
        (name, steps): (&str, u32),
        prepare: impl Fn() -> semira::Result<Prepared<'a, A>>,
        plain: impl Fn(&A) -> P,
        is_right: impl Fn(&P) -> bool,
    ) -> Outcome<()> {
        if !self.settings.picks(name) {
            return Ok(());
        }
        let times = time(self.settings.repeats, &prepare, plain, is_right);
        self.report(name, times.map_err(|error| format!("{name}: {error}"))?, steps);
        let query = prepare()?;
        self.profile(|| query.compute().map(drop))
    }

    pub fn report(&mut self, name: &str, times: Times, steps: u32) {
        self.rows.push(row(self.spec, name, &[times], steps));
    }

    pub fn profile(&self, work: impl FnOnce() -> semira::Result<()>) -> Outcome<()> {
        if self.settings.profile {
            for kernel in self.context.profile(work)?.1.iter().take(8) {
                let ms = kernel.time.as_secs_f64() * 1e3;
                let launches = kernel.launches;
                eprintln!("{ms:10.3} ms {launches:6} {}/{}", kernel.operation, kernel.kernel);
            }
        }
        Ok(())
    }

    /// Seeded sources in the largest component, as rows.
    pub fn sources(&self, count: usize) -> Outcome<Vec<u32>> {
        let default = self.graph.busiest_vertex().ok_or("the graph is empty")?.0;
        let ids = workloads::sources(self.graph, &default, count)?;
        Ok(ids.iter().map(|id| self.graph.row(id)).collect::<semira::Result<_>>()?)
    }
}

pub fn graph(spec: &str, context: &Context, settings: &Settings) -> Outcome<Value> {
    let graph = &workloads::load(spec)?;
    let mut bench = Bench { spec, graph, context, settings, rows: Vec::new() };
    let plain = LazyCell::new(|| Textbook::of(graph).expect("the graph is on the host"));
    let ids: Vec<_> = graph.vertices().collect();
    let position = |id: &VertexId| ids.partition_point(|other| other < id);
    let labels = |parts: &Partition| {
        in_order(parts).par_iter().map(|id| position(id) as u32).collect::<Vec<_>>()
    };

    let options = ComponentOptions::default().device(context);
    let prepare = || prepare_components(graph, &options);
    bench.measure(("components", 1), prepare, labels, |found| *found == plain.components())?;

    let options = ForestOptions::default().device(context);
    let size = |found: &Forest| (found.edges().len(), found.weight().to_f64());
    let is_right = |&(edges, weight): &(usize, f64)| {
        kruskal(graph).is_ok_and(|right| edges == right.0 && are_close(&[weight], &[right.1]))
    };
    let prepare = || prepare_spanning_forest(graph, &options);
    bench.measure(("spanning forest", 1), prepare, size, is_right)?;

    let options = CommunityOptions::default().device(context).iterations(ITERATIONS);
    let prepare = || prepare_communities(graph, &options);
    let is_right = |found: &Vec<u32>| *found == plain.communities(ITERATIONS);
    bench.measure(("communities", ITERATIONS), prepare, labels, is_right)?;

    let options = CoreOptions::default().device(context);
    let prepare = || prepare_cores(graph, &options);
    bench.measure(("cores", 1), prepare, in_order, |found| *found == plain.cores())?;

    let options = ClusteringOptions::default().device(context);
    let is_right = |found: &Vec<f64>| {
        let plain = &*plain;
        let sample = found.par_iter().enumerate().step_by(STRIDE);
        sample.all(|(vertex, &found)| are_close(&[found], &[plain.clustering(vertex)]))
    };
    bench.measure(("clustering", 1), || prepare_clustering(graph, &options), in_order, is_right)?;

    // A sample of all vertices would count the isolated ones, whose searches are over at once.
    let sources = bench.sources(settings.samples as usize)?;
    let prepare = || {
        let sources = sources.clone();
        let place = move |context: &Context| {
            let adjacency = graph.adjacency(context)?;
            let sources = sources.clone();
            let compute = move || betweenness_scores(&adjacency, &sources);
            Ok(Stages::new(compute, |scores| graph.fetch(scores, |score| score)))
        };
        Query::new(graph, Work::Passes(1.0), place).prepare(&context.into())
    };
    let per_pair = if graph.is_directed() { 1.0 } else { 0.5 };
    let scale = per_pair * ids.len() as f64 / sources.len() as f64;
    let is_right = |found: &Scores| {
        let positions = sources.iter().filter_map(|&row| Some(position(&graph.id(row)?)));
        *found == Scores(plain.betweenness(&positions.collect::<Vec<_>>()))
    };
    let scaled =
        |found: &_| Scores(in_order(found).into_iter().map(|sum: f64| sum * scale).collect());
    bench.measure(("betweenness", settings.samples), prepare, scaled, is_right)?;

    batches::measure(&mut bench)?;
    if settings.picks("min-plus") {
        bench.rows.extend(own_semiring(graph, context)?);
    }
    outline(spec, graph, context, bench.rows)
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
