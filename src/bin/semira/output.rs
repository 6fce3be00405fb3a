//! The files that a command writes, and their rows.

use crate::draft;
use crate::failure::Failure;
use atomic_write_file::AtomicWriteFile;
use clap::builder::{PathBufValueParser, TypedValueParser};
use semira::VertexId;
use semira::algorithms::Distance;
use serde_json::Value;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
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
        if let (Ok(real), Ok(graph)) = (fs::canonicalize(path), fs::canonicalize(graph))
            && real == graph
        {
            let name = path.display();
            return Err(Failure::WrongCall(format!("the output would overwrite the graph {name}")));
        }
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

/// One value of a row.
pub enum Cell {
    Id(VertexId),
    /// A number, or null for an empty cell.
    Figure(Value),
}

macro_rules! cells {
    ($($type:ty: |$value:ident| $cell:expr;)*) => {$(
        impl From<$type> for Cell {
            fn from($value: $type) -> Self {
                $cell
            }
        }
    )*};
}

cells! {
    VertexId: |id| Self::Id(id);
    u32: |number| Self::Figure(number.into());
    u64: |number| Self::Figure(number.into());
    f64: |number| Self::Figure(number.into());
    Distance: |distance| match distance {
        Distance::Integer(integer) => Self::Figure(integer.into()),
        Distance::Real(real) => real.into(),
    };
}

impl<V: Into<Self>> From<Option<V>> for Cell {
    fn from(value: Option<V>) -> Self {
        value.map_or(Self::Figure(Value::Null), V::into)
    }
}

impl From<Cell> for Value {
    fn from(cell: Cell) -> Self {
        match cell {
            Cell::Id(id) => id.as_number().map_or_else(|| id.as_text().into(), Self::from),
            Cell::Figure(figure) => figure,
        }
    }
}

pub fn write_rows<const N: usize>(
    out: &mut dyn Write,
    style: Style,
    header: [&str; N],
    rows: &mut dyn Iterator<Item = [Cell; N]>,
) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let Style::Separated(separator) = style else {
        for row in rows {
            for (number, (name, cell)) in header.into_iter().zip(row).enumerate() {
                write!(
                    out,
                    r#"{}"{name}":{}"#,
                    if number == 0 { '{' } else { ',' },
                    Value::from(cell)
                )?;
            }
            writeln!(out, "}}")?;
        }
        return out.flush();
    };
    writeln!(out, "{}", header.join(&separator.to_string()))?;
    for (number, cell) in rows.flatten().enumerate() {
        match cell {
            Cell::Id(id) => write_id(&mut out, &id)?,
            Cell::Figure(Value::Null) => {}
            Cell::Figure(figure) => write!(out, "{figure}")?,
        }
        write!(out, "{}", if number % N == N - 1 { '\n' } else { separator })?;
    }
    out.flush()
}
