//! What every layer needs: the error type and what it names, checks, and cancellation.

pub mod cache;
pub mod cancellation;
pub mod checks;
pub mod error;
pub mod processor;
pub mod vertex_id;
