//! Each format as people save it, and as it gets damaged.

use crate::graphs::{arcs, spelt};
use crate::setting::Outcome;
use semira::{
    DecimalMark, Error, Format, Graph, IdKind, Orientation, Progress, ReadOptions, Repeats, Result,
    WeightRange,
};
use std::io::Write;

pub fn read(name: &str, text: impl AsRef<[u8]>) -> Result<Graph> {
    Graph::read_from(text.as_ref(), name, &ReadOptions::default())
}

pub fn gzip(text: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 0).unwrap()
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
        ("g.csv", ",from,to,km\n0,1,3,5\n1,3,2,7\n"),
        ("g.edgelist", "1 3 {'kind': 'a;b', 'weight': 5}\n3 2 {'weight': 7.0}\n"),
        ("g.csv", "Flights,,\rMarch\r\rsource,target,km\r1,3,5\r3,2,7"),
        ("g.csv", "sep=\t\nfrom\tto\tweight\n1\t3\t5\n3\t2\t7\n"),
        ("g.csv", "sep=|\n~id|~from|~to|weight:Int\n8|1|3|5\n9|3|2|7\n"),
        ("g.csv", "\"a\r\nnote\",payer,payee,sum\r\n\"b,\r\n\r\n#\",1,3,5\r\n\"c\"d,3,2,7\r\n"),
        ("g.tsv", "#node2\tnode1\tscore\n3\t1\t5\n2\t3\t7\n"),
        ("g.csv", "amount,payee,payer\n5,3,1\n7,2,3\n"),
        ("g.csv", "1;3;5,0\n3;2;7,00\n"),
        ("g.csv", "from,to,km\n1,3,\"5,0\"\n3,2,7\n"),
        ("g.tsv", "Source ID\tTarget ID\tkm\tnote\n1\t3\t5\t3\" pipe\n3\t2\t7\n"),
        ("g.mtx", "%%MatrixMarket matrix array integer general\n3 3\n0\n0\n0\n0\n0\n7\n5\n0\n0\n"),
        ("g.gr", "c road\np sp 3 2\nc arcs\na 1 3 5\na 3 2 7\n"),
        (
            "G.MTX",
            "%%MatrixMarket MATRIX Coordinate REAL General\n % note\n\n3 3 2\n1 3 5.\n3 2 .7e1\n",
        ),
        ("renamed.txt", "%MatrixMarket matrix coordinate integer general\n3 3 2\n1 3 5\n3 2 7\n"),
    ] {
        let (first_half, second_half) = text.split_at(7);
        let zipped = [first_half, second_half].map(gzip).concat();
        let zstd = [first_half, second_half].map(zstd).concat();
        for (name, bytes) in [
            (name, text.as_bytes()),
            (&format!("{name}.gz"), &zipped),
            (&format!("{name}.zst"), &zstd),
            (&format!("{name}.gz"), text.as_bytes()),
            ("standard input", &zipped),
            ("standard input", &[&zipped[..], &[0; 512]].concat()),
            ("standard input", &zstd),
        ] {
            let graph = read(name, bytes)?;
            assert_eq!(arcs(&graph)?, [(1, 3, 5.0), (3, 2, 7.0)], "{text}");
            assert_eq!((graph.vertex_count(), graph.is_directed()), (3, true), "{text}");
        }
    }
    Ok(())
}

