//! A greedy colouring: by falling degree, each vertex takes the least colour that no neighbour has
//! yet (Welsh and Powell, 1967).
//!
//! A vertex need only wait for those of its neighbours that come before it, so whole layers choose
//! at once (Jones and Plassmann, 1993). A word has a bit for each colour that a vertex's neighbours
//! have taken. Those that find all 64 taken go through the layers again, for the next 64.

use super::common::generations::Generations;
use super::common::neighbours::degrees_without_loops;
use super::common::options::options;
use semira::algebra::{BitOr, Scalar, Var, op, semiring};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{Elementwise, Graph, Layers, Matrix, Result, Sweep, Vector, VertexValues, Work};

options! {
    /// Options for [`colouring_with`].
    ColouringOptions {}
}

/// A colour from 0 on for each row of an adjacency matrix, which must have a symmetric structure.
/// Among rows of equal degree, the one with the least number in `ties` chooses first. Those numbers
/// must all differ, as [`Vector::indices`] do.
pub fn greedy_colours<A: Scalar>(adjacency: &Matrix<A>, ties: &Vector<u32>) -> Result<Vector<u32>> {
    let context = adjacency.context();
    let n = adjacency.rows();
    let edges = adjacency.with_value(true)?;
    let degrees = degrees_without_loops(&edges)?;
    let turns = degrees
        .intersect(ties, |degree, tie| (!degree).cast::<u64>() << 32 | tie.cast::<u64>())
        .to_vector()?;
    let to_later = edges.select_by_key(&turns, &turns, |_, _, _, mine, theirs| mine.lt(theirs))?;
    let earlier = degrees.intersect(&to_later.row_lengths()?, op::minus).to_vector()?;
    let mut layer_of = Generations::with_in_degrees(&to_later, earlier)?.numbers;

    let bit_of_own_colour =
        semiring(BitOr, |taken: Var<u64, 0>, _: Var<bool, 1>| !taken & (taken + 1));
    let mut colours = Vector::new(&context, n)?;
    let mut first_colour = 0;
    while !layer_of.is_empty()? {
        let mut taken = layer_of.map(|_| 0u64).to_vector()?;
        taken.sweep(&Layers::new(&layer_of)?, Sweep::Forward, bit_of_own_colour, &edges)?;
        let with_room = taken.select(|taken| taken.ne(u64::MAX));
        let least_free = with_room.map(|taken| (taken & !(taken + 1)).count_ones() + first_colour);
        colours.accumulate(op::second).assign(least_free)?;
        layer_of =
            layer_of.intersect(taken.select(|taken| taken.eq(u64::MAX)), op::first).to_vector()?;
        first_colour += u64::BITS;
    }
    Ok(colours)
}

/// A colour from 0 on for each vertex, so that no two neighbours share one. Directions and loops
/// are ignored. It takes O(vertices + edges) for every 64 colours.
///
/// # Errors
/// The device fails.
///
/// ```
/// let colours = semira::colouring(&semira::datasets::load("karate")?)?;
/// assert_eq!(colours.iter().map(|(_, colour)| colour).max(), Some(4));
/// # Ok::<(), semira::Error>(())
/// ```
pub fn colouring(graph: &Graph) -> Result<VertexValues<u32>> {
    colouring_with(graph, &ColouringOptions::default())
}

/// [`colouring()`] with options.
pub fn colouring_with(graph: &Graph, options: &ColouringOptions) -> Result<VertexValues<u32>> {
    query(graph).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph) -> Query<'_, VertexValues<u32>> {
    Query::new(graph, Work::Passes(6.0), |context| {
        let adjacency = graph.undirected_adjacency(context)?;
        let positions = graph.positions(context)?;
        let compute = move || greedy_colours(&adjacency, &positions);
        Ok(Stages::new(compute, |colours| graph.fetch(colours, |colour| colour)))
    })
}

pub(crate) struct Colouring;

impl Algorithm for Colouring {
    fn description(&self) -> Description {
        Description::new("colouring", "Colour the vertices so that no two neighbours share a colour")
            .meaning(
                "Greedy: by falling degree, and then by id, each vertex takes the least colour that \
                 is free, from 0 on. Directions and loops are ignored. It takes a few passes over the \
                 edges, and need not find the fewest colours.",
            )
            .example("clashes.csv --output slots.csv")
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|colours| {
            let count = colours.iter().map(|(_, colour)| colour + 1).max().unwrap_or(0);
            Ok(Table::by_vertex(graph)
                .with_values("colour", &colours)?
                .with_line("result", format!("{count} colours"))
                .with_figure("colours", count))
        }))
    }
}
