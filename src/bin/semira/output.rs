//! Writing a row for each vertex.

use crate::failure::Failure;
use clap::builder::{PathBufValueParser, TypedValueParser};
use semira::VertexValues;
use serde_json::Value;
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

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
        let Self::File(path, style) = self else { return Ok(Sink::StandardOutput) };
        // Following a link keeps it a link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        if fs::canonicalize(graph).is_ok_and(|graph| graph == path) {
            return Err(Failure::WrongCall(format!(
                "--output would overwrite the graph {}",
                path.display()
            )));
        }
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let create = |draft: &Path| fs::File::create_new(draft);
        let draft = tempfile::Builder::new().prefix(".semira").make_in(folder, create);
        Ok(Sink::File { draft: draft.map_err(failed(&path))?, path, style: *style })
    }
}

fn failed(path: &Path) -> impl FnOnce(io::Error) -> Failure + use<> {
    let to = path.display().to_string();
    |cause| Failure::Write { to, cause }
}

pub enum Sink {
    StandardOutput,
    /// The draft takes the file's place only once it is whole.
    File {
        draft: NamedTempFile,
        path: PathBuf,
        style: Style,
    },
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
            Self::File { mut draft, path, style } => {
                let finish = || {
                    rows(&mut draft, style)?;
                    if let Ok(old) = fs::metadata(&path) {
                        draft.as_file().set_permissions(old.permissions())?;
                    }
                    draft.persist(&path).map(drop).map_err(|failure| failure.error)
                };
                finish().map_err(failed(&path))
            }
        }
    }
}
