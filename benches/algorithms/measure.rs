//! Timing the four algorithms on one graph. Every result that is timed is verified.

use crate::verify::{Arcs, by_row};
use crate::{Outcome, Settings, workloads};
use semira::algebra::{PlusPair, Scalar};
use semira::algorithms::*;
use semira::{Context, Graph, VertexId, WeightRange, mxm};
use serde_json::{Value, json};
use std::time::Instant;

/// Past this many arcs, counting all triangles plainly takes minutes.
const MOST_ARCS_TO_RECOUNT: u64 = 1 << 28;

pub fn timed<R>(work: impl FnOnce() -> semira::Result<R>) -> semira::Result<(R, f64)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64() * 1e3))
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

/// Milliseconds for one query.
pub struct Times {
    /// Preparing it and computing it once.
    first: f64,
    compute: f64,
    /// What the whole call adds to `compute`.
    beyond: Option<f64>,
    /// The bytes allocated on the device by the end of the first call.
    allocated: u64,
}

impl Times {
    /// Times work whose operands are on the device, and returns its last result to be verified.
    pub fn of<R>(
        repeats: usize,
        context: &Context,
        work: impl Fn() -> semira::Result<R>,
    ) -> semira::Result<(R, Self)> {
        let run = || timed(|| work().and_then(|result| context.wait().map(|()| result)));
        let (mut last, first) = run()?;
        let mut computes = Vec::new();
        for _ in 0..repeats {
            drop(last);
            let compute;
            (last, compute) = run()?;
            computes.push(compute);
        }
        Ok((
            last,
            Self { first, compute: median(computes.into_iter()), beyond: None, allocated: 0 },
        ))
    }
}

/// `is_right` verifies the `plain` form of the first answer, and every other must equal that.
pub fn time<'g, A, P: PartialEq>(
    repeats: usize,
    prepare: impl Fn() -> semira::Result<Prepared<'g, A>>,
    plain: impl Fn(&A) -> P,
    is_right: impl Fn(&P) -> bool,
) -> Outcome<Times> {
    let (computed, first) = timed(|| prepare()?.compute())?;
    let (first_answer, query) = (computed.fetch()?, prepare()?);
    let allocated = query.context().activity().allocated_bytes;
    // Runs follow one another as with `--repeat`, and keep their results for the check. The first
    // batch fills the pool with that many buffers.
    let batch =
        || (0..repeats).map(|_| timed(|| query.compute())).collect::<semira::Result<Vec<_>>>();
    drop(batch()?);
    let (computed, computes): (Vec<_>, Vec<_>) = batch()?.into_iter().unzip();
    let mut answers =
        computed.into_iter().map(Computed::fetch).collect::<semira::Result<Vec<_>>>()?;

    let mut calls = Vec::new();
    for _ in 0..repeats {
        let (answer, call) = timed(|| prepare()?.compute()?.fetch())?;
        answers.push(answer);
        calls.push(call);
    }
    let first_answer = plain(&first_answer);
    if !is_right(&first_answer) || answers.iter().any(|answer| plain(answer) != first_answer) {
        return Err("a result is wrong".into());
    }
    let compute = median(computes.into_iter());
    Ok(Times {
        first,
        allocated,
        compute,
        beyond: Some((median(calls.into_iter()) - compute).max(0.0)),
    })
}

/// Of several `times`, the first is from the default source. A query takes this many `steps`.
pub fn row(spec: &str, name: &str, times: &[Times], steps: u32) -> Value {
    let seeded = if times.len() > 1 { &times[1..] } else { times };
    let row = json!({
        "algorithm": name,
        "ms": median(seeded.iter().map(|times| times.compute)) / f64::from(steps),
        "default_source_ms": (times.len() > 1).then_some(times[0].compute),
        "first_call_ms": times[0].first,
        "beyond_compute_ms": times[0].beyond.map(|_| median(times.iter().filter_map(|times| times.beyond))),
    });
    eprintln!("{spec}: {row}");
    row
}

pub fn outline(spec: &str, graph: &Graph, context: &Context, rows: Vec<Value>) -> Outcome<Value> {
    let arcs = graph.adjacency(context)?.count();
    Ok(
        json!({"device": context.name(), "graph": spec, "vertices": graph.vertex_count(), "arcs": arcs, "rows": rows}),
    )
}

pub fn graph(spec: &str, context: &Context, settings: &Settings) -> Outcome<Value> {
    let graph = workloads::load(spec)?;
    match graph.weight_range()? {
        WeightRange::Integer(1.., most) if most <= u32::MAX.into() => {
            with_weights::<u32>(spec, &graph, context, settings)
        }
        WeightRange::Integer(1.., _) => with_weights::<f64>(spec, &graph, context, settings),
        WeightRange::Real(least, _) if least > 0.0 => {
            with_weights::<f64>(spec, &graph, context, settings)
        }
        _ => Err("distances can be verified only if all weights are positive".into()),
    }
}

