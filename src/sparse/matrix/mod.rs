//! The sparse matrix, and reading it back.

mod build;
mod edits;
mod operand;

pub use operand::Operand;

use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Array, Backend, Layout, Pattern, Rows, VectorData};
use crate::base::checks::{check_index, check_shape};
use crate::host::memory::zeroed;
use crate::host::rows::{for_rows_in, span};
use crate::host::tasks;
use crate::sparse::blocks::{Blocks, block_count};
use crate::sparse::matrix_data::MatrixData;
use crate::{Context, Error, Result, Vector};
use edits::{Edited, Parts};
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// A sparse matrix on a device, in compressed sparse rows. Clones share their storage.
///
/// A pattern matrix stores one value for all its entries. The transpose is built when an operation
/// first needs it, and kept. A matrix that is too large for one array is held in blocks of rows, as
/// `docs/scale.md` describes.
#[derive(Clone)]
pub struct Matrix<T> {
    storage: Storage<T>,
}

#[derive(Clone)]
enum Storage<T> {
    Whole(Arc<MatrixData<T>>),
    Blocks(Arc<Blocks<T>>),
    Edited(Arc<Edited<T>>),
}

impl<T: Scalar> Matrix<T> {
    pub(crate) fn of(pattern: Arc<Pattern>, values: Array<T>, layout: Layout) -> Self {
        Self::of_data(MatrixData::new(pattern, Arc::new(values), layout))
    }

    pub(crate) fn of_data(data: impl Into<Arc<MatrixData<T>>>) -> Self {
        Self { storage: Storage::Whole(data.into()) }
    }

    pub(crate) fn of_blocks(blocks: Blocks<T>) -> Self {
        Self { storage: Storage::Blocks(blocks.into()) }
    }

    /// The storage of a whole matrix, with every entry that was set.
    pub(crate) fn data(&self) -> Result<&Arc<MatrixData<T>>> {
        match &self.storage {
            Storage::Whole(data) => Ok(data),
            Storage::Blocks(_) => Err(Error::NeedsWholeMatrix {
                operation: "this operation",
                obstacle: "is in blocks",
            }),
            Storage::Edited(edited) => edited.merged()?.data(),
        }
    }

    /// The same for a matrix in blocks, if it is one.
    pub(crate) fn blocks(&self) -> Result<Option<&Blocks<T>>> {
        match &self.storage {
            Storage::Whole(_) => Ok(None),
            Storage::Blocks(blocks) => Ok(Some(blocks)),
            Storage::Edited(edited) => edited.merged()?.blocks(),
        }
    }

    /// The storage of this process's blocks, or of the whole.
    pub(crate) fn parts(&self) -> Result<&[Arc<MatrixData<T>>]> {
        match self.blocks()? {
            Some(blocks) => Ok(&blocks.parts),
            None => self.data().map(std::slice::from_ref),
        }
    }

    pub(crate) fn layout(&self) -> Result<Layout> {
        match self.blocks()? {
            Some(blocks) => Ok(blocks.layout),
            None => Ok(self.data()?.layout),
        }
    }

    /// Whether the transpose's structure costs nothing.
    pub(crate) fn has_transpose(&self) -> Result<bool> {
        match self.blocks()? {
            Some(blocks) => Ok(blocks.structure.has_transpose()),
            None => Ok(self.data()?.pattern.has_transpose()),
        }
    }

    /// Checks that an operand with this back end and shape can stand beside this matrix.
    pub(crate) fn check_like(&self, backend: &Backend, shape: (usize, usize)) -> Result<()> {
        self.backend().check_is(backend)?;
        check_shape("an operand's row count", self.rows(), shape.0)?;
        check_shape("an operand's column count", self.columns(), shape.1)
    }

    pub(crate) fn backend(&self) -> &Backend {
        match &self.storage {
            Storage::Whole(data) => &data.pattern.backend,
            Storage::Blocks(blocks) => &blocks.structure.backend,
            Storage::Edited(edited) => &edited.backend,
        }
    }

    pub(crate) fn shape(&self) -> (usize, usize) {
        match &self.storage {
            Storage::Whole(data) => (data.pattern.rows, data.pattern.columns),
            Storage::Blocks(blocks) => blocks.structure.shape,
            Storage::Edited(edited) => edited.shape,
        }
    }

    /// The device that holds the matrix.
    pub fn context(&self) -> Context {
        Context { backend: self.backend().clone() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape().0
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.shape().1
    }

    /// The number of entries.
    pub fn count(&self) -> u64 {
        match &self.storage {
            Storage::Whole(data) => data.pattern.entries as u64,
            Storage::Blocks(blocks) => blocks.structure.count,
            Storage::Edited(edited) => edited.count,
        }
    }

    /// Whether the structure is known to be symmetric, as that of an undirected graph is. Nothing
    /// is checked, so `false` proves nothing.
    pub fn is_known_symmetric(&self) -> bool {
        match &self.storage {
            Storage::Whole(data) => data.pattern.symmetric,
            Storage::Blocks(blocks) => blocks.structure.symmetric,
            Storage::Edited(edited) => edited.is_known_symmetric,
        }
    }

    /// The transpose as an operand. A product builds it only if its strategy needs it.
    pub fn t(&self) -> Operand<'_, T> {
        Operand::from(self).flipped()
    }

