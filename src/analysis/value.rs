//! A value whose type is known only at run time.

use crate::VertexId;
use std::fmt;

/// The setting of an option, a figure of a summary, or a cell of a table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// There is none.
    Absent,
    /// Yes or no.
    Flag(bool),
    /// Wide enough for any `i64` and any `u64`.
    Integer(i128),
    /// A real number.
    Real(f64),
    /// One of an option's choices.
    Text(String),
    /// A vertex.
    Vertex(VertexId),
    /// Some vertices, in order.
    Vertices(Vec<VertexId>),
    /// Some pairs of vertices, in order.
    Pairs(Vec<(VertexId, VertexId)>),
}

macro_rules! conversions {
    ($($type:ty => $variant:ident;)*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Flag;
    i32 => Integer;
    u32 => Integer;
    i64 => Integer;
    u64 => Integer;
    f64 => Real;
    &str => Text;
    VertexId => Vertex;
    Vec<VertexId> => Vertices;
    Vec<(VertexId, VertexId)> => Pairs;
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Integer(count as i128)
    }
}

impl<V: Into<Self>> From<Option<V>> for Value {
    fn from(value: Option<V>) -> Self {
        value.map_or(Self::Absent, V::into)
    }
}

/// A real always shows its point or its exponent, and an absent value is `null`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => f.write_str("null"),
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => write!(f, "{real:?}"),
            Self::Text(text) => text.fmt(f),
            Self::Vertex(id) => id.fmt(f),
            Self::Vertices(ids) => {
                f.write_str(&ids.iter().map(VertexId::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Pairs(pairs) => write!(f, "{pairs:?}"),
        }
    }
}
