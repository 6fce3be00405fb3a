//! Writing a row for each vertex.

use crate::draft::Draft;
use crate::failure::Failure;
use clap::builder::{PathBufValueParser, TypedValueParser};
use semira::VertexValues;
use serde_json::Value;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub enum Style {
    Separated(char),
    JsonLines,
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
                Some("csv") => Ok(Self::File(path, Style::Separated(','))),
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
            Self::File(path, style) => Sink::File(Draft::of(path, graph)?, *style),
        })
    }
}

pub enum Sink {
    StandardOutput,
    File(Draft, Style),
}

impl Sink {
    pub fn write<V>(
        self,
        column: &str,
        values: &VertexValues<V>,
        cell: fn(V) -> Value,
    ) -> Result<(), Failure> {
        let rows = |out: &mut dyn Write, style| {
            let mut out = BufWriter::new(out);
            if let Style::Separated(separator) = style {
                writeln!(out, "vertex{separator}{column}")?;
            }
            for (id, value) in values.all() {
                match (style, value.map_or(Value::Null, cell)) {
                    (Style::Separated(separator), Value::Null) => writeln!(out, "{id}{separator}")?,
                    (Style::Separated(separator), value) => {
                        writeln!(out, "{id}{separator}{value}")?
                    }
                    (Style::JsonLines, value) => {
                        writeln!(out, r#"{{"vertex":{id},"{column}":{value}}}"#)?
                    }
                }
            }
            out.flush()
        };
        match self {
            Self::StandardOutput => rows(&mut io::stdout().lock(), Style::Separated(','))
                .map_err(Failure::on_standard_output),
            Self::File(draft, style) => {
                let path = draft.path.clone();
                draft.finish(|out| rows(out, style).map_err(Failure::on_file(&path)))
            }
        }
    }
}
