//! Common binary operators by name. Each goes wherever a closure of two placeholders does.

use super::{Scalar, Term, Var};

/// `a + b`.
pub fn plus<T: Scalar>(a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
    a + b
}

/// `a * b`.
pub fn times<T: Scalar>(a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
    a * b
}

/// The lesser of the two.
pub fn min<T: Scalar>(a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
    a.min(b)
}

/// The greater of the two.
pub fn max<T: Scalar>(a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
    a.max(b)
}

/// The left operand.
pub fn first<A: Scalar, B: Scalar>(a: Var<A, 0>, _: Var<B, 1>) -> impl Term<A> {
    a
}

/// The right operand.
pub fn second<A: Scalar, B: Scalar>(_: Var<A, 0>, b: Var<B, 1>) -> impl Term<B> {
    b
}
