//! Each format as people save it, and as it gets damaged.

use crate::graphs::arcs;
use crate::setting::Outcome;
use semira::{Error, Graph, Orientation, ReadOptions, Repeats, Result};
use std::io::Write;

pub fn read(name: &str, text: impl AsRef<[u8]>) -> Result<Graph> {
    Graph::read_from(text.as_ref(), name, &ReadOptions::default())
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[track_caller]
pub fn assert_malformed<T>(outcome: Result<T>, expected_line: u64, words: &str) {
    match outcome {
        Err(Error::Malformed { line, cause, .. })
            if line == expected_line && cause.contains(words) => {}
        other => panic!("wanted {words:?} on line {expected_line}, not {:?}", other.map(drop)),
    }
}

const MATRIX: &str = "%%MatrixMarket matrix coordinate";

#[test]
fn every_spelling_of_a_graph_reads_alike() -> Outcome {
    for (name, text) in [
        ("g.txt", "1 3 5\n3 2 7\n"),
        ("g.txt", "# FromNodeId\tToNodeId\r\n1\t3\t5\r\n\r\n  \r\n3\t2\t7"),
        ("g.txt", "% note\n  1   3  +5 \n\t3 2 7.0\n"),
        ("g.csv", "\u{feff}Source,Target,Weight\r\n1,3,5\r\n,,\r\n3,2,7\r\n"),
        ("g.csv", "\"from\";\"to\";\"km\"\n\"1\";\"3\";\"5\"\n3; 2; 7\n"),
        ("g.csv", "weight,note,target,source\n5,\"a, \"\"b\"\"\",3,1\n7,,2,3\n"),
        ("g.tsv", "\tsource\ttarget\tweight\n0\t1\t3\t5\n1\t3\t2\t7\n"),
        ("g.csv", "rater,ratee,rating,time\n1,3,5,12.5\n3,2,7,\n1,3,6,9\n"),
        ("g.gr", "c road\np sp 3 2\nc arcs\na 1 3 5\na 3 2 7\n"),
        (
            "G.MTX",
            "%%MatrixMarket MATRIX Coordinate REAL General\n % note\n\n3 3 2\n1 3 5.\n3 2 .7e1\n",
        ),
        ("renamed.txt", "%MatrixMarket matrix coordinate integer general\n3 3 2\n1 3 5\n3 2 7\n"),
    ] {
        let (first_half, second_half) = text.split_at(7);
        let zipped = [gzip(first_half), gzip(second_half)].concat();
        for graph in [read(name, text)?, read(&format!("{name}.gz"), zipped)?] {
            assert_eq!(arcs(&graph)?, [(1, 3, 5.0), (3, 2, 7.0)], "{text}");
            assert_eq!((graph.vertex_count(), graph.is_directed()), (3, true), "{text}");
        }
    }
    Ok(())
}

#[test]
fn vertices_are_the_ids_that_occur_or_are_declared() -> Outcome {
    let ids = |graph: Graph| graph.vertices().map(u64::from).collect::<Vec<_>>();
    assert_eq!(ids(read("g", "7 18446744073709551615\n0 7\n")?), [0, 7, u64::MAX]);
    assert_eq!(
        ids(read("g.mtx", format!("{MATRIX} pattern general\n4 4 1\n1 2\n"))?),
        [1, 2, 3, 4]
    );
    assert_eq!(ids(read("g.gr", "p sp 2 0\n")?), [1, 2]);
    for empty in ["", "# nothing\n", "source,target\n"] {
        assert_eq!(ids(read("g", empty)?), [0u64; 0]);
    }
    Ok(())
}

#[test]
fn symmetric_matrices_are_mirrored() -> Outcome {
    let symmetric = read("g.mtx", format!("{MATRIX} integer symmetric\n2 2 2\n2 1 4\n2 2 3\n"))?;
    assert_eq!(arcs(&symmetric)?, [(1, 2, 4.0), (2, 1, 4.0), (2, 2, 3.0)]);
    assert_eq!((symmetric.is_directed(), symmetric.edge_count()), (false, 2));
    let skew = read("g.mtx", format!("{MATRIX} integer skew-symmetric\n2 2 1\n2 1 4\n"))?;
    assert_eq!(arcs(&skew)?, [(1, 2, -4.0), (2, 1, 4.0)]);
    Ok(())
}

#[test]
fn options_choose_columns_direction_and_merging() -> Outcome {
    let with =
        |options: ReadOptions, text: &str| arcs(&Graph::read_from(text.as_bytes(), "g", &options)?);
    let columns = |spec: &str| ReadOptions::default().columns(spec.parse().unwrap());
    assert_eq!(with(columns("a,B,km"), "km,b,a\n4,2,1\n")?, [(1, 2, 4.0)]);
    assert_eq!(with(columns("3,2"), "km,b,a\n4,2,1\n")?, [(1, 2, 1.0)]);
    assert_eq!(with(columns("2,1,4"), "1 2 x 9\n")?, [(2, 1, 9.0)]);
    assert_malformed(with(columns("a,nope"), "a,b\n1,2\n"), 1, "nope");
    assert_malformed(with(columns("1,2,3"), "1,2\n"), 1, "column 3");

    for (rule, weight) in [
        (Repeats::Least, 2.0),
        (Repeats::Greatest, 4e9),
        (Repeats::Sum, 7e9 + 2.0),
        (Repeats::First, 3e9),
    ] {
        let options = ReadOptions::default().orientation(Orientation::Undirected).repeats(rule);
        assert_eq!(
            with(options, "0 1 3000000000\n1 0 2\n0 1 4000000000\n")?,
            [(0, 1, weight), (1, 0, weight)]
        );
    }
    Ok(())
}

#[test]
fn a_malformed_line_is_named() {
    for (name, text, line, words) in [
        ("g", "1 2\n2 3\n3 4x\n", 3, "\"4x\""),
        ("g", "# c\n1 2\n2\n", 3, "target is missing"),
        ("g", "-1 -2\n1 2\n", 1, "\"-1\""),
        ("g", "1 x\n1 2\n", 1, "\"x\""),
        ("g", "ann bo\n", 1, "\"ann\""),
        ("g", "18446744073709551616 1\n", 1, "2^64"),
        ("g", "1,2,\"a\n3,4,b\"\n", 1, "quote"),
        ("g", "# c\r1 2\r2 3\r", 1, "CR"),
        ("g", "<!DOCTYPE html>\n<html>\n", 1, "DOCTYPE"),
        ("g.gr", "a 1 2 3\n", 1, "p sp"),
        ("g.gr", "p sp 2 1\na 1 3 1\n", 2, "from 1 to 2"),
        ("g.gr", "p sp 2 1\na 1 2\n", 2, "weight is missing"),
        ("g.gr", "p sp 2 1\na 1 2 1\na 2 1 1\n", 3, "more edges"),
        ("g.gr", "p sp 99999999999 0\n", 1, "limit"),
        ("g.mtx", "1 2\n", 1, "MatrixMarket"),
        ("g.mtx", "", 1, "MatrixMarket"),
        ("g.mtx", &format!("{MATRIX} complex general\n"), 1, "complex"),
        ("g.mtx", &format!("{MATRIX} pattern general\n2 3 0\n"), 2, "square"),
        ("g.mtx", &format!("{MATRIX} pattern general\n2 2 1\n0 1\n"), 3, "from 1 to 2"),
        ("g.mtx", &format!("{MATRIX} real general\n2 2 1\n1 2 3 4\n"), 3, "\"4\""),
        ("g.mtx", &format!("{MATRIX} pattern general\n3 3 4000000000\n1 2\n"), 3, "4000000000"),
    ] {
        assert_malformed(read(name, text), line, words);
    }
    assert_malformed(read("g", b"1 2\n# Z\xfcrich\n"), 2, "UTF-8");
}

#[test]
fn a_bad_weight_matters_only_when_weights_do() -> Outcome {
    for (text, line, words) in [
        ("1 2 1.5\n2 3 NaN\n2 1 x\n", 2, "NaN"),
        ("1 2 5\n2 3\n", 2, "missing"),
        ("1 2\n2 3 5\n", 2, "3 cells"),
        ("1,2,\n2,3,5\n", 2, "3 cells"),
        ("a,b,w\n1,2,0,5\n2,3,1\n", 2, "4 cells"),
        ("1 2 1\n2 3 9223372036854775808\n", 2, "64-bit"),
    ] {
        let graph = read("g", text)?;
        assert_eq!(semira::bfs(&graph, 1)?.get(3), Some(2));
        assert_malformed(semira::sssp(&graph, 1), line, words);
    }
    Ok(())
}

#[test]
fn a_missing_or_cut_file_gives_no_graph() {
    let zipped = gzip(&(0..999).map(|from| format!("{from} {}\n", from * 7)).collect::<String>());
    for outcome in [
        Graph::read("no/such/file"),
        Graph::read("."),
        read("g.gz", &zipped[..zipped.len() - 9]),
        read("g.gz", "1 2\n3 4\n5 6\n"),
    ] {
        assert!(matches!(outcome, Err(Error::Io { .. })), "{outcome:?}");
    }
}