    /// The transpose. It is built once, and later products with `self` use it too.
    pub fn transpose(&self) -> Result<Self> {
        if let Some(blocks) = self.blocks()? {
            return blocks.transposed(true).cloned();
        }
        let pattern = self.data()?.pattern.transposed()?.clone();
        let values = self.data()?.transposed_values()?.clone();
        Ok(Self::of_data(MatrixData::new(pattern, values, self.data()?.layout)))
    }

    /// A pattern matrix that shares this one's structure, with `value` at every entry.
    pub fn with_value<U: Scalar>(&self, value: U) -> Result<Matrix<U>> {
        match self.blocks()? {
            Some(blocks) => blocks.structure.uniform(value),
            None => Matrix::uniform(&self.data()?.pattern, value),
        }
    }

    pub(crate) fn on(pattern: &Arc<Pattern>, values: Cow<[T]>, layout: Layout) -> Result<Self> {
        Ok(Self::of(pattern.clone(), dispatch!(pattern.backend, upload(values))?, layout))
    }

    pub(crate) fn uniform(pattern: &Arc<Pattern>, value: T) -> Result<Self> {
        Self::on(pattern, vec![value].into(), Layout::Uniform)
    }

    /// The number of entries in each row, as a full vector.
    pub fn row_lengths(&self) -> Result<Vector<u32>> {
        if let Some(blocks) = self.blocks()? {
            return blocks.structure.row_lengths()?.copy();
        }
        let pattern = &self.data()?.pattern;
        let lengths = dispatch!(pattern.backend, row_lengths(pattern))?;
        Ok(Vector { data: VectorData::full(&pattern.backend, pattern.rows, lengths)? })
    }

    /// The `(row, column, value)` entries, in that order, on the host.
    pub fn entries(&self) -> Result<Vec<(u32, u32, T)>> {
        // A device may have no room to merge the entries that were set.
        let source = if let Storage::Edited(_) = self.storage {
            &self.to_context(&Context::cpu())?
        } else {
            self
        };
        let mut entries = zeroed("matrix entries", self.count() as usize)?;
        let mut rest = &mut entries[..];
        source.for_every_block(&mut |_, block| {
            let host = block.data()?.to_back_end(&Backend::HOST)?;
            let matrix = host.data()?.rows().on_host();
            let own = rest.split_off_mut(..matrix.indices.len()).expect("they are counted");
            tasks::for_chunks(own, tasks::TASK, &|start, chunk| {
                for_rows_in(matrix.offsets, start..start + chunk.len(), |row, span| {
                    span.for_each(|at| {
                        chunk[at - start] = (row as u32, matrix.indices[at], matrix.value(at))
                    });
                });
            });
            Ok(())
        })?;
        Ok(entries)
    }

    /// The offsets, the column indices and a value for each entry, on the host.
    pub fn to_csr(&self) -> Result<(Vec<u64>, Vec<u32>, Vec<T>)> {
        let host = self.to_context(&Context::cpu())?;
        if let Some(blocks) = host.blocks()? {
            return blocks.to_csr(Layout::PerEntry);
        }
        let matrix = host.data()?.rows().on_host();
        let offsets = matrix.offsets.iter().map(|&offset| offset.into()).collect();
        let values = (0..matrix.indices.len()).map(|at| matrix.value(at)).collect();
        Ok((offsets, matrix.indices.to_vec(), values))
    }

    /// The entry at one position. For many, [`entries`](Self::entries) is faster.
    pub fn get(&self, row: u32, column: u32) -> Result<Option<T>> {
        if let Storage::Edited(edited) = &self.storage {
            let parts = edited.parts();
            return match parts.entries.get(&(row, column)) {
                Some(&value) => Ok(Some(value)),
                None => parts.base.get(row, column),
            };
        }
        if let Some(blocks) = self.blocks()? {
            return Ok(blocks
                .in_row(row, |block| block.get(row, column).map(Vec::from_iter))?
                .pop());
        }
        let Rows { pattern, values, value_mask } = self.data()?.rows();
        check_index(row, pattern.rows)?;
        check_index(column, pattern.columns)?;
        let backend = &pattern.backend;
        let row = row as usize;
        let span = span(&dispatch!(backend, download(&pattern.offsets, row..row + 2))?, 0);
        let columns = dispatch!(backend, download(&pattern.indices, span.clone()))?;
        let Ok(within) = columns.binary_search(&column) else { return Ok(None) };
        let at = (span.start + within) & value_mask as usize;
        Ok(Some(dispatch!(backend, download(values, at..at + 1))?[0]))
    }

    /// Copies the matrix to a device, unless it is there already.
    pub fn to_context(&self, context: &Context) -> Result<Self> {
        if self.backend().is(&context.backend) {
            return Ok(self.clone());
        }
        match &self.storage {
            Storage::Whole(data) => {
                match block_count(&context.backend, self.count(), data.layout.width::<T>()) {
                    1 => data.to_back_end(&context.backend),
                    count => self.in_blocks_on(context, count),
                }
            }
            Storage::Blocks(blocks) => blocks.copied_to(&context.backend),
            Storage::Edited(edited) => {
                // The parts travel as they are, since this device may have no room to merge them.
                let parts = edited.parts();
                let parts =
                    Parts { base: parts.base.to_context(context)?, entries: parts.entries.clone() };
                Ok(Self::edited(Arc::new(parts), edited.count))
            }
        }
    }
}

impl<T: Scalar> fmt::Debug for Matrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = self.rows();
        let columns = self.columns();
        let count = self.count();
        write!(f, "Matrix({rows} by {columns}, {count} entries on {})", self.context().name())
    }
}
