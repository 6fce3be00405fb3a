//! The self-test, and the automatic device's trust in a GPU.

use crate::folder::{Folder, Output, SEMIRA};
use crate::shim::{behind_shim, folder_with};
use semira::analysis::{Query, Stages};
use semira::{Device, Error, Work, datasets};
use serde_json::{Value, json};

/// This much work asks for a GPU.
const HEAVY: &str = "pagerank kron:12 --iterations 8000 --threads 1 --json";
const WRONG: (&str, &str) = ("SHIM_SKIPS", "join_tiles");

fn run_with(folder: &Folder, arguments: &str, settings: &[(&str, &str)]) -> Output {
    Output::of(folder.command(SEMIRA).args(arguments.split(' ')).envs(settings.iter().copied()))
}

/// Whether `auto` takes the GPU, when it has no work to estimate.
fn is_trusted(folder: &Folder, settings: &[(&str, &str)]) -> bool {
    let output = run_with(folder, "info karate --device auto --json", settings);
    let is_trusted = output.assert_fields(&json!({}))["device"] != "cpu";
    assert_eq!(output.err.contains("failed its self-test"), !is_trusted, "{}", output.err);
    is_trusted
}

#[test]
fn the_self_test_tells_right_from_unsupported_and_from_wrong() {
    let outcomes = |settings: &[(&'static str, &str)]| {
        let output = folder_with(settings).run("devices --check --json");
        let summary: Value = serde_json::from_str(&output.out).unwrap();
        let checks = summary["devices"][1]["checks"].as_array().unwrap().iter();
        let others = checks.filter(|check| check["outcome"] != "passed");
        json!([
            output.status,
            Vec::from_iter(others.map(|check| [&check["test"], &check["outcome"]]))
        ])
    };
    assert_eq!(outcomes(&[]), json!([0, []]));
    assert_eq!(
        outcomes(&[("SHIM_WITHOUT", "cl_khr_fp64")]),
        json!([0, [["pagerank f64", "unsupported"]]])
    );
    let pulls = ["pagerank f32", "pagerank f64", "vector products"];
    assert_eq!(outcomes(&[WRONG]), json!([1, pulls.map(|test| [test, "failed"])]));
}

#[test]
fn a_gpu_with_wrong_answers_is_left_until_it_passes() {
    let folder = folder_with(&[("SHIM_AS_GPU", "1")]);
    let output = run_with(&folder, HEAVY, &[WRONG]);
    let summary = output.assert_fields(&json!({"device": "cpu", "iterations": 8000}));
    assert!(output.err.starts_with("notice:") && output.err.contains("failed its self-test"));
    assert!(summary["fallback"].as_str().unwrap().contains("pagerank f32"));
    // A device that is asked for by name is used all the same.
    assert_ne!(folder.assert_fields("bfs karate --device gpu", json!({}))["device"], "cpu");

    assert!(!is_trusted(&folder, &[]));
    folder.assert_fields("devices --check", json!({}));
    assert!(is_trusted(&folder, &[]));
}

#[test]
fn a_pass_is_remembered_for_that_driver_alone() {
    let folder = folder_with(&[("SHIM_AS_GPU", "1")]);
    // A test that could not run says nothing of the device.
    let short = folder.run("info karate --device auto --memory-limit 100KiB");
    assert!(short.err.starts_with("notice: not enough memory"), "{}", short.err);
    assert!(is_trusted(&folder, &[]));
    assert!(is_trusted(&folder, &[WRONG]));
    assert!(!is_trusted(&folder, &[WRONG, ("SHIM_DRIVER", "2.0")]));
    // Where nothing can be recorded, every process runs the test.
    assert!(is_trusted(&folder, &[("SEMIRA_CACHE", "/dev/null/cache")]));
}

#[test]
fn an_outside_algorithm_leaves_a_wrong_gpu_too() {
    behind_shim(&[("SHIM_AS_GPU", "1"), WRONG], |_| {
        let graph = &datasets::load("karate")?;
        let heavy = Work::Passes(1e9);
        let degrees = Query::new(graph, heavy, |context| {
            let adjacency = graph.adjacency(context)?;
            Ok(Stages::new(move || adjacency.row_lengths(), |found| graph.fetch(found, |d| d)))
        });
        let prepared = degrees.prepare(&Device::Auto)?;
        assert!(matches!(prepared.fallback_cause(), Some(Error::FailedSelfTest { .. })));
        assert_eq!(prepared.compute()?.fetch()?.get(1), Some(16));
        assert!(prepared.context().is_cpu() && Device::Auto.open()?.is_cpu());
        assert!(graph.context_for(&Device::Auto, heavy)?.is_cpu());
        Ok(())
    });
}

#[test]
fn a_device_that_cannot_run_kernels_is_passed_over() {
    for (setting, lack) in [
        (("SHIM_VERSION", "OpenCL 1.1 Mesa"), "does not support OpenCL 1.2"),
        (("SHIM_NO_COMPILER", "1"), "does not support compiling programs"),
    ] {
        let folder = folder_with(&[("SHIM_AS_GPU", "1"), setting]);
        folder
            .assert_fields("info karate --device auto", json!({"device": "cpu", "fallback": null}));
        let listed = folder.run("devices --check");
        assert!(listed.status == 0 && listed.out.contains(lack), "{}", listed.out);
        folder.run("bfs karate --device opencl").assert_fails(1, &["no such device", lack]);
        folder.run("bfs karate --device opencl:0").assert_fails(1, &[lack]);
    }
}
