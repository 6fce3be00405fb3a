//! The engine's errors as the exceptions of `semira.errors`.

use crate::values::id_to_python;
use pyo3::prelude::*;
use semira::Error;
use std::io::ErrorKind;

/// Lets `?` turn an error into an exception.
pub struct Failure(pub Error);

pub trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for semira::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| Failure(error).into())
    }
}

fn instance<'py>(py: Python<'py>, class: &str, message: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import("semira.errors")?.getattr(class)?.call1((message,))
}

pub fn exception(py: Python, class: &str, message: &str) -> PyErr {
    instance(py, class, message).map_or_else(|error| error, PyErr::from_value)
}

pub fn invalid(py: Python, message: &str) -> PyErr {
    exception(py, "InvalidArgumentError", message)
}

pub fn warn(py: Python, text: &str) -> PyResult<()> {
    py.import("semira.errors")?.call_method1("_warn", (in_pythons_words(text),)).map(drop)
}

/// The engine's messages name the command's options.
const OPTIONS: [(&str, &str); 20] = [
    ("--header --columns 2,3", "header=True, source=1, target=2"),
    ("--columns 1,2", "source=0, target=1"),
    ("--columns", "source= and target="),
    ("--ids text", "ids=\"text\""),
    ("--ids numbers", "ids=\"numbers\""),
    ("--decimal point", "decimal=\"point\""),
    ("--decimal comma", "decimal=\"comma\""),
    ("--format edges", "format=\"edge_list\""),
    ("--format adjlist", "format=\"adjacency_list\""),
    ("--no-header", "header=False"),
    ("--header", "header=True"),
    ("--undirected", "directed=False"),
    ("--directed", "directed=True"),
    ("--bipartite", "bipartite=True"),
    ("--skip-nulls", "skip_nulls=True"),
    ("--separator", "separator="),
    ("--decimal", "decimal="),
    ("--format", "format="),
    ("--ids", "ids="),
    ("--max-iterations", "max_iterations"),
];

/// What stands in quotes is the user's text, and stays.
pub fn in_pythons_words(message: &str) -> String {
    let mut words = String::new();
    let mut rest = message;
    let mut is_quoted = false;
    while let Some(next) = rest.chars().next() {
        let starts_a_word = !is_quoted && words.ends_with(' ');
        let option = OPTIONS.iter().find(|(option, _)| starts_a_word && rest.starts_with(option));
        let escape = ["\\\"", "\\\\"].into_iter().find(|escape| rest.starts_with(escape));
        let (len, text) = match (option, escape) {
            (Some((option, keyword)), _) => (option.len(), *keyword),
            (None, Some(escape)) => (escape.len(), escape),
            (None, None) => (next.len_utf8(), &rest[..next.len_utf8()]),
        };
        is_quoted ^= next == '"';
        words.push_str(text);
        rest = &rest[len..];
    }
    words
}

fn class_of(error: &Error) -> &'static str {
    match error {
        Error::Io { cause, .. } if cause.kind() == ErrorKind::NotFound => "MissingFileError",
        Error::Io { .. } | Error::Write { .. } | Error::Download { .. } => "FileError",
        Error::Snapshot { .. } | Error::Malformed { .. } | Error::Table { .. } => "DataError",
        Error::UnknownVertex { .. } => "UnknownVertexError",
        Error::IndexOutOfBounds { .. } => "OutOfBoundsError",
        Error::InvalidArgument { .. }
        | Error::UnknownDataset { .. }
        | Error::ShapeMismatch { .. }
        | Error::ContextMismatch { .. } => "InvalidArgumentError",
        Error::OutOfMemory { .. } | Error::TooLarge { .. } | Error::NeedsWholeMatrix { .. } => {
            "TooLargeError"
        }
        Error::NoSuchDevice { .. } => "DeviceError",
        Error::Cancelled => "CancelledError",
        Error::NegativeCycle => "NegativeCycleError",
        Error::Cycle { .. } => "CycleError",
        Error::DistanceOverflow { .. } => "SumOverflowError",
        other if other.is_device_failure() => "DeviceError",
        _ => "Error",
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        Python::attach(|py| {
            let raised = instance(py, class_of(&error), &in_pythons_words(&error.to_string()))?;
            match &error {
                Error::UnknownVertex { id } => raised.setattr("vertex", id_to_python(py, id)?)?,
                Error::Malformed { line, .. } => raised.setattr("line", line)?,
                Error::Cycle { vertices } => {
                    let ids = vertices.iter().map(|id| id_to_python(py, id));
                    raised.setattr("vertices", ids.collect::<PyResult<Vec<_>>>()?)?;
                }
                _ => {}
            }
            Ok(PyErr::from_value(raised))
        })
        .unwrap_or_else(|error: PyErr| error)
    }
}
