//! The subcommand that lists the devices, and checks them.

use super::failure::Failure;
use super::progress::Status;
use super::summary::Summary;
use bytesize::ByteSize;
use semira::analysis::{Verdict, self_test};
use semira::{Device, DeviceInfo, Error};
use serde_json::{Value, json};
use std::io;

const HOW_TO_GET_A_DRIVER: [&str; 3] = [
    "to use a GPU, install its maker's OpenCL driver: NVIDIA's and Apple's come with the graphics \
     driver, as AMD's and Intel's do on Windows",
    "on Debian or Ubuntu, install ocl-icd-libopencl1, and intel-opencl-icd for Intel, \
     mesa-opencl-icd for AMD or Mali, or pocl-opencl-icd to try OpenCL on the CPU",
    "Mesa's driver, rusticl, lists a GPU only if the variable RUSTICL_ENABLE names its kind, as in \
     RUSTICL_ENABLE=radeonsi",
];

fn describe(summary: &mut Summary, label: &str, device: &DeviceInfo) -> Value {
    let DeviceInfo { name, platform, compute_units, memory, supports_f64, .. } = device;
    let kind = format!("{:?}", device.kind).to_lowercase();
    let size = ByteSize(*memory);
    let lacks =
        [(*supports_f64, ", no f64"), (device.supports_64_bit_atomics, ", no 64-bit atomics")];
    let lacks: String = lacks.iter().filter(|(has, _)| !has).map(|(_, words)| *words).collect();
    summary.line(
        label,
        format!("{name} ({kind}, {compute_units} compute units, {size}{lacks}) on {platform}"),
    );
    json!({
        "device": label, "name": name, "platform": platform, "kind": kind,
        "compute_units": compute_units, "memory_bytes": memory, "f64": supports_f64,
        "atomics_64": device.supports_64_bit_atomics, "largest_buffer_bytes": device.largest_buffer,
        "largest_group": device.largest_group, "local_memory_bytes": device.local_memory,
    })
}

fn report(summary: &mut Summary, verdicts: &[(&str, Verdict)]) -> Value {
    let entries = verdicts.iter().map(|(name, verdict)| {
        let (outcome, cause) = match verdict {
            Verdict::Passed => ("passed", None),
            Verdict::Unsupported(cause) => ("unsupported", Some(cause)),
            Verdict::Wrong(cause) | Verdict::Failed(cause) => ("failed", Some(cause)),
            _ => ("failed", None),
        };
        let reason = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
        summary.line("", format!("{name} {outcome}{reason}"));
        json!({"test": name, "outcome": outcome, "cause": cause})
    });
    entries.collect()
}

/// The self-test's verdicts, or the one of a device on which it cannot start.
fn check(device: &Device) -> Vec<(&'static str, Verdict)> {
    let _status = Status::of("checking");
    match device.open().and_then(|context| self_test(&context)) {
        Ok(verdicts) => verdicts,
        Err(cause @ Error::Unsupported { .. }) => {
            vec![("starting", Verdict::Unsupported(cause.to_string()))]
        }
        Err(cause) => vec![("starting", Verdict::Failed(cause.to_string()))],
    }
}

pub fn list(checks: bool, as_json: bool) -> Result<(), Failure> {
    let threads = rayon::current_num_threads();
    let mut summary = Summary::default();
    let mut listed = vec![json!({"device": "cpu", "name": "cpu", "threads": threads})];
    summary.line("cpu", format!("the built-in back end, {threads} threads"));
    let mut failed = Vec::new();
    for (index, info) in semira::devices().iter().enumerate() {
        let device = Device::OpenClIndex(index);
        let mut fields = describe(&mut summary, &device.to_string(), info);
        if checks {
            let verdicts = check(&device);
            fields["checks"] = report(&mut summary, &verdicts);
            if verdicts
                .iter()
                .any(|(_, verdict)| matches!(verdict, Verdict::Wrong(_) | Verdict::Failed(_)))
            {
                failed.push(device.to_string());
            }
        }
        listed.push(fields);
    }
    for problem in semira::driver_problems() {
        summary.line("problem", problem);
    }
    if semira::devices().is_empty() {
        HOW_TO_GET_A_DRIVER.into_iter().for_each(|hint| summary.hint(hint));
    }
    summary.field("devices", listed).field("problems", semira::driver_problems());
    summary.print(&mut io::stdout(), as_json).map_err(Failure::on_standard_output)?;
    match failed.is_empty() {
        true => Ok(()),
        false => {
            Err(Failure::Impossible(format!("the self-test failed on {}", failed.join(" and "))))
        }
    }
}
