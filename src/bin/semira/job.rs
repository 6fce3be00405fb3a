//! The stages that every command on a graph goes through, timed.

use crate::arguments::{PerVertex, Run};
use crate::failure::Failure;
use crate::input::Input;
use crate::output::{Sink, Style, write_rows};
use crate::progress::Status;
use crate::summary::Summary;
use crate::{reading, screen};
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
        let threads = input.threads.map_or(0, |threads| threads.get().into());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
        pool.map_err(|cause| Failure::Impossible(format!("cannot start the threads: {cause}")))?;
        let status = Status::of("loading");
        let options = input.read_options().on_progress(status.observer());
        let (graph, load) = timed(|| datasets::load_with(&input.graph, &options))?;
        let mut job = Self {
            summary: Summary::default(),
            sink,
            top: per_vertex.and_then(|options| options.top),
            as_json: input.json,
            rows_take_standard_output: false,
            timings: vec![("load", load)],
            profile: None,
        };
        reading::outline(&mut job.summary, &input.graph, &graph);
        Ok((job, graph))
    }

    /// Moves the summary to standard error.
    pub fn take_standard_output(&mut self) -> Box<dyn io::Write> {
        self.rows_take_standard_output = true;
        screen::standard_output()
    }

    pub fn answer<'g, A>(
        &mut self,
        run: &Run,
        prepare: impl FnOnce() -> semira::Result<Prepared<'g, A>>,
    ) -> Result<A, Failure> {
        let status = Status::of("preparing");
        let (query, prepare) = timed(|| {
            let query = prepare()?;
            // Programs compile on first use, so preparing them takes a run.
            if !query.context().is_cpu() {
                drop(query.compute()?);
            }
            Ok(query)
        })?;
        let mut times = Vec::new();
        status.set(format!("computing on {}", query.context().name()));
        for done in 1..run.repeat.get() {
            times.push(timed(|| query.compute())?.1);
            status.set(format!("computing, {done} of {} runs done", run.repeat));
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
        self.summary.device(context);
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
        match self.sink.take() {
            None => Ok(()),
            Some(Sink::StandardOutput) => {
                write_rows(&mut self.take_standard_output(), Style::CSV, column, values, cell)
                    .map_err(Failure::on_standard_output)
            }
            Some(Sink::File(file, style)) => {
                let _status = Status::of("writing");
                file.finish(|out| write_rows(out, style, column, values, cell))
            }
        }
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        self.summary.timings(&self.timings);
        self.profile.iter().for_each(|kernels| self.summary.profile(kernels));
        let out: &mut dyn io::Write =
            if self.rows_take_standard_output { &mut io::stderr() } else { &mut io::stdout() };
        self.summary.print(out, self.as_json).map_err(Failure::on_standard_output)
    }
}
