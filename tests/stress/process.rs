//! Tests that need a process of their own, since a driver is loaded once and counts are global.

use crate::setting::Outcome;
use std::process::Command;

const MARK: &str = "SEMIRA_TEST_IN_OWN_PROCESS";

/// Runs the calling test again in a process that `set_up` has prepared, and there calls `body`. The
/// outer call gets that process's standard error, and the inner one gets nothing.
pub fn in_own_process(
    set_up: impl FnOnce(&mut Command) -> &mut Command,
    body: impl FnOnce() -> Outcome,
) -> Option<String> {
    if std::env::var_os(MARK).is_some() {
        body().unwrap();
        return None;
    }
    let test = std::thread::current().name().expect("a test's thread has its name").to_owned();
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", &test, "--nocapture"]).env(MARK, "1");
    let output = set_up(&mut command).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert!(
        output.status.success() && out.contains(" 1 passed"),
        "{}\n{out}\n{err}",
        output.status
    );
    print!("{out}");
    Some(err)
}
