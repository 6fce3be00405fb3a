//! Making blocks from arrays on the host, and reading them there.

use super::cut::{equal_parts, needed_blocks};
use super::{Blocks, Cut};
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Backend, Layout, Pattern};
use crate::base::checks::check_len;
use crate::host::memory::{append, reserved, zeroed};
use crate::host::rows::HostRows;
use crate::host::tasks;
use crate::sparse::matrix_data::MatrixData;
use crate::{Context, Matrix, Result};
use std::borrow::Cow;
use std::ops::Range;

/// An offset for each of `all` rows, given the entries before each of some.
fn at_full_height(
    all: usize,
    rows: Range<usize>,
    before: impl Fn(usize) -> u32 + Sync,
) -> Result<Vec<u32>> {
    let mut offsets = zeroed("rows", all + 1)?;
    tasks::tabulate(&mut offsets[rows.start..], |at| before(rows.end.min(rows.start + at)));
    Ok(offsets)
}

/// A block on the host, from the compressed rows of its range. Without values, each is one.
pub fn host_block<T: Scalar>(
    shape: (usize, usize),
    rows: Range<usize>,
    (offsets, indices): (&[u32], Vec<u32>),
    values: Option<Vec<T>>,
) -> Result<Matrix<T>> {
    let offsets = at_full_height(shape.0, rows.clone(), |row| offsets[row - rows.start])?;
    let entries = indices.len();
    let pattern =
        Pattern::new(&Backend::HOST, shape, entries, (offsets.into(), indices.into()), false);
    match values {
        Some(values) => Matrix::on(&pattern, values.into(), Layout::PerEntry),
        None => Matrix::uniform(&pattern, T::ONE),
    }
}

/// Sound compressed rows, of any number of entries.
pub struct Slices<'a, T> {
    pub shape: (usize, usize),
    /// The entries before a row.
    pub before: &'a (dyn Fn(usize) -> u64 + Sync),
    pub indices: &'a [u32],
    pub values: &'a [T],
    pub is_uniform: bool,
}

impl<T: Scalar> Slices<'_, T> {
    /// Copies some rows into about `count` blocks.
    pub fn blocks_on(
        &self,
        to: &Backend,
        rows: Range<usize>,
        count: usize,
    ) -> Result<(Cut, Vec<Matrix<T>>)> {
        let cut = Cut { ranges: equal_parts(rows, count, self.before), spread: None };
        let blocks =
            cut.ranges.iter().map(|rows| self.block_on(to, rows)).collect::<Result<_>>()?;
        Ok((cut, blocks))
    }

    fn block_on(&self, to: &Backend, rows: &Range<usize>) -> Result<Matrix<T>> {
        let Self { shape, before, indices, values, is_uniform } = *self;
        let span = before(rows.start) as usize..before(rows.end) as usize;
        check_len("entries in a block", span.len())?;
        let offsets = at_full_height(shape.0, rows.clone(), |row| {
            (before(row) as usize - span.start) as u32
        })?;
        let upload = |array: Cow<[u32]>| dispatch!(to, upload(array));
        let arrays = (upload(offsets.into())?, upload(indices[span.clone()].into())?);
        let pattern = Pattern::new(to, shape, span.len(), arrays, false);
        match is_uniform {
            true => Matrix::on(&pattern, values.into(), Layout::Uniform),
            false => Matrix::on(&pattern, values[span].into(), Layout::PerEntry),
        }
    }
}

impl<T: Scalar> MatrixData<T> {
    /// Copies some rows into about `count` blocks.
    pub fn blocks_on(
        &self,
        to: &Backend,
        rows: Range<usize>,
        count: usize,
    ) -> Result<(Cut, Vec<Matrix<T>>)> {
        let old = &self.pattern;
        let offsets = dispatch!(old.backend, download(&old.offsets, 0..old.rows + 1))?;
        let slices = Slices {
            shape: (old.rows, old.columns),
            before: &|row| offsets[row].into(),
            indices: &dispatch!(old.backend, download(&old.indices, 0..old.entries))?,
            values: &dispatch!(old.backend, download(&self.values, 0..self.stored_values()))?,
            is_uniform: self.layout == Layout::Uniform,
        };
        slices.blocks_on(to, rows, count)
    }
}

impl<T: Scalar> Blocks<T> {
    /// A copy on another back end, where a block may have to be cut further.
    pub fn copied_to(&self, to: &Backend) -> Result<Matrix<T>> {
        let mut cut = Cut { ranges: Vec::new(), spread: self.cut().spread.clone() };
        let mut blocks = Vec::new();
        for (part, rows) in self.parts.iter().zip(&self.cut().ranges) {
            let count = needed_blocks(to, part.pattern.entries as u64, size_of::<u64>());
            let (own, copies) = part.blocks_on(to, rows.clone(), count)?;
            cut.ranges.extend(own.ranges);
            blocks.extend(copies);
        }
        Matrix::assembled(cut, blocks, self.structure.symmetric, self.layout)
    }

