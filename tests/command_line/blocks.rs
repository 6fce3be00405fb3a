//! Graphs in blocks of rows. CI also runs the whole suite that way.

use crate::folder::{Folder, SEMIRA};
use crate::setting;
use serde_json::json;

#[test]
fn blocks_change_no_answer_and_no_file() {
    let whole = Folder::new();
    let cut = Folder::new().with("SEMIRA_TEST_BLOCKS", "5");
    let bytes = whole.assert_fields("info kron:10", json!({}))["device_bytes"].as_u64().unwrap();
    // Each further block has an offset for every row.
    cut.assert_fields("info kron:10", json!({"device_bytes": bytes + 4 * 4 * 1025}));

    for folder in [&whole, &cut] {
        folder.assert_fields("convert kron:10 g.txt", json!({}));
        folder.assert_fields("convert g.txt g.semira", json!({}));
        let steps = "bfs sssp pagerank triangles strong-components cores communities leiden";
        folder.assert_fields(&format!("run g.semira {steps} --output t.csv"), json!({}));
    }
    assert!(["g.txt", "t.csv"].iter().all(|name| cut.text(name) == whole.text(name)));
    // A snapshot that was written from blocks opens whole.
    whole.assert_fields(&format!("convert {} back.txt", cut.path("g.semira").display()), json!({}));
    whole.assert_fields("convert g.semira own.txt", json!({}));
    assert!(whole.text("back.txt") == whole.text("own.txt"));
}

/// One launch takes up to 16 blocks.
#[test]
fn a_device_gives_the_same_answers_in_one_bank_of_blocks_and_in_two() {
    let Some(device) = setting::opencl_for(SEMIRA) else { return };
    let answers = |graph: &str, blocks: &str, device: &str| {
        let folder = Folder::empty().with("SEMIRA_TEST_BLOCKS", blocks);
        let call = |command| format!("{command} --device {device}");
        folder.assert_fields(&call(format!("run {graph} bfs sssp --output t.csv")), json!({}));
        let summary = folder.assert_fields(&call(format!("triangles {graph}")), json!({}));
        (folder.text("t.csv"), summary["triangles"].as_u64().unwrap())
    };
    for graph in ["kron:11", "road:40"] {
        let right = answers(graph, "1", "cpu");
        for blocks in ["16", "19"] {
            assert!(answers(graph, blocks, &device) == right, "{graph} in {blocks} blocks");
        }
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_says_how_to_get_one() {
    Folder::new().run("bfs g.csv --distributed").assert_fails(2, &["--features mpi"]);
}
