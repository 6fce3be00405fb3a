//! Running one job on several of rayon's threads, with the caller as the first.
//!
//! A search takes thousands of steps of a few microseconds, and waking a thread takes longer than
//! that. So a helper waits a moment for the caller's next job before it goes back to the pool.

use super::lock;
use std::any::Any;
use std::cell::{RefCell, UnsafeCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const LINGER: Duration = Duration::from_micros(200);

/// The state counts the helpers inside a job in the bits below this one, and the jobs above it.
const OPEN: u64 = 1 << 24;

type Job<'a> = dyn Fn(usize) + Sync + 'a;

struct Crew {
    state: AtomicU64,
    job: UnsafeCell<*const Job<'static>>,
    seats_wanted: AtomicUsize,
    /// For each seat, whether a helper has it or is queued for it.
    manned: Box<[AtomicBool]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

// SAFETY: the job is `Sync`. Its cell is written only while the crew is closed with nobody inside,
// and read only by a helper that entered while it was open.
unsafe impl Sync for Crew {}
// SAFETY: as above.
unsafe impl Send for Crew {}

thread_local! {
    /// A job that starts another needs a second crew.
    static IDLE: RefCell<Vec<Arc<Crew>>> = const { RefCell::new(Vec::new()) };
}

/// Calls `job(0)` on this thread, and `job(seat)` on whichever helpers arrive before that returns.
/// None need arrive, so a busy pool slows a job but never blocks it.
pub fn run(seats: usize, job: &Job) {
    if seats <= 1 {
        return job(0);
    }
    let crew = IDLE.try_with(|idle| idle.borrow_mut().pop()).ok().flatten();
    let crew = crew.unwrap_or_else(Crew::new);
    // SAFETY: the crew is this thread's alone and closed. The job outlives its use, since nothing
    // below returns or unwinds before every helper has left.
    unsafe { *crew.job.get() = std::mem::transmute::<*const Job, *const Job<'static>>(job) };
    crew.seats_wanted.store(seats, Relaxed);
    // Above `OPEN` the state is even while closed and odd while open. Opening adds three and closing
    // takes one away, so that every job has a number of its own.
    crew.state.fetch_add(3 * OPEN, SeqCst);
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        crew.send_for_helpers(0);
        job(0);
    }));
    crew.state.fetch_sub(OPEN, SeqCst);
    while !wait_until(|| crew.state.load(Acquire).is_multiple_of(OPEN)) {
        std::thread::sleep(LINGER / 4);
    }
    let helpers_panic = lock(&crew.panic).take();
    let _ = IDLE.try_with(|idle| idle.borrow_mut().push(crew));
    if let Some(panic) = outcome.err().or(helpers_panic) {
        resume_unwind(panic);
    }
}

/// Gives up after [`LINGER`]. It yields, since the thread that it waits for may need this core.
fn wait_until(condition: impl Fn() -> bool) -> bool {
    const SPINS_BETWEEN_LOOKS_AT_THE_CLOCK: usize = 256;

    let mut start = None;
    loop {
        for _ in 0..SPINS_BETWEEN_LOOKS_AT_THE_CLOCK {
            if condition() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > LINGER {
            return false;
        }
        std::thread::yield_now();
    }
}

impl Crew {
    fn new() -> Arc<Self> {
        fn nothing(_: usize) {}
        Arc::new(Self {
            state: AtomicU64::new(0),
            job: UnsafeCell::new(&nothing),
            seats_wanted: AtomicUsize::new(0),
            manned: (0..rayon::current_num_threads()).map(|_| AtomicBool::new(false)).collect(),
            panic: Mutex::new(None),
        })
    }

    fn take_seat(&self, seat: usize) -> bool {
        !self.manned[seat].load(SeqCst) && !self.manned[seat].swap(true, SeqCst)
    }

    /// Waking a thread takes long, so each seat wakes only two, and those wake the others.
    fn send_for_helpers(self: &Arc<Self>, sender: usize) {
        let seats = self.seats_wanted.load(Relaxed).min(self.manned.len());
        for seat in (2 * sender + 1..=2 * sender + 2).filter(|&seat| seat < seats) {
            if self.take_seat(seat) {
                let crew = self.clone();
                rayon::spawn(move || crew.help(seat));
            }
        }
    }

    fn help(self: &Arc<Self>, seat: usize) {
        let mut last_job = 0;
        loop {
            let is_wanted = || {
                let job = self.state.load(SeqCst) / OPEN;
                job % 2 == 1 && job != last_job && seat < self.seats_wanted.load(Relaxed)
            };
            if !wait_until(is_wanted) {
                self.manned[seat].store(false, SeqCst);
                // A job that opened just now has seen this seat manned, and sent for nobody.
                if !(is_wanted() && self.take_seat(seat)) {
                    return;
                }
            }
            self.send_for_helpers(seat);
            last_job = self.state.fetch_add(1, SeqCst) / OPEN;
            if last_job % 2 == 1 {
                // SAFETY: the crew was open on entry, so the job stays valid until this leaves.
                let job = unsafe { &**self.job.get() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| job(seat))) {
                    *lock(&self.panic) = Some(panic);
                }
            }
            self.state.fetch_sub(1, SeqCst);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_a_pool(test: impl FnOnce() + Send) {
        rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(test);
    }

    /// Holds the caller in the job until a helper has come.
    fn with_a_helper(helper: impl Fn() + Sync) {
        let has_come = AtomicBool::new(false);
        run(4, &|seat| match seat {
            0 => while !wait_until(|| has_come.load(SeqCst)) {},
            _ => {
                has_come.store(true, SeqCst);
                helper();
            }
        });
    }

    #[test]
    fn a_job_ends_only_when_its_helpers_have() {
        in_a_pool(|| {
            // The pauses let helpers leave at about the time when the next job opens.
            for pause in (0..400).map(Duration::from_micros) {
                let entered = AtomicUsize::new(0);
                let left = AtomicUsize::new(0);
                with_a_helper(|| {
                    entered.fetch_add(1, SeqCst);
                    std::thread::sleep(pause);
                    left.fetch_add(1, SeqCst);
                });
                assert_eq!(entered.into_inner(), left.into_inner());
                std::thread::sleep(pause);
            }
        });
    }

    #[test]
    fn a_helpers_panic_reaches_the_caller_and_spares_the_crew() {
        in_a_pool(|| {
            let panic = catch_unwind(|| with_a_helper(|| resume_unwind(Box::new(7)))).unwrap_err();
            assert_eq!(panic.downcast_ref(), Some(&7));
            with_a_helper(|| {});
        });
    }
}
