//! Triangle counting, in the undirected graph without loops.
//!
//! Point each edge at its end of higher degree, and call that matrix L. A triangle then has one
//! edge whose two ends both point at the third vertex, so the count is the sum of `L × Lᵀ` masked
//! by L (after Azad, Buluç and Gilbert, 2015). The orientation keeps the rows of hubs short.

use super::common::neighbours::{WORK_BY_ROW, oriented};
use super::common::options::options;
use semira::algebra::{PlusPair, Scalar, op};
use semira::analysis::{Algorithm, Description, Prepared, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Matrix, Result, TermCounts, Vector, VertexValues, Work, mxm};

options! {
    /// Options for [`triangle_count_with`] and [`vertex_triangles_with`].
    TriangleOptions {}
}

/// The triangles in an adjacency matrix, which must have a symmetric structure.
pub fn triangles_in<A: Scalar>(adjacency: &Matrix<A>) -> Result<u64> {
    let upward = oriented(adjacency)?;
    // sum of L<L> plus.pair L'
    mxm(upward.structure(), PlusPair, &upward, upward.t()).reduce()
}

/// The triangles at each row of an adjacency matrix, which must have a symmetric structure.
pub fn triangles_by_row<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u64>> {
    let upward = oriented(adjacency)?;
    let corners = TermCounts::of(&upward, &upward, upward.t())?;
    let mut counts = corners.by_row;
    counts.accumulate(op::plus).assign(corners.by_column.intersect(&corners.by_inner, op::plus))?;
    Ok(counts)
}

/// The number of triangles, ignoring directions and loops, in O(edges^1.5).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::triangle_count(&graph)?, 45);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn triangle_count(graph: &Graph) -> Result<u64> {
    triangle_count_with(graph, &TriangleOptions::default())
}

/// [`triangle_count`] with options.
pub fn triangle_count_with(graph: &Graph, options: &TriangleOptions) -> Result<u64> {
    prepare_triangle_count(graph, options)?.compute()?.fetch()
}

/// The first stage of [`triangle_count_with`].
pub fn prepare_triangle_count<'g>(
    graph: &'g Graph,
    options: &TriangleOptions,
) -> Result<Prepared<'g, u64>> {
    total_query(graph).prepare(&options.device)
}

fn total_query(graph: &Graph) -> Query<'_, u64> {
    Query::new(graph, Work::Intersections(1.0), |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        Ok(Stages::new(move || triangles_in(&adjacency), Ok))
    })
}

/// The number of triangles at each vertex, ignoring directions and loops, in O(edges^1.5).
///
/// # Errors
/// The device fails.
///
/// ```
/// let graph = semira::datasets::load("karate")?;
/// assert_eq!(semira::vertex_triangles(&graph)?.get(1), Some(18));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn vertex_triangles(graph: &Graph) -> Result<VertexValues<u64>> {
    vertex_triangles_with(graph, &TriangleOptions::default())
}

/// [`vertex_triangles()`] with options.
pub fn vertex_triangles_with(
    graph: &Graph,
    options: &TriangleOptions,
) -> Result<VertexValues<u64>> {
    prepare_vertex_triangles(graph, options)?.compute()?.fetch()
}

/// The first stage of [`vertex_triangles_with`].
pub fn prepare_vertex_triangles<'g>(
    graph: &'g Graph,
    options: &TriangleOptions,
) -> Result<Prepared<'g, VertexValues<u64>>> {
    vertex_query(graph).prepare(&options.device)
}

fn vertex_query(graph: &Graph) -> Query<'_, VertexValues<u64>> {
    Query::new(graph, WORK_BY_ROW, |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        Ok(Stages::new(
            move || triangles_by_row(&adjacency),
            |counts| graph.fetch(counts, |count| count),
        ))
    })
}

pub(crate) struct Triangles;

impl Algorithm for Triangles {
    fn description(&self) -> Description {
        Description::new("triangles", "Count the triangles, ignoring directions and loops")
            .meaning(
                "As SNAP counts them. Those at each vertex take about twice as long as the \
                 total, and are counted only if rows are asked for.",
            )
            .costly_rows()
            .example("snap:com-Orkut")
            .example("kron:20 --json")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, settings: &Settings) -> Result<Query<'g, Table>> {
        let with_total = |table: Table, total: u64| {
            Ok(table
                .with_line("result", format!("{total} triangles"))
                .with_figure("triangles", total))
        };
        if !settings.wants_rows() {
            return Ok(
                total_query(graph).map(move |total| with_total(Table::summary(graph), total))
            );
        }
        Ok(vertex_query(graph).map(move |counts| {
            let corners: u64 = counts.iter().map(|(_, count)| count).sum();
            with_total(Table::by_vertex(graph).with_values("triangles", &counts)?, corners / 3)
        }))
    }
}
