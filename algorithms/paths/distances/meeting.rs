//! One pair's search from both ends.

use super::common::lengths::{Lengths, without_overflow};
use semira::algebra::{Min, MinPlus, Or, Scalar, op};
use semira::{Elementwise, Result, Vector};

pub struct Meeting<'a, T> {
    ends: [End<'a, T>; 2],
}

/// What is known around one end.
struct End<'a, T> {
    edges: &'a Lengths<T>,
    /// If every length is one: the distances so far, and the farthest rows among them.
    levels: Vector<u32>,
    frontier: Vector<u32>,
    /// Otherwise: the distances within a radius, and the best offers to the rows next to those.
    within: Vector<T>,
    fringe: Vector<T>,
}

impl<'a, T: Scalar> Meeting<'a, T> {
    pub fn new(forward: &'a Lengths<T>, backward: &'a Lengths<T>) -> Result<Self> {
        let (context, n) = (forward.pattern.context(), forward.pattern.rows());
        let end = |edges| -> Result<_> {
            Ok(End {
                edges,
                levels: Vector::new(&context, n)?,
                frontier: Vector::new(&context, n)?,
                within: Vector::new(&context, n)?,
                fringe: Vector::new(&context, n)?,
            })
        };
        Ok(Self { ends: [end(forward)?, end(backward)?] })
    }

    pub fn distance(&mut self, source: u32, target: u32) -> Result<Option<T>> {
        match self.ends[0].edges.counts_edges {
            true => Ok(self.count_edges([source, target])?.map(Scalar::cast)),
            false => self.sum_lengths([source, target]),
        }
    }

    fn count_edges(&mut self, rows: [u32; 2]) -> Result<Option<u32>> {
        for (end, row) in self.ends.iter_mut().zip(rows) {
            end.frontier.clear()?;
            end.frontier.set(row, 0)?;
            end.levels.assign(&end.frontier)?;
        }
        let mut radii = [0; 2];
        let mut sizes = [1; 2];
        loop {
            let [from, to] = &self.ends;
            let shortest = from.levels.intersect(&to.levels, op::plus).reduce(Min)?;
            if shortest < u32::MAX {
                return Ok(Some(shortest));
            }
            let side = usize::from(sizes[1] < sizes[0]);
            if sizes[side] == 0 {
                return Ok(None);
            }
            // A long search takes several levels between two looks, and so goes a quarter too far.
            let steps = 1 + radii[side] / 4;
            let End { edges, levels, frontier, .. } = &mut self.ends[side];
            levels
                .fixpoint(frontier)
                .max_rounds(steps.into())
                .visit_numbering(radii[side], &edges.pattern)?;
            radii[side] += steps;
            levels.masked(frontier.structure()).fill(radii[side])?;
            sizes[side] = frontier.count()?;
        }
    }

    /// A path of up to twice the radius leaves the source's ball by an edge into the target's.
    fn sum_lengths(&mut self, rows: [u32; 2]) -> Result<Option<T>> {
        // The balls then cover about twice as much of a plane as before.
        const GROWTH: f64 = 1.5;

        for (end, row) in self.ends.iter_mut().zip(rows) {
            end.within.clear()?;
            end.fringe.clear()?;
            end.fringe.set(row, T::ZERO)?;
        }
        let mut radius = T::ZERO;
        loop {
            for End { edges, within, fringe, .. } in &mut self.ends {
                let mut frontier = fringe.select(|offer| offer.le(radius)).to_vector()?;
                within.fixpoint(&mut frontier).relax_within(radius, MinPlus, &edges.values)?;
                fringe.masked(!within.structure()).replace().vxm(MinPlus, within, &edges.values)?;
            }
            let [from, to] = &self.ends;
            let paths = from
                .within
                .union(&from.fringe, op::first)
                .intersect(&to.within, |a, b| a.saturating_add(b));
            let shortest = paths.reduce(Min)?;
            let has_met = shortest < T::GREATEST || paths.map(|_| true).reduce(Or)?;
            let is_closed = from.fringe.is_empty()? || to.fringe.is_empty()?;
            if is_closed || has_met && shortest.cast::<f64>() < 2.0 * radius.cast::<f64>() {
                return has_met.then(|| without_overflow(shortest)).transpose();
            }
            let grown = (GROWTH * radius.cast::<f64>()).cast::<T>();
            let nearest_outside = from.fringe.union(&to.fringe, op::min).reduce(Min)?;
            radius = if grown > nearest_outside { grown } else { nearest_outside };
        }
    }
}
