//! Writing a table as Parquet or Arrow.

use super::column::{TableColumn, Values};
use super::table::Table;
use crate::graph::SortedIds;
use crate::io::arrow::{Container, ROWS_IN_A_BATCH, id_array, write_batches};
use crate::{Error, Result};
use arrow_array::{ArrayRef, ArrowPrimitiveType, PrimitiveArray, RecordBatch, StringArray, types};
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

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

    fn write_into(&self, container: Container, out: &mut (dyn Write + Send)) -> Result<()> {
        if self.columns().is_empty() {
            return Err(Error::invalid("table", "it is only a summary"));
        }
        let has_sides = matches!(self.ids.sorted, SortedIds::Sides(_));
        let with_sides = has_sides.then(|| self.clone().with_sides());
        let table = with_sides.as_ref().unwrap_or(self);
        let batch = |start: usize| {
            let rows = start..table.rows().min(start + ROWS_IN_A_BATCH);
            let field = |column: &'_ TableColumn| {
                (
                    column.name().to_owned(),
                    table.array(column, rows.clone()),
                    column.present().is_some(),
                )
            };
            RecordBatch::try_from_iter_with_nullable(table.columns().iter().map(field))
        };
        let mut batches = (0..table.rows().max(1)).step_by(ROWS_IN_A_BATCH).map(batch);
        write_batches(container, &mut batches, out)
            .map_err(|cause| Error::Write { path: None, cause })
    }

    fn array(&self, column: &TableColumn, rows: Range<usize>) -> ArrayRef {
        fn numbers<T: ArrowPrimitiveType>(
            values: &[T::Native],
            rows: impl Iterator<Item = Option<usize>>,
        ) -> ArrayRef {
            Arc::new(rows.map(|row| Some(values[row?])).collect::<PrimitiveArray<T>>())
        }
        let rows = rows.map(|row| column.has(row).then_some(row));
        match column.values() {
            Values::U32(values) => numbers::<types::UInt32Type>(values, rows),
            Values::U64(values) => numbers::<types::UInt64Type>(values, rows),
            Values::I64(values) => numbers::<types::Int64Type>(values, rows),
            Values::F64(values) => numbers::<types::Float64Type>(values, rows),
            Values::Vertices(positions) => {
                id_array(&self.ids.sorted, rows.map(|row| Some(positions[row?] as usize)))
            }
            Values::Sides(sides) => {
                Arc::new(rows.map(|row| Some(sides[row?].name())).collect::<StringArray>())
            }
        }
    }
}
