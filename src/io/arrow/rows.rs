//! Reading a table of edges.

use super::cells::{Datum, cells, holds_text, plain_numbers};
use super::{Container, ROWS_IN_A_BATCH};
use crate::base::cancellation;
use crate::graph::{EdgeList, Unreadable, WeightColumn};
use crate::host::tasks;
use crate::io::columns::{Layout, is_usual_name};
use crate::io::dealer::Dealer;
use crate::io::lines::{Lines, quoted};
use crate::io::names::{Mentions, Naming, is_exactly_whole};
use crate::io::numbers::Number;
use crate::io::register::Register;
use crate::io::{ReadOptions, ReadReport};
use crate::{Error, IdKind, Result};
use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, Schema};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;
use std::fmt::Display;
use std::fs::File;
use std::io::{Cursor, Read};
use std::iter::once;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// The cells of so many rows stay in the cache.
const ROWS_AT_ONCE: usize = 1 << 13;

/// How the table's rows become edges.
struct Plan<'a> {
    path: &'a Path,
    options: &'a ReadOptions,
    /// The names and the indices of the source, the target and any weight.
    columns: Vec<(String, usize)>,
    naming: Naming,
    skips_null_weights: bool,
}

/// The edges of some rows.
struct Part {
    mentions: Mentions,
    weights: WeightColumn,
    skipped: u64,
}

fn refusal(path: &Path, cause: impl Into<String>) -> Error {
    Error::Table { path: path.into(), cause: cause.into() }
}

fn damaged<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| refusal(path, format!("it is damaged, or uses what cannot be read ({cause})"))
}

impl<'a> Plan<'a> {
    fn new(
        schema: &Schema,
        path: &'a Path,
        options: &'a ReadOptions,
        report: &mut ReadReport,
    ) -> Result<Self> {
        let names: Vec<&str> = schema.fields().iter().map(|field| field.name().as_str()).collect();
        // pandas saves the row numbers of a filtered frame as last columns.
        let own = names.iter().take_while(|name| !name.starts_with("__index_level_")).count();
        let layout = match &options.columns {
            _ if names.len() < 2 => Err("a table of edges needs two columns".into()),
            Some(columns) => Layout::chosen(&names, names.len(), columns),
            None => Layout::usual(&names[..own.max(2)]).map_err(|_| {
                let names = quoted(&names.join(", "));
                format!("its columns {names} do not start with the source and the target; choose them with --columns")
            }),
        };
        let layout = layout.map_err(|cause| refusal(path, cause))?;
        report.note_columns(layout, Some(&names), own.max(2), options);
        let ends = [layout.source, layout.target];
        let has_text = ends.iter().any(|&at| holds_text(schema.field(at).data_type()));
        let naming =
            match options.ids.unwrap_or(if has_text { IdKind::Text } else { IdKind::Numbers }) {
                IdKind::Text => Naming::Labels,
                IdKind::Numbers => Naming::AnyNumbers,
            };
        // A weight's nulls say which rows to skip even where its values do not matter, so that every
        // command gets the same graph. A third column that is only a note has no say.
        let is_weight = |at: usize| {
            options.columns.is_some()
                || is_usual_name(names[at])
                || schema.field(at).data_type().is_numeric()
        };
        let skips_null_weights = options.skips_nulls && layout.weight.is_some_and(is_weight);
        let weight = layout.weight.filter(|_| !options.skips_weights || skips_null_weights);
        let columns = ends.into_iter().chain(weight).map(|at| (names[at].into(), at)).collect();
        Ok(Self { path, options, columns, naming, skips_null_weights })
    }

    /// The indices of the columns that are read, in the file's order.
    fn projection(&self) -> Vec<usize> {
        let mut indices: Vec<_> = self.columns.iter().map(|&(_, at)| at).collect();
        indices.sort_unstable();
        indices.dedup();
        indices
    }

