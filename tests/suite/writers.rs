//! Every format that is written reads back.

use crate::graphs::spelt;
use crate::readers::{assert_malformed, read};
use crate::setting::Outcome;
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::{Context, Error, Graph, IdKind, ReadOptions, Result, WeightRange, WriteOptions};

pub fn written(graph: &Graph, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    graph.write_to(&mut bytes, &WriteOptions::for_name(name)?).map(|_| bytes)
}

/// Labels of the pieces that trouble a reader.
fn label(rng: &mut Rng) -> String {
    const PIECES: [&str; 22] = [
        "a", "7", "0", "1 2", ",", ";", "x\ty", "\"", "#", "%", "=", "-", "+", "@", "'", ".", "é",
        "東", "\u{feff}", "\x1b", "<html", "NaN",
    ];
    (0..rng.usize(1..4)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

/// Any direction, ids and weights, with loops, repeats and perhaps a hub.
pub fn random_graph(rng: &mut Rng, most_edges: usize) -> Result<Graph> {
    let (id_form, weight_form, skew) = (rng.u8(..4), rng.u8(..4), rng.i32(1..6));
    let ids: Vec<String> = (0..rng.u64(1..=most_edges as u64))
        .map(|number| match id_form {
            0 => (number + 1).to_string(),
            1 => (u64::MAX - rng.u64(..99) * number).to_string(),
            2 => rng.u64(..).to_string(),
            _ => label(rng).replace('"', "\"\""),
        })
        .collect();
    let rows: String = (0..rng.usize(..most_edges))
        .map(|_| {
            let [a, b] =
                [1, skew].map(|power| &ids[(rng.f64().powi(power) * ids.len() as f64) as usize]);
            let weight = match weight_form {
                0 => String::new(),
                1 => rng.u32(..).to_string(),
                2 => [i64::MIN, i64::MAX, rng.i64(..), 0][rng.usize(..4)].to_string(),
                _ => format!("{:e}", (rng.f64() - 0.5) * 10f64.powi(rng.i32(-300..300))),
            };
            format!("\"{a}\",\"{b}\",{weight}\n")
        })
        .collect();
    let text = format!("from,to{}\n{rows}", if weight_form == 0 { "" } else { ",weight" });
    let options = ReadOptions::default()
        .orientation(if rng.bool() { Directed } else { Undirected })
        .ids(if id_form == 3 { IdKind::Text } else { IdKind::Numbers });
    Graph::read_from(text.as_bytes(), "g", &options)
}

/// Each arc's weight, exactly, between the places of its ends among the ids.
fn by_position(graph: &Graph) -> Result<Vec<(usize, usize, u64)>> {
    let (ids, cpu) = (graph.vertices().collect::<Vec<_>>(), Context::cpu());
    let at = |row| ids.binary_search(&graph.id(row).unwrap()).unwrap();
    let mut arcs: Vec<_> = match graph.weight_range()? {
        WeightRange::Real(..) => {
            let entries = graph.weights::<f64>(&cpu)?.entries()?.into_iter();
            entries.map(|(from, to, weight)| (at(from), at(to), weight.to_bits())).collect()
        }
        _ => {
            let entries = graph.weights::<i64>(&cpu)?.entries()?.into_iter();
            entries.map(|(from, to, weight)| (at(from), at(to), weight as u64)).collect()
        }
    };
    arcs.sort_unstable();
    Ok(arcs)
}

#[test]
fn every_format_gives_the_graph_back() -> Outcome {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let graph = random_graph(rng, [3, 30, 3000][seed as usize % 3])?;
        let tables = ["parquet", "arrow"].into_iter().filter(|_| cfg!(feature = "arrow"));
        // XML cannot hold this character.
        let has_escape = graph.vertices().any(|id| id.to_string().contains('\x1b'));
        assert_eq!(written(&graph, "g.graphml").is_err(), has_escape);
        let xml = (cfg!(feature = "graphml") && !has_escape).then_some("graphml");
        for format in ["txt", "csv", "tsv", "mtx", "semira"].into_iter().chain(tables).chain(xml) {
            let name = format!("g.{format}{}", ["", "", ".gz", ".zst"][rng.usize(..4)]);
            let mut bytes = Vec::new();
            let report = graph.write_to(&mut bytes, &WriteOptions::for_name(&name)?)?;
            let mut options = ReadOptions::default();
            if report.loses_orientation {
                options = options.orientation(Undirected);
            }
            if report.loses_id_kind {
                options = options.ids(IdKind::Text);
            }
            let copy = Graph::read_from(&bytes[..], "no name", &options)?;
            let keeps_ids = !report.changes_ids && graph.vertex_count() > 0;
            assert!(!keeps_ids || copy.id_kind() == graph.id_kind(), "{seed} {name}");
            let outline = |g: &Graph| (g.is_directed(), g.weight_range().unwrap(), g.loop_count());
            assert_eq!(
                (outline(&copy), copy.merged_count()),
                (outline(&graph), 0),
                "{seed} {name}"
            );
            let ids = |g: &Graph| g.vertices().map(|id| id.to_string()).collect::<Vec<_>>();
            assert!(report.changes_ids || ids(&copy) == ids(&graph), "{seed} {name}");
            assert!(by_position(&copy)? == by_position(&graph)?, "{seed} {name}");
        }
    }
    Ok(())
}

#[test]
fn a_report_says_what_a_format_cannot_hold() -> Outcome {
    let (graph, folder) = (semira::datasets::load("kron:12")?, tempfile::tempdir()?);
    assert!(graph.isolated_count() > 0);
    for (name, left_out, changes_ids) in
        [("g.txt", graph.isolated_count(), false), ("g.mtx", 0, true), ("g.semira", 0, false)]
    {
        let path = folder.path().join(name);
        let report = graph.write(&path)?;
        assert_eq!((report.vertices_left_out, report.changes_ids), (left_out, changes_ids));
        let copy = Graph::read_with(&path, &ReadOptions::default().orientation(Undirected))?;
        assert_eq!(copy.vertex_count() + left_out, graph.vertex_count());
        assert_eq!(spelt(&copy)? != spelt(&graph)?, changes_ids);
    }
    Ok(())
}

#[test]
fn matrix_market_notes_the_ids() -> Outcome {
    let text =
        |graph: &Graph| written(graph, "g.mtx").map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(
        text(&Graph::from_edges(Undirected, [(0, 1), (1, 7)])?)?,
        "%%MatrixMarket matrix coordinate pattern symmetric\n\
         % ids count on from 0 at row 1\n% ids count on from 7 at row 3\n3 3 2\n2 1\n3 2\n"
    );
    assert!(
        text(&read("g", "b a\n")?)?.ends_with("% row 1 is \"a\"\n% row 2 is \"b\"\n2 2 1\n2 1\n")
    );
    Ok(())
}

#[test]
fn a_failed_write_is_an_error() -> Outcome {
    let graph = semira::datasets::load("karate")?;
    for name in ["g.txt", "g.mtx", "g.semira", "g.csv.gz", "g.csv.zst"] {
        let mut almost_enough = written(&graph, name)?.split_off(1);
        let outcome = graph.write_to(&mut almost_enough[..], &WriteOptions::for_name(name)?);
        assert!(matches!(outcome, Err(Error::Write { .. })), "{outcome:?}");
        assert_malformed(written(&read("g", "1 2 x\n")?, name), 1, "--columns");
    }
    Ok(())
}
