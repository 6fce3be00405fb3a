//! igraph and NetworKit, in one Python process for each graph.

use crate::Outcome;
use crate::cases::Case;
use semira::Graph;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::NamedTempFile;

pub struct Peers {
    child: Child,
    answers: BufReader<ChildStdout>,
    _graph: NamedTempFile,
}

#[derive(serde::Deserialize)]
pub struct Answer {
    pub library: String,
    pub ms: f64,
    /// None if the library defines the result in another way, or it is ill-conditioned.
    pub figure: Option<f64>,
}

impl Peers {
    pub fn new(graph: &Graph) -> Outcome<Self> {
        let file = NamedTempFile::with_suffix(".mtx")?;
        graph.write(file.path())?;
        let mut command = Command::new("python3");
        command.args(["-W", "ignore", "-c", include_str!("peers.py")]);
        command.arg(file.path()).arg(rayon::current_num_threads().to_string());
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { child, answers, _graph: file })
    }

    /// An answer from each library that has the case.
    pub fn time(&mut self, case: &Case) -> Outcome<Vec<Answer>> {
        let request = serde_json::json!([case.name, case.for_peers]);
        writeln!(self.child.stdin.as_ref().expect("it is piped"), "{request}")?;
        let mut line = String::new();
        self.answers.read_line(&mut line)?;
        Ok(serde_json::from_str(&line).map_err(|_| "Python gave no answer")?)
    }
}

impl Drop for Peers {
    /// Waiting closes its input first, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}