    /// Fails with the cause, for a message.
    fn id(&self, mentions: &mut Mentions, datum: Datum) -> Result<u64, String> {
        let no_number = |id: &dyn Display| {
            format!("has {id}, which is not a whole number from 0 to 2^64 - 1; pass --ids text")
        };
        match (datum, self.naming) {
            (Datum::Null, _) => Err("is null; pass --skip-nulls to leave such rows out".into()),
            (Datum::Text(label), Naming::Labels) => Ok(mentions.label(label)),
            (Datum::Text(text), _) => text.parse().map_err(|_| no_number(&quoted(text))),
            (Datum::Integer(integer), Naming::Labels) => Ok(mentions.label(&integer.to_string())),
            (Datum::Integer(integer), _) => integer.try_into().map_err(|_| no_number(&integer)),
            // pandas makes reals of a column of integers that has a gap.
            (Datum::Real(real), _) if is_exactly_whole(real) => {
                self.id(mentions, Datum::Integer(real as i128))
            }
            (Datum::Real(real), _) => Err(format!("has {real}, which is no id")),
        }
    }

    /// Adds a batch, which has the columns of the projection. `first_row` counts from 0.
    fn add(&self, part: &mut Part, batch: &RecordBatch, first_row: u64) -> Result<()> {
        let projection = self.projection();
        let array = |column: usize| {
            batch.column(projection.partition_point(|&at| at < self.columns[column].1))
        };
        let of_wrong_type = |column: usize| {
            let name = quoted(&self.columns[column].0);
            format!(
                "the column {name} holds {}; choose others with --columns",
                array(column).data_type()
            )
        };
        let flaw = |cause| Unreadable::InTable { path: self.path.into(), cause };
        let weights = (self.columns.len() > 2).then(|| cells(array(2)));
        if let Some(None) = weights {
            part.weights.spoil(flaw(of_wrong_type(2)));
        }
        let weights = weights.flatten();
        let in_cell = |row: usize, column: usize, cause| {
            let row = first_row + row as u64 + 1;
            format!("in row {row}, the column {} {cause}", quoted(&self.columns[column].0))
        };
        let mut push_weight = |row: usize, weight: Datum| match number_in(weight) {
            Ok(number) => number.push_onto(&mut part.weights),
            Err(cause) => part.weights.spoil(flaw(in_cell(row, 2, cause))),
        };

        if self.naming != Naming::Labels
            && !self.options.skips_nulls
            && let Some(sources) = plain_numbers(array(0))
            && let Some(targets) = plain_numbers(array(1))
        {
            sources.into_iter().zip(targets).for_each(|ends| part.mentions.edges.push(ends.into()));
            weights
                .into_iter()
                .flatten()
                .enumerate()
                .for_each(|(row, weight)| push_weight(row, weight));
            return Ok(());
        }
        let ids = |end| cells(array(end)).ok_or_else(|| refusal(self.path, of_wrong_type(end)));
        let ends = [ids(0)?, ids(1)?];
        for row in 0..batch.num_rows() {
            let weight = weights.as_ref().map(|weights| weights[row]);
            let mut own = [ends[0][row], ends[1][row]]
                .into_iter()
                .chain(weight.filter(|_| self.skips_null_weights));
            if self.options.skips_nulls && own.any(|cell| matches!(cell, Datum::Null)) {
                part.skipped += 1;
                continue;
            }
            let refused = |end: usize, cause| refusal(self.path, in_cell(row, end, cause));
            let source =
                self.id(&mut part.mentions, ends[0][row]).map_err(|cause| refused(0, cause))?;
            let target =
                self.id(&mut part.mentions, ends[1][row]).map_err(|cause| refused(1, cause))?;
            part.mentions.edges.push([source, target]);
            weight.inspect(|&weight| push_weight(row, weight));
        }
        Ok(())
    }

    fn part(
        &self,
        batches: impl Iterator<Item = Result<RecordBatch, ArrowError>>,
        mut first_row: u64,
    ) -> Result<Part> {
        let mut part =
            Part { mentions: Mentions::new(self.naming), weights: WeightColumn::None, skipped: 0 };
        for batch in batches {
            let batch = batch.map_err(damaged(self.path))?;
            self.add(&mut part, &batch, first_row)?;
            first_row += batch.num_rows() as u64;
        }
        Ok(part)
    }

