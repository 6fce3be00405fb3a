//! What the compiler says to an operator that compares with `<` or `==`.
//!
//! Those must give a `bool` at once, which a placeholder cannot. The implementations below never
//! apply. They are there so that the error comes from [`Comparable`], which says what to write.
//!
//! ```compile_fail,E0277
//! use semira::{Context, Elementwise, Vector};
//!
//! let prices = Vector::from_values(&Context::cpu(), &[1.0, 5.0])?;
//! let cheap = prices.select(|price| price < 2.0);
//! # Ok::<(), semira::Error>(())
//! ```

use super::Expr;
use std::cmp::Ordering;

#[diagnostic::on_unimplemented(
    message = "an operator's placeholders cannot be compared with `<`, `>`, `==` or `!=`",
    label = "write `a.lt(b)`, `a.le(b)`, `a.gt(b)`, `a.ge(b)`, `a.eq(b)` or `a.ne(b)`",
    note = "join tests with `&` and `|`, and write `test.select(yes, no)` in place of `if`"
)]
pub trait Comparable {}

#[doc(hidden)]
impl<N, R: Comparable> PartialEq<R> for Expr<N> {
    fn eq(&self, _: &R) -> bool {
        unreachable!("no type is comparable")
    }
}

#[doc(hidden)]
impl<N, R: Comparable> PartialOrd<R> for Expr<N> {
    fn partial_cmp(&self, _: &R) -> Option<Ordering> {
        unreachable!("no type is comparable")
    }
}
