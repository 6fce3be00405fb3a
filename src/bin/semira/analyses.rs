//! The subcommands that analyse a whole graph.

use crate::arguments::{PageRank, Query};
use crate::failure::Failure;
use crate::job::Job;
use crate::output::Cell;
use crate::searches::vertices;
use crate::{reading, screen};
use semira::algorithms::*;
use std::cmp::Ordering;
use std::num::NonZeroU32;

/// How many of a ranking's vertices are listed unasked.
const RANKING: Option<usize> = Some(10);

pub fn pagerank(arguments: &PageRank) -> Result<(), Failure> {
    let (mut options, query) = (arguments.options(), &arguments.query);
    options.validate()?;
    let (mut job, graph) = Job::start(query)?;
    if arguments.weighted {
        reading::weights(&mut job.summary, &graph);
    }
    if !arguments.source.is_empty() {
        options = options
            .personalized(vertices(&graph, &arguments.source)?.into_iter().map(|id| (id, 1.0)));
    }
    let ranks = job.answer(&query.run, || prepare_pagerank(&graph, &options))?;
    let (iterations, converged) = (ranks.iterations(), ranks.converged());
    let outcome = if converged { "converged" } else { "not converged" };
    job.summary.line("result", format!("{outcome} after {iterations} iterations"));
    job.summary.field("iterations", iterations).field("converged", converged);
    if !converged && arguments.iterations.is_none() {
        screen::say("warning", "the ranks have not converged; raise --max-iterations");
    }
    job.finish_with("rank", RANKING, &ranks)
}

pub fn triangles(query: &Query) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = TriangleOptions::default().device(query.device());
    let report = |job: &mut Job, total: u64| {
        job.summary.line("result", format!("{total} triangles")).field("triangles", total);
    };
    if query.top.is_none() && query.output.is_none() {
        let total = job.answer(&query.run, || prepare_triangle_count(&graph, &options))?;
        report(&mut job, total);
        return job.finish();
    }
    let counts = job.answer(&query.run, || prepare_vertex_triangles(&graph, &options))?;
    report(&mut job, counts.iter().map(|(_, count)| count).sum::<u64>() / 3);
    job.finish_with("triangles", None, &counts)
}

fn finish_partition(
    mut job: Job,
    [one, many]: [&str; 2],
    labels: &Partition,
) -> Result<(), Failure> {
    let sizes = labels.sizes();
    let (count, largest) = (sizes.len(), sizes.first().map_or(0, |&(_, size)| size));
    let noun = if count == 1 { one } else { many };
    job.summary.line("result", format!("{count} {noun}, with up to {largest} vertices"));
    job.summary.field(many, count).field(&format!("largest_{one}"), largest);
    if let Some(top) = job.top {
        let parts = sizes.into_iter().take(top);
        job.summary
            .top(["size", one], parts.map(|(label, size)| [(size as u64).into(), label.into()]));
    }
    job.write(["vertex", one], labels.all().map(|(id, label)| [id.into(), label.into()]))?;
    job.finish()
}

pub fn components(query: &Query) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = ComponentOptions::default().device(query.device());
    let labels = job.answer(&query.run, || prepare_components(&graph, &options))?;
    finish_partition(job, ["component", "components"], &labels)
}

pub fn communities(query: &Query, iterations: Option<u32>) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = CommunityOptions::default().device(query.device());
    let options = iterations.into_iter().fold(options, CommunityOptions::iterations);
    let labels = job.answer(&query.run, || prepare_communities(&graph, &options))?;
    finish_partition(job, ["community", "communities"], &labels)
}

pub fn clustering(query: &Query) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = ClusteringOptions::default().device(query.device());
    let coefficients = job.answer(&query.run, || prepare_clustering(&graph, &options))?;
    let total = coefficients.iter().fold(0.0, |total, (_, coefficient)| total + coefficient);
    let average = total / graph.vertex_count().max(1) as f64;
    job.summary.line("result", format!("average clustering {average:.6}"));
    job.summary.field("average_clustering", average);
    job.finish_with("clustering", None, &coefficients)
}

pub fn cores(query: &Query) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = CoreOptions::default().device(query.device());
    let cores = job.answer(&query.run, || prepare_cores(&graph, &options))?;
    let most = cores.iter().map(|(_, core)| core).max().unwrap_or(0);
    let members = cores.iter().filter(|&(_, core)| core == most).count();
    job.summary.line("result", format!("core numbers up to {most}, which {members} vertices have"));
    job.summary.field("max_core", most).field("max_core_size", members);
    job.finish_with("core", None, &cores)
}

pub fn betweenness(query: &Query, samples: Option<NonZeroU32>, seed: u64) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    let options = BetweennessOptions::default().device(query.device()).seed(seed);
    let options = samples.into_iter().fold(options, BetweennessOptions::samples);
    let scores = job.answer(&query.run, || prepare_betweenness(&graph, &options))?;
    let all = graph.vertex_count();
    let samples = samples.map_or(all, |samples| all.min(samples.get() as usize));
    let how = if samples == all { "exact" } else { "estimated" };
    job.summary.line("result", format!("{how}, from {samples} sources"));
    job.summary.field("samples", samples).field("exact", samples == all);
    job.finish_with("betweenness", RANKING, &scores)
}

pub fn spanning_forest(query: &Query) -> Result<(), Failure> {
    let (mut job, graph) = Job::start(query)?;
    reading::weights(&mut job.summary, &graph);
    let options = ForestOptions::default().device(query.device());
    let forest = job.answer(&query.run, || prepare_spanning_forest(&graph, &options))?;
    let (edges, weight) = (forest.edges(), forest.weight());
    let (count, trees) = (edges.len(), graph.vertex_count() - edges.len());
    job.summary.line("result", format!("{count} edges in {trees} trees, of total weight {weight}"));
    job.summary
        .field("forest_edges", count)
        .field("trees", trees)
        .field("total_weight", Cell::from(weight));
    if let Some(top) = job.top {
        let mut heaviest = edges.to_vec();
        heaviest.sort_by(|a, b| b.2.partial_cmp(&a.2).unwrap_or(Ordering::Equal));
        let rows = heaviest
            .into_iter()
            .take(top)
            .map(|(a, b, weight)| [weight.into(), a.into(), b.into()]);
        job.summary.top(["weight", "source", "target"], rows);
    }
    let rows = edges.iter().cloned().map(|(a, b, weight)| [a.into(), b.into(), weight.into()]);
    job.write(["source", "target", "weight"], rows)?;
    job.finish()
}
