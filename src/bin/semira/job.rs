//! The stages that every command on a graph goes through, timed.

use crate::arguments::{Input, PerVertex, Run};
use crate::failure::Failure;
use crate::output::{Destination, Sink};
use crate::summary::Summary;
use semira::algorithms::Prepared;
use semira::{Graph, KernelTime, VertexValues, datasets};
use serde_json::Value;
use std::io;
use std::time::{Duration, Instant};

pub struct Job {
    pub summary: Summary,
    sink: Option<Sink>,
    top: Option<usize>,
    as_json: bool,
    rows_take_standard_output: bool,
    timings: Vec<(&'static str, Duration)>,
    profile: Option<Vec<KernelTime>>,
}

fn timed<R>(work: impl FnOnce() -> semira::Result<R>) -> semira::Result<(R, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

impl Job {
    pub fn load(input: &Input, per_vertex: Option<&PerVertex>) -> Result<(Self, Graph), Failure> {
        let destination = per_vertex.and_then(|options| options.output.as_ref());
        let sink = destination.map(|destination| destination.open(&input.graph)).transpose()?;
        if let Some(threads) = input.threads {
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(threads.get().into()).build_global();
            pool.map_err(|cause| {
                Failure::Impossible(format!("cannot start {threads} threads: {cause}"))
            })?;
        }
        let (graph, load) = timed(|| datasets::load_with(&input.graph, &input.read_options()))?;
        let mut job = Self {
            summary: Summary::default(),
            sink,
            top: per_vertex.and_then(|options| options.top),
            as_json: input.json,
            rows_take_standard_output: matches!(destination, Some(Destination::StandardOutput)),
            timings: vec![("load", load)],
            profile: None,
        };
        job.summary.graph(&input.graph, &graph);
        Ok((job, graph))
    }

    pub fn answer<'g, A>(
        &mut self,
        run: &Run,
        prepare: impl FnOnce() -> semira::Result<Prepared<'g, A>>,
    ) -> Result<A, Failure> {
        let (query, prepare) = timed(|| {
            let query = prepare()?;
            // Programs compile on first use, so preparing them takes a run.
            if !query.context().is_cpu() {
                drop(query.compute()?);
            }
            Ok(query)
        })?;
        let mut times = Vec::new();
        for _ in 1..run.repeat.get() {
            times.push(timed(|| query.compute())?.1);
        }
        let (computed, last) = timed(|| query.compute())?;
        times.push(last);
        times.sort();
        let median = (times[(times.len() - 1) / 2] + times[times.len() / 2]) / 2;
        let (answer, fetch) = timed(|| computed.fetch())?;
        self.timings.extend([("prepare", prepare), ("compute", median), ("fetch", fetch)]);

        let context = query.context();
        if run.profile {
            self.profile = Some(context.profile(|| query.compute())?.1);
        }
        self.summary.line("device", context.name()).field("device", context.name());
        Ok(answer)
    }

    /// Reports the greatest values, and writes all if that was asked for.
    pub fn report<V: PartialOrd>(
        &mut self,
        (column, default_top): (&str, Option<usize>),
        values: &VertexValues<V>,
        cell: fn(V) -> Value,
    ) -> Result<(), Failure> {
        if let Some(count) = self.top.or(default_top) {
            self.summary
                .top(column, values.top(count).into_iter().map(|(id, v)| (id, cell(v))).collect());
        }
        self.sink.take().map_or(Ok(()), |sink| sink.write(column, values, cell))
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.summary.timings(&self.timings);
        self.profile.iter().for_each(|kernels| self.summary.profile(kernels));
        let out: &mut dyn io::Write =
            if self.rows_take_standard_output { &mut io::stderr() } else { &mut io::stdout() };
        self.summary.print(out, self.as_json).map_err(Failure::on_standard_output)
    }
}
