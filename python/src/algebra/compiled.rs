//! Which monoids and semirings get compiled loops on the CPU. The rest are interpreted.
//!
//! Each one costs build time and room in the wheel for every type and operation, so an operation lists
//! those that it has a use for.

use super::kinds::Stored;
use semira::Result;
use semira::algebra::{
    Monoid, MonoidKind, Operator, RuntimeExpr, RuntimeTerm, ScalarKind, Term, Var,
};

#[derive(Clone, Copy, PartialEq)]
pub enum SumKind {
    Plus,
    Min,
    Max,
    Any,
    Times,
    BitOr,
    Other,
}

/// Whether an expression is an operator on its first two arguments.
fn is_plain(expr: &RuntimeExpr, operator: Operator) -> bool {
    let arguments =
        |order: [usize; 2]| order.map(|index| RuntimeExpr::argument(index, expr.kind()));
    [[0, 1], [1, 0]]
        .into_iter()
        .any(|order| RuntimeExpr::apply(operator, &arguments(order)).is_ok_and(|own| own == *expr))
}

impl SumKind {
    pub fn of(combine: &RuntimeExpr) -> Self {
        match combine.monoid_kind() {
            MonoidKind::Plus => Self::Plus,
            MonoidKind::Min => Self::Min,
            MonoidKind::Max | MonoidKind::Or => Self::Max,
            MonoidKind::Any => Self::Any,
            _ if is_plain(combine, Operator::Multiply) => Self::Times,
            _ if is_plain(combine, Operator::Or) => Self::BitOr,
            _ => Self::Other,
        }
    }

    pub fn identity<T: Stored>(self) -> Option<T> {
        match self {
            Self::Plus | Self::Any | Self::BitOr => Some(T::ZERO),
            Self::Times => Some(T::ONE),
            Self::Min => Some(T::GREATEST),
            Self::Max => Some(T::LEAST),
            Self::Other => None,
        }
    }
}

/// A monoid on one type.
pub struct Sum<T> {
    pub kind: SumKind,
    pub combine: RuntimeExpr,
    pub identity: T,
}

/// The engine's monoid or any other, with the user's identity.
#[derive(Clone, Copy)]
pub struct Starting<T, M>(pub T, pub M);

impl<T: Stored, M: Monoid<T>> Monoid<T> for Starting<T, M> {
    fn identity(self) -> T {
        self.0
    }

    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
        self.1.combine(a, b)
    }
}

#[derive(Clone, Copy)]
pub struct InterpretedSum<T>(T, RuntimeTerm<T>);

impl<T: Stored> Monoid<T> for InterpretedSum<T> {
    fn identity(self) -> T {
        self.0
    }

    fn combine(self, _: Var<T, 0>, _: Var<T, 1>) -> impl Term<T> {
        self.1
    }
}

impl<T: Stored> Sum<T> {
    pub fn interpreted(&self) -> Result<InterpretedSum<T>> {
        Ok(InterpretedSum(self.identity, self.combine.term()?))
    }
}

/// Evaluates `$body` with `$monoid` as a [`Sum`]: a compiled one if it is among those that are listed.
#[macro_export]
macro_rules! with_monoid {
    ($sum:expr, [$($name:ident),*], $monoid:ident => $body:expr) => {
        match $sum.kind {
            $($crate::algebra::compiled::SumKind::$name => {
                let $monoid = $crate::algebra::compiled::Starting($sum.identity, semira::algebra::$name);
                $body
            })*
            _ => {
                let $monoid = $sum.interpreted()?;
                $body
            }
        }
    };
}

/// What a multiply plainly does.
#[derive(Clone, Copy, PartialEq)]
pub enum ProductKind {
    First,
    Second,
    One,
    Index,
    Times,
    /// It stops at an integer type's bounds, or is of reals.
    SaturatingPlus,
    WrappingPlus,
    Min,
    Other,
}

impl ProductKind {
    pub fn of<T: Stored>(multiply: &RuntimeExpr) -> Self {
        let is_bool = T::OWN_KIND == ScalarKind::Bool;
        let is = |operator| is_plain(multiply, operator);
        match multiply {
            own if *own == RuntimeExpr::argument(0, T::OWN_KIND) => Self::First,
            own if *own == RuntimeExpr::argument(1, T::OWN_KIND) => Self::Second,
            own if *own == RuntimeExpr::argument(2, ScalarKind::U32) => Self::Index,
            own if *own == RuntimeExpr::constant(T::ONE) => Self::One,
            _ if is(Operator::Multiply) || is_bool && is(Operator::And) => Self::Times,
            _ if is(Operator::SaturatingAdd) || T::IS_REAL && is(Operator::Add) => {
                Self::SaturatingPlus
            }
            _ if is(Operator::Add) => Self::WrappingPlus,
            _ if is(Operator::Least) => Self::Min,
            _ => Self::Other,
        }
    }
}

/// The multiply of a [`ProductKind`].
#[macro_export]
macro_rules! multiply_of {
    (First, $T:ty) => {
        |a, _, _| a
    };
    (Second, $T:ty) => {
        |_, b, _| b
    };
    (One, $T:ty) => {
        |_, _, _| <$T as semira::algebra::Scalar>::ONE
    };
    (Index, $T:ty) => {
        |_, _, k: semira::algebra::Var<u32, 2>| k.cast::<$T>()
    };
    (Times, $T:ty) => {
        |a: semira::algebra::Var<$T, 0>, b: semira::algebra::Var<$T, 1>, _| a * b
    };
    (SaturatingPlus, $T:ty) => {
        |a: semira::algebra::Var<$T, 0>, b: semira::algebra::Var<$T, 1>, _| a.saturating_add(b)
    };
    (WrappingPlus, $T:ty) => {
        |a: semira::algebra::Var<$T, 0>, b: semira::algebra::Var<$T, 1>, _| a + b
    };
    (Min, $T:ty) => {
        |a: semira::algebra::Var<$T, 0>, b: semira::algebra::Var<$T, 1>, _| a.min(b)
    };
}

/// Evaluates `$body` with `$semiring` on `$T`. Each row of the first list is a monoid and a multiply that are
/// compiled together, for some types. The second has the monoids that are compiled beside any other multiply.
#[macro_export]
macro_rules! with_semiring {
    (
        $T:ty, $sum:expr, $multiply:expr,
        [$($monoid:ident $product:ident for $($kind:ident)|+;)*],
        $others:tt,
        $semiring:ident => $body:expr
    ) => {
        'chosen: {
            use $crate::algebra::compiled::{ProductKind, Starting, SumKind};
            use semira::algebra::{ScalarKind, semiring_indexed};

            let kinds = ($sum.kind, ProductKind::of::<$T>($multiply));
            $(if const { matches!(ScalarKind::of::<$T>(), $(ScalarKind::$kind)|+) } {
                if kinds == (SumKind::$monoid, ProductKind::$product) {
                    let add = Starting($sum.identity, semira::algebra::$monoid);
                    let $semiring = semiring_indexed::<$T, $T, $T, _>(add, $crate::multiply_of!($product, $T));
                    break 'chosen $body;
                }
            })*
            let term = $multiply.term::<$T>()?;
            $crate::with_monoid!($sum, $others, add => {
                let $semiring = semiring_indexed::<$T, $T, $T, _>(add, |_, _, _| term);
                $body
            })
        }
    };
}
