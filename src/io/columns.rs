//! Which of an edge list's columns are the source, the target and the weight.

use super::lines::quoted;
use crate::{Error, Result};
use std::num::NonZeroUsize;
use std::str::FromStr;

/// One column of an edge list.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// By its name in the header, in any case.
    Name(String),
    /// By its position, from 1.
    Position(NonZeroUsize),
}

/// The columns to read. It parses from `SOURCE,TARGET[,WEIGHT]`, each a name or a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Columns {
    source: Column,
    target: Column,
    weight: Option<Column>,
}

impl Columns {
    /// The columns of a graph without weights.
    pub fn new(source: Column, target: Column) -> Self {
        Self { source, target, weight: None }
    }

    /// Adds a column of weights.
    #[must_use]
    pub fn weight(self, weight: Column) -> Self {
        Self { weight: Some(weight), ..self }
    }
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let column = |word: &str| match word.trim().parse().map(NonZeroUsize::new) {
            Ok(Some(position)) => Ok(Column::Position(position)),
            Ok(None) => Err(Error::invalid("columns", "positions count from 1")),
            Err(_) => Ok(Column::Name(word.trim().to_owned())),
        };
        match text.split(',').collect::<Vec<_>>()[..] {
            [source, target] => Ok(Self::new(column(source)?, column(target)?)),
            [source, target, weight] => {
                Ok(Self::new(column(source)?, column(target)?).weight(column(weight)?))
            }
            _ => Err(Error::invalid("columns", format!("{text:?} is not SOURCE,TARGET[,WEIGHT]"))),
        }
    }
}

const SOURCE_NAMES: &[&str] = &["source", "src", "from", "fromnodeid", "node_1", "node1"];
const TARGET_NAMES: &[&str] =
    &["target", "dst", "dest", "destination", "to", "tonodeid", "node_2", "node2"];
const WEIGHT_NAMES: &[&str] = &["weight"];

/// Columns by index from 0, as the first row settles them.
#[derive(Clone, Copy)]
pub struct Layout {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    /// The first row names the columns that were asked for, or uses the usual names.
    pub is_named: bool,
}

fn find(first_row: &[&str], names: &[&str]) -> Option<usize> {
    first_row
        .iter()
        .position(|cell| names.iter().any(|name| cell.to_lowercase() == name.to_lowercase()))
}

impl Layout {
    /// The usual names where the row has them, and otherwise the first three columns. Fails with
    /// the cause, for a message.
    pub fn usual(first_row: &[&str]) -> Result<Self, String> {
        let [source, target, weight] =
            [SOURCE_NAMES, TARGET_NAMES, WEIGHT_NAMES].map(|names| find(first_row, names));
        let is_named = source.is_some() && target.is_some();
        let is_misplaced = source.is_some_and(|at| at != 0)
            || target.is_some_and(|at| at != 1)
            || weight.is_some_and(|at| at < 2);
        if !is_named && is_misplaced {
            return Err("the header does not start with the source and the target; choose them with --columns".into());
        }
        let (source, target) = (source.unwrap_or(0), target.unwrap_or(1));
        let has_more = first_row.iter().skip(2).any(|cell| !cell.is_empty());
        let third = (has_more && source.max(target) == 1).then_some(2);
        Ok(Self { source, target, weight: weight.or(third), is_named })
    }

    /// Fails with the cause, for a message.
    pub fn chosen(first_row: &[&str], columns: &Columns) -> Result<Self, String> {
        let mut is_named = false;
        let mut index = |column: &Column| match column {
            Column::Position(position) if position.get() <= first_row.len() => {
                Ok(position.get() - 1)
            }
            Column::Position(position) => Err(format!("the first row has no column {position}")),
            Column::Name(name) => {
                is_named = true;
                find(first_row, &[name])
                    .ok_or_else(|| format!("no column is named {}", quoted(name)))
            }
        };
        let (source, target) = (index(&columns.source)?, index(&columns.target)?);
        let weight = columns.weight.as_ref().map(index).transpose()?;
        Ok(Self { source, target, weight, is_named })
    }
}
