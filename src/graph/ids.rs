//! Between the user's vertex ids and a matrix's rows.

use super::SortedIds;
use crate::host::memory::zeroed;
use crate::{Error, Result, VertexId};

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
    /// An id's place in ascending order.
    pub fn position_of(&self, id: VertexId) -> Result<u32> {
        match self.sorted.position(&id) {
            Some(position) => Ok(position as u32),
            None => Err(Error::UnknownVertex { id }),
        }
    }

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

    /// With some new ids, which ascend and are of the kind of `model`. They get the rows after the last.
    pub fn with_more(&self, model: &SortedIds, new: &[VertexId]) -> Self {
        let count = self.sorted.count();
        let sorted = model.alike(new).merged_with(&self.sorted);
        let places = || new.iter().filter_map(|id| sorted.position(id));
        if self.renumbering.is_none() && places().all(|position| position >= count) {
            return Self { sorted, renumbering: None };
        }
        let mut old_rows = self.ascending();
        let mut row_of = Vec::with_capacity(sorted.count());
        for (position, row) in places().zip(count as u32..) {
            row_of.extend(old_rows.by_ref().take(position - row_of.len()));
            row_of.push(row);
        }
        row_of.extend(old_rows);
        Self { sorted, renumbering: Renumbering::of(row_of) }
    }

    /// The rows, by ascending id.
    pub fn ascending(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.sorted.count()).map(|position| self.row_at(position))
    }
}
