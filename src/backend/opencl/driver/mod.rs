//! The one place that calls the driver of an open device.
//!
//! It uses opencl3's plain functions, since its owning types panic when a release fails.

mod buffers;
mod handle;
mod kernels;
mod profile;
mod queue;
mod sharing;

pub use handle::Handle;
pub use kernels::Value;
pub use profile::KernelTime;
pub use queue::{Activity, Driver};
pub use sharing::describe_queue;
