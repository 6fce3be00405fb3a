//! Monoids: how a product or a reduction combines many values into one.

use super::node::Node;
use super::scalar::{Primitive, ScalarKind};
use super::{Scalar, Term, Var, op};

/// An associative and commutative operator with an identity.
pub trait Monoid<T: Scalar>: Copy {
    /// The value that [`combine`](Self::combine) passes over.
    fn identity(self) -> T;

    /// The operator.
    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T>;

    /// A value that no further operand changes, which lets a product stop early.
    fn terminal(self) -> Option<T> {
        None
    }

    /// Which of the well-known operators `combine` is, if any.
    fn kind(self) -> MonoidKind {
        MonoidKind::Other
    }
}

/// Names a monoid's operator, so that a device can use its native atomic for it.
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

/// A monoid, called once on its placeholders.
#[derive(Clone, Copy)]
pub(crate) struct Fold<N: Node> {
    pub kind: MonoidKind,
    pub identity: N::Out,
    pub terminal: Option<N::Out>,
    pub combine: N,
}

impl<T: Scalar> Fold<super::node::Constant<T>> {
    pub fn of(monoid: impl Monoid<T>) -> Fold<impl Node<Out = T>> {
        Fold {
            kind: monoid.kind(),
            identity: monoid.identity(),
            terminal: monoid.terminal(),
            combine: monoid.combine(Var::NEW, Var::NEW).node(),
        }
    }
}

impl<N: Node> Fold<N> {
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
            || matches!(self.kind, MonoidKind::Min | MonoidKind::Max | MonoidKind::Any)
    }

    /// Whether nothing more can change a result that has reached `value`.
    #[inline(always)]
    pub fn is_final(&self, value: N::Out) -> bool {
        self.kind == MonoidKind::Any || self.terminal == Some(value)
    }

    /// Whether a row's first few products are likely to settle it.
    pub fn exits_early(&self) -> bool {
        self.kind == MonoidKind::Any || self.terminal.is_some() && N::Out::KIND == ScalarKind::Bool
    }
}
