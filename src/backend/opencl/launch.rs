//! Launching kernels, in parts if they would take long.

use super::arguments::Argument;
use super::device::OpenCl;
use super::driver::Value;
use super::grid::{Grid, Part};
use super::print::Header;
use super::program::{Built, Family, family};
use crate::base::cancellation;
use crate::host::lock;
use crate::{Error, Result};
use opencl3::error_codes::{CL_INVALID_WORK_GROUP_SIZE, CL_OUT_OF_RESOURCES};
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most items that a grid grows to. A stride of four times as many stays within the gap that
/// `MAX_LEN` leaves.
const MOST_ITEMS: usize = 1 << 22;

/// A built program, with the constants and inputs of one call.
pub struct Program<'a> {
    device: &'a OpenCl,
    operation: &'static str,
    built: Arc<Built>,
    header: Header<'a>,
}

impl OpenCl {
    /// A family whose kernels serve every type.
    pub(super) fn plain_program(&self, family: Family) -> Result<Program<'_>> {
        self.program(family, Header::default())
    }

    pub(super) fn program<'a>(
        &'a self,
        family: Family,
        mut header: Header<'a>,
    ) -> Result<Program<'a>> {
        // An array may not be empty.
        header.constants.push(0);
        let built = self.programs.get(&family, &mut header)?;
        Ok(Program { device: self, operation: family.operation, built, header })
    }

    /// The work that one launch may do: at least `wanted`, unless the device is too slow for that.
    pub(super) fn work_limit(&self, wanted: u64) -> Result<u64> {
        self.pace.limit(wanted, &|accesses| self.time_scattered_accesses(accesses))
    }

    fn time_scattered_accesses(&self, accesses: u32) -> Result<Duration> {
        // A cache line for each access, up to the size of a vector of four million entries.
        const BYTES_PER_ACCESS: u64 = 64;
        const MOST_BYTES: u64 = 16 << 20;

        let memory = self.pool.memory();
        let room =
            (memory.limit.saturating_sub(memory.in_use) / 4).min(self.description.largest_buffer);
        let words = self.words(
            (BYTES_PER_ACCESS * u64::from(accesses)).min(room).clamp(4, MOST_BYTES) as usize / 4,
        )?;
        let program = self.plain_program(family!("storage"))?;
        let whole = self.over(accesses as usize).whole();
        let start = Instant::now();
        program.launch_part("scatter_at_random", whole, &[&words, &words.len, &accesses])?;
        self.driver.finish()?;
        Ok(start.elapsed())
    }
}

impl Program<'_> {
    /// Queues a kernel. It gets the constants first and a formula's inputs last.
    pub fn launch(
        &self,
        name: &'static str,
        grid: Grid,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        let limit = self.device.work_limit(grid.work)?;
        for part in grid.cut(limit, MOST_ITEMS / self.device.sizes.group) {
            if part.first > 0 {
                // A driver may run what is queued together as one job, so each part ends first.
                self.device.driver.finish()?;
                cancellation::check()?;
            }
            self.launch_part(name, part, arguments)?;
        }
        Ok(())
    }

    fn launch_part(
        &self,
        name: &'static str,
        part: Part,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        // The layout of `Constants`, in `program.rs`.
        let place = [part.all_groups, part.first, part.step, 0].map(|number| number as u32);
        let constants =
            [&bytemuck::cast::<_, [u64; 2]>(place), &self.header.constants[..]].concat();
        let mut values = Vec::with_capacity(32);
        values.push(Value::Struct(&constants));
        arguments.iter().for_each(|argument| argument.add_to(&mut values));
        self.header.inputs.iter().for_each(|input| input.add_to(&mut values));

        let OpenCl { driver, pool, programs, .. } = self.device;
        let mut kernels = lock(&self.built.kernels);
        let kernel = match kernels.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(programs.kernel(&self.built, name)?),
        };
        loop {
            let label = (self.operation, name);
            let sizes = [part.groups(), kernel.group];
            // SAFETY: kernels and launches are this module's own. Each launch sizes its buffers for
            // its kernel, from operands whose shapes and indices were checked when they were made.
            let launch = || unsafe { driver.launch(&kernel.handle, label, &values, sizes) };
            let Err(error) = pool.with_room(launch) else { return Ok(()) };
            // A kernel's own limit can be below its device's. Only a refusal prompts the question,
            // since a driver may state less than it runs.
            let Error::Driver { code: CL_INVALID_WORK_GROUP_SIZE | CL_OUT_OF_RESOURCES, .. } =
                error
            else {
                return Err(error);
            };
            match driver.group_limit(&kernel.handle) {
                Ok(limit) if (1..kernel.group).contains(&limit) => {
                    *kernel = programs.smaller_kernel(&self.built, name, limit)?;
                }
                _ => return Err(error),
            }
        }
    }
}
