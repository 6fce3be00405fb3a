//! The syntax that operators are written in.

use super::functions;
use super::node::{self, Argument, Constant, Node};
use super::scalar::Primitive;
use super::{Floating, Integral, Scalar, Sealed};
use std::marker::PhantomData;
use std::ops;

/// An expression over an operator's placeholders, built with `+ - * /`, the methods here, and
/// for `bool` and integers `% & | ^ ! << >>`. A scalar may stand on the right of any of them, and
/// on the left through [`constant`].
///
/// Every device computes the same thing, but for what OpenCL leaves open, which follows the table:
///
/// | | |
/// |---|---|
/// | integer `+`, `-`, `*`, `abs` | wrap on overflow |
/// | integer `/` | rounds toward zero and wraps; dividing by zero gives 0 |
/// | integer `%` | is `a - a / b * b` |
/// | `<<`, `>>` | take a `u32`; bits that leave are lost, however far the shift; `>>` keeps a sign |
/// | real arithmetic | IEEE 754, with no fused multiply-add |
/// | `min`, `max` | pass over a NaN; of two equal values, give the left |
/// | `bool` arithmetic | `+` is or, `-` is exclusive or, `*` and `/` are and |
///
/// An OpenCL device may flush subnormal `f32`s to zero, and may be off by this many units in the
/// last place. Where it offers a correctly rounded `/` and `sqrt`, those are used.
///
/// | | `/` | `sqrt` | `exp`, `ln` | `powf` |
/// |---|--:|--:|--:|--:|
/// | `f32` | 2.5 | 3 | 3 | 16 |
/// | `f64` | exact | exact | 3 | 16 |
#[derive(Clone, Copy)]
#[must_use]
pub struct Expr<N>(pub(super) N);

/// The placeholder for an operator's argument number `INDEX`, of type `T`.
pub type Var<T, const INDEX: usize> = Expr<Argument<T, INDEX>>;

impl<T, const INDEX: usize> Var<T, INDEX> {
    pub(crate) const NEW: Self = Expr(Argument::NEW);
}

/// What an operator may return or combine: an [`Expr`] of type `T`, or a plain `T`.
///
/// A plain value reaches a kernel as an argument, so changing it compiles nothing.
#[diagnostic::on_unimplemented(
    message = "this operator's types do not fit together",
    note = "nothing converts by itself: write `a * b.cast::<f64>()`, and `2.0` for a real",
    note = "an operator returns one expression of its placeholders, such as `|a, b| a.min(b) + 1`"
)]
pub trait Term<T: Scalar>: Copy + Sealed {
    #[doc(hidden)]
    type Node: Node<Out = T>;
    #[doc(hidden)]
    fn node(self) -> Self::Node;
}

impl<N> Sealed for Expr<N> {}
impl<T: Scalar> Sealed for T {}

impl<N: Node> Term<N::Out> for Expr<N> {
    type Node = N;
    fn node(self) -> N {
        self.0
    }
}

impl<T: Scalar> Term<T> for T {
    type Node = Constant<T>;
    fn node(self) -> Constant<T> {
        Constant(self)
    }
}

/// A scalar as an expression, for the left of an operator: `constant(1.0) / x`.
pub fn constant<T: Scalar>(value: T) -> Expr<Constant<T>> {
    Expr(Constant(value))
}

macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident => $node:ident;)*) => {$(
        $(#[$doc])*
        pub fn $name<R: Term<N::Out>>(self, other: R) -> Expr<node::$node<N, R::Node>> {
            Expr(node::$node(self.0, other.node()))
        }
    )*};
}

impl<N: Node> Expr<N> {
    methods! {
        /// The lesser of the two.
        min => Least;
        /// The greater of the two.
        max => Greatest;
        /// The sum, held at an integer type's bounds instead of wrapping.
        saturating_add => SaturatingAdd;
        /// `self < other`.
        lt => Less;
        /// `self <= other`.
        le => LessOrEqual;
        /// `self == other`.
        eq => Equal;
        /// `self != other`.
        ne => NotEqual;
    }

    /// `self > other`.
    pub fn gt<R: Term<N::Out>>(self, other: R) -> Expr<node::Less<R::Node, N>> {
        Expr(node::Less(other.node(), self.0))
    }

    /// `self >= other`.
    pub fn ge<R: Term<N::Out>>(self, other: R) -> Expr<node::LessOrEqual<R::Node, N>> {
        Expr(node::LessOrEqual(other.node(), self.0))
    }

