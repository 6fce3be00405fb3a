//! The snapshot's promises: old files open, and damaged or forged ones do not.

use crate::graphs::spelt;
use crate::readers::read;
use crate::setting::Outcome;
use crate::writers::{random_graph, written};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::{Context, Error, Graph, ReadOptions, Result};
use std::ops::Range;
use std::path::Path;

const HEADER: usize = 64;

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?).try_into().ok()
}

fn seal(bytes: &mut [u8], span: Range<usize>, at: usize) -> Option<()> {
    let checksum = crc32fast::hash(bytes.get(span)?);
    *bytes.get_mut(at..)?.first_chunk_mut()? = checksum.to_le_bytes();
    Some(())
}

/// Where a version 2 file of one block has its checksums, and its sections with their padding, going
/// by `docs/formats.md`.
fn sections(bytes: &[u8]) -> Option<(usize, Vec<Range<usize>>)> {
    let [flags, vertices, arcs, id_form, id_word, weight_form] =
        [16, 24, 32, 40, 48, 56].map(|at| word(bytes, at).unwrap_or(0).min(1 << 20));
    let checksums = HEADER + 4 + 4 * 8;
    let sizes = [
        if id_form == 0 { 0 } else { 8 * vertices },
        if id_form == 2 { id_word } else { 0 },
        if flags & 4 == 0 { 0 } else { 4 * vertices },
        4 * vertices,
        4 * arcs,
        arcs * *[0, 4, 8, 8].get(weight_form)?,
    ];
    let mut end = 128;
    let span = |size: usize| {
        let start = end;
        end += size.next_multiple_of(64);
        start..end
    };
    (word(bytes, HEADER + 12)? == 1).then(|| (checksums, sizes.map(span).to_vec()))
}

/// Gives changed bytes the checksums that they call for.
pub fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    seal(&mut bytes, 0..HEADER, HEADER);
    if word(&bytes, 8) == Some(1) {
        let end = bytes.len() - 4;
        seal(&mut bytes, 0..end, end);
    } else if let Some((checksums, spans)) = sections(&bytes) {
        for (number, span) in spans.into_iter().enumerate() {
            seal(&mut bytes, span, checksums + 4 * number);
        }
        seal(&mut bytes, 0..124, 124);
    }
    bytes
}

/// A regular file is read by many threads, and a stream by one.
fn both_ways(bytes: &[u8], options: &ReadOptions) -> [Result<Graph>; 2] {
    let file = tempfile::NamedTempFile::with_suffix(".semira").unwrap();
    std::fs::write(&file, bytes).unwrap();
    [Graph::read_with(&file, options), Graph::read_from(bytes, "g.semira", options)]
}

#[track_caller]
fn assert_refused(outcome: Result<Graph>, words: &str) {
    let is_refused =
        matches!(&outcome, Err(Error::Snapshot { cause, .. }) if cause.contains(words));
    assert!(is_refused, "wanted {words:?}, not {outcome:?}");
}

/// These files are never written again.
#[test]
fn stored_files_of_every_version_open() -> Outcome {
    let folder = Path::new("tests/data");
    for version in [1, 2] {
        let open = |name| Graph::read(folder.join(format!("v{version}-{name}.semira")));
        let labelled = open("labels")?;
        assert_eq!(
            spelt(&labelled)?,
            ["Lima>Quito:1.5", "Quito>Lima:1.5", "Quito>東京:-2", "東京>Quito:-2"]
        );
        assert!(!labelled.is_directed());

        let listed = open("listed")?;
        assert_eq!(spelt(&listed)?, ["7>7:-3", "7>18446744073709551615:5000000000"]);
        assert!(listed.is_directed());

        // Its hub comes first among the rows, and vertex 201 has no edge.
        let star = open("star")?;
        assert!(spelt(&star)?.into_iter().eq((1..200).map(|leaf| format!("200>{leaf}:{leaf}"))));
        assert_eq!((star.vertex_count(), star.row(200)?), (201, 0));

        assert_eq!(spelt(&open("karate")?)?, spelt(&semira::datasets::load("karate")?)?);
    }
    let sides = Graph::read(folder.join("v2-sides.semira"))?;
    assert_eq!(
        spelt(&sides)?[..3],
        ["source:ann>target:Heat:4.5", "source:ann>target:ann:1", "source:東京>target:Heat:-2"]
    );
    assert_eq!((sides.is_directed(), sides.edge_count()), (false, 3));
    Ok(())
}

