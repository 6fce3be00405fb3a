//! What a back end does: one trait for each family of operations.
//!
//! A fast path is a method with a default, which a back end may replace.

mod fixpoints;
mod groups;
mod matrices;
mod rows;
mod trees;
mod vectors;

pub(crate) use fixpoints::*;
pub(crate) use groups::*;
pub(crate) use matrices::*;
pub(crate) use rows::*;
pub(crate) use trees::*;
pub(crate) use vectors::*;
