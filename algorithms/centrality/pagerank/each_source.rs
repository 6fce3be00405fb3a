//! A personalised ranking for each of many sources.
//!
//! A batch of rankings is a dense matrix with a column for each, so an iteration reads the edges
//! once for them all. Only each ranking's best entries are kept.

use super::common::neighbours::row_totals;
use super::common::options::invalid;
use super::common::weights::{checked_range, shares_of_row_maximum};
use super::{PageRankOptions, Precision, Real};
use semira::algebra::{Max, Plus, PlusTimes, Scalar, constant, op};
use semira::analysis::{Query, Stages, Task};
use semira::{
    Context, Convergence, Dense, Elementwise, Graph, Matrix, PairKind, PairValues, Result, Vector,
    VertexId, Work,
};
use std::ops::Deref;

pub(super) const USUAL_TOP: usize = 10;
/// The rankings in a batch. Each thread of the CPU has a batch of its own, for its cache.
const BATCH_ON_THE_CPU: usize = 16;
const BATCH_ON_A_DEVICE: usize = 64;
/// A large graph gets narrower batches.
const MOST_VALUES_IN_A_BATCH: usize = 1 << 28;
/// Measuring the change costs about as much as an iteration.
const ITERATIONS_BETWEEN_CHECKS: u32 = 4;

/// For each source, the vertices that rank highest. It dereferences to [`PairValues`].
#[derive(Clone, Debug)]
pub struct Rankings {
    values: PairValues<f64>,
    convergence: Convergence,
}

impl Rankings {
    /// The most iterations that any ranking took, and whether all converged.
    pub fn convergence(&self) -> Convergence {
        self.convergence
    }
}

impl Deref for Rankings {
    type Target = PairValues<f64>;

    fn deref(&self) -> &PairValues<f64> {
        &self.values
    }
}

/// A matrix on the CPU, which has in each source's row the `top` greatest ranks above zero for jumps
/// to that source. Among equals the lesser row is kept. The walk follows an edge in proportion to
/// its weight. Of the options, only the damping and the rule for stopping count.
///
/// # Errors
/// A source is out of bounds, or a weight is negative or not finite.
pub fn ranks_from_each<T: Real>(
    weights: &Matrix<T>,
    sources: &[u32],
    top: usize,
    options: &PageRankOptions,
) -> Result<(Matrix<f64>, Convergence)> {
    let rows: Vec<_> = (0..weights.rows() as u32).collect();
    Walk::new(weights, options)?.best_ranks(sources, top, &rows)
}

struct Walk<T> {
    /// For each row, the damped chance of coming there from each other.
    steps: Matrix<T>,
    /// One row, with the damping at each row that has no way on.
    dead_ends: Matrix<T>,
    options: PageRankOptions,
}

impl<T: Real> Walk<T> {
    fn new(weights: &Matrix<T>, options: &PageRankOptions) -> Result<Self> {
        options.validate()?;
        checked_range(weights)?;
        let totals = row_totals::<T, T>(weights)?;
        if totals.reduce(Max)? == T::GREATEST {
            return invalid("weight", super::BAD_WEIGHTS);
        }
        let damping = options.damping.cast::<T>();
        let steps =
            weights.transpose()?.map_by_key(&totals, &totals, |_, _, weight, _, total| {
                total.eq(T::ZERO).select(T::ZERO, weight / total * damping)
            })?;
        let dead_ends =
            totals.select(|total| total.eq(T::ZERO)).map(|_| damping).to_vector()?.to_row()?;
        Ok(Self { steps, dead_ends, options: options.clone() })
    }