#[test]
fn vertices_are_the_ids_that_occur_or_are_declared() -> Outcome {
    let ids = |graph: Graph| graph.vertices().filter_map(|id| id.as_number()).collect::<Vec<_>>();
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

    let array = |rest| arcs(&read("g", format!("%%MatrixMarket matrix array real {rest}"))?);
    let expected = [(1, 3, 4.0), (2, 2, 0.5), (3, 1, 4.0)];
    assert_eq!(array("symmetric\n3 3\n0\n0\n4\n.5\n-0.0\n0\n")?, expected);
    assert_eq!(array("skew-symmetric\n3 3\n0\n0\n4\n")?, [(2, 3, -4.0), (3, 2, 4.0)]);
    assert_malformed(array("general\n2 2\n1\n2\n3\n"), 5, "3 of the 4");
    assert_malformed(array("general\n1 1\n1\n2\n"), 4, "more entries");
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
    for row_names in ["\"V1\" \"V2\"\n\"1\" 5 7\n", ",0,1\n0,5,7\n"] {
        assert_eq!(with(columns("2,3").header(true), row_names)?, [(5, 7, 1.0)]);
    }
    let numbers = ReadOptions::default().ids(IdKind::Numbers);
    assert_eq!(with(numbers, "1e+05 2.0\n2 007\n")?, [(2, 7, 1.0), (100_000, 2, 1.0)]);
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
        ("g", "1 2\n-1 2\n", 2, "--ids text"),
        ("g", "1 2\n18446744073709551616 1\n", 2, "--ids text"),
        ("g", "1 2\n2 3\n007 1\n", 3, "--ids numbers"),
        ("g", "1 2 0,5\n", 1, "--separator"),
        ("g", "1|2\n", 1, "--separator"),
        ("g", "Flights in March\n\nhere,there\n1,2\n", 3, "line 1"),
        ("g", "Flights,,\nhere,there,km\n1,2,3\n", 1, "title"),
        ("g", "March flights\nsource target\n1 2\n", 2, "looks like a header"),
        ("g", "from,to\na,b\nfrom,to\n", 3, "looks like a header"),
        ("g", "ann bo NA\ncy ann 3\n", 1, "--no-header"),
        ("g", "Lima Quito\nNew York Lima\n", 2, "quote any label"),
        ("g", "New York Lima\nLima Quito\n", 2, "quote any label"),
        ("g", "from,to\nLyon, FR,Lima\n", 2, "quote any label"),
        ("g", "\"from\" \"to\"\n\"1\" 5 7\n", 2, "--columns"),
        ("g", "\"from\",\"to\"\n\"1\",5,7\n", 2, "--header --columns 2,3"),
        ("g", ",0,1\n0,5,7\n", 1, "--header --columns 2,3"),
        ("g", "source,target\n1,2.0\n", 2, "--ids numbers"),
        ("g", "1\t2 1 1000\n", 1, "--separator"),
        ("g.adjlist", "1\t2,3\n", 1, "--separator"),
        ("g", "(0, 0) (1, 0) {}\n", 1, "quote any label"),
        ("g", "404: Not Found", 1, "web page"),
        ("g", "{\n  \"nodes\": [\n", 1, "JSON"),
        ("g", "\"a\"b c\n", 1, "closing quote"),
        ("g", "1\0 \x002\0\n\0", 1, "UTF-8"),
        ("g", "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n", 1, "LFS"),
        ("g", "c colouring\np edge 2 1\ne 1 2\n", 2, "p sp"),
        ("g.adjlist", "1: 2 3\n", 1, "colon"),
        ("g.adjlist", "1 2 3\n2 x\n", 2, "--ids text"),
        ("g", "1,2,\"a\n3,4,b\n", 1, "not closed"),
        ("g", "1,2,a\n3,4,\"b\nc\"\n5,6,d\n7,8,\"e\n9,9,f\n", 5, "not closed"),
        ("g", "# c\r1 2\r2 x\r", 3, "--ids text"),
        ("g.adjlist", "(0, 0) (0, 1)\n", 1, "brackets"),
        ("g", "<?xml version=\"1.0\"?>\n<gexf>\n", 1, "GEXF"),
        ("g", "DL n=3\nformat = edgelist1\n", 1, "UCINET"),
        ("g.xlsx", "PK\x03\x04\0xl/workbook.xml", 1, "Excel"),
        ("g.tar", &format!("g.txt{}ustar", "\0".repeat(252)), 1, "tar -xf"),
        ("g", "<!DOCTYPE html>\n<html>\n", 1, "web page"),
        ("g.gr", "a 1 2 3\n", 1, "p sp"),
        ("g.gr", "p sp 2 1\na 1 3 1\n", 2, "from 1 to 2"),
        ("g.gr", "p sp 2 1\na 1 2\n", 2, "weight is missing"),
        ("g.gr", "p sp 2 1\na 1 2 1\na 2 1 1\n", 3, "more entries"),
        ("g.gr", "p sp 99999999999 0\n", 1, "limit"),
        ("g.mtx", "1 2\n", 1, "MatrixMarket"),
        ("g.mtx", "", 1, "MatrixMarket"),
        ("g.mtx", &format!("{MATRIX} complex general\n"), 1, "complex"),
        ("g.mtx", &format!("{MATRIX} pattern general\n2 3 0\n"), 2, "square"),
        ("g.mtx", &format!("{MATRIX} pattern general\n2 2 1\n0 1\n"), 3, "from 1 to 2"),
        ("g.mtx", &format!("{MATRIX} real general\n2 2 1\n1 2 3 4\n"), 3, "\"4\""),
        ("g.mtx", &format!("{MATRIX} pattern general\n3 3 4000000000\n1 2\n"), 3, "4000000000"),
        (
            "g.mtx",
            &format!("{MATRIX} pattern general\n3 3 5000000000\n1 2\n"),
            3,
            "1 of the 5000000000",
        ),
        (
            "g.mtx",
            "%%MatrixMarket matrix array real general\n70000 70000\n",
            2,
            "0 of the 4900000000",
        ),
    ] {
        assert_malformed(read(name, text), line, words);
    }
    assert_malformed(read("g", b"\xff\xfe1\0 \x002\0"), 1, "UTF-16");
    assert_malformed(read("g", b"1 2\n# Z\xfcrich\n"), 2, "UTF-8");
}

