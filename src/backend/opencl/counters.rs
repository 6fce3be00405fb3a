//! Counters on the device. They are cut from slabs zeroed in advance, so a fresh one costs no
//! launch.

use super::{Buffer, OpenCl, lock};
use crate::Result;
use std::sync::{Arc, Mutex};

const SLAB: usize = 15 << 10;

/// Some consecutive counters. They keep their slab out of the pool.
pub struct Counters {
    pub slab: Arc<Buffer<u32>>,
    pub slot: usize,
}

/// The part of the current slab that is still unused.
#[derive(Default)]
pub struct Supply(Mutex<Option<Counters>>);

impl OpenCl {
    /// `count` counters at zero.
    pub(super) fn counters(&self, count: usize) -> Result<Counters> {
        let mut unused = lock(&self.counters.0);
        let fresh = match unused.take().filter(|unused| unused.slot + count <= SLAB) {
            Some(unused) => unused,
            None => Counters { slab: Arc::new(self.filled(SLAB, 0)?), slot: 0 },
        };
        *unused = Some(Counters { slab: fresh.slab.clone(), slot: fresh.slot + count });
        Ok(fresh)
    }

    /// Waits for the first `N` of some counters.
    pub(super) fn read_counters<const N: usize>(&self, counters: &Counters) -> Result<[usize; N]> {
        let values = self.read(&counters.slab, counters.slot..counters.slot + N)?;
        Ok(std::array::from_fn(|index| values[index] as usize))
    }
}
