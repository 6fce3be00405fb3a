//! What GraphML, GML and Pajek share: vertices with names, and edges that each have their own direction
//! and may lack a weight.

use super::ReadOptions;
use super::names::exact_number;
use super::numbers::Number;
use crate::graph::{BothWays, EdgeList, IdPairs, LabelledEdges, Unreadable, WeightColumn};
use crate::{Error, IdKind, Result};
use foldhash::HashSet;

/// Edges between the numbers of some vertices.
#[derive(Default)]
pub struct Described {
    ends: Vec<[u32; 2]>,
    weights: WeightColumn,
    has_weights: bool,
    both_ways: Vec<usize>,
}

/// Whether some labels can serve as the vertices' names.
pub fn are_distinct<S: AsRef<str>>(labels: &[S]) -> bool {
    labels.iter().map(S::as_ref).collect::<HashSet<_>>().len() == labels.len()
}

impl Described {
    /// An edge without a weight weighs 1.
    pub fn push(
        &mut self,
        ends: [u32; 2],
        is_directed: bool,
        weight: Option<Result<Number, Unreadable>>,
    ) {
        if !is_directed {
            self.both_ways.push(self.ends.len());
        }
        self.ends.push(ends);
        self.has_weights |= weight.is_some();
        match weight.unwrap_or(Ok(Number::Integer(1))) {
            Ok(number) => number.push_onto(&mut self.weights),
            Err(flaw) => self.weights.spoil(flaw),
        }
    }

    /// The names all differ. They are numbers if all are spelt as such. `is_directed` settles the direction
    /// of a graph without edges.
    pub fn into_edges<S: AsRef<str>>(
        self,
        names: &[S],
        is_directed: bool,
        options: &ReadOptions,
    ) -> Result<EdgeList> {
        let weights = if self.has_weights { self.weights } else { WeightColumn::None };
        let names: Vec<&str> = names.iter().map(S::as_ref).collect();
        let numbers = match options.ids {
            Some(IdKind::Text) => None,
            Some(IdKind::Numbers) => {
                let number = |name: &&str| {
                    name.parse().map_err(|_| {
                        Error::invalid(
                            "option",
                            format!("--ids is numbers, and the id {name:?} is none"),
                        )
                    })
                };
                Some(names.iter().map(number).collect::<Result<Vec<u64>>>()?)
            }
            None => names.iter().map(|name| exact_number(name)).collect(),
        };
        let edges = match numbers {
            Some(numbers) => {
                let ends: IdPairs =
                    self.ends.iter().map(|ends| ends.map(|end| numbers[end as usize])).collect();
                EdgeList::by_id(ends, &numbers, weights)?
            }
            None => {
                let mut edges = LabelledEdges::default();
                names.iter().try_for_each(|name| edges.push_vertex(name))?;
                self.ends.iter().try_for_each(|&[from, to]| {
                    edges.push_edge(names[from as usize], names[to as usize])
                })?;
                edges.into_edges(weights)?
            }
        };
        let both_ways = match self.ends.len() {
            0 => BothWays::all_if(!is_directed),
            count => BothWays::of(self.both_ways, count),
        };
        Ok(EdgeList { both_ways, ..edges })
    }
}
