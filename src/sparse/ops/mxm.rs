//! Matrix-matrix products.

use super::Direction;
use super::product::combines_in_place;
use crate::algebra::node::Node;
use crate::algebra::{Max, MonoidKind, Plus, Ring, Scalar, Semiring, op, semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::Dots;
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::check_shape;
use crate::sparse::matrix_data::{MatrixData, check_entries};
use crate::{Context, Elementwise, Matrix, MatrixMask, Operand, Result, Vector};
use std::marker::PhantomData;
use std::sync::Arc;

/// `left × right`, only at the positions of `mask`. It runs when it is reduced or stored.
///
/// Each position is the dot product of a row of `left` and a column of `right`, so `b.t()` on the
/// right needs no transpose. Under a complemented mask, the whole [`Matrix::product`] is made first.
///
/// ```
/// use semira::{Context, Matrix, algebra::PlusPair, mxm};
///
/// let lower = Matrix::pattern(&Context::cpu(), (3, 3), &[(1, 0), (2, 0), (2, 1)])?;
/// let triangles: u64 = mxm(lower.structure(), PlusPair, &lower, lower.t()).reduce()?;
/// assert_eq!(triangles, 1);
/// # Ok::<(), semira::Error>(())
/// ```
pub fn mxm<'a, A: Scalar, B: Scalar, T: Scalar, S: Semiring<A, B, T>>(
    mask: MatrixMask<'a>,
    semiring: S,
    left: impl Into<Operand<'a, A>>,
    right: impl Into<Operand<'a, B>>,
) -> MaskedProduct<'a, S, A, B, T> {
    MaskedProduct { mask, semiring, left: left.into(), right: right.into(), result: PhantomData }
}

/// A product from [`mxm`] that has not run yet. Running it fails if the operands differ in shape
/// or device.
#[must_use = "a product does nothing until it is reduced or stored"]
pub struct MaskedProduct<'a, S, A, B, T> {
    mask: MatrixMask<'a>,
    semiring: S,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
    result: PhantomData<T>,
}

impl<S: Semiring<A, B, T>, A: Scalar, B: Scalar, T: Scalar> MaskedProduct<'_, S, A, B, T> {
    /// Adds all entries with the semiring's monoid, without storing them. With no entries, gives
    /// its identity.
    pub fn reduce(self) -> Result<T> {
        if self.mask.complement {
            let monoid = self.semiring.monoid();
            return self.to_matrix()?.reduce(monoid);
        }
        let mask = self.mask.marked()?;
        let dots = dots(&mask, self.semiring, self.left, self.right)?;
        Ok(dispatch!(mask.backend, reduce_dots(&dots))?.unwrap_or(dots.ring.add.identity))
    }

    /// Stores the product. A position at which no entries meet has none.
    pub fn to_matrix(self) -> Result<Matrix<T>> {
        if self.mask.complement {
            let whole = Matrix::product(self.semiring, self.left, self.right)?;
            let mut rest = whole.clone();
            rest.masked(self.mask).replace().assign(&whole)?;
            return Ok(rest);
        }
        let mask = self.mask.marked()?;
        let dots = dots(&mask, self.semiring, self.left, self.right)?;
        let (values, found) = dispatch!(mask.backend, dots(&dots))?;
        let everywhere = MatrixData::new(mask.clone(), Arc::new(values), Layout::PerEntry);
        Ok(Matrix { data: Arc::new(everywhere.keep(&found)?) })
    }
}

fn check_operands<A, B>(left: Operand<A>, right: Operand<B>) -> Result<()> {
    left.data.pattern.backend.check_is(&right.data.pattern.backend)?;
    check_shape("the right operand's row count", left.shape().1, right.shape().0)
}

fn dots<'a, A: Scalar, B: Scalar, T: Scalar>(
    mask: &'a Pattern,
    semiring: impl Semiring<A, B, T>,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
) -> Result<Dots<'a, impl Node<Out = T>, impl Node<Out = T>, A, B>> {
    mask.backend.check_is(&left.data.pattern.backend)?;
    check_operands(left, right)?;
    check_shape("the mask's row count", left.shape().0, mask.rows)?;
    check_shape("the mask's column count", right.shape().1, mask.columns)?;
    let ring = Ring::of(semiring);
    let left = left.data.oriented(left.transposed, ring.reads_left())?;
    let right = right.data.oriented(!right.transposed, ring.reads_right())?;
    Ok(Dots { ring, mask, left, right })
}

impl<T: Scalar> Matrix<T> {
    /// `left × right`, with an entry wherever any two meet. Reals add in a fixed order.
    ///
    /// # Errors
    /// The operands differ in shape or device. The result is counted before it is made, and one
    /// that would not fit is [`TooLarge`](crate::Error::TooLarge),
    /// [`OutOfMemory`](crate::Error::OutOfMemory) or
    /// [`OutOfDeviceMemory`](crate::Error::OutOfDeviceMemory).
    pub fn product<'m, A: Scalar, B: Scalar>(
        semiring: impl Semiring<A, B, T>,
        left: impl Into<Operand<'m, A>>,
        right: impl Into<Operand<'m, B>>,
    ) -> Result<Self> {
        let left = left.into();
        let right = right.into();
        let ring = Ring::of(semiring);
        check_operands(left, right)?;
        let backend = &left.data.pattern.backend;
        let check = |entries| check_entries::<T>(backend, entries);
        let pattern = product_pattern([left.pattern()?, right.pattern()?], &check)?;
        let costs = backend.costs();
        let may_add_side_by_side = ring.add.is_order_free()
            && ring.add.kind() != MonoidKind::Any
            && combines_in_place(&ring.add, &costs);
        let values = if costs.adds_row_products_in_order || may_add_side_by_side {
            let left = left.data.oriented(left.transposed, ring.reads_left())?;
            let right = right.data.oriented(right.transposed, ring.reads_right())?;
            dispatch!(backend, product_values(&Dots { ring, mask: &pattern, left, right }))?
        } else {
            dispatch!(backend, dots(&dots(&pattern, semiring, left, right)?))?.0
        };
        Ok(Self::of(pattern, values, Layout::PerEntry))
    }
}

/// `check` refuses a number of entries that would not fit.
fn product_pattern(
    [left, right]: [&Arc<Pattern>; 2],
    check: &dyn Fn(u64) -> Result<usize>,
) -> Result<Arc<Pattern>> {
    let backend = &left.backend;
    let shape = (left.rows, right.columns);
    let checked_total = |lengths: &Vector<u32>| check(lengths.cast::<u64>().reduce(Plus)?);
    // A row is no shorter than the longest that it selects, which refuses a huge product at once.
    let mut least = Vector::new(&Context { backend: backend.clone() }, left.rows)?;
    let selects = Matrix::uniform(left, true)?;
    let lengths = Matrix::uniform(right, true)?.row_lengths()?;
    least.target().direction(Direction::Pull).vxm(
        semiring(Max, op::first),
        &lengths,
        selects.t(),
    )?;
    checked_total(&least)?;

    let lengths = dispatch!(backend, product_lengths(left, right))?;
    let lengths = Vector { data: VectorData::full(backend, left.rows, lengths)? };
    let entries = checked_total(&lengths)?;
    let arrays = dispatch!(backend, product_pattern([left, right], &lengths.data.values, entries))?;
    Ok(Pattern::new(backend, shape, entries, arrays, false))
}
