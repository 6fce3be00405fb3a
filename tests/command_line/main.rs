//! The `semira` command, as a user calls it.

mod analyses;
mod blocks;
mod commands;
mod downloads;
mod folder;
mod graphalytics;
mod lists;
mod server;
#[allow(dead_code, unused_macros, unused_imports, reason = "the suite uses the rest")]
#[path = "../suite/setting.rs"]
mod setting;
mod small_inputs;
#[cfg(target_os = "linux")]
mod tight_spots;
mod whole_job;
mod writing;
