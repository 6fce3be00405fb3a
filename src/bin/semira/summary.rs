//! What a command reports, both for a person and as JSON.

use semira::{Graph, KernelTime, VertexId};
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

#[derive(Default)]
pub struct Summary {
    lines: Vec<(String, String)>,
    fields: Map<String, Value>,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

impl Summary {
    pub fn line(&mut self, label: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.lines.push((label.into(), text.into()));
        self
    }

    pub fn field(&mut self, name: &str, value: impl Into<Value>) -> &mut Self {
        self.fields.insert(name.into(), value.into());
        self
    }

    pub fn graph(&mut self, name: &Path, graph: &Graph) {
        let (vertices, edges, is_directed) =
            (graph.vertex_count(), graph.edge_count(), graph.is_directed());
        let orientation = if is_directed { "directed" } else { "undirected" };
        self.line(
            "graph",
            format!("{}: {orientation}, {vertices} vertices, {edges} edges", name.display()),
        );
        self.field("directed", is_directed).field("vertices", vertices).field("edges", edges);

        let (loops, merged) = (graph.loop_count(), graph.merged_count());
        self.field("self_loops", loops).field("repeats_merged", merged);
        if let Some(report) = graph.read_report() {
            let header = report.header_line.map(|line| format!(" with a header on line {line}"));
            let (format, header) = (report.format, header.unwrap_or_default());
            self.line(
                "read as",
                format!("{format}{header}; {merged} repeats merged, {loops} loops"),
            );
            self.field("format", format.to_string()).field("header_line", report.header_line);
        }
    }

    pub fn weights(&mut self, graph: &Graph) {
        let column = graph.read_report().and_then(|report| report.weight_column);
        let origin = column.map(|column| format!(", in column {column}")).unwrap_or_default();
        self.field("weight_column", column);
        self.line(
            "weights",
            match graph.weight_range() {
                Ok(semira::WeightRange::Integer(1, 1)) => format!("every edge weighs 1{origin}"),
                Ok(semira::WeightRange::Integer(least, most)) => {
                    format!("integers from {least} to {most}{origin}")
                }
                Ok(semira::WeightRange::Real(least, most)) => {
                    format!("reals from {least} to {most}{origin}")
                }
                Ok(other) => format!("{other:?}{origin}"),
                Err(error) => format!("unusable: {error}"),
            },
        );
    }

    pub fn top(&mut self, column: &str, rows: Vec<(VertexId, Value)>) {
        for (number, (id, value)) in rows.iter().enumerate() {
            let value = match value.as_f64().filter(|_| column == "rank") {
                // Six significant digits.
                Some(rank) => format!("{rank:.*}", (5.0 - rank.log10().floor()).min(20.0) as usize),
                None => value.to_string(),
            };
            self.line(
                if number == 0 { "top" } else { "" },
                format!("{column} {value} at vertex {id}"),
            );
        }
        let rows =
            rows.into_iter().map(|(id, value)| json!({"vertex": u64::from(id), column: value}));
        self.field("top", rows.collect::<Value>());
    }

    pub fn timings(&mut self, stages: &[(&str, Duration)]) {
        let stages = stages.iter().map(|&(stage, time)| (stage, milliseconds(time)));
        let parts: Vec<_> =
            stages.clone().map(|(stage, time)| format!("{stage} {time} ms")).collect();
        self.line("time", parts.join(", ")).field("timings_ms", stages.collect::<Value>());
    }

    pub fn profile(&mut self, kernels: &[KernelTime]) {
        if kernels.is_empty() {
            self.line("profile", "no OpenCL kernel ran");
        }
        let mut rows = Vec::new();
        for &KernelTime { operation, kernel, launches, time, .. } in kernels {
            let (label, time) = (if rows.is_empty() { "profile" } else { "" }, milliseconds(time));
            self.line(label, format!("{time:9.3} ms {launches:6} launches  {operation}/{kernel}"));
            rows.push(
                json!({"operation": operation, "kernel": kernel, "launches": launches, "ms": time}),
            );
        }
        self.field("profile", rows);
    }

    pub fn print(self, out: &mut dyn Write, as_json: bool) -> io::Result<()> {
        if as_json {
            return writeln!(out, "{}", Value::Object(self.fields));
        }
        self.lines.iter().try_for_each(|(label, text)| writeln!(out, "{label:10}{text}"))
    }
}
