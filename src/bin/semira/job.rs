//! The stages that every command on a graph goes through, timed.

use super::arguments::Run;
use super::failure::Failure;
use super::input::Input;
use super::output::{Output, Sink, Style};
use super::processes::Processes;
use super::progress::Status;
use super::rows::{Spelling, write_rows};
use super::runs::Runs;
use super::summary::Summary;
use super::{reading, screen};
use semira::analysis::{Prepared, Table};
use semira::{Context, Device, Format, Graph, KernelTime, datasets};
use std::io;
use std::mem::take;
use std::num::NonZeroU16;
use std::panic::resume_unwind;
use std::thread;
use std::time::{Duration, Instant};

pub struct Job<'p> {
    processes: Option<&'p Processes>,
    pub summary: Summary,
    sink: Option<Sink>,
    guards_labels: bool,
    as_json: bool,
    rows_take_standard_output: bool,
    timings: Vec<(&'static str, Duration)>,
    /// From the end of loading until the device was open. It counts as preparing.
    wait_for_device: Duration,
    profile: Option<Vec<KernelTime>>,
}

fn timed<R>(work: impl FnOnce() -> semira::Result<R>) -> semira::Result<(R, Duration)> {
    let start = Instant::now();
    Ok((work()?, start.elapsed()))
}

/// Opening a GPU takes half a second, so one that is named opens beside other work.
fn while_opening<R>(
    device: &Device,
    work: impl FnOnce() -> semira::Result<R>,
) -> semira::Result<R> {
    if matches!(device, Device::Auto | Device::Cpu) {
        return work();
    }
    thread::scope(|scope| {
        // Without a thread to spare, the device opens when it is needed.
        let opening = thread::Builder::new().spawn_scoped(scope, || device.open());
        let result = work()?;
        if let Ok(opening) = opening {
            opening.join().unwrap_or_else(|panic| resume_unwind(panic))?;
        }
        Ok(result)
    })
}

/// Without a count, there is one for each core.
pub fn start_threads(count: Option<NonZeroU16>) -> Result<(), Failure> {
    let count = count.map_or(0, |count| count.get().into());
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).build_global();
    pool.map_err(|cause| Failure::Impossible(format!("cannot start the threads: {cause}")))
}

impl<'p> Job<'p> {
    pub fn load(
        input: &Input,
        output: &Output,
        needs_weights: bool,
        device: &Device,
    ) -> Result<(Self, Graph), Failure> {
        Self::load_among(None, input, output, needs_weights, device)
    }

