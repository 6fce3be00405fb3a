//! Making edges of the rows of a table.

use super::cells::{Datum, cells, holds_text, plain_numbers};
use crate::base::cancellation;
use crate::graph::{EdgeList, Unreadable, WeightColumn};
use crate::host::tasks;
use crate::io::columns::{Layout, is_usual_name};
use crate::io::dealer::Dealer;
use crate::io::lines::quoted;
use crate::io::names::{Mentions, Naming, is_exactly_whole};
use crate::io::numbers::Number;
use crate::io::register::Register;
use crate::io::{ReadOptions, ReadReport};
use crate::{Error, IdKind, Result};
use arrow_array::RecordBatch;
use arrow_schema::{ArrowError, Schema};
use std::fmt::Display;
use std::path::Path;

/// How the table's rows become edges.
pub struct Plan<'a> {
    pub path: &'a Path,
    options: &'a ReadOptions,
    /// The names and the indices of the source, the target and any weight.
    columns: Vec<(String, usize)>,
    naming: Naming,
    skips_null_weights: bool,
}

/// The edges of some rows.
pub struct Part {
    mentions: Mentions,
    weights: WeightColumn,
    skipped: u64,
}

pub fn refusal(path: &Path, cause: impl Into<String>) -> Error {
    Error::Table { path: path.into(), cause: cause.into() }
}

pub fn damaged<E: Display>(path: &Path) -> impl Fn(E) -> Error {
    move |cause| refusal(path, format!("it is damaged, or uses what cannot be read ({cause})"))
}

impl<'a> Plan<'a> {
    pub fn new(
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
    pub fn projection(&self) -> Vec<usize> {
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

    pub fn part(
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
    pub fn edges<P: Sync>(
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
