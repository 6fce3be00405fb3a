//! The files that a command writes.

use super::draft;
use super::failure::Failure;
use super::rows::Spelling;
use atomic_write_file::AtomicWriteFile;
use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// `what` says what the input is, for the message.
fn refuse_to_overwrite(output: &Path, what: &str, input: &Path) -> Result<(), Failure> {
    if let (Ok(real), Ok(input)) = (fs::canonicalize(output), fs::canonicalize(input))
        && real == input
    {
        let name = output.display();
        return Err(Failure::WrongCall(format!("the output would overwrite the {what} {name}")));
    }
    Ok(())
}

/// Refuses a list of vertices that is missing or would be overwritten, before a long load.
pub fn check_list(list: &Path, output: Option<&Path>) -> Result<(), Failure> {
    fs::metadata(list).map_err(|cause| semira::Error::Io { path: list.into(), cause })?;
    output.map_or(Ok(()), |output| refuse_to_overwrite(output, "list", list))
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

    pub fn finish<R>(
        self,
        write: impl FnOnce(&mut (dyn Write + Send)) -> semira::Result<R>,
    ) -> Result<R, Failure> {
        let Self { mut draft, path } = self;
        match write(&mut draft) {
            Ok(result) => draft.commit().map(|()| result).map_err(Failure::on_file(&path)),
            Err(semira::Error::Write { cause, .. }) => Err(Failure::on_file(&path)(cause)),
            Err(other) => Err(other.into()),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Style {
    Text(Spelling),
    Graphml,
    #[cfg(feature = "arrow")]
    Parquet,
    #[cfg(feature = "arrow")]
    Arrow,
}

/// The arguments that say where the rows go.
#[derive(Args, Default)]
pub struct Output {
    /// Write the rows to a .csv, .tsv, .jsonl, .parquet or .arrow file, as attributes to a .graphml file, or - for CSV on standard output
    #[arg(long = "output", id = "output", value_name = "FILE", value_parser = Destination::parser())]
    pub destination: Option<Destination>,
    /// In CSV and TSV, put no ' before a label that a spreadsheet would run as a formula
    #[arg(long, requires = "output")]
    pub exact_labels: bool,
}

impl Output {
    pub fn file(&self) -> Option<&Path> {
        match &self.destination {
            Some(Destination::File(path, _)) => Some(path),
            _ => None,
        }
    }

    pub fn holds_the_graph(&self) -> bool {
        matches!(self.destination, Some(Destination::File(_, Style::Graphml)))
    }

    /// Fails before the work is done, if it is going to.
    pub fn open(&self, graph: &Path) -> Result<Option<Sink>, Failure> {
        Ok(match &self.destination {
            None => None,
            Some(Destination::StandardOutput) => Some(Sink::StandardOutput),
            Some(Destination::File(path, style)) => {
                Some(Sink::File(OutputFile::create(path, graph)?, *style))
            }
        })
    }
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
                Some("csv") => Ok(Self::File(path, Style::Text(Spelling::CSV))),
                Some("tsv") => Ok(Self::File(path, Style::Text(Spelling::Separated('\t')))),
                Some("jsonl") => Ok(Self::File(path, Style::Text(Spelling::JsonLines))),
                Some("graphml") => Ok(Self::File(path, Style::Graphml)),
                #[cfg(feature = "arrow")]
                Some("parquet") => Ok(Self::File(path, Style::Parquet)),
                #[cfg(feature = "arrow")]
                Some("arrow" | "feather") => Ok(Self::File(path, Style::Arrow)),
                #[cfg(not(feature = "arrow"))]
                Some("parquet" | "arrow" | "feather") => {
                    Err("that format needs semira's feature `arrow`")
                }
                _ => Err(
                    "the name must end in .csv, .tsv or .jsonl, or in .parquet, .arrow or .graphml",
                ),
            }
        })
    }
}

pub enum Sink {
    StandardOutput,
    File(OutputFile, Style),
}
