//! Taking batches of rows out of Parquet and Arrow, in a file or in a stream.

use super::footer::open_checked;
use super::rows::{Plan, damaged, refusal};
use super::{Container, ROWS_IN_A_BATCH};
use crate::graph::EdgeList;
use crate::io::dealer::Dealer;
use crate::io::lines::Lines;
use crate::io::{ReadOptions, ReadReport};
use crate::{Error, Result};
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::StreamReader;
use arrow_schema::ArrowError;
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::iter::once;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// The cells of so many rows stay in the cache.
const ROWS_AT_ONCE: usize = 1 << 13;

/// `open` gives each thread a reader of its own. With a dealer it is called for one at a time.
fn read_parquet<R: ChunkReader + 'static>(
    open: impl Fn() -> Result<R> + Sync,
    path: &Path,
    options: &ReadOptions,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let metadata =
        ArrowReaderMetadata::load(&open()?, Default::default()).map_err(damaged(path))?;
    let plan = Plan::new(metadata.schema(), path, options, report)?;
    let batches_of = |groups, rows_at_once| {
        ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, metadata.clone())
            .with_projection(ProjectionMask::roots(metadata.parquet_schema(), plan.projection()))
            .with_row_groups(groups)
            .with_batch_size(rows_at_once)
            .build()
            .map_err(damaged(path))
    };
    let groups = metadata.metadata().row_groups();
    // A row group for each thread might be the whole table.
    if dealer.is_some() {
        let mut batches = batches_of((0..groups.len()).collect(), ROWS_IN_A_BATCH)?;
        return read_projected(&plan, &mut batches, report, dealer);
    }
    let mut first_rows = vec![0u64];
    for group in groups {
        first_rows.push(first_rows[first_rows.len() - 1].wrapping_add_signed(group.num_rows()));
    }
    let part =
        |&group: &usize| plan.part(batches_of(vec![group], ROWS_AT_ONCE)?, first_rows[group]);
    plan.edges(&mut (0..groups.len()).map(Ok), &part, report, None)
}

/// `path` stands for the table in errors.
pub fn read_batches(
    batches: impl RecordBatchReader,
    path: &Path,
    options: &ReadOptions,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let plan = Plan::new(&batches.schema(), path, options, report)?;
    let mut projected = batches.map(|batch| batch?.project(&plan.projection()));
    read_projected(&plan, &mut projected, report, dealer)
}

/// The batches have the columns of the plan's projection.
fn read_projected(
    plan: &Plan,
    batches: &mut dyn Iterator<Item = Result<RecordBatch, ArrowError>>,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let path = plan.path;
    let slices_of = |batch: Result<RecordBatch, ArrowError>| {
        let batch = batch.map_err(damaged(path))?;
        // A column of nulls takes no bytes, so a damaged file can claim any number of them.
        if batch.columns().iter().all(|column| column.data_type().is_null()) {
            return Err(refusal(path, "its columns hold only nulls"));
        }
        let rows = batch.num_rows();
        let slice = move |start| batch.slice(start, ROWS_IN_A_BATCH.min(rows - start));
        Ok(Vec::from_iter((0..rows).step_by(ROWS_IN_A_BATCH).map(slice)))
    };
    let mut rows_before = 0;
    let mut pieces = batches.fuse().map(slices_of).flat_map(|slices| {
        let with_first_row = |slice: RecordBatch| {
            let first_row = rows_before;
            rows_before += slice.num_rows() as u64;
            Ok((slice, first_row))
        };
        slices.map_or_else(
            |error| vec![Err(error)],
            |all| all.into_iter().map(with_first_row).collect(),
        )
    });
    let part =
        |(slice, first_row): &(RecordBatch, u64)| plan.part(once(Ok(slice.clone())), *first_row);
    plan.edges(&mut pieces, &part, report, dealer)
}

/// A copy of a stream in a file without a name, which goes when it is closed.
fn temporary_copy(stream: &mut Lines) -> Result<File> {
    let mut copy = || {
        let mut file = tempfile::tempfile()?;
        io::copy(&mut stream.source, &mut file).map(|_| file)
    };
    copy().map_err(|cause| {
        let folder = std::env::temp_dir();
        let cause = format!("copying it to {} failed ({cause})", folder.display());
        refusal(stream.path, cause)
    })
}

/// `is_file` says whether the stream's path names a regular file.
pub fn read(
    container: Container,
    mut stream: Lines,
    is_file: bool,
    options: &ReadOptions,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let path = stream.path;
    let failed = |cause| Error::Io { path: path.into(), cause };
    let read = || {
        // Parquet, and Arrow's form for files, say at their end where their parts are.
        let is_parquet = matches!(container, Container::Parquet);
        let can_seek = is_file && stream.compression.is_none();
        let batches: Result<Box<dyn RecordBatchReader>, _>;
        if !is_parquet && !stream.head().starts_with(b"ARROW1") {
            batches = StreamReader::try_new(stream.source, None).map(|all| Box::new(all) as _);
        } else if can_seek || dealer.is_some() {
            // One of several processes may have no room for all the bytes.
            let copy = (!can_seek).then(|| temporary_copy(&mut stream)).transpose()?;
            let open = || copy.as_ref().map_or_else(|| File::open(path), File::try_clone);
            if is_parquet {
                return read_parquet(|| open().map_err(failed), path, options, report, dealer);
            }
            batches = open_checked(BufReader::new(open().map_err(failed)?));
        } else {
            let mut bytes = Vec::new();
            stream.source.read_to_end(&mut bytes).map_err(failed)?;
            let bytes = Bytes::from(bytes);
            if is_parquet {
                return read_parquet(|| Ok(bytes.clone()), path, options, report, dealer);
            }
            batches = open_checked(Cursor::new(bytes));
        }
        read_batches(batches.map_err(damaged(path))?, path, options, report, dealer)
    };
    // The crates' decoders panic on some damage.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(refusal(path, "it is damaged")))
}
