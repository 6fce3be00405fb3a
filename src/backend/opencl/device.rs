//! An open device.

use super::buffer::Buffer;
use super::counters;
use super::discover::discover;
use super::driver::{Activity, Driver, KernelTime};
use super::grid::Grid;
use super::info::{DeviceInfo, DeviceKind};
use super::pace::Pace;
use super::pool::Pool;
use super::program::Programs;
use super::sizes::Sizes;
use super::staging::Staging;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::{Costs, DirectionCosts, OpenDevice};
use crate::host::lock;
use crate::{Error, Result};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub struct OpenCl {
    pub description: &'static DeviceInfo,
    pub pool: Arc<Pool>,
    pub(super) driver: Arc<Driver>,
    pub(super) counters: counters::Supply,
    pub(super) staging: Arc<Staging>,
    pub(super) programs: Programs,
    pub(super) pace: Pace,
    pub(super) sizes: Sizes,
}

static OPENED: Mutex<BTreeMap<usize, Arc<OpenCl>>> = Mutex::new(BTreeMap::new());

/// Opens the device at an index of [`discover`], or returns it if it is open already.
pub fn open(index: usize) -> Result<Arc<OpenCl>> {
    let mut opened = lock(&OPENED);
    if let Some(device) = opened.get(&index) {
        return Ok(device.clone());
    }
    let description = &discover().devices[index];
    if let Some(feature) = description.missing_essential {
        return Err(Error::Unsupported { device: description.name.clone(), feature });
    }
    let device = OpenCl::on(Driver::open(description)?, description);
    opened.insert(index, device.clone());
    Ok(device)
}

pub fn a_gpu_is_open() -> bool {
    lock(&OPENED).values().any(|device| device.description.kind == DeviceKind::Gpu)
}

pub fn costs(device: &OpenCl) -> Costs {
    Costs {
        has_step_overhead: true,
        whole_rows: DirectionCosts::USUAL,
        early_exits: DirectionCosts::USUAL,
        fewest_entries_to_relax: 0,
        fewest_threads_to_relax: 0,
        widest_atomic: if device.description.supports_64_bit_atomics { 8 } else { 4 },
        adds_row_products_in_order: false,
        reduces_dots_across_blocks: true,
        // Its index, and the sort's keys and payloads, coming and going.
        bytes_to_build_an_entry: 20,
        largest_array: device.description.largest_buffer,
    }
}

impl OpenDevice for OpenCl {
    fn name(&self) -> &str {
        &self.description.name
    }
}

impl OpenCl {
    pub(super) fn on(driver: Driver, description: &'static DeviceInfo) -> Arc<Self> {
        let driver = Arc::new(driver);
        let pool = Pool::new(driver.clone(), description);
        let sizes = Sizes::of(description);
        Arc::new(Self {
            description,
            staging: Staging::new(driver.clone(), pool.clone()),
            programs: Programs::new(driver.clone(), description, sizes),
            counters: counters::Supply::default(),
            pace: Pace::default(),
            pool,
            driver,
            sizes,
        })
    }

    pub fn activity(&self) -> Activity {
        self.driver.activity()
    }

    pub fn profile<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Vec<KernelTime>)> {
        self.driver.start_profile()?;
        let outcome = work();
        let times = self.driver.finish_profile()?;
        Ok((outcome?, times))
    }

    /// A buffer of unspecified values.
    pub(super) fn buffer(&self, kind: ScalarKind, len: usize) -> Result<Buffer> {
        Buffer::new(&self.pool, kind, len)
    }

    /// A buffer of unspecified `u32`s.
    pub(super) fn words(&self, len: usize) -> Result<Buffer> {
        self.buffer(ScalarKind::U32, len)
    }

    /// The grid of a kernel that strides over this many items.
    pub(super) fn over(&self, items: usize) -> Grid {
        Grid::elastic(items.div_ceil(self.sizes.group).clamp(1, self.sizes.full_launch), items)
    }
}
