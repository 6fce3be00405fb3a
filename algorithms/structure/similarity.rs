//! How alike two vertices are, by the neighbours that they share. Directions and loops are ignored.
//!
//! The square of the adjacency matrix counts common neighbours. For given pairs it is made only
//! under their mask, and for each vertex's nearest each row is cut to its best entries as it is made.

mod measure;

pub use measure::Measure;

use super::common;
use common::neighbours::{oriented, without_loops};
use common::options::options;
use common::positions::rows_by_position;
use measure::ON_A_GRID;
use semira::algebra::{PlusFirst, PlusPair, Scalar, Semiring, op};
use semira::analysis::{
    Algorithm, Description, Parameter, ParameterKind, Query, Settings, Stages, Table, Task,
};
use semira::{
    Elementwise, Graph, Matrix, PairKind, PairValues, Result, VertexId, Work, mxm, mxm_by_row,
};

options! {
    /// Options for [`similarity_with`], [`pair_similarity`] and [`nearest`].
    SimilarityOptions { measure: Measure = Measure::Jaccard }
}

impl SimilarityOptions {
    /// The default is [`Measure::Jaccard`].
    pub fn measure(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }
}

/// The similarity of the two rows at each entry of `pairs`. The adjacency matrix must have a
/// symmetric structure.
pub fn similarity_scores<A: Scalar>(
    adjacency: &Matrix<A>,
    pairs: &Matrix<bool>,
    measure: Measure,
) -> Result<Matrix<f64>> {
    let edges = without_loops(adjacency)?;
    let degrees = edges.row_lengths()?;
    let scores = match measure {
        Measure::AdamicAdar => {
            let sums = mxm(pairs.structure(), PlusFirst, &measure::rarities(&edges)?, edges.t())
                .to_matrix()?;
            sums.map(|sum| sum.cast::<f64>() / ON_A_GRID)?
        }
        _ => {
            let counts: Matrix<u32> =
                mxm(pairs.structure(), PlusPair, &edges, edges.t()).to_matrix()?;
            counts.map_by_key(&degrees, &degrees, |_, _, count, a, b| measure.of(count, a, b))?
        }
    };
    scores.union(&pairs.with_value(0.0)?, op::first)
}

/// For each row, the `count` other rows that are most similar to it, among those that share a
/// neighbour with it. Among equals the lesser row is kept. The adjacency matrix must have a
/// symmetric structure.
pub fn nearest_rows<A: Scalar>(
    adjacency: &Matrix<A>,
    count: usize,
    measure: Measure,
) -> Result<Matrix<f64>> {
    let edges = without_loops(adjacency)?;
    match measure {
        Measure::AdamicAdar => {
            best_in_slices(PlusFirst, &measure::rarities(&edges)?, &edges, count, measure)
        }
        _ => best_in_slices::<_, u32>(PlusPair, &edges, &edges, count, measure),
    }
}

/// Takes the rows in slices, to show progress.
fn best_in_slices<A: Scalar, T: Scalar>(
    semiring: impl Semiring<A, bool, T>,
    terms: &Matrix<A>,
    edges: &Matrix<bool>,
    count: usize,
    measure: Measure,
) -> Result<Matrix<f64>> {
    const ENTRIES_IN_A_SLICE: u64 = 1 << 22;

    let n = edges.rows();
    let degrees = edges.row_lengths()?;
    let slices = edges.count().div_ceil(ENTRIES_IN_A_SLICE) as u32;
    let task = Task::of(slices as usize);
    let mut best = Matrix::new(&edges.context(), (n, n))?;
    for slice in 0..slices {
        let own_degrees = degrees.select_indexed(|_, row| (row % slices).eq(slice)).to_vector()?;
        let found = mxm_by_row(semiring, terms, edges).best_by_key(
            count.min(n),
            &own_degrees,
            &degrees,
            |row, column, common, a, b| row.eq(column).select(-1.0, measure.of(common, a, b)),
        )?;
        best = best.union(&found.select(|row, column, _| row.ne(column))?, op::first)?;
        task.advance(1);
    }
    Ok(best)
}

/// The Jaccard similarity of each edge's two ends, once for each edge. It takes a few times as long
/// as counting triangles.
///
/// # Errors
/// The device fails, or lacks `f64`.
///
/// ```
/// let scores = semira::similarity(&semira::datasets::load("karate")?)?;
/// assert_eq!(scores.get(1, 2), Some(7.0 / 18.0));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn similarity(graph: &Graph) -> Result<PairValues<f64>> {
    similarity_with(graph, &SimilarityOptions::default())
}

/// [`similarity()`] with options.
pub fn similarity_with(graph: &Graph, options: &SimilarityOptions) -> Result<PairValues<f64>> {
    of_edges(graph, options.measure).prepare(&options.device)?.compute()?.fetch()
}

/// The similarity of each of some pairs of vertices, in their order.
///
/// # Errors
/// A vertex is not in the graph, or the device fails or lacks `f64`.
pub fn pair_similarity(
    graph: &Graph,
    pairs: impl IntoIterator<Item = (impl Into<VertexId>, impl Into<VertexId>)>,
    options: &SimilarityOptions,
) -> Result<Vec<f64>> {
    let pairs: Vec<_> = pairs.into_iter().map(|(a, b)| (a.into(), b.into())).collect();
    answer(graph, &pairs, options)
}

