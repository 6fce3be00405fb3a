//! Strongly connected components: the vertices that reach each other along the edges' directions.
//!
//! A component is what one of its vertices both reaches and is reached by. Two searches from a busy
//! vertex find the giant one that most graphs have (Fleischer, Hendrickson and Pınar, 2000). For the
//! rest, every vertex learns the least key that reaches it and the least that it reaches. Where the
//! two agree, it is in that key's component, and an edge between different pairs of keys is in no
//! cycle (Alabandi, Sands, Biros and Burtscher, 2023). Keys are shuffled, so that any long chain of
//! components is cut near its middle.

use super::common::generations::Generations;
use super::common::options::options;
use super::common::partition::{Partition, least_in_each_part};
use semira::algebra::{Max, Min, MinFirst, Scalar, Var, constant, op};
use semira::algorithms::{bfs_levels, component_labels};
use semira::analysis::{Algorithm, Description, Query, Settings, Stages, Table};
use semira::{Context, Elementwise, Graph, Matrix, Result, Vector, Work};

options! {
    /// Options for [`strong_components_with`].
    StrongComponentOptions {}
}

/// The least row in each row's strongly connected component.
pub fn strong_component_labels<A: Scalar>(adjacency: &Matrix<A>) -> Result<Vector<u32>> {
    if adjacency.is_known_symmetric() || adjacency.count() == 0 {
        return component_labels(adjacency);
    }
    let context = adjacency.context();
    let n = adjacency.rows();
    let forward = adjacency.with_value(true)?;
    let mut open = Edges { backward: forward.transpose()?, forward };

    let pivot = open.busiest_row()?;
    let reached = bfs_levels(&open.forward, &[pivot], None)?;
    let reaching = bfs_levels(&open.backward, &[pivot], None)?;
    let giant = reached.intersect(&reaching, |_, _| true).to_vector()?;
    let mut labels = Vector::indices(&context, n)?;
    let least = labels.intersect(&giant, op::first).reduce(Min)?;
    labels.masked(giant.structure()).fill(least)?;

    let mut sides = Vector::new(&context, n)?;
    let side = reached.map(|_| 1u64).union(reaching.map(|_| 2u64), op::first);
    sides.masked(!giant.structure()).assign(side.union(labels.map(|_| 0u64), op::first))?;
    open = open.among_equal(&sides)?;
    if open.forward.count() == 0 {
        return Ok(labels);
    }

    // Any keys give all of a component the same least one. These fall along the searches' way, so a
    // chain that they followed is cut at every link.
    let falling = reached.map(|level| constant(n as u32) - level).union(&reaching, op::first);
    let with_edges = open.forward.row_lengths()?;
    let falling = falling
        .union(labels.map(|_| 0), op::first)
        .intersect(with_edges.select(|count| count.gt(0)), op::first);
    sides.assign(least_key_that_arrives(&open.forward, &falling.to_vector()?)?.cast::<u64>())?;
    open = open.among_equal(&sides)?;

    let keys = shuffled(&context, n)?;
    let mut found = Vector::new(&context, n)?;
    while open.forward.count() > 0 {
        let candidates = open.rows_that_may_be_in_a_cycle()?;
        let own_keys = keys.intersect(&candidates, op::first).to_vector()?;
        let from_behind = least_key_that_arrives(&open.forward, &own_keys)?;
        let from_ahead = least_key_that_arrives(&open.backward, &own_keys)?;
        let agree = from_behind.intersect(&from_ahead, op::eq);
        found
            .accumulate(op::second)
            .assign(from_behind.intersect(agree.select(op::identity), op::first))?;
        let both =
            from_behind.intersect(&from_ahead, |a, b| a.cast::<u64>() << 32 | b.cast::<u64>());
        sides.assign(both.intersect(agree.select(op::not), op::first))?;
        open = open.among_equal(&sides)?;
    }
    let rows = Vector::indices(&context, n)?;
    labels.accumulate(op::second).assign(&least_in_each_part(
        &found,
        n.next_power_of_two(),
        &rows,
    )?)?;
    Ok(labels)
}

/// Some edges, and the same reversed. Selecting from both is cheaper than transposing anew.
struct Edges {
    forward: Matrix<bool>,
    backward: Matrix<bool>,
}