fn with_weights<W: Scalar>(
    spec: &str,
    graph: &Graph,
    context: &Context,
    settings: &Settings,
) -> Outcome<Value> {
    let (arcs, repeats) = (Arcs::<W>::reversed(graph)?, settings.repeats);
    let default = graph.busiest_vertex().ok_or("the graph is empty")?.0;
    let sources =
        [vec![default.clone()], workloads::sources(graph, &default, settings.sources)?].concat();
    let mut rows = Vec::new();
    let mut report = |name: &str, times: &[Times], steps| rows.push(row(spec, name, times, steps));

    let options = BfsOptions::default().device(context);
    let levels = |source: &VertexId| {
        let (row, plain) = (graph.row(source)?, |levels: &Levels| by_row(graph, levels, f64::from));
        let is_right = |found: &Vec<f64>| arcs.are_distances(found, row, |_| 1.0);
        time(repeats, || prepare_bfs(graph, [source], &options), plain, is_right)
    };
    report("BFS", &sources.iter().map(levels).collect::<Outcome<Vec<_>>>()?, 1);

    // No change is below a tolerance of zero, so each iteration runs with its test.
    let (iterations, expected) = (settings.iterations, arcs.ranks(settings.iterations));
    let options =
        PageRankOptions::default().device(context).tolerance(0.0).max_iterations(iterations);
    let plain = |ranks: &Ranks| (ranks.iterations(), by_row(graph, ranks, f64::from));
    let error =
        |found: &[f64]| found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let mut device_bytes = None;
    for (name, precision, tolerance) in
        [("PageRank f32", Precision::F32, 1e-5), ("PageRank f64", Precision::F64, 1e-10)]
    {
        let options = options.clone().precision(precision);
        let is_right =
            |(ran, found): &(u32, Vec<f64>)| *ran == iterations && error(found) < tolerance;
        let times = time(repeats, || prepare_pagerank(graph, &options), plain, is_right)?;
        device_bytes.get_or_insert(times.allocated);
        report(name, &[times], iterations);
    }

    let options = SsspOptions::default().device(context);
    let distances = |source: &VertexId| {
        let (row, plain) =
            (graph.row(source)?, |answer: &Distances| by_row(graph, answer, Distance::to_f64));
        let is_right = |found: &Vec<f64>| arcs.are_distances(found, row, W::cast);
        time(repeats, || prepare_sssp(graph, [source], &options), plain, is_right)
    };
    report("SSSP", &sources.iter().map(distances).collect::<Outcome<Vec<_>>>()?, 1);

    let expected = match graph.is_directed() {
        true => {
            triangles(graph, context, &Arcs::of(&graph.undirected_adjacency(&Context::cpu())?)?)
        }
        false => triangles(graph, context, &arcs),
    };
    let options = TriangleOptions::default().device(context);
    let is_right = |&count: &u64| expected().is_ok_and(|expected| count == expected);
    report(
        "triangles",
        &[time(repeats, || prepare_triangle_count(graph, &options), u64::clone, is_right)?],
        1,
    );

    if let Some(folder) = &settings.export {
        arcs.export(folder)?;
    }
    let mut outline = outline(spec, graph, context, rows)?;
    outline["device_bytes"] = device_bytes.into();
    Ok(outline)
}

/// The plain count. On a huge graph, it is the device's count with the edges oriented another way,
/// of which a sample of rows must agree with the plain count.
fn triangles<'a, W: Scalar>(
    graph: &'a Graph,
    context: &'a Context,
    arcs: &Arcs<W>,
) -> Box<dyn Fn() -> Outcome<u64> + 'a> {
    const STRIDE: u32 = 1009;
    if 2 * graph.edge_count() <= MOST_ARCS_TO_RECOUNT {
        let count = arcs.triangles(|_| true);
        return Box::new(move || Ok(count));
    }
    let in_sample = arcs.triangles(|row| row % STRIDE as usize == 0);
    Box::new(move || {
        let lower = graph.undirected_adjacency(context)?.select(|row, column, _| column.lt(row))?;
        let sample = lower.select(|row, _, _| (row / STRIDE * STRIDE).eq(row))?;
        let count = |mask| mxm::<_, _, u64, _>(mask, PlusPair, &lower, lower.t()).reduce();
        if count(sample.structure())? != in_sample {
            return Err("the sample differs".into());
        }
        Ok(count(lower.structure())?)
    })
}
