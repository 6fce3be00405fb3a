//! The rounds of Borůvka's method.
//!
//! Each row remembers its lightest edge out of its tree. That edge stays the lightest until its
//! other end joins the tree, so a round reads only the rows to which that has just happened.

use super::common::options::invalid;
use super::common::weights::least_weight;
use semira::algebra::{Max, Min, Scalar, Term, Var, constant, op};
use semira::{Elementwise, LeastEntries, Matrix, Result, Trees, Vector};

pub const LOW_HALF: u64 = u32::MAX as u64;

/// Two numbers in one, which compare as the first does and then as the second.
pub fn pair(high: impl Term<u32>, low: impl Term<u32>) -> impl Term<u64> {
    (constant(0u32) + high).cast::<u64>() << 32 | (constant(0u32) + low).cast::<u64>()
}

/// Some edges, each at an index of its own.
pub struct Chosen<T> {
    /// The [`pair`] of an edge's row and its column.
    pub ends: Vector<u64>,
    /// It means nothing where `ends` has no entry.
    pub weights: Vector<T>,
}

/// The edges of the forest, each once. `order` breaks ties.
pub fn choose<T: Scalar>(weights: &Matrix<T>, order: &Vector<u32>) -> Result<Chosen<T>> {
    if T::IS_REAL {
        least_weight(weights)?;
    }
    if order.count()? < order.dimension() as u64 {
        return invalid("order", "every row needs a number");
    }
    let context = weights.context();
    let n = weights.rows();
    let mut forest = Chosen { ends: Vector::new(&context, n)?, weights: Vector::new(&context, n)? };
    let mut trees = Trees::new(&context, n)?;
    let is_leaving = |_, _, _, mine: Var<u32, 3>, theirs: Var<u32, 4>| mine.ne(theirs);
    let mut by_row = weights.least_by_key(trees.roots(), trees.roots(), Some(order), is_leaving)?;
    // At each root, the row whose edge its tree takes. At first, a tree is one row.
    let mut takers = Vector::new(&context, n)?;
    takers.assign(by_row.columns.map_indexed(|_, row| row))?;
    let mut outdated = Vector::new(&context, n)?;
    loop {
        join(&mut trees, &takers, &by_row, &mut forest)?;

        let roots = trees.roots();
        // If one tree is left, no row need be read again to learn that no edge leaves it. Asking
        // costs a wait for the device, which is repaid only if that would be most rows.
        if by_row.columns.count()? > n as u64 / 2 && roots.reduce(Max)? == 0 {
            break;
        }
        let is_inside = by_row.columns.look_up(roots).intersect(roots, op::eq).select(op::identity);
        outdated.assign(is_inside.intersect(roots, op::second))?;
        let renewed = weights.least_by_key(&outdated, roots, Some(order), is_leaving)?;
        by_row.columns.masked(outdated.structure()).assign(&renewed.columns)?;
        by_row.values.masked(outdated.structure()).assign(&renewed.values)?;
        if by_row.columns.is_empty()? {
            break;
        }
        takers = rows_of_lightest_edges(&trees, &by_row, order)?;
    }
    // What was kept for a tree that still stands is a copy of another's edge.
    let absorbed = trees.roots().select_indexed(|root, row| root.ne(row));
    let mut ends = Vector::new(&context, n)?;
    ends.assign(absorbed.intersect(&forest.ends, op::second))?;
    Ok(Chosen { ends, weights: forest.weights })
}

/// At each root, the row of its tree that offers the lightest edge.
fn rows_of_lightest_edges<T: Scalar>(
    trees: &Trees,
    by_row: &LeastEntries<T>,
    order: &Vector<u32>,
) -> Result<Vector<u32>> {
    let LeastEntries { columns, values: weights, .. } = by_row;
    let roots = trees.roots();
    let lightest = trees.reduce(Min, weights)?;
    let is_lightest = weights.intersect(roots.look_up(&lightest), op::eq).select(op::identity);
    let far_ends = is_lightest.intersect(columns, op::second).look_up(order);
    let mut ranks = Vector::new(&roots.context(), roots.dimension())?;
    ranks.assign(far_ends.intersect(order, |a, b| pair(a.min(b), a.max(b))))?;
    let first = trees.reduce(Min, &ranks)?;
    let is_first = ranks.intersect(roots.look_up(&first), op::eq).select(op::identity);
    trees.reduce(Min, is_first.map_indexed(|_, row| row))
}

/// Joins each tree to the one that its edge leads to, and keeps that edge at its former root.
///
/// Of the trees that become one, exactly two have taken the same edge, and one keeps its root. So
/// the lesser of those two stores that one's edge instead, and every edge is stored once at an
/// index that is no longer a root.
fn join<T: Scalar>(
    trees: &mut Trees,
    takers: &Vector<u32>,
    by_row: &LeastEntries<T>,
    forest: &mut Chosen<T>,
) -> Result<()> {
    let vector = || Vector::<u32>::new(&takers.context(), takers.dimension());
    let mut targets = vector()?;
    targets.assign(takers.look_up(&by_row.columns).look_up(trees.roots()))?;
    trees.join_pairs(&targets)?;

    let is_mutual = targets.look_up(&targets).map_indexed(|back, root| back.eq(root));
    let is_lesser = targets.map_indexed(|target, root| root.lt(target));
    let has_copy = is_mutual.intersect(is_lesser, op::and);
    let new_root_if_so =
        has_copy.intersect(trees.roots(), |has_copy, root| has_copy.select(root, u32::MAX));
    let donors = new_root_if_so.map_indexed(|new_root, root| new_root.min(root));
    let mut rows = vector()?;
    rows.assign(donors.look_up(takers))?;
    let ends = rows.intersect(rows.look_up(&by_row.columns), pair);
    forest.ends.accumulate(op::second).assign(ends)?;
    forest.weights.accumulate(op::second).assign(rows.look_up(&by_row.values))
}
