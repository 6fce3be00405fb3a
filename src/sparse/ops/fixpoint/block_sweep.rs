//! Keeping track of the frontier while a relaxation takes one block after another.

use crate::algebra::{Scalar, op};
use crate::backend::seam::{Support, VectorData};
use crate::sparse::blocks::Spread;
use crate::{Elementwise, Result, Vector};
use std::ops::Range;

pub(super) struct BlockSweep<'a, T> {
    out: &'a mut Vector<T>,
    /// Only its structure is kept up.
    frontier: &'a mut Vector<T>,
    /// The result as it was after the last block, once one is taken.
    known: Option<Vector<T>>,
    /// With the result as all processes had it at the start.
    shared: Option<(&'a Spread, Vector<T>)>,
}

type Relax<'a, T, R> = &'a mut dyn FnMut(&mut VectorData<T>, &mut Support) -> Result<R>;

/// The entries inside some rows, or else those outside.
fn part<T: Scalar>(vector: &Vector<T>, rows: &Range<usize>, is_inside: bool) -> Result<Vector<T>> {
    let (start, end) = (rows.start as u32, rows.end as u32);
    vector.select_indexed(|_, row| (row.ge(start) & row.lt(end)).eq(is_inside)).to_vector()
}

/// Brings `old` up to date, and gives the entries that changed.
fn update<T: Scalar>(old: &mut Vector<T>, new: &Vector<T>) -> Result<Vector<T>> {
    let mut changed = Vector::new(&new.context(), new.dimension())?;
    old.accumulate(op::second).assign_and_report(new, &mut changed)?;
    Ok(changed)
}

impl<'a, T: Scalar> BlockSweep<'a, T> {
    pub fn start(
        out: &'a mut Vector<T>,
        frontier: &'a mut Vector<T>,
        spread: Option<&'a Spread>,
    ) -> Result<Self> {
        let shared = spread.map(|spread| out.copy().map(|start| (spread, start))).transpose()?;
        Ok(Self { known: None, out, frontier, shared })
    }

    /// Has `relax` go on from the frontier along all of this process's blocks, if it says that it can.
    pub fn take_all(&mut self, relax: Relax<T, bool>) -> Result<bool> {
        self.frontier.data.support.keep_only_bitmap();
        self.out.data.support.keep_only_bitmap();
        let is_done = relax(&mut self.out.data, &mut self.frontier.data.support)?;
        if is_done {
            self.frontier.clear()?;
        }
        Ok(is_done)
    }

    /// Has `relax` go on from the frontier's part in the rows of a block.
    pub fn take(&mut self, rows: Range<usize>, relax: Relax<T, ()>) -> Result<()> {
        let mut pending = part(self.frontier, &rows, true)?;
        if pending.is_empty()? {
            return Ok(());
        }
        let known = match &mut self.known {
            Some(known) => known,
            none => none.insert(self.out.copy()?),
        };
        pending.data.support.keep_only_bitmap();
        self.out.data.support.keep_only_bitmap();
        relax(&mut self.out.data, &mut pending.data.support)?;
        self.frontier.accumulate(op::second).assign(&update(known, self.out)?)?;
        *self.frontier = part(self.frontier, &rows, false)?;
        Ok(())
    }

    /// Gives all processes the best value that any has found, and the same frontier.
    pub fn finish(self, better: &(dyn Fn(T, T) -> T + Sync)) -> Result<()> {
        let Some((spread, mut start)) = self.shared else { return Ok(()) };
        let mut improved = update(&mut start, self.out)?;
        spread.combine(&mut improved.data, better)?;
        self.frontier.accumulate(op::second).assign(&update(self.out, &improved)?)?;
        let mut own = Vector::new(&improved.context(), improved.dimension())?;
        for rows in spread.own_rows() {
            own.accumulate(op::second).assign(&part(self.frontier, &rows, true)?)?;
        }
        *self.frontier = own;
        spread.unite(&mut self.frontier.data)
    }
}
