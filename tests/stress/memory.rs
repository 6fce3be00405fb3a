//! Devices with little memory.

use crate::queries::{assert_same, queries, ring_with_chords};
use crate::shim::{Live, behind_shim, folder_with};
use semira::algebra::{Plus, op};
use semira::algorithms::{PageRankOptions, pagerank_with, prepare_pagerank};
use semira::analysis::Settings;
use semira::{Context, Device, Error, Matrix, Vector, datasets, set_device_memory_limit};
use serde_json::json;

#[test]
fn every_limit_gives_the_right_answer_or_both_sizes() {
    behind_shim(&[], |context| {
        let graph = ring_with_chords(1500, 9000, 0)?;
        for query in queries() {
            let name = &query.name;
            let (right, mut limit) = (query.on(&graph, &Context::cpu())?, 80_000);
            let found = loop {
                graph.unload(context);
                context.release_idle_memory()?;
                set_device_memory_limit(Some(limit));
                let outcome = query.on(&graph, context);
                let memory = context.memory().unwrap();
                assert!(memory.in_use + memory.idle <= limit && memory.limit == limit);
                match outcome {
                    Err(Error::OutOfDeviceMemory { needed, limit: stated, .. }) => {
                        assert!(stated == limit && needed > limit, "{name}");
                    }
                    outcome => break outcome?,
                }
                limit += limit / 3;
            };
            assert!(limit > 80_000, "{name} never ran short");
            assert_same(&found, &right, name);
        }
        Ok(())
    });
}

#[test]
fn the_pool_gives_way_and_counts_what_the_driver_holds() {
    behind_shim(&[("SHIM_MEMORY", "8000000"), ("SHIM_LARGEST_BUFFER", "3000000")], |context| {
        let vector = |len| Vector::<u32>::new(context, len);
        drop(vector(1)?);
        // Each is of another size, so none can reuse the last one's buffer.
        for len in (200_000..750_000).step_by(50_000) {
            let (_held, memory) = (vector(len)?, context.memory().unwrap());
            assert_eq!(
                (memory.limit, memory.in_use + memory.idle),
                (8_000_000, Live::now().bytes as u64)
            );
            assert!(memory.in_use + memory.idle <= memory.limit);
        }
        let sizes = |error| match error {
            Error::OutOfDeviceMemory { needed, limit, .. } => (needed, limit),
            other => panic!("{other}"),
        };
        assert_eq!(sizes(vector(750_001).unwrap_err()), (3_000_004, 3_000_000));
        let two = [vector(700_000)?, vector(700_000)?];
        assert!(matches!(sizes(vector(700_000).unwrap_err()), (8_000_001.., 8_000_000)));
        drop(two);
        set_device_memory_limit(Some(4_000_000));
        drop(vector(700_000)?);
        assert!(Live::now().bytes <= 4_000_000);

        let (graph, before) = (datasets::load("kron:14")?, context.memory().unwrap().in_use);
        graph.adjacency(context)?;
        let (taken, stated) = (context.memory().unwrap().in_use - before, graph.device_bytes());
        assert!((stated..stated + stated / 8).contains(&taken), "{taken} for {stated}");
        graph.unload(context);
        assert_eq!(context.memory().unwrap().in_use, before);
        Ok(())
    });
}

