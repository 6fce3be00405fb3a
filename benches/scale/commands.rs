//! The same commands in two ways, whose summaries must agree.

use crate::Outcome;
use crate::markdown::figure;
use clap::Args;
use serde_json::Value;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

const PEAK: &str = "peak bytes: ";

#[derive(Args)]
pub struct Commands {
    /// What `semira` takes as a graph. A snapshot spares generating it for each command
    graph: String,
    /// The subcommands to time
    #[arg(long, value_delimiter = ',', default_value = "bfs,sssp,pagerank,triangles")]
    pick: Vec<String>,
    #[arg(long, default_value = "cpu")]
    device: String,
    /// The runs in each command, of which the median counts
    #[arg(long, default_value = "5")]
    repeat: String,
    #[arg(long, default_value = env!("CARGO_BIN_EXE_semira"))]
    semira: PathBuf,
}

struct Run {
    summary: Value,
    /// Of the process that took most.
    peak_bytes: f64,
}

fn are_close(found: &Value, right: &Value) -> bool {
    // They say how the answer was found.
    const INCIDENTAL: [&str; 2] = ["timings_ms", "profile"];

    match (found, right) {
        (Value::Object(found), Value::Object(right)) => right.iter().all(|(name, right)| {
            INCIDENTAL.contains(&&**name)
                || found.get(name).is_some_and(|found| are_close(found, right))
        }),
        (Value::Array(found), Value::Array(right)) => {
            found.len() == right.len() && found.iter().zip(right).all(|(a, b)| are_close(a, b))
        }
        _ if found.is_f64() => {
            found.as_f64().zip(right.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-9 * b.abs())
        }
        _ => found == right,
    }
}

impl Run {
    fn ms(&self) -> Option<f64> {
        self.summary["timings_ms"]["compute"].as_f64()
    }

    /// Its time over that of a run whose answer it must have.
    fn ratio_to(&self, whole: &Self) -> Outcome<Option<f64>> {
        match are_close(&self.summary, &whole.summary) {
            true => Ok(self.ms().zip(whole.ms()).map(|(own, whole)| own / whole)),
            false => Err(format!("{} is not {}", self.summary, whole.summary).into()),
        }
    }
}

impl Commands {
    /// `launcher` has the words that come before the command, and `more` those after it.
    fn run(&self, launcher: &str, name: &str, more: &str) -> Outcome<Run> {
        let mut command = Command::new("env");
        command
            .args(launcher.split_whitespace())
            .arg(std::env::current_exe()?)
            .args(["peak", "--"]);
        command.arg(&self.semira).args([name, &self.graph, "--json", "--device", &self.device]);
        let output =
            command.args(["--repeat", &self.repeat]).args(more.split_whitespace()).output()?;
        let errors = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            return Err(format!("{command:?}: {errors}").into());
        }
        let peaks = errors.lines().filter_map(|line| line.strip_prefix(PEAK)?.parse().ok());
        Ok(Run {
            summary: serde_json::from_slice(&output.stdout)?,
            peak_bytes: peaks.fold(0.0, f64::max),
        })
    }

    pub fn in_blocks(&self, blocks: usize) -> Outcome<()> {
        println!(
            "| | device | whole, ms | in {blocks} blocks, ms | ratio |\n|---|---|--:|--:|--:|"
        );
        for name in &self.pick {
            let whole = self.run("", name, "")?;
            let cut = self.run(&format!("SEMIRA_TEST_BLOCKS={blocks}"), name, "")?;
            let cells = [whole.ms(), cut.ms(), cut.ratio_to(&whole)?].map(figure);
            println!("| {name} | {} | {} |", whole.summary["device"], cells.join(" | "));
        }
        Ok(())
    }

    pub fn on_processes(&self, count: usize, mpirun: &str) -> Outcome<()> {
        println!(
            "| | device | plain, ms | on 1, ratio | on {count}, ms | ratio | MB sent | ms waiting | plain peak, MB | on {count} |\n\
             |---|---|--:|--:|--:|--:|--:|--:|--:|--:|"
        );
        for name in &self.pick {
            let plain = self.run("", name, "")?;
            let one = self.run(&format!("{mpirun} -n 1"), name, "--distributed")?;
            let all = self.run(&format!("{mpirun} -n {count}"), name, "--distributed --profile")?;
            let cells = [
                plain.ms(),
                one.ratio_to(&plain)?,
                all.ms(),
                all.ratio_to(&plain)?,
                all.summary["bytes_sent"].as_f64().map(|bytes| bytes / 1e6),
                all.summary["waiting_ms"].as_f64(),
                Some(plain.peak_bytes / 1e6),
                Some(all.peak_bytes / 1e6),
            ];
            println!("| {name} | {} | {} |", all.summary["device"], cells.map(figure).join(" | "));
        }
        Ok(())
    }
}

pub fn report_peak(command: &[OsString]) -> Outcome<()> {
    let (program, arguments) = command.split_first().ok_or("there is no command")?;
    let status = Command::new(program).args(arguments).status()?;
    #[cfg(target_os = "linux")]
    {
        // SAFETY: zeros are a valid record, and the pointer is to it.
        let usage = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
            usage
        };
        // One write keeps the lines of several processes apart.
        let line = format!("{PEAK}{}\n", 1024 * usage.ru_maxrss);
        std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes())?;
    }
    if status.success() { Ok(()) } else { Err(status.to_string().into()) }
}
