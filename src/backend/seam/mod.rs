//! What the operations and the back ends agree on: how operands are stored, what a back end does
//! with them, and what that costs. Nothing here names a back end.

mod costs;
pub mod formula;
mod matrix;
pub mod operations;
mod place;
mod vector;

pub use costs::{Costs, DirectionCosts};
pub use matrix::{Layout, Pattern, Rows, cached};
pub use place::{Array, Backend, Opaque, OpenDevice, Store};
pub use vector::{AnyValues, Form, List, MaskData, Support, VectorData, list_capacity};
