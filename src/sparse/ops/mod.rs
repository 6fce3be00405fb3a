//! The operations. Each checks its operands, chooses a strategy and calls the back end.

mod assign;
mod bit_product;
mod dense;
mod elementwise;
mod fixpoint;
mod indexing;
mod iteration;
mod kronecker;
mod layers;
mod least;
mod matrix_edits;
mod matrix_elementwise;
mod matrix_entries;
mod matrix_product;
mod matrix_target;
mod mxm;
mod product;
mod reduce;
mod row_product;
mod shapes;
mod target;
mod trees;

pub use dense::Dense;
pub use elementwise::{Elementwise, Fused, Pending};
pub use fixpoint::{Fixpoint, Peel};
pub use iteration::{Convergence, Iteration};
pub use layers::{Layers, Sweep};
pub use least::LeastEntries;
pub use matrix_entries::KeyedOperator;
pub use matrix_target::MatrixTarget;
pub use mxm::{MaskedProduct, TermCounts, mxm};
pub use product::Direction;
pub use row_product::{RowProduct, mxm_by_row};
pub use target::{Accumulate, Overwrite, Target, WriteMode};
pub use trees::Trees;
