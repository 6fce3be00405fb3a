//! The OpenCL back end. It takes types and operators as data, so it is compiled once: [`erase`] is
//! its only generic part.
//!
//! Everything goes through one in-order queue, so a buffer may return to its pool while kernels
//! that use it are still queued.

mod adopt;
mod align;
mod arguments;
mod bank_operands;
mod banks;
mod bit_rows;
mod buffer;
mod contract;
mod counters;
mod dense;
mod device;
mod discover;
mod dots;
mod driver;
mod erase;
mod grid;
mod info;
mod installation;
mod launch;
mod layers;
mod least;
mod notes;
mod operands;
mod pace;
mod passes;
mod peel;
mod pool;
mod print;
mod products;
mod program;
mod relax;
mod row_products;
mod row_sums;
mod sizes;
mod staging;
mod storage;
mod structure;
mod teams;
mod terms;
mod tiles;
mod transpose;
mod trees;

pub use adopt::{Offsets, adopt};
pub use device::{OpenCl, a_gpu_is_open, costs, open};
pub use discover::discover;
pub use driver::{Activity, KernelTime};
pub use info::{DeviceInfo, DeviceKind};
pub use pool::{DeviceMemory, set_device_memory_limit};
pub use program::kernels_checksum;
