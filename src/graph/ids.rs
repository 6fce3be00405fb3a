//! Between the user's vertex ids and a matrix's rows.

use crate::Result;
use crate::backend::cpu::zeroed;
use std::fmt;
use std::sync::Arc;

/// A vertex as its file or its user names it: a number or a label. It converts from `u64` and from
/// strings. It converts from no other integer, so that any literal serves as an id.
///
/// A graph's ids are all of one kind, and either kind finds a vertex that is spelt alike. Numbers
/// ascend by value, and labels by their bytes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId(Name);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Name {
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

/// All ids in ascending order. An id's place in that order is its position.
#[derive(Clone)]
pub enum SortedIds {
    Consecutive { first: u64, count: usize },
    Listed(Vec<u64>),
    Labels(Vec<Arc<str>>),
}

impl SortedIds {
    /// From ids that ascend strictly.
    pub fn of(mut ids: Vec<u64>) -> Self {
        match ids[..] {
            [first, .., last] if last - first == ids.len() as u64 - 1 => {
                Self::Consecutive { first, count: ids.len() }
            }
            _ => {
                ids.shrink_to_fit();
                Self::Listed(ids)
            }
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Consecutive { count, .. } => *count,
            Self::Listed(ids) => ids.len(),
            Self::Labels(labels) => labels.len(),
        }
    }

    pub fn kind(&self) -> IdKind {
        if matches!(self, Self::Labels(_)) { IdKind::Text } else { IdKind::Numbers }
    }

    pub fn at(&self, position: usize) -> VertexId {
        VertexId(match self {
            Self::Consecutive { first, .. } => Name::Number(first + position as u64),
            Self::Listed(ids) => Name::Number(ids[position]),
            Self::Labels(labels) => Name::Label(labels[position].clone()),
        })
    }

    pub fn position(&self, id: &VertexId) -> Option<usize> {
        let number = || id.as_number().or_else(|| id.as_text()?.parse().ok());
        match self {
            Self::Consecutive { first, count } => {
                usize::try_from(number()?.checked_sub(*first)?).ok().filter(|at| at < count)
            }
            Self::Listed(ids) => ids.binary_search(&number()?).ok(),
            Self::Labels(labels) => {
                let wanted = id.to_string();
                labels.binary_search_by(|label| (**label).cmp(&wanted)).ok()
            }
        }
    }
}

/// An order of the rows other than that of the ids.
pub struct Renumbering {
    pub row_of: Vec<u32>,
    pub position_of: Vec<u32>,
}

impl Renumbering {
    /// From each position's row, unless some row has no position.
    pub fn of(row_of: Vec<u32>) -> Option<Self> {
        let mut position_of = vec![u32::MAX; row_of.len()];
        for (&row, position) in row_of.iter().zip(0..) {
            *position_of.get_mut(row as usize)? = position;
        }
        (!position_of.contains(&u32::MAX)).then_some(Self { row_of, position_of })
    }

    /// Puts a skewed graph's hubs first, so that the values read most often share cache lines.
    /// Degrees within a factor of two keep their order, and with it whatever locality they had.
    pub fn hubs_first(degrees: &[u32]) -> Result<Option<Self>> {
        const SKEW: u64 = 32;
        let wide = || degrees.iter().copied().map(u64::from);
        let mean = wide().sum::<u64>().div_ceil(degrees.len().max(1) as u64);
        if wide().all(|degree| degree <= mean * SKEW) {
            return Ok(None);
        }
        let class = |degree: u32| degree.leading_zeros() as usize;
        let mut next_row = [0; 34];
        degrees.iter().for_each(|&degree| next_row[class(degree) + 1] += 1);
        crate::backend::cpu::accumulate_in_place(&mut next_row);
        let (mut row_of, mut position_of) =
            (zeroed("vertices", degrees.len())?, zeroed("vertices", degrees.len())?);
        for (position, &degree) in degrees.iter().enumerate() {
            let row = &mut next_row[class(degree)];
            (row_of[position], position_of[*row as usize]) = (*row, position as u32);
            *row += 1;
        }
        Ok(Some(Self { row_of, position_of }))
    }
}

pub struct Ids {
    pub sorted: SortedIds,
    pub renumbering: Option<Renumbering>,
}

impl Ids {
    pub fn row_at(&self, position: usize) -> u32 {
        self.renumbering.as_ref().map_or(position as u32, |order| order.row_of[position])
    }

    pub fn row(&self, id: &VertexId) -> Option<u32> {
        self.sorted.position(id).map(|position| self.row_at(position))
    }

    pub fn position(&self, row: u32) -> usize {
        self.renumbering.as_ref().map_or(row, |order| order.position_of[row as usize]) as usize
    }

    pub fn id(&self, row: u32) -> VertexId {
        self.sorted.at(self.position(row))
    }

    /// The rows, by ascending id.
    pub fn ascending(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.sorted.count()).map(|position| self.row_at(position))
    }
}

/// What a graph's ids are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IdKind {
    /// Whole numbers from 0 to 2^64 - 1.
    Numbers,
    /// Labels, which are equal only if they are spelt alike.
    Text,
}
