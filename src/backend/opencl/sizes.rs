//! The sizes that kernels are compiled and launched with.

use super::info::{DeviceInfo, DeviceKind};
use crate::backend::seam::Pattern;

/// The most entries in a range, as `kernels/ranges.cl` cuts them.
pub const RANGE: usize = 128;

/// The items that share a row: about its mean length.
pub fn team_for(pattern: &Pattern) -> usize {
    (pattern.entries / pattern.rows.max(1)).next_power_of_two().min(32)
}

#[derive(Clone, Copy)]
pub struct Sizes {
    /// Items in a work-group; a power of two.
    pub group: usize,
    /// The same for a pull of long rows. On a GPU, fewer groups leave more cache for its gathers.
    pub gathering_group: usize,
    /// Groups that keep the whole device busy.
    pub full_launch: usize,
    /// Rows and entries in a tile.
    pub tile: usize,
    /// Words of local memory for a bitmap of one row.
    pub filter_words: usize,
}

impl Sizes {
    pub fn of(device: &DeviceInfo) -> Self {
        // Eight groups of 256 are the 2,048 items that a compute unit of NVIDIA's holds at once.
        const GROUP: usize = 256;
        const GROUPS_PER_COMPUTE_UNIT: usize = 8;
        const ROOMY_LOCAL_MEMORY: u64 = 32 << 10;

        let is_roomy = device.local_memory >= ROOMY_LOCAL_MEMORY;
        let group_up_to = |most| 1 << device.largest_group.clamp(1, most).ilog2();
        Self {
            group: group_up_to(GROUP),
            gathering_group: group_up_to(if device.kind == DeviceKind::Gpu {
                2 * GROUP
            } else {
                GROUP
            }),
            full_launch: device.compute_units.max(1) as usize * GROUPS_PER_COMPUTE_UNIT,
            tile: if is_roomy { 2048 } else { 1024 },
            filter_words: if is_roomy { 4096 } else { 2048 },
        }
    }
}
