//! A table as Arrow's arrays: lent to another library, or written as Parquet or Arrow.

use super::column::{Stored, TableColumn};
use super::table::Table;
use crate::io::arrow::{Container, ROWS_IN_A_BATCH, id_array, write_batches};
use crate::{Error, Result};
use arrow_array::ffi_stream::FFI_ArrowArrayStream;
use arrow_array::{
    ArrayRef, ArrowPrimitiveType, PrimitiveArray, RecordBatch, RecordBatchIterator, StringArray,
    types,
};
use arrow_buffer::{Buffer, NullBuffer};
use bytemuck::cast_slice;
use bytes::Bytes;
use std::ffi::c_void;
use std::io::Write;
use std::sync::Arc;

/// Keeps a column's numbers alive for as long as Arrow has them.
struct Lent(Arc<Stored>);

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        match &*self.0 {
            Stored::U32(values) | Stored::Vertices(values) => cast_slice(values),
            Stored::U64(values) => cast_slice(values),
            Stored::I64(values) => cast_slice(values),
            Stored::F64(values) => cast_slice(values),
            Stored::Sides(_) => &[],
        }
    }
}

fn numbers<T: ArrowPrimitiveType>(column: &TableColumn) -> ArrayRef {
    let bytes = Buffer::from(Bytes::from_owner(Lent(column.stored.clone())));
    Arc::new(PrimitiveArray::<T>::new(bytes.into(), column.present().map(NullBuffer::from)))
}

impl Table {
    /// Writes the rows as Parquet, with [their sides](Self::with_sides) if they have any. Ids are exact:
    /// numbers are unsigned 64-bit integers, and labels are strings.
    ///
    /// # Errors
    /// The table has no columns, or [`Error::Write`].
    pub fn write_parquet(&self, mut out: impl Write + Send) -> Result<()> {
        self.write_into(Container::Parquet, &mut out)
    }

    /// Like [`write_parquet`](Self::write_parquet), as an Arrow IPC file, which is also Feather's format.
    pub fn write_arrow(&self, mut out: impl Write + Send) -> Result<()> {
        self.write_into(Container::Arrow, &mut out)
    }

    /// Lends the rows as [Arrow's C stream], with the types of [`write_parquet`](Self::write_parquet).
    /// Only ids and sides are copied. The stream may outlive the table.
    ///
    /// [Arrow's C stream]: https://arrow.apache.org/docs/format/CStreamInterface.html
    ///
    /// # Errors
    /// The table has no columns. Nothing is then written.
    ///
    /// # Safety
    /// `out` must be valid for writing an `ArrowArrayStream`, and aligned for one.
    pub unsafe fn export_arrow_stream(&self, out: *mut c_void) -> Result<()> {
        let batch = self.to_batch()?;
        let schema = batch.schema();
        let stream =
            FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new([Ok(batch)], schema)));
        // SAFETY: the caller vouches for the place.
        unsafe { out.cast::<FFI_ArrowArrayStream>().write(stream) };
        Ok(())
    }

    fn write_into(&self, container: Container, out: &mut (dyn Write + Send)) -> Result<()> {
        let whole = self.to_batch()?;
        let batch = |start: usize| Ok(whole.slice(start, ROWS_IN_A_BATCH.min(self.rows() - start)));
        let mut batches = (0..self.rows().max(1)).step_by(ROWS_IN_A_BATCH).map(batch);
        write_batches(container, &mut batches, out)
            .map_err(|cause| Error::Write { path: None, cause })
    }

    fn to_batch(&self) -> Result<RecordBatch> {
        let table = self.clone().with_sides();
        let field = |column: &'_ TableColumn| {
            (column.name().to_owned(), self.array(column), column.present().is_some())
        };
        // The columns are of one length, so only a lack of any is refused.
        RecordBatch::try_from_iter_with_nullable(table.columns().iter().map(field))
            .map_err(|_| Error::invalid("table", "it is only a summary"))
    }

    fn array(&self, column: &TableColumn) -> ArrayRef {
        let rows = (0..column.len()).map(|row| column.has(row).then_some(row));
        match &*column.stored {
            Stored::U32(_) => numbers::<types::UInt32Type>(column),
            Stored::U64(_) => numbers::<types::UInt64Type>(column),
            Stored::I64(_) => numbers::<types::Int64Type>(column),
            Stored::F64(_) => numbers::<types::Float64Type>(column),
            Stored::Vertices(positions) => {
                id_array(&self.ids.sorted, rows.map(|row| Some(positions[row?] as usize)))
            }
            Stored::Sides(sides) => {
                Arc::new(rows.map(|row| Some(sides[row?].name())).collect::<StringArray>())
            }
        }
    }
}
