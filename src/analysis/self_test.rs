//! A short test of a device, against the CPU back end.
//!
//! Each test is the heart of an algorithm, or a mix of the operations that the others rest on. A
//! driver compiles each combination of types and operators anew, so this is a sample and no proof.

use crate::algebra::{Max, MinPlus, Plus, PlusFirst, PlusPair, PlusTimes, Scalar, op};
use crate::{Context, Direction, Elementwise, Error, Matrix, Result, Vector, mxm, mxm_by_row};
use crate::{Layers, Sweep, Trees};

/// How one test of a [`self_test`](super::self_test) went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The answers are the CPU's.
    Passed,
    /// The device lacks a feature that the test needs, and says so.
    Unsupported(String),
    /// An answer is not the CPU's.
    Wrong(String),
    /// The device gave no answer.
    Failed(String),
}

const VERTICES: u32 = 1 << 12;

/// A figure for each vertex, or a few for the graph.
type Figures = Vec<Option<f64>>;

struct Test {
    name: &'static str,
    /// The relative difference that rounding can explain.
    tolerance: f64,
    run: fn(&Matrix<u32>) -> Result<Figures>,
}

const TESTS: [Test; 11] = [
    Test { name: "bfs", tolerance: 0.0, run: levels },
    Test { name: "sssp", tolerance: 0.0, run: distances },
    Test { name: "pagerank f32", tolerance: 1e-4, run: ranks::<f32> },
    Test { name: "pagerank f64", tolerance: 1e-10, run: ranks::<f64> },
    Test { name: "triangles", tolerance: 0.0, run: triangles },
    Test { name: "vector products", tolerance: 0.0, run: vector_products },
    Test { name: "matrix products", tolerance: 0.0, run: matrix_products },
    Test { name: "products by row", tolerance: 0.0, run: products_by_row },
    Test { name: "trees", tolerance: 0.0, run: trees },
    Test { name: "peeling", tolerance: 0.0, run: peeling },
    Test { name: "sweeps", tolerance: 0.0, run: sweeps },
];

pub fn run(context: &Context) -> Result<Vec<(&'static str, Verdict)>> {
    // One graph has hubs and the other is deep, so they take different kernels.
    let graphs = [("a graph with hubs", weighted(hubs())?), ("a grid", weighted(grid())?)];
    TESTS.iter().map(|test| Ok((test.name, test.verdict(&graphs, context)?))).collect()
}

impl Test {
    fn verdict(&self, graphs: &[(&str, Matrix<u32>)], context: &Context) -> Result<Verdict> {
        let agree = |pair: (&Option<f64>, &Option<f64>)| match pair {
            (Some(found), Some(right)) => (found - right).abs() <= self.tolerance * right,
            (found, right) => found == right,
        };
        for (name, weights) in graphs {
            let right = (self.run)(weights)?;
            match weights.to_context(context).and_then(|weights| (self.run)(&weights)) {
                Ok(found) if found.len() == right.len() && found.iter().zip(&right).all(agree) => {}
                Ok(_) => {
                    return Ok(Verdict::Wrong(format!("the answer on {name} is not the CPU's")));
                }
                // These say nothing of the device.
                Err(cause @ (Error::Cancelled | Error::OutOfDeviceMemory { .. })) => {
                    return Err(cause);
                }
                Err(cause @ Error::Unsupported { .. }) => {
                    return Ok(Verdict::Unsupported(cause.to_string()));
                }
                Err(cause) => return Ok(Verdict::Failed(cause.to_string())),
            }
        }
        Ok(Verdict::Passed)
    }
}

/// Random edges whose ends crowd toward vertex 0, so that its row spans tiles.
fn hubs() -> impl Iterator<Item = (u32, u32)> {
    let end = |seed: u32| {
        let mixed = seed.wrapping_mul(0x9e37_79b1);
        let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b);
        ((f64::from(mixed) / 2f64.powi(32)).powi(4) * f64::from(VERTICES)) as u32
    };
    (0..8 * VERTICES).map(move |edge| (end(2 * edge), end(2 * edge + 1)))
}

/// A square grid with one diagonal in each cell.
fn grid() -> impl Iterator<Item = (u32, u32)> {
    let side = VERTICES.isqrt();
    let corners = (0..VERTICES - side).filter(move |vertex| vertex % side + 1 < side);
    corners.flat_map(move |from| [1, side, side + 1].map(|step| (from, from + step)))
}

/// The edges both ways and without loops, on the CPU.
fn weighted(edges: impl Iterator<Item = (u32, u32)>) -> Result<Matrix<u32>> {
    let both_ways =
        |(a, b): (u32, u32)| [(a, b), (b, a)].map(|(from, to)| (from, to, 1 + a * b % 97));
    let arcs: Vec<_> = edges.filter(|(a, b)| a != b).flat_map(both_ways).collect();
    Matrix::from_tuples(&Context::cpu(), (VERTICES as usize, VERTICES as usize), &arcs, op::min)
}

fn empty<T: Scalar>(like: &Matrix<u32>) -> Result<Vector<T>> {
    Vector::new(&like.context(), like.rows())
}

