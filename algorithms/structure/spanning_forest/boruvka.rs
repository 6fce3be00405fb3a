//! The rounds of Borůvka's method.
//!
//! Each row remembers its lightest edge out of its tree. That edge stays the lightest until its
//! other end joins the tree, so a round reads only the rows to which that has just happened.

use super::common::options::invalid;
use super::common::weights::least_weight;
use semira::algebra::{Min, Scalar, Term, Var, constant, op};
use semira::{Elementwise, Matrix, Result, Trees, Vector};

pub const LOW_HALF: u64 = u32::MAX as u64;

/// Two numbers in one, which compare as the first does and then as the second.
pub fn pair(high: impl Term<u32>, low: impl Term<u32>) -> impl Term<u64> {
    (constant(0u32) + high).cast::<u64>() << 32 | (constant(0u32) + low).cast::<u64>()
}

/// Some edges, each at an index of its own.
pub struct Chosen<T> {
    /// The [`pair`] of an edge's row and its column.
    pub ends: Vector<u64>,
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
    let mut outdated = Vector::new(&context, n)?;
    while !by_row.columns.is_empty()? {
        let by_tree = lightest_of_trees(&trees, (&by_row.columns, &by_row.values), order)?;
        join(&mut trees, &by_tree, &mut forest)?;

        let roots = trees.roots();
        let is_inside = by_row.columns.look_up(roots).intersect(roots, op::eq).select(op::identity);
        outdated.assign(is_inside.intersect(roots, op::second))?;
        let renewed = weights.least_by_key(&outdated, roots, Some(order), is_leaving)?;
        by_row.columns.masked(outdated.structure()).assign(&renewed.columns)?;
        by_row.values.masked(outdated.structure()).assign(&renewed.values)?;
    }
    // What was kept for a tree that still stands is a copy of another's edge.
    let absorbed = trees.roots().select_indexed(|root, row| root.ne(row));
    let mut ends = Vector::new(&context, n)?;
    ends.assign(absorbed.intersect(&forest.ends, op::second))?;
    let mut kept = Vector::new(&context, n)?;
    kept.assign(absorbed.intersect(&forest.weights, op::second))?;
    Ok(Chosen { ends, weights: kept })
}

/// At each root, the lightest of the edges that its tree's rows offer.
fn lightest_of_trees<T: Scalar>(
    trees: &Trees,
    (columns, weights): (&Vector<u32>, &Vector<T>),
    order: &Vector<u32>,
) -> Result<Chosen<T>> {
    let roots = trees.roots();
    let lightest = trees.reduce(Min, weights)?;
    let is_lightest = weights.intersect(roots.look_up(&lightest), op::eq).select(op::identity);
    let far_ends = is_lightest.intersect(columns, op::second).look_up(order);
    let mut ranks = Vector::new(&roots.context(), roots.dimension())?;
    ranks.assign(far_ends.intersect(order, |a, b| pair(a.min(b), a.max(b))))?;
    let first = trees.reduce(Min, &ranks)?;
    let is_first = ranks.intersect(roots.look_up(&first), op::eq).select(op::identity);
    let ends = is_first.intersect(columns, op::second).map_indexed(|column, row| pair(row, column));
    Ok(Chosen { ends: trees.reduce(Min, ends)?, weights: lightest })
}

/// Joins each tree to the one that its edge leads to, and keeps that edge at its former root.
///
/// Of the trees that become one, exactly two have taken the same edge, and one keeps its root. So
/// the lesser of those two stores that one's edge instead, and every edge is stored once at an
/// index that is no longer a root.
fn join<T: Scalar>(trees: &mut Trees, by_tree: &Chosen<T>, forest: &mut Chosen<T>) -> Result<()> {
    let vector = || Vector::<u32>::new(&by_tree.ends.context(), by_tree.ends.dimension());
    let mut targets = vector()?;
    let mut donors = vector()?;
    targets
        .assign(by_tree.ends.map(|ends| (ends & LOW_HALF).cast::<u32>()).look_up(trees.roots()))?;
    trees.join_pairs(&targets)?;

    let is_mutual = targets.look_up(&targets).map_indexed(|back, root| back.eq(root));
    let is_lesser = targets.map_indexed(|target, root| root.lt(target));
    let has_copy = is_mutual.intersect(is_lesser, op::and);
    let new_root_if_so =
        has_copy.intersect(trees.roots(), |has_copy, root| has_copy.select(root, u32::MAX));
    donors.assign(new_root_if_so.map_indexed(|new_root, root| new_root.min(root)))?;
    forest.ends.accumulate(op::second).assign(donors.look_up(&by_tree.ends))?;
    forest.weights.accumulate(op::second).assign(donors.look_up(&by_tree.weights))
}
