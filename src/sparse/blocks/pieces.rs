//! Running an operation block by block, and putting its results together.

use super::{Blocks, Cut};
use crate::algebra::{Scalar, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Layout, Pattern, Rows};
use crate::processes::Group;
use crate::sparse::matrix_data::MatrixData;
use crate::{Matrix, Result, Vector};
use std::borrow::Cow;
use std::ops::Range;

type Two<U, V> = (Vector<U>, Vector<V>);
type Find<'a, T, U, V> = &'a dyn Fn(Rows<T>) -> Result<Two<U, V>>;

impl<T: Scalar> Matrix<T> {
    /// The entries of some rows that lie within one block, as a whole matrix.
    pub(crate) fn piece(&self, rows: &Range<usize>) -> Result<Self> {
        let (block, own_rows) = match self.blocks()? {
            Some(blocks) => {
                let number = blocks.cut().block_of(rows.start);
                (Self::of_data(blocks.parts[number].clone()), blocks.cut().ranges[number].clone())
            }
            None => (self.clone(), 0..self.rows()),
        };
        if own_rows == *rows && self.blocks()?.is_some() {
            return Ok(block);
        }
        block.select(|row, _, _| row.ge(rows.start as u32) & row.lt(rows.end as u32))
    }

    /// The matrix whose blocks `make` gives, by their rows.
    pub(crate) fn by_block(
        cut: Cut,
        symmetric: bool,
        make: &mut dyn FnMut(&Range<usize>) -> Result<Self>,
    ) -> Result<Self> {
        let blocks = cut.ranges.iter().map(make).collect::<Result<_>>()?;
        Self::assembled(cut, blocks, symmetric, Layout::PerEntry)
    }

    /// The two vectors that `find` makes of each block, with entries only at rows that have any.
    pub(crate) fn two_by_row<U: Scalar, V: Scalar>(
        &self,
        find: Find<T, U, V>,
    ) -> Result<Two<U, V>> {
        let (first, others) = self.parts()?.split_first().expect("a matrix has a block");
        let mut all = find(first.rows())?;
        for block in others {
            let more = find(block.rows())?;
            all.0.accumulate(op::second).assign(&more.0)?;
            all.1.accumulate(op::second).assign(&more.1)?;
        }
        if let Some(spread) = self.spread()? {
            spread.unite(&mut all.0.data)?;
            spread.unite(&mut all.1.data)?;
        }
        Ok(all)
    }

    /// Calls `visit` with each block and its rows, in their order. Another process's is sent here for
    /// as long as that takes.
    pub(crate) fn for_every_block(
        &self,
        visit: &mut dyn FnMut(Range<usize>, &Self) -> Result<()>,
    ) -> Result<()> {
        let Some(blocks) = self.blocks()? else { return visit(0..self.rows(), self) };
        let Cut { ranges, spread } = blocks.cut();
        let Some(spread) = spread else {
            return blocks
                .each()
                .zip(ranges)
                .try_for_each(|(block, rows)| visit(rows.clone(), &block));
        };
        let group = spread.group()?;
        let own = ranges
            .iter()
            .enumerate()
            .map(|(number, rows)| [rows.start, rows.end, group.own, number]);
        let mut all = group.gather("blocks", own.collect())?.concat();
        all.sort_unstable();
        for [start, end, process, number] in all {
            let own = &blocks.parts[if process == group.own { number } else { 0 }];
            let received = broadcast(&group, process, own)?;
            visit(start..end, &received.unwrap_or_else(|| Self::of_data(own.clone())))?;
        }
        Ok(())
    }
}

/// The block of one process, unless that is this one. The others pass any block of theirs.
fn broadcast<T: Scalar>(
    group: &Group,
    from: usize,
    own: &MatrixData<T>,
) -> Result<Option<Matrix<T>>> {
    let Pattern { backend, rows, columns, entries, offsets, indices, .. } = &*own.pattern;
    let sends = from == group.own;
    let if_sent = |len: usize| 0..if sends { len } else { 0 };
    let offsets = dispatch!(backend, download(offsets, if_sent(rows + 1)))?;
    let indices = dispatch!(backend, download(indices, if_sent(*entries)))?;
    let values = dispatch!(backend, download(&own.values, if_sent(own.stored_values())))?;
    let offsets = group.broadcast("a block's offsets", from, &offsets)?;
    let indices = group.broadcast("a block's indices", from, &indices)?;
    let values = group.broadcast("a block's values", from, &values)?;
    if sends {
        return Ok(None);
    }
    let entries = indices.len();
    let upload = |array: Cow<[u32]>| dispatch!(backend, upload(array));
    let arrays = (upload(offsets)?, upload(indices)?);
    let pattern = Pattern::new(backend, (*rows, *columns), entries, arrays, false);
    let layout = if values.len() == 1 { Layout::Uniform } else { Layout::PerEntry };
    Matrix::on(&pattern, values, layout).map(Some)
}

impl<T: Scalar> Blocks<T> {
    /// Keeps some entries of each block.
    pub fn filtered(&self, keep: &dyn Fn(&Matrix<T>) -> Result<Matrix<T>>) -> Result<Matrix<T>> {
        let kept = self.each().map(|block| keep(&block)).collect::<Result<_>>()?;
        Matrix::assembled(self.cut().clone(), kept, false, self.layout.of_a_part())
    }

    /// Gives each block new values. `map` must keep its pattern, and have the layout.
    pub fn mapped<U: Scalar>(
        &self,
        layout: Layout,
        map: &dyn Fn(&Matrix<T>) -> Result<Matrix<U>>,
    ) -> Result<Matrix<U>> {
        self.structure.with_values(layout, &mut |number| {
            let mapped = map(&Matrix::of_data(self.parts[number].clone()))?;
            match layout != Layout::Uniform && mapped.data()?.layout == Layout::Uniform {
                true => Ok(mapped.entry_values()?.data.values.into()),
                false => Ok(mapped.data()?.values.clone()),
            }
        })
    }
}

impl Cut {
    /// The union of the blocks' vectors, each of which has entries only at its own rows.
    pub fn united<T: Scalar>(
        &self,
        pieces: impl IntoIterator<Item = Result<Vector<T>>>,
    ) -> Result<Vector<T>> {
        let mut pieces = pieces.into_iter();
        let mut all = pieces.next().expect("a cut has a block")?;
        for piece in pieces {
            all.accumulate(op::second).assign(&piece?)?;
        }
        self.spread.iter().try_for_each(|spread| spread.unite(&mut all.data))?;
        Ok(all)
    }
}
