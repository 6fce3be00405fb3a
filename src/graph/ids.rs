//! Between the user's vertex ids and a matrix's rows.

use crate::Result;
use crate::base::vertex_id::{Name, Side, VertexId};
use crate::host::memory::zeroed;
use std::borrow::Cow;
use std::sync::Arc;

/// All ids in ascending order. An id's place in that order is its position.
#[derive(Clone)]
pub enum SortedIds {
    Consecutive {
        first: u64,
        count: usize,
    },
    Listed(Vec<u64>),
    Labels(Vec<Arc<str>>),
    /// A bipartite graph's sources, and then its targets. Both are of one kind, and neither has sides.
    Sides(Box<[SortedIds; 2]>),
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
            Self::Sides(sides) => sides[0].count() + sides[1].count(),
        }
    }

    pub fn kind(&self) -> IdKind {
        match self {
            Self::Labels(_) => IdKind::Text,
            Self::Sides(sides) => sides[0].kind(),
            _ => IdKind::Numbers,
        }
    }

    /// A position's side if there are sides, the ids without sides that it is among, and its place there.
    pub fn locate(&self, position: usize) -> (Option<Side>, &Self, usize) {
        let Self::Sides(sides) = self else { return (None, self, position) };
        match position.checked_sub(sides[0].count()) {
            None => (Some(Side::Source), &sides[0], position),
            Some(place) => (Some(Side::Target), &sides[1], place),
        }
    }

    /// The id at a position, if it is a label.
    pub fn label_at(&self, position: usize) -> Option<&str> {
        let (_, Self::Labels(labels), place) = self.locate(position) else { return None };
        Some(&labels[place])
    }

    pub fn at(&self, position: usize) -> VertexId {
        VertexId(match self {
            Self::Consecutive { first, .. } => Name::Number(first + position as u64),
            Self::Listed(ids) => Name::Number(ids[position]),
            Self::Labels(labels) => Name::Label(labels[position].clone()),
            Self::Sides(_) => {
                let (side, ids, place) = self.locate(position);
                Name::Sided(side.expect("there are sides"), ids.at(place).into())
            }
        })
    }

    /// Other ids of the same kind as these, which ascend strictly.
    pub fn alike(&self, ids: &[VertexId]) -> Self {
        let label = |id: &VertexId| match &id.without_side().0 {
            Name::Label(label) => Some(label.clone()),
            _ => None,
        };
        match self {
            Self::Labels(_) => Self::Labels(ids.iter().filter_map(label).collect()),
            Self::Sides(sides) => {
                let (sources, targets) =
                    ids.split_at(ids.partition_point(|id| id.side() == Some(Side::Source)));
                Self::Sides([sides[0].alike(sources), sides[1].alike(targets)].into())
            }
            _ => Self::of(ids.iter().filter_map(VertexId::as_number).collect()),
        }
    }

    /// The ids at the positions that are kept, and the new position of each of those.
    pub fn keeping(&self, keeps: impl Fn(usize) -> bool) -> (Self, Vec<u32>) {
        let mut kept = Vec::new();
        let mut new_positions = Vec::with_capacity(self.count());
        for position in 0..self.count() {
            new_positions.push(kept.len() as u32);
            if keeps(position) {
                kept.push(self.at(position));
            }
        }
        (self.alike(&kept), new_positions)
    }

    /// An id as it would be spelt among these, if it can be one of them.
    pub fn spelling_of(&self, id: &VertexId) -> Option<VertexId> {
        match (self, &id.0) {
            (Self::Sides(sides), _) => {
                let (side, id) = side_of(id)?;
                Some(sides[0].spelling_of(&id)?.on(side))
            }
            (_, Name::Sided(..)) => None,
            (Self::Labels(_), _) => Some(id.to_string().into()),
            (_, Name::Label(label)) => label.parse::<u64>().ok().map(VertexId::from),
            _ => Some(id.clone()),
        }
    }

    /// An id without a side finds a vertex that only one side has.
    pub fn position(&self, id: &VertexId) -> Option<usize> {
        let number = || id.as_number().or_else(|| id.as_text()?.parse().ok());
        match self {
            Self::Sides(sides) => {
                let on = |side, id: &VertexId| match side {
                    Side::Source => sides[0].position(id),
                    Side::Target => Some(sides[0].count() + sides[1].position(id)?),
                };
                let by_side = side_of(id).and_then(|(side, id)| on(side, &id));
                by_side.or_else(|| on(Side::Source, id).xor(on(Side::Target, id)))
            }
            _ if id.side().is_some() => None,
            Self::Consecutive { first, count } => {
                usize::try_from(number()?.checked_sub(*first)?).ok().filter(|at| at < count)
            }
            Self::Listed(ids) => ids.binary_search(&number()?).ok(),
            Self::Labels(labels) => {
                let wanted = id.as_text().map_or_else(|| id.to_string().into(), Cow::Borrowed);
                labels.binary_search_by(|label| (**label).cmp(&wanted)).ok()
            }
        }
    }
}

/// The side that an id has or that its text names, and the rest of it.
fn side_of(id: &VertexId) -> Option<(Side, VertexId)> {
    if let Some(side) = id.side() {
        return Some((side, id.without_side().clone()));
    }
    let (name, rest) = id.as_text()?.split_once(':')?;
    let side = [Side::Source, Side::Target].into_iter().find(|side| side.name() == name)?;
    Some((side, rest.into()))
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

    /// With some new ids, which ascend and are of the kind of `model`. They get the rows after the last.
    pub fn with_more(&self, model: &SortedIds, new: &[VertexId]) -> Self {
        let old = (0..self.sorted.count()).map(|at| (self.sorted.at(at), self.row_at(at)));
        let mut all: Vec<_> =
            old.chain(new.iter().cloned().zip(self.sorted.count() as u32..)).collect();
        // A stable sort finds the two ascending runs, and only merges them.
        all.sort();
        let (ids, row_of): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let sorted = model.alike(&ids);
        Self {
            sorted,
            renumbering: if row_of.is_sorted() { None } else { Renumbering::of(row_of) },
        }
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