fn source(like: &Matrix<u32>) -> Result<Vector<u32>> {
    Vector::from_entries(&like.context(), like.rows(), &[(0, 0)])
}

fn figures<T: Scalar>(vector: &Vector<T>) -> Result<Figures> {
    let host = vector.read()?;
    Ok((0..VERTICES).map(|index| host.get(index).map(T::cast)).collect())
}

fn levels(weights: &Matrix<u32>) -> Result<Figures> {
    let mut levels = empty(weights)?;
    levels.fixpoint(&mut source(weights)?).visit_numbering(0, &weights.with_value(true)?)?;
    figures(&levels)
}

fn distances(weights: &Matrix<u32>) -> Result<Figures> {
    let mut distances = empty(weights)?;
    distances.fixpoint(&mut source(weights)?).relax(MinPlus, weights)?;
    figures(&distances)
}

fn ranks<T: Scalar>(weights: &Matrix<u32>) -> Result<Figures> {
    let adjacency = weights.with_value(true)?;
    let degrees = adjacency.row_lengths()?;
    let mut shares = empty::<T>(weights)?;
    let mut ranks = empty(weights)?;
    ranks.fill(T::ONE)?;
    ranks.iteration(0.0).exactly(5, |ranks, next| {
        shares.assign(ranks.intersect(&degrees, |rank, degree| {
            rank * 0.85.cast::<T>() / degree.max(1).cast::<T>()
        }))?;
        next.vxm_from(0.15.cast(), PlusFirst, &shares, &adjacency)
    })?;
    figures(&ranks)
}

fn triangles(weights: &Matrix<u32>) -> Result<Figures> {
    // The hubs' rows are short below the diagonal and long above it, which takes both kernels.
    let adjacency = weights.with_value(true)?;
    let halves = [adjacency.lower_triangle()?, adjacency.select(|row, column, _| row.lt(column))?];
    let count = |half: &Matrix<bool>| {
        let count: u64 = mxm(half.structure(), PlusPair, half, half.t()).reduce()?;
        Ok(Some(count as f64))
    };
    halves.iter().map(count).collect()
}

/// A masked product of 64 bits with a vector that is not full, in both directions.
fn vector_products(weights: &Matrix<u32>) -> Result<Figures> {
    let entries: Vec<_> =
        (0..VERTICES).step_by(3).map(|index| (index, u64::from(index) << 20)).collect();
    let vector = Vector::from_entries(&weights.context(), weights.rows(), &entries)?;
    let mut product = empty(weights)?;
    let mut all = Figures::new();
    for direction in [Direction::Push, Direction::Pull] {
        product
            .masked(!vector.structure())
            .replace()
            .direction(direction)
            .vxm(PlusFirst, &vector, weights)?;
        all.extend(figures(&product)?);
    }
    Ok(all)
}

/// Products with and without a mask, and their union.
fn matrix_products(weights: &Matrix<u32>) -> Result<Figures> {
    let some_rows = weights.select(|row, _, _| (row % 64).eq(1))?;
    let whole = Matrix::product(PlusTimes, &some_rows, weights)?;
    let masked = mxm(some_rows.structure(), PlusTimes, weights, weights.t()).to_matrix()?;
    let mut sums = empty(weights)?;
    sums.target().reduce_columns(Plus, &whole.union(&masked.transpose()?, op::plus)?)?;
    figures(&sums)
}

/// The most weight that each vertex has toward one group, where groups are by degree.
fn products_by_row(weights: &Matrix<u32>) -> Result<Figures> {
    let groups = Matrix::selection(&weights.row_lengths()?, weights.rows())?;
    figures(&mxm_by_row(PlusFirst, weights, &groups).reduce(Max, |_, _, sum| sum)?)
}

/// The components of the edges that every vertex takes as its lightest, and then of all edges.
fn trees(weights: &Matrix<u32>) -> Result<Figures> {
    let mut trees = Trees::new(&weights.context(), weights.rows())?;
    let roots = trees.roots();
    let lightest = weights.least_by_key(roots, roots, None, |_, _, _, a, b| a.ne(b))?;
    trees.join_pairs(&lightest.columns)?;
    let mut all = figures(trees.roots())?;
    trees.join(weights)?;
    all.extend(figures(trees.roots())?);
    Ok(all)
}

/// The rounds in which vertices fall out of the 5-core.
fn peeling(weights: &Matrix<u32>) -> Result<Figures> {
    let mut rounds = empty(weights)?;
    rounds.peel(&mut weights.row_lengths()?, 4).numbering(0, weights)?;
    figures(&rounds)
}

/// The number of shortest paths to each vertex, which may wrap.
fn sweeps(weights: &Matrix<u32>) -> Result<Figures> {
    let adjacency = weights.with_value(true)?;
    let mut levels = empty(weights)?;
    levels.fixpoint(&mut source(weights)?).visit_numbering(0, &adjacency)?;
    let mut paths = Vector::from_entries(&weights.context(), weights.rows(), &[(0, 1u32)])?;
    paths.sweep(&Layers::new(&levels)?, Sweep::Forward, PlusFirst, &adjacency)?;
    figures(&paths)
}