#[test]
fn any_change_or_cut_is_noticed() -> Outcome {
    let latest = written(&read("g", "a b 1.5\nb c 2\n")?, "g.semira")?;
    let assert_both_refuse = |bytes: &[u8], words| {
        both_ways(bytes, &ReadOptions::default()).map(|outcome| assert_refused(outcome, words))
    };
    for whole in [&latest[..], include_bytes!("../data/v1-labels.semira")] {
        for at in 0..whole.len() {
            assert_both_refuse(&whole[..at], "cut short");
            let mut changed = whole.to_vec();
            changed[at] ^= 1 << (at % 8);
            assert_both_refuse(&changed, "");
        }
        assert_both_refuse(&[whole, b"\n"].concat(), "more follows");
    }
    Ok(())
}

#[test]
fn a_right_checksum_does_not_excuse_a_wrong_graph() -> Outcome {
    let graph = Graph::from_weighted_edges(Undirected, [(1, 3, 0.5), (3, 9, 2.0)])?;
    let whole = written(&graph, "g.semira")?;
    let (_, spans) = sections(&whole).unwrap();
    let [ids, row_ends, columns, weights] = [0, 3, 4, 5].map(|section| spans[section].start);
    for (at, bytes, words) in [
        (8, &[3u8][..], "version 3"),
        (16, &[0], "flags"),
        (16, &[18], "flags"),
        (40, &[3], "form of ids"),
        (56, &[4], "form of weights"),
        (HEADER + 20, &[2], "blocks"),
        (HEADER + 28, &[5], "blocks"),
        (ids, &[3], "ascending"),
        (row_ends, &[4], "offsets"),
        (row_ends + 8, &[5], "offsets"),
        (columns, &[3], "out of range"),
        (columns + 4, &[2], "out of order"),
        (columns, &[2], "reverse"),
        (weights, &[1], "reverse"),
        (weights, &f64::NAN.to_le_bytes(), "finite"),
    ] {
        let mut forged = whole.clone();
        forged[at..at + bytes.len()].copy_from_slice(bytes);
        assert_refused(read("g", resealed(forged)), words);
    }
    let mut star = include_bytes!("../data/v1-star.semira").to_vec();
    star[HEADER + 4] ^= 1;
    assert_refused(read("g", resealed(star)), "no vertex");
    Ok(())
}

#[test]
fn skipped_weights_are_neither_read_nor_used() -> Outcome {
    let mut bytes = written(&read("g", "a b 1.5\nb c 2\n")?, "g.semira")?;
    *bytes.last_mut().unwrap() ^= 1;
    for graph in both_ways(&bytes, &ReadOptions::default().skip_weights()) {
        let graph = graph?;
        assert_eq!(semira::bfs(&graph, "a")?.get("c"), Some(2));
        assert!(semira::sssp(&graph, "a").unwrap_err().to_string().contains("without its weights"));
    }
    Ok(())
}

#[test]
fn a_graph_of_several_blocks_comes_back() -> Outcome {
    let graph = semira::datasets::load("road:1400")?;
    let bytes = written(&graph, "g.semira")?;
    assert!(word(&bytes, HEADER + 12) > Some(100));
    let arrays = |graph: &Graph| graph.weights::<u32>(&Context::cpu())?.to_csr();
    for opened in both_ways(&bytes, &ReadOptions::default()) {
        assert!(arrays(&opened?)? == arrays(&graph)?);
    }
    Ok(())
}

#[test]
fn a_direction_may_be_chosen_as_for_text() -> Outcome {
    for seed in 0..40 {
        let graph = random_graph(&mut Rng::with_seed(seed), 2000)?;
        let other = if graph.is_directed() { Undirected } else { Directed };
        let reopen = |name| {
            let options = ReadOptions::default().orientation(other);
            Graph::read_from(&written(&graph, name)?[..], name, &options)
        };
        let turned = reopen("g.semira")?;
        let expected = if graph.is_directed() { spelt(&reopen("g.csv")?)? } else { spelt(&graph)? };
        assert!(turned.is_directed() != graph.is_directed() && spelt(&turned)? == expected);
    }
    Ok(())
}
