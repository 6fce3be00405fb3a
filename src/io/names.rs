//! The ids that a list mentions, as numbers or as labels.

use super::IdKind;
use super::lines::{Line, quoted};
use crate::Result;
use crate::backend::check_len;
use crate::backend::cpu::memory::append;
use crate::graph::{EdgeList, IdPairs, Labels, WeightColumn};

/// The number that would be written back as `cell`.
pub fn exact_number(cell: &str) -> Option<u64> {
    cell.parse().ok().filter(|_| cell == "0" || !cell.starts_with(['0', '+']))
}

/// How a list's ids are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// Only those that come back as they were spelt.
    ExactNumbers,
    AnyNumbers,
    Labels,
}

impl Naming {
    /// The user's choice, or else what the first ids are.
    pub fn of(chosen: Option<IdKind>, first: impl IntoIterator<Item: AsRef<str>>) -> Self {
        match chosen {
            Some(IdKind::Numbers) => Self::AnyNumbers,
            None if first.into_iter().all(|id| exact_number(id.as_ref()).is_some()) => {
                Self::ExactNumbers
            }
            _ => Self::Labels,
        }
    }
}

/// The edges and the lone vertices of some rows. A label stands as its number among the `labels`.
pub struct Mentions {
    naming: Naming,
    pub edges: IdPairs,
    pub lone: Vec<u64>,
    labels: String,
    label_ends: Vec<usize>,
}

impl Mentions {
    pub fn new(naming: Naming) -> Self {
        let (edges, lone, labels, label_ends) = Default::default();
        Self { naming, edges, lone, labels, label_ends }
    }

    pub fn id(&mut self, line: Line, what: &str, cell: &str) -> Result<u64> {
        if cell.is_empty() {
            return Err(line.error(format!("the {what} is missing")));
        }
        let refuse = |cause| line.error(format!("the {what} {} {cause}", quoted(cell)));
        match (self.naming, cell.parse()) {
            (Naming::Labels, _) => {
                self.labels.push_str(cell);
                self.label_ends.push(self.labels.len());
                Ok(self.label_ends.len() as u64 - 1)
            }
            (Naming::ExactNumbers, Ok(_)) if exact_number(cell).is_none() => Err(refuse(
                "would change as a number; pass --ids text to keep it, or --ids numbers",
            )),
            (_, Ok(number)) => Ok(number),
            (_, Err(_)) => Err(refuse(
                "is not a whole number from 0 to 2^64 - 1; if the ids are labels, pass --ids text",
            )),
        }
    }
}

/// All of a list's mentions, in their order.
pub enum Register {
    Numbers { edges: IdPairs, lone: Vec<u64> },
    Labels { edges: Vec<[u32; 2]>, labels: Labels },
}

impl Register {
    pub fn new(naming: Naming) -> Self {
        match naming {
            Naming::Labels => Self::Labels { edges: Vec::new(), labels: Labels::default() },
            _ => Self::Numbers { edges: IdPairs::default(), lone: Vec::new() },
        }
    }

    pub fn append(&mut self, later: Mentions) -> Result<()> {
        match self {
            Self::Numbers { edges, lone } => {
                append("vertices", lone, &later.lone)?;
                edges.append(&later.edges)
            }
            Self::Labels { edges, labels } => {
                let mut start = 0;
                let number =
                    |&end| labels.number(&later.labels[std::mem::replace(&mut start, end)..end]);
                let numbers = later.label_ends.iter().map(number).collect::<Result<Vec<_>>>()?;
                let pairs = later.edges.iter().map(|pair| pair.map(|at| numbers[at as usize]));
                append("edges", edges, &pairs.collect::<Vec<_>>())?;
                check_len("listed edges", edges.len())
            }
        }
    }

    pub fn into_edges(self, weights: WeightColumn) -> Result<EdgeList> {
        match self {
            Self::Numbers { edges, lone } => EdgeList::by_id(edges, &lone, weights),
            Self::Labels { edges: mut ends, labels } => {
                let ids = labels.into_positions(&mut ends)?;
                Ok(EdgeList { ids, ends, weights, symmetric: false })
            }
        }
    }
}
