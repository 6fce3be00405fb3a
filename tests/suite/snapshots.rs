//! The snapshot's promises: old files open, and damaged or forged ones do not.

use crate::graphs::spelt;
use crate::readers::read;
use crate::setting::Outcome;
use crate::writers::{random_graph, written};
use fastrand::Rng;
use semira::Orientation::{Directed, Undirected};
use semira::{Error, Graph, ReadOptions, Result};

const HEADER: usize = 64;

/// Gives changed bytes the checksums that they call for.
pub fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    for at in [HEADER, bytes.len().saturating_sub(4)] {
        if at + 4 <= bytes.len() {
            let checksum = crc32fast::hash(&bytes[..at]);
            bytes[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
        }
    }
    bytes
}

#[track_caller]
fn assert_refused(outcome: Result<Graph>, words: &str) {
    let is_refused =
        matches!(&outcome, Err(Error::Snapshot { cause, .. }) if cause.contains(words));
    assert!(is_refused, "wanted {words:?}, not {outcome:?}");
}

/// These files are never written again.
#[test]
fn version_1_files_open() -> Outcome {
    let labelled = read("g", include_bytes!("../data/v1-labels.semira"))?;
    assert_eq!(
        spelt(&labelled)?,
        ["Lima>Quito:1.5", "Quito>Lima:1.5", "Quito>東京:-2", "東京>Quito:-2"]
    );
    assert!(!labelled.is_directed());

    let listed = read("g", include_bytes!("../data/v1-listed.semira"))?;
    assert_eq!(spelt(&listed)?, ["7>7:-3", "7>18446744073709551615:5000000000"]);
    assert!(listed.is_directed());

    // Its hub comes first among the rows, and vertex 201 has no edge.
    let star = read("g", include_bytes!("../data/v1-star.semira"))?;
    assert!(spelt(&star)?.into_iter().eq((1..200).map(|leaf| format!("200>{leaf}:{leaf}"))));
    assert_eq!((star.vertex_count(), star.row(200)?), (201, 0));

    let karate = read("g", include_bytes!("../data/v1-karate.semira"))?;
    assert_eq!(spelt(&karate)?, spelt(&semira::datasets::load("karate")?)?);
    Ok(())
}

#[test]
fn any_change_or_cut_is_noticed() -> Outcome {
    let whole = written(&read("g", "a b 1.5\nb c 2\n")?, "g.semira")?;
    for at in 0..whole.len() {
        assert_refused(read("g.semira", &whole[..at]), "cut short");
        let mut changed = whole.clone();
        changed[at] ^= 1 << (at % 8);
        assert_refused(read("g.semira", changed), "");
    }
    assert_refused(read("g", [&whole[..], b"\n"].concat()), "more follows");
    Ok(())
}

#[test]
fn a_right_checksum_does_not_excuse_a_wrong_graph() -> Outcome {
    let graph = Graph::from_weighted_edges(Undirected, [(1, 3, 0.5), (3, 9, 2.0)])?;
    let whole = written(&graph, "g.semira")?;
    let ids = HEADER + 4;
    let (offsets, columns, weights) = (ids + 24, ids + 40, ids + 56);
    for (at, bytes, words) in [
        (8, &[2u8][..], "version 2"),
        (16, &[0], "flags"),
        (16, &[10], "flags"),
        (40, &[3], "form of ids"),
        (56, &[4], "form of weights"),
        (ids, &[3], "ascending"),
        (offsets + 4, &[4], "offsets"),
        (offsets + 12, &[5], "offsets"),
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
