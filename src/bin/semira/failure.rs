//! Why a command failed, and its exit status.

use super::screen;
use std::io;
use std::path::Path;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] semira::Error),
    #[error("{0}")]
    WrongCall(String),
    #[error("{0}")]
    Impossible(String),
    #[error("cannot write {to}: {cause}")]
    Write { to: String, cause: io::Error },
}

impl Failure {
    pub fn on_standard_output(cause: io::Error) -> Self {
        Self::Write { to: "standard output".into(), cause }
    }

    pub fn on_file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Write { to: path.display().to_string(), cause }
    }

    /// A reader such as `head` has seen all that it wants.
    fn is_closed_pipe(&self) -> bool {
        matches!(self, Self::Write { cause, .. } | Self::Library(semira::Error::Write { cause, .. })
            if cause.kind() == io::ErrorKind::BrokenPipe)
    }

    /// Prints any error, and gives the exit status.
    pub fn report(outcome: Result<(), Self>) -> u8 {
        match outcome {
            Err(failure) if !failure.is_closed_pipe() => {
                screen::say("error", &failure);
                failure.status()
            }
            _ => 0,
        }
    }

    fn status(&self) -> u8 {
        match self {
            Self::Library(semira::Error::InvalidArgument {
                name: "weight" | "cache" | "graph" | "alpha for this graph",
                ..
            }) => 1,
            Self::WrongCall(_) | Self::Library(semira::Error::InvalidArgument { .. }) => 2,
            _ => 1,
        }
    }
}
