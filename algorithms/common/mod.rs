//! What more than one algorithm uses.

pub mod dice;
pub mod distance;
pub mod generations;
mod iterating;
pub mod lengths;
pub mod many_searches;
pub mod neighbours;
pub mod options;
pub mod partition;
pub mod positions;
pub mod ranks;
pub mod search;
pub mod weights;
