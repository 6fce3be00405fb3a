//! The validation cases of LDBC Graphalytics.

use crate::folder::{Folder, Output, SEMIRA};
use crate::setting::{self, Outcome};
use rayon::prelude::*;
use serde_json::Value;
use std::fs;
use std::path::Path;

/// Each vertex with its cell, by ascending id.
fn rows<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<(u64, &'a str)> {
    let cells = lines.filter_map(|line| line.split_once([' ', ',']));
    let mut rows: Vec<_> = cells.map(|(id, cell)| (id.parse().unwrap(), cell.trim())).collect();
    rows.sort_unstable();
    rows
}

fn check(data: &Path, case: &Value, device: &str) {
    let (folder, text) = (Folder::empty(), |field: &str| case[field].as_str());
    let mut command = folder.command(SEMIRA);
    command.arg(match text("algorithm").unwrap() {
        "pr" => "pagerank",
        "wcc" => "components",
        "lcc" => "clustering",
        "cdlp" => "communities",
        same => same,
    });
    match text("adjacency") {
        Some(file) => command.arg(data.join(file)).arg("--format=adjlist"),
        None => command.arg(data.join(text("edges").unwrap())),
    };
    command.arg(if case["directed"] == true { "--directed" } else { "--undirected" });
    command.args(
        case["params"].as_object().unwrap().iter().map(|(name, value)| format!("--{name}={value}")),
    );
    let output = Output::of(command.args(["--output", "-", "--device", device]));
    assert_eq!(output.status, 0, "{}", output.err);

    let expected = fs::read_to_string(data.join(text("expected").unwrap())).unwrap();
    let (found, expected) = (rows(output.out.lines().skip(1)), rows(expected.lines()));
    assert!(
        !found.is_empty() && found.iter().map(|row| row.0).eq(expected.iter().map(|row| row.0)),
        "{case}"
    );
    let first_with = |rows: &[(u64, &str)], label: &str| rows.iter().position(|row| row.1 == label);
    for (&(id, ours), &(_, theirs)) in found.iter().zip(&expected) {
        let agrees = match text("rule").unwrap() {
            "equivalence" => first_with(&found, ours) == first_with(&expected, theirs),
            _ if ours.is_empty() => {
                ["9223372036854775807", "infinity"].contains(&&*theirs.to_lowercase())
            }
            "exact" => ours == theirs,
            _ => {
                let [ours, theirs] = [ours, theirs].map(|cell| cell.parse::<f64>().unwrap());
                theirs.is_finite() && (ours - theirs).abs() <= 1e-4 * theirs.abs()
            }
        };
        assert!(agrees, "vertex {id} has {ours:?}, not {theirs}, in {case}");
    }
}

fn check_all(device: &str) -> Outcome {
    let Some(data) = setting::data("graphalytics") else { return Ok(()) };
    let all: Value = serde_json::from_slice(&fs::read(data.join("cases.json"))?)?;
    let cases = all["cases"].as_array().unwrap();
    assert_eq!(cases.len(), 24);
    // One of each algorithm goes first, so that no two processes compile the same programs.
    cases.chunks(6).for_each(|six| six.par_iter().for_each(|case| check(&data, case, device)));
    Ok(())
}

#[test]
fn each_case_is_right_on_the_cpu() -> Outcome {
    check_all("cpu")
}

#[test]
fn each_case_is_right_on_opencl() -> Outcome {
    setting::opencl_for(SEMIRA).map_or(Ok(()), |device| check_all(&device))
}
