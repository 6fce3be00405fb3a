//! Telling a loader or a driver that is broken from one that is missing.
//!
//! A loader passes over a driver that it cannot load, and says nothing. So this loads each one
//! that the loader's files name, to learn the system's reason.

/// Why the OpenCL library could not be loaded.
pub fn loader_problem() -> String {
    let cause = cl3::load_library().as_ref().err().map(ToString::to_string).unwrap_or_default();
    explain_loader(&cause)
}

fn explain_loader(cause: &str) -> String {
    if !cfg!(target_os = "linux") {
        format!("the OpenCL library is not installed, or cannot be loaded: {cause}")
    } else if cause.contains("libOpenCL.so.1: cannot open shared object file: No such file") {
        "the OpenCL library is not installed".into()
    } else {
        format!("the OpenCL library is installed, but cannot be loaded: {cause}")
    }
}

/// What is wrong with the drivers, given how many platforms the loader has found.
pub fn driver_problems(platforms: usize) -> Vec<String> {
    let drivers = registered::drivers();
    if drivers.is_empty() && platforms == 0 {
        return vec!["no OpenCL driver is installed".into()];
    }
    let explain = |(library, outcome)| match outcome {
        Err(cause) => {
            Some(format!("the driver {library} is installed, but cannot be loaded: {cause}"))
        }
        Ok(()) if platforms > 0 => None,
        Ok(()) => Some(format!(
            "the driver {library} is installed, but offers no platform; \
             its device or its kernel module may be missing"
        )),
    };
    drivers.into_iter().filter_map(explain).collect()
}

#[cfg(target_os = "linux")]
mod registered {
    use std::ffi::{CStr, CString};
    use std::path::{Path, PathBuf};
    use std::{env, fs};

    const USUAL_FOLDER: &str = "/etc/OpenCL/vendors";

    /// Each driver's library, and whether it loads.
    pub fn drivers() -> Vec<(String, Result<(), String>)> {
        let files = icd_files().into_iter().filter_map(|file| fs::read_to_string(file).ok());
        let mut libraries: Vec<String> = files.map(|text| text.trim().into()).collect();
        let listed = env::var("OCL_ICD_FILENAMES").unwrap_or_default();
        libraries.extend(listed.split(':').map(String::from));
        libraries.retain(|library| !library.is_empty());
        libraries.sort();
        libraries.dedup();
        libraries.into_iter().map(|library| (library.clone(), load(library))).collect()
    }

    /// Each of these holds the name of a library. The variable may name a folder or one file.
    fn icd_files() -> Vec<PathBuf> {
        let chosen = env::var_os("OCL_ICD_VENDORS").filter(|place| !place.is_empty());
        let place = PathBuf::from(chosen.unwrap_or(USUAL_FOLDER.into()));
        let mut files = match fs::read_dir(&place) {
            Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
            Err(_) => vec![Path::new(USUAL_FOLDER).join(place)],
        };
        files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
        files
    }

    fn load(library: String) -> Result<(), String> {
        let name = CString::new(library).map_err(|cause| cause.to_string())?;
        // SAFETY: the name ends in a NUL, and the loader has already tried this library in the same
        // way. One that loads stays loaded. A failure leaves a message for this thread.
        unsafe {
            if !libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_LOCAL).is_null() {
                return Ok(());
            }
            Err(CStr::from_ptr(libc::dlerror()).to_string_lossy().into_owned())
        }
    }
}

/// Elsewhere, drivers are not listed in files.
#[cfg(not(target_os = "linux"))]
mod registered {
    pub fn drivers() -> Vec<(String, Result<(), String>)> {
        Vec::new()
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::explain_loader;

    #[test]
    fn a_loader_that_lacks_a_library_of_its_own_is_not_missing() {
        let lacking = |library| {
            format!("{library}: cannot open shared object file: No such file or directory")
        };
        assert_eq!(
            explain_loader(&lacking("libOpenCL.so.1")),
            "the OpenCL library is not installed"
        );
        assert!(explain_loader(&lacking("libdl.so.2")).contains("cannot be loaded: libdl.so.2"));
    }
}
