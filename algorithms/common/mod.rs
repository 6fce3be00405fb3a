//! What more than one algorithm uses.

pub mod distance;
pub mod neighbours;
pub mod options;
pub mod partition;
pub mod search;
pub mod weights;
