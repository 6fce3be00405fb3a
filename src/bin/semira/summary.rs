//! What a command reports, both for a person and as JSON.

use super::rows;
use super::screen::escaped;
use semira::analysis::{self, Table, TableColumn};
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

/// A cell with its column's name, for a person.
fn shown(column: &TableColumn, row: usize) -> String {
    const DIGITS: f64 = 6.0;

    let name = column.name();
    // The user's weights and their sums are shown in full.
    let is_rounded = !matches!(name, "weight" | "distance");
    match column.get(row) {
        analysis::Value::Real(real) if is_rounded && real > 0.0 => {
            let decimals = (DIGITS - 1.0 - real.log10().floor()).min(20.0) as usize;
            format!("{name} {real:.decimals$}")
        }
        analysis::Value::Vertex(id) => format!("{name} {id}"),
        figure => format!("{name} {}", rows::json(&figure)),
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
        self.devices(&[context.name()]);
    }

    pub fn devices(&mut self, names: &[&str]) {
        self.line("device", names.join(", ")).field("device", names.join(", "));
    }

    /// Something that the user may want to act on.
    pub fn hint(&mut self, text: impl Into<String>) {
        self.hints.push(text.into());
    }

    pub fn result(&mut self, table: &Table) {
        self.lines.extend_from_slice(table.lines());
        for (name, figure) in table.figures() {
            self.field(name, rows::json(figure));
        }
    }

    /// Lists the rows of a [`Table::top`].
    pub fn top(&mut self, top: &Table) {
        let mut objects = Vec::new();
        if let Some((ranked, keys)) = top.columns().split_last() {
            for row in 0..top.rows() {
                let keys: Vec<_> = keys.iter().map(|key| shown(key, row)).collect();
                let label = if row == 0 { "top" } else { "" };
                self.line(label, format!("{} at {}", shown(ranked, row), keys.join(", ")));
                let fields = top
                    .columns()
                    .iter()
                    .map(|column| (column.name(), rows::json(&column.get(row))));
                objects.push(fields.collect::<Value>());
            }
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
        let mut objects = Vec::new();
        for &KernelTime { operation, kernel, launches, time, longest, .. } in kernels {
            let label = if objects.is_empty() { "profile" } else { "" };
            let time = milliseconds(time);
            self.line(label, format!("{time:9.3} ms {launches:6} launches  {operation}/{kernel}"));
            objects.push(json!({
                "operation": operation,
                "kernel": kernel,
                "launches": launches,
                "ms": time,
                "longest_ms": milliseconds(longest),
            }));
        }
        self.field("profile", objects);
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