#[test]
fn a_bad_weight_matters_only_when_weights_do() -> Outcome {
    for (text, line, words) in [
        ("1 2 1.5\n2 3 NaN\n2 1 x\n", 2, "NaN"),
        ("1 2 5\n2 3\n", 2, "missing"),
        ("1 2\n2 3 5\n", 2, "3 cells"),
        ("1,2,\n2,3,5\n", 2, "3 cells"),
        ("a,b,w\n1,2,1\n2,3,0,5\n", 3, "4 cells"),
        ("1 2 {}\n2 3 {'km': 5}\n", 2, "{'km': 5}"),
        ("1 2 1\n2 3 9223372036854775808\n", 2, "64-bit"),
        ("1;2;5\n2;3;1.234\n", 2, "--decimal"),
        ("1;2;0,5\n2;3;0.5\n", 2, "--decimal"),
        ("1\t2\t1,234.5\n2\t3\t1\n", 1, "--decimal"),
        ("1;2;3\n2;3;4,5 km\n", 2, "\"4,5 km\""),
    ] {
        let graph = read("g", text)?;
        assert_eq!(semira::bfs(&graph, 1)?.get(3), Some(2));
        assert_malformed(semira::sssp(&graph, 1), line, words);
    }
    Ok(())
}

#[test]
fn a_missing_or_cut_file_gives_no_graph() {
    for outcome in [Graph::read("no/such/file"), Graph::read(".")] {
        assert!(matches!(outcome, Err(Error::Io { .. })), "{outcome:?}");
    }
    let text: String = (0..99).map(|from| format!("{from} {}\n", from * 7)).collect();
    for (name, packed) in [("g.gz", gzip(&text)), ("g.zst", zstd(&text))] {
        for len in 0..packed.len() {
            let outcome = read(name, &packed[..len]);
            assert!(matches!(outcome, Err(Error::Malformed { .. })), "{len}: {outcome:?}");
        }
    }
    let long = gzip(text.repeat(5000));
    assert_malformed(read("g.gz", &long[..long.len() - 4]), 99 * 5000 + 1, "cut short");
}

#[test]
fn a_line_has_a_limit() {
    let endless = Graph::read_from(std::io::repeat(b'1'), "g", &ReadOptions::default());
    assert_malformed(endless, 1, "256 MiB");
}

#[test]
fn a_named_decimal_mark_lets_the_other_group_thousands() -> Outcome {
    let range = |mark, text: &str| {
        Graph::read_from(text.as_bytes(), "g", &ReadOptions::default().decimal_mark(mark))?
            .weight_range()
    };
    let expected = WeightRange::Real(-1234567.0, 1234.5);
    assert_eq!(range(DecimalMark::Comma, "1;2;1.234,5\n2;3;-1.234.567\n")?, expected);
    assert_eq!(range(DecimalMark::Point, "1;2;1,234.5\n2;3;-1,234,567\n")?, expected);
    assert_malformed(range(DecimalMark::Comma, "1 2 1\n1 3 1\n2 3 0.5\n"), 3, "--decimal");
    Ok(())
}

