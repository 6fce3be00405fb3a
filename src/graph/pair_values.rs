//! A result for some pairs of vertices, in the user's ids.

use super::ids::Ids;
use super::values::greatest;
use crate::VertexId;
use crate::algebra::Scalar;
use std::fmt;
use std::sync::Arc;

/// What the pairs of a [`PairValues`] stand for, which settles their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PairKind {
    /// Each leads from a source to a target. They come by ascending ids.
    Ordered,
    /// The same, but directions mean nothing. A pair is there once, with the lesser id first.
    Unordered,
    /// Each source's targets come by descending value, and the least id first among equals.
    Ranked,
}

/// A value for some of a graph's edges, or for any other pairs of its vertices, on the host.
#[derive(Clone)]
pub struct PairValues<T> {
    pub(crate) ids: Arc<Ids>,
    /// Each word has the position of the source in its high half, and that of the target.
    pub(crate) pairs: Vec<(u64, T)>,
    pub(crate) kind: PairKind,
}

pub(crate) fn source_of(ends: u64) -> usize {
    (ends >> 32) as usize
}

pub(crate) fn target_of(ends: u64) -> usize {
    ends as u32 as usize
}

impl<T: Scalar> PairValues<T> {
    /// A pair's value; `None` if it has none, or a vertex is not in the graph.
    pub fn get(&self, source: impl Into<VertexId>, target: impl Into<VertexId>) -> Option<T> {
        let mut source = self.ids.sorted.position(&source.into())?;
        let mut target = self.ids.sorted.position(&target.into())?;
        if self.kind == PairKind::Unordered && source > target {
            std::mem::swap(&mut source, &mut target);
        }
        let rest = &self.pairs[self.pairs.partition_point(|pair| source_of(pair.0) < source)..];
        let own = &rest[..rest.partition_point(|pair| source_of(pair.0) == source)];
        let at = match self.kind {
            PairKind::Ranked => own.iter().position(|pair| target_of(pair.0) == target),
            _ => own.binary_search_by_key(&target, |pair| target_of(pair.0)).ok(),
        };
        Some(own[at?].1)
    }

    /// Each source, target and value, in the order of their [`PairKind`].
    pub fn iter(&self) -> impl Iterator<Item = (VertexId, VertexId, T)> + '_ {
        self.pairs.iter().map(|&pair| self.by_id(pair))
    }

    /// The same without the ids.
    pub fn values(&self) -> impl Iterator<Item = T> + '_ {
        self.pairs.iter().map(|&(_, value)| value)
    }

    /// The `count` greatest values with their pairs, the greatest first. Equals keep their order.
    pub fn top(&self, count: usize) -> Vec<(VertexId, VertexId, T)> {
        let best = greatest(self.values().enumerate(), count);
        best.into_iter().map(|(at, _)| self.by_id(self.pairs[at])).collect()
    }

    fn by_id(&self, (ends, value): (u64, T)) -> (VertexId, VertexId, T) {
        (self.ids.sorted.at(source_of(ends)), self.ids.sorted.at(target_of(ends)), value)
    }

    /// The number of pairs.
    pub fn count(&self) -> usize {
        self.pairs.len()
    }
}

/// The same as [`PairValues::iter`].
impl<'a, T: Scalar> IntoIterator for &'a PairValues<T> {
    type Item = (VertexId, VertexId, T);
    type IntoIter = Box<dyn Iterator<Item = Self::Item> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<T: Scalar> fmt::Debug for PairValues<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
