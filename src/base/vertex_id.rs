//! The name of a vertex.

use std::fmt;
use std::sync::Arc;

/// A vertex as its file or its user names it: a number or a label. It converts from `u64`, from
/// strings and from petgraph's `NodeIndex`. It converts from no other integer, so that any literal serves as an id.
///
/// A graph's ids are all of one kind, and either kind finds a vertex that is spelt alike. Numbers
/// ascend by value, and labels by their bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId(pub(crate) Name);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Name {
    Number(u64),
    Label(Arc<str>),
    /// The inner id has no side.
    Sided(Side, Arc<VertexId>),
}

/// The column that a vertex of a [bipartite](crate::ReadOptions::bipartite) graph came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    /// That of the sources.
    Source,
    /// That of the targets.
    Target,
}

impl Side {
    /// `source` or `target`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Target => "target",
        }
    }
}

impl VertexId {
    /// The id, if it is a number.
    pub fn as_number(&self) -> Option<u64> {
        match self.without_side().0 {
            Name::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The id, if it is a label.
    pub fn as_text(&self) -> Option<&str> {
        match &self.without_side().0 {
            Name::Label(label) => Some(label),
            _ => None,
        }
    }

    /// Its side, in a bipartite graph.
    pub fn side(&self) -> Option<Side> {
        let Name::Sided(side, _) = self.0 else { return None };
        Some(side)
    }

    /// The same number or label, on one side of a bipartite graph. It is shown as `source:7` or
    /// `target:7`, and that text finds it too.
    #[must_use]
    pub fn on(&self, side: Side) -> Self {
        Self(Name::Sided(side, self.without_side().clone().into()))
    }

    /// The number or the label alone.
    pub fn without_side(&self) -> &Self {
        let Name::Sided(_, id) = &self.0 else { return self };
        id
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
            Name::Sided(side, id) => write!(f, "{}:{id}", side.name()),
        }
    }
}

/// A label is quoted and escaped.
impl fmt::Debug for VertexId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Name::Number(number) => number.fmt(f),
            Name::Label(label) => label.fmt(f),
            Name::Sided(side, id) => write!(f, "{}:{id:?}", side.name()),
        }
    }
}