#[test]
fn an_adjacency_list_keeps_its_lone_vertices() -> Outcome {
    for text in ["# note\n9\n1 2 3\n2\t3\n", "9,,\n1,2,3\n2,3,\n", "9\r\n1;2;3\r\n2;3"] {
        let graph = read("g.adjlist", text)?;
        assert_eq!(spelt(&graph)?, ["1>2:1", "1>3:1", "2>3:1"]);
        assert_eq!((graph.vertex_count(), graph.isolated_count()), (4, 1));
    }
    let labelled = read("g.adjlist", "7\nann \"bo b\" 7\n")?;
    assert_eq!(spelt(&labelled)?, ["ann>7:1", "ann>bo b:1"]);
    Ok(())
}

#[test]
fn a_graphalytics_file_brings_its_twin() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    std::fs::write(path("g.e"), "7 3 0.5\n3 9 2\n")?;
    let alone = Graph::read(path("g.e")).unwrap_err().to_string();
    assert!(alone.contains("g.v") && alone.contains("--format edges"), "{alone}");
    let as_edges = ReadOptions::default().format(Format::EdgeList);
    assert_eq!(Graph::read_with(path("g.e"), &as_edges)?.vertex_count(), 3);

    std::fs::write(path("g.v.gz"), gzip("9\n5\n3\n7\n"))?;
    for name in ["g.e", "g.v.gz"] {
        let graph = Graph::read(path(name))?;
        assert_eq!(arcs(&graph)?, [(3, 9, 2.0), (7, 3, 0.5)]);
        assert_eq!(graph.vertex_count(), 4);
    }
    std::fs::write(path("g.v"), "3\n7\n")?;
    assert_malformed(Graph::read(path("g.e")), 2, "\"9\"");
    Ok(())
}

#[test]
fn progress_reaches_the_files_end() -> Outcome {
    let (file, (sender, seen)) = (tempfile::NamedTempFile::new()?, std::sync::mpsc::channel());
    std::fs::write(&file, "1 2\n".repeat(99_999))?;
    Graph::read_with(&file, &ReadOptions::default().on_progress(move |p| sender.send(p).unwrap()))?;
    let (seen, bytes) = (seen.iter().collect::<Vec<_>>(), 4 * 99_999);
    assert!(seen.ends_with(&[Progress::Reading { bytes, total: Some(bytes) }, Progress::Building]));
    Ok(())
}

/// The header of a frame that `zstd --long=31` writes into a pipe, and one block as it is.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_longest_window_of_zstd_is_taken() -> Outcome {
    let frame = b"\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x001 2\n";
    assert_eq!(arcs(&read("g", frame)?)?, [(1, 2, 1.0)]);
    Ok(())
}

/// The cells span blocks and batches of the parallel reader, and look like rows themselves.
#[test]
fn any_csv_gives_the_edges_that_the_csv_crate_reads() -> Outcome {
    const PIECES: [&str; 10] = ["\"", "\"\"", ",", "\n", "\r\n", "x", "# ", "7,8,z\n", "é", ";"];

    for (seed, rows, longest) in [(1, 9, 4), (2, 60_000, 12), (3, 70, 150_000)] {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let mut text = String::from("from,to,note\n");
        for row in 0..rows {
            let note: String =
                (0..rng.usize(..longest)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
            let after = ["", "x", "5\" disk"][rng.usize(..3)];
            text += &format!("{row},{},\"{}\"{after}\n", rng.u8(..), note.replace('"', "\"\""));
        }
        let mut expected = Vec::new();
        for record in csv::Reader::from_reader(text.as_bytes()).records() {
            let record = record?;
            expected.push((record[0].parse::<u64>()?.into(), record[1].parse::<u64>()?.into()));
        }
        assert!(expected.len() == rows && read("g.csv", &text)?.edges().eq(expected), "{seed}");
        let lines = text.lines().count() as u64;
        assert_malformed(read("g.csv", text + "1,x,\n"), lines + 1, "--ids text");
    }
    Ok(())
}
