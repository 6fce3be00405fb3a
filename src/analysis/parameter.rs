//! An option of an algorithm, described so that any front end can offer it.

use super::value::Value;

/// What an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// It is on or off.
    Flag,
    /// A flag that only adds a column to the rows.
    ExtraColumn,
    /// A `u32`.
    Count,
    /// A `u32` above zero.
    PositiveCount,
    /// A `u64`.
    Seed,
    /// A real.
    Real,
    /// An `i64`, which stays exact, or a real.
    Number,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A vertex of the graph.
    Vertex,
    /// Any number of vertices of the graph.
    Vertices,
    /// The same, but so many that a command line takes them from a file.
    VertexFile,
    /// Any number of pairs of vertices, which a command line takes from a file.
    PairFile,
}

impl ParameterKind {
    /// What the kind takes, in words, unless it takes this value.
    pub(super) fn objection_to(self, value: &Value) -> Option<String> {
        let is_from = |least: i128, most: u64| matches!(*value, Value::Integer(integer) if (least..=most.into()).contains(&integer));
        let (fits, wanted) = match self {
            Self::Flag | Self::ExtraColumn => {
                (matches!(value, Value::Flag(_)), "true or false".into())
            }
            Self::Count => (is_from(0, u32::MAX.into()), "a whole number below 2^32".into()),
            Self::PositiveCount => {
                (is_from(1, u32::MAX.into()), "a whole number from 1 to 2^32 - 1".into())
            }
            Self::Seed => (is_from(0, u64::MAX), "a whole number below 2^64".into()),
            Self::Real | Self::Number => {
                (matches!(value, Value::Integer(_) | Value::Real(_)), "a number".into())
            }
            Self::Choice(words) => {
                (matches!(value, Value::Text(word) if words.contains(&&**word)), words.join(" or "))
            }
            Self::Vertex => (matches!(value, Value::Vertex(_)), "a vertex's id".into()),
            Self::PairFile => (matches!(value, Value::Pairs(_)), "a list of pairs of ids".into()),
            Self::Vertices | Self::VertexFile => {
                (matches!(value, Value::Vertices(_)), "a list of vertices' ids".into())
            }
        };
        (!fits).then_some(wanted)
    }
}

/// An option of an algorithm.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[must_use]
pub struct Parameter {
    /// As on the command line, without the dashes in front: `max-depth`.
    pub name: &'static str,
    /// What it takes.
    pub kind: ParameterKind,
    /// What it does, in a line.
    pub help: &'static str,
    /// The word that stands for its value in the help.
    pub placeholder: &'static str,
    /// What holds if it is not given, in words.
    pub default_help: Option<&'static str>,
    /// An option without which it makes no sense.
    pub requires: Option<&'static str>,
    /// An option that cannot be given with it.
    pub conflicts_with: Option<&'static str>,
}

impl Parameter {
    /// An option that stands by itself.
    pub fn new(name: &'static str, kind: ParameterKind, help: &'static str) -> Self {
        let placeholder = match kind {
            ParameterKind::Flag | ParameterKind::ExtraColumn => "",
            ParameterKind::Count | ParameterKind::PositiveCount => "N",
            ParameterKind::Seed => "S",
            ParameterKind::Real | ParameterKind::Number => "X",
            ParameterKind::Choice(_) => "CHOICE",
            ParameterKind::Vertex | ParameterKind::Vertices => "ID",
            ParameterKind::VertexFile | ParameterKind::PairFile => "FILE",
        };
        Self {
            name,
            kind,
            help,
            placeholder,
            default_help: None,
            requires: None,
            conflicts_with: None,
        }
    }

    /// Sets the word that stands for its value.
    pub fn placeholder(self, placeholder: &'static str) -> Self {
        Self { placeholder, ..self }
    }

    /// Says in the help what holds if it is not given. The algorithm itself must see to that.
    pub fn default_help(self, words: &'static str) -> Self {
        Self { default_help: Some(words), ..self }
    }

    /// Refuses it without another option.
    pub fn requires(self, other: &'static str) -> Self {
        Self { requires: Some(other), ..self }
    }

    /// Refuses it beside another option.
    pub fn conflicts_with(self, other: &'static str) -> Self {
        Self { conflicts_with: Some(other), ..self }
    }
}
