//! Between the user's vertex ids and a matrix's rows.

use crate::Result;
use crate::backend::check_len;
use crate::backend::cpu::zeroed;
use rayon::prelude::*;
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
    /// The ids that occur in `edges` or in `others`, and the edges by position.
    pub fn of(edges: &[[u64; 2]], others: &[u64]) -> Result<(Self, Vec<[u32; 2]>)> {
        let all = || edges.as_flattened().iter().chain(others).copied();
        let greatest = all().max().unwrap_or(0);
        // A table by id is fastest, but memory may follow only the size of the input.
        if greatest / 4 < (edges.len() + others.len()) as u64 {
            let mut positions = zeroed::<u32>("vertices", greatest as usize + 1)?;
            all().for_each(|id| positions[id as usize] = 1);
            let ids: Vec<u64> = (0..=greatest).filter(|&id| positions[id as usize] != 0).collect();
            check_len("vertices", ids.len())?;
            ids.iter().zip(0..).for_each(|(&id, position)| positions[id as usize] = position);
            let ends = edges.par_iter().map(|edge| edge.map(|id| positions[id as usize])).collect();
            return Ok((Self::Listed(ids), ends));
        }
        let mut ids: Vec<u64> = all().collect();
        ids.par_sort_unstable();
        ids.dedup();
        ids.shrink_to_fit();
        check_len("vertices", ids.len())?;
        let position = |id| ids.partition_point(|&other| other < id) as u32;
        let ends = edges.par_iter().map(|edge| edge.map(position)).collect();
        Ok((Self::Listed(ids), ends))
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
    pub fn hubs_first(degrees: &[u64]) -> Result<Option<Self>> {
        const SKEW: u64 = 32;
        let mean = degrees.iter().sum::<u64>().div_ceil(degrees.len().max(1) as u64);
        if degrees.iter().all(|&degree| degree <= mean * SKEW) {
            return Ok(None);
        }
        let class = |degree: u64| degree.leading_zeros() as usize;
        let mut next_row = [0; 66];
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
