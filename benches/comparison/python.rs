//! The rivals that run in Python, where `python3` has them. One process serves a graph.

use crate::case::Source;
use std::cell::{LazyCell, RefCell};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

/// Whether a module can be imported.
pub fn has(module: &str) -> bool {
    let script = format!("import importlib.util as u, sys; sys.exit(not u.find_spec({module:?}))");
    Command::new("python3").args(["-c", &script]).status().is_ok_and(|status| status.success())
}

struct Process {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Drop for Process {
    /// Waiting closes its input first, which ends it.
    fn drop(&mut self) {
        let _ = self.child.wait();
    }
}

type Start<'a> = Box<dyn FnOnce() -> RefCell<Process> + 'a>;

pub struct Python<'a>(LazyCell<RefCell<Process>, Start<'a>>);

impl<'a> Python<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self(LazyCell::new(Box::new(|| {
            let mut command = Command::new("python3");
            command.args(["-W", "ignore", "-c", include_str!("peers.py")]);
            command.arg(source.matrix_market()).arg(rayon::current_num_threads().to_string());
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            RefCell::new(Process { answers: BufReader::new(child.stdout.take().unwrap()), child })
        })))
    }

    /// The time of some runs of a task in `peers.py`, whose figure must be the one `expected`.
    pub fn time(
        &self,
        [library, task]: [&str; 2],
        runs: u64,
        source: u32,
        expected: f64,
    ) -> Duration {
        let Process { child, answers } = &mut *self.0.borrow_mut();
        writeln!(child.stdin.as_ref().unwrap(), "{library} {task} {runs} {source}").unwrap();
        let mut answer = String::new();
        answers.read_line(&mut answer).unwrap();
        let (seconds, figure) = answer.trim().split_once(' ').expect("Python answers");
        let figure: f64 = figure.parse().unwrap();
        assert!((figure - expected).abs() <= 1e-6 * expected.abs(), "{figure} is not {expected}");
        Duration::from_secs_f64(seconds.parse().unwrap())
    }
}
