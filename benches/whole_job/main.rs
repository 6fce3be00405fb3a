//! Times whole commands, from a file to the summary, beside an earlier release and Polars. Every
//! summary is verified. `docs/performance.md` has the method.

mod edits;
mod expected;
#[allow(dead_code, reason = "no name is the user's")]
#[path = "../markdown/mod.rs"]
mod markdown;
#[allow(dead_code, reason = "only ranks are verified with it")]
#[path = "../algorithms/verify.rs"]
mod verify;

use clap::Parser;
use expected::Expected;
use markdown::figure;
use semira::{Graph, Orientation, datasets};
use serde_json::Value;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Settings {
    /// A generated graph
    #[arg(default_value = "kron:18")]
    graph: String,
    /// The command to time
    #[arg(long, default_value = env!("CARGO_BIN_EXE_semira"))]
    semira: PathBuf,
    /// An earlier release of it, to time beside it
    #[arg(long)]
    release: Option<PathBuf>,
    /// Also time the GPU
    #[arg(long)]
    gpu: bool,
    /// Also time the edge list on two cores, through `taskset`
    #[arg(long)]
    two_cores: bool,
    /// Also time Parquet and text ids, for which `python3` must have Polars
    #[arg(long)]
    polars: bool,
    /// The runs of each command, of which the median counts
    #[arg(long, default_value = "3", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// The seconds that a command takes, and the JSON that it prints.
fn run(command: &mut Command) -> Outcome<(f64, Value)> {
    let start = Instant::now();
    let output = command.output()?;
    let seconds = start.elapsed().as_secs_f64();
    match output.status.success() {
        true => Ok((seconds, serde_json::from_slice(&output.stdout)?)),
        false => Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into()),
    }
}

/// One run, which gives its seconds and fails if its result is wrong.
type Trial<'a> = Box<dyn Fn() -> Outcome<f64> + 'a>;

struct Bench<'a> {
    settings: &'a Settings,
    folder: &'a Path,
}

