//! The Rust side of `shim.c`.

use crate::folder::Folder;
use crate::process::in_own_process;
use crate::setting::{self, Outcome};
use semira::interop::opencl3::command_queue::CommandQueue;
use semira::interop::opencl3::context::Context as ClContext;
use semira::interop::opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use semira::{Context, Result};
use std::ffi::{CStr, CString, c_int, c_long};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

const PATH_VARIABLE: &str = "OPENCL_DYLIB_PATH";

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR"));
    let [source, library] = ["shim.c", "shim.so"].map(|name| folder.join(name));
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(&source, include_str!("shim.c")).unwrap();
    let mut cc = Command::new("cc");
    cc.args(["-shared", "-fPIC", "-Wall", "-Werror"]).arg(source);
    cc.args(["-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-o"]).arg(&library);
    assert!(cc.status().unwrap().success());
    library
});

pub fn load_in(command: &mut Command) -> &mut Command {
    command.env(PATH_VARIABLE, &*BUILT)
}

/// Runs a test behind the shim, on a device with these settings.
pub fn behind_shim(settings: &[(&str, &str)], body: impl FnOnce(&Context) -> Outcome) {
    let cache = tempfile::tempdir().unwrap();
    in_own_process(
        |command| {
            // Only a library that is loaded first can stand in front of the clock.
            load_in(command).env("LD_PRELOAD", &*BUILT);
            command.env("SEMIRA_CACHE", cache.path()).envs(settings.iter().copied())
        },
        || {
            let context = setting::opencl().ok_or("there is no OpenCL device")?;
            println!("OpenCL device: {}", context.name());
            body(&context)
        },
    );
}

/// A context on the same device that has no programs yet, and that ends when it is dropped.
pub fn fresh(like: &Context) -> Result<Context> {
    let mut devices = get_all_devices(CL_DEVICE_TYPE_ALL).unwrap().into_iter().map(Device::new);
    let device = devices.find(|device| device.name().unwrap().trim() == like.name()).unwrap();
    let context = ClContext::from_device(&device).unwrap();
    Context::from_opencl(&context, &CommandQueue::create_default(&context, 0).unwrap())
}

/// Makes each trial of a device's rate seem to take this long, from now on.
pub fn slow_down(seconds: c_int) {
    // SAFETY: `shim.c` declares it so.
    (unsafe { function::<extern "C" fn(c_int)>(c"shim_slow_down") })(seconds);
}

/// A folder in which the command runs behind the shim.
pub fn folder_with(settings: &[(&'static str, &str)]) -> Folder {
    let folder = Folder::empty().with(PATH_VARIABLE, &*BUILT).with("SEMIRA_CACHE", "cache");
    settings.iter().fold(folder, |folder, &(name, value)| folder.with(name, value))
}

/// # Safety
/// `F` must be the type of a pointer to that function.
unsafe fn function<F>(name: &CStr) -> F {
    let path = CString::new(std::env::var(PATH_VARIABLE).unwrap()).unwrap();
    // SAFETY: both strings end in a NUL, and the caller answers for the type.
    unsafe {
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD);
        assert!(!library.is_null(), "the shim is not loaded");
        std::mem::transmute_copy(&libc::dlsym(library, name.as_ptr()))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Allocation = 1,
    /// Queuing one, or waiting.
    Transfer,
    /// One that is accepted, and fails later.
    LostTransfer,
    Launch,
    /// Each step of building a program or of pinning memory. Every first try fails.
    Preparation,
}

#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub call: Call,
    /// How many go well first.
    pub after: c_int,
    pub times: c_int,
    pub code: c_int,
}

impl Fault {
    /// The result of `work`, and whether any call failed meanwhile.
    pub fn during<R>(self, work: impl FnOnce() -> R) -> (R, bool) {
        // SAFETY: `shim.c` declares them so.
        let (fail, fired): (extern "C" fn(c_int, c_int, c_int, c_int), extern "C" fn() -> c_int) =
            unsafe { (function(c"shim_fail"), function(c"shim_fired")) };
        fail(self.call as c_int, self.after, self.times, self.code);
        let outcome = (work(), fired() > 0);
        fail(0, 0, 0, 0);
        outcome
    }
}

/// The driver's objects that have not been released.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct Live {
    pub buffers: c_long,
    pub bytes: c_long,
    pub events: c_long,
    /// The sum of `CL_MEM_MAP_COUNT`, also over buffers that were released while mapped.
    pub mappings: c_long,
    pub programs: c_long,
    pub kernels: c_long,
}

impl Live {
    pub fn now() -> Self {
        let mut live = Self::default();
        // SAFETY: `shim.c` declares it so.
        (unsafe { function::<extern "C" fn(&mut Self)>(c"shim_live") })(&mut live);
        live
    }
}
