//! Writing batches of rows.

use super::Container;
use crate::graph::{Edge, SortedIds, Weights};
use crate::{Graph, IdKind};
use arrow_array::{ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch, UInt64Array};
use arrow_ipc::writer::FileWriter;
use arrow_schema::ArrowError;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use std::io::{self, Write};
use std::sync::Arc;

pub const ROWS_IN_A_BATCH: usize = 1 << 16;

/// The ids at some positions, without their sides.
pub fn id_array(ids: &SortedIds, positions: impl Iterator<Item = Option<usize>>) -> ArrayRef {
    match ids.kind() {
        IdKind::Text => {
            Arc::new(positions.map(|at| ids.label_at(at?)).collect::<LargeStringArray>())
        }
        IdKind::Numbers => {
            Arc::new(positions.map(|at| ids.at(at?).as_number()).collect::<UInt64Array>())
        }
    }
}

/// There is at least one batch, which may have no rows.
pub fn write_batches(
    container: Container,
    batches: &mut dyn Iterator<Item = Result<RecordBatch, ArrowError>>,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let first = batches.next().expect("there is a batch").map_err(io::Error::other)?;
    let schema = first.schema();
    let mut batches = [Ok(first)].into_iter().chain(batches);
    if container == Container::Arrow {
        let write = || {
            let mut writer = FileWriter::try_new_buffered(out, &schema)?;
            batches.try_for_each(|batch| writer.write(&batch?))?;
            writer.finish()
        };
        return write().map_err(|error| match error {
            ArrowError::IoError(_, cause) => cause,
            other => io::Error::other(other),
        });
    }
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let mut writer = ArrowWriter::try_new(out, schema, Some(properties))?;
    batches.try_for_each(|batch| writer.write(&batch?))?;
    Ok(writer.close().map(drop)?)
}

pub fn write_edges(
    graph: &Graph,
    container: Container,
    out: &mut (dyn Write + Send),
) -> io::Result<()> {
    let mut edges = graph.sorted_edges();
    let batch = |_| {
        let edges: Vec<Edge> = edges.by_ref().take(ROWS_IN_A_BATCH).collect();
        let ids =
            |end: usize| id_array(&graph.ids.sorted, edges.iter().map(|edge| Some(edge.ends[end])));
        let entries = edges.iter().map(|edge| edge.entry);
        let weights: Option<ArrayRef> = match &graph.weights {
            Weights::Small(all) => {
                Some(Arc::new(Int64Array::from_iter_values(entries.map(|at| all.at(at).into()))))
            }
            Weights::Integer(all) => {
                Some(Arc::new(Int64Array::from_iter_values(entries.map(|at| all.at(at)))))
            }
            Weights::Real(all) => {
                Some(Arc::new(Float64Array::from_iter_values(entries.map(|at| all.at(at)))))
            }
            Weights::None | Weights::Unreadable(_) => None,
        };
        let columns = [("source", ids(0)), ("target", ids(1))].into_iter();
        RecordBatch::try_from_iter(columns.chain(weights.map(|weights| ("weight", weights))))
    };
    let count = graph.edge_count().div_ceil(ROWS_IN_A_BATCH as u64).max(1);
    write_batches(container, &mut (0..count).map(batch), out)
}