#[test]
fn a_graph_may_pass_the_largest_buffer() {
    // The graph's 32,000 arcs take 4 bytes each, so the second holds them whole but for wide values.
    for largest in ["100000", "200000"] {
        behind_shim(&[("SHIM_LARGEST_BUFFER", largest)], |context| {
            let graph = datasets::load("urand:10")?;
            let run = |name, context: &Context| {
                let algorithm = semira::algorithms::named(name).unwrap();
                semira::analysis::run(algorithm, &graph, &Settings::default().device(context))
            };
            for name in ["bfs", "sssp", "triangles", "components", "cores"] {
                let [found, right] = [run(name, context)?, run(name, &Context::cpu())?];
                assert!(found.columns()[1].values() == right.columns()[1].values(), "{name}");
            }
            let wide =
                |context: &Context| graph.weights::<u32>(context)?.cast::<i64>()?.transpose();
            assert_eq!(wide(context)?.entries()?, wide(&Context::cpu())?.entries()?);
            assert_eq!(graph.weights::<i64>(context)?.entries()?, wide(context)?.entries()?);
            let refusal = wide(context)?.entry_values().unwrap_err();
            assert!(matches!(refusal, Error::OutOfDeviceMemory { what: "entry_values", .. }));

            // The second holds either triangle whole, but not both.
            let above = (0..300).flat_map(|row| (0..row).map(move |column| (column, row, 1u32)));
            let above = Matrix::from_entries(context, (300, 300), &Vec::from_iter(above))?;
            assert_eq!(above.union(&above.transpose()?, op::plus)?.reduce(Plus)?, 300 * 299);
            Ok(())
        });
    }
}

#[test]
fn an_edited_matrix_outlives_a_merge_that_does_not_fit() {
    behind_shim(&[], |context| {
        let in_use = || context.memory().unwrap().in_use;
        let mut matrix = Matrix::full(context, (300, 300), 1u32)?.map_indexed(|row, _, _| row)?;
        let sum = matrix.reduce(Plus)?;
        let one_copy = in_use();
        context.release_idle_memory()?;
        set_device_memory_limit(Some(one_copy + 100_000));
        matrix.set(0, 0, 7)?;
        assert!(matches!(matrix.reduce(Plus), Err(Error::OutOfDeviceMemory { .. })));
        assert_eq!(matrix.entries()?[..2], [(0, 0, 7), (0, 1, 0)]);

        set_device_memory_limit(None);
        assert_eq!(matrix.reduce(Plus)?, sum + 7);
        assert!(in_use() < one_copy + 100_000, "the matrix from before the edit is still held");
        Ok(())
    });
}

#[test]
fn an_automatic_query_moves_to_the_cpu_at_either_stage() {
    behind_shim(&[("SHIM_AS_GPU", "1")], |_| {
        let (gpu, graph) = (Device::Auto.open()?, datasets::load("kron:14")?);
        let options = PageRankOptions::default().iterations(200);
        let right = pagerank_with(&graph, &options.clone().device(Device::Cpu))?;
        for (limit, starts_on_gpu) in
            [(100_000, false), (graph.device_bytes() * 9 / 8 + 70_000, true)]
        {
            set_device_memory_limit(Some(limit));
            let query = prepare_pagerank(&graph, &options)?;
            assert_eq!(query.context() == gpu, starts_on_gpu);
            assert!(query.compute()?.fetch()?.iter().eq(right.iter()) && query.context().is_cpu());
            assert!(matches!(query.fallback_cause(), Some(Error::OutOfDeviceMemory { .. })));
            assert!(gpu.memory().unwrap().in_use < 70_000);
        }
        Ok(())
    });
}

#[test]
fn the_command_says_what_does_not_fit() {
    let folder = folder_with(&[("SHIM_AS_GPU", "1")]);
    let info = folder.assert_fields("info kron:12", json!({}));
    let bytes = info["device_bytes"].to_string();
    assert_eq!(info["device_bytes"], 4 * (4097 + 2 * info["edges"].as_u64().unwrap()));
    for command in ["info", "bfs"] {
        let refused = folder.run(&format!("{command} kron:12 --device gpu --memory-limit 100KiB"));
        refused.assert_fails(1, &["not enough memory", &bytes, "100.0 KiB (102400 bytes)"]);
    }
    // The self-test would not fit either, so it goes first.
    folder.assert_fields("devices --check", json!({}));
    let moved =
        folder.run("pagerank kron:12 --iterations 8000 --threads 1 --memory-limit 100KiB --json");
    let summary = moved.assert_fields(&json!({"device": "cpu", "iterations": 8000}));
    assert!(moved.err.starts_with("notice: not enough memory") && moved.err.contains("CPU"));
    assert!(summary["fallback"].as_str().unwrap().contains(&bytes));
    folder.run("bfs karate --memory-limit plenty").assert_fails(2, &["--memory-limit"]);
}
