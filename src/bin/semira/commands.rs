//! What each subcommand does.

use crate::arguments::{Input, PageRank, Run, Search};
use crate::draft::Draft;
use crate::failure::Failure;
use crate::job::Job;
use crate::summary::Summary;
use semira::algorithms::{self, BfsOptions, Distance, SsspOptions, TriangleOptions};
use semira::{Graph, VertexId, VertexValues};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::Path;

fn source(search: &Search, graph: &Graph) -> Result<VertexId, Failure> {
    let busiest = || graph.busiest_vertex().map(|(id, _)| id);
    let source = search.source.map(VertexId::from).or_else(busiest);
    source.ok_or_else(|| Failure::Impossible("the graph has no vertex to start from".into()))
}

fn finish_search<V: PartialOrd>(
    mut job: Job,
    (source, column): (VertexId, &str),
    values: &VertexValues<V>,
    cell: fn(V) -> Value,
) -> Result<(), Failure> {
    let (reached, farthest) =
        (values.count(), values.top(1).pop().map_or(Value::Null, |(_, v)| cell(v)));
    job.summary.line(
        "result",
        format!("vertex {source} reaches {reached} vertices, up to {column} {farthest}"),
    );
    job.summary.field("source", u64::from(source)).field("reached", reached);
    job.summary.field(&format!("max_{column}"), farthest);
    job.report((column, None), values, cell)?;
    job.finish()
}

pub fn bfs(search: &Search) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(&search.input, Some(&search.per_vertex))?;
    let (source, options) =
        (source(search, &graph)?, BfsOptions::default().device(search.run.device.clone()));
    let levels = job.answer(&search.run, || algorithms::prepare_bfs(&graph, source, &options))?;
    finish_search(job, (source, "level"), &levels, Value::from)
}

pub fn sssp(search: &Search) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(&search.input, Some(&search.per_vertex))?;
    job.summary.weights(&graph);
    let (source, options) =
        (source(search, &graph)?, SsspOptions::default().device(search.run.device.clone()));
    let distances =
        job.answer(&search.run, || algorithms::prepare_sssp(&graph, source, &options))?;
    finish_search(job, (source, "distance"), &distances, |distance| match distance {
        Distance::Integer(integer) => integer.into(),
        Distance::Real(real) => real.into(),
    })
}

pub fn pagerank(arguments: &PageRank) -> Result<(), Failure> {
    let options = arguments.options();
    options.validate()?;
    let (mut job, graph) = Job::load(&arguments.input, Some(&arguments.per_vertex))?;
    let ranks = job.answer(&arguments.run, || algorithms::prepare_pagerank(&graph, &options))?;
    let (iterations, converged) = (ranks.iterations(), ranks.converged());
    let outcome = if converged { "converged" } else { "not converged" };
    job.summary.line("result", format!("{outcome} after {iterations} iterations"));
    job.summary.field("iterations", iterations).field("converged", converged);
    if !converged && arguments.iterations.is_none() {
        let _ =
            writeln!(io::stderr(), "warning: the ranks have not converged; raise --max-iterations");
    }
    job.report(("rank", Some(10)), &ranks, Value::from)?;
    job.finish()
}

pub fn triangles(input: &Input, run: &Run) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(input, None)?;
    let options = TriangleOptions::default().device(run.device.clone());
    let triangles = job.answer(run, || algorithms::prepare_triangle_count(&graph, &options))?;
    job.summary.line("result", format!("{triangles} triangles")).field("triangles", triangles);
    job.finish()
}

pub fn info(input: &Input) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(input, None)?;
    job.summary.weights(&graph);
    if let Some((id, degree)) = graph.busiest_vertex() {
        job.summary.line("degree", format!("at most {degree} edges out, at vertex {id}"));
        job.summary.field("max_out_degree", degree);
    }
    job.finish()
}

pub fn convert(input: &Input, file: &Path) -> Result<(), Failure> {
    if !file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mtx")) {
        return Err(Failure::WrongCall(format!("{} must end in .mtx", file.display())));
    }
    let draft = Draft::of(file, &input.graph)?;
    let (mut job, graph) = Job::load(input, None)?;
    job.summary.weights(&graph);
    draft.finish(|out| match graph.write_matrix_market(out) {
        Err(semira::Error::Write { cause }) => Err(Failure::on_file(file)(cause)),
        outcome => Ok(outcome?),
    })?;
    job.summary.line("written", file.display().to_string());
    job.finish()
}

pub fn devices(as_json: bool) -> Result<(), Failure> {
    let threads = rayon::current_num_threads();
    let mut summary = Summary::default();
    let mut listed = vec![json!({"device": "cpu", "name": "cpu", "threads": threads})];
    summary.line("cpu", format!("the built-in back end, {threads} threads"));
    for (index, device) in semira::devices().iter().enumerate() {
        let semira::DeviceInfo { name, platform, compute_units, memory, supports_f64, .. } = device;
        let (kind, gibibytes) =
            (format!("{:?}", device.kind).to_lowercase(), *memory as f64 / f64::from(1 << 30));
        let f64_note = if *supports_f64 { "" } else { ", no f64" };
        summary.line(
            format!("opencl:{index}"),
            format!("{name} ({kind}, {compute_units} compute units, {gibibytes:.1} GiB{f64_note}) on {platform}"),
        );
        listed.push(json!({
            "device": format!("opencl:{index}"), "name": name, "platform": platform, "kind": kind,
            "compute_units": compute_units, "memory_bytes": memory, "f64": supports_f64,
        }));
    }
    summary.field("devices", listed);
    summary.print(&mut io::stdout(), as_json).map_err(Failure::on_standard_output)
}
