//! The device's memory: a budget, and the idle buffers that are kept for reuse.

use super::driver::{Driver, Handle};
use super::info::DeviceInfo;
use crate::host::lock;
use crate::{Error, Result};
use opencl3::error_codes::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

static LIMIT: AtomicU64 = AtomicU64::new(u64::MAX);

/// Limits the bytes that each OpenCL [`Context`](crate::Context) of this process may hold, from
/// its next allocation on. `None` restores the default, which is all of the device's memory.
///
/// Past the limit, an operation fails with [`Error::OutOfDeviceMemory`]. The CPU back end has none.
pub fn set_device_memory_limit(bytes: Option<u64>) {
    LIMIT.store(bytes.unwrap_or(u64::MAX), Relaxed);
}

/// The bytes that a [`Context`](crate::Context) holds on its device. Buffers that are shared with
/// another program do not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceMemory {
    /// Those of matrices, vectors and running operations.
    pub in_use: u64,
    /// Those kept for reuse, which go back when memory is short.
    pub idle: u64,
    /// The most that there may be of both.
    pub limit: u64,
}

pub struct Pool {
    driver: Arc<Driver>,
    device: &'static DeviceInfo,
    stock: Mutex<Stock>,
}

/// Buffers by their bytes.
type Shelf = HashMap<u64, Vec<Handle>>;

#[derive(Default)]
struct Stock {
    idle: Shelf,
    /// Further idle ones, which hold only zeros.
    zeroed: Shelf,
    idle_bytes: u64,
    lent_bytes: u64,
}

impl Pool {
    pub fn new(driver: Arc<Driver>, device: &'static DeviceInfo) -> Arc<Self> {
        Arc::new(Self { driver, device, stock: Mutex::default() })
    }

    fn limit(&self) -> u64 {
        self.device.memory.min(LIMIT.load(Relaxed))
    }

    /// Rounds up by less than an eighth, so that sizes which differ a little share buffers.
    fn size_class(&self, bytes: u64) -> u64 {
        let bytes = bytes.max(256);
        bytes.next_multiple_of(1 << (bytes.ilog2() - 3)).min(self.device.largest_buffer)
    }

    pub fn memory(&self) -> DeviceMemory {
        let stock = lock(&self.stock);
        DeviceMemory { in_use: stock.lent_bytes, idle: stock.idle_bytes, limit: self.limit() }
    }

    fn check(&self, what: &'static str, needed: u64, limit: u64) -> Result<()> {
        if needed <= limit {
            return Ok(());
        }
        Err(Error::OutOfDeviceMemory { device: self.device.name.clone(), what, needed, limit })
    }

    /// Refuses what would not fit even by itself.
    pub fn check_room(&self, what: &'static str, bytes: u64) -> Result<()> {
        self.check(what, bytes, self.limit())
    }

    /// A buffer of at least this many bytes, and its size.
    pub fn lend(&self, bytes: u64) -> Result<(Handle, u64)> {
        self.check("one buffer", bytes, self.device.largest_buffer)?;
        let bytes = self.size_class(bytes);
        let idle = self.reuse(bytes, |stock| &mut stock.idle);
        let idle = idle.or_else(|| self.reuse(bytes, |stock| &mut stock.zeroed));
        Ok((idle.map_or_else(|| self.allocate(bytes), Ok)?, bytes))
    }

    /// The same, if one that holds only zeros is idle.
    pub fn lend_zeroed(&self, bytes: u64) -> Option<(Handle, u64)> {
        let bytes = self.size_class(bytes);
        Some((self.reuse(bytes, |stock| &mut stock.zeroed)?, bytes))
    }

    /// Sees to it that this many buffers of a size are idle.
    pub fn stock_up(&self, bytes: u64, wanted: usize) -> Result<()> {
        let bytes = self.size_class(bytes);
        let stock = lock(&self.stock);
        let shelves = [&stock.idle, &stock.zeroed];
        let count: usize = shelves.iter().filter_map(|shelf| shelf.get(&bytes)).map(Vec::len).sum();
        drop(stock);
        for _ in count..wanted {
            self.take_back(self.allocate(bytes)?, bytes, false);
        }
        Ok(())
    }

    fn reuse(&self, bytes: u64, shelf: fn(&mut Stock) -> &mut Shelf) -> Option<Handle> {
        let mut stock = lock(&self.stock);
        // The limit may have been lowered since the idle buffers were made.
        if stock.lent_bytes + stock.idle_bytes > self.limit() {
            return None;
        }
        let handle = shelf(&mut stock).get_mut(&bytes)?.pop()?;
        stock.idle_bytes -= bytes;
        stock.lent_bytes += bytes;
        Some(handle)
    }

    fn allocate(&self, bytes: u64) -> Result<Handle> {
        let limit = self.limit();
        let mut stock = lock(&self.stock);
        self.check("the computation", stock.lent_bytes + bytes, limit)?;
        stock.lent_bytes += bytes;
        // Other programs may want the device too, so past half of it the idle buffers go.
        let is_tight = stock.lent_bytes + stock.idle_bytes > limit.min(self.device.memory / 2);
        drop(stock);
        let make_room = if is_tight { self.release_idle() } else { Ok(()) };
        let handle =
            make_room.and_then(|()| self.with_room(|| self.driver.allocate(bytes as usize)));
        handle.inspect_err(|_| self.write_off(bytes))
    }

    pub fn take_back(&self, handle: Handle, bytes: u64, is_zeroed: bool) {
        let mut stock = lock(&self.stock);
        let shelf = if is_zeroed { &mut stock.zeroed } else { &mut stock.idle };
        shelf.entry(bytes).or_default().push(handle);
        stock.idle_bytes += bytes;
        stock.lent_bytes -= bytes;
    }

    /// Stops counting a buffer that will not come back.
    pub fn write_off(&self, bytes: u64) {
        lock(&self.stock).lent_bytes -= bytes;
    }

    pub fn release_idle(&self) -> Result<()> {
        let mut stock = lock(&self.stock);
        if std::mem::take(&mut stock.idle_bytes) == 0 {
            return Ok(());
        }
        stock.idle.clear();
        stock.zeroed.clear();
        // The driver frees a buffer only once the commands that use it have run.
        self.driver.finish()
    }

    /// Tries a call again without the idle buffers, if the driver is out of memory. Some drivers
    /// find that out only when a command first uses a buffer.
    pub fn with_room<R>(&self, call: impl Fn() -> Result<R>) -> Result<R> {
        match call() {
            Err(Error::Driver { code: CL_MEM_OBJECT_ALLOCATION_FAILURE, .. }) => {
                self.release_idle().and_then(|()| call())
            }
            outcome => outcome,
        }
    }
}
