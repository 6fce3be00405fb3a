//! The GAP Benchmark Suite, from the folder of binaries that `SEMIRA_BENCH_GAP` names.

use crate::case::Source;
use std::cell::RefCell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

pub struct Gap<'a> {
    binaries: PathBuf,
    source: &'a Source,
    /// The programs that GAP's own verifier has passed.
    verified: RefCell<HashSet<String>>,
}

impl<'a> Gap<'a> {
    pub fn find(source: &'a Source) -> Option<Self> {
        let binaries = std::env::var_os("SEMIRA_BENCH_GAP")?.into();
        Some(Self { binaries, source, verified: Default::default() })
    }

    fn run(&self, program: &str, arguments: &str) -> String {
        let path = self.binaries.join(program);
        let mut command = Command::new(std::path::absolute(&path).unwrap());
        command.args(arguments.split_whitespace()).current_dir(self.source.folder.path());
        command.env("OMP_NUM_THREADS", rayon::current_num_threads().to_string());
        let output = command.output();
        let output =
            output.unwrap_or_else(|cause| panic!("cannot run {}: {cause}", path.display()));
        let text = String::from_utf8_lossy(&output.stdout).into_owned();
        assert!(output.status.success(), "{command:?} failed: {text}");
        text
    }

    /// The argument for the graph in GAP's own format, which spares each run the parsing.
    fn graph(&self, name: &str, flags: &str) -> String {
        if !self.source.folder.path().join(name).exists() {
            let matrix_market = self.source.matrix_market().file_name().unwrap().display();
            // Without -s it reads a symmetric file as a directed graph, and stores it twice.
            let symmetric = if self.source.graph.is_directed() { "" } else { "-s" };
            self.run("converter", &format!("-f {matrix_market} {symmetric} {flags} -b {name}"));
        }
        format!("-f {name}")
    }

    fn verify_once(&self, program: &str, arguments: &str) {
        if self.verified.borrow_mut().insert(program.into()) {
            let text = self.run(program, &format!("{arguments} -n 1 -v"));
            assert!(text.contains("PASS"), "{text}");
        }
    }

    /// GAP's own time for `runs` trials, whose analysis must have the words `expected`.
    fn time(&self, program: &str, arguments: &str, runs: u64, expected: &str) -> Duration {
        // The first trial of a process pays for starting threads and touching memory.
        let text = self.run(program, &format!("{arguments} -n {} -a", runs + 1));
        assert!(text.contains(expected), "no {expected:?} in {text}");
        let trials = text.lines().filter_map(|line| line.strip_prefix("Trial Time:")).skip(1);
        let seconds = trials.map(|seconds| seconds.trim().parse::<f64>().unwrap());
        // It prints no digit below this.
        seconds.map(|seconds| Duration::from_secs_f64(seconds.max(1e-5))).sum()
    }

    pub fn bfs(&self, runs: u64, (start, reached): (u32, usize)) -> Duration {
        let query = format!("{} -r {start}", self.graph("graph.sg", ""));
        self.verify_once("bfs", &query);
        self.time("bfs", &query, runs, &format!("has {reached} nodes and"))
    }

    pub fn sssp(&self, runs: u64, (start, reached): (u32, usize), delta: u32) -> Duration {
        let query = format!("{} -r {start}", self.graph("graph.wsg", "-w"));
        self.verify_once("sssp", &query);
        self.time("sssp", &format!("{query} -d {delta}"), runs, &format!("reaches {reached} nodes"))
    }

    pub fn pagerank(&self, runs: u64, iterations: u32) -> Duration {
        let graph = self.graph("graph.sg", "");
        // Its verifier accepts only ranks that have converged.
        self.verify_once("pr_spmv", &format!("{graph} -t 1e-4 -i 200"));
        self.time("pr_spmv", &format!("{graph} -t 0 -i {iterations}"), runs, "Average Time")
    }

    pub fn components(&self, runs: u64, count: usize) -> Duration {
        self.time("cc", &self.graph("graph.sg", ""), runs, &format!("There are {count} components"))
    }

    /// It draws sources of its own, among the vertices that have edges.
    pub fn betweenness(&self, runs: u64, sources: usize) -> Duration {
        let graph = self.graph("graph.sg", "");
        self.verify_once("bc", &graph);
        self.time("bc", &format!("{graph} -i {sources}"), runs, "Average Time")
    }

    pub fn triangles(&self, runs: u64, count: u64) -> Duration {
        let graph = match self.source.graph.is_directed() {
            true => self.graph("undirected.sg", "-s"),
            false => self.graph("graph.sg", ""),
        };
        self.time("tc", &graph, runs, &format!("\n{count} triangles"))
    }
}
