//! The one way into the engine: without the GIL, open to Ctrl-C, and with nothing but exceptions
//! coming out.

use crate::errors::{Failure, exception, warn};
use crate::interrupt;
use pyo3::prelude::*;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether the engine may have threads or devices, in this process or in one that it was forked from.
static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static HAS_LOST_ITS_THREADS: AtomicBool = AtomicBool::new(false);

/// Python calls it in a forked child.
#[pyfunction]
pub fn note_fork() {
    HAS_LOST_ITS_THREADS.store(HAS_STARTED.load(Relaxed), Relaxed);
}

thread_local! {
    /// What the engine has logged during this thread's call.
    static WARNINGS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("semira")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

pub fn collect_warnings() {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

pub fn call<R: Send>(py: Python, work: impl FnOnce() -> semira::Result<R> + Send) -> PyResult<R> {
    call_on(py, u64::MAX, work)
}

/// For work that makes a few passes over this many entries, and so may be known to be brief.
pub fn call_on<R: Send>(
    py: Python,
    entries: u64,
    work: impl FnOnce() -> semira::Result<R> + Send,
) -> PyResult<R> {
    // The slowest such work is a transpose, which takes two cores half a second for this many.
    // Watching for Ctrl-C takes three system calls, which can cost more than a GPU's operation.
    const MOST_ENTRIES_UNWATCHED: u64 = 1 << 25;

    let mut work = Some(work);
    let mut result = None;
    call_erased(py, entries <= MOST_ENTRIES_UNWATCHED, &mut || {
        result = work.take().map(|work| work()).transpose()?;
        Ok(())
    })?;
    Ok(result.expect("the work has succeeded"))
}

/// It is not generic, so that it is compiled once.
fn call_erased(
    py: Python,
    is_brief: bool,
    work: &mut (dyn FnMut() -> semira::Result<()> + Send),
) -> PyResult<()> {
    if HAS_LOST_ITS_THREADS.load(Relaxed) {
        return Err(exception(
            py,
            "ForkError",
            "this process was forked from one that had used semira, whose threads and devices do not \
             survive that; start it with multiprocessing's \"spawn\" method",
        ));
    }
    HAS_STARTED.store(true, Relaxed);
    let watch = if is_brief { interrupt::Watch::NONE } else { interrupt::Watch::start(py)? };
    let outcome = py.detach(|| catch_unwind(AssertUnwindSafe(|| watch.run(work))));
    drop(watch);
    let warnings = WARNINGS.take();
    py.check_signals()?;
    warnings.iter().try_for_each(|text| warn(py, text))?;
    match outcome {
        Ok(result) => Ok(result.map_err(Failure)?),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let cause = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(exception(py, "InternalError", &format!("this is a fault in semira: {cause}")))
        }
    }
}

/// No input is known to make the engine panic.
#[pyfunction]
pub fn panic_for_a_test(py: Python) -> PyResult<()> {
    call(py, || std::panic::resume_unwind(Box::new("it was asked for")))
}
