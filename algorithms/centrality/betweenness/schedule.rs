//! Which searches run together.
//!
//! Sources in different components cannot meet, so they share a search. If its levels are then
//! still too small to keep the device busy, as on a road network, several searches run at once: on
//! the CPU one to a thread, and on a device as one search of as many copies of the graph.

use super::brandes::Brandes;
use semira::algebra::{Plus, op};
use semira::algorithms::component_labels;
use semira::{Dense, Matrix, Result, Vector};
use std::collections::HashMap;

/// Finding the components takes about as long as half a search.
const FEWEST_SOURCES_TO_GROUP: usize = 8;
/// A level with this many entries repays a launch, or the waking of threads.
const ENTRIES_IN_A_BUSY_LEVEL: u64 = 1 << 18;
/// The bytes that a search takes for a vertex and for an entry, with its copy of the graph.
const BYTES_PER_VERTEX: u64 = 100;
const BYTES_PER_ENTRY: u64 = 12;

/// For each row, its shares of the shortest paths from `sources`, summed.
pub fn scores(adjacency: &Matrix<bool>, sources: &[u32]) -> Result<Vector<f64>> {
    let searches = grouped(adjacency, sources)?;
    let mut brandes = Brandes::new(adjacency, false)?;
    let mut rest = &searches[..];
    while let Some((search, later)) = rest.split_first() {
        let levels = brandes.add(search)? as u64;
        rest = later;
        let entries_per_level = adjacency.count() / levels;
        if rest.len() > 1 && entries_per_level < ENTRIES_IN_A_BUSY_LEVEL {
            let in_logarithms = brandes.counts_in_logarithms;
            let parts = match adjacency.context().is_cpu() {
                true => on_threads(adjacency, rest, in_logarithms)?,
                false => vec![on_copies(adjacency, rest, in_logarithms, entries_per_level)?],
            };
            parts.iter().try_for_each(|part| brandes.scores.accumulate(op::plus).assign(part))?;
            break;
        }
    }
    Ok(brandes.scores)
}

/// The sources of each search. Search `i` has the `i`th source of every component.
fn grouped(adjacency: &Matrix<bool>, sources: &[u32]) -> Result<Vec<Vec<u32>>> {
    if sources.len() < FEWEST_SOURCES_TO_GROUP {
        return Ok(sources.iter().map(|&source| vec![source]).collect());
    }
    let context = adjacency.context();
    let mut components = Vector::new(&context, sources.len())?;
    components.gather(&component_labels(adjacency)?, &Vector::from_values(&context, sources)?)?;
    let mut searches: Vec<Vec<u32>> = Vec::new();
    let mut sources_so_far = HashMap::<u32, usize>::new();
    for ((_, component), &source) in components.into_host()?.entries().zip(sources) {
        let number = sources_so_far.entry(component).or_default();
        searches.resize_with(searches.len().max(*number + 1), Vec::new);
        searches[*number].push(source);
        *number += 1;
    }
    Ok(searches)
}

/// The scores in parts. They do not follow the number of threads, so neither does their sum.
fn on_threads(
    adjacency: &Matrix<bool>,
    searches: &[Vec<u32>],
    in_logarithms: bool,
) -> Result<Vec<Vector<f64>>> {
    // Each part has a score for every vertex, so a large graph gets fewer.
    const SCORES_IN_ALL_PARTS: usize = 1 << 24;
    const FEWEST_PARTS: usize = 16;
    const MOST_PARTS: usize = 64;

    let parts = (SCORES_IN_ALL_PARTS / adjacency.rows()).clamp(FEWEST_PARTS, MOST_PARTS);
    let parts = parts.min(searches.len());
    adjacency.context().side_by_side(parts, |part| {
        let mut brandes = Brandes::new(adjacency, in_logarithms)?;
        for search in searches.iter().skip(part).step_by(parts) {
            brandes.add(search)?;
        }
        Ok(brandes.scores)
    })
}

fn on_copies(
    adjacency: &Matrix<bool>,
    searches: &[Vec<u32>],
    in_logarithms: bool,
    entries_per_level: u64,
) -> Result<Vector<f64>> {
    // The copies take at most an eighth of the free memory, and no more than this.
    const MOST_BYTES: u64 = 8 << 30;

    let context = adjacency.context();
    let n = adjacency.rows();
    let free = context.memory().map_or(0, |memory| memory.limit.saturating_sub(memory.in_use));
    let bytes_each = n as u64 * BYTES_PER_VERTEX + adjacency.count() * BYTES_PER_ENTRY;
    let fitting = (free / 8).min(MOST_BYTES) / bytes_each;
    let wanted = ENTRIES_IN_A_BUSY_LEVEL / entries_per_level.max(1);
    let turns = searches.len().div_ceil(fitting.min(wanted).max(1) as usize);
    let copies = searches.len().div_ceil(turns);

    let one_each = Vector::indices(&context, copies)?.to_diagonal()?.with_value(true)?;
    let side_by_side = match copies {
        1 => adjacency.clone(),
        _ => one_each.kronecker(adjacency, op::second)?,
    };
    let mut brandes = Brandes::new(&side_by_side, in_logarithms)?;
    for turn in searches.chunks(copies) {
        let in_copy = |(search, copy): (&Vec<u32>, u32)| {
            search.iter().map(|source| copy * n as u32 + source).collect::<Vec<_>>()
        };
        brandes.add(&turn.iter().zip(0..).flat_map(in_copy).collect::<Vec<_>>())?;
    }
    let mut by_copy = Dense::full(&context, (copies, n), 0.0)?;
    by_copy.assign(&brandes.scores)?;
    by_copy.reduce_columns(Plus)
}
