//! The measurements as Markdown tables and as a chart.
//!
//! | column | |
//! |---|---|
//! | ms | The median of `compute`. |
//! | default source | The same from the vertex of greatest degree. |
//! | × stream | The time over that of reading the graph once at the device's copy rate. |
//! | × gather | The time over that of one random read an arc, at the rate within 16 MiB. That bounds a product on a graph without locality. |
//! | first call | Preparing the first query and computing it, on an open device. BFS goes first and uploads the structure, and SSSP adds the weights. |
//! | beyond compute | What the whole library call adds, with its result on the host. |
//! | device MB | Allocated by BFS and `f32` PageRank together, pools included. |
//! | cuSPARSE product | Its `f32` product alone, where PyTorch and an NVIDIA GPU are present. |

use crate::ceiling::Ceiling;
use serde_json::Value;

#[path = "../markdown/mod.rs"]
mod markdown;
use markdown::{escaped, figure};

pub struct Report {
    pub device: String,
    pub ceiling: Option<Ceiling>,
    pub graphs: Vec<Value>,
}

fn text(value: &Value) -> String {
    escaped(value.as_str().unwrap_or_default())
}

impl Report {
    fn rows(&self) -> impl Iterator<Item = (&Value, &Value)> {
        self.graphs.iter().flat_map(|graph| {
            graph["rows"].as_array().into_iter().flatten().map(move |row| (graph, row))
        })
    }

    /// The time to read the graph once and to write a value for each vertex.
    fn stream_ms(&self, graph: &Value, row: &Value) -> Option<f64> {
        let per_arc = if row["algorithm"] == "SSSP" { 8.0 } else { 4.0 };
        let bytes = per_arc * graph["arcs"].as_f64()? + 8.0 * graph["vertices"].as_f64()?;
        Some(bytes / self.ceiling.as_ref()?.bytes_per_ms)
    }

    pub fn tables(&self) -> String {
        let mut out = format!("Device: {}.", escaped(&self.device));
        if let Some(Ceiling { bytes_per_ms, gathers_per_ms }) = self.ceiling {
            let [bytes, gathers] =
                [bytes_per_ms, gathers_per_ms].map(|rate| figure(Some(rate / 1e6)));
            out +=
                &format!(" It copies {bytes} GB/s and gathers {gathers} billion words a second.");
        }
        out += "\n\n| graph | algorithm | ms | default source | × stream | × gather | first call | beyond compute |\n";
        out += "|---|---|--:|--:|--:|--:|--:|--:|\n";
        for (graph, row) in self.rows() {
            let gather_ms = self
                .ceiling
                .as_ref()
                .zip(graph["arcs"].as_f64())
                .map(|(c, arcs)| arcs / c.gathers_per_ms);
            let field = |name: &str| row[name].as_f64();
            let over = |floor: Option<f64>| Some(field("ms")? / floor?);
            let (stream, gather) = (over(self.stream_ms(graph, row)), over(gather_ms));
            let cells = [
                field("ms"),
                field("default_source_ms"),
                stream,
                gather,
                field("first_call_ms"),
                field("beyond_compute_ms"),
            ];
            let (name, algorithm) = (text(&graph["graph"]), text(&row["algorithm"]));
            out += &format!("| {name} | {algorithm} | {} |\n", cells.map(figure).join(" | "));
        }
        out += "\n| graph | vertices | arcs | device MB | cuSPARSE product, ms |\n|---|--:|--:|--:|--:|\n";
        for graph in &self.graphs {
            let megabytes = figure(graph["device_bytes"].as_f64().map(|bytes| bytes / 1e6));
            let (name, cusparse) = (text(&graph["graph"]), figure(graph["cusparse_ms"].as_f64()));
            out += &format!(
                "| {name} | {} | {} | {megabytes} | {cusparse} |\n",
                graph["vertices"], graph["arcs"]
            );
        }
        out
    }

    /// A bar for each time on a logarithmic axis, with a mark at the time to stream the graph.
    pub fn chart(&self) -> String {
        let x = |ms: f64| 200.0 + 100.0 * (ms.log10() + 2.0).clamp(0.0, 5.5);
        let bottom = 40 + 20 * self.rows().count();
        let mut out = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='800' height='{}' font-family='sans-serif' font-size='12'>\n\
             <rect width='100%' height='100%' fill='white'/>\n\
             <text x='10' y='20'>Milliseconds on {}. A mark is the time to stream the graph once.</text>\n",
            bottom + 30,
            escaped(&self.device),
        );
        for ms in [0.01, 0.1, 1.0, 10.0, 100.0, 1000.0] {
            out += &format!("<path d='M{:.0} 35V{bottom}' stroke='#ddd'/>", x(ms));
            out += &format!(
                "<text x='{:.0}' y='{}' text-anchor='middle'>{ms}</text>\n",
                x(ms),
                bottom + 16
            );
        }
        for ((graph, row), y) in self.rows().zip((40..).step_by(20)) {
            let (ms, baseline) = (row["ms"].as_f64(), y + 11);
            let (name, algorithm, end) =
                (text(&graph["graph"]), text(&row["algorithm"]), x(ms.unwrap_or(0.0)));
            out += &format!(
                "<text x='192' y='{baseline}' text-anchor='end'>{name} {algorithm}</text>"
            );
            out += &format!("<path d='M200 {y}H{end:.0}v14H200z' fill='#7aa6d6'/>");
            out.extend(
                self.stream_ms(graph, row)
                    .map(|ms| format!("<path d='M{:.0} {y}v14' stroke='black'/>", x(ms))),
            );
            out += &format!("<text x='{:.0}' y='{baseline}'>{}</text>\n", end + 6.0, figure(ms));
        }
        out + "</svg>\n"
    }
}