impl Edges {
    /// The row whose lesser degree is greatest.
    fn busiest_row(&self) -> Result<u32> {
        let (leaving, arriving) = (self.forward.row_lengths()?, self.backward.row_lengths()?);
        let lesser = leaving.intersect(&arriving, op::min);
        let ranks =
            lesser.map_indexed(|degree, row| degree.cast::<u64>() << 32 | row.cast::<u64>());
        Ok(ranks.reduce(Max)? as u32)
    }

    /// The edges between two different rows with the same side.
    fn among_equal(&self, sides: &Vector<u64>) -> Result<Self> {
        let kept = |edges: &Matrix<bool>| {
            edges.select_by_key(sides, sides, |from, to, _, mine, theirs| {
                from.ne(to) & mine.eq(theirs)
            })
        };
        Ok(Self { forward: kept(&self.forward)?, backward: kept(&self.backward)? })
    }

    /// Peels off the rows that no edge enters, again and again, and leaves out those that none leaves.
    fn rows_that_may_be_in_a_cycle(&self) -> Result<Vector<u32>> {
        let peeled = Generations::with_in_degrees(&self.forward, self.backward.row_lengths()?)?;
        self.forward
            .row_lengths()?
            .select(|count| count.gt(0))
            .intersect(&peeled.left_waiting, op::first)
            .to_vector()
    }
}

fn least_key_that_arrives(edges: &Matrix<bool>, keys: &Vector<u32>) -> Result<Vector<u32>> {
    let mut least = Vector::new(&keys.context(), keys.dimension())?;
    least.fixpoint(&mut keys.copy()?).relax(MinFirst, edges)?;
    Ok(least)
}

/// A different key for each of `n` indices, in no order, and below the next power of two.
fn shuffled(context: &Context, n: usize) -> Result<Vector<u32>> {
    // Multiplying by an odd number and folding the high bits down can both be undone.
    const ODD: u32 = 0x9e37_79b1;

    let bits = n.next_power_of_two().ilog2();
    let mask = (n.next_power_of_two() - 1) as u32;
    let stir = |key: Var<u32, 0>| {
        let product = ((key + 1) * ODD) & mask;
        product ^ product >> bits.div_ceil(2).max(1)
    };
    Vector::indices(context, n)?.map(stir).map(stir).to_vector()
}

/// Labels each vertex with the least id in its strongly connected component. It takes about
/// O(vertices + edges), times the logarithm of the longest chain of components.
///
/// # Errors
/// The device fails.
///
/// ```
/// use semira::{Graph, Orientation, strong_components};
///
/// let graph = Graph::from_edges(Orientation::Directed, [(1, 2), (2, 1), (2, 3)])?;
/// assert_eq!(strong_components(&graph)?.sizes(), [(1.into(), 2), (3.into(), 1)]);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn strong_components(graph: &Graph) -> Result<Partition> {
    strong_components_with(graph, &StrongComponentOptions::default())
}

/// [`strong_components()`] with options.
pub fn strong_components_with(
    graph: &Graph,
    options: &StrongComponentOptions,
) -> Result<Partition> {
    query(graph).prepare(&options.device)?.compute()?.fetch()
}

fn query(graph: &Graph) -> Query<'_, Partition> {
    Query::new(graph, Work::Passes(2.0), |context| {
        let adjacency = graph.adjacency(context)?;
        adjacency.transpose()?;
        let compute = move || strong_component_labels(&adjacency);
        Ok(Stages::new(compute, |labels| Partition::fetch(graph, labels)))
    })
}

pub(crate) struct StrongComponents;

impl Algorithm for StrongComponents {
    fn description(&self) -> Description {
        Description::new(
            "strong-components",
            "Find the vertices that reach each other along the directions",
        )
        .meaning(
            "A label is the least id in its component. It takes a few passes over the edges, and \
                 a few more each time that the longest chain of components doubles.",
        )
        .example("snap:web-Google --top 5")
    }

    fn runs_distributed(&self, _: &Settings) -> bool {
        true
    }

    fn query<'g>(&self, graph: &'g Graph, _: &Settings) -> Result<Query<'g, Table>> {
        Ok(query(graph).map(|labels| labels.table(graph, ["component", "components"])))
    }
}
