//! Monoids: how a product or a reduction combines many values into one.

use super::node::{Node, Operator, Shape};
use super::scalar::{Primitive, ScalarKind};
use super::{Integral, Scalar, Term, Var, op};

/// An associative and commutative operator with an identity.
///
/// Results follow from `identity` and `combine` alone. A `combine` that is plainly a sum, a minimum
/// or a maximum, such as `a + b`, `a.min(b)` or `a.gt(b).select(a, b)`, gets a device's native
/// atomic and an early exit.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a monoid on `{T}`",
    note = "name one of `semira::algebra`, such as `Plus`, `Min` or `Max`, and not `op::plus` or a closure",
    note = "`Or` and `And` take `bool`; on integers, write `BitOr`"
)]
pub trait Monoid<T: Scalar>: Copy {
    /// The value that [`combine`](Self::combine) passes over.
    fn identity(self) -> T;

    /// The operator.
    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T>;

    /// A value that no further operand changes. The core finds that out from `combine`, and does
    /// not rely on this.
    fn terminal(self) -> Option<T> {
        None
    }

    /// Which of the well-known operators `combine` is, if any. It lets
    /// [`relax`](crate::Fixpoint::relax) accept a minimum or a maximum that is written in an
    /// unusual way. It never changes a result.
    fn kind(self) -> MonoidKind {
        MonoidKind::Other
    }
}

/// Names a monoid's operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MonoidKind {
    /// The lesser operand.
    Min,
    /// The greater operand.
    Max,
    /// The sum.
    Plus,
    /// Logical or.
    Or,
    /// Either operand.
    Any,
    /// Anything else; combined by compare-and-swap.
    Other,
}

impl MonoidKind {
    pub(super) const fn of(shape: Shape, kind: ScalarKind) -> Self {
        use Operator::*;
        match shape {
            Shape::Second => Self::Any,
            Shape::Forward(operator) | Shape::Backward(operator) => match (operator, kind) {
                (Least, _) | (And | Multiply, ScalarKind::Bool) => Self::Min,
                (Greatest, _) => Self::Max,
                (Or | Add | SaturatingAdd, ScalarKind::Bool) => Self::Or,
                (Add, _) => Self::Plus,
                _ => Self::Other,
            },
            Shape::First | Shape::Other => Self::Other,
        }
    }
}

macro_rules! monoids {
    ($($(#[$doc:meta])* $name:ident: [$($generic:ident)?] $t:ty =
       $kind:ident, $op:path, $identity:expr, $terminal:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl$(<$generic: Scalar>)? Monoid<$t> for $name {
            fn identity(self) -> $t {
                $identity
            }
            fn combine(self, a: Var<$t, 0>, b: Var<$t, 1>) -> impl Term<$t> {
                $op(a, b)
            }
            fn terminal(self) -> Option<$t> {
                $terminal
            }
            fn kind(self) -> MonoidKind {
                MonoidKind::$kind
            }
        }
    )*};
}

monoids! {
    /// The sum.
    Plus: [T] T = Plus, op::plus, T::ZERO, None;
    /// The product.
    Times: [T] T = Other, op::times, T::ONE, None;
    /// The least value.
    Min: [T] T = Min, op::min, T::GREATEST, Some(T::LEAST);
    /// The greatest value.
    Max: [T] T = Max, op::max, T::LEAST, Some(T::GREATEST);
    /// Whether any value is true.
    Or: [] bool = Or, op::plus, false, Some(true);
    /// Whether every value is true.
    And: [] bool = Min, op::times, true, Some(false);
    /// Whichever value comes first to hand. It may differ from run to run.
    Any: [T] T = Any, op::second, T::ZERO, None;
}

/// The bits that any value has. With a bit for each search, one product advances 64 of them. A
/// pulled row stops once it has every bit.
#[derive(Clone, Copy, Debug)]
pub struct BitOr;

impl<T: Integral> Monoid<T> for BitOr {
    fn identity(self) -> T {
        T::ZERO
    }
    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
        a | b
    }
    fn terminal(self) -> Option<T> {
        Some(T::from_word(u64::MAX))
    }
}

/// A monoid, called once on its placeholders.
#[derive(Clone, Copy)]
pub(crate) struct Fold<N: Node> {
    pub identity: N::Out,
    pub terminal: Option<N::Out>,
    pub combine: N,
}

impl<T: Scalar> Fold<super::node::Constant<T>> {
    pub fn of(monoid: impl Monoid<T>) -> Fold<impl Node<Out = T>> {
        Fold::new(monoid.identity(), monoid.combine(Var::NEW, Var::NEW).node())
    }
}

impl<N: Node> Fold<N> {
    /// What the operator is seen to be.
    pub const KIND: MonoidKind = MonoidKind::of(N::SHAPE, N::Out::KIND);

    /// Whether the operator gives the lesser of its operands, or the greater.
    pub const PICKS_THE_BETTER: bool =
        matches!(Self::KIND, MonoidKind::Min | MonoidKind::Max | MonoidKind::Or);

    /// Whether it is the bitwise or of integers.
    pub const GATHERS_BITS: bool = matches!(Self::KIND, MonoidKind::Other)
        && matches!(N::SHAPE, Shape::Forward(Operator::Or) | Shape::Backward(Operator::Or));

    fn new(identity: N::Out, combine: N) -> Self {
        let absorbs = |value: &N::Out| {
            [N::Out::ZERO, N::Out::ONE]
                .into_iter()
                .all(|other| combine.apply(*value, other) == *value)
        };
        let terminal = match (Self::KIND, N::SHAPE) {
            (MonoidKind::Min, _) => Some(N::Out::LEAST),
            (MonoidKind::Max | MonoidKind::Or, _) => Some(N::Out::GREATEST),
            _ if Self::GATHERS_BITS => Some(N::Out::from_word(u64::MAX)),
            (_, Shape::Forward(Operator::And)) => Some(N::Out::ZERO),
            // There are only two values to try.
            _ if N::Out::KIND == ScalarKind::Bool => {
                [N::Out::ZERO, N::Out::ONE].into_iter().find(absorbs)
            }
            _ => None,
        };
        Self { identity, terminal, combine }
    }

    #[inline(always)]
    pub fn kind(&self) -> MonoidKind {
        Self::KIND
    }

    /// Combines two partial results, either of which may have met no value.
    #[inline(always)]
    pub fn join(&self, a: Option<N::Out>, b: Option<N::Out>) -> Option<N::Out> {
        match (a, b) {
            (a, Some(b)) => Some(self.combine.apply(a.unwrap_or(self.identity), b)),
            (a, None) => a,
        }
    }

    pub fn join_all(&self, parts: impl IntoIterator<Item = Option<N::Out>>) -> Option<N::Out> {
        parts.into_iter().fold(None, |total, part| self.join(total, part))
    }

    /// Whether operands may be combined in any order without rounding differently.
    pub fn is_order_free(&self) -> bool {
        !N::Out::KIND.is_real()
            || matches!(Self::KIND, MonoidKind::Min | MonoidKind::Max | MonoidKind::Any)
    }

    /// Whether nothing more can change a result that has reached `value`.
    #[inline(always)]
    pub fn is_final(&self, value: N::Out) -> bool {
        Self::KIND == MonoidKind::Any || self.terminal == Some(value)
    }

    /// Whether a row's first few products are likely to settle it.
    pub fn exits_early(&self) -> bool {
        Self::KIND == MonoidKind::Any || self.terminal.is_some() && N::Out::KIND == ScalarKind::Bool
    }
}
