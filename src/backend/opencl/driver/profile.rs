//! Timing kernels.

use super::handle::checked;
use super::queue::{Driver, new_queue};
use crate::host::lock;
use crate::{Error, Result};
use opencl3::{command_queue as queue, event};
use std::collections::BTreeMap;
use std::time::Duration;

/// One kernel's line in a [`Context::profile`](crate::Context::profile).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelTime {
    /// The family of operations that the kernel serves.
    pub operation: &'static str,
    /// The kernel's name. Names may change between releases.
    pub kernel: &'static str,
    /// How often it ran.
    pub launches: u64,
    /// Its total time on the device.
    pub time: Duration,
    /// The time of its longest launch.
    pub longest: Duration,
}

impl Driver {
    /// Switches to a queue that times its kernels, which slows launches down.
    pub fn start_profile(&self) -> Result<()> {
        let mut on = lock(&self.queue);
        if on.profile.is_some() {
            return Err(Error::invalid("profile", "this device is being profiled already"));
        }
        let timed = new_queue(&self.context, self.device, queue::CL_QUEUE_PROFILING_ENABLE)?;
        checked("clFinish", queue::finish(on.handle.raw))?;
        on.profile = Some((std::mem::replace(&mut on.handle, timed), Vec::new()));
        Ok(())
    }

    pub fn finish_profile(&self) -> Result<Vec<KernelTime>> {
        let mut on = lock(&self.queue);
        let finished = queue::finish(on.handle.raw);
        let Some((ordinary, launches)) = on.profile.take() else { return Ok(Vec::new()) };
        let _timed = std::mem::replace(&mut on.handle, ordinary);
        checked("clFinish", finished)?;

        let mut totals = BTreeMap::new();
        for ((operation, kernel), event) in launches {
            let [start, end] = [event::CL_PROFILING_COMMAND_START, event::CL_PROFILING_COMMAND_END]
                .map(|at| {
                    checked(
                        "clGetEventProfilingInfo",
                        event::get_event_profiling_info(event.raw, at),
                    )
                });
            let blank = KernelTime {
                operation,
                kernel,
                launches: 0,
                time: Duration::ZERO,
                longest: Duration::ZERO,
            };
            let time = Duration::from_nanos(end?.to_ulong().saturating_sub(start?.to_ulong()));
            let total = totals.entry((operation, kernel)).or_insert(blank);
            total.launches += 1;
            total.time += time;
            total.longest = total.longest.max(time);
        }
        let mut times: Vec<_> = totals.into_values().collect();
        times.sort_by_key(|total| std::cmp::Reverse(total.time));
        Ok(times)
    }
}
