//! Times the algorithms from Leiden to colouring, on the CPU and on a device, beside igraph and
//! NetworKit. Every result is verified. `docs/performance.md` has the method.

mod cases;
mod checks;
#[allow(dead_code, reason = "no chart is drawn")]
#[path = "../markdown/mod.rs"]
mod markdown;
mod peers;
#[allow(dead_code, reason = "sources are drawn from all vertices here")]
#[path = "../algorithms/workloads.rs"]
mod workloads;

use cases::{Case, Figure};
use clap::Parser;
use markdown::{escaped, figure};
use peers::Peers;
use semira::algorithms::{PageRankOptions, named, prepare_pagerank};
use semira::analysis::{self, Table, Values};
use semira::{Context, Device, Graph, Orientation, ReadOptions, datasets};
use std::process::ExitCode;
use std::time::Instant;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
struct Settings {
    /// What `cargo bench --bench algorithms` takes as a graph, or undirected:FILE
    #[arg(default_values = ["kron:16", "road:256"])]
    graphs: Vec<String>,
    /// Also time this device: gpu, opencl or opencl:N
    #[arg(long)]
    device: Option<Device>,
    /// Time only the cases whose name has one of these words
    #[arg(long, value_delimiter = ',')]
    pick: Vec<String>,
    /// Also time igraph and NetworKit, which `python3` must have
    #[arg(long)]
    peers: bool,
    /// List the device's longest kernels
    #[arg(long, requires = "device")]
    profile: bool,
    /// `cargo bench` passes this
    #[arg(long, hide = true)]
    bench: bool,
}

/// The median milliseconds of computing a case whose graph is in place, and the last table.
fn time(case: &Case, graph: &Graph, context: &Context) -> Outcome<(f64, Table)> {
    const MOST_RUNS: usize = 101;
    const ENOUGH_MS: f64 = 1000.0;

    let algorithm = named(case.command).ok_or("there is no such command")?;
    let query = analysis::prepare(algorithm, graph, &case.settings.clone().device(context))?;
    // A device compiles in its first run.
    if !context.is_cpu() {
        drop(query.compute()?);
    }
    let mut times = Vec::new();
    loop {
        let start = Instant::now();
        let computed = query.compute()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
        if times.len() == MOST_RUNS || times.iter().sum::<f64>() > ENOUGH_MS {
            times.sort_by(f64::total_cmp);
            return Ok((times[(times.len() - 1) / 2], computed.fetch()?));
        }
    }
}

fn are_same(found: &Table, right: &Table) -> bool {
    let mut columns = found.columns().iter().zip(right.columns());
    found.rows() == right.rows()
        && (!found.columns().is_empty() || found.figures() == right.figures())
        && columns.all(|(found, right)| match (found.values(), right.values()) {
            (Values::F64(a), Values::F64(b)) => {
                a.iter().zip(b).all(|(a, b)| (a - b).abs() <= 1e-6 * b.abs() + 1e-12)
            }
            (a, b) => a == b && found.present() == right.present(),
        })
}

