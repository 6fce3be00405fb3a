//! Files of many blocks, which are parsed side by side, and writing a graph back.

use crate::graphs::arcs;
use crate::readers::{assert_malformed, read};
use crate::setting::Outcome;
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::{Error, Graph, WeightRange, datasets};

const LINES: usize = 200_000;

/// Distinct edges, in order. `odd` may replace some lines, which count from 1.
fn rows(row: impl Fn(usize, usize) -> String, odd: &[(usize, &str)]) -> String {
    let line = |number: usize| match odd.iter().find(|(at, _)| *at == number) {
        Some((_, text)) => format!("{text}\n"),
        None => row(1 + number / 100, 1 + number % 100) + "\n",
    };
    (1..=LINES).map(line).collect()
}

fn weighted(from: usize, to: usize) -> String {
    format!("{from} {to} {}", from % 7)
}

#[test]
fn plain_rows_read_as_padded_ones_do() -> Outcome {
    let ids =
        ["1", "007", "4294967296", "18446744073709551615", "18446744073709551616", "+2", "-1"];
    let weights = ["0", "-3", "+4", "1e3", "2.5", "9223372036854775808", "NaN", "", "5 6", "1e999"];
    let outcome = |name: &str, text: &str| {
        let graph = read(name, text).map_err(|error| error.to_string())?;
        let range = graph.weight_range().map_err(|error| error.to_string())?;
        Ok::<_, String>((range, arcs(&graph).unwrap()))
    };
    for (name, head, tag, separator) in [
        ("g", "1 1 1\n", "", " "),
        ("g", "1\t1\t1\n", "", "\t"),
        ("g", "from,to,weight\n", "", ","),
        ("g", "1 1\n", "", " "),
        ("g.gr", "p sp 9 1\n", "a ", " "),
        ("g", "%%MatrixMarket matrix coordinate real general\n9 9 1\n", "", " "),
        ("g", "%%MatrixMarket matrix coordinate integer symmetric\n9 9 1\n", "", " "),
        ("g", "%%MatrixMarket matrix coordinate pattern general\n9 9 1\n", "", " "),
    ] {
        for (id, weight) in ids.into_iter().flat_map(|id| weights.map(|weight| (id, weight))) {
            let row = [id, "3", weight].join(separator);
            for end in ["\n", "\r\n", ""] {
                // A space in front rules the shortcut out.
                let [plain, padded] = ["", " "]
                    .map(|pad| outcome(name, &format!("{head}{pad}{tag}{}{end}", row.trim())));
                assert_eq!(plain, padded, "{head}{row}");
            }
        }
    }
    Ok(())
}

#[test]
fn weights_and_ids_widen_wherever_they_first_need_to() -> Outcome {
    for (odd, range) in [
        (&[(190_000, "5000 1 -4")][..], WeightRange::Integer(-4, 6)),
        (&[(9, "5000 1 -4")], WeightRange::Integer(-4, 6)),
        (&[(9, "5000 1 6.5"), (190_000, "5000 2 -4")], WeightRange::Real(-4.0, 6.5)),
        (&[(9, "5000 1 -4"), (190_000, "5000 2 6.5")], WeightRange::Real(-4.0, 6.5)),
        (&[(100_000, "9999999999 1 6")], WeightRange::Integer(0, 6)),
    ] {
        let text = rows(weighted, odd);
        let mut expected: Vec<(u64, u64, f64)> = (text.lines())
            .map(|line| line.split(' ').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>())
            .map(|cells| (cells[0] as u64, cells[1] as u64, cells[2]))
            .collect();
        expected.sort_by_key(|&(from, to, _)| (from, to));
        let graph = read("g", text)?;
        assert_eq!(graph.weight_range()?, range);
        assert!(arcs(&graph)? == expected, "{odd:?}");
    }
    Ok(())
}

#[test]
fn the_first_flaw_is_named_however_deep_it_lies() -> Outcome {
    let flaws = [(50, ""), (60, "# note"), (150_000, "3 x 1"), (190_000, "y 3 1")];
    assert_malformed(read("g", rows(weighted, &flaws)), 150_000, "\"x\"");
    let graph = read("g", rows(weighted, &[(150_000, "3 4 x"), (190_000, "3 4 y")]))?;
    assert_malformed(graph.weight_range(), 150_000, "\"x\"");

    let arcs = rows(|from, to| format!("a {from} {to} 1"), &[]);
    assert_eq!(read("g.gr", format!("p sp 2001 {LINES}\n{arcs}"))?.edge_count(), LINES as u64);
    assert_malformed(read("g.gr", format!("p sp 2001 170000\n{arcs}")), 170_002, "more edges");
    assert_malformed(read("g.gr", format!("p sp 2001 999999\n{arcs}")), 200_001, "after 200000");
    assert_malformed(read("g.gr", format!("p sp 2000 {LINES}\n{arcs}")), 200_001, "1 to 2000");
    Ok(())
}

fn written(graph: &Graph) -> semira::Result<String> {
    let mut bytes = Vec::new();
    graph.write_matrix_market(&mut bytes)?;
    Ok(String::from_utf8(bytes).unwrap())
}

#[test]
fn a_written_graph_reads_back_with_its_ids_in_order() -> Outcome {
    let rng = &mut Rng::with_seed(13);
    let mut edges = |count| {
        let weight = |rng: &mut Rng| (rng.f64() - 0.5) * 10f64.powi(rng.i32(-300..300));
        (0..count)
            .map(|_| (rng.u64(0..99) << 50, rng.u64(0..99) << 50, weight(rng)))
            .collect::<Vec<_>>()
    };
    for graph in [
        datasets::load("karate")?,
        datasets::load("kron:12")?,
        Graph::from_weighted_edges(Directed, edges(3000))?,
        Graph::from_weighted_edges(Undirected, edges(3000))?,
        Graph::from_weighted_edges(Directed, [(5, 5, i64::MIN), (5, 0, i64::MAX)])?,
        Graph::from_edges(Directed, [])?,
    ] {
        let (copy, ids) = (read("g", written(&graph)?)?, graph.vertices().collect::<Vec<_>>());
        let id = |number: u64| u64::from(ids[number as usize - 1]);
        let renamed = arcs(&copy)?.into_iter().map(|(from, to, weight)| (id(from), id(to), weight));
        assert!(renamed.eq(arcs(&graph)?), "{graph:?}");
        let outline = |g: &Graph| (g.vertex_count(), g.is_directed(), g.weight_range().unwrap());
        assert_eq!((outline(&copy), copy.merged_count()), (outline(&graph), 0));
    }
    Ok(())
}

#[test]
fn a_written_graph_notes_its_ids_or_fails() -> Outcome {
    let graph = Graph::from_edges(Undirected, [(0, 1), (1, 7)])?;
    assert_eq!(
        written(&graph)?,
        "%%MatrixMarket matrix coordinate pattern symmetric\n\
         % ids count on from 0 at row 1\n% ids count on from 7 at row 3\n3 3 2\n2 1\n3 2\n"
    );
    let outcome = graph.write_matrix_market(&mut [0u8; 9][..]);
    assert!(matches!(outcome, Err(Error::Write { .. })), "{outcome:?}");
    assert_malformed(written(&read("g", "1 2 x\n")?), 1, "\"x\"");
    Ok(())
}
