//! What a command reports, both for a person and as JSON.

use crate::output::Cell;
use crate::screen::escaped;
use semira::{Context, KernelTime};
use serde_json::{Map, Value, json};
use std::io::{self, Write};
use std::time::Duration;

#[derive(Default)]
pub struct Summary {
    lines: Vec<(String, String)>,
    fields: Map<String, Value>,
    hints: Vec<String>,
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1e3
}

fn shown(name: &str, cell: &Cell) -> String {
    let is_rounded = matches!(name, "rank" | "clustering" | "betweenness");
    match cell {
        Cell::Id(id) => id.to_string(),
        Cell::Figure(figure) => match figure.as_f64().filter(|&real| is_rounded && real > 0.0) {
            // Six significant digits.
            Some(real) => format!("{real:.*}", (5.0 - real.log10().floor()).min(20.0) as usize),
            None => figure.to_string(),
        },
    }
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

    pub fn device(&mut self, context: &Context) {
        self.line("device", context.name()).field("device", context.name());
    }

    /// Something that the user may want to act on.
    pub fn hint(&mut self, text: impl Into<String>) {
        self.hints.push(text.into());
    }

    /// Each row is a figure, and then what has it.
    pub fn top<const N: usize>(&mut self, names: [&str; N], rows: impl Iterator<Item = [Cell; N]>) {
        let mut objects = Vec::new();
        for row in rows {
            let words: Vec<_> = names
                .iter()
                .zip(&row)
                .map(|(&name, cell)| format!("{name} {}", shown(name, cell)))
                .collect();
            let label = if objects.is_empty() { "top" } else { "" };
            self.line(label, format!("{} at {}", words[0], words[1..].join(", ")));
            let mut fields: Vec<_> = names.into_iter().zip(row).collect();
            fields.rotate_left(1);
            objects.push(fields.into_iter().collect::<Value>());
        }
        self.field("top", objects);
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

    pub fn print(mut self, out: &mut dyn Write, as_json: bool) -> io::Result<()> {
        if as_json {
            if !self.hints.is_empty() {
                self.fields.insert("hints".into(), self.hints.into());
            }
            return writeln!(out, "{}", escaped(&Value::Object(self.fields).to_string()));
        }
        self.lines.extend(self.hints.into_iter().map(|hint| ("hint".into(), hint)));
        self.lines.iter().try_for_each(|(label, text)| writeln!(out, "{label:10}{}", escaped(text)))
    }
}
