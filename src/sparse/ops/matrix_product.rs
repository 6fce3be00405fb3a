//! Matrix-matrix products that are stored, and the choice of how to make them.

use super::block_products::Operands;
use super::product::combines_in_place;
use super::{Direction, bit_product, dense};
use crate::algebra::node::Node;
use crate::algebra::{Fold, Max, Monoid, MonoidKind, Plus, Ring, Scalar, Semiring, Var, semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::{Dots, Factors};
use crate::backend::seam::{Layout, Pattern, VectorData};
use crate::base::checks::check_shape;
use crate::sparse::matrix_data::check_entries;
use crate::{Context, Elementwise, Matrix, Operand, Result, Vector};
use std::sync::Arc;

pub(super) fn check_operands<A: Scalar, B: Scalar>(
    left: Operand<A>,
    right: Operand<B>,
) -> Result<()> {
    left.backend().check_is(right.backend())?;
    check_shape("the right operand's row count", left.shape().1, right.shape().0)
}

/// The dot products of operands that have been checked.
pub(super) fn dots<'a, A: Scalar, B: Scalar, T: Scalar>(
    mask: &'a Pattern,
    semiring: impl Semiring<A, B, T>,
    left: Operand<'a, A>,
    right: Operand<'a, B>,
) -> Result<Dots<'a, impl Node<Out = T>, impl Node<Out = T>, A, B>> {
    let ring = Ring::of(semiring);
    let left = left.rows(ring.reads_left())?;
    let right = right.flipped().rows(ring.reads_right())?;
    Ok(Dots { ring, mask, left, right })
}

impl<T: Scalar> Matrix<T> {
    /// `left × right`, with an entry wherever any two meet. Reals add in a fixed order.
    ///
    /// If `right` has an entry everywhere, it is multiplied as a [`Dense`](crate::Dense) is.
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
        check_operands(left, right)?;
        let product = |part: Operands<A, B>| product_outside(None, semiring, part.left, part.right);
        Operands { mask: None, left, right }.sum(Ring::of(semiring).add.combine, &product)
    }
}

/// The product of whole operands that have been checked, but for the `excluded` positions.
pub(super) fn product_outside<A: Scalar, B: Scalar, T: Scalar>(
    excluded: Option<&Arc<Pattern>>,
    semiring: impl Semiring<A, B, T>,
    left: Operand<A>,
    right: Operand<B>,
) -> Result<Matrix<T>> {
    let ring = Ring::of(semiring);
    if excluded.is_none() && right.data()?.pattern.is_full() {
        return dense::product_with_full(ring, left, right);
    }
    let backend = left.backend();
    let check = |entries| check_entries::<T>(backend, entries);
    let pattern = product_pattern([left.pattern()?, right.pattern()?], excluded, &check)?;
    if let Some(value) = value_of_every_sum(&ring) {
        return Matrix::uniform(&pattern, value);
    }
    let costs = backend.costs();
    let may_add_side_by_side = ring.add.is_order_free()
        && ring.add.kind() != MonoidKind::Any
        && combines_in_place(&ring.add, &costs);
    let values = if costs.adds_row_products_in_order || may_add_side_by_side {
        let left = left.rows(ring.reads_left())?;
        let right = right.rows(ring.reads_right())?;
        dispatch!(backend, product_values(&Dots { ring, mask: &pattern, left, right }))?
    } else {
        dispatch!(backend, dots(&dots(&pattern, semiring, left, right)?))?.0
    };
    Ok(Matrix::of(pattern, values, Layout::PerEntry))
}

/// The sum of any number of terms, if they are all the same and adding one again changes nothing.
fn value_of_every_sum<C: Node>(ring: &Ring<C, impl Node<Out = C::Out>>) -> Option<C::Out> {
    let is_idempotent = Fold::<C>::PICKS_THE_BETTER || ring.add.kind() == MonoidKind::Any;
    let term = ring.multiply.eval(&[0; 3]);
    (ring.is_constant() && is_idempotent).then(|| ring.add.combine.apply(ring.add.identity, term))
}

/// For each row of `left` that has entries, the lengths of the rows of `right` that it selects,
/// combined.
pub(super) fn selected_lengths(
    monoid: impl Monoid<u64>,
    [left, right]: [&Arc<Pattern>; 2],
) -> Result<Vector<u64>> {
    let mut combined = Vector::new(&Context { backend: left.backend.clone() }, left.rows)?;
    let selects = Matrix::uniform(left, true)?;
    let lengths = Matrix::uniform(right, true)?.row_lengths()?;
    let ring = semiring(monoid, |length: Var<u32, 0>, _| length.cast::<u64>());
    combined.target().direction(Direction::Pull).vxm(ring, &lengths, selects.t())?;
    Ok(combined)
}

/// `check` refuses a number of entries that would not fit.
fn product_pattern(
    operands @ [left, right]: [&Arc<Pattern>; 2],
    excluded: Option<&Arc<Pattern>>,
    check: &dyn Fn(u64) -> Result<usize>,
) -> Result<Arc<Pattern>> {
    let backend = &left.backend;
    let excluded_entries = excluded.map_or(0, |excluded| excluded.entries as u64);
    if bit_product::may_suit(left, right)
        && bit_product::suits(left, right, selected_lengths(Plus, operands)?.reduce(Plus)?)
    {
        return bit_product::pattern(operands, excluded, check);
    }
    // A row is no shorter than the longest that it selects, which refuses a huge product at once.
    check(selected_lengths(Max, operands)?.reduce(Plus)?.saturating_sub(excluded_entries))?;

    let factors = Factors { left, right, excluded: excluded.map(Arc::as_ref) };
    let lengths = dispatch!(backend, product_lengths(factors))?;
    let lengths = Vector { data: VectorData::full(backend, left.rows, lengths)? };
    let entries = check(lengths.cast::<u64>().reduce(Plus)?)?;
    let arrays = dispatch!(backend, product_pattern(factors, &lengths.data.values, entries))?;
    Ok(Pattern::new(backend, (left.rows, right.columns), entries, arrays, false))
}
