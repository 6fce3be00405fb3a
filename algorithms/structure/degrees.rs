//! Degrees: the edges at each vertex, or the sum of their weights.

use super::common::distance::{Distance, with_distances};
use super::common::neighbours::{row_totals, undirected_degrees};
use super::common::options::{invalid, options};
use super::common::weights::weighted_parameter;
use semira::algebra::{Max, Scalar, op};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{
    Context, Elementwise, Graph, Matrix, Result, Vector, VertexValues, WeightRange, Work,
};

options! {
    /// Options for [`degrees_with`] and [`weighted_degrees_with`].
    DegreeOptions {}
}

/// What leaves each vertex and what enters it. In an undirected graph the two are the same, and a
/// loop adds two to each.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Degrees<V> {
    /// The out-degrees.
    pub outgoing: VertexValues<V>,
    /// The in-degrees.
    pub incoming: VertexValues<V>,
}

/// The sum of each row of a square matrix, and that of each column. Integers wrap.
pub fn degree_sums<T: Scalar>(weights: &Matrix<T>) -> Result<[Vector<T>; 2]> {
    Ok([row_totals(weights)?, row_totals(&weights.transpose()?)?])
}

/// The number of edges at each vertex, in O(vertices).
///
/// # Errors
/// The device fails.
///
/// ```
/// let degrees = semira::degrees(&semira::datasets::load("karate")?)?;
/// assert_eq!(degrees.outgoing.top(1), [(34.into(), 17)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn degrees(graph: &Graph) -> Result<Degrees<u32>> {
    degrees_with(graph, &DegreeOptions::default())
}

/// [`degrees()`] with options.
pub fn degrees_with(graph: &Graph, options: &DegreeOptions) -> Result<Degrees<u32>> {
    counting(graph).prepare(&options.device)?.compute()?.fetch()
}

/// The sum of the weights at each vertex, in O(vertices + edges).
///
/// # Errors
/// The weight column could not be read, a sum of integers may not fit `i64`, or the device fails.
pub fn weighted_degrees(graph: &Graph) -> Result<Degrees<Distance>> {
    weighted_degrees_with(graph, &DegreeOptions::default())
}

/// [`weighted_degrees()`] with options.
pub fn weighted_degrees_with(graph: &Graph, options: &DegreeOptions) -> Result<Degrees<Distance>> {
    summing(graph).prepare(&options.device)?.compute()?.fetch()
}

fn fetch<T: Scalar, V: 'static>(
    graph: &Graph,
    [outgoing, incoming]: [Vector<T>; 2],
    convert: fn(T) -> V,
) -> Result<Degrees<V>> {
    Ok(Degrees {
        outgoing: graph.fetch(outgoing, convert)?,
        incoming: graph.fetch(incoming, convert)?,
    })
}

fn counting(graph: &Graph) -> Query<'_, Degrees<u32>> {
    Query::new(graph, Work::Passes(0.0), move |context| {
        let adjacency = graph.adjacency(context)?;
        let reversed = adjacency.transpose()?;
        let compute = move || {
            let mut leaving = adjacency.row_lengths()?;
            if graph.is_directed() {
                return Ok([leaving, reversed.row_lengths()?]);
            }
            if graph.loop_count() > 0 {
                leaving.masked(adjacency.diagonal()?.structure()).accumulate(op::plus).fill(1)?;
            }
            Ok([leaving.copy()?, leaving])
        };
        Ok(Stages::new(compute, |counts| fetch(graph, counts, |count| count)))
    })
}

fn summing(graph: &Graph) -> Query<'_, Degrees<Distance>> {
    Query::new(graph, Work::Passes(1.0), |context| match graph.weight_range()? {
        WeightRange::Integer(least, most) => {
            let heaviest = least.unsigned_abs().max(most.unsigned_abs());
            if heaviest.saturating_mul(graph.vertex_count() as u64 + 1) > i64::MAX as u64 {
                check_sums_fit(graph)?;
            }
            place(graph, context, Distance::Integer)
        }
        _ => place(graph, context, Distance::Real),
    })
}

fn check_sums_fit(graph: &Graph) -> Result<()> {
    // Just below 2^63, by more than summing in `f64` can be off.
    const GREATEST_SUM: f64 = 9.223e18;

    for totals in sums(graph, &graph.weights::<f64>(&Context::cpu())?)? {
        if totals.map(op::abs).reduce(Max)? > GREATEST_SUM {
            return invalid("weight", "those of one vertex sum to more than 64 bits hold");
        }
    }
    Ok(())
}

fn sums<T: Scalar>(graph: &Graph, weights: &Matrix<T>) -> Result<[Vector<T>; 2]> {
    if graph.is_directed() {
        return degree_sums(weights);
    }
    let degrees = undirected_degrees(weights)?;
    Ok([degrees.copy()?, degrees])
}

fn place<'g, T: Scalar>(
    graph: &'g Graph,
    context: &Context,
    convert: fn(T) -> Distance,
) -> Result<Stages<'g, Degrees<Distance>>> {
    let weights = graph.weights::<T>(context)?;
    Ok(Stages::new(move || sums(graph, &weights), move |sums| fetch(graph, sums, convert)))
}

fn table<V>(
    graph: &Graph,
    degrees: &Degrees<V>,
    with_column: impl Fn(Table, &str, &VertexValues<V>) -> Result<Table>,
) -> Result<Table> {
    let table = Table::by_vertex(graph);
    match graph.is_directed() {
        true => with_column(
            with_column(table, "out_degree", &degrees.outgoing)?,
            "in_degree",
            &degrees.incoming,
        ),
        false => with_column(table, "degree", &degrees.outgoing),
    }
}

pub(crate) struct VertexDegrees;

impl Algorithm for VertexDegrees {
    fn description(&self) -> Description {
        Description::new("degrees", "Count the edges at each vertex")
            .meaning(
                "A directed graph has an `out_degree` and an `in_degree`. In an undirected one a loop \
                 adds two. Sums of weights take one pass over the edges.",
            )
            .example("payments.csv --weighted --output totals.csv")
            .parameter(weighted_parameter("Sum the weights instead"))
            .ranking()
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        if !settings.flag("weighted") {
            return Ok(counting(graph).map(|degrees| table(graph, &degrees, Table::with_values)));
        }
        Ok(summing(graph).map(|degrees| {
            table(graph, &degrees, |table, name, sums| {
                with_distances(table, graph, name, sums.all().map(|(_, sum)| sum))
            })
        }))
    }
}
