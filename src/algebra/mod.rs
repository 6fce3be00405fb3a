//! Scalars, operators, monoids and semirings.
//!
//! An operator is a closure that is called once, on typed placeholders. It returns an expression,
//! which the CPU evaluates inline and an OpenCL device compiles:
//!
//! ```
//! use semira::{Context, Elementwise, Vector, algebra::Plus};
//!
//! let prices = Vector::from_values(&Context::cpu(), &[1.0, 5.0, 9.0])?;
//! let cap = 6.0;
//! let total = prices.map(|p| p.lt(cap).select(p * 2.0, cap)).reduce(Plus)?;
//! assert_eq!(total, 18.0);
//! # Ok::<(), semira::Error>(())
//! ```
//!
//! [`Expr`] says what each operator does on overflow and on division by zero. A [`RuntimeExpr`] is
//! the same as a value, for an operator that is not known until the program runs.

mod expr;
mod functions;
mod interpreter;
mod mistakes;
mod monoid;
pub(crate) mod node;
pub mod op;
mod runtime;
pub(crate) mod scalar;
mod semiring;

pub use expr::{Expr, Term, Var, constant};
pub(crate) use monoid::Fold;
pub use monoid::{And, Any, BitOr, Max, Min, Monoid, MonoidKind, Or, Plus, Times};
pub use node::Operator;
pub use runtime::{RuntimeExpr, RuntimeTerm};
pub use scalar::{Floating, Integral, Scalar, ScalarKind};
pub(crate) use semiring::Ring;
pub use semiring::{
    AnyFirst, AnyIndex, AnyPair, AnySecond, BitOrFirst, MaxMin, MaxTimes, MinFirst, MinIndex,
    MinPlus, MinSecond, OrAnd, PlusFirst, PlusPair, PlusSecond, PlusTimes, Semiring, semiring,
    semiring_indexed,
};

pub(crate) use sealed::Sealed;

mod sealed {
    /// Keeps other crates from implementing a trait.
    pub trait Sealed {}
}