    /// The absolute value.
    pub fn abs(self) -> Expr<node::Magnitude<N>> {
        Expr(node::Magnitude(self.0))
    }

    /// Converts to `U`. To an integer, it rounds toward zero and saturates, and NaN gives 0. To a
    /// real, it rounds to nearest. To `bool`, whatever is not zero is true.
    pub fn cast<U: Scalar>(self) -> Expr<node::Cast<N, U>> {
        Expr(node::Cast(self.0, PhantomData))
    }
}

impl<N: Node> Expr<N> {
    /// The square root; NaN below zero.
    pub fn sqrt(self) -> Expr<functions::SquareRoot<N>>
    where
        N::Out: Floating,
    {
        Expr(functions::SquareRoot(self.0))
    }

    /// e to the power of `self`.
    pub fn exp(self) -> Expr<functions::Exponential<N>>
    where
        N::Out: Floating,
    {
        Expr(functions::Exponential(self.0))
    }

    /// The natural logarithm; minus infinity at zero, and NaN below.
    pub fn ln(self) -> Expr<functions::Logarithm<N>>
    where
        N::Out: Floating,
    {
        Expr(functions::Logarithm(self.0))
    }

    /// `self` to the power of `exponent`.
    pub fn powf<R: Term<N::Out>>(self, exponent: R) -> Expr<functions::Power<N, R::Node>>
    where
        N::Out: Floating,
    {
        Expr(functions::Power(self.0, exponent.node()))
    }

    /// The number of bits that are set, as a `u32`.
    pub fn count_ones(self) -> Expr<functions::CountOnes<N>>
    where
        N::Out: Integral,
    {
        Expr(functions::CountOnes(self.0))
    }

    /// A `u64` that looks random, and is the same on every device and in every release: the first
    /// output of SplitMix64, seeded with the value's bits. Different bits give different hashes.
    pub fn hash(self) -> Expr<functions::Hash<N>> {
        Expr(functions::Hash(self.0))
    }
}

impl<N: Node<Out = bool>> Expr<N> {
    /// `if self { yes } else { no }`.
    pub fn select<T: Scalar, A: Term<T>, B: Term<T>>(
        self,
        yes: A,
        no: B,
    ) -> Expr<node::Choose<N, A::Node, B::Node>> {
        Expr(node::Choose(self.0, yes.node(), no.node()))
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident => $node:ident $(where $only:ident)?;)*) => {$(
        impl<N: Node$(<Out: $only>)?, R: Term<N::Out>> ops::$trait<R> for Expr<N> {
            type Output = Expr<node::$node<N, R::Node>>;
            fn $method(self, other: R) -> Self::Output {
                Expr(node::$node(self.0, other.node()))
            }
        }
    )*};
}

operators! {
    Add::add => Add;
    Sub::sub => Subtract;
    Mul::mul => Multiply;
    Div::div => Divide;
    BitAnd::bitand => And where Integral;
    BitOr::bitor => Or where Integral;
    BitXor::bitxor => Xor where Integral;
}

impl<N: Node<Out: Integral>, R: Term<u32>> ops::Shl<R> for Expr<N> {
    type Output = Expr<functions::Shift<N, R::Node, true>>;
    fn shl(self, places: R) -> Self::Output {
        Expr(functions::Shift(self.0, places.node()))
    }
}

impl<N: Node<Out: Integral>, R: Term<u32>> ops::Shr<R> for Expr<N> {
    type Output = Expr<functions::Shift<N, R::Node, false>>;
    fn shr(self, places: R) -> Self::Output {
        Expr(functions::Shift(self.0, places.node()))
    }
}

impl<N: Node> ops::Neg for Expr<N> {
    type Output = Expr<node::Negate<N>>;
    fn neg(self) -> Self::Output {
        Expr(node::Negate(self.0))
    }
}

impl<N: Node<Out: Integral>, R: Term<N::Out>> ops::Rem<R> for Expr<N> {
    type Output = Expr<node::Subtract<N, node::Multiply<node::Divide<N, R::Node>, R::Node>>>;
    fn rem(self, other: R) -> Self::Output {
        let a = self.0;
        let b = other.node();
        Expr(node::Subtract(a, node::Multiply(node::Divide(a, b), b)))
    }
}

impl<N: Node<Out: Integral>> ops::Not for Expr<N> {
    type Output = Expr<node::Xor<N, Constant<N::Out>>>;
    fn not(self) -> Self::Output {
        Expr(node::Xor(self.0, Constant(N::Out::from_word(u64::MAX))))
    }
}
