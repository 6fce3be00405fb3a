//! What every layer needs: the error type and what it names, checks, cancellation, and the processor's
//! instructions.

pub mod cache;
pub mod cancellation;
pub mod checks;
pub mod error;
pub mod processor;
pub mod vertex_id;
