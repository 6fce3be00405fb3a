//! Builds the algorithms as an outside crate, so that a private call from one fails `cargo test`.
//! Nothing here calls them, so they are only checked, which takes far less time.

#[allow(dead_code, unused_imports, reason = "the library has their users")]
#[path = "../algorithms/mod.rs"]
mod algorithms;
