//! Remembering which devices have passed the self-test.
//!
//! A record is a small text file in the cache folder. It names the device, its driver and this
//! version of semira, and has the outcome on its last line. Only answers are recorded. A failure of
//! the driver may pass, so it holds only for this process.

use super::self_test::{self, Verdict};
use crate::backend::opencl::kernels_checksum;
use crate::base::cache;
use crate::host::lock;
use crate::io::draft;
use crate::sparse::device::is_gpu;
use crate::{Context, Device, DeviceInfo, Error, Result, devices};
use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::{fs, io};

const PASSED: &str = "passed";
const FAILED: &str = "failed: ";

/// Each subject's outcome, for this process. It serves where the cache folder cannot be written.
static OUTCOMES: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());

/// Runs small searches, rankings and products on a device and on the CPU, and gives each test's
/// name and verdict. A GPU's outcome is remembered in the cache folder, for [`Device::Auto`].
///
/// # Errors
/// The call is cancelled, or there is not enough memory to run the test.
pub fn self_test(context: &Context) -> Result<Vec<(&'static str, Verdict)>> {
    let verdicts = self_test::run(context)?;
    if let Some(device) = context.info().filter(|device| is_gpu(device)) {
        let subject = subject(device);
        let outcome =
            failure_in(&verdicts).map_or(PASSED.into(), |cause| format!("{FAILED}{cause}"));
        let is_wrong = verdicts.iter().any(|(_, verdict)| matches!(verdict, Verdict::Wrong(_)));
        if outcome == PASSED || is_wrong {
            record(&subject, &outcome);
        }
        lock(&OUTCOMES).insert(subject, outcome);
    }
    Ok(verdicts)
}

/// Fails unless the device at an index has passed the self-test, now or earlier.
pub(super) fn check_trust(index: usize) -> Result<()> {
    let device = &devices()[index];
    let failure = match recall(&subject(device)) {
        Some(outcome) => outcome.strip_prefix(FAILED).map(String::from),
        None => failure_in(&self_test(&Device::OpenClIndex(index).open_as_named()?)?),
    };
    failure
        .map_or(Ok(()), |cause| Err(Error::FailedSelfTest { device: device.name.clone(), cause }))
}

/// The first test that did not go well, and why.
fn failure_in(verdicts: &[(&str, Verdict)]) -> Option<String> {
    verdicts.iter().find_map(|(name, verdict)| match verdict {
        Verdict::Wrong(cause) | Verdict::Failed(cause) => Some(format!("{name}: {cause}")),
        Verdict::Passed | Verdict::Unsupported(_) => None,
    })
}

/// All that an outcome depends on, as the start of a record.
fn subject(device: &DeviceInfo) -> String {
    let DeviceInfo { name, platform, driver_version, .. } = device;
    let version = env!("CARGO_PKG_VERSION");
    let kernels = kernels_checksum();
    format!("{name}\n{platform}, {driver_version}\nsemira {version}, kernels {kernels:08x}\n")
}

fn path_for(subject: &str) -> Result<PathBuf> {
    let name = format!("{:08x}.txt", crc32fast::hash(subject.as_bytes()));
    Ok(cache::folder()?.join("self-tests").join(name))
}

fn recall(subject: &str) -> Option<String> {
    if let Some(outcome) = lock(&OUTCOMES).get(subject) {
        return Some(outcome.clone());
    }
    let record = fs::read_to_string(path_for(subject).ok()?).ok()?;
    let outcome = record.strip_prefix(subject)?.trim_end();
    if outcome != PASSED && !outcome.starts_with(FAILED) {
        return None;
    }
    lock(&OUTCOMES).insert(subject.into(), outcome.into());
    Some(outcome.into())
}

fn record(subject: &str, outcome: &str) {
    let write = || {
        let path = path_for(subject).map_err(io::Error::other)?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = draft::of(&path)?;
        writeln!(file, "{subject}{outcome}")?;
        file.commit()
    };
    if let Err(cause) = write() {
        log::warn!("cannot record the self-test, so the next process runs it again: {cause}");
    }
}
