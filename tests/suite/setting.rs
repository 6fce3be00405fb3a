//! The devices and the data that tests run on.

use semira::{Context, Device, DeviceInfo, DeviceKind};
use std::env;
use std::error::Error;
use std::io::Write;
use std::path::PathBuf;

pub type Outcome = Result<(), Box<dyn Error>>;

/// Unlike `eprintln!`, this is seen when a test passes.
fn say(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

fn skip(reason: &str) {
    assert!(env::var_os("SEMIRA_TEST_REQUIRE_ALL").is_none(), "{reason}");
    say_skipped(reason);
}

fn say_skipped(reason: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    say(&format!("skipped {test}: {reason}"));
}

fn opencl_name() -> String {
    env::var("SEMIRA_TEST_DEVICE").unwrap_or("opencl".into())
}

pub fn opencl() -> Option<Context> {
    static ANNOUNCED: std::sync::Once = std::sync::Once::new();
    match opencl_name().parse::<Device>().unwrap().open() {
        Ok(context) => {
            // opencl3 passes over a library that it cannot load, such as `tests/stress/shim.c`.
            if let Ok(group) = env::var("SHIM_GROUP") {
                assert_eq!(context.info().unwrap().largest_group.to_string(), group);
            }
            ANNOUNCED.call_once(|| say(&format!("OpenCL device: {}", context.name())));
            Some(context)
        }
        Err(error @ semira::Error::NoSuchDevice { .. }) => {
            skip(&error.to_string());
            None
        }
        Err(error) => panic!("{error}"),
    }
}

/// The OpenCL device's name, if `command` finds it. Once a process has listed the drivers, its
/// children may see fewer, so this one must not look itself.
#[allow(dead_code, reason = "the tests of the command use it")]
pub fn opencl_for(command: &str) -> Option<String> {
    let arguments = ["info", "karate", "--device", &opencl_name()];
    let output = std::process::Command::new(command).args(arguments).output().unwrap();
    let complaint = String::from_utf8_lossy(&output.stderr);
    if complaint.contains("no such device") {
        skip(&complaint);
        return None;
    }
    Some(opencl_name())
}

/// A folder of published data.
pub fn data(name: &str) -> Option<PathBuf> {
    let folder = env::var_os("SEMIRA_TEST_DATA").map(|data| PathBuf::from(data).join(name));
    if folder.is_none() {
        skip("SEMIRA_TEST_DATA does not name the folder with the published data");
    }
    folder
}

/// Whether an error names a feature that its device does lack.
pub fn is_fair_refusal(error: &(dyn Error + 'static)) -> bool {
    let Some(semira::Error::Unsupported { device, feature }) = error.downcast_ref() else {
        return false;
    };
    let lacks_it = |info: &DeviceInfo| *feature == "f64" && !info.supports_f64;
    semira::devices().iter().any(|info| info.name == *device && lacks_it(info))
}

/// The result, unless the device has fairly refused to give one.
pub fn if_supported<T>(
    outcome: Result<T, impl Into<Box<dyn Error>>>,
) -> Result<Option<T>, Box<dyn Error>> {
    match outcome.map_err(Into::into) {
        Err(error) if is_fair_refusal(&*error) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The OpenCL device, for tests that compile hundreds of programs between them. Where that
/// [`compiles_slowly`], they must be asked for.
pub fn opencl_if_asked() -> Option<Context> {
    let context = opencl()?;
    let is_asked =
        !compiles_slowly(&context) || env::var_os("SEMIRA_TEST_EVERY_ALGORITHM").is_some();
    if !is_asked {
        say_skipped("this driver compiles slowly, and SEMIRA_TEST_EVERY_ALGORITHM is not set");
    }
    is_asked.then_some(context)
}

/// Makes two tests of each function that takes a context. They may be preceded by the function that
/// opens the OpenCL device, and a colon.
macro_rules! on_both_back_ends {
    ($open:ident: $($test:ident),* $(,)?) => {
        mod cpu {
            $(#[test] fn $test() -> $crate::setting::Outcome { super::$test(&semira::Context::cpu()) })*
        }
        mod opencl {
            $(#[test] fn $test() -> $crate::setting::Outcome {
                let Some(context) = $crate::setting::$open() else { return Ok(()) };
                $crate::setting::if_supported(super::$test(&context)).map(drop)
            })*
        }
    };
    ($($test:ident),* $(,)?) => { $crate::setting::on_both_back_ends!(opencl: $($test),*); };
}
pub(crate) use on_both_back_ends;

/// Whether a sweep takes every type. Where that [`compiles_slowly`], it must be asked for.
pub fn takes_every_type(context: &Context) -> bool {
    !compiles_slowly(context) || env::var_os("SEMIRA_TEST_EVERY_TYPE").is_some()
}

/// Calls a generic function once for each scalar type, or else for one of each sort.
macro_rules! for_each_type {
    ($function:ident($context:expr)) => {{
        if $crate::setting::takes_every_type($context) {
            $crate::setting::for_each_type!($function($context), i32, u32, u64, f64)?;
        }
        $crate::setting::for_each_type!($function($context), bool, i64, f32)
    }};
    ($function:ident($context:expr), $($type:ty),+) => {{
        $($crate::setting::if_supported($function::<$type>($context))?;)+
        $crate::setting::Outcome::Ok(())
    }};
}
pub(crate) use for_each_type;

/// Whether this is a driver such as PoCL, where each type of each operation takes about a second to
/// compile.
pub fn compiles_slowly(context: &Context) -> bool {
    context.info().is_some_and(|device| device.kind == DeviceKind::Cpu)
}

/// [`for_each_type`], but where that [`compiles_slowly`] only for the types given. Tests share the
/// types out among them.
macro_rules! for_each_type_or {
    ($function:ident($context:expr), $($few:ty),+) => {
        if $crate::setting::compiles_slowly($context) {
            $crate::setting::for_each_type!($function($context), $($few),+)
        } else {
            $crate::setting::for_each_type!($function($context))
        }
    };
}
pub(crate) use for_each_type_or;
