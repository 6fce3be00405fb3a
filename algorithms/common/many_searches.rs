//! Searching from many sources: which ones, which of them together, and on which threads.

use super::dice::mixed;
use semira::algebra::{BitOrFirst, op};
use semira::algorithms::component_labels;
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexId, Work};
use std::collections::HashMap;
use std::num::NonZeroU32;

/// Finding the components takes about as long as half a search.
const FEWEST_SOURCES_TO_GROUP: usize = 8;

/// The work of searches that come to this many passes, for the choice of a device.
pub(crate) fn work_of(graph: &Graph, passes: f64) -> Work {
    // On a smaller graph a search is too short to keep a GPU busy, however many there are.
    const EDGES_FOR_A_GPU: u64 = 1 << 21;

    Work::Passes(if graph.edge_count() < EDGES_FOR_A_GPU { 0.0 } else { passes })
}

/// Some distinct vertices at random, or all.
pub(crate) fn sample(graph: &Graph, count: Option<NonZeroU32>, seed: u64) -> Vec<VertexId> {
    // A hash puts the vertices in a random order.
    let mut vertices: Vec<_> = (1..).zip(graph.vertices()).collect();
    let count = count.map_or(usize::MAX, |count| count.get() as usize);
    if count < vertices.len() {
        vertices.select_nth_unstable_by_key(count, |&(position, _)| mixed(mixed(position) ^ seed));
    }
    vertices.into_iter().take(count).map(|(_, id)| id).collect()
}

/// The sources of each search. Those in different components cannot meet, so search `i` has the
/// `i`th source of every component.
pub(crate) fn grouped(adjacency: &Matrix<bool>, sources: &[u32]) -> Result<Vec<Vec<u32>>> {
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

/// Deals some jobs out to parts, which run side by side on the CPU. Each part sums its own, with a
/// value for every row. The parts do not follow the number of threads, so neither does their sum.
pub(crate) fn in_parts<J: Sync, R: Send>(
    adjacency: &Matrix<bool>,
    jobs: &[J],
    sum: impl Fn(&mut dyn Iterator<Item = &J>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    // A large graph gets fewer parts, and so do few jobs: a part's sum costs about as much as one.
    const JOBS_IN_A_PART: usize = 8;
    const VALUES_IN_ALL_PARTS: usize = 1 << 24;
    const FEWEST_PARTS: usize = 16;
    const MOST_PARTS: usize = 64;

    let context = adjacency.context();
    let parts = match context.is_cpu() {
        true => (VALUES_IN_ALL_PARTS / adjacency.rows().max(1))
            .min(jobs.len() / JOBS_IN_A_PART)
            .clamp(FEWEST_PARTS, MOST_PARTS),
        false => 1,
    };
    let parts = parts.min(jobs.len());
    context.side_by_side(parts, |part| sum(&mut jobs.iter().skip(part).step_by(parts)))
}

/// Runs up to 64 breadth-first searches at once, with a bit of a word for each (Then et al., 2014).
/// For each level from 1 on, `visit` gets the bits of the searches that first reach a row there.
pub(crate) fn search_by_words(
    adjacency: &Matrix<bool>,
    searches: &[Vec<u32>],
    visit: &mut dyn FnMut(u32, &Vector<u64>) -> Result<()>,
) -> Result<()> {
    let context = adjacency.context();
    let n = adjacency.rows();
    let seeds = searches
        .iter()
        .zip(0..)
        .flat_map(|(rows, bit)| rows.iter().map(move |&row| (row, 1 << bit)));
    let mut fresh = Vector::from_tuples(&context, n, &seeds.collect::<Vec<_>>(), op::or)?;
    let mut missing = Vector::full(&context, n, !u64::MAX.unbounded_shl(searches.len() as u32))?;
    let mut arriving = Vector::new(&context, n)?;
    for level in 1.. {
        missing.accumulate(op::xor).assign(&fresh)?;
        arriving.masked(missing.nonzero()).replace().vxm(BitOrFirst, &fresh, adjacency)?;
        fresh.assign(arriving.intersect(&missing, op::and).select(|word| word.ne(0)))?;
        if fresh.is_empty()? {
            break;
        }
        visit(level, &fresh)?;
    }
    Ok(())
}
