//! Betweenness by the edges' lengths, of vertices or of edges.
//!
//! An edge is tight if a shortest path uses it. The tight edges have no cycle, so they fall into
//! layers, and Brandes's two sweeps go through those.

use super::brandes::{Brandes, Flows, ShortestPaths};
use super::common::lengths::Lengths;
use super::common::many_searches::{grouped, in_parts};
use super::common::options::invalid;
use super::common::weights::least_weight;
use semira::algebra::{And, Any, Plus, op};
use semira::analysis::Task;
use semira::{Elementwise, Layers, Matrix, Result, Vector};

/// Two sums of reals that differ by this share are equal. Each addition rounds by 1e-16.
const ROUNDING: f64 = 1e-12;

/// For each row of a matrix of lengths, its shares of the shortest paths from `sources`, summed.
/// Paths that differ only by rounding are equally short.
///
/// # Errors
/// A source is out of bounds. A length is not finite, is not above zero, or is so small beside a
/// distance that adding it changes nothing.
pub fn weighted_betweenness_scores(lengths: &Matrix<f64>, sources: &[u32]) -> Result<Vector<f64>> {
    Ok(scores(lengths, sources, false)?.0)
}

/// Like [`weighted_betweenness_scores`], for each entry. For an unweighted graph, give every entry
/// the length 1.
pub fn edge_betweenness_scores(lengths: &Matrix<f64>, sources: &[u32]) -> Result<Matrix<f64>> {
    lengths.with_entry_values(&scores(lengths, sources, true)?.1)
}

/// The scores of the rows, and those of the entries if they are asked for.
fn scores(
    lengths: &Matrix<f64>,
    sources: &[u32],
    by_edge: bool,
) -> Result<(Vector<f64>, Vector<f64>)> {
    let edges = Edges::of(lengths)?;
    let pattern = &edges.forward.pattern;
    let context = pattern.context();
    let entries = if by_edge { pattern.count() as usize } else { 0 };
    let numbered = by_edge
        .then(|| pattern.with_entry_values(&Vector::indices(&context, entries)?))
        .transpose()?;

    let task = Task::of(sources.len());
    let parts = in_parts(pattern, &grouped(pattern, sources)?, |searches| {
        let mut brandes = Brandes::new(pattern, false)?;
        let mut of_edges = Vector::full(&context, entries, 0.0)?;
        for sources in searches {
            let (tight, Flows { paths, shares }) = edges.search(sources, &mut brandes)?;
            if let Some(numbered) = &numbered {
                let tight = tight.among(numbered)?;
                let flows = match brandes.counts_in_logarithms {
                    true => tight.map_by_key(&paths, &shares, |_, _, _, paths, share| {
                        (paths + share).exp()
                    })?,
                    false => {
                        tight.map_by_key(&paths, &shares, |_, _, _, paths, share| paths * share)?
                    }
                };
                of_edges.accumulate(op::plus).scatter(
                    Any,
                    &flows.entry_values()?,
                    &tight.entry_values()?,
                )?;
            }
            task.advance(sources.len());
        }
        Ok((brandes.scores, of_edges))
    })?;
    let mut of_vertices = Vector::full(&context, pattern.rows(), 0.0)?;
    let mut of_edges = Vector::full(&context, entries, 0.0)?;
    for (vertex_part, edge_part) in parts {
        of_vertices.accumulate(op::plus).assign(&vertex_part)?;
        of_edges.accumulate(op::plus).assign(&edge_part)?;
    }
    Ok((of_vertices, of_edges))
}

enum Tight {
    /// The edges that lead from one of these levels to the next.
    BetweenLevels(Vector<u32>),
    Edges(Matrix<bool>),
}

impl Tight {
    fn among(&self, all: &Matrix<u32>) -> Result<Matrix<u32>> {
        match self {
            Self::BetweenLevels(levels) => {
                all.select_by_key(levels, levels, |_, _, _, from, to| from.lt(to))
            }
            Self::Edges(edges) => all.intersect(edges, op::first),
        }
    }
}

struct Edges {
    forward: Lengths<f64>,
    backward: Lengths<f64>,
    /// A path that is no more than this times as long as the shortest is one too.
    slack: f64,
}

impl Edges {
    fn of(lengths: &Matrix<f64>) -> Result<Self> {
        let forward = Lengths::of(lengths)?;
        if least_weight(lengths)? == 0.0 {
            return invalid("weight", "betweenness needs weights above zero");
        }
        let are_whole =
            lengths.map(|length| length.cast::<i64>().cast::<f64>().eq(length))?.reduce(And)?;
        let is_exact = are_whole && lengths.reduce(Plus)? < (1u64 << f64::MANTISSA_DIGITS) as f64;
        Ok(Self {
            backward: forward.reversed()?,
            forward,
            slack: if is_exact { 1.0 } else { 1.0 + ROUNDING },
        })
    }

    /// Adds one search to the vertices' scores, and returns its tight edges with what they carry.
    fn search(&self, sources: &[u32], brandes: &mut Brandes) -> Result<(Tight, Flows)> {
        if self.forward.counts_edges {
            let (levels, _, flows) = brandes.add_by_levels(sources)?;
            return Ok((Tight::BetweenLevels(levels), flows));
        }
        let distances = self.forward.distances(sources)?;
        let leaving = self.forward.values.select_by_key(
            &distances,
            &distances,
            |_, _, length, from, to| from.lt(to) & (from + length).le(to * self.slack),
        )?;
        let arriving = self.backward.values.select_by_key(
            &distances,
            &distances,
            |_, _, length, to, from| from.lt(to) & (from + length).le(to * self.slack),
        )?;
        let (leaving, arriving) = (leaving.with_value(true)?, arriving.with_value(true)?);

        let mut waiting = arriving.row_lengths()?.intersect(&distances, op::first).to_vector()?;
        if waiting.map(|count| count.eq(0).cast::<u32>()).reduce(Plus)? as usize > sources.len() {
            return invalid(
                "weight",
                "one is so small that adding it to a distance changes nothing",
            );
        }
        let mut levels = Vector::new(&waiting.context(), waiting.dimension())?;
        levels.peel(&mut waiting, 0).numbering(0, &leaving)?;
        let layers = Layers::new(&levels)?;
        let flows = brandes.add_along(&ShortestPaths {
            sources,
            levels: &levels,
            layers: &layers,
            forward: arriving.t(),
            backward: leaving.t(),
        })?;
        Ok((Tight::Edges(leaving), flows))
    }
}
