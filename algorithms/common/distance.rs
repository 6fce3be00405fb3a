//! A sum of weights.

use semira::analysis::{Table, Value};
use semira::{Graph, Result, WeightRange};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;

/// A weight or a sum of weights: exact if the weights are integers, and real otherwise. They
/// compare by value, whatever their kinds.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Distance {
    /// A sum of integer weights.
    Integer(i64),
    /// A sum of real weights.
    Real(f64),
}

impl Distance {
    /// The distance as a real, rounded if it is an integer past 2^53.
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Real(real) => real,
        }
    }
}

impl PartialOrd for Distance {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        // Rounding an integer keeps any order but equality, and an equal real is a whole number.
        let whole = |distance: &Self| match *distance {
            Self::Integer(integer) => i128::from(integer),
            Self::Real(real) => real as i128,
        };
        Some(
            self.to_f64()
                .partial_cmp(&other.to_f64())?
                .then_with(|| whole(self).cmp(&whole(other))),
        )
    }
}

impl PartialEq for Distance {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl fmt::Display for Distance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) => real.fmt(f),
        }
    }
}

impl From<i64> for Distance {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

impl From<f64> for Distance {
    fn from(real: f64) -> Self {
        Self::Real(real)
    }
}

impl From<Distance> for Value {
    fn from(distance: Distance) -> Self {
        match distance {
            Distance::Integer(integer) => integer.into(),
            Distance::Real(real) => real.into(),
        }
    }
}

/// Adds a column of a graph's distances, of integers if its weights are.
pub(crate) fn with_distances(
    table: Table,
    graph: &Graph,
    name: &str,
    distances: impl Iterator<Item = Option<Distance>>,
) -> Result<Table> {
    with_lengths(table, graph, true, name, distances)
}

/// The same, or of numbers of edges unless `weighted`.
pub(crate) fn with_lengths(
    table: Table,
    graph: &Graph,
    weighted: bool,
    name: &str,
    distances: impl Iterator<Item = Option<Distance>>,
) -> Result<Table> {
    let exact = |distance| match distance {
        Distance::Integer(integer) => Some(integer),
        Distance::Real(_) => None,
    };
    match weighted.then(|| graph.weight_range()).transpose()? {
        None | Some(WeightRange::Integer(..)) => {
            table.with_column(name, distances.map(|cell| cell.and_then(exact)))
        }
        Some(_) => table.with_column(name, distances.map(|cell| cell.map(Distance::to_f64))),
    }
}
