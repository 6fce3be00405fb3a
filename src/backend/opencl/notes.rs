//! What this back end works out about a pattern once, and keeps with it.

use super::banks::{Block, MOST_BLOCKS};
use super::buffer::Buffer;
use crate::backend::seam::{Opaque, Pattern};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

pub struct Notes {
    /// No other pattern ever has it, whereas another may get this one's address.
    serial_number: u64,
    pub tiles: OnceLock<Arc<TileRows>>,
    /// Those of the last bank that began with this block.
    pub joined_offsets: Mutex<Option<Arc<JoinedOffsets>>>,
}

impl Notes {
    pub fn of(pattern: &Pattern) -> &Self {
        static PATTERNS: AtomicU64 = AtomicU64::new(0);

        let blank = || Self {
            serial_number: PATTERNS.fetch_add(1, Relaxed),
            tiles: OnceLock::new(),
            joined_offsets: Mutex::default(),
        };
        pattern.notes.get_or_init(|| Opaque::new(blank())).get()
    }
}

/// The row that each tile starts in.
pub struct TileRows {
    pub first_rows: Buffer,
    /// The pattern's occupied rows when it was cut.
    pub rows: Range<usize>,
}

/// Which blocks a bank has, and which rows belong to each.
#[derive(PartialEq)]
pub struct Members {
    serial_numbers: [Option<u64>; MOST_BLOCKS],
    /// The last block takes every later row, so that none picks a place that is not used.
    pub ends: [u32; MOST_BLOCKS],
}

impl Members {
    pub fn of(blocks: &[impl Block]) -> Self {
        let serial_number =
            |place: usize| Some(Notes::of(blocks.get(place)?.pattern()).serial_number);
        let end = |place: usize| match place + 1 < blocks.len() {
            true => blocks[place].pattern().occupied_rows().end as u32,
            false => u32::MAX,
        };
        Self { serial_numbers: std::array::from_fn(serial_number), ends: std::array::from_fn(end) }
    }
}

/// The offsets of a bank, as `kernels/banks.cl` lays them out.
pub struct JoinedOffsets {
    pub members: Members,
    pub offsets: Buffer,
}
