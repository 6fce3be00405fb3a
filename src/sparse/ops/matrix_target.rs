//! The destination of an operation: a matrix, with the flags that say how it is written.

use super::matrix_elementwise::united;
use super::{Accumulate, Direction, Overwrite, Target, WriteMode, mxm};
use crate::algebra::{Scalar, Semiring, Term, Var};
use crate::backend::seam::MaskData;
use crate::sparse::blocks::{Cut, needed_blocks};
use crate::{Matrix, MatrixMask, Operand, Result, Vector};
use std::sync::Arc;

/// A matrix about to be written, with the flags and the meaning of a vector's [`Target`].
///
/// An operation that returns a matrix takes flags by being assigned:
///
/// ```
/// use semira::{Context, Matrix, algebra::op};
///
/// let a = Matrix::from_entries(&Context::cpu(), (2, 2), &[(0, 0, 1), (0, 1, 2)])?;
/// let mut c = a.clone();
/// c.masked(!a.structure()).accumulate(op::plus).assign(&a.transpose()?)?;
/// assert_eq!(c.entries()?, [(0, 0, 1), (0, 1, 2), (1, 0, 2)]);
/// # Ok::<(), semira::Error>(())
/// ```
///
/// A write builds the matrix anew, so its clones keep what they had.
#[must_use = "a target does nothing until an operation is called on it"]
pub struct MatrixTarget<'a, T, W = Overwrite> {
    pub(super) out: &'a mut Matrix<T>,
    mask: Option<MatrixMask<'a>>,
    replace: bool,
    pub(super) mode: W,
}

impl<'a, T: Scalar> MatrixTarget<'a, T> {
    /// Combines each new value with the old one, as `operator(old, new)`.
    pub fn accumulate<E: Term<T>>(
        self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> MatrixTarget<'a, T, Accumulate<E::Node>> {
        let Self { out, mask, replace, .. } = self;
        MatrixTarget { out, mask, replace, mode: Accumulate(operator(Var::NEW, Var::NEW).node()) }
    }
}

