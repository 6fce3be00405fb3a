//! Closeness: the reciprocal of the mean distance from the vertices that reach a vertex, times the
//! share of all others that do (Wasserman and Faust, 1994). Harmonic centrality sums the distances'
//! reciprocals instead (Marchiori and Latora, 2000).
//!
//! A search from each source adds its distances to every vertex's sum. A sample of the sources gives
//! an estimate (Eppstein and Wang, 2004).

use super::common::lengths::Lengths;
use super::common::many_searches::{grouped, in_parts, search_by_words};
use super::common::search::zeros_at;
use super::common::weights::weights_or_ones;
use super::path_options::PathCentralityOptions;
use semira::algebra::{Max, constant, op};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table, Task};
use semira::{Elementwise, Graph, Matrix, Result, Vector, VertexValues};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Closeness,
    Harmonic,
}

/// The closeness of each row of a matrix of lengths, from some distinct sources, scaled up to all.
/// For an unweighted graph, give every entry the length 1.
///
/// # Errors
/// A source is out of bounds, or a length is negative or not finite.
pub fn closeness_scores(lengths: &Matrix<f64>, sources: &[u32]) -> Result<Vector<f64>> {
    scores(Kind::Closeness, lengths, sources)
}

pub(super) fn scores(kind: Kind, lengths: &Matrix<f64>, sources: &[u32]) -> Result<Vector<f64>> {
    let lengths = Lengths::of(lengths)?;
    let n = lengths.pattern.rows();
    let task = Task::of(sources.len());
    let searches = grouped(&lengths.pattern, sources)?;
    let middle = searches.get(searches.len() / 2).map_or(&[][..], Vec::as_slice);
    let by_words = lengths.suits_words(lengths.distances(middle)?.reduce(Max)?);

    let jobs: Vec<_> = searches.chunks(if by_words { 64 } else { 1 }).collect();
    let parts = in_parts(&lengths.pattern, &jobs, |jobs| {
        let mut sums = Sums::new(kind, &lengths)?;
        for searches in jobs {
            match by_words {
                true => sums.add_by_words(&lengths.pattern, searches)?,
                false => sums.add(&lengths, &searches[0])?,
            }
            task.advance(searches.iter().map(Vec::len).sum());
        }
        Ok(sums)
    })?;
    let Sums { mut totals, mut reaching, .. } = Sums::new(kind, &lengths)?;
    for part in parts {
        totals.accumulate(op::plus).assign(&part.totals)?;
        reaching.accumulate(op::plus).assign(&part.reaching)?;
    }

    let mut other_sources = Vector::full(&totals.context(), n, sources.len() as f64)?;
    let is_source = zeros_at::<u32>(&totals.context(), n, sources)?;
    other_sources.masked(is_source.structure()).accumulate(op::minus).fill(1.0)?;
    let other_sources = other_sources.map(|count| count.max(1.0));
    match kind {
        Kind::Harmonic => totals
            .intersect(other_sources.map(|count| constant(n as f64 - 1.0) / count), op::times)
            .to_vector(),
        Kind::Closeness => {
            let nearness = reaching
                .cast::<f64>()
                .intersect(&totals, |count, total| total.gt(0.0).select(count / total, 0.0));
            nearness
                .intersect(reaching.cast::<f64>().intersect(other_sources, op::divide), op::times)
                .to_vector()
        }
    }
}

/// What each row has heard from the sources so far.
struct Sums {
    kind: Kind,
    /// Of the distances, or of their reciprocals.
    totals: Vector<f64>,
    /// The other sources that reach it. Only closeness counts them.
    reaching: Vector<u32>,
}

impl Sums {
    fn new(kind: Kind, lengths: &Lengths<f64>) -> Result<Self> {
        let (context, n) = (lengths.pattern.context(), lengths.pattern.rows());
        Ok(Self {
            kind,
            totals: Vector::full(&context, n, 0.0)?,
            reaching: Vector::full(&context, n, 0)?,
        })
    }

    fn add(&mut self, lengths: &Lengths<f64>, sources: &[u32]) -> Result<()> {
        let distances = lengths.distances(sources)?;
        if self.kind == Kind::Harmonic {
            return self
                .totals
                .accumulate(op::plus)
                .assign(distances.map(|d| d.gt(0.0).select(constant(1.0) / d, 0.0)));
        }
        let themselves = zeros_at::<u32>(&distances.context(), distances.dimension(), sources)?;
        self.reaching.accumulate(op::plus).assign(distances.map(|_| 1))?;
        self.reaching.accumulate(op::minus).assign(themselves.map(|_| 1))?;
        self.totals.accumulate(op::plus).assign(&distances)
    }

    fn add_by_words(&mut self, adjacency: &Matrix<bool>, searches: &[Vec<u32>]) -> Result<()> {
        search_by_words(adjacency, searches, &mut |level, fresh| {
            let arrivals = fresh.map(|word| word.count_ones());
            let mut term = f64::from(level);
            match self.kind {
                Kind::Closeness => self.reaching.accumulate(op::plus).assign(arrivals)?,
                Kind::Harmonic => term = term.recip(),
            }
            self.totals
                .accumulate(op::plus)
                .assign(arrivals.map(|count| count.cast::<f64>() * term))
        })
    }
}

/// The exact closeness of each vertex, by the paths that lead to it, in O(vertices × edges).
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// let closeness = semira::closeness(&semira::datasets::load("karate")?)?;
/// assert_eq!(closeness.top(1), [(1.into(), 33.0 / 58.0)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn closeness(graph: &Graph) -> Result<VertexValues<f64>> {
    closeness_with(graph, &PathCentralityOptions::default())
}

/// [`closeness()`] with options. No weight may be negative.
pub fn closeness_with(graph: &Graph, options: &PathCentralityOptions) -> Result<VertexValues<f64>> {
    query(Kind::Closeness, graph, options)?.prepare(&options.device)?.compute()?.fetch()
}

pub(super) fn query<'g>(
    kind: Kind,
    graph: &'g Graph,
    options: &PathCentralityOptions,
) -> Result<Query<'g, VertexValues<f64>>> {
    let sources = options.source_rows(graph)?;
    let weighted = options.weighted;
    let passes_per_source = if weighted { 6.0 } else { 0.1 };
    Ok(Query::new(graph, options.work(graph, passes_per_source), move |context| {
        let lengths = weights_or_ones(graph, context, weighted)?;
        let sources = sources.clone();
        Ok(Stages::new(
            move || scores(kind, &lengths, &sources),
            |scores| graph.fetch(scores, |score| score),
        ))
    }))
}

pub(super) fn table<'g>(
    kind: Kind,
    column: &'static str,
    graph: &'g Graph,
    settings: &Settings,
) -> Result<Query<'g, Table>> {
    let options = PathCentralityOptions::of(settings);
    Ok(query(kind, graph, &options)?.map(move |scores| {
        Ok(options.complete(Table::by_vertex(graph).with_values(column, &scores)?, graph))
    }))
}

pub(crate) struct Closeness;

impl Algorithm for Closeness {
    fn description(&self) -> Description {
        let description = Description::new(
            "closeness",
            "Rank the vertices by how near the others are",
        )
        .meaning(
            "The reciprocal of the mean distance from the vertices that reach it, times the share \
                 of all others that do. It takes a search from every vertex, or from a sample. \
                 Without weights, 64 searches share a pass where paths are short.",
        )
        .example("snap:com-Youtube --samples 1024");
        PathCentralityOptions::describe(description)
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        table(Kind::Closeness, "closeness", graph, settings)
    }
}
