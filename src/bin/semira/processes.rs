//! Running a command on the processes that `mpirun` has started. The first prints and writes.

use super::failure::Failure;
use super::summary::Summary;
use semira::analysis::{Algorithm, Settings};
use std::ffi::OsString;
use std::num::NonZeroU16;

#[cfg(feature = "mpi")]
pub use with_mpi::{Processes, launch};
#[cfg(not(feature = "mpi"))]
pub use without_mpi::{Processes, launch};

/// Refuses an algorithm that would fail only once the graph is loaded.
pub fn check(algorithm: &dyn Algorithm, settings: &Settings) -> Result<(), Failure> {
    if algorithm.runs_distributed(settings) {
        return Ok(());
    }
    let name = algorithm.description().name;
    let how =
        if algorithm.runs_distributed(&Settings::default()) { " with these options" } else { "" };
    Err(Failure::WrongCall(format!("{name} does not run with --distributed{how}")))
}

#[cfg(feature = "mpi")]
mod with_mpi {
    use super::super::{job, screen};
    use super::*;
    use semira::distributed::{self, mpi};
    use std::time::Duration;

    pub use distributed::Processes;

    /// Gives the exit status.
    pub fn launch(
        words: &[OsString],
        threads: Option<NonZeroU16>,
        command: impl FnOnce(&Processes) -> Result<(), Failure>,
    ) -> u8 {
        let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Funneled) else {
            return Failure::report(Err(Failure::Impossible("MPI has already started".into())));
        };
        if mpi::traits::Communicator::rank(&universe.world()) > 0 {
            screen::stay_silent();
        }
        // This comes first, since a run that finds no threads starts its own share of them.
        let threads = threads.map_or(Ok(()), |count| job::start_threads(Some(count)));
        let outcome = distributed::run(&universe.world(), |processes| {
            threads?;
            processes.check_same("arguments", &&words[1..])?;
            command(processes)
        });
        // The launcher ends all processes once one has failed, so the message goes before MPI ends.
        Failure::report(outcome)
    }

    impl Summary {
        pub fn processes(&mut self, processes: &Processes) {
            let count = processes.count();
            let threads = rayon::current_num_threads();
            self.line("processes", format!("{count}, of which the first has {threads} threads"));
            self.field("processes", count).field("threads", threads);
        }

        /// Calls `work`, and adds what it has cost in messages.
        pub fn traffic_of<R>(
            &mut self,
            processes: &Processes,
            work: impl FnOnce() -> semira::Result<R>,
        ) -> semira::Result<R> {
            let (result, traffic) = processes.profile(work)?;
            let bytes = traffic.bytes_sent;
            let waiting = traffic.waiting.div_duration_f64(Duration::from_millis(1));
            let size = bytesize::ByteSize(bytes);
            self.line(
                "traffic",
                format!("a process sent up to {size}, and waited up to {waiting:.3} ms"),
            );
            self.field("bytes_sent", bytes).field("waiting_ms", waiting);
            Ok(result)
        }
    }
}

#[cfg(not(feature = "mpi"))]
mod without_mpi {
    use super::*;

    pub enum Processes {}

    pub fn launch(
        _: &[OsString],
        _: Option<NonZeroU16>,
        _: impl FnOnce(&Processes) -> Result<(), Failure>,
    ) -> u8 {
        Failure::report(Err(Failure::WrongCall(
            "this build has no MPI; for --distributed, install an MPI library and libclang, and then run \
             `cargo install --path . --features mpi` in semira's source"
                .into(),
        )))
    }

    impl Summary {
        pub fn processes(&mut self, processes: &Processes) {
            match *processes {}
        }

        pub fn traffic_of<R>(
            &mut self,
            processes: &Processes,
            _: impl FnOnce() -> semira::Result<R>,
        ) -> semira::Result<R> {
            match *processes {}
        }
    }
}
