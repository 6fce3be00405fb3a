//! What is known of each vertex's eccentricity, and the searches that narrow it.

use super::common::lengths::Lengths;
use super::common::many_searches::{in_parts, search_by_words};
use super::condensed;
use semira::algebra::{Max, Scalar, Var, constant, op, semiring};
use semira::analysis::Task;
use semira::{Elementwise, Result, Trees, Vector};

/// With 2, eleven graphs took a fifth more searches in all.
const PIVOTS_PER_CENTRE: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Diameter,
    Eccentricities,
}

pub struct Bounds<T> {
    pub lower: Vector<T>,
    /// For the diameter, it need hold only where an eccentricity is above every lower bound.
    upper: Vector<T>,
    goal: Goal,
    forward: Lengths<T>,
    /// None if it is the same.
    backward: Option<Lengths<T>>,
    components: Trees,
    degrees: Vector<u32>,
}

impl<T: Scalar> Bounds<T> {
    pub fn new(forward: Lengths<T>, goal: Goal) -> Result<Self> {
        let (context, n) = (forward.pattern.context(), forward.pattern.rows());
        let mut components = Trees::new(&context, n)?;
        components.join(&forward.pattern)?;
        let degrees = forward.pattern.row_lengths()?;
        Ok(Self {
            lower: Vector::full(&context, n, T::ZERO)?,
            upper: degrees.map(|degree| degree.eq(0).select(T::ZERO, T::GREATEST)).to_vector()?,
            goal,
            backward: (!forward.is_symmetric()?).then(|| forward.reversed()).transpose()?,
            forward,
            components,
            degrees,
        })
    }

    /// Searches from a pivot in each component, up to `count` times. Says whether the goal is met.
    pub fn narrow_by_pivots(&mut self, count: usize) -> Result<bool> {
        let mut from_centre = None;
        for number in 0..count {
            let mut open = self.open_rows()?;
            if let Some(distances) = &from_centre {
                self.narrow_to_open_ends(distances, &open)?;
                open = self.open_rows()?;
            }
            if open.is_empty()? {
                return Ok(true);
            }
            // A central pivot lowers the upper bounds, and a remote one raises the lower.
            let is_central = number % PIVOTS_PER_CENTRE == 0;
            let pivots =
                if is_central { self.central_pivots(&open)? } else { self.best_rows(&open)? };
            let distances = self.narrow_by(&pivots)?;
            if is_central && self.goal == Goal::Diameter && self.backward.is_none() {
                from_centre = Some(distances);
            }
        }
        Ok(false)
    }

    /// A pivot bounds only the rows on a cycle with it, which leaves a long chain of small cycles open.
    /// This bounds them all. Says whether the goal is then met, after a few more pivots.
    pub fn narrow_by_strong_components(&mut self) -> Result<bool> {
        const PIVOTS_AFTERWARDS: usize = 8;

        if self.backward.is_none() {
            return Ok(false);
        }
        self.upper.accumulate(op::min).assign(&condensed::upper_bounds(&self.forward.values)?)?;
        self.narrow_by_pivots(PIVOTS_AFTERWARDS)
    }

    /// The upper bounds of the rows that still matter to the goal.
    fn open_rows(&self) -> Result<Vector<T>> {
        let enough = if self.goal == Goal::Diameter { self.lower.reduce(Max)? } else { T::ZERO };
        let is_open = self.upper.intersect(&self.lower, |upper, lower| upper.gt(lower.max(enough)));
        is_open.select(op::identity).intersect(&self.upper, op::second).to_vector()
    }

    /// Without directions, both ends of a path that is longer than any known are open. So only the
    /// distances to open rows need be bounded.
    fn narrow_to_open_ends(&mut self, from_centre: &Vector<T>, open: &Vector<T>) -> Result<()> {
        let of_open = open.intersect(from_centre, op::second);
        let farthest = self.components.reduce(Max, of_open)?;
        let through_centre = of_open
            .intersect(self.components.roots().look_up(&farthest), |a, b| a.saturating_add(b));
        self.upper.accumulate(op::min).assign(through_centre)
    }

    /// The best centre may well be a row that is no longer open.
    fn central_pivots(&self, open: &Vector<T>) -> Result<Vec<u32>> {
        let greatest = self.lower.reduce(Max)?;
        let unfinished = self.components.reduce(Max, open)?;
        let is_new = self
            .components
            .roots()
            .look_up(&unfinished)
            .intersect(self.upper.intersect(&self.lower, op::gt), op::second);
        let merits = is_new
            .select(op::identity)
            .intersect(&self.lower, |_, lower| constant(greatest) - lower);
        self.best_rows(&merits.to_vector()?)
    }

