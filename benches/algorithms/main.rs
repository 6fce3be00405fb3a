//! Times the algorithms on a device and verifies their results. `docs/performance.md` has
//! the method.

mod analyses;
mod batches;
mod ceiling;
mod measure;
mod report;
mod textbook;
mod verify;
mod workloads;

use clap::Parser;
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// Between them, these use every program, which the driver then has in its cache.
const WARM_UP: [&str; 3] = ["kron:14", "road:300", "directed:14"];

#[derive(Parser)]
struct Settings {
    /// What `semira` takes as a graph, or directed:S, spread:S, star:S, path:S or cliques:S
    #[arg(default_values = ["kron:22", "urand:22", "road:2048"])]
    graphs: Vec<String>,
    /// cpu, gpu, opencl or opencl:N; auto is the best GPU, if there is one
    #[arg(long, default_value = "auto")]
    device: semira::Device,
    /// Seeded sources for BFS and SSSP, beside the default one
    #[arg(long, default_value = "16")]
    sources: usize,
    /// Timed runs of each query
    #[arg(long, default_value = "5", value_parser = clap::builder::RangedU64ValueParser::<usize>::from(1..))]
    repeats: usize,
    /// Iterations in a PageRank query
    #[arg(long, default_value = "50", value_parser = clap::value_parser!(u32).range(1..))]
    iterations: u32,
    /// Time the other algorithms, instead of BFS, SSSP, PageRank and triangles
    #[arg(long)]
    analyses: bool,
    /// With --analyses, time only those whose name has one of these words
    #[arg(long, value_delimiter = ',', requires = "analyses")]
    pick: Vec<String>,
    /// With --analyses, the sources for betweenness
    #[arg(long, default_value = "64", value_parser = clap::value_parser!(u32).range(1..))]
    samples: u32,
    /// With --analyses, list each one's longest kernels
    #[arg(long, requires = "analyses")]
    profile: bool,
    /// Write a chart to this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Leave cuSPARSE out even if PyTorch is present
    #[arg(long)]
    no_cusparse: bool,
    /// Time only this graph, and print JSON
    #[arg(long, hide = true)]
    only: Option<String>,
    /// A folder for its matrix
    #[arg(long, hide = true)]
    export: Option<PathBuf>,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Settings {
    fn picks(&self, name: &str) -> bool {
        self.pick.is_empty() || self.pick.iter().any(|word| name.contains(word))
    }
}

fn json_from(command: &mut Command) -> Outcome<Value> {
    let output = command.stderr(Stdio::inherit()).output()?;
    match output.status.success() {
        true => Ok(serde_json::from_slice(&output.stdout)?),
        false => Err(format!("{command:?} ended with {}", output.status).into()),
    }
}

fn run(settings: &Settings) -> Outcome<()> {
    if let Some(spec) = &settings.only {
        let measure = if settings.analyses { analyses::graph } else { measure::graph };
        println!("{}", measure(spec, &settings.device.open()?, settings)?);
        return Ok(());
    }
    // A process for each graph starts with empty pools, as a user's would. This one leaves OpenCL
    // alone until they are done: once it has listed the drivers, a child may see only the first.
    let program = std::env::current_exe()?;
    let child = |spec: &str| {
        let mut command = Command::new(&program);
        command.args(std::env::args_os().skip(1)).arg(format!("--only={spec}"));
        command
    };
    let warm_up =
        WARM_UP.map(|spec| json_from(&mut child(spec))).into_iter().collect::<Outcome<Vec<_>>>()?;
    let device = warm_up[0]["device"].as_str().unwrap_or_default();
    let python = || Command::new("python3");
    let finds_torch = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))";
    let compares = !settings.no_cusparse
        && settings.picks(batches::DENSE_PRODUCT)
        && device.contains("NVIDIA")
        && python().args(["-c", finds_torch]).status().is_ok_and(|status| status.success());

    let (mut graphs, mut folders) = (Vec::new(), Vec::new());
    for spec in &settings.graphs {
        let mut command = child(spec);
        if compares {
            let folder = tempfile::tempdir()?;
            command.arg("--export").arg(folder.path());
            folders.push(folder);
        }
        graphs.push(json_from(&mut command)?);
    }
    if compares {
        let columns = if settings.analyses { batches::COLUMNS } else { 1 }.to_string();
        let script = ["-W", "ignore", "-c", include_str!("cusparse.py"), device, &columns];
        match json_from(python().args(script).args(folders.iter().map(tempfile::TempDir::path))) {
            Ok(times) => graphs
                .iter_mut()
                .enumerate()
                .for_each(|(at, graph)| graph["cusparse_ms"] = times[at].clone()),
            Err(_) => eprintln!("warning: cuSPARSE could not be timed"),
        }
    }

    let report =
        report::Report { device: device.into(), ceiling: ceiling::measure(device)?, graphs };
    print!("{}", report.tables());
    Ok(settings.chart.iter().try_for_each(|path| std::fs::write(path, report.chart()))?)
}

fn main() -> ExitCode {
    run(&Settings::parse())
        .map_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
