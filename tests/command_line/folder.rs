//! A folder to run the command in.

use serde_json::Value;
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub const SEMIRA: &str = env!("CARGO_BIN_EXE_semira");

pub struct Folder {
    place: TempDir,
    variables: Vec<(&'static str, OsString)>,
}

pub struct Output {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let status =
            output.status.code().unwrap_or_else(|| panic!("{command:?} was killed: {err}"));
        Self { status, out, err }
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, words: &[&str]) {
        assert_eq!((self.status, self.out.as_str()), (status, ""), "{words:?}: {}", self.err);
        assert!(words.iter().all(|word| self.err.contains(word)), "no {words:?} in {}", self.err);
    }

    #[track_caller]
    pub fn assert_fields(&self, expected: &Value) -> Value {
        assert_eq!(self.status, 0, "{}", self.err);
        let summary: Value = serde_json::from_str(&self.out).unwrap();
        for (field, value) in expected.as_object().unwrap() {
            let reals = summary[field]
                .as_f64()
                .zip(value.as_f64())
                .filter(|_| value.is_f64() && summary[field].is_f64());
            let is_rounded = reals.is_some_and(|(found, right)| (found - right).abs() < 1e-14);
            assert!(is_rounded || &summary[field] == value, "{field} of {summary} is not {value}");
        }
        summary
    }
}

impl Folder {
    /// With the graph `g.csv`, and with the OpenCL drivers hidden, as on a machine that has none.
    pub fn new() -> Self {
        let folder = Self::empty();
        folder.write("g.csv", "from,to,km\n10,20,4\n20,30,1\n10,30,9\n40,10,2\n");
        let nowhere = folder.path("");
        folder.with("OCL_ICD_VENDORS", nowhere).with("OCL_ICD_FILENAMES", "")
    }

    pub fn empty() -> Self {
        Self { place: TempDir::new().unwrap(), variables: Vec::new() }
    }

    /// Sets a variable for every run.
    pub fn with(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.place).envs(self.variables.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        Output::of(self.command(SEMIRA).args(arguments.split(' ')))
    }

    /// Runs with `input` on standard input.
    pub fn pipe(&self, input: impl AsRef<[u8]>, arguments: &str) -> Output {
        self.write("piped", input);
        let file = fs::File::open(self.path("piped")).unwrap();
        Output::of(self.command(SEMIRA).args(arguments.split(' ')).stdin(file))
    }

    #[track_caller]
    pub fn assert_fields(&self, arguments: &str, expected: Value) -> Value {
        self.run(&format!("{arguments} --json")).assert_fields(&expected)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.place.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<OsString> {
        let entries = fs::read_dir(&self.place).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    }
}