    /// Among equal ranks, the row with the least number in `ties` is kept.
    fn best_ranks(
        &self,
        sources: &[u32],
        top: usize,
        ties: &[u32],
    ) -> Result<(Matrix<f64>, Convergence)> {
        let context = self.steps.context();
        let n = self.steps.rows();
        let mut sources = sources.to_vec();
        sources.sort_unstable();
        sources.dedup();
        if let Some(source) = sources.last().filter(|&&source| source as usize >= n) {
            return invalid("sources", format!("there is no row {source}"));
        }
        let width = if context.is_cpu() { BATCH_ON_THE_CPU } else { BATCH_ON_A_DEVICE };
        let batches: Vec<_> =
            sources.chunks((MOST_VALUES_IN_A_BATCH / n.max(1)).clamp(1, width)).collect();
        let task = Task::of(sources.len());
        let found = context.side_by_side(batches.len(), |batch| {
            let (ranks, convergence) = self.ranks(batches[batch])?;
            let best = greatest_in_each_column(&ranks, top, ties)?;
            task.advance(batches[batch].len());
            Ok((best, convergence))
        })?;
        let iterations = found.iter().map(|(_, ended)| ended.iterations).max().unwrap_or(0);
        let convergence =
            Convergence::new(iterations, found.iter().all(|(_, ended)| ended.converged));
        let rankings = found.into_iter().flat_map(|(best, _)| best).zip(sources);
        let entries = rankings.flat_map(|(best, source)| {
            best.into_iter().map(move |(row, rank)| (source, row, rank))
        });
        Ok((
            Matrix::from_entries(&Context::cpu(), (n, n), &entries.collect::<Vec<_>>())?,
            convergence,
        ))
    }

    fn ranks(&self, sources: &[u32]) -> Result<(Dense<T>, Convergence)> {
        let PageRankOptions { damping, max_iterations, stops_early, .. } = self.options;
        let tolerance = self.options.tolerance.unwrap_or(T::DEFAULT_TOLERANCE);
        let context = self.steps.context();
        let (n, width) = (self.steps.rows(), sources.len());
        // Among a batch's values, where each column's source is, with the number of that column.
        let places: Vec<_> =
            (0..).zip(sources).map(|(column, row)| (row * width as u32 + column, column)).collect();
        let columns = Vector::from_entries(&context, n * width, &places)?;

        let mut ranks = Dense::full(&context, (n, width), T::ZERO)?;
        let mut before = Dense::full(&context, (n, width), T::ZERO)?;
        ranks.accumulate(op::plus, columns.map(|_| T::ONE))?;
        let mut ended = Convergence::new(0, false);
        while ended.iterations < max_iterations && !(stops_early && ended.converged) {
            std::mem::swap(&mut ranks, &mut before);
            ranks.mxm(PlusTimes, &self.steps, &before)?;
            let stranded = Dense::product(PlusTimes, &self.dead_ends, &before)?;
            let jumps =
                columns.look_up(stranded.values()).map(|rank| rank + (1.0 - damping).cast::<T>());
            ranks.accumulate(op::plus, jumps)?;
            ended.iterations += 1;
            if ended.iterations == max_iterations
                || stops_early && ended.iterations.is_multiple_of(ITERATIONS_BETWEEN_CHECKS)
            {
                before.accumulate(|old, new| (new - old).abs(), ranks.values())?;
                ended.converged =
                    before.reduce_columns(Plus)?.reduce(Max)?.cast::<f64>() < tolerance;
            }
        }
        Ok((ranks, ended))
    }
}

