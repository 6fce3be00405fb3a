//! Times whole commands with `--device auto`, `cpu` and `gpu`, which must agree on the result.
//! `docs/performance.md` has the method.

mod markdown;

use clap::Parser;
use markdown::{escaped, figure};
use serde_json::Value;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// A short command is noisy, so it runs until this much has been spent on it.
const LEAST_TIME: Duration = Duration::from_millis(250);
/// Between them, these use most programs, which the driver then has in its cache.
const WARM_UP: [&str; 2] = ["kron:14", "road:300"];

#[derive(Parser)]
struct Settings {
    /// What `semira` takes as a graph
    #[arg(default_values = ["kron:16", "kron:20", "kron:22"])]
    graphs: Vec<String>,
    /// Commands, each with its options
    #[arg(long, value_delimiter = ',', default_value = "bfs,sssp,pagerank,triangles")]
    commands: Vec<String>,
    /// The least number of runs, of which the fastest counts
    #[arg(long, default_value = "3", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn semira() -> Command {
    Command::new(env!("CARGO_BIN_EXE_semira"))
}

struct Run {
    time: Duration,
    summary: Value,
}

impl Run {
    fn of(command: &mut Command) -> Outcome<Self> {
        let start = Instant::now();
        let output = command.output()?;
        let time = start.elapsed();
        match output.status.success() {
            true => Ok(Self { time, summary: serde_json::from_slice(&output.stdout)? }),
            false => {
                Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into())
            }
        }
    }

    fn on(device: &str, command: &str, graph: &Path) -> Outcome<Self> {
        let mut semira = semira();
        semira.args(command.split_whitespace()).args(["--json", "--device", device]);
        Self::of(semira.arg(graph))
    }

    fn milliseconds(&self) -> String {
        figure(Some(self.time.as_secs_f64() * 1e3))
    }
}

/// Whether two summaries give the same result, but for rounding.
fn agree(a: &Value, b: &Value) -> bool {
    // Rounding may order the top vertices differently where their values are equal.
    const MAY_DIFFER: [&str; 3] = ["device", "timings_ms", "vertex"];
    match (a, b) {
        (Value::Object(a), _) => {
            a.iter().all(|(key, a)| MAY_DIFFER.contains(&&**key) || agree(a, &b[key]))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agree(a, b))
        }
        _ => match a.as_f64().zip(b.as_f64()).filter(|_| a.is_f64()) {
            Some((a, b)) => (a - b).abs() <= 1e-6 * a.abs(),
            None => a == b,
        },
    }
}

/// The fastest run on the CPU, on the GPU and on the automatic device.
fn race(command: &str, graph: &Path, rounds: u32) -> Outcome<[Run; 3]> {
    let run = |device| Run::on(device, command, graph);
    let mut fastest = [run("cpu")?, run("gpu")?, run("auto")?];
    let expected = fastest[0].summary.clone();
    let verify = |run: &Run| match agree(&expected, &run.summary) {
        true => Ok(()),
        false => Err(format!("{command} gave {expected}, and then {}", run.summary)),
    };
    fastest.iter().try_for_each(verify)?;

    let least = fastest[0].time.min(fastest[1].time);
    for _ in 1..rounds.max(LEAST_TIME.div_duration_f64(least) as u32) {
        let entries = ["cpu", "gpu", "auto"].into_iter().zip(&mut fastest);
        // A device that is far behind cannot become the better one.
        for (device, best) in entries.filter(|(on, best)| *on == "auto" || best.time < 2 * least) {
            let again = run(device)?;
            verify(&again)?;
            if again.time < best.time {
                *best = again;
            }
        }
    }
    Ok(fastest)
}

fn compare(settings: &Settings) -> Outcome<()> {
    let gpu = Run::on("gpu", "triangles", Path::new("karate"))?;
    for command in &settings.commands {
        WARM_UP.iter().try_for_each(|graph| Run::on("gpu", command, Path::new(graph)).map(drop))?;
    }
    println!("Device: {}. Times are in milliseconds.\n", gpu.summary["device"]);
    println!("| graph | command | cpu | gpu | auto | chose | over the better |");
    println!("|---|---|--:|--:|--:|---|--:|");

    let folder = tempfile::tempdir()?;
    // The shorter the loading, the more a wrong choice shows.
    let snapshot = folder.path().join("graph.semira");
    for graph in &settings.graphs {
        Run::of(semira().args(["convert", "--json", "--", graph]).arg(&snapshot))?;
        let name = Path::new(graph).file_name().unwrap_or_default().to_string_lossy();
        for command in &settings.commands {
            let [cpu, gpu, auto] = race(command, &snapshot, settings.rounds)?;
            let chose = if auto.summary["device"] == "cpu" { "cpu" } else { "gpu" };
            let ratio = auto.time.div_duration_f64(cpu.time.min(gpu.time));
            let times = [cpu, gpu, auto].map(|run| run.milliseconds()).join(" | ");
            let (name, command) = (escaped(&name), escaped(command));
            println!("| {name} | {command} | {times} | {chose} | {ratio:.2} |");
        }
    }
    Ok(())
}

fn main() -> ExitCode {
    compare(&Settings::parse())
        .map_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
