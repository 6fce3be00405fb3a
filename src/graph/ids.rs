//! Between the user's vertex ids and a matrix's rows.

use crate::Result;
use crate::base::vertex_id::{Name, VertexId};
use crate::host::memory::zeroed;
use std::sync::Arc;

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
        crate::host::rows::accumulate_in_place(&mut next_row);
        let mut row_of = zeroed("vertices", degrees.len())?;
        let mut position_of = zeroed("vertices", degrees.len())?;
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
