//! What each subcommand does.

use crate::arguments::{PageRank, Run, Search};
use crate::failure::Failure;
use crate::input::Input;
use crate::job::Job;
use crate::output::{OutputFile, has_extension};
use crate::progress::Status;
use crate::summary::json_id;
use crate::{plot, reading, screen};
use semira::algorithms::{self, BfsOptions, Distance, SsspOptions, TriangleOptions};
use semira::{Device, Graph, IdKind, VertexId, VertexValues, WriteOptions};
use serde_json::Value;
use std::path::Path;

fn source(search: &Search, graph: &Graph) -> Result<VertexId, Failure> {
    let source = match &search.source {
        Some(spelling) => {
            let number =
                spelling.parse::<u64>().ok().filter(|_| graph.id_kind() == IdKind::Numbers);
            graph.id(graph.row(number.map_or_else(|| spelling.trim().into(), VertexId::from))?)
        }
        None => graph.busiest_vertex().map(|(id, _)| id),
    };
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
    job.summary.field("source", json_id(&source)).field("reached", reached);
    job.summary.field(&format!("max_{column}"), farthest);
    job.report((column, None), values, cell)?;
    job.finish()
}

pub fn bfs(search: &Search) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(&search.input, Some(&search.per_vertex))?;
    let (source, options) =
        (source(search, &graph)?, BfsOptions::default().device(search.run.device.clone()));
    let levels = job.answer(&search.run, || algorithms::prepare_bfs(&graph, &source, &options))?;
    finish_search(job, (source, "level"), &levels, Value::from)
}

pub fn sssp(search: &Search) -> Result<(), Failure> {
    let (mut job, graph) = Job::load(&search.input, Some(&search.per_vertex))?;
    reading::weights(&mut job.summary, &graph);
    let (source, options) =
        (source(search, &graph)?, SsspOptions::default().device(search.run.device.clone()));
    let distances =
        job.answer(&search.run, || algorithms::prepare_sssp(&graph, &source, &options))?;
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
        screen::say("warning", "the ranks have not converged; raise --max-iterations");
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

pub fn info(input: &Input, plot: Option<&Path>, device: Option<Device>) -> Result<(), Failure> {
    if let Some(path) = plot.filter(|path| !has_extension(path, "svg")) {
        return Err(Failure::WrongCall(format!("{} must end in .svg", path.display())));
    }
    let plot = plot.map(|path| OutputFile::create(path, &input.graph)).transpose()?;
    let (mut job, graph) = Job::load(input, None)?;
    reading::details(&mut job.summary, &graph);
    if let Some(device) = device {
        job.summary.device(&graph.adjacency(&device.open()?)?.context());
    }
    if let Some(file) = plot {
        let picture = plot::degrees(&graph, &input.graph)?;
        job.summary.line("plot", file.path.display().to_string());
        file.finish(|out| out.write_all(picture.as_bytes()))?;
    }
    job.finish()
}

pub fn convert(input: &Input, file: &Path) -> Result<(), Failure> {
    let is_piped = file == "-";
    let options =
        WriteOptions::for_name(if is_piped { "standard output.csv".as_ref() } else { file })?;
    if !is_piped {
        drop(OutputFile::create(file, &input.graph)?);
    }
    let (mut job, graph) = Job::load(input, None)?;
    reading::weights(&mut job.summary, &graph);
    let report = match is_piped {
        true => graph.write_to(job.take_standard_output(), &options)?,
        false => {
            let _status = Status::of("writing");
            graph.write(file)?
        }
    };
    let left_out = report.vertices_left_out;
    job.summary.line("written", format!("{}, as {}", file.display(), report.format));
    job.summary.field("vertices_left_out", left_out).field("ids_changed", report.changes_ids);
    if left_out > 0 {
        let what = format!("{left_out} vertices without edges are left out; a snapshot keeps them");
        job.summary.hint(what);
    }
    if report.loses_orientation {
        job.summary.hint("each edge is listed once, so read the list with --undirected");
    }
    if report.loses_id_kind {
        job.summary.hint("the labels look like numbers, so read the list with --ids text");
    }
    if report.changes_ids {
        job.summary.hint("the vertices are now numbered from 1; comments in the file have the ids");
    }
    job.finish()
}
