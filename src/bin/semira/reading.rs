//! What a summary says of the graph, and of how it was read.

use super::input::SEPARATORS;
use super::summary::Summary;
use bytesize::ByteSize;
use semira::{Graph, IdKind, ReadReport, Side, WeightRange};
use std::path::Path;

/// For every command.
pub fn outline(summary: &mut Summary, name: &Path, graph: &Graph) {
    let vertices = graph.vertex_count();
    let edges = graph.edge_count();
    let is_directed = graph.is_directed();
    let orientation = if is_directed { "directed" } else { "undirected" };
    let size = format!("{}: {orientation}, {vertices} vertices, {edges} edges", name.display());
    summary.line("graph", size);
    summary.field("directed", is_directed).field("vertices", vertices).field("edges", edges);

    let loops = graph.loop_count();
    let merged = graph.merged_count();
    let ids = if graph.id_kind() == IdKind::Text { "text" } else { "numbers" };
    summary.field("self_loops", loops).field("repeats_merged", merged).field("ids", ids);
    if graph.is_bipartite() {
        let sources = graph.vertices().take_while(|id| id.side() == Some(Side::Source)).count();
        summary.line("sides", format!("{sources} sources, {} targets", vertices - sources));
        summary.field("sides", [sources, vertices - sources]);
    }
    let Some(report) = graph.read_report() else { return };
    let ReadReport { format, compression, header_line, .. } = *report;
    let mut facts = vec![format.to_string()];
    facts.extend(compression.map(|compression| format!("in {compression}")));
    facts.extend(header_line.map(|line| format!("with a header on line {line}")));
    let facts = facts.join(" ");
    summary
        .line("read as", format!("{facts}; ids are {ids}; {merged} repeats merged, {loops} loops"));
    summary.field("format", format.to_string()).field("header_line", header_line);
    summary.field("compression", compression.map(|compression| compression.to_string()));
    if let Some(line) = report.title_line {
        summary.line("title", format!("passed over, from line {line} to the header"));
        summary.field("title_line", line);
    }
    if let (Some(count @ 3..), Some(numbers)) = (report.column_count, report.id_columns) {
        let [source, target] = [0, 1].map(|end| match &report.id_names {
            Some(names) => format!("{} ({})", numbers[end], names[end]),
            None => numbers[end].to_string(),
        });
        summary
            .line("columns", format!("edges lead from {source} to {target}, of {count} columns"));
        summary.field("id_columns", numbers).field("id_names", report.id_names.clone());
    }
    if report.rows_skipped > 0 {
        summary.line("skipped", format!("{} rows with a null", report.rows_skipped));
        summary.field("rows_skipped", report.rows_skipped);
    }
    report.hints.iter().for_each(|hint| summary.hint(hint.to_string()));
}

/// For a command that depends on them.
pub fn weights(summary: &mut Summary, graph: &Graph) {
    let report = graph.read_report();
    let column = report.and_then(|report| report.weight_column);
    let origin = match (column, report.and_then(|report| report.weight_name.as_ref())) {
        (Some(column), Some(name)) => format!(", in column {column} ({name})"),
        (Some(column), None) => format!(", in column {column}"),
        (None, _) => String::new(),
    };
    let range = match graph.weight_range() {
        Ok(WeightRange::Integer(1, 1)) => format!("every edge weighs 1{origin}"),
        Ok(WeightRange::Integer(least, most)) => format!("integers from {least} to {most}{origin}"),
        Ok(WeightRange::Real(least, most)) => format!("reals from {least:?} to {most:?}{origin}"),
        Ok(other) => format!("{other:?}{origin}"),
        Err(error) => format!("unusable: {error}"),
    };
    summary.line("weights", range).field("weight_column", column);
}

/// For `info`.
pub fn details(summary: &mut Summary, graph: &Graph) {
    if let Some(&ReadReport { separator: Some(mark), id_columns, header_line, .. }) =
        graph.read_report()
    {
        let name = SEPARATORS.into_iter().find(|&(_, known)| known == mark);
        let name = name.map_or_else(|| format!("{mark:?}"), |(name, _)| name.into());
        let header = if header_line.is_none() { "no header; " } else { "" };
        let columns =
            id_columns.map(|[from, to]| format!("; {header}edges from column {from} to {to}"));
        summary.line("cells", format!("separated by {name}{}", columns.unwrap_or_default()));
        summary.field("separator", mark.to_string());
    }
    weights(summary, graph);
    let bytes = graph.device_bytes();
    let memory = format!("{} on a device, before weights and a query's own needs", ByteSize(bytes));
    summary.line("memory", memory).field("device_bytes", bytes);
    let isolated = graph.isolated_count();
    summary.field("isolated_vertices", isolated);
    if let (Some(first), Some(last), Some((id, degree))) =
        (graph.vertices().next(), graph.vertices().last(), graph.busiest_vertex())
    {
        summary.line("vertices", format!("from {first:?} to {last:?}; {isolated} without edges"));
        summary.line("degree", format!("at most {degree} edges out, at vertex {id}"));
        summary.field("max_out_degree", degree);
    }
}