    /// In each component, the row of the greatest merit, and of the greatest degree among those.
    fn best_rows(&self, merits: &Vector<T>) -> Result<Vec<u32>> {
        let best = self.components.reduce(Max, merits)?;
        let among_best =
            merits.intersect(self.components.roots().look_up(&best), op::eq).select(op::identity);
        let ranks = among_best
            .intersect(&self.degrees, op::second)
            .map_indexed(|degree, row| degree.cast::<u64>() << 32 | row.cast::<u64>());
        let chosen = self.components.reduce(Max, ranks)?.to_row()?.entries()?;
        Ok(chosen.into_iter().map(|(_, _, rank)| rank as u32).collect())
    }

    /// Returns the distances from the pivots.
    fn narrow_by(&mut self, pivots: &[u32]) -> Result<Vector<T>> {
        let from_pivot = self.forward.distances(pivots)?;
        let against =
            self.backward.as_ref().map(|backward| backward.distances(pivots)).transpose()?;
        let to_pivot = against.as_ref().unwrap_or(&from_pivot);
        let farthest = self.components.reduce(Max, &from_pivot)?;
        // Only a vertex on a cycle with the pivot reaches just what that does.
        let of_pivot = self.components.roots().look_up(&farthest);
        let of_pivot = of_pivot
            .intersect(&from_pivot, op::first)
            .intersect(to_pivot, op::first)
            .to_vector()?;
        self.upper
            .accumulate(op::min)
            .assign(of_pivot.intersect(to_pivot, |a, b| a.saturating_add(b)))?;
        self.lower
            .accumulate(op::max)
            .assign(to_pivot.union(of_pivot.intersect(&from_pivot, op::minus), op::max))?;
        if self.backward.is_some() {
            // The farthest vertex lies beyond some neighbour.
            let beyond =
                semiring(Max, |length: Var<T, 0>, upper: Var<T, 1>| length.saturating_add(upper));
            let upper = self.upper.copy()?;
            self.upper.accumulate(op::min).mxv(beyond, &self.forward.values, &upper)?;
        }
        Ok(from_pivot)
    }

    fn by_words(&self) -> Result<bool> {
        Ok(self.forward.suits_words(self.lower.reduce(Max)?))
    }

    /// How many rows still matter to the goal.
    pub fn open_count(&self) -> Result<usize> {
        Ok(self.open_rows()?.count()? as usize)
    }

    /// How many plain searches should follow some pivots that took the open rows from `before` to `after`.
    pub fn searches_after(&self, pivots: usize, [before, after]: [usize; 2]) -> Result<usize> {
        const BY_WORDS: usize = 64;
        const ONE_BY_ONE: usize = 4;
        // A pivot takes about as long as this many searches, each of which would close a row.
        const SEARCHES_IN_A_PIVOT: usize = 8;
        // On a directed chain of cycles, this takes less than half the time.
        const AFTER_POOR_PIVOTS: usize = 256;

        // The last few rows may take many pivots too, but far fewer than searches from every row.
        let are_poor = after > self.lower.dimension() / 2
            && before.saturating_sub(after) < pivots.saturating_mul(SEARCHES_IN_A_PIVOT);
        let each = match self.by_words()? {
            true => BY_WORDS,
            false if are_poor => AFTER_POOR_PIVOTS,
            false => ONE_BY_ONE,
        };
        Ok(pivots.saturating_mul(each))
    }

    /// Once every row has been a target, the lower bounds are exact.
    pub fn raise_by_distances_to(&mut self, targets: &[Vec<u32>], task: &Task) -> Result<()> {
        let backward = self.backward.as_ref().unwrap_or(&self.forward);
        let by_words = self.by_words()?;
        let jobs: Vec<_> = targets.chunks(if by_words { 64 } else { 1 }).collect();
        let parts = in_parts(&backward.pattern, &jobs, |jobs| {
            let mut lower = self.lower.copy()?;
            for searches in jobs {
                match by_words {
                    true => search_by_words(&backward.pattern, searches, &mut |level, fresh| {
                        lower.accumulate(op::max).assign(fresh.map(|_| level.cast::<T>()))
                    })?,
                    false => {
                        lower.accumulate(op::max).assign(&backward.distances(&searches[0])?)?
                    }
                }
                task.advance(searches.iter().map(Vec::len).sum());
            }
            Ok(lower)
        })?;
        parts.iter().try_for_each(|part| self.lower.accumulate(op::max).assign(part))
    }
}