    pub fn load_among(
        processes: Option<&'p Processes>,
        input: &Input,
        output: &Output,
        needs_weights: bool,
        device: &Device,
    ) -> Result<(Self, Graph), Failure> {
        if processes.is_some() && output.holds_the_graph() {
            return Err(Failure::WrongCall(
                "GraphML holds the graph, which no process has with --distributed".into(),
            ));
        }
        let sink = if screen::is_silent() { None } else { output.open(&input.graph)? };
        let needs_weights = needs_weights || output.holds_the_graph();
        if processes.is_none() {
            start_threads(input.threads)?;
        }
        // Which GPU is this process's is known only on this thread.
        let device = if processes.is_some() { &Device::Auto } else { device };
        let status = Status::of("loading");
        let mut options = input.read_options().on_progress(status.observer());
        if !needs_weights {
            options = options.skip_weights();
            for option in input.options_about_weights() {
                screen::say(
                    "warning",
                    format!("{option} changes nothing, since no weights are used"),
                );
            }
        }
        let ((graph, load), load_and_open) = timed(|| {
            while_opening(device, || timed(|| datasets::load_with(&input.graph, &options)))
        })?;
        drop(status);
        let is_snapshot =
            graph.read_report().is_some_and(|report| report.format == Format::Snapshot);
        if needs_weights && input.chooses_repeats() && is_snapshot && graph.merged_count() == 0 {
            screen::say(
                "warning",
                "--merge changes nothing, since a snapshot's repeats were merged when it was written",
            );
        }
        if output.holds_the_graph() {
            graph.weight_range()?;
        }
        let mut job = Self {
            processes,
            summary: Summary::default(),
            sink,
            guards_labels: !output.exact_labels,
            as_json: input.json,
            rows_take_standard_output: false,
            timings: vec![("load", load)],
            wait_for_device: load_and_open - load,
            profile: None,
        };
        reading::outline(&mut job.summary, &input.graph, &graph);
        processes.into_iter().for_each(|processes| job.summary.processes(processes));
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
    ) -> Result<(A, Context), Failure> {
        semira::set_device_memory_limit(run.memory_limit.map(|size| size.0));
        let status = Status::of("preparing");
        let (query, mut prepare) = timed(prepare)?;
        prepare += take(&mut self.wait_for_device);
        let name_the_device = || status.set(format!("computing on {}", query.context().name()));
        let first_context = query.context();
        let compiled_before = first_context.activity().compiling;
        let mut runs = Runs::of(|| timed(|| status.gauge.run(|| query.compute())));
        // Whoever repeats a query wants its time, and anybody else wants its answer soon.
        let warms_up = run.repeat.get() > 1 && !first_context.is_cpu();
        if warms_up {
            name_the_device();
            prepare += match self.processes {
                // Each must make as many runs as the others, however long its own first one took.
                Some(_) => timed(|| query.compute())?.1,
                None => runs.warm_up()?,
            };
        }
        let early_cause = query.fallback_cause().inspect(|cause| self.note_fallback(cause));
        name_the_device();
        let (computed, mut median) = runs.repeat(run.repeat.get(), |done| {
            status.set(format!("computing, {done} of {} runs done", run.repeat));
        })?;
        if !warms_up {
            let compiling = (first_context.activity().compiling - compiled_before).min(median);
            prepare += compiling;
            median -= compiling;
        }
        let (answer, fetch) = timed(|| computed.fetch())?;
        for (stage, time) in [("prepare", prepare), ("compute", median), ("fetch", fetch)] {
            match self.timings.iter_mut().find(|(known, _)| *known == stage) {
                Some((_, total)) => *total += time,
                None => self.timings.push((stage, time)),
            }
        }

        if let (None, Some(cause)) = (early_cause, query.fallback_cause()) {
            self.note_fallback(cause);
        }
        let context = query.context();
        if run.profile {
            let profile = || context.profile(|| query.compute());
            let (_, kernels) = match self.processes {
                Some(processes) => self.summary.traffic_of(processes, profile)?,
                None => profile()?,
            };
            self.profile.get_or_insert_default().extend(kernels);
        }
        Ok((answer, context))
    }

    /// Says what the weights are. A rule for repeats matters most where weights are amounts.
    pub fn note_weights(&mut self, input: &Input, graph: &Graph, are_amounts: bool) {
        reading::weights(&mut self.summary, graph);
        let merged = graph.merged_count();
        if are_amounts && merged > 0 && !input.chooses_repeats() {
            self.summary.hint(format!("{merged} repeats were merged, and each edge kept its least weight; --merge sum adds them"));
        }
    }

    /// Writes the rows, if that was asked for.
    pub fn write(&mut self, graph: &Graph, table: Table) -> Result<(), Failure> {
        let guards = self.guards_labels;
        let guarded = match self.sink.take() {
            None => 0,
            Some(Sink::StandardOutput) => write_rows(
                &mut self.take_standard_output(),
                Spelling::CSV,
                guards,
                &table.with_sides(),
            )
            .map_err(Failure::on_standard_output)?,
            Some(Sink::File(file, style)) => {
                let _status = Status::of("writing");
                file.finish(|out| match style {
                    Style::Text(spelling) => write_rows(out, spelling, guards, &table.with_sides())
                        .map_err(|cause| semira::Error::Write { path: None, cause }),
                    Style::Graphml => table.write_graphml(graph, out).map(|()| 0),
                    #[cfg(feature = "arrow")]
                    Style::Parquet => table.write_parquet(out).map(|()| 0),
                    #[cfg(feature = "arrow")]
                    Style::Arrow => table.write_arrow(out).map(|()| 0),
                })?
            }
        };
        if guarded > 0 {
            self.summary.field("labels_guarded", guarded).hint(format!(
                "{guarded} cells got a leading ' so that a spreadsheet does not run them, and no longer \
                 match the input; --exact-labels turns that off"
            ));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), Failure> {
        if screen::is_silent() {
            return Ok(());
        }
        self.summary.timings(&self.timings);
        self.profile.iter().for_each(|kernels| self.summary.profile(kernels));
        let out: &mut dyn io::Write =
            if self.rows_take_standard_output { &mut io::stderr() } else { &mut io::stdout() };
        self.summary.print(out, self.as_json).map_err(Failure::on_standard_output)
    }
}
