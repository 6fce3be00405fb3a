//! The classes of `semira.algebra`.
//!
//! Each operation is compiled for operands of one type. Others are first converted to a type that holds
//! them all, and the operator converts them back, so it sees the types that the user gave.

mod compiled;
mod dense;
mod expr;
pub mod kinds;
mod mask;
mod matrix;
mod products;
mod semiring;
mod trace;
mod vector;
mod vector_products;

pub use matrix::Matrix;
pub use vector::Vector;

use pyo3::prelude::*;

pub fn add_to(module: &Bound<PyModule>) -> PyResult<()> {
    module.add_class::<Vector>()?;
    module.add_class::<Matrix>()?;
    module.add_class::<dense::Dense>()?;
    module.add_class::<mask::Mask>()?;
    module.add_class::<expr::Expr>()?;
    module.add_class::<semiring::Monoid>()?;
    module.add_class::<semiring::Semiring>()?;
    module.add_function(wrap_pyfunction!(expr::minimum, module)?)?;
    module.add_function(wrap_pyfunction!(expr::maximum, module)?)?;
    module.add_function(wrap_pyfunction!(expr::choose, module)?)
}
