//! The name of a vertex.

use std::fmt;
use std::sync::Arc;

/// A vertex as its file or its user names it: a number or a label. It converts from `u64` and from
/// strings. It converts from no other integer, so that any literal serves as an id.
///
/// A graph's ids are all of one kind, and either kind finds a vertex that is spelt alike. Numbers
/// ascend by value, and labels by their bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId(pub(crate) Name);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Name {
    Number(u64),
    Label(Arc<str>),
}

impl VertexId {
    /// The id, if it is a number.
    pub fn as_number(&self) -> Option<u64> {
        match self.0 {
            Name::Number(number) => Some(number),
            Name::Label(_) => None,
        }
    }

    /// The id, if it is a label.
    pub fn as_text(&self) -> Option<&str> {
        match &self.0 {
            Name::Number(_) => None,
            Name::Label(label) => Some(label),
        }
    }
}

impl From<u64> for VertexId {
    fn from(id: u64) -> Self {
        Self(Name::Number(id))
    }
}

impl From<&str> for VertexId {
    fn from(label: &str) -> Self {
        Self(Name::Label(label.into()))
    }
}

impl From<String> for VertexId {
    fn from(label: String) -> Self {
        label.as_str().into()
    }
}

impl From<&String> for VertexId {
    fn from(label: &String) -> Self {
        label.as_str().into()
    }
}

impl From<&Self> for VertexId {
    fn from(id: &Self) -> Self {
        id.clone()
    }
}

impl fmt::Display for VertexId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Name::Number(number) => number.fmt(f),
            Name::Label(label) => label.fmt(f),
        }
    }
}

/// A label is quoted and escaped.
impl fmt::Debug for VertexId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Name::Number(number) => number.fmt(f),
            Name::Label(label) => label.fmt(f),
        }
    }
}
