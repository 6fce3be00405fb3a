//! Common operators by name. Each goes wherever a closure of as many placeholders does.

use super::{Floating, Integral, Scalar, Term, Var, constant};

macro_rules! operators {
    ($($(#[$doc:meta])* $name:ident<$bound:ident>($($a:tt: $index:literal),*) -> $out:ty =
       $value:expr;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: $bound>($($a: Var<T, $index>),*) -> impl Term<$out> {
            $value
        }
    )*};
}

operators! {
    /// `a`.
    identity<Scalar>(a: 0) -> T = a;
    /// `-a`.
    negate<Scalar>(a: 0) -> T = -a;
    /// The absolute value.
    abs<Scalar>(a: 0) -> T = a.abs();
    /// `1 / a`.
    reciprocal<Scalar>(a: 0) -> T = constant(T::ONE) / a;
    /// `!a`.
    not<Integral>(a: 0) -> T = !a;
    /// The square root.
    sqrt<Floating>(a: 0) -> T = a.sqrt();
    /// e to the power of `a`.
    exp<Floating>(a: 0) -> T = a.exp();
    /// The natural logarithm.
    ln<Floating>(a: 0) -> T = a.ln();
    /// The number of bits that are set.
    count_ones<Integral>(a: 0) -> u32 = a.count_ones();
    /// [`Expr::hash`](super::Expr::hash).
    hash<Scalar>(a: 0) -> u64 = a.hash();
    /// `a` to the power of `b`.
    powf<Floating>(a: 0, b: 1) -> T = a.powf(b);
    /// `a + b`.
    plus<Scalar>(a: 0, b: 1) -> T = a + b;
    /// `a - b`.
    minus<Scalar>(a: 0, b: 1) -> T = a - b;
    /// `a * b`.
    times<Scalar>(a: 0, b: 1) -> T = a * b;
    /// `a / b`.
    divide<Scalar>(a: 0, b: 1) -> T = a / b;
    /// The lesser of the two.
    min<Scalar>(a: 0, b: 1) -> T = a.min(b);
    /// The greater of the two.
    max<Scalar>(a: 0, b: 1) -> T = a.max(b);
    /// `a & b`.
    and<Integral>(a: 0, b: 1) -> T = a & b;
    /// `a | b`.
    or<Integral>(a: 0, b: 1) -> T = a | b;
    /// `a ^ b`.
    xor<Integral>(a: 0, b: 1) -> T = a ^ b;
    /// `a == b`.
    eq<Scalar>(a: 0, b: 1) -> bool = a.eq(b);
    /// `a != b`.
    ne<Scalar>(a: 0, b: 1) -> bool = a.ne(b);
    /// `a < b`.
    lt<Scalar>(a: 0, b: 1) -> bool = a.lt(b);
    /// `a <= b`.
    le<Scalar>(a: 0, b: 1) -> bool = a.le(b);
    /// `a > b`.
    gt<Scalar>(a: 0, b: 1) -> bool = a.gt(b);
    /// `a >= b`.
    ge<Scalar>(a: 0, b: 1) -> bool = a.ge(b);
}

/// The left operand.
pub fn first<A: Scalar, B: Scalar>(a: Var<A, 0>, _: Var<B, 1>) -> impl Term<A> {
    a
}

/// The right operand.
pub fn second<A: Scalar, B: Scalar>(_: Var<A, 0>, b: Var<B, 1>) -> impl Term<B> {
    b
}

/// One, whatever the operands.
pub fn pair<A: Scalar, B: Scalar, C: Scalar>(_: Var<A, 0>, _: Var<B, 1>) -> impl Term<C> {
    C::ONE
}