/// For a batch of rankings, its time over that of one after another, going by a sample.
fn against_single_rankings(
    case: &Case,
    graph: &Graph,
    context: &Context,
    ms: f64,
) -> Outcome<Option<String>> {
    const SAMPLE: usize = 50;

    let sources = case.settings.vertices("each-source");
    let mut times = Vec::new();
    for source in sources.iter().take(SAMPLE) {
        let options = PageRankOptions::default().device(context).personalized([(source, 1.0)]);
        let query = prepare_pagerank(graph, &options)?;
        if times.is_empty() {
            drop(query.compute()?);
        }
        let start = Instant::now();
        drop(query.compute()?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let one_by_one = times.iter().sum::<f64>() / times.len() as f64 * sources.len() as f64;
    let place = if context.is_cpu() { "CPU" } else { "device" };
    Ok((!times.is_empty())
        .then(|| format!("{:.2} of one at a time on the {place}", ms / one_by_one)))
}

/// The cells of a case's row, after its name.
fn measure(
    case: &Case,
    graph: &Graph,
    device: Option<&Context>,
    peers: Option<&mut Peers>,
    profile: bool,
) -> Outcome<String> {
    let graph = case.own_graph.as_ref().unwrap_or(graph);
    let (on_cpu, table) = time(case, graph, &Context::cpu())?;
    let mut notes = vec![(case.check)(graph, &table)?];
    let ours = case.figure.of(&table);
    let mut fastest = None::<f64>;
    for answer in peers.map(|peers| peers.time(case)).transpose()?.unwrap_or_default() {
        let note = match (&case.figure, answer.figure) {
            (Figure::Modularity, Some(theirs)) => format!(" at {theirs:.4}"),
            (_, Some(theirs)) if (theirs - ours).abs() > 1e-4 * ours.abs() => {
                return Err(format!("{} has {theirs}, not {ours}", answer.library).into());
            }
            _ => String::new(),
        };
        notes.push(format!("{} {} ms{note}", answer.library, figure(Some(answer.ms))));
        fastest = Some(fastest.map_or(answer.ms, |ms| ms.min(answer.ms)));
    }
    notes.extend(against_single_rankings(case, graph, &Context::cpu(), on_cpu)?);
    let mut on_device = None;
    if let Some(context) = device {
        let (ms, found) = time(case, graph, context)?;
        if case.is_same_everywhere && !are_same(&found, &table) {
            return Err("the device's result is not the CPU's".into());
        }
        if !case.is_same_everywhere {
            (case.check)(graph, &found)?;
        }
        on_device = Some(ms);
        notes.extend(against_single_rankings(case, graph, context, ms)?);
        if profile {
            let settings = case.settings.clone().device(context);
            let query =
                analysis::prepare(named(case.command).expect("it has run"), graph, &settings)?;
            for kernel in context.profile(|| query.compute().map(drop))?.1.iter().take(8) {
                let ms = kernel.time.as_secs_f64() * 1e3;
                eprintln!(
                    "{ms:10.3} ms {:6} {}/{}",
                    kernel.launches, kernel.operation, kernel.kernel
                );
            }
        }
    }
    notes.retain(|note| !note.is_empty());
    let cells =
        [Some(on_cpu), on_device, on_device.map(|ms| on_cpu / ms), fastest.map(|ms| on_cpu / ms)];
    Ok(format!("{} | {}", cells.map(figure).join(" | "), notes.join("; ")))
}

/// Says whether every result was right.
fn run(settings: &Settings) -> Outcome<bool> {
    let device = settings.device.as_ref().map(Device::open).transpose()?;
    println!(
        "{} threads; device: {}\n",
        rayon::current_num_threads(),
        device.as_ref().map_or("none", Context::name)
    );
    println!(
        "| graph | case | CPU, ms | device, ms | CPU / device | CPU / fastest peer | |\n|---|---|--:|--:|--:|--:|---|"
    );
    let mut are_all_right = true;
    for spec in &settings.graphs {
        let graph = match spec.strip_prefix("undirected:") {
            Some(path) => datasets::load_with(
                path,
                &ReadOptions::default().orientation(Orientation::Undirected),
            )?,
            None => workloads::load(spec)?,
        };
        let name = escaped(spec.rsplit('/').next().unwrap_or(spec));
        let mut peers = settings.peers.then(|| Peers::new(&graph)).transpose()?;
        let picks = |name: &str| {
            settings.pick.is_empty() || settings.pick.iter().any(|word| name.contains(word))
        };
        for case in cases::of(&graph, &picks)? {
            let cells = measure(&case, &graph, device.as_ref(), peers.as_mut(), settings.profile);
            are_all_right &= cells.is_ok();
            println!(
                "| {name} | {} | {} |",
                case.name,
                cells.unwrap_or_else(|error| format!("error: {error}"))
            );
        }
    }
    Ok(are_all_right)
}

fn main() -> ExitCode {
    match run(&Settings::parse()).map_err(|error| eprintln!("error: {error}")) {
        Ok(true) => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}
