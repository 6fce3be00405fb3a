//! The operations. Each checks its operands, chooses a strategy and calls the back end.

mod assign;
mod elementwise;
mod fixpoint;
mod matrix_entries;
mod mxm;
mod product;
mod target;

pub use elementwise::{Elementwise, Fused, Pending};
pub use fixpoint::Fixpoint;
pub use mxm::{MaskedProduct, mxm};
pub use product::Direction;
pub use target::{Accumulate, Overwrite, Target, WriteMode};