    /// The compressed rows of all processes. Under a uniform layout there is one value.
    pub fn to_csr(&self, layout: Layout) -> Result<(Vec<u64>, Vec<u32>, Vec<T>)> {
        let count = self.structure.count as usize;
        let mut offsets = reserved("rows", self.structure.shape.0 + 1)?;
        let mut indices = reserved("matrix entries", count)?;
        let mut values =
            reserved("matrix entries", if layout == Layout::Uniform { 1 } else { count })?;
        offsets.push(0);
        self.to_matrix().for_every_block(&mut |rows, block| {
            let block = block.data()?.to_back_end(&Backend::HOST)?;
            let block = block.data()?.rows().on_host();
            let before = indices.len() as u64;
            offsets.extend(rows.map(|row| before + u64::from(block.offsets[row + 1])));
            match layout {
                Layout::Uniform => values = block.values[..1].to_vec(),
                _ => values.extend((0..block.indices.len()).map(|at| block.value(at))),
            }
            append("matrix entries", &mut indices, block.indices)
        })?;
        Ok((offsets, indices, values))
    }
}

/// A block of a matrix on the host. A whole matrix is one such.
#[derive(Clone)]
pub struct HostBlock<'a, T> {
    pub rows: Range<usize>,
    /// The number of its first entry, among all of this process.
    pub first_entry: usize,
    pub matrix: HostRows<'a, T>,
}

/// For a matrix on the host that semira made and has kept to itself, such as a graph's.
impl<T: Scalar> Matrix<T> {
    /// Those of this process.
    pub(crate) fn host_blocks(&self) -> impl Iterator<Item = HostBlock<'_, T>> {
        let parts = self.parts().expect("only a matrix that was edited can fail");
        let mut entries = 0;
        parts.iter().map(move |part| {
            let first_entry = entries;
            entries += part.pattern.entries;
            HostBlock {
                rows: part.pattern.occupied_rows(),
                first_entry,
                matrix: part.rows().on_host(),
            }
        })
    }

    /// # Panics
    /// Another process has the row.
    pub(crate) fn host_block_of(&self, row: usize) -> HostBlock<'_, T> {
        let found = self.host_blocks().find(|block| block.rows.contains(&row));
        found.expect("this call needs all of a graph, and processes share this one")
    }

    /// The value of an entry, by its number.
    #[inline]
    pub(crate) fn host_value(&self, entry: usize) -> T {
        let has_it = |block: &HostBlock<T>| entry - block.first_entry < block.matrix.indices.len();
        let block = self.host_blocks().find(has_it).expect("the entry is the matrix's");
        block.matrix.value(entry - block.first_entry)
    }

    /// The values of a matrix on the host, on this copy of its structure, as `convert` makes them.
    pub(crate) fn with_values_of<W: Scalar, U: Scalar>(
        &self,
        host: &Matrix<W>,
        convert: fn(&[W]) -> Result<Cow<[U]>>,
    ) -> Result<Matrix<U>> {
        let placed = self.with_room_for::<U>()?;
        let layout = host.layout()?;
        let Some(blocks) = placed.blocks()? else {
            let values = host.data()?.values.host();
            return Matrix::on(&placed.data()?.pattern, convert(values)?, layout);
        };
        blocks.structure.with_values(layout, &mut |number| {
            let rows = &blocks.cut().ranges[number];
            let has_them = |block: &HostBlock<W>| rows.end <= block.rows.end;
            let from = host.host_blocks().find(has_them).expect("a copy has the same rows").matrix;
            let span = from.offsets[rows.start] as usize..from.offsets[rows.end] as usize;
            Ok(dispatch!(placed.backend(), upload(convert(&from.values[span])?))?.into())
        })
    }

    /// The same matrix, in blocks if values of this type would not fit one array.
    pub(crate) fn with_room_for<U>(&self) -> Result<Cow<'_, Self>> {
        let count = needed_blocks(self.backend(), self.count(), size_of::<U>());
        if count == 1 || self.blocks()?.is_some() {
            return Ok(Cow::Borrowed(self));
        }
        self.in_blocks_on(&self.context(), count).map(Cow::Owned)
    }

    /// A copy of a whole matrix, in about `count` blocks.
    pub(crate) fn in_blocks_on(&self, context: &Context, count: usize) -> Result<Self> {
        let data = self.data()?;
        let (cut, blocks) = data.blocks_on(&context.backend, 0..self.rows(), count)?;
        Self::assembled(cut, blocks, data.pattern.symmetric, data.layout)
    }
}