impl Bench<'_> {
    fn command(&self, program: impl AsRef<OsStr>, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder).args(arguments.split_whitespace());
        command
    }

    /// `program` is some release of semira.
    fn trial<'a>(&'a self, program: &'a Path, call: &'a str, expected: &'a Expected) -> Trial<'a> {
        Box::new(move || {
            let (seconds, summary) = run(self.command(program, call).arg("--json"))?;
            expected.check(&summary).map(|()| seconds)
        })
    }

    fn trial_on_two_cores<'a>(
        &'a self,
        program: &'a Path,
        call: &'a str,
        expected: &'a Expected,
    ) -> Trial<'a> {
        Box::new(move || {
            let mut command = self.command("taskset", "--cpu-list 0,1");
            let (seconds, summary) = run(command.arg(program).args(call.split(' ')).arg("--json"))?;
            expected.check(&summary).map(|()| seconds)
        })
    }

    /// Prints a row. The two take turns, so that they meet the same noise.
    fn race(&self, name: &str, own: Trial, rival: Option<(&str, Trial)>) -> Outcome<()> {
        let mut own_times = Vec::new();
        let mut rival_times = Vec::new();
        for _ in 0..self.settings.rounds {
            own_times.push(own()?);
            rival_times.extend(rival.as_ref().map(|(_, trial)| trial()).transpose()?);
        }
        let [own, theirs] = [own_times, rival_times].map(median);
        let ratio = own.zip(theirs).map(|(own, theirs)| own / theirs);
        let rival = rival.map_or("-", |(name, _)| name);
        println!("| {name} | {} | {rival} | {} | {} |", figure(own), figure(theirs), figure(ratio));
        Ok(())
    }

    fn snapshots(&self, graph: &Graph) -> Outcome<()> {
        let Settings { semira, release, .. } = self.settings;
        let expected = &Expected::of(graph)?;
        graph.write(self.folder.join("new.semira"))?;
        if let Some(release) = release {
            run(self
                .command(release, "convert --json")
                .args([&self.settings.graph, "old.semira"]))?;
        }
        let search = |file| format!("bfs {file} --source {}", expected.source);
        let [new, old] = ["new.semira", "old.semira"].map(search);
        let earlier = |call| Some((RELEASE, self.trial(release.as_ref()?, call, expected)));
        self.race("`bfs`, a snapshot", self.trial(semira, &new, expected), earlier(&old))?;
        if !self.settings.gpu {
            return Ok(());
        }

        let ranking = || self.trial(semira, "pagerank new.semira --device gpu", expected);
        let opening = || run(&mut self.command(semira, "info karate --device gpu --json"));
        // The first runs fill the driver's cache of programs.
        let earlier = earlier("pagerank old.semira --device gpu");
        earlier.as_ref().map(|(_, trial)| trial()).transpose()?;
        ranking()()?;
        let name = format!("`pagerank`, a snapshot, on {}", opening()?.1["device"]);
        self.race(&name, ranking(), earlier)?;
        self.race(&name, ranking(), Some(("opening the GPU", Box::new(|| Ok(opening()?.0)))))
    }

    fn lists(&self, graph: &Graph) -> Outcome<()> {
        const FROM_TEXT: &str = "pagerank edges.txt --undirected";

        let Settings { semira, release, .. } = self.settings;
        graph.write(self.folder.join("edges.txt"))?;
        // A list has no vertices without edges.
        let number = |id: semira::VertexId| id.as_number().expect("a generator numbers them");
        let edges = graph.edges().map(|(from, to)| (number(from), number(to)));
        let expected = &Expected::of(&Graph::from_edges(Orientation::Undirected, edges)?)?;

        let from_text = || self.trial(semira, FROM_TEXT, expected);
        let earlier = release.as_ref().map(|old| (RELEASE, self.trial(old, FROM_TEXT, expected)));
        self.race("`pagerank`, an edge list", from_text(), earlier)?;
        if self.settings.two_cores {
            let on_two = |program| self.trial_on_two_cores(program, FROM_TEXT, expected);
            let earlier = release.as_ref().map(|old| (RELEASE, on_two(old)));
            self.race("the same on two cores", on_two(semira), earlier)?;
        }
        if !self.settings.polars {
            return Ok(());
        }

        let polars = |task| {
            run(self.command("python3", "-c").args([include_str!("tables.py"), task]))
                .map(|(_, json)| json)
        };
        polars("write")?;
        let from_parquet = self.trial(semira, "pagerank edges.parquet --undirected", expected);
        self.race("`pagerank`, Parquet", from_parquet, Some(("the edge list", from_text())))?;
        for file in ["labels.csv", "labels.parquet"] {
            let coding = || {
                let report = polars(file)?;
                expected.check_counts(&report)?;
                Ok(report["seconds"].as_f64().ok_or("Polars gave no time")?)
            };
            let call = format!("pagerank {file} --undirected");
            let rival = ("Polars, to categories", Box::new(coding) as Trial);
            self.race(
                &format!("`pagerank`, {file}"),
                self.trial(semira, &call, expected),
                Some(rival),
            )?;
        }
        Ok(())
    }
}

const RELEASE: &str = "the release";

fn median(mut times: Vec<f64>) -> Option<f64> {
    times.sort_by(f64::total_cmp);
    times.get(times.len().saturating_sub(1) / 2).copied()
}

fn compare(mut settings: Settings) -> Outcome<()> {
    // The commands run in another folder.
    settings.semira = settings.semira.canonicalize()?;
    settings.release = settings.release.map(|path| path.canonicalize()).transpose()?;
    let folder = tempfile::tempdir()?;
    let bench = Bench { settings: &settings, folder: folder.path() };
    let graph = datasets::load(&settings.graph)?;
    println!("{} threads. Times are in seconds.\n", rayon::current_num_threads());
    println!("| | semira | rival | its time | ratio |\n|---|--:|---|--:|--:|");
    bench.snapshots(&graph)?;
    bench.lists(&graph)?;
    let batch = edits::Batch::of(&graph)?;
    let building = ("building anew", Box::new(|| batch.build_anew()) as Trial);
    bench.race("editing 1% of the edges", Box::new(|| batch.edit()), Some(building))
}

fn main() -> ExitCode {
    compare(Settings::parse())
        .map_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
