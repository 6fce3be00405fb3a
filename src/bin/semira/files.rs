//! The subcommands that describe and convert a graph.

use super::failure::Failure;
use super::input::Input;
use super::job::Job;
use super::output::{Output, OutputFile, has_extension};
use super::progress::Status;
use super::summary::Summary;
use super::{plot, reading};
use semira::analysis::trusted_gpu;
use semira::{Context, Device, Error, Graph, WriteOptions};
use std::path::Path;

pub fn info(input: &Input, plot: Option<&Path>, device: Option<Device>) -> Result<(), Failure> {
    if let Some(path) = plot.filter(|path| !has_extension(path, "svg")) {
        return Err(Failure::WrongCall(format!("{} must end in .svg", path.display())));
    }
    let plot = plot.map(|path| OutputFile::create(path, &input.graph)).transpose()?;
    let (mut job, graph) =
        Job::load(input, &Output::default(), true, device.as_ref().unwrap_or(&Device::Cpu))?;
    reading::details(&mut job.summary, &graph);
    if let Some(device) = device {
        let opened = match device {
            Device::Auto => trusted_gpu().map(|gpu| gpu.unwrap_or_else(Context::cpu)),
            _ => device.open(),
        };
        let context = match opened.and_then(|context| graph.adjacency(&context)) {
            Err(cause) if device == Device::Auto && cause.is_device_failure() => {
                job.note_fallback(&cause);
                Context::cpu()
            }
            adjacency => adjacency?.context(),
        };
        job.summary.device(&context);
    }
    if let Some(file) = plot {
        let picture = plot::degrees(&graph, &input.graph)?;
        job.summary.line("plot", file.path.display().to_string());
        file.finish(|out| {
            out.write_all(picture.as_bytes()).map_err(|cause| Error::Write { path: None, cause })
        })?;
    }
    job.finish()
}

/// Writes the graph that `derive` makes of the input.
pub fn convert(
    input: &Input,
    file: &Path,
    derive: impl FnOnce(&mut Summary, Graph) -> semira::Result<Graph>,
) -> Result<(), Failure> {
    let is_piped = file == "-";
    let options =
        WriteOptions::for_name(if is_piped { "standard output.csv".as_ref() } else { file })?;
    if !is_piped {
        drop(OutputFile::create(file, &input.graph)?);
    }
    let (mut job, graph) = Job::load(input, &Output::default(), true, &Device::Cpu)?;
    reading::weights(&mut job.summary, &graph);
    let graph = derive(&mut job.summary, graph)?;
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
    if report.loses_sides {
        job.summary
            .hint("only a snapshot keeps the sides, so read a list or a table with --bipartite");
    }
    if report.changes_ids {
        job.summary.hint("the vertices are now numbered from 1; comments in the file have the ids");
    }
    job.finish()
}