    /// Joins the parts of some pieces of the table. Each thread has one piece at a time.
    fn edges<P: Sync>(
        &self,
        pieces: &mut dyn Iterator<Item = Result<P>>,
        part: &(dyn Fn(&P) -> Result<Part> + Sync),
        report: &mut ReadReport,
        dealer: Option<&mut Dealer>,
    ) -> Result<EdgeList> {
        let mut all = Register::new(self.naming, dealer);
        loop {
            cancellation::check()?;
            let next = pieces.take(tasks::threads()).collect::<Result<Vec<_>>>()?;
            if next.is_empty() {
                return all.into_edges();
            }
            for part in tasks::map(next.len(), &|number| part(&next[number])) {
                let part = part?;
                report.rows_skipped += part.skipped;
                all.append(part.mentions, part.weights, &[])?;
            }
        }
    }
}

/// Fails with the cause, for a message.
fn number_in(datum: Datum) -> Result<Number, String> {
    match datum {
        Datum::Null => Err("is null; pass --skip-nulls to leave such rows out".into()),
        Datum::Integer(integer) => integer
            .try_into()
            .map(Number::Integer)
            .map_err(|_| format!("has {integer}, which does not fit a 64-bit integer")),
        Datum::Real(real) if real.is_finite() => Ok(Number::Real(real)),
        Datum::Real(real) => Err(format!("has {real}, which is not a finite number")),
        Datum::Text(text) => Number::weight(Some(text)).map_err(|_| {
            format!("has {}, which is no weight; choose others with --columns", quoted(text))
        }),
    }
}

/// `open` gives each thread a reader of its own.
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
    let groups = metadata.metadata().row_groups();
    let mut first_rows = vec![0u64];
    for group in groups {
        first_rows.push(first_rows[first_rows.len() - 1].wrapping_add_signed(group.num_rows()));
    }
    let part = |&group: &usize| {
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, metadata.clone())
            .with_projection(ProjectionMask::roots(metadata.parquet_schema(), plan.projection()))
            .with_row_groups(vec![group])
            .with_batch_size(ROWS_AT_ONCE)
            .build();
        plan.part(batches.map_err(damaged(path))?, first_rows[group])
    };
    plan.edges(&mut (0..groups.len()).map(Ok), &part, report, dealer)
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
    let slices_of = |batch: Result<RecordBatch, ArrowError>| {
        let batch =
            batch.and_then(|batch| batch.project(&plan.projection())).map_err(damaged(path))?;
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

fn all_bytes(mut stream: Lines) -> Result<Bytes> {
    let mut bytes = Vec::new();
    let failed = |cause| Error::Io { path: stream.path.into(), cause };
    stream.source.read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes.into())
}

/// `is_file` says whether the stream's path names a regular file.
pub fn read(
    container: Container,
    stream: Lines,
    is_file: bool,
    options: &ReadOptions,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let path = stream.path;
    let failed = |cause| Error::Io { path: path.into(), cause };
    let read = || {
        let open = || File::open(path).map_err(failed);
        let can_seek = is_file && stream.compression.is_none();
        // Parquet, and Arrow's form for files, say at their end where their parts are.
        let is_read_from_its_end = stream.head().starts_with(b"ARROW1");
        let batches: Result<Box<dyn RecordBatchReader>, _> = match container {
            Container::Parquet if can_seek => {
                return read_parquet(open, path, options, report, dealer);
            }
            Container::Parquet => {
                let bytes = all_bytes(stream)?;
                return read_parquet(|| Ok(bytes.clone()), path, options, report, dealer);
            }
            Container::Arrow if !is_read_from_its_end => {
                StreamReader::try_new(stream.source, None).map(|reader| Box::new(reader) as _)
            }
            Container::Arrow if can_seek => {
                FileReader::try_new_buffered(open()?, None).map(|reader| Box::new(reader) as _)
            }
            Container::Arrow => {
                let bytes = Cursor::new(all_bytes(stream)?);
                FileReader::try_new(bytes, None).map(|reader| Box::new(reader) as _)
            }
        };
        read_batches(batches.map_err(damaged(path))?, path, options, report, dealer)
    };
    // The crates' decoders panic on some damage.
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(refusal(path, "it is damaged")))
}
