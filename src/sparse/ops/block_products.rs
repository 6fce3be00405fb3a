//! Matrix-matrix products of which an operand is in blocks.
//!
//! A block on the left gives its own rows of the product. The blocks on the right add up to their
//! matrix, so the products with each of them add up too.

use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::sparse::blocks::{Cut, Spread};
use crate::{Matrix, MatrixMask, Operand, Result};
use std::collections::HashMap;

/// Operands that have been checked.
#[derive(Clone, Copy)]
pub(super) struct Operands<'a, A, B> {
    pub mask: Option<MatrixMask<'a>>,
    pub left: Operand<'a, A>,
    pub right: Operand<'a, B>,
}

/// Some rows of the left operand, and those of the mask.
struct Piece<A> {
    left: Matrix<A>,
    marks: Option<Matrix<bool>>,
}

type Multiply<'a, A, B, T> = &'a dyn Fn(Operands<A, B>) -> Result<Matrix<T>>;
/// It gets the number of the result's block too.
type Visit<'a, A, B> = &'a mut dyn FnMut(usize, Operands<A, B>) -> Result<()>;

impl<A: Scalar, B: Scalar> Operands<'_, A, B> {
    fn are_whole(&self) -> Result<bool> {
        let has_whole_mask = self.mask.map_or(Ok(None), |mask| mask.cut())?.is_none();
        Ok(has_whole_mask && !self.left.is_in_blocks()? && !self.right.is_in_blocks()?)
    }

    /// Calls `visit` with the whole operands of each product that is a part of this process's share.
    /// It returns which processes have the other shares.
    pub fn for_each_part(
        self,
        visit: &mut dyn FnMut(Operands<A, B>) -> Result<()>,
    ) -> Result<Option<Spread>> {
        if self.are_whole()? {
            return visit(self).map(|()| None);
        }
        Ok(self.split(&mut |_, part| visit(part))?.spread)
    }

    /// The same, but a right operand whose blocks are its columns keeps them, if all are here and the
    /// back end reduces across them.
    pub fn for_each_part_to_reduce(
        self,
        visit: &mut dyn FnMut(Operands<A, B>) -> Result<()>,
    ) -> Result<Option<Spread>> {
        let Self { mask, right, .. } = self;
        let keeps_blocks = right.transposed
            && right.matrix.cut()?.is_some_and(|cut| cut.spread.is_none())
            && right.backend().costs().reduces_dots_across_blocks;
        if !keeps_blocks {
            return self.for_each_part(visit);
        }
        let (cut, pieces) = self.pieces()?;
        for Piece { left, marks } in &pieces {
            let mask = mask.zip(marks.as_ref()).map(|(mask, marks)| mask.narrowed_to(marks));
            visit(Operands { mask, left: left.into(), right })?;
        }
        Ok(cut.spread)
    }

    /// Adds up what `product` makes of each part.
    pub fn sum<T: Scalar>(
        self,
        add: impl Node<Out = T>,
        product: Multiply<A, B, T>,
    ) -> Result<Matrix<T>> {
        if self.are_whole()? {
            return product(self);
        }
        let mut sums = HashMap::<usize, Matrix<T>>::new();
        let cut = self.split(&mut |number, part| {
            let mut sum = product(part)?;
            if let Some(earlier) = sums.remove(&number) {
                sum = earlier.united_with(&sum, add)?;
            }
            sums.insert(number, sum);
            Ok(())
        })?;
        let context = self.left.matrix.context();
        let shape = (self.left.shape().0, self.right.shape().1);
        let mut numbers = 0..;
        Matrix::by_block(cut, false, &mut |_| {
            let sum = numbers.next().and_then(|number| sums.remove(&number));
            sum.map_or_else(|| Matrix::new(&context, shape), Ok)
        })
    }

    fn pieces(self) -> Result<(Cut, Vec<Piece<A>>)> {
        let Self { mask, left, .. } = self;
        let left = if left.transposed { &left.matrix.transpose()? } else { left.matrix };
        let marks = mask.map(|mask| mask.marks()).transpose()?;
        let mask_cut = marks.as_ref().map_or(Ok(None), Matrix::cut)?;
        let Some(cut) = Cut::common([left.cut()?, mask_cut])? else {
            return Ok((Cut::whole(left.rows()), vec![Piece { left: left.clone(), marks }]));
        };
        let piece = |rows| {
            let marks = marks.as_ref().map(|marks| marks.piece(rows)).transpose()?;
            Ok(Piece { left: left.piece(rows)?, marks })
        };
        let pieces = cut.ranges.iter().map(piece).collect::<Result<_>>()?;
        Ok((cut, pieces))
    }

    fn split(self, visit: Visit<A, B>) -> Result<Cut> {
        let Self { mask, right, .. } = self;
        let (cut, pieces) = self.pieces()?;
        // A block of a transposed right operand has only some of the result's columns.
        let narrows =
            right.transposed && right.is_in_blocks()? && mask.is_some_and(|mask| !mask.complement);
        right.matrix.for_every_block(&mut |rows, block| {
            let (start, end) = (rows.start as u32, rows.end as u32);
            for (number, Piece { left, marks }) in pieces.iter().enumerate() {
                let mut marks = marks.clone();
                if let Some(marks) = marks.as_mut().filter(|_| narrows) {
                    *marks = marks.select(|_, column, _| column.ge(start) & column.lt(end))?;
                    if marks.count() == 0 {
                        continue;
                    }
                }
                let mask = mask.zip(marks.as_ref()).map(|(mask, marks)| mask.narrowed_to(marks));
                let right = Operand { matrix: block, transposed: right.transposed };
                visit(number, Operands { mask, left: left.into(), right })?;
            }
            Ok(())
        })?;
        Ok(cut)
    }
}
