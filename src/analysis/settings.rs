//! The options of one run of an algorithm, by name.

use super::parameter::{Parameter, ParameterKind};
use super::value::Value;
use crate::{Device, Error, Graph, Result, VertexId};
use std::collections::HashSet;

/// The device and the options for one [`run`](super::run) of an algorithm.
///
/// An algorithm gets them only once they fit its [`Parameter`]s, so it need not check their kinds.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Settings {
    pub(super) device: Device,
    is_summary_only: bool,
    top: Option<usize>,
    values: Vec<(String, Value)>,
}

impl Settings {
    /// Chooses where to compute. A `&Context` will do.
    pub fn device(self, device: impl Into<Device>) -> Self {
        Self { device: device.into(), ..self }
    }

    /// Lets the algorithm leave out the table's rows, if that saves work.
    pub fn summary_only(self) -> Self {
        Self { is_summary_only: true, ..self }
    }

    /// Says how many of the greatest values are wanted. An algorithm that makes many rankings keeps
    /// only that many of each.
    pub fn top(self, count: usize) -> Self {
        Self { top: Some(count), ..self }
    }

    /// Sets an option. [`Value::Absent`] takes it back.
    pub fn set(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.retain(|(known, _)| known != name);
        match value.into() {
            Value::Absent => {}
            value => self.values.push((name.into(), value)),
        }
        self
    }

    /// Sets the options that a text lists, such as `resolution=2,weighted`. A flag needs no value, and
    /// an option that takes several vertices may be repeated.
    ///
    /// # Errors
    /// An option is not among the parameters, takes a file, or has no value of its kind.
    pub fn with_text(mut self, parameters: &[Parameter], text: &str) -> Result<Self> {
        for item in text.split(',').filter(|item| !item.is_empty()) {
            let (name, text) =
                item.split_once('=').map_or((item, None), |(name, text)| (name, Some(text)));
            let parameter = named(parameters, name)?;
            let refuse = |cause: &str| Err(Error::invalid(parameter.name, cause));
            let value = match (parameter.kind, text) {
                (ParameterKind::VertexFile | ParameterKind::PairFile, _) => {
                    return refuse("a file cannot be given here");
                }
                (ParameterKind::Flag | ParameterKind::ExtraColumn, None) => true.into(),
                (_, None) => {
                    return refuse(&format!(
                        "it needs a value, as in {name}={}",
                        parameter.placeholder
                    ));
                }
                (ParameterKind::Vertices, Some(id)) => {
                    [self.vertices(name), &[id.into()]].concat().into()
                }
                _ if *self.get(name) != Value::Absent => return refuse("it is given twice"),
                (ParameterKind::Vertex, Some(id)) => Value::Vertex(id.into()),
                (ParameterKind::Choice(_), Some(word)) => word.into(),
                // Whether it is of the right kind is checked with all other settings.
                (_, Some(text)) => (text.parse().map(Value::Integer).ok())
                    .or(text.parse().map(Value::Real).ok())
                    .or(text.parse().map(Value::Flag).ok())
                    .unwrap_or_else(|| text.into()),
            };
            self = self.set(name, value);
        }
        Ok(self)
    }

    /// Whether the table must have its rows.
    pub fn wants_rows(&self) -> bool {
        !self.is_summary_only
    }

    /// How many of the greatest values are wanted, if that was said.
    pub fn wanted_top(&self) -> Option<usize> {
        self.top
    }

    /// Whether an option is given, and is not a flag that is off.
    pub fn has(&self, name: &str) -> bool {
        !matches!(self.get(name), Value::Absent | Value::Flag(false))
    }

    /// An option of any kind.
    pub fn get(&self, name: &str) -> &Value {
        let found = self.values.iter().find(|(known, _)| known == name);
        found.map_or(&Value::Absent, |(_, value)| value)
    }

    /// Whether a flag is on.
    pub fn flag(&self, name: &str) -> bool {
        *self.get(name) == Value::Flag(true)
    }

    /// A count or a seed, if it is given.
    pub fn integer<I: TryFrom<i128>>(&self, name: &str) -> Option<I> {
        let Value::Integer(integer) = *self.get(name) else { return None };
        integer.try_into().ok()
    }

    /// A number as a real, if it is given.
    pub fn real(&self, name: &str) -> Option<f64> {
        match *self.get(name) {
            Value::Integer(integer) => Some(integer as f64),
            Value::Real(real) => Some(real),
            _ => None,
        }
    }

    /// A choice, if it is given.
    pub fn choice(&self, name: &str) -> Option<&str> {
        let Value::Text(word) = self.get(name) else { return None };
        Some(word)
    }

    /// The vertex or the vertices of an option. An algorithm gets each once, as the graph spells it.
    pub fn vertices(&self, name: &str) -> &[VertexId] {
        match self.get(name) {
            Value::Vertex(id) => std::slice::from_ref(id),
            Value::Vertices(ids) => ids,
            _ => &[],
        }
    }

    /// The pairs of an option, as they were given.
    pub fn pairs(&self, name: &str) -> &[(VertexId, VertexId)] {
        let Value::Pairs(pairs) = self.get(name) else { return &[] };
        pairs
    }

    pub(super) fn check_against(&self, parameters: &[Parameter]) -> Result<()> {
        let is_given = |name: &&str| self.has(name);
        for (name, value) in &self.values {
            let parameter = named(parameters, name)?;
            let refuse = |cause| Err(Error::invalid(parameter.name, cause));
            if let Some(wanted) = parameter.kind.objection_to(value) {
                return refuse(format!("{value} is not {wanted}"));
            }
            if !is_given(&parameter.name) {
                continue;
            }
            if let Some(other) = parameter.requires.filter(|other| !is_given(other)) {
                return refuse(format!("it needs {other} too"));
            }
            if let Some(other) = parameter.conflicts_with.filter(is_given) {
                return refuse(format!("it cannot be given with {other}"));
            }
        }
        Ok(())
    }

    /// With each vertex as the graph spells it, and only once.
    pub(super) fn spelled_as_in(mut self, graph: &Graph) -> Result<Self> {
        for (_, value) in &mut self.values {
            match value {
                Value::Vertex(id) => *id = graph.ids.id(graph.row(&*id)?),
                Value::Vertices(ids) => {
                    let mut rows =
                        ids.iter().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
                    let mut seen = HashSet::new();
                    rows.retain(|&row| seen.insert(row));
                    *ids = rows.into_iter().map(|row| graph.ids.id(row)).collect();
                }
                _ => {}
            }
        }
        Ok(self)
    }
}

fn named<'p>(parameters: &'p [Parameter], name: &str) -> Result<&'p Parameter> {
    parameters.iter().find(|parameter| parameter.name == name).ok_or_else(|| {
        let known: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
        Error::invalid("option", format!("{name:?} is not among {known:?}"))
    })
}
