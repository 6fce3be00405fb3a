//! Several processes on this host, started by `mpirun`.

mod command;
mod files;
#[allow(dead_code, reason = "the tests of the command use the rest")]
#[path = "../command_line/folder.rs"]
mod folder;
mod launch;
mod library;
#[path = "../../src/processes/link.rs"]
mod link;
mod messages;
#[path = "../../src/processes/mpi_link.rs"]
mod mpi_link;
#[allow(dead_code, unused_macros, unused_imports, reason = "the suite uses the rest")]
#[path = "../suite/setting.rs"]
mod setting;
