//! Counters on the device. They are cut from slabs zeroed in advance, so a fresh one costs no
//! launch.

use super::buffer::Buffer;
use crate::Result;
use crate::host::lock;
use std::sync::{Arc, Mutex};

const SLAB: usize = 15 << 10;

/// Some consecutive counters. They keep their slab out of the pool.
pub struct Counters {
    pub slab: Arc<Buffer>,
    pub slot: usize,
}

/// The part of the current slab that is still unused.
#[derive(Default)]
pub struct Supply(Mutex<Option<Counters>>);

impl Supply {
    /// `count` counters at zero. `zeros` makes a buffer of so many.
    pub fn take(
        &self,
        count: usize,
        zeros: impl FnOnce(usize) -> Result<Buffer>,
    ) -> Result<Counters> {
        let mut unused = lock(&self.0);
        let fresh = match unused.take().filter(|unused| unused.slot + count <= SLAB) {
            Some(unused) => unused,
            None => Counters { slab: Arc::new(zeros(SLAB)?), slot: 0 },
        };
        *unused = Some(Counters { slab: fresh.slab.clone(), slot: fresh.slot + count });
        Ok(fresh)
    }
}
