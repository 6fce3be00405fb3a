//! Each kind of file gives several processes the graph that it gives one.

use crate::folder::{Folder, Output};
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use std::fs;
use std::io::Write;

/// More than the first process deals out at once.
const SEVERAL_BATCHES: u64 = 1_200_000;

impl Output {
    fn summary(&self) -> Value {
        let mut summary = self.assert_fields(&json!({}));
        for varying in ["timings_ms", "processes", "threads"] {
            summary.as_object_mut().unwrap().remove(varying);
        }
        summary
    }
}

impl Folder {
    #[track_caller]
    fn assert_same_table(&self, input: &str, search: &str) {
        let call = |output| {
            format!("run {input} {search} degrees:weighted components --json --output {output}")
        };
        let alone = self.run(&call("alone.csv"));
        assert_eq!(self.run_on(3, &call("shared.csv")).summary(), alone.summary(), "{input}");
        assert!(self.text("shared.csv") == self.text("alone.csv"), "{input}");
    }
}

pub fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

/// Rows in which edges repeat, in both directions.
pub fn rows(count: u64, spell: impl Fn(u64, u64, u64) -> String) -> String {
    (0..count).map(|row| spell(10 * (row * row % 53), 10 * (row * 7 % 41), 1 + row % 9)).collect()
}

#[test]
fn every_kind_of_file_gives_the_table_of_one_process() {
    let folder = Folder::new();
    folder.write(
        "plain.txt",
        format!("# a comment\n{}", rows(900, |a, b, w| format!("{a} {b} {w}\n"))),
    );
    folder.write(
        "crlf.csv",
        format!("from,to,km\r\n{}", rows(900, |a, b, w| format!("{a},{b},{w}.1\r\n"))),
    );
    folder.write("cr.txt", rows(900, |a, b, _| format!("{a}\t{b}\r")));
    folder.write(
        "notes.csv",
        format!(
            "from,to,km,note\n{}",
            rows(900, |a, b, w| format!("{a},{b},{w},\"a\n1,2,3,b\"\n"))
        ),
    );
    folder.write("late.txt", rows(900, |a, b, w| format!("{a} {b} {w}\n")) + "0 9999999999 0.5");
    folder.write("labels.csv", format!("from,to\n{}", rows(900, |a, b, _| format!("é{a},é{b}\n"))));
    for copy in ["g.semira", "g.semira.gz", "g.mtx", "g.parquet", "g.arrow", "g.graphml"] {
        folder.assert_fields(&format!("convert plain.txt {copy}"), json!({}));
    }
    for name in ["g.parquet", "g.arrow"] {
        folder.write(&format!("{name}.gz"), gzipped(&fs::read(folder.path(name)).unwrap()));
    }
    folder.assert_fields("convert labels.csv labels.parquet", json!({}));
    let kinds = ["Directed", "Undirected"];
    for (name, share) in [("mixed.csv", 3), ("undirected.csv", 1)] {
        let row = |a, b, w| format!("{a},{b},{},{w}\n", kinds[usize::from(w % share == 0)]);
        folder.write(name, format!("Source,Target,Type,Weight\n{}", rows(900, row)));
    }
    folder.write("g.adjlist", rows(900, |a, b, w| format!("v{a} v{b} v{w}\n")) + "lone\n");
    folder.write("pair.v", String::from_iter((0..60).map(|id| format!("{}\n", 10 * id))));
    folder.write("pair.e", rows(900, |a, b, w| format!("{a} {b} {w}\n")));
    folder.write("g.metis", "5 4 1\n2 5 3 6\n1 5 3 7\n1 6 2 7 4 8\n3 8\n\n");
    // They take several batches, and the first row's labels stand alone in all.
    let many = (0..SEVERAL_BATCHES).map(|row| format!("a{},b{}\n", row % 1009, row * row % 997));
    folder.write("many.csv", format!("x,y\n{}", String::from_iter(many)));
    for source in ["kron:12", "kron:17"] {
        folder.assert_fields(&format!("convert {source} {}.txt.gz", &source[5..]), json!({}));
    }
    folder.assert_fields("convert kron:12 12.semira", json!({}));
    for input in [
        "plain.txt --merge first --undirected",
        "plain.txt --bipartite",
        "crlf.csv --merge sum --undirected",
        "cr.txt --merge sum",
        "notes.csv",
        "late.txt",
        "labels.csv",
        "labels.csv --bipartite",
        "labels.parquet",
        "mixed.csv --merge sum",
        "undirected.csv",
        "g.adjlist",
        "g.metis",
        "many.csv --merge sum",
        "g.semira",
        "g.semira --undirected",
        "g.semira.gz",
        "g.mtx",
        "g.parquet",
        "g.parquet.gz",
        "g.arrow",
        "g.arrow.gz",
        "pair.e",
        "g.graphml",
        "12.semira",
        "12.txt.gz --merge sum",
        "17.txt.gz",
    ] {
        folder.assert_same_table(input, "sssp");
    }
}

#[test]
fn a_snapshot_is_shared_whatever_its_version_and_its_packing() {
    let folder = Folder::new();
    for name in ["v1-karate", "v1-labels", "v1-listed", "v1-star"] {
        let path = format!("{}/tests/data/{name}.semira", env!("CARGO_MANIFEST_DIR"));
        let bytes = fs::read(path).unwrap();
        folder.write("old.semira.gz", gzipped(&bytes));
        folder.write("old.semira", bytes);
        // One has a negative cycle.
        folder.assert_same_table("old.semira", "bfs");
        folder.assert_same_table("old.semira.gz --undirected", "bfs");
    }
    // Its bytes are passed on in several pieces.
    folder.assert_fields("convert kron:16 large.semira.zst", json!({}));
    folder.assert_same_table("large.semira.zst", "sssp");
}

#[test]
fn what_a_file_says_late_holds_for_the_edges_that_were_dealt() {
    let folder = Folder::new();
    let vertices = |spell: fn(u64) -> String| String::from_iter((1..=600).map(spell));

    let arcs = rows(SEVERAL_BATCHES, |a, b, _| format!("{} {}\n", a + 1, b + 1));
    let labels = vertices(|number| format!("{number} v{}\n", number * 7 % 601));
    folder.write("late.net", format!("*Vertices 600\n{labels}*Arcs\n{arcs}*Edges\n1 600 2.5\n"));
    folder.assert_same_table("late.net --merge sum", "sssp");

    let edges = rows(SEVERAL_BATCHES, |a, b, w| format!("edge[source {a} target {b} value {w}]\n"));
    let nodes = vertices(|number| format!("node [ id {} ]\n", 600 - number));
    let last = "edge [ source 0 target 599 weight 3 ] directed 1";
    folder.write("late.gml", format!("graph [\n{edges}{nodes}{last} ]"));
    folder.assert_same_table("late.gml --merge sum", "sssp");

    let few = rows(900, |a, b, w| format!("edge [ source {a} target {b} value {w} ]\n"));
    folder.write("undirected.gml", format!("graph [\n{few}{nodes} ]"));
    folder.assert_same_table("undirected.gml --merge first", "sssp");
    folder.write("lone.gml", format!("graph [\n{nodes} ]"));
    folder.assert_same_table("lone.gml", "sssp");
}
