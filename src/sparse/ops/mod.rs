//! The operations. Each checks its operands, chooses a strategy and calls the back end.

mod assign;
mod elementwise;
mod fixpoint;
mod indexing;
mod iteration;
mod kronecker;
mod matrix_edits;
mod matrix_elementwise;
mod matrix_entries;
mod matrix_target;
mod mxm;
mod product;
mod reduce;
mod shapes;
mod target;

pub use elementwise::{Elementwise, Fused, Pending};
pub use fixpoint::Fixpoint;
pub use iteration::{Convergence, Iteration};
pub use matrix_entries::KeyedOperator;
pub use matrix_target::MatrixTarget;
pub use mxm::{MaskedProduct, mxm};
pub use product::Direction;
pub use target::{Accumulate, Overwrite, Target, WriteMode};
