//! Searching a matrix by its number of edges or by its weights, with one call for both.

use super::search::start;
use super::weights::{checked_range_from, least_weight};
use semira::algebra::{And, Max, MinPlus, Scalar, op};
use semira::algorithms::bfs_levels;
use semira::{Elementwise, Error, Matrix, Result, Vector};
use std::any::type_name;

/// Up to this many levels, searches share so many of them that 64 at once pay on the CPU.
const MOST_SHARED_LEVELS: f64 = 64.0;

/// Edges whose lengths are not negative.
pub(crate) struct Lengths<T> {
    pub pattern: Matrix<bool>,
    pub values: Matrix<T>,
    /// Whether every length is one.
    pub counts_edges: bool,
    pub least: T,
}

impl<T: Scalar> Lengths<T> {
    pub fn of(matrix: &Matrix<T>) -> Result<Self> {
        Self::with_least(least_weight(matrix)?, matrix)
    }

    /// The same, if the [`least_weight`] is known.
    pub fn with_least(least: T, matrix: &Matrix<T>) -> Result<Self> {
        let (least, greatest) = checked_range_from(least, matrix)?;
        let counts_edges = least == T::ONE && greatest == T::ONE;
        let values = if counts_edges { matrix.with_value(T::ONE)? } else { matrix.clone() };
        Ok(Self { pattern: matrix.with_value(true)?, values, counts_edges, least })
    }

    pub fn reversed(&self) -> Result<Self> {
        Ok(Self { pattern: self.pattern.transpose()?, values: self.values.transpose()?, ..*self })
    }

    /// Whether the lengths are known to be the same both ways.
    pub fn is_symmetric(&self) -> Result<bool> {
        Ok(self.pattern.is_known_symmetric()
            && (self.counts_edges
                || self.values.intersect(&self.values.transpose()?, op::eq)?.reduce(And)?))
    }

    /// The distances from the nearest source.
    pub fn distances(&self, sources: &[u32]) -> Result<Vector<T>> {
        if self.counts_edges {
            return bfs_levels(&self.pattern, sources, None)?.cast().to_vector();
        }
        let (mut distances, mut frontier) = start(&self.values, sources)?;
        distances.fixpoint(&mut frontier).relax(MinPlus, &self.values)?;
        without_overflow(distances.reduce(Max)?)?;
        Ok(distances)
    }

    /// Whether [`search_by_words`](super::many_searches::search_by_words) is the faster way, given
    /// a typical search's greatest distance. A device is too idle in a single search for any other.
    pub fn suits_words(&self, depth: T) -> bool {
        self.counts_edges
            && (depth.cast::<f64>() <= MOST_SHARED_LEVELS || !self.pattern.context().is_cpu())
    }
}

/// Sums saturate, so an overflow shows as the greatest value of the type.
pub(crate) fn without_overflow<T: Scalar>(distance: T) -> Result<T> {
    match distance == T::GREATEST {
        true => Err(Error::DistanceOverflow { scalar: type_name::<T>() }),
        false => Ok(distance),
    }
}
