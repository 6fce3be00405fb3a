//! Drivers that are missing, broken or limited.

use crate::folder::Folder;
use crate::queries::{check_all, ring_with_chords};
use crate::shim::{behind_shim, folder_with};
use semira::{Device, Error, datasets};
use serde_json::{Value, json};

fn assert_cpu_alone(folder: &Folder, problem: &str) {
    let summary = folder.assert_fields("devices --check", json!({}));
    let [found] = &summary["problems"].as_array().unwrap()[..] else { panic!("{summary}") };
    assert!(found.as_str().unwrap().starts_with(problem), "{found}");
    assert_eq!(summary["devices"].as_array().unwrap().len(), 1);
    let advice = folder.run("devices --check").out;
    assert!(
        advice.contains("install its maker's OpenCL driver") && advice.contains("RUSTICL_ENABLE")
    );
    folder.run("bfs karate --device opencl").assert_fails(1, &["no such device", problem]);
    // This much work asks for a GPU.
    folder.assert_fields(
        "communities kron:12 --iterations 1000 --threads 1",
        json!({"device": "cpu"}),
    );
}

#[test]
fn with_a_broken_loader_the_cpu_serves() {
    // A library that cannot be loaded ends the search for one of its name.
    let folder = Folder::empty();
    folder.write("libOpenCL.so.1", "");
    let place = folder.path("");
    let problem = "the OpenCL library is installed, but cannot be loaded";
    assert_cpu_alone(&folder.with("LD_LIBRARY_PATH", place), problem);
}

#[test]
fn without_a_platform_the_cpu_serves() {
    assert_cpu_alone(&Folder::new(), "no OpenCL driver is installed");
}

#[test]
fn a_broken_driver_is_not_taken_for_a_missing_one() {
    let folder = Folder::new();
    folder.write("some.icd", "libgone.so.1\n");
    assert_cpu_alone(&folder, "the driver libgone.so.1 is installed, but cannot be loaded");
    folder.write("some.icd", "libm.so.6\n");
    assert_cpu_alone(&folder, "the driver libm.so.6 is installed, but offers no platform");
}

#[test]
fn a_broken_platform_hides_no_other() {
    let folder = folder_with(&[("SHIM_BROKEN_PLATFORM", "1")]);
    let usual = Folder::empty().assert_fields("devices", json!({}));
    let devices = &usual["devices"];
    let mut problems = vec![json!("a driver failed with CL_OUT_OF_HOST_MEMORY")];
    problems.extend(usual["problems"].as_array().unwrap().iter().cloned());
    let listed = folder.assert_fields("devices", json!({"problems": problems}));
    let names = |devices: &Value| {
        Vec::from_iter(devices.as_array().unwrap().iter().map(|d| d["name"].clone()))
    };
    assert_eq!(names(&listed["devices"]), names(devices));
    folder.assert_fields("triangles karate --device opencl", json!({"triangles": 45}));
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
        let (gpu, graph) = (Device::Auto.open()?, datasets::load("kron:14")?);
        let options = PageRankOptions::default().precision(Precision::F64).iterations(200);
        let query = prepare_pagerank(&graph, &options)?;
        assert_eq!(query.compute()?.fetch()?.iterations(), 200);
        assert!(matches!(query.fallback_cause(), Some(Error::Unsupported { feature: "f64", .. })));
        let named = prepare_pagerank(&graph, &options.device(&gpu))?.compute().map(drop);
        assert!(matches!(named, Err(Error::Unsupported { feature: "f64", .. })));
        Ok(())
    });
}
