//! The storage of a matrix in blocks, and what is known of it as a whole.

use super::Spread;
use super::cut::{Cut, SHARED, TOO_LARGE, fits_whole};
use crate::algebra::{Scalar, op};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Array, Backend, Layout, Pattern, VectorData, cached};
use crate::base::checks::MAX_LEN;
use crate::sparse::matrix_data::MatrixData;
use crate::{Context, Error, Matrix, Result, Vector};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// What a [`Pattern`] is to a whole matrix.
pub struct Structure {
    pub backend: Backend,
    pub shape: (usize, usize),
    pub cut: Cut,
    pub patterns: Vec<Arc<Pattern>>,
    /// On all processes together.
    pub count: u64,
    pub symmetric: bool,
    pub(super) transposed: OnceLock<Arc<Structure>>,
    row_lengths: OnceLock<Vector<u32>>,
}

pub struct Blocks<T> {
    pub structure: Arc<Structure>,
    /// One for each range of the cut.
    pub parts: Vec<Arc<MatrixData<T>>>,
    /// Of the matrix as a whole. Under `PerEntry`, a block may still be uniform.
    pub layout: Layout,
    pub(super) transposed: OnceLock<Matrix<T>>,
    /// For a product that reads no values.
    pub(super) transposed_pattern: OnceLock<Matrix<T>>,
    joined: OnceLock<Matrix<T>>,
}

impl Structure {
    pub(super) fn of(cut: Cut, patterns: Vec<Arc<Pattern>>, symmetric: bool) -> Result<Arc<Self>> {
        for (pattern, rows) in patterns.iter().zip(&cut.ranges) {
            assert_eq!(pattern.block_rows.get_or_init(|| rows.clone()), rows);
        }
        let mut count = patterns.iter().map(|pattern| pattern.entries as u64).sum();
        if let Some(spread) = &cut.spread {
            count = spread.group()?.sum("counting entries", count)?;
        }
        Ok(Arc::new(Self {
            backend: patterns[0].backend.clone(),
            shape: (patterns[0].rows, patterns[0].columns),
            cut,
            patterns,
            count,
            symmetric,
            transposed: OnceLock::new(),
            row_lengths: OnceLock::new(),
        }))
    }

    /// The matrix with one value at every entry.
    pub fn uniform<T: Scalar>(self: &Arc<Self>, value: T) -> Result<Matrix<T>> {
        let values = dispatch!(self.backend, upload(vec![value].into()))?;
        Ok(self.sharing(&Arc::new(values)))
    }

    pub(super) fn sharing<T: Scalar>(self: &Arc<Self>, value: &Arc<Array<T>>) -> Matrix<T> {
        let part = |pattern: &Arc<Pattern>| {
            MatrixData::new(pattern.clone(), value.clone(), Layout::Uniform)
        };
        self.with_parts(self.patterns.iter().map(part).map(Arc::new).collect(), Layout::Uniform)
    }

    fn with_parts<T: Scalar>(
        self: &Arc<Self>,
        parts: Vec<Arc<MatrixData<T>>>,
        layout: Layout,
    ) -> Matrix<T> {
        Matrix::of_blocks(Blocks {
            structure: self.clone(),
            parts,
            layout,
            transposed: OnceLock::new(),
            transposed_pattern: OnceLock::new(),
            joined: OnceLock::new(),
        })
    }

    /// The matrix that has the values which `make` gives each block, by its number.
    pub fn with_values<T: Scalar>(
        self: &Arc<Self>,
        layout: Layout,
        make: &mut dyn FnMut(usize) -> Result<Arc<Array<T>>>,
    ) -> Result<Matrix<T>> {
        let own_layout = layout.of_a_part();
        let part = |(number, pattern): (usize, &Arc<Pattern>)| {
            Ok(Arc::new(MatrixData::new(pattern.clone(), make(number)?, own_layout)))
        };
        Ok(self
            .with_parts(self.patterns.iter().enumerate().map(part).collect::<Result<_>>()?, layout))
    }

