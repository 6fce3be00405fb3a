//! Watching how far a long computation has come.

use crate::host::lock;
use std::cell::RefCell;
use std::sync::{Arc, Mutex};

/// Shows the progress of the computations that [`run`](Self::run) under it. Clones share it, so
/// another thread can read it meanwhile.
///
/// ```
/// use semira::analysis::Gauge;
///
/// let graph = semira::datasets::load("karate")?;
/// let gauge = Gauge::new();
/// gauge.run(|| semira::closeness(&graph))?;
/// assert_eq!(gauge.reading(), Some((34, 34)));
/// # Ok::<(), semira::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Gauge(Arc<Mutex<Option<(u64, u64)>>>);

thread_local! {
    static CURRENT: RefCell<Option<Gauge>> = const { RefCell::new(None) };
}

impl Gauge {
    /// A gauge without a reading.
    pub fn new() -> Self {
        Self::default()
    }

    /// The steps that the latest [`Task`] has done, and those that it has in all. An algorithm that
    /// takes only a few passes over the graph starts none.
    pub fn reading(&self) -> Option<(u64, u64)> {
        *lock(&self.0)
    }

    /// Calls `work`. The tasks that it starts on this thread report here.
    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        struct Outer(Option<Gauge>);
        impl Drop for Outer {
            fn drop(&mut self) {
                CURRENT.set(self.0.take());
            }
        }
        let _outer = Outer(CURRENT.replace(Some(self.clone())));
        work()
    }
}

/// Long work, which an algorithm counts off for whoever watches a [`Gauge`].
#[derive(Debug)]
pub struct Task(Option<Gauge>);

impl Task {
    /// Starts work of this many steps, such as one for each source of a search.
    pub fn of(steps: usize) -> Self {
        let gauge = CURRENT.with_borrow(Clone::clone);
        if let Some(gauge) = &gauge {
            *lock(&gauge.0) = Some((0, steps as u64));
        }
        Self(gauge)
    }

    /// Counts some steps as done. Any thread may.
    pub fn advance(&self, steps: usize) {
        if let Some(gauge) = &self.0
            && let Some((done, all)) = &mut *lock(&gauge.0)
        {
            *done = (*done + steps as u64).min(*all);
        }
    }
}
