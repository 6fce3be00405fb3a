//! However a file is mangled, a reader gives a sound graph or an error.

use crate::setting::Outcome;
use crate::snapshots::resealed;
use crate::writers::{random_graph, written};
use fastrand::Rng;
use semira::algorithms::{BfsOptions, bfs_with};
use semira::{Device, Graph, ReadOptions};

const OTHERS: [(&str, &str); 6] = [
    ("g.gr", "c road\np sp 3 2\na 1 3 5\na 3 2 -7\n"),
    ("g.adjlist", "9\n1 2 3\n2 3\n"),
    ("g.adjlist", "a \"b c\"\nd\n"),
    ("g.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0\n1.5\n2\n"),
    ("g.mtx", "%%MatrixMarket matrix coordinate integer skew-symmetric\n3 3 2\n2 1 4\n3 1 5\n"),
    ("g.csv", "\u{feff}id;to;from;weight\r\n1;\"é\";b;1,5\r\n2;b;c;1.234\r\n"),
];

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    const PIECES: [&str; 14] = [
        "\"",
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\r",
        "#",
        "-",
        "0",
        "é",
        "1e400",
        "\0",
        "18446744073709551615",
    ];
    let start = rng.usize(..=bytes.len());
    let span = start..bytes.len().min(start + rng.usize(..9));
    match rng.u8(..6) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(span)),
        2 => drop(bytes.splice(start..start, bytes[span].to_vec())),
        3 => drop(bytes.splice(start..start, PIECES[rng.usize(..PIECES.len())].bytes())),
        _ => bytes.get_mut(start).into_iter().for_each(|byte| *byte ^= 1 << rng.u8(..8)),
    }
}

/// So many vertices are no flaw on a host that has the memory, and take it minutes.
fn may_declare_millions(bytes: &[u8]) -> bool {
    let is_large_count =
        |word: &[u8]| (8..=10).contains(&word.len()) && word.iter().all(u8::is_ascii_digit);
    bytes.split(u8::is_ascii_whitespace).any(is_large_count)
}

#[test]
fn a_mangled_file_gives_a_graph_or_an_error() -> Outcome {
    let mut samples = OTHERS.map(|(name, text)| (name, Vec::from(text))).to_vec();
    let described = crate::formats::SAMPLES.iter().map(|&(name, text, ..)| (name, Vec::from(text)));
    samples.extend(described.cycle().take(40));
    samples.push(("g.semira", include_bytes!("../data/v1-labels.semira").into()));
    let tables = ["g.parquet", "g.arrow"].into_iter().filter(|_| cfg!(feature = "arrow"));
    for seed in 0..12 {
        let graph = random_graph(&mut Rng::with_seed(seed), 9)?;
        for name in ["g.txt", "g.csv", "g.mtx", "g.semira", "g.txt.gz", "g.semira.zst"]
            .into_iter()
            .chain(tables.clone())
        {
            samples.push((name, written(&graph, name)?));
        }
    }
    let (rng, mut outcomes) = (&mut Rng::with_seed(1), [0; 2]);
    for (name, sample) in samples.iter().cycle().take(50_000) {
        let mut bytes = sample.clone();
        (0..rng.u8(1..4)).for_each(|_| mutate(rng, &mut bytes));
        if *name == "g.semira" {
            bytes = resealed(bytes);
        }
        if may_declare_millions(&bytes) {
            continue;
        }
        let outcome = Graph::read_from(&bytes[..], name, &ReadOptions::default());
        outcomes[usize::from(outcome.is_ok())] += 1;
        let Ok(graph) = outcome else { continue };
        if let Some((source, _)) = graph.busiest_vertex() {
            let levels = bfs_with(&graph, &source, &BfsOptions::default().device(Device::Cpu))?;
            assert_eq!(levels.get(source), Some(0), "{}", bytes.escape_ascii());
        }
    }
    assert!(outcomes.iter().all(|&count| count > 2000), "{outcomes:?}");
    Ok(())
}
