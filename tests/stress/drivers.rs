//! Drivers that are missing, broken or limited.

use crate::folder::Folder;
use crate::queries::{check_all, ring_with_chords};
use crate::shim::{behind_shim, folder_with};
use semira::{Device, Error, datasets};
use serde_json::{Value, json};

fn assert_cpu_alone(folder: &Folder, problem: &str) {
    let summary = folder.assert_fields("devices --check", json!({"problems": [problem]}));
    assert_eq!(summary["devices"].as_array().unwrap().len(), 1);
    assert!(folder.run("devices --check").out.contains("install its maker's OpenCL driver"));
    folder.run("bfs karate --device opencl").assert_fails(1, &["no such device", problem]);
    // This much work asks for a GPU.
    folder.assert_fields(
        "communities kron:12 --iterations 1000 --threads 1",
        json!({"device": "cpu"}),
    );
}

#[test]
fn without_a_loader_the_cpu_serves() {
    // A library that cannot be loaded ends the search for one of its name.
    let folder = Folder::empty();
    folder.write("libOpenCL.so.1", "");
    let place = folder.path("");
    assert_cpu_alone(&folder.with("LD_LIBRARY_PATH", place), "the OpenCL library is not installed");
}

#[test]
fn without_a_platform_the_cpu_serves() {
    assert_cpu_alone(&Folder::new(), "no OpenCL driver is installed");
}

#[test]
fn a_broken_platform_hides_no_other() {
    let folder = folder_with(&[("SHIM_BROKEN_PLATFORM", "1")]);
    let devices = &Folder::empty().assert_fields("devices", json!({"problems": []}))["devices"];
    let problems = ["a driver failed with CL_OUT_OF_HOST_MEMORY"];
    let listed = folder.assert_fields("devices", json!({"problems": problems}));
    let names = |devices: &Value| {
        Vec::from_iter(devices.as_array().unwrap().iter().map(|d| d["name"].clone()))
    };
    assert_eq!(names(&listed["devices"]), names(devices));
    folder.assert_fields("triangles karate --device opencl", json!({"triangles": 45}));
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
    assert_eq!(
        outcomes(&[("SHIM_SKIPS", "join_tiles")]),
        json!([1, [["pagerank f32", "failed"], ["pagerank f64", "failed"]]])
    );
}

#[test]
fn a_kernel_with_a_limit_of_its_own_is_built_smaller() {
    behind_shim(&[("SHIM_KERNEL_GROUP", "12")], |context| {
        assert!(context.info().unwrap().largest_group >= 64);
        Ok(check_all(&ring_with_chords(150, 6000, 0)?, context)?)
    });
}

#[test]
fn an_automatic_query_leaves_a_gpu_that_lacks_f64() {
    behind_shim(&[("SHIM_AS_GPU", "1"), ("SHIM_WITHOUT", "cl_khr_fp64")], |_| {
        use semira::algorithms::{PageRankOptions, Precision, prepare_pagerank};
        let (gpu, graph) = (Device::Gpu.open()?, datasets::load("kron:14")?);
        let options = PageRankOptions::default().precision(Precision::F64).iterations(200);
        let query = prepare_pagerank(&graph, &options)?;
        assert_eq!(query.compute()?.fetch()?.iterations(), 200);
        assert!(matches!(query.fallback_cause(), Some(Error::Unsupported { feature: "f64", .. })));
        let named = prepare_pagerank(&graph, &options.device(&gpu))?.compute().map(drop);
        assert!(matches!(named, Err(Error::Unsupported { feature: "f64", .. })));
        Ok(())
    });
}