    pub fn row_lengths(&self) -> Result<&Vector<u32>> {
        cached(&self.row_lengths, || {
            let Self { backend, shape: (rows, _), .. } = self;
            let mut lengths = Vector::full(&Context { backend: backend.clone() }, *rows, 0)?;
            for pattern in &self.patterns {
                let own = dispatch!(backend, row_lengths(pattern))?;
                let own = Vector { data: VectorData::full(backend, *rows, own)? };
                lengths.accumulate(op::plus).assign(&own)?;
            }
            self.cut.spread.iter().try_for_each(|spread| spread.complete(&mut lengths.data, 1))?;
            Ok(lengths)
        })
    }
}

impl<T: Scalar> Matrix<T> {
    /// The matrix whose blocks are these whole matrices, one for each range. `symmetric` and `layout`
    /// say what is known of their sum.
    pub(crate) fn assembled(
        cut: Cut,
        blocks: Vec<Self>,
        symmetric: bool,
        layout: Layout,
    ) -> Result<Self> {
        let parts = blocks.iter().map(|block| block.whole("a block")?.data().cloned());
        let parts = parts.collect::<Result<Vec<_>>>()?;
        if cut.is_whole() && !symmetric {
            return Ok(Self::of_data(parts[0].clone()));
        }
        let patterns = parts.iter().map(|part| part.pattern.clone()).collect();
        Ok(Structure::of(cut, patterns, symmetric)?.with_parts(parts, layout))
    }

    /// The matrix in one block, for an operation that has no other way. The copy is kept.
    pub(crate) fn whole(&self, operation: &'static str) -> Result<&Self> {
        match self.blocks()? {
            Some(blocks) => cached(&blocks.joined, || blocks.joined(operation)),
            None => Ok(self),
        }
    }

    /// Refuses an operation that needs all rows in this process.
    pub(crate) fn check_is_local(&self, operation: &'static str) -> Result<()> {
        match self.spread()? {
            Some(_) => Err(Error::NeedsWholeMatrix { operation, obstacle: SHARED }),
            None => Ok(()),
        }
    }

    pub(crate) fn cut(&self) -> Result<Option<&Cut>> {
        Ok(self.blocks()?.map(|blocks| &blocks.structure.cut))
    }

    pub(crate) fn spread(&self) -> Result<Option<&Spread>> {
        Ok(self.cut()?.and_then(|cut| cut.spread.as_ref()))
    }
}

impl<T: Scalar> Blocks<T> {
    pub fn cut(&self) -> &Cut {
        &self.structure.cut
    }

    /// This process's blocks, as matrices.
    pub fn each(&self) -> impl Iterator<Item = Matrix<T>> {
        self.parts.iter().cloned().map(Matrix::of_data)
    }

    pub(super) fn to_matrix(&self) -> Matrix<T> {
        self.structure.with_parts(self.parts.clone(), self.layout)
    }

    /// What `look` finds in the block that has a row, whichever process has that.
    pub fn in_row<R: Scalar>(
        &self,
        row: u32,
        look: impl FnOnce(&Matrix<T>) -> Result<Vec<R>>,
    ) -> Result<Vec<R>> {
        let found = look(&Matrix::of_data(self.parts[self.cut().block_of(row as usize)].clone()))?;
        let Some(spread) = &self.cut().spread else { return Ok(found) };
        Ok(spread.group()?.broadcast("a row", spread.owner_of(row as usize), &found)?.into_owned())
    }

    fn joined(&self, operation: &'static str) -> Result<Matrix<T>> {
        let Structure { backend, shape, cut, count, symmetric, .. } = &*self.structure;
        if cut.spread.is_some() || *count > MAX_LEN as u64 {
            let obstacle = if cut.spread.is_some() { SHARED } else { TOO_LARGE };
            return Err(Error::NeedsWholeMatrix { operation, obstacle });
        }
        if !fits_whole(backend, *count, self.layout.width::<T>()) {
            return Err(Error::OutOfDeviceMemory {
                device: backend.name().into(),
                what: operation,
                needed: count * self.layout.width::<T>().max(size_of::<u32>()) as u64,
                limit: backend.costs().largest_array,
            });
        }
        let (offsets, indices, values) = self.to_csr(self.layout)?;
        let offsets = offsets.into_iter().map(|offset| offset as u32).collect();
        let upload = |array: Vec<u32>| dispatch!(backend, upload(Cow::Owned(array)));
        let arrays = (upload(offsets)?, upload(indices)?);
        let pattern = Pattern::new(backend, *shape, *count as usize, arrays, *symmetric);
        Matrix::on(&pattern, values.into(), self.layout)
    }
}
