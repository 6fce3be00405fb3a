//! A graph's ids in ascending order.

use crate::base::vertex_id::{Name, Side, VertexId};
use std::borrow::Cow;
use std::sync::Arc;

/// All ids in ascending order. An id's place in that order is its position.
#[derive(Clone, PartialEq)]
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
    pub(super) fn alike(&self, ids: &[VertexId]) -> Self {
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

    /// These and some others of their kind, or none.
    pub(super) fn merged_with(self, others: &Self) -> Self {
        /// A stable sort finds the two ascending runs, and only merges them.
        fn merged<T: Ord>(
            first: impl Iterator<Item = T>,
            second: impl Iterator<Item = T>,
        ) -> Vec<T> {
            let mut all: Vec<T> = first.chain(second).collect();
            all.sort();
            all
        }
        match (self, others) {
            (own, _) if others.count() == 0 => own,
            (Self::Sides(own), Self::Sides(others)) => {
                let [sources, targets] = *own;
                Self::Sides(
                    [sources.merged_with(&others[0]), targets.merged_with(&others[1])].into(),
                )
            }
            (Self::Labels(own), Self::Labels(others)) => {
                Self::Labels(merged(others.iter().cloned(), own.into_iter()))
            }
            (own, _) => Self::of(merged(others.numbers(), own.numbers())),
        }
    }

    /// Those of the ids that are numbers without a side.
    pub fn numbers(&self) -> impl Iterator<Item = u64> {
        let (first, count, listed) = match self {
            &Self::Consecutive { first, count } => (first, count, &[][..]),
            Self::Listed(ids) => (0, 0, &ids[..]),
            _ => (0, 0, &[][..]),
        };
        (0..count as u64).map(move |offset| first + offset).chain(listed.iter().copied())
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
