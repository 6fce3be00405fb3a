//! Running a program on several processes that share its graphs. It needs the feature `mpi`.
//!
//! ```no_run
//! use semira::distributed::{self, mpi};
//!
//! let universe = mpi::initialize().expect("MPI starts only once");
//! distributed::run(&universe.world(), |processes| {
//!     let graph = semira::datasets::load("kron:24")?;
//!     let ranks = semira::pagerank(&graph)?;
//!     if processes.is_first() {
//!         println!("{:?}", ranks.top(3));
//!     }
//!     Ok::<(), semira::Error>(())
//! })?;
//! # Ok::<(), semira::Error>(())
//! ```
//!
//! `docs/scale.md` says what runs this way, and what it costs.

use super::Group;
use super::link::Link;
use crate::{Error, Result};
use mpi::traits::Communicator;
use std::fmt::{self, Display};
use std::hash::Hash;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::time::Duration;

pub use super::group::Traffic;
/// The version that [`run`] takes a communicator of.
pub use mpi;

/// The processes of a [`run`].
pub struct Processes(Rc<Group>);

impl Processes {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.0.count
    }

    /// Whether this is the one of rank 0, which by custom prints and writes.
    pub fn is_first(&self) -> bool {
        self.0.is_first()
    }

    /// Calls `work`, and reports the most that any process sent meanwhile, and the longest that any
    /// waited. All must call it.
    pub fn profile<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Traffic)> {
        let most = |own| Result::Ok(self.0.meet("a profile", own)?.into_iter().fold(0, u64::max));
        // They start together.
        most(0)?;
        let before = self.0.traffic();
        let result = work()?;
        let after = self.0.traffic();
        let bytes_sent = most(after.bytes_sent - before.bytes_sent)?;
        let waiting = most((after.waiting - before.waiting).as_nanos() as u64)?;
        Ok((result, Traffic { bytes_sent, waiting: Duration::from_nanos(waiting) }))
    }

    /// Checks that all have the same value. `what` names it in the plural, as "arguments". All must
    /// call it.
    ///
    /// # Errors
    /// [`Error::Processes`], on all of them.
    pub fn check_same(&self, what: &str, value: &impl Hash) -> Result<()> {
        self.0.check_same(what, value)
    }
}

impl fmt::Debug for Processes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Processes({} of {})", self.0.own, self.0.count)
    }
}

/// Calls `work`, as every process of the communicator must.
///
/// A graph that `work` reads or generates is shared: each process holds some of its rows. Vectors and
/// answers are whole on each. So all must make the same calls on such a graph, in the same order, on
/// this thread. The graph is of no use once the run has ended.
///
/// Processes on one host share out its GPUs. Unless rayon's global pool has started, or
/// `RAYON_NUM_THREADS` is set, that pool gets this process's share of the cores.
///
/// # Errors
/// If `work` fails or panics on one process, each other gets [`Error::Processes`] with that message.
pub fn run<R, E: From<Error> + Display>(
    communicator: &impl Communicator,
    work: impl FnOnce(&Processes) -> Result<R, E>,
) -> Result<R, E> {
    let on_host = communicator.split_shared(communicator.rank());
    take_share_of_cores(&on_host);
    let group = Group::new(
        Box::new(communicator.duplicate()),
        communicator.rank() as usize,
        communicator.size() as usize,
        on_host.rank() as usize,
    );
    group.check_same("versions of semira", env!("CARGO_PKG_VERSION"))?;
    let processes = Processes(group.clone());
    match group.during(|| catch_unwind(AssertUnwindSafe(|| work(&processes)))) {
        Ok(Ok(result)) => Ok(group.finish(None).map(|()| result)?),
        // This process knows why the run ends, so it has no use for the others' answer.
        Ok(Err(error)) => {
            let _ = group.finish(Some(&error.to_string()));
            Err(error)
        }
        Err(panic) => {
            let _ = group.finish(Some("it has panicked"));
            resume_unwind(panic)
        }
    }
}

/// A launcher may have bound the processes to some of the cores each. Those with the same share them.
fn take_share_of_cores(on_host: &impl Link) {
    let own = [first_core(), 0, 0];
    let rivals = on_host.greet(own).into_iter().filter(|&theirs| theirs == own).count();
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    if std::env::var_os("RAYON_NUM_THREADS").is_none() {
        // It fails only if the pool has started, which is then the caller's choice.
        let _ = rayon::ThreadPoolBuilder::new().num_threads((cores / rivals).max(1)).build_global();
    }
}

#[cfg(target_os = "linux")]
fn first_core() -> u64 {
    // SAFETY: zeros are an empty set, the size is the set's, and each core is within it.
    unsafe {
        let mut cores: libc::cpu_set_t = std::mem::zeroed();
        libc::sched_getaffinity(0, size_of_val(&cores), &mut cores);
        (0..libc::CPU_SETSIZE as u64)
            .find(|&core| libc::CPU_ISSET(core as usize, &cores))
            .unwrap_or(0)
    }
}

#[cfg(not(target_os = "linux"))]
fn first_core() -> u64 {
    0
}