/// The rows and values of the `top` greatest values above zero, for each of up to 64 columns.
///
/// A column sums to 1, so few of its values pass a high threshold. Only those come to the host, and
/// the threshold falls for the columns that have too few.
fn greatest_in_each_column<T: Real>(
    ranks: &Dense<T>,
    top: usize,
    ties: &[u32],
) -> Result<Vec<Vec<(u32, f64)>>> {
    const THRESHOLDS_TIMES_TOP: [f64; 4] = [1e-2, 1e-4, 1e-6, 0.0];

    let width = ranks.columns() as u32;
    let mut columns = vec![Vec::new(); width as usize];
    for threshold in THRESHOLDS_TIMES_TOP {
        let mut short = 0u64;
        for (number, column) in
            columns.iter_mut().enumerate().filter(|(_, column)| column.len() < top)
        {
            short |= 1 << number;
            column.clear();
        }
        if short == 0 {
            break;
        }
        let great = ranks.values().select_indexed(|rank, index| {
            rank.gt((threshold / top as f64).cast::<T>())
                & (constant(short) >> (index % width) & 1).ne(0)
        });
        for (_, index, rank) in great.to_vector()?.to_row()?.entries()? {
            columns[(index % width) as usize].push((index / width, rank.cast::<f64>()));
        }
    }
    for column in &mut columns {
        column.sort_unstable_by(|a, b| {
            b.1.total_cmp(&a.1).then(ties[a.0 as usize].cmp(&ties[b.0 as usize]))
        });
        column.truncate(top);
        column.shrink_to_fit();
    }
    Ok(columns)
}

/// For each source, the `top` vertices that rank highest if all jumps go to that source. Those that
/// it does not reach are left out, and among equals the least id comes first. It is several times
/// faster than one [personalised](PageRankOptions::personalized) ranking after another.
///
/// # Errors
/// A source is not in the graph, the options are personalised, or those of [`pagerank()`](super::pagerank).
///
/// ```
/// use semira::algorithms::{PageRankOptions, pagerank_from_each};
///
/// let graph = semira::datasets::load("karate")?;
/// let rankings = pagerank_from_each(&graph, &[1.into(), 34.into()], 3, &PageRankOptions::default())?;
/// assert!(rankings.count() == 6 && rankings.get(34, 33).is_some());
/// # Ok::<(), semira::Error>(())
/// ```
pub fn pagerank_from_each(
    graph: &Graph,
    sources: &[VertexId],
    top: usize,
    options: &PageRankOptions,
) -> Result<Rankings> {
    query(graph, sources, top, options.clone())?.prepare(&options.device)?.compute()?.fetch()
}

pub(super) fn query<'g>(
    graph: &'g Graph,
    sources: &[VertexId],
    top: usize,
    options: PageRankOptions,
) -> Result<Query<'g, Rankings>> {
    const SHARE_OF_A_SINGLE_RANKING: f64 = 0.3;

    options.validate()?;
    if options.teleport.is_some() {
        return invalid("personalization", "each ranking already jumps to its source");
    }
    let sources = sources.iter().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
    let passes = SHARE_OF_A_SINGLE_RANKING * options.expected_iterations() * sources.len() as f64;
    Ok(Query::new(graph, Work::Passes(passes), move |context| {
        match options.precision_on(context) {
            Precision::F32 => place::<f32>(graph, context, sources.clone(), top, &options),
            Precision::F64 => place::<f64>(graph, context, sources.clone(), top, &options),
        }
    }))
}

fn place<'g, T: Real>(
    graph: &'g Graph,
    context: &Context,
    sources: Vec<u32>,
    top: usize,
    options: &PageRankOptions,
) -> Result<Stages<'g, Rankings>> {
    let cpu = Context::cpu();
    let weights = match options.weighted {
        // As shares of their row's greatest, they fit `f32`, whatever their size.
        true => {
            let weights = graph.weights(&cpu)?;
            checked_range(&weights)?;
            shares_of_row_maximum(&weights)?.cast::<T>()?.to_context(context)?
        }
        false => graph.adjacency(context)?.with_value(T::ONE)?,
    };
    let walk = Walk::new(&weights, options)?;
    let positions: Vec<_> =
        graph.positions(&cpu)?.into_host()?.entries().map(|(_, position)| position).collect();
    Ok(Stages::new(
        move || walk.best_ranks(&sources, top, &positions),
        |(ranks, convergence)| {
            Ok(Rankings { values: graph.fetch_pairs(&ranks, PairKind::Ranked)?, convergence })
        },
    ))
}
