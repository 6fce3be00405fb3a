//! Betweenness by the edges' lengths, of vertices or of edges.
//!
//! An edge is tight if a shortest path uses it. The tight edges have no cycle, so they fall into
//! layers, and Brandes's two sweeps go through those.

use super::brandes::{Brandes, Flows, ShortestPaths};
use super::common::generations::Generations;
use super::common::lengths::Lengths;
use super::common::many_searches::{grouped, in_parts};
use super::common::options::invalid;
use semira::algebra::{And, Max, Plus, Scalar, Term, Var, op};
use semira::algorithms::component_labels;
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
    let of_whole = |sources| lengths.with_entry_values(&scores(lengths, sources, true)?.1);
    // Each search passes over every entry, so the components that need most searches go apart.
    let Some(rows) = few_busy_rows(&lengths.with_value(true)?, sources)? else {
        return of_whole(sources);
    };
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for &source in sources {
        match rows.binary_search(&source) {
            Ok(place) => inside.push(place as u32),
            Err(_) => outside.push(source),
        }
    }
    let mut scores = of_whole(&outside)?;
    let rows = Vector::from_values(&lengths.context(), &rows)?;
    let of_part = edge_betweenness_scores(&lengths.submatrix(&rows, &rows)?, &inside)?;
    scores.accumulate(op::plus).assign_submatrix(&of_part, &rows, &rows)?;
    Ok(scores)
}

/// The rows of the components that still have a source after the first few searches, in ascending
/// order, if they are at most half of all rows.
fn few_busy_rows(pattern: &Matrix<bool>, sources: &[u32]) -> Result<Option<Vec<u32>>> {
    // Setting a part aside costs about as much as a few searches of the whole.
    const FEWEST_SEARCHES: usize = 32;
    const FIRST_SHARE: usize = 16;

    let searches = grouped(pattern, sources)?;
    if searches.len() < FEWEST_SEARCHES {
        return Ok(None);
    }
    let context = pattern.context();
    let labels = component_labels(pattern)?;
    let later = Vector::from_values(&context, &searches[searches.len() / FIRST_SHARE])?;
    let mut busy_labels = Vector::new(&context, pattern.rows())?;
    busy_labels.scatter(Max, &later, &later.look_up(&labels).to_vector()?)?;
    let busy = labels.look_up(&busy_labels).to_vector()?;
    if busy.count()? as usize > pattern.rows() / 2 {
        return Ok(None);
    }
    Ok(Some(busy.into_host()?.entries().map(|(row, _)| row).collect()))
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

    let task = Task::of(sources.len());
    let parts = in_parts(pattern, &grouped(pattern, sources)?, |searches| {
        let mut brandes = Brandes::new(pattern, false)?;
        let mut of_edges = Vector::full(&context, entries, 0.0)?;
        for sources in searches {
            let (reach, flows) = edges.search(sources, &mut brandes)?;
            if by_edge {
                let carried = edges.carried(&reach, &flows)?;
                of_edges.accumulate(op::plus).assign(&carried.entry_values()?)?;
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

/// How far a search came to each vertex that it reached.
enum Reach {
    Levels(Vector<u32>),
    Distances(Vector<f64>),
}

/// The same values, and a filler at every other index.
fn padded<T: Scalar>(values: &Vector<T>, filler: T) -> Result<Vector<T>> {
    let mut padded = Vector::full(&values.context(), values.dimension(), filler)?;
    padded.accumulate(op::second).assign(values)?;
    Ok(padded)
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
        if forward.least == 0.0 {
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

    /// Adds one search to the vertices' scores, and returns how far it came and what it carries.
    fn search(&self, sources: &[u32], brandes: &mut Brandes) -> Result<(Reach, Flows)> {
        if self.forward.counts_edges {
            let (levels, _, flows) = brandes.add_by_levels(sources)?;
            return Ok((Reach::Levels(levels), flows));
        }
        let distances = self.forward.distances(sources)?;
        let leaving = self
            .forward
            .values
            .select_by_key(&distances, &distances, |_, _, length, from, to| {
                self.is_tight(from, length, to)
            })?
            .with_value(true)?;
        // With varied lengths there are mostly no ties, and then one edge leads to each vertex.
        let has_ties = leaving.count() + sources.len() as u64 != distances.count()?;
        let arriving = has_ties.then(|| self.tight_edges_reversed(&distances)).transpose()?;
        // Every vertex but a source waits for at least one edge, and in vain if it has none.
        let mut in_degrees =
            distances.map(|distance| distance.gt(0.0).cast::<u32>()).to_vector()?;
        if let Some(edges) = &arriving {
            in_degrees = in_degrees.intersect(&edges.row_lengths()?, op::max).to_vector()?;
        }
        let generations = Generations::with_in_degrees(&leaving, in_degrees)?;
        if !generations.left_waiting.is_empty()? {
            return invalid(
                "weight",
                "one is so small that adding it to a distance changes nothing",
            );
        }
        let levels = generations.numbers;
        let layers = Layers::new(&levels)?;
        let flows = brandes.add_along(&ShortestPaths {
            sources,
            levels: &levels,
            layers: &layers,
            forward: arriving.as_ref().map(Matrix::t),
            backward: leaving.t(),
        })?;
        Ok((Reach::Distances(distances), flows))
    }

    fn is_tight<const FROM: usize, const TO: usize>(
        &self,
        from: Var<f64, FROM>,
        length: Var<f64, 2>,
        to: Var<f64, TO>,
    ) -> impl Term<bool> + use<FROM, TO> {
        from.lt(to) & (from + length).le(to * self.slack)
    }

    fn tight_edges_reversed(&self, distances: &Vector<f64>) -> Result<Matrix<bool>> {
        self.backward
            .values
            .select_by_key(distances, distances, |_, _, length, to, from| {
                self.is_tight(from, length, to)
            })?
            .with_value(true)
    }

    /// What each edge carries in one search, which is zero unless it is tight.
    fn carried(&self, reach: &Reach, flows: &Flows) -> Result<Matrix<f64>> {
        let Lengths { pattern, values, .. } = &self.forward;
        let tight = match reach {
            Reach::Levels(levels) => {
                let levels = padded(levels, u32::MAX)?;
                pattern.map_by_key(&levels, &levels, |_, _, _, from, to| from.lt(to))?
            }
            Reach::Distances(distances) => {
                let distances = padded(distances, f64::INFINITY)?;
                values.map_by_key(&distances, &distances, |_, _, length, from, to| {
                    self.is_tight(from, length, to)
                })?
            }
        };
        let paths = padded(&flows.paths, 0.0)?;
        let shares = padded(&flows.shares, 0.0)?;
        match flows.are_logarithms {
            true => tight.map_by_key(&paths, &shares, |_, _, is_tight, paths, share| {
                is_tight.select((paths + share).exp(), 0.0)
            }),
            false => tight.map_by_key(&paths, &shares, |_, _, is_tight, paths, share| {
                is_tight.select(paths * share, 0.0)
            }),
        }
    }
}
