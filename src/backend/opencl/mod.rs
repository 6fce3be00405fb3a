//! The OpenCL back end. Everything goes through one in-order queue, so a buffer may return to its
//! pool while kernels that use it are still queued.

mod adopt;
mod align;
mod arguments;
mod counters;
mod discover;
mod dots;
mod driver;
mod memory;
mod passes;
mod pool;
mod print;
mod products;
mod program;
mod relax;
mod row_products;
mod staging;
mod storage;
mod structure;

pub use adopt::{Offsets, adopt};
pub use discover::{DeviceInfo, DeviceKind, discover};
pub use driver::{Activity, KernelTime};
pub use memory::{Buffer, Memory};
pub use pool::{DeviceMemory, set_device_memory_limit};
pub use products::Ranges;
pub use storage::List;

use crate::Result;
use driver::Driver;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// An open device.
pub struct OpenCl {
    pub description: &'static DeviceInfo,
    driver: Arc<Driver>,
    pub pool: Arc<pool::Pool>,
    counters: counters::Supply,
    staging: Arc<staging::Supply>,
    programs: program::Cache,
    sizes: Sizes,
}

/// The sizes that kernels are compiled and launched with.
#[derive(Clone, Copy)]
struct Sizes {
    /// Items in a work-group; a power of two.
    group: usize,
    /// The same for a pull of long rows. On a GPU, fewer groups leave more cache for its gathers.
    gathering_group: usize,
    /// Groups that keep the whole device busy.
    full_launch: usize,
    /// Rows and entries in a tile.
    tile: usize,
    /// Words of local memory for a bitmap of one row.
    filter_words: usize,
}

/// The most entries in a range.
const RANGE: usize = 128;

static OPENED: Mutex<BTreeMap<usize, Arc<OpenCl>>> = Mutex::new(BTreeMap::new());

/// No lock here guards anything that a panic could leave half done.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Opens the device at an index of [`discover`], or returns it if it is open already.
pub fn open(index: usize) -> Result<Arc<OpenCl>> {
    let mut opened = lock(&OPENED);
    if let Some(device) = opened.get(&index) {
        return Ok(device.clone());
    }
    let description = &discover().devices[index];
    let device = OpenCl::on(Driver::open(description)?, description);
    opened.insert(index, device.clone());
    Ok(device)
}

pub fn a_gpu_is_open() -> bool {
    lock(&OPENED).values().any(|device| device.description.kind == DeviceKind::Gpu)
}

impl OpenCl {
    fn on(driver: Driver, description: &'static DeviceInfo) -> Arc<Self> {
        let driver = Arc::new(driver);
        let is_roomy = description.local_memory >= 32 << 10;
        let group_up_to = |most| 1 << description.largest_group.clamp(1, most).ilog2();
        let sizes = Sizes {
            group: group_up_to(256),
            gathering_group: group_up_to(if description.kind == DeviceKind::Gpu {
                512
            } else {
                256
            }),
            full_launch: description.compute_units.max(1) as usize * 8,
            tile: if is_roomy { 2048 } else { 1024 },
            filter_words: if is_roomy { 4096 } else { 2048 },
        };
        Arc::new(Self {
            description,
            pool: pool::Pool::new(driver.clone(), description),
            staging: staging::Supply::new(driver.clone()),
            driver,
            counters: Default::default(),
            programs: Default::default(),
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

    /// The groups for a kernel that strides over this many items.
    fn groups_for(&self, items: usize) -> usize {
        items.div_ceil(self.sizes.group).clamp(1, self.sizes.full_launch)
    }
}
