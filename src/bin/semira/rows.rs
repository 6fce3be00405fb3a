//! A table's rows as text.

use semira::VertexId;
use semira::analysis::{Table, TableColumn, Value};
use std::io::{self, BufWriter, Write};

#[derive(Clone, Copy)]
pub enum Spelling {
    Separated(char),
    JsonLines,
}

impl Spelling {
    pub const CSV: Self = Self::Separated(',');
}

/// Whether a spreadsheet would run it. A negative integer is harmless.
fn is_formula(label: &str) -> bool {
    label.trim_start().starts_with(['=', '+', '@', '-'])
        && (label.starts_with('+') || label.parse::<i64>().is_err())
}

/// Says whether it got a guard, which is an apostrophe.
fn write_id(out: &mut impl Write, id: &VertexId, guards: bool) -> io::Result<bool> {
    let Some(label) = id.as_text() else { return write!(out, "{id}").map(|()| false) };
    let is_guarded = guards && is_formula(label);
    let guard = if is_guarded { "'" } else { "" };
    // Any of these may be what the reader splits cells or rows at, and an empty cell is no label.
    match label.is_empty()
        || label.trim() != label
        || label.contains(['"', ',', ';', '\t', '\r', '\n'])
    {
        true => write!(out, "\"{guard}{}\"", label.replace('"', "\"\""))?,
        false => write!(out, "{guard}{label}")?,
    }
    Ok(is_guarded)
}

pub fn json(value: &Value) -> serde_json::Value {
    let id = |id: &VertexId| match id.as_number().filter(|_| id.side().is_none()) {
        Some(number) => number.into(),
        None => serde_json::Value::from(id.to_string()),
    };
    match value {
        Value::Absent => serde_json::Value::Null,
        &Value::Flag(flag) => flag.into(),
        &Value::Integer(integer) => serde_json::Number::from_i128(integer).into(),
        &Value::Real(real) => real.into(),
        Value::Vertex(vertex) => id(vertex),
        Value::Vertices(vertices) => vertices.iter().map(id).collect(),
        other => other.to_string().into(),
    }
}

/// Returns the number of labels that got a guard. The table has its sides as columns.
pub fn write_rows(
    out: &mut dyn Write,
    spelling: Spelling,
    guards: bool,
    table: &Table,
) -> io::Result<u64> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let guarded = match spelling {
        Spelling::Separated(separator) => write_separated(&mut out, separator, guards, table)?,
        Spelling::JsonLines => write_json_lines(&mut out, table).map(|()| 0)?,
    };
    out.flush().map(|()| guarded)
}

fn without_side(column: &TableColumn, row: usize) -> Value {
    match column.get(row) {
        Value::Vertex(id) if id.side().is_some() => id.without_side().clone().into(),
        other => other,
    }
}

fn write_separated(
    out: &mut impl Write,
    separator: char,
    guards: bool,
    table: &Table,
) -> io::Result<u64> {
    let mut guarded = 0;
    let names: Vec<_> = table.columns().iter().map(TableColumn::name).collect();
    writeln!(out, "{}", names.join(&separator.to_string()))?;
    for row in 0..table.rows() {
        for (number, column) in (1..).zip(table.columns()) {
            match without_side(column, row) {
                Value::Absent => {}
                Value::Vertex(id) => guarded += u64::from(write_id(out, &id, guards)?),
                Value::Text(word) => write!(out, "{word}")?,
                figure => write!(out, "{}", json(&figure))?,
            }
            write!(out, "{}", if number == names.len() { '\n' } else { separator })?;
        }
    }
    Ok(guarded)
}

fn write_json_lines(out: &mut impl Write, table: &Table) -> io::Result<()> {
    for row in 0..table.rows() {
        for (number, column) in table.columns().iter().enumerate() {
            let start = if number == 0 { '{' } else { ',' };
            write!(out, r#"{start}"{}":{}"#, column.name(), json(&without_side(column, row)))?;
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
