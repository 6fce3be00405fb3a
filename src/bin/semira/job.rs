//! The stages that every command on a graph goes through, timed.

use crate::arguments::Run;
use crate::failure::Failure;
use crate::input::Input;
use crate::output::{Destination, Sink, Style, write_rows};
use crate::progress::Status;
use crate::runs::Runs;
use crate::summary::Summary;
use crate::{reading, screen};
use semira::analysis::{Prepared, Table};
use semira::{Graph, KernelTime, datasets};
use std::io;
use std::time::{Duration, Instant};

pub struct Job {
    pub summary: Summary,
    sink: Option<Sink>,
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
    pub fn load(
        input: &Input,
        destination: Option<&Destination>,
    ) -> Result<(Self, Graph), Failure> {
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

    pub fn note_fallback(&mut self, cause: &semira::Error) {
        screen::say("notice", format!("{cause}; using the CPU instead"));
        self.summary.field("fallback", cause.to_string());
    }

    pub fn answer<'g, A>(
        &mut self,
        run: &Run,
        prepare: impl FnOnce() -> semira::Result<Prepared<'g, A>>,
    ) -> Result<A, Failure> {
        semira::set_device_memory_limit(run.memory_limit.map(|size| size.0));
        let status = Status::of("preparing");
        let (query, mut prepare) = timed(prepare)?;
        let name_the_device = || status.set(format!("computing on {}", query.context().name()));
        let mut runs = Runs::of(|| timed(|| status.gauge.run(|| query.compute())));
        if !query.context().is_cpu() {
            name_the_device();
            prepare += runs.warm_up()?;
        }
        let early_cause = query.fallback_cause().inspect(|cause| self.note_fallback(cause));
        name_the_device();
        let (computed, median) = runs.repeat(run.repeat.get(), |done| {
            status.set(format!("computing, {done} of {} runs done", run.repeat));
        })?;
        let (answer, fetch) = timed(|| computed.fetch())?;
        self.timings.extend([("prepare", prepare), ("compute", median), ("fetch", fetch)]);

        if let (None, Some(cause)) = (early_cause, query.fallback_cause()) {
            self.note_fallback(cause);
        }
        let context = query.context();
        if run.profile {
            self.profile = Some(context.profile(|| query.compute())?.1);
        }
        self.summary.device(&context);
        Ok(answer)
    }

    /// Writes the rows, if that was asked for.
    pub fn write(&mut self, table: &Table) -> Result<(), Failure> {
        match self.sink.take() {
            None => Ok(()),
            Some(Sink::StandardOutput) => {
                write_rows(&mut self.take_standard_output(), Style::CSV, table)
                    .map_err(Failure::on_standard_output)
            }
            Some(Sink::File(file, style)) => {
                let _status = Status::of("writing");
                file.finish(|out| write_rows(out, style, table))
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