/// It is not generic, so that a caller need not compile it.
#[inline(never)]
fn answer(
    graph: &Graph,
    pairs: &[(VertexId, VertexId)],
    options: &SimilarityOptions,
) -> Result<Vec<f64>> {
    of_pairs(graph, pairs, options.measure)?.prepare(&options.device)?.compute()?.fetch()
}

/// For each vertex, the `count` others that are most similar to it, among those that share a
/// neighbour with it. Among equals the least id comes first. It takes O(the sum of the squared
/// degrees) in time, but only O(vertices × `count`) in memory.
///
/// # Errors
/// The device fails, or lacks `f64`.
pub fn nearest(
    graph: &Graph,
    count: usize,
    options: &SimilarityOptions,
) -> Result<PairValues<f64>> {
    of_nearest(graph, count, options.measure).prepare(&options.device)?.compute()?.fetch()
}

fn of_edges(graph: &Graph, measure: Measure) -> Query<'_, PairValues<f64>> {
    Query::new(graph, Work::Intersections(6.0), move |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let compute = move || similarity_scores(&adjacency, &oriented(&adjacency)?, measure);
        Ok(Stages::new(compute, |scores| graph.fetch_pairs(&scores, PairKind::Unordered)))
    })
}

fn of_pairs<'g>(
    graph: &'g Graph,
    pairs: &[(VertexId, VertexId)],
    measure: Measure,
) -> Result<Query<'g, Vec<f64>>> {
    let n = graph.vertex_count();
    let entries = pairs.iter().map(|(a, b)| Ok((graph.row(a)?, graph.row(b)?, true)));
    let entries = entries.collect::<Result<Vec<_>>>()?;
    let share_of_edges = pairs.len() as f64 / graph.edge_count().max(1) as f64;
    let asked = entries.clone();
    let query = Query::new(graph, Work::Intersections(share_of_edges), move |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let mask = Matrix::from_tuples(context, (n, n), &entries, op::first)?;
        Ok(Stages::new(
            move || similarity_scores(&adjacency, &mask, measure),
            |scores| scores.entries(),
        ))
    });
    Ok(query.map(move |scores| {
        let score = |&(a, b, _): &_| scores[scores.partition_point(|&(i, j, _)| (i, j) < (a, b))].2;
        Ok(asked.iter().map(score).collect())
    }))
}

fn of_nearest(graph: &Graph, count: usize, measure: Measure) -> Query<'_, PairValues<f64>> {
    Query::new(graph, Work::Intersections(50.0), move |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let positions = graph.positions(context)?;
        let compute = move || {
            if positions.select_indexed(|position, row| position.ne(row)).to_vector()?.is_empty()? {
                return nearest_rows(&adjacency, count, measure);
            }
            // Ties go to the lesser row, so the rows must be in the order of their ids.
            let rows = rows_by_position(&positions)?;
            nearest_rows(&adjacency.submatrix(&rows, &rows)?, count, measure)?
                .submatrix(&positions, &positions)
        };
        Ok(Stages::new(compute, |scores| graph.fetch_pairs(&scores, PairKind::Ranked)))
    })
}

pub(crate) struct Similarity;

impl Algorithm for Similarity {
    fn description(&self) -> Description {
        use ParameterKind::{Choice, PairFile, PositiveCount};
        let measure = Parameter::new(
            "measure",
            Choice(&Measure::NAMES),
            "What to make of the common neighbours",
        );
        let pairs =
            Parameter::new("pairs", PairFile, "Compare the two vertices on each line of this file");
        let nearest =
            Parameter::new("nearest", PositiveCount, "Find the K most similar to each vertex");
        Description::new("similarity", "Compare vertices by the neighbours that they share")
            .meaning(
                "Directions and loops are ignored. Unless asked otherwise, it compares the two ends \
                 of each edge, once, which takes a few times as long as counting triangles. The \
                 nearest are among those with a common neighbour, and take time in proportion to the \
                 sum of the squared degrees.",
            )
            .example("karate --measure adamic-adar --top 5")
            .example("purchases.csv --nearest 10 --output alike.csv")
            .parameter(measure.placeholder("M").default_help("jaccard"))
            .parameter(pairs.default_help("the ends of each edge"))
            .parameter(nearest.placeholder("K").conflicts_with("pairs"))
            .ranking()
    }

    fn answers_by_vertex(&self, _: &Settings) -> bool {
        false
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let measure = settings.choice("measure").and_then(Measure::named).unwrap_or_default();
        let query = if settings.has("pairs") {
            let pairs = settings.pairs("pairs").to_vec();
            of_pairs(graph, &pairs, measure)?.map(move |scores| {
                Table::by_pair(graph, pairs.iter().cloned())?
                    .with_column("similarity", scores.into_iter().map(Some))
            })
        } else {
            let query = match settings.integer("nearest") {
                Some(count) => of_nearest(graph, count, measure),
                None => of_edges(graph, measure),
            };
            query.map(|scores| Table::of_pairs(["source", "target", "similarity"], &scores))
        };
        Ok(query.map(|table| {
            let pairs = table.rows();
            Ok(table
                .with_line("result", format!("{pairs} pairs compared"))
                .with_figure("pairs", pairs))
        }))
    }
}
