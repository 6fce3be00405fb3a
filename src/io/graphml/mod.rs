//! GraphML, as <http://graphml.graphdrawing.org/specification.html> has it.

#[cfg(feature = "graphml")]
mod document;
#[cfg(feature = "graphml")]
mod read;
mod write;

#[cfg(feature = "graphml")]
pub use read::read;
pub use write::{Attribute, Attributes, check, write};
