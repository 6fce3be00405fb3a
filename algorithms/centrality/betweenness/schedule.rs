//! Which searches run together.
//!
//! Sources in different components cannot meet, so they share a search. If its levels are then
//! still too small to keep the device busy, as on a road network, several searches run at once: on
//! the CPU one to a thread, and on a device as one search of as many copies of the graph.

use super::brandes::Brandes;
use super::common::many_searches::{grouped, in_parts};
use semira::algebra::{Plus, op};
use semira::analysis::Task;
use semira::{Dense, Matrix, Result, Vector};

/// A level with this many entries repays a launch, or the waking of threads.
const ENTRIES_IN_A_BUSY_LEVEL: u64 = 1 << 18;
/// The bytes that a search takes for a vertex and for an entry, with its copy of the graph.
const BYTES_PER_VERTEX: u64 = 100;
const BYTES_PER_ENTRY: u64 = 12;

/// For each row, its shares of the shortest paths from `sources`, summed.
pub fn scores(adjacency: &Matrix<bool>, sources: &[u32]) -> Result<Vector<f64>> {
    let searches = grouped(adjacency, sources)?;
    let task = Task::of(searches.len());
    let mut brandes = Brandes::new(adjacency, false)?;
    let mut rest = &searches[..];
    while let Some((search, later)) = rest.split_first() {
        let levels = brandes.add(search)? as u64;
        task.advance(1);
        rest = later;
        let entries_per_level = adjacency.count() / levels;
        if rest.len() > 1 && entries_per_level < ENTRIES_IN_A_BUSY_LEVEL {
            let in_logarithms = brandes.counts_in_logarithms;
            let parts = match adjacency.context().is_cpu() {
                true => on_threads(adjacency, rest, in_logarithms, &task)?,
                false => vec![on_copies(adjacency, rest, in_logarithms, entries_per_level, &task)?],
            };
            parts.iter().try_for_each(|part| brandes.scores.accumulate(op::plus).assign(part))?;
            break;
        }
    }
    Ok(brandes.scores)
}

fn on_threads(
    adjacency: &Matrix<bool>,
    searches: &[Vec<u32>],
    in_logarithms: bool,
    task: &Task,
) -> Result<Vec<Vector<f64>>> {
    in_parts(adjacency, searches, |searches| {
        let mut brandes = Brandes::new(adjacency, in_logarithms)?;
        for search in searches {
            brandes.add(search)?;
            task.advance(1);
        }
        Ok(brandes.scores)
    })
}

fn on_copies(
    adjacency: &Matrix<bool>,
    searches: &[Vec<u32>],
    in_logarithms: bool,
    entries_per_level: u64,
    task: &Task,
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
        task.advance(turn.len());
    }
    let mut by_copy = Dense::full(&context, (copies, n), 0.0)?;
    by_copy.assign(&brandes.scores)?;
    by_copy.reduce_columns(Plus)
}
