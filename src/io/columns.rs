//! Which of an edge list's columns are the source, the target and the weight.

use super::lines::quoted;
use crate::{Error, Result};
use serde::{Deserialize, Serialize};
use std::num::NonZeroUsize;
use std::str::FromStr;

/// One column of an edge list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Column {
    /// By its name in the header, in any case.
    Name(String),
    /// By its position, from 1.
    Position(NonZeroUsize),
}

/// The columns to read. It parses from `SOURCE,TARGET[,WEIGHT]`, each a name or a position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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

impl Columns {
    /// The attribute of the weights, for a format whose edges have a `source`, a `target` and attributes.
    pub(super) fn weight_attribute(&self) -> Result<Option<&str>> {
        let is_called = |column: &Column, name| matches!(column, Column::Name(own) if own.eq_ignore_ascii_case(name));
        match &self.weight {
            _ if !is_called(&self.source, "source") || !is_called(&self.target, "target") => None,
            None => Some(None),
            Some(Column::Name(name)) => Some(Some(name.as_str())),
            Some(Column::Position(_)) => None,
        }
        .ok_or_else(|| {
            Error::invalid("columns", "for this format they are source,target[,ATTRIBUTE]")
        })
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

const SOURCE_NAMES: &[&str] =
    &["source", "src", "from", "origin", "sourceid", "fromid", "fromnodeid", "node1", "id1"];
const TARGET_NAMES: &[&str] =
    &["target", "dst", "dest", "destination", "to", "targetid", "toid", "tonodeid", "node2", "id2"];
const WEIGHT_NAMES: &[&str] = &["weight"];
/// Names that count only together. `start` and `end`, or `u` and `v`, are too often vertices.
const PAIRS_OF_NAMES: &[[&str; 2]] = &[
    ["startid", "endid"],
    ["sourcenode", "targetnode"],
    ["fromnode", "tonode"],
    ["nodea", "nodeb"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["senderid", "receiverid"],
    ["senderid", "recipientid"],
    ["payer", "payee"],
    ["payerid", "payeeid"],
    ["fromaccount", "toaccount"],
    ["fromaddress", "toaddress"],
    ["nameorig", "namedest"],
    ["caller", "callee"],
    ["follower", "followee"],
    ["followerid", "followeeid"],
    ["rater", "ratee"],
    ["citing", "cited"],
    ["protein1", "protein2"],
];

/// Columns by index from 0, as the first row settles them.
#[derive(Clone, Copy)]
pub struct Layout {
    pub source: usize,
    pub target: usize,
    pub weight: Option<usize>,
    /// The first row names the columns that were asked for, or uses the usual names.
    pub is_named: bool,
}

/// A column's name without what Gremlin (`~from`, `weight:Double`), Neo4j (`id:START_ID(Person)`) or
/// STRING (`#node1`) adds to it.
fn undecorated(cell: &str) -> &str {
    const TYPES: [&str; 5] = ["int", "long", "float", "double", "string"];

    let cell = cell.trim_start_matches(['~', '#']);
    let Some((name, suffix)) = cell.split_once(':') else { return cell };
    match suffix.split_once('(').map_or(suffix, |(role, _)| role) {
        role @ ("START_ID" | "END_ID") => role,
        kind if TYPES.iter().any(|known| kind.eq_ignore_ascii_case(known)) => name,
        _ => cell,
    }
}

/// The columns of the source and the target, if a row has names that are known for both.
pub fn named_ends(row: &[&str]) -> Option<[usize; 2]> {
    let among = |names: &[&str]| row.iter().position(|cell| is_among(cell, names));
    let by_pair = |[source, target]: &[&str; 2]| among(&[source]).zip(among(&[target]));
    let usual = among(SOURCE_NAMES).zip(among(TARGET_NAMES));
    usual.or_else(|| PAIRS_OF_NAMES.iter().find_map(by_pair)).map(Into::into)
}

/// Whether two columns are named as the ids of different things. Usual names say so only by Neo4j's
/// spaces of ids, as in `:START_ID(Person)`.
pub fn name_two_kinds(names: [&str; 2], are_usual: bool) -> bool {
    if are_usual {
        return matches!(names.map(|name| name.split_once("_ID(")), [Some(a), Some(b)] if a.1 != b.1);
    }
    let [a, b] = names.map(|name| name.to_lowercase().replace(['_', '-', ' '], ""));
    matches!([&a, &b].map(|name| name.strip_suffix("id")), [Some(a), Some(b)] if a != b)
}

/// Whether a cell has one of the usual `names`, in any case and with any breaks between its words.
fn is_among(cell: &str, names: &[&str]) -> bool {
    let cell = undecorated(cell);
    let letters = || cell.bytes().filter(|byte| !b"_- ".contains(byte));
    names.iter().any(|name| letters().map(|byte| byte.to_ascii_lowercase()).eq(name.bytes()))
}

pub fn is_usual_name(cell: &str) -> bool {
    [SOURCE_NAMES, TARGET_NAMES, WEIGHT_NAMES].into_iter().any(|names| is_among(cell, names))
}

/// Whether a cell has a usual name for a column of vertices.
pub fn names_vertices(cell: &str) -> bool {
    [&["vertex", "node", "id"], SOURCE_NAMES, TARGET_NAMES]
        .into_iter()
        .any(|names| is_among(cell, names))
}

pub fn are_usual_names([source, target]: [&str; 2]) -> bool {
    is_among(source, SOURCE_NAMES) && is_among(target, TARGET_NAMES)
}

impl Layout {
    /// The first three columns.
    pub fn by_position(first_row: &[&str]) -> Self {
        let has_more = first_row.iter().skip(2).any(|cell| !cell.is_empty());
        Self { source: 0, target: 1, weight: has_more.then_some(2), is_named: false }
    }

    /// The usual names where the row has them, and otherwise the first three columns. Fails with
    /// the cause, for a message.
    pub fn usual(first_row: &[&str]) -> Result<Self, String> {
        let [source, target, weight] = [SOURCE_NAMES, TARGET_NAMES, WEIGHT_NAMES]
            .map(|names| first_row.iter().position(|cell| is_among(cell, names)));
        let named = named_ends(first_row);
        let is_named = named.is_some();
        let is_misplaced = source.is_some_and(|at| at != 0)
            || target.is_some_and(|at| at != 1)
            || weight.is_some_and(|at| at < 2);
        if !is_named && is_misplaced {
            return Err("the header does not start with the source and the target; \
                choose them with --columns, or pass --no-header if this row is an edge"
                .into());
        }
        let [source, target] = named.unwrap_or([0, 1]);
        let first = source.min(target);
        let third = Self::by_position(&first_row[first..]).weight.map(|at| first + at);
        let third = third.filter(|_| source.abs_diff(target) == 1);
        let amount =
            first_row.iter().position(|cell| is_among(cell, &["amount"])).filter(|_| is_named);
        Ok(Self { source, target, weight: weight.or(third).or(amount), is_named })
    }

    /// The name of another column that could as well have been taken for an end, or for the weight.
    pub fn rival_in<'a>(self, header: &[&'a str], needs_weights: bool) -> Option<&'a str> {
        let is_named = |at: usize, name| header.get(at).is_some_and(|own| is_among(own, &[name]));
        let others = || (0..header.len()).filter(|&at| at != self.source && at != self.target);
        let other_names: Vec<_> = others().map(|at| header[at]).collect();
        if let Some([source, _]) = named_ends(&other_names) {
            return Some(other_names[source]);
        }
        let is_rival = |&at: &usize| {
            // A header that gave `source` and `to` may have a `from` too.
            is_named(at, "from") && is_named(self.target, "to")
                || is_named(at, "amount")
                    && needs_weights
                    && self.weight.is_some_and(|weight| weight != at && !is_named(weight, "weight"))
        };
        others().find(is_rival).map(|at| header[at])
    }

    /// Positions may go up to `width`. Fails with the cause, for a message.
    pub fn chosen(first_row: &[&str], width: usize, columns: &Columns) -> Result<Self, String> {
        let mut is_named = false;
        let mut index = |column: &Column| match column {
            Column::Position(position) if position.get() <= width => Ok(position.get() - 1),
            Column::Position(position) => Err(format!("the first row has no column {position}")),
            Column::Name(name) => {
                is_named = true;
                let exact = first_row.iter().position(|cell| cell == name);
                let is_alike = |cell: &&str| {
                    [*cell, undecorated(cell)]
                        .iter()
                        .any(|own| own.to_lowercase() == name.to_lowercase())
                };
                exact.or(first_row.iter().position(is_alike)).ok_or_else(|| {
                    let name = quoted(name);
                    let row = quoted(&first_row.join(", "));
                    format!("no column is named {name} in {row}")
                })
            }
        };
        let source = index(&columns.source)?;
        let target = index(&columns.target)?;
        let weight = columns.weight.as_ref().map(index).transpose()?;
        if source == target {
            return Err("--columns has the same column for the source and the target".into());
        }
        Ok(Self { source, target, weight, is_named })
    }
}
