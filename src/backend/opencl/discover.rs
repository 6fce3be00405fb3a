//! Listing the OpenCL devices.

use super::info::DeviceInfo;
use super::installation;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::{CL_PLATFORM_NOT_FOUND_KHR, ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::platform::{Platform, get_platforms};
use std::fmt;
use std::sync::OnceLock;

const HOW_TO_ENABLE_RUSTICL: &str = "the driver \"rusticl\" lists no device; set RUSTICL_ENABLE to \
    the name of Mesa's driver for yours, such as radeonsi, iris or panfrost";

#[derive(Default)]
pub struct Discovery {
    pub devices: Vec<DeviceInfo>,
    /// None if the loader itself has failed.
    platforms: Option<usize>,
    /// What went wrong on the way.
    failures: Vec<String>,
    problems: OnceLock<Vec<String>>,
}

/// Walks the platforms one by one, so that a broken driver does not hide the others.
pub fn discover() -> &'static Discovery {
    static DISCOVERY: OnceLock<Discovery> = OnceLock::new();
    DISCOVERY.get_or_init(|| {
        let mut found = Discovery::default();
        match keeping_the_list_of_drivers(get_platforms) {
            Ok(platforms) => {
                found.platforms = Some(platforms.len());
                platforms.iter().for_each(|platform| found.add(platform));
            }
            Err(ClError(CL_PLATFORM_NOT_FOUND_KHR)) => found.platforms = Some(0),
            Err(ClError(DLOPEN_RUNTIME_LOAD_FAILED)) => {
                found.failures.push(installation::loader_problem())
            }
            Err(error) => found.failures.push(format!("listing the platforms failed with {error}")),
        }
        found
    })
}

/// The loader that comes with CUDA cuts `OCL_ICD_FILENAMES` off at its first colon as it reads it. A
/// child process would then find only the first driver.
fn keeping_the_list_of_drivers<R>(load: impl FnOnce() -> R) -> R {
    const NAME: &str = "OCL_ICD_FILENAMES";

    let before = std::env::var_os(NAME);
    let result = load();
    if let Some(whole) =
        before.filter(|before| std::env::var_os(NAME).is_some_and(|now| now != *before))
    {
        // SAFETY: that loader runs on glibc, where setting a variable that exists swaps one pointer
        // and frees nothing. Another thread reads one whole string or the other.
        unsafe { std::env::set_var(NAME, whole) };
    }
    result
}

impl Discovery {
    fn add(&mut self, platform: &Platform) {
        let name = platform.name().ok();
        let driver = name.as_ref().map_or("a driver".into(), |name| format!("the driver {name:?}"));
        let ids = match platform.get_devices(CL_DEVICE_TYPE_ALL) {
            Ok(ids) => ids,
            Err(error) => return self.failures.push(format!("{driver} failed with {error}")),
        };
        if ids.is_empty() && name.as_deref() == Some("rusticl") {
            self.failures.push(HOW_TO_ENABLE_RUSTICL.into());
        }
        for id in ids {
            match DeviceInfo::query(platform, Device::new(id)) {
                Err(error) => self.failures.push(format!("{driver} failed with {error}")),
                Ok(device) => {
                    if let Some(feature) = device.missing_essential {
                        let name = &device.name;
                        self.failures
                            .push(format!("{name} is passed over: it does not support {feature}"));
                    }
                    self.devices.push(device);
                }
            }
        }
    }

    /// Why there may be fewer usable devices than expected. The first call looks into the drivers
    /// that are installed.
    pub fn problems(&self) -> &[String] {
        self.problems.get_or_init(|| {
            let mut problems = self.failures.clone();
            problems.extend(self.platforms.map(installation::driver_problems).unwrap_or_default());
            problems
        })
    }
}

impl fmt::Display for Discovery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let listed =
            self.devices.iter().enumerate().map(|(index, device)| {
                format!("opencl:{index} ({}, {:?})", device.name, device.kind)
            });
        match listed.collect::<Vec<_>>().join(", ").as_str() {
            "" => write!(f, "there is no OpenCL device")?,
            devices => write!(f, "the OpenCL devices are {devices}")?,
        }
        self.problems().iter().try_for_each(|problem| write!(f, "; {problem}"))
    }
}
