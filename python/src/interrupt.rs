//! Stopping a call at Ctrl-C.
//!
//! Python's own handler only sets a flag, which nothing reads until the call returns. Handing the work to
//! another thread would cost a short call more than it takes. So for the length of a call, a handler of
//! ours cancels the work and then calls Python's.

use pyo3::prelude::*;
use semira::Cancellation;
use std::cell::Cell;

/// Only Python's main thread has one that does anything.
pub struct Watch(Option<handler::Installed>);

thread_local! {
    static IS_MAIN: Cell<Option<bool>> = const { Cell::new(None) };
}

fn is_main_thread(py: Python) -> PyResult<bool> {
    if let Some(known) = IS_MAIN.get() {
        return Ok(known);
    }
    let threading = py.import("threading")?;
    let main = threading.call_method0("main_thread")?.getattr("ident")?;
    let is_main = main.eq(threading.call_method0("get_ident")?)?;
    IS_MAIN.set(Some(is_main));
    Ok(is_main)
}

impl Watch {
    pub const NONE: Self = Self(None);

    pub fn start(py: Python) -> PyResult<Self> {
        let watch = Self(if is_main_thread(py)? { handler::Installed::new() } else { None });
        // One may have come just before.
        py.check_signals().map(|()| watch)
    }

    pub fn run<R>(&self, work: impl FnOnce() -> R) -> R {
        match &self.0 {
            Some(installed) => installed.cancellation.run(work),
            None => work(),
        }
    }
}

#[cfg(unix)]
mod handler {
    use super::Cancellation;
    use libc::{SA_SIGINFO, SIG_DFL, SIG_IGN, SIGINT, c_int, c_void, sigaction, siginfo_t};
    use std::mem::transmute;
    use std::ptr::null_mut;
    use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};

    /// None is ever freed, since a handler on another thread may still be using it.
    static CANCELLATION: AtomicPtr<Cancellation> = AtomicPtr::new(null_mut());
    static PYTHONS_HANDLER: AtomicUsize = AtomicUsize::new(0);
    /// A library such as Polars puts a handler of that type in front of Python's.
    static TAKES_DETAILS: AtomicBool = AtomicBool::new(false);

    type Detailed = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

    extern "C" fn on_interrupt(signal: c_int, details: *mut siginfo_t, context: *mut c_void) {
        // SAFETY: the statics were set before this was installed, and give the handler's type.
        // Cancelling is one atomic store, which a handler may do.
        unsafe {
            match (PYTHONS_HANDLER.load(SeqCst), TAKES_DETAILS.load(SeqCst)) {
                (handler, true) => transmute::<usize, Detailed>(handler)(signal, details, context),
                (handler, false) => transmute::<usize, extern "C" fn(c_int)>(handler)(signal),
            }
            (*CANCELLATION.load(SeqCst)).cancel();
        }
    }

    fn unused_cancellation() -> &'static Cancellation {
        // SAFETY: it is null, or was leaked below.
        let last = unsafe { CANCELLATION.load(SeqCst).as_ref() };
        last.filter(|last| !last.is_cancelled()).unwrap_or_else(|| {
            let new = &*Box::leak(Box::<Cancellation>::default());
            CANCELLATION.store(std::ptr::from_ref(new).cast_mut(), SeqCst);
            new
        })
    }

    pub struct Installed {
        pub cancellation: &'static Cancellation,
        before: sigaction,
    }

    // SAFETY: other threads see only the cancellation. On some systems the rest has a pointer.
    unsafe impl Sync for Installed {}

    impl Installed {
        /// None if the signal is ignored, ends the process, or is already watched by an outer call.
        pub fn new() -> Option<Self> {
            let own = on_interrupt as Detailed as usize;
            // SAFETY: zeros are a valid `sigaction`, and the pointers are valid or null.
            unsafe {
                let mut before: sigaction = std::mem::zeroed();
                sigaction(SIGINT, null_mut(), &mut before);
                if [SIG_DFL, SIG_IGN, own].contains(&before.sa_sigaction) {
                    return None;
                }
                let cancellation = unused_cancellation();
                PYTHONS_HANDLER.store(before.sa_sigaction, SeqCst);
                TAKES_DETAILS.store(before.sa_flags & SA_SIGINFO != 0, SeqCst);
                let mut during = before;
                during.sa_flags |= SA_SIGINFO;
                during.sa_sigaction = own;
                sigaction(SIGINT, &during, null_mut());
                Some(Self { cancellation, before })
            }
        }
    }

    impl Drop for Installed {
        fn drop(&mut self) {
            // SAFETY: this puts back what the system gave.
            unsafe { sigaction(SIGINT, &self.before, null_mut()) };
        }
    }
}

#[cfg(not(unix))]
mod handler {
    pub struct Installed {
        pub cancellation: &'static super::Cancellation,
    }

    impl Installed {
        pub fn new() -> Option<Self> {
            None
        }
    }
}
