//! Starting processes.

use crate::folder::{Folder, Output, SEMIRA};
use crate::setting::Outcome;
use semira::distributed::mpi::{self, topology::SimpleCommunicator};
use std::env;
use std::process::Command;

/// Open MPI keeps to shared memory and the loopback, and lets processes outnumber the cores.
const SETTINGS: [(&str, &str); 8] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("OMPI_MCA_mpi_yield_when_idle", "1"),
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
];

impl Folder {
    pub fn mpirun(&self, processes: usize) -> Command {
        let mut command = self.command(&env::var("SEMIRA_TEST_MPIRUN").unwrap_or("mpirun".into()));
        command.envs(SETTINGS).args(["-n", &processes.to_string()]);
        command
    }

    pub fn distributed(&self, processes: usize, arguments: &str) -> Command {
        let mut command = self.mpirun(processes);
        command.arg(SEMIRA).args(arguments.split(' ')).arg("--distributed");
        command
    }

    pub fn run_on(&self, processes: usize, arguments: &str) -> Output {
        Output::of(&mut self.distributed(processes, arguments))
    }
}

/// Runs the calling test again, on each of these numbers of processes, where it calls `body`.
pub fn on_processes(
    counts: &[usize],
    folder: impl FnOnce() -> Folder,
    body: impl FnOnce(&SimpleCommunicator) -> Outcome,
) {
    const MARK: &str = "SEMIRA_TEST_IS_LAUNCHED";
    const DONE: &str = "the body has run";

    if env::var_os(MARK).is_some() {
        let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Funneled).unwrap();
        body(&universe.world()).unwrap();
        return println!("{DONE}");
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let folder = folder();
    for &count in counts {
        let mut command = folder.mpirun(count);
        command.env(MARK, "1").arg(env::current_exe().unwrap()).args([
            &test,
            "--exact",
            "--nocapture",
        ]);
        let Output { status, out, err } = Output::of(&mut command);
        assert_eq!((status, out.matches(DONE).count()), (0, count), "on {count}:\n{out}\n{err}");
    }
}
