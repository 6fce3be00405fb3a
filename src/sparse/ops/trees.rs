//! Indices in trees that can be joined: a union-find, as an operand.

use super::elementwise::check_inputs;
use super::indexing::{may_scatter_in_any_order, scattered};
use crate::algebra::{Fold, Monoid, Scalar};
use crate::backend::dispatch::dispatch;
use crate::base::checks::check_shape;
use crate::{Context, Elementwise, Matrix, Result, Vector};

/// A division of the indices into trees. A tree's root is its least index.
///
/// A join gives the result of this loop, in one pass over the pairs and one over the indices:
///
/// ```text
/// until nothing changes, for each pair (i, j):
///     the indices with the root of i or of j all take the lesser of the two
/// ```
///
/// ```
/// use semira::{Context, Matrix, Trees};
///
/// let cpu = Context::cpu();
/// let mut trees = Trees::new(&cpu, 4)?;
/// trees.join(&Matrix::pattern(&cpu, (4, 4), &[(3, 2), (2, 0)])?)?;
/// assert!(trees.roots().read()?.entries().eq([(0, 0), (1, 1), (2, 0), (3, 0)]));
/// # Ok::<(), semira::Error>(())
/// ```
///
/// If a join fails on the device or is cancelled, some of its pairs may be joined, and the roots
/// are unspecified until the next join.
#[derive(Debug)]
pub struct Trees {
    roots: Vector<u32>,
}

impl Trees {
    /// A tree for each of `len` indices.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        Ok(Self { roots: Vector::indices(context, len)? })
    }

    /// Each index's root, as a full vector.
    pub fn roots(&self) -> &Vector<u32> {
        &self.roots
    }

    /// The same, by value.
    pub fn into_roots(self) -> Vector<u32> {
        self.roots
    }

    /// Joins the trees of each entry's row and column. If the matrix
    /// [is known to be symmetric](Matrix::is_known_symmetric), most entries of the largest tree are
    /// never read.
    ///
    /// # Errors
    /// The matrix does not match in dimension or device.
    pub fn join<A: Scalar>(&mut self, matrix: &Matrix<A>) -> Result<()> {
        let backend = matrix.backend();
        let len = matrix.rows();
        self.roots.data.support.check("the trees' dimension", backend, len)?;
        check_shape("the matrix's column count", len, matrix.columns())?;
        for block in matrix.parts()? {
            dispatch!(backend, join_entries(&mut self.roots.data.values, &block.pattern))?;
        }
        let Some(spread) = matrix.spread()? else { return Ok(()) };
        let group = spread.group()?;
        for process in 0..group.count {
            let sent = 0..if process == group.own { len } else { 0 };
            let own = dispatch!(backend, download(&self.roots.data.values, sent))?;
            let roots =
                Vector::from_values(&matrix.context(), &group.broadcast("trees", process, &own)?)?;
            self.join_pairs(&roots)?;
        }
        Ok(())
    }

    /// Joins the tree of each `i` with that of `partners[i]`.
    ///
    /// # Errors
    /// The vector does not match in dimension or device, or an index is out of bounds.
    pub fn join_pairs(&mut self, partners: &Vector<u32>) -> Result<()> {
        let roots = &mut self.roots.data;
        let backend = &roots.support.backend;
        partners.data.support.check("the partners' dimension", backend, roots.support.len)?;
        partners.check_indices(roots.support.len)?;
        dispatch!(backend, join_pairs(&mut roots.values, &partners.data))
    }

    /// Combines the values in each tree, and has the result at its root. It is a
    /// [`scatter`](crate::Target::scatter) by the roots, of any expression.
    ///
    /// # Errors
    /// The values do not match in dimension or device.
    pub fn reduce<T: Scalar>(
        &self,
        monoid: impl Monoid<T>,
        values: impl Elementwise<Value = T>,
    ) -> Result<Vector<T>> {
        let roots = &self.roots.data;
        let len = roots.support.len;
        check_inputs(&values.formula(), &roots.support)?;
        let fold = Fold::of(monoid);
        if may_scatter_in_any_order(&fold, &roots.support.backend) {
            return scattered(len, &values.formula(), roots, &fold);
        }
        let mut stored = Vector::new(&self.roots.context(), len)?;
        let mut totals = Vector::new(&self.roots.context(), len)?;
        stored.assign(values)?;
        totals.scatter(monoid, &stored, &self.roots)?;
        Ok(totals)
    }
}
