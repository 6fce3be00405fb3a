//! The files that a command writes, and their rows.

use crate::draft;
use crate::failure::Failure;
use atomic_write_file::AtomicWriteFile;
use clap::builder::{PathBufValueParser, TypedValueParser};
use semira::VertexId;
use semira::analysis::{Table, TableColumn, Value};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// `what` says what the input is, for the message.
pub fn refuse_to_overwrite(output: &Path, what: &str, input: &Path) -> Result<(), Failure> {
    if let (Ok(real), Ok(input)) = (fs::canonicalize(output), fs::canonicalize(input))
        && real == input
    {
        let name = output.display();
        return Err(Failure::WrongCall(format!("the output would overwrite the {what} {name}")));
    }
    Ok(())
}

pub struct OutputFile {
    draft: AtomicWriteFile,
    pub path: PathBuf,
}

impl OutputFile {
    /// Fails before the work is done, if it is going to. The `graph` is never overwritten.
    pub fn create(path: &Path, graph: &Path) -> Result<Self, Failure> {
        // Standard input may be redirected from the file.
        let graph = if graph == "-" { "/dev/stdin".as_ref() } else { graph };
        refuse_to_overwrite(path, "graph", graph)?;
        Ok(Self { draft: draft::of(path).map_err(Failure::on_file(path))?, path: path.into() })
    }

    pub fn finish(
        self,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let Self { mut draft, path } = self;
        write(&mut draft).and_then(|()| draft.commit()).map_err(Failure::on_file(&path))
    }
}

#[derive(Clone, Copy)]
pub enum Style {
    Separated(char),
    JsonLines,
}

impl Style {
    pub const CSV: Self = Self::Separated(',');
}

#[derive(Clone)]
pub enum Destination {
    StandardOutput,
    File(PathBuf, Style),
}

impl Destination {
    pub fn parser() -> impl TypedValueParser<Value = Self> {
        PathBufValueParser::new().try_map(|path| {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            match extension.to_str() {
                _ if path.as_os_str() == "-" => Ok(Self::StandardOutput),
                Some("csv") => Ok(Self::File(path, Style::CSV)),
                Some("tsv") => Ok(Self::File(path, Style::Separated('\t'))),
                Some("jsonl") => Ok(Self::File(path, Style::JsonLines)),
                _ => Err("the name must end in .csv, .tsv or .jsonl"),
            }
        })
    }

    /// Fails before the work is done, if it is going to.
    pub fn open(&self, graph: &Path) -> Result<Sink, Failure> {
        Ok(match self {
            Self::StandardOutput => Sink::StandardOutput,
            Self::File(path, style) => Sink::File(OutputFile::create(path, graph)?, *style),
        })
    }
}

pub enum Sink {
    StandardOutput,
    File(OutputFile, Style),
}

fn write_id(out: &mut impl Write, id: &VertexId) -> io::Result<()> {
    let Some(label) = id.as_text() else { return write!(out, "{id}") };
    // An apostrophe keeps a spreadsheet from running it. A negative integer is harmless.
    let is_formula = label.starts_with(['=', '+', '@'])
        || label.starts_with('-') && label.parse::<i64>().is_err();
    let guard = if is_formula { "'" } else { "" };
    // Any of these may be what the reader splits cells at.
    match label.contains(['"', ',', ';', '\t']) {
        true => write!(out, "\"{guard}{}\"", label.replace('"', "\"\"")),
        false => write!(out, "{guard}{label}"),
    }
}

pub fn json(value: &Value) -> serde_json::Value {
    let id = |id: &VertexId| id.as_number().map_or_else(|| id.as_text().into(), Into::into);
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

pub fn write_rows(out: &mut dyn Write, style: Style, table: &Table) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    match style {
        Style::Separated(separator) => write_separated(&mut out, separator, table)?,
        Style::JsonLines => write_json_lines(&mut out, table)?,
    }
    out.flush()
}

fn write_separated(out: &mut impl Write, separator: char, table: &Table) -> io::Result<()> {
    let names: Vec<_> = table.columns().iter().map(TableColumn::name).collect();
    writeln!(out, "{}", names.join(&separator.to_string()))?;
    for row in 0..table.rows() {
        for (number, column) in (1..).zip(table.columns()) {
            match column.get(row) {
                Value::Absent => {}
                Value::Vertex(id) => write_id(out, &id)?,
                figure => write!(out, "{}", json(&figure))?,
            }
            write!(out, "{}", if number == names.len() { '\n' } else { separator })?;
        }
    }
    Ok(())
}

fn write_json_lines(out: &mut impl Write, table: &Table) -> io::Result<()> {
    for row in 0..table.rows() {
        for (number, column) in table.columns().iter().enumerate() {
            let start = if number == 0 { '{' } else { ',' };
            write!(out, r#"{start}"{}":{}"#, column.name(), json(&column.get(row)))?;
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}
