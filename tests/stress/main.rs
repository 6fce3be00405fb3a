//! Devices that are small, faulty or strict, and graphs at the edges of the domain. It needs Linux,
//! an OpenCL device and Oclgrind: `cargo test --test stress`.

#[path = "../suite/destinations.rs"]
mod destinations;
mod drivers;
mod extremes;
mod faults;
#[allow(dead_code, reason = "the tests of the command use the rest")]
#[path = "../command_line/folder.rs"]
mod folder;
mod long_launches;
mod memory;
mod oclgrind;
mod process;
mod queries;
#[allow(dead_code, unused_macros, unused_imports, reason = "the suite uses the rest")]
#[path = "../suite/setting.rs"]
mod setting;
mod shim;
mod trust;
