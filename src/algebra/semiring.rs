//! Semirings: the multiply and the add of a product.

use super::node::{Node, Swapped};
use super::{Any, BitOr, Fold, Integral, Max, Min, Monoid, Or, Plus, Scalar, Term, Var};

/// Multiplies an `A` by a `B` into a `C`, and adds the `C`s with a monoid.
///
/// The left operand of a product gives the `A`: the vector in `vxm`, the matrix in `mxv`. An
/// operand that `multiply` does not read is never loaded.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not multiply `{A}` by `{B}` into `{C}`",
    note = "`PlusTimes` and `MinPlus` need one type throughout; for a pattern, write `PlusFirst` or `PlusSecond`",
    note = "to mix types, write `semiring(Plus, |a: Var<{A}, 0>, b: Var<{B}, 1>| a.cast::<{C}>() * b.cast::<{C}>())`"
)]
pub trait Semiring<A: Scalar, B: Scalar, C: Scalar>: Copy {
    /// The monoid that adds.
    fn monoid(self) -> impl Monoid<C>;

    /// The multiply. `k` is the index at which the two entries meet: in `vxm`, the vector's.
    fn multiply(self, a: Var<A, 0>, b: Var<B, 1>, k: Var<u32, 2>) -> impl Term<C>;
}

/// A semiring from a monoid and a multiply: `semiring(Max, |a, b| a.min(b))`.
pub fn semiring<A: Scalar, B: Scalar, C: Scalar, E: Term<C>>(
    monoid: impl Monoid<C>,
    multiply: impl FnOnce(Var<A, 0>, Var<B, 1>) -> E,
) -> impl Semiring<A, B, C> {
    Composed(monoid, multiply(Var::NEW, Var::NEW))
}

/// Like [`semiring`], with a multiply that also takes the index at which its operands meet.
pub fn semiring_indexed<A: Scalar, B: Scalar, C: Scalar, E: Term<C>>(
    monoid: impl Monoid<C>,
    multiply: impl FnOnce(Var<A, 0>, Var<B, 1>, Var<u32, 2>) -> E,
) -> impl Semiring<A, B, C> {
    Composed(monoid, multiply(Var::NEW, Var::NEW, Var::NEW))
}

#[derive(Clone, Copy)]
struct Composed<M, E>(M, E);

impl<A: Scalar, B: Scalar, C: Scalar, M: Monoid<C>, E: Term<C>> Semiring<A, B, C>
    for Composed<M, E>
{
    fn monoid(self) -> impl Monoid<C> {
        self.0
    }
    fn multiply(self, _: Var<A, 0>, _: Var<B, 1>, _: Var<u32, 2>) -> impl Term<C> {
        self.1
    }
}

macro_rules! semirings {
    ($($(#[$doc:meta])* $name:ident<$($generic:ident),*>($a:ty, $b:ty) -> $c:ty =
       $monoid:ident, |$x:pat_param, $y:pat_param, $k:pat_param| $product:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl<$($generic: Scalar),*> Semiring<$a, $b, $c> for $name {
            fn monoid(self) -> impl Monoid<$c> {
                $monoid
            }
            fn multiply(self, $x: Var<$a, 0>, $y: Var<$b, 1>, $k: Var<u32, 2>) -> impl Term<$c> {
                $product
            }
        }
    )*};
}

semirings! {
    /// Ordinary arithmetic.
    PlusTimes<T>(T, T) -> T = Plus, |a, b, _| a * b;
    /// Sums the left operand's values wherever the right has an entry.
    PlusFirst<T, B>(T, B) -> T = Plus, |a, _, _| a;
    /// Sums the right operand's values wherever the left has an entry.
    PlusSecond<A, T>(A, T) -> T = Plus, |_, b, _| b;
    /// Counts the pairs of entries that meet.
    PlusPair<A, B, C>(A, B) -> C = Plus, |_, _, _| C::ONE;
    /// Gives one wherever any pair of entries meets.
    AnyPair<A, B, C>(A, B) -> C = Any, |_, _, _| C::ONE;
    /// Any of the left operand's values that meet an entry.
    AnyFirst<T, B>(T, B) -> T = Any, |a, _, _| a;
    /// Any of the right operand's values that meet an entry.
    AnySecond<A, T>(A, T) -> T = Any, |_, b, _| b;
    /// Any index at which entries meet: in a search, a parent.
    AnyIndex<A, B>(A, B) -> u32 = Any, |_, _, k| k;
    /// The least index at which entries meet.
    MinIndex<A, B>(A, B) -> u32 = Min, |_, _, k| k;
    /// Shortest paths. Integer sums saturate, so a long path never wraps into a short one.
    MinPlus<T>(T, T) -> T = Min, |a, b, _| a.saturating_add(b);
    /// The least of the left operand's values that meet an entry.
    MinFirst<T, B>(T, B) -> T = Min, |a, _, _| a;
    /// The least of the right operand's values that meet an entry.
    MinSecond<A, T>(A, T) -> T = Min, |_, b, _| b;
    /// Widest paths.
    MaxMin<T>(T, T) -> T = Max, |a, b, _| a.min(b);
    /// Most reliable paths.
    MaxTimes<T>(T, T) -> T = Max, |a, b, _| a * b;
    /// Boolean algebra.
    OrAnd<>(bool, bool) -> bool = Or, |a, b, _| a & b;
}

/// Joins the bits of the left operand's values wherever the right has an entry.
#[derive(Clone, Copy, Debug)]
pub struct BitOrFirst;

impl<T: Integral, B: Scalar> Semiring<T, B, T> for BitOrFirst {
    fn monoid(self) -> impl Monoid<T> {
        BitOr
    }
    fn multiply(self, a: Var<T, 0>, _: Var<B, 1>, _: Var<u32, 2>) -> impl Term<T> {
        a
    }
}

/// A semiring, called once on its placeholders.
#[derive(Clone, Copy)]
pub(crate) struct Ring<C: Node, M> {
    pub add: Fold<C>,
    pub multiply: M,
}

impl<T: Scalar> Ring<super::node::Constant<T>, ()> {
    pub fn of<A: Scalar, B: Scalar>(
        semiring: impl Semiring<A, B, T>,
    ) -> Ring<impl Node<Out = T>, impl Node<Out = T>> {
        let multiply = semiring.multiply(Var::NEW, Var::NEW, Var::NEW).node();
        Ring { add: Fold::of(semiring.monoid()), multiply }
    }
}

impl<C: Node, M: Node> Ring<C, M> {
    #[inline(always)]
    pub fn reads_left(&self) -> bool {
        M::READS & 1 != 0
    }

    #[inline(always)]
    pub fn reads_right(&self) -> bool {
        M::READS & 2 != 0
    }

    /// Whether every product is the same.
    #[inline(always)]
    pub fn is_constant(&self) -> bool {
        M::READS == 0
    }

    pub fn swapped(self) -> Ring<C, Swapped<M>> {
        Ring { add: self.add, multiply: Swapped(self.multiply) }
    }

    /// The product of two operands, of which only those that the multiply reads are fetched.
    #[inline(always)]
    pub fn product<A: Scalar, B: Scalar>(
        &self,
        left: impl FnOnce() -> A,
        right: impl FnOnce() -> B,
        index: usize,
    ) -> M::Out {
        let left = if self.reads_left() { left() } else { A::ZERO };
        let right = if self.reads_right() { right() } else { B::ZERO };
        self.multiply.eval(&[left.to_word(), right.to_word(), index as u64])
    }
}