impl<'a, T: Scalar, W: WriteMode<T>> MatrixTarget<'a, T, W> {
    /// Writes only the positions that the mask allows.
    pub fn masked(self, mask: MatrixMask<'a>) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Removes the entries that the mask excludes.
    pub fn replace(self) -> Self {
        Self { replace: true, ..self }
    }

    /// Writes a matrix.
    pub fn assign(self, source: &Matrix<T>) -> Result<()> {
        let Self { out, mask, replace, mode } = self;
        out.check_like(source.backend(), source.shape())?;
        if let Some((backend, shape)) = mask.map(|mask| mask.outline()) {
            out.check_like(backend, shape)?;
        }
        if mode.accumulator().is_none() && mask.is_none() {
            *out = source.clone();
            return Ok(());
        }
        // Each may fit one array, while their union does not.
        let count = needed_blocks(out.backend(), out.count() + source.count(), size_of::<T>());
        let mut source = source;
        let source_in_blocks;
        if count > 1 && out.cut()?.is_none() && source.cut()?.is_none() {
            source_in_blocks = source.in_blocks_on(&source.context(), count)?;
            source = &source_in_blocks;
            *out = out.in_blocks_on(&out.context(), count)?;
        }
        let mask_cut = mask.map_or(Ok(None), |mask| mask.cut())?;
        let Some(cut) = Cut::common([out.cut()?, source.cut()?, mask_cut])? else {
            return Self { out, mask, replace, mode }.assign_whole(source);
        };
        let marks = mask.map(|mask| mask.marks()).transpose()?;
        let symmetric = mask.is_none() && out.is_known_symmetric() && source.is_known_symmetric();
        *out = Matrix::by_block(cut, symmetric, &mut |rows| {
            let mut block = out.piece(rows)?;
            let marks = marks.as_ref().map(|marks| marks.piece(rows)).transpose()?;
            let mask = mask.zip(marks.as_ref()).map(|(mask, marks)| mask.narrowed_to(marks));
            MatrixTarget { out: &mut block, mask, replace, mode }
                .assign_whole(&source.piece(rows)?)?;
            Ok(block)
        })?;
        Ok(())
    }

    fn assign_whole(self, source: &Matrix<T>) -> Result<()> {
        let Self { out, mask, replace, mode } = self;
        let overwrites = mode.accumulator().is_none() && (mask.is_none() || replace);
        let new = &source.data()?.pattern;
        if let Some(operator) = mode.accumulator().filter(|_| mask.is_none())
            && !Arc::ptr_eq(new, &out.data()?.pattern)
        {
            *out = out.united_with(source, operator)?;
            return Ok(());
        }
        let (mut entries, pattern) = if overwrites {
            (Vector::new(&out.context(), new.entries)?, new.clone())
        } else {
            let pattern = united(&out.data()?.pattern, new)?;
            (out.on_positions_of(&pattern)?, pattern)
        };
        let marks =
            |mask: MatrixMask| Matrix::uniform(&mask.marked()?, 1u32)?.on_positions_of(&pattern);
        let marks = mask.map(marks).transpose()?;
        let mask = (marks.as_ref().zip(mask))
            .map(|(marks, mask)| MaskData { complement: mask.complement, ..marks.structure().0 });
        Target { out: &mut entries.data, mask, replace, direction: Direction::Auto, mode }
            .assign(&source.on_positions_of(&pattern)?)?;
        *out = entries.into_entries_of(&pattern)?;
        Ok(())
    }

    /// Writes one value at every position that the mask allows.
    pub fn fill(self, value: T) -> Result<()> {
        let source = match self.mask.filter(|mask| !mask.complement) {
            Some(mask) => mask.marks()?.with_value(value)?,
            None => {
                Matrix::full(&self.out.context(), (self.out.rows(), self.out.columns()), value)?
            }
        };
        self.assign(&source)
    }

    /// Writes `left × right`. A mask spares the work, or at least the memory, outside it.
    pub fn mxm<'m, A: Scalar, B: Scalar>(
        self,
        semiring: impl Semiring<A, B, T>,
        left: impl Into<Operand<'m, A>>,
        right: impl Into<Operand<'m, B>>,
    ) -> Result<()> {
        let Some(mask) = self.mask else {
            return self.assign(&Matrix::product(semiring, left, right)?);
        };
        let product = mxm(mask, semiring, left.into(), right.into()).to_matrix()?;
        // The product is masked already, so the mask matters only to the old entries.
        let mask = Some(mask).filter(|_| self.mode.accumulator().is_some() == self.replace);
        MatrixTarget { mask, ..self }.assign(&product)
    }
}

impl<T: Scalar> Matrix<T> {
    /// Starts a [`MatrixTarget`] with no flags.
    pub fn target(&mut self) -> MatrixTarget<'_, T> {
        MatrixTarget { out: self, mask: None, replace: false, mode: Overwrite }
    }

    /// Starts a [`MatrixTarget`] with a mask.
    pub fn masked<'a>(&'a mut self, mask: MatrixMask<'a>) -> MatrixTarget<'a, T> {
        self.target().masked(mask)
    }

    /// Starts a [`MatrixTarget`] with an accumulator.
    pub fn accumulate<E: Term<T>>(
        &mut self,
        operator: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> MatrixTarget<'_, T, Accumulate<E::Node>> {
        self.target().accumulate(operator)
    }

    /// [`MatrixTarget::mxm`] with no flags.
    pub fn mxm<'m, A: Scalar, B: Scalar>(
        &mut self,
        semiring: impl Semiring<A, B, T>,
        left: impl Into<Operand<'m, A>>,
        right: impl Into<Operand<'m, B>>,
    ) -> Result<()> {
        self.target().mxm(semiring, left, right)
    }

    /// [`MatrixTarget::assign_submatrix`] with no flags.
    pub fn assign_submatrix(
        &mut self,
        source: &Self,
        rows: &Vector<u32>,
        columns: &Vector<u32>,
    ) -> Result<()> {
        self.target().assign_submatrix(source, rows, columns)
    }

    /// [`MatrixTarget::assign_row`] with no flags.
    pub fn assign_row(&mut self, source: &Vector<T>, row: u32) -> Result<()> {
        self.target().assign_row(source, row)
    }

    /// [`MatrixTarget::assign_column`] with no flags.
    pub fn assign_column(&mut self, source: &Vector<T>, column: u32) -> Result<()> {
        self.target().assign_column(source, column)
    }
}
