//! Stopping a computation from another thread.

use crate::{Error, Result};
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A switch that stops the computations that [`run`](Self::run) under it. Clones share it.
///
/// ```
/// use semira::algorithms::{PageRankOptions, pagerank_with};
/// use semira::{Cancellation, Device, Error, datasets};
///
/// let (graph, cancellation) = (datasets::load("karate")?, Cancellation::new());
/// let endless = PageRankOptions::default().device(Device::Cpu).iterations(u32::MAX);
/// let outcome = std::thread::scope(|scope| {
///     scope.spawn(|| cancellation.cancel());
///     cancellation.run(|| pagerank_with(&graph, &endless))
/// });
/// assert!(matches!(outcome, Err(Error::Cancelled)));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// A switch that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels, for good.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }

    /// Calls `work`. Once this is cancelled, the algorithms and operations that it calls on this
    /// thread fail with [`Error::Cancelled`]. A kernel that is already queued runs to its end.
    ///
    /// Graphs, operands and contexts stay usable. A vector that was being written has unspecified
    /// entries.
    ///
    /// A task on another thread needs a `run` of its own. Put it inside each of rayon's tasks and
    /// not around them, since a thread that waits for those may take up unrelated ones.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        let mut watch = Watch::current();
        watch.0.push(self.clone());
        watch.during(work)
    }
}

/// The cancellations that a thread runs under. A task on another thread needs a copy.
#[derive(Clone)]
pub(crate) struct Watch(Vec<Cancellation>);

thread_local! {
    static CURRENT: RefCell<Watch> = const { RefCell::new(Watch(Vec::new())) };
}

impl Watch {
    pub fn current() -> Self {
        CURRENT.try_with(|watch| watch.borrow().clone()).unwrap_or(Self(Vec::new()))
    }

    pub fn check(&self) -> Result<()> {
        if self.0.iter().any(Cancellation::is_cancelled) { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn during<R>(self, work: impl FnOnce() -> R) -> R {
        struct Outer(Watch);
        impl Drop for Outer {
            fn drop(&mut self) {
                CURRENT.with_borrow_mut(|watch| std::mem::swap(watch, &mut self.0));
            }
        }
        let _outer = Outer(CURRENT.replace(self));
        work()
    }
}

pub(crate) fn check() -> Result<()> {
    CURRENT.try_with(|watch| watch.borrow().check()).unwrap_or(Ok(()))
}

/// For work that waits inside rayon, where this thread may pick up somebody else's query.
pub(crate) fn unwatched<R>(work: impl FnOnce() -> R) -> R {
    Watch(Vec::new()).during(work)
}
