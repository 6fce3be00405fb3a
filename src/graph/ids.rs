//! Between the user's vertex ids and a matrix's rows.

use crate::Result;
use crate::backend::cpu::zeroed;
use std::fmt;

/// A vertex as its file or its user names it. It converts to and from `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId(u64);

impl From<u64> for VertexId {
    fn from(id: u64) -> Self {
        Self(id)
    }
}

impl From<VertexId> for u64 {
    fn from(id: VertexId) -> Self {
        id.0
    }
}

impl fmt::Display for VertexId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// All ids in ascending order. An id's place in that order is its position.
pub enum SortedIds {
    Consecutive { first: u64, count: usize },
    Listed(Vec<u64>),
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
        }
    }

    fn at(&self, position: usize) -> VertexId {
        VertexId(match self {
            Self::Consecutive { first, .. } => first + position as u64,
            Self::Listed(ids) => ids[position],
        })
    }

    fn position(&self, VertexId(id): VertexId) -> Option<usize> {
        match self {
            Self::Consecutive { first, count } => {
                usize::try_from(id.checked_sub(*first)?).ok().filter(|position| position < count)
            }
            Self::Listed(ids) => ids.binary_search(&id).ok(),
        }
    }
}

/// An order of the rows other than that of the ids.
pub struct Renumbering {
    pub row_of: Vec<u32>,
    position_of: Vec<u32>,
}

impl Renumbering {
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
    fn row_at(&self, position: usize) -> u32 {
        self.renumbering.as_ref().map_or(position as u32, |order| order.row_of[position])
    }

    pub fn row(&self, id: VertexId) -> Option<u32> {
        self.sorted.position(id).map(|position| self.row_at(position))
    }

    pub fn position(&self, row: u32) -> usize {
        self.renumbering.as_ref().map_or(row, |order| order.position_of[row as usize]) as usize
    }

    pub fn id(&self, row: u32) -> VertexId {
        self.sorted.at(self.position(row))
    }

    /// Each id with its row.
    pub fn ascending(&self) -> impl Iterator<Item = (VertexId, u32)> + '_ {
        (0..self.sorted.count()).map(|position| (self.sorted.at(position), self.row_at(position)))
    }
}
