//! Adding and removing a batch of edges.

use super::splice::{Change, spliced};
use super::weights::converted;
use super::{Graph, Ids, Ranged, SortedIds, Weight, WeightColumn, Weights};
use crate::algebra::Scalar;
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::host::tasks::{self, TASK};
use crate::{Error, Matrix, Result, VertexId};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::Arc;

/// Edges to remove and edges to add, for [`Graph::edited`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Edits {
    removed: Vec<[VertexId; 2]>,
    added: Vec<[VertexId; 2]>,
    /// One for each added edge.
    weights: Vec<Amount>,
}

#[derive(Clone, Copy, Debug)]
enum Amount {
    Unstated,
    Integer(i64),
    Real(f64),
}

impl Edits {
    /// Removes these edges. One that the graph lacks is passed over, and every vertex stays.
    pub fn removing<I: Into<VertexId>>(mut self, edges: impl IntoIterator<Item = (I, I)>) -> Self {
        self.removed.extend(edges.into_iter().map(|(from, to)| [from.into(), to.into()]));
        self
    }

    /// Adds these edges, with any vertices that are new. Among weights, each weighs 1.
    pub fn adding<I: Into<VertexId>>(mut self, edges: impl IntoIterator<Item = (I, I)>) -> Self {
        self.added.extend(edges.into_iter().map(|(from, to)| [from.into(), to.into()]));
        self.weights.resize(self.added.len(), Amount::Unstated);
        self
    }

    /// Like [`adding`](Self::adding), with weights. If the graph had none, its own edges weigh 1.
    pub fn adding_weighted<I: Into<VertexId>, W: Weight>(
        mut self,
        edges: impl IntoIterator<Item = (I, I, W)>,
    ) -> Self {
        for (from, to, weight) in edges {
            self.added.push([from.into(), to.into()]);
            self.weights.push(match W::KIND.is_real() {
                true => Amount::Real(weight.cast()),
                false => Amount::Integer(weight.cast()),
            });
        }
        self
    }

    /// None if no edge states a weight.
    fn weight_column(&self) -> Result<WeightColumn> {
        let mut column = WeightColumn::None;
        if self.weights.iter().any(|amount| !matches!(amount, Amount::Unstated)) {
            self.weights.iter().try_for_each(|&amount| match amount {
                Amount::Unstated => column.push(1),
                Amount::Integer(integer) => column.push(integer),
                Amount::Real(real) => column.push(real),
            })?;
        }
        Ok(column)
    }
}

/// The rows of each edge's ends, if both are among the ids.
fn rows_of(ids: &Ids, edges: &[[VertexId; 2]]) -> Vec<Option<[u32; 2]>> {
    let rows = |[from, to]: &[VertexId; 2]| Some([ids.row(from)?, ids.row(to)?]);
    tasks::map_ranges(edges.len(), TASK / 4, &|part| {
        edges[part].iter().map(rows).collect::<Vec<_>>()
    })
    .concat()
}

impl Graph {
    /// A new graph, without the edges that are removed and then with those that are added. An edge
    /// that is there already takes the weight that it was last added with. It copies the graph, which
    /// takes far less time than building it.
    ///
    /// # Errors
    /// A weight is not finite, an id is not of the kind of the graph's, or weights are added to a graph
    /// whose own could not be read.
    ///
    /// ```
    /// use semira::{Edits, Graph, Orientation};
    ///
    /// let before = Graph::from_edges(Orientation::Directed, [(1, 2), (2, 3)])?;
    /// let after = before.edited(&Edits::default().removing([(1, 2)]).adding([(3, 4)]))?;
    /// assert!(!after.has_edge(1, 2) && after.has_edge(3, 4) && before.has_edge(1, 2));
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn edited(&self, edits: &Edits) -> Result<Self> {
        self.adjacency.check_is_local("editing a graph")?;
        let ids = self.ids_with(&edits.added)?;
        let changes = self.changes(&ids, edits);
        let rows = ids.sorted.count();
        let added = edits.weight_column()?;
        let pattern = || spliced(&self.adjacency, rows, &changes, None, !self.is_directed());
        let (adjacency, weights) = match (&self.weights, added) {
            (Weights::None, WeightColumn::None) => (pattern()?, Weights::None),
            (Weights::Unreadable(why), WeightColumn::None) => {
                (pattern()?, Weights::Unreadable(why.clone()))
            }
            (Weights::Real(_), added) | (_, added @ WeightColumn::Real(_)) => {
                self.spliced_as(rows, &changes, &added, Weights::Real)?
            }
            (Weights::Integer(_), added) | (_, added @ WeightColumn::Integer(_)) => {
                self.spliced_as(rows, &changes, &added, Weights::Integer)?
            }
            (_, added) => self.spliced_as(rows, &changes, &added, Weights::Small)?,
        };
        Self::of(ids, adjacency, weights, self.orientation)
    }

    fn ids_with(&self, edges: &[[VertexId; 2]]) -> Result<Arc<Ids>> {
        let ends = edges.as_flattened();
        let unknown = tasks::map_ranges(ends.len(), TASK / 4, &|part| {
            ends[part].iter().filter(|id| self.ids.row(id).is_none()).collect::<Vec<_>>()
        });
        // A graph without vertices takes the kind of the first id.
        let is_text = self.vertex_count() == 0
            && !self.is_bipartite()
            && ends.first().is_some_and(|id| id.as_text().is_some());
        let no_labels = SortedIds::Labels(Vec::new());
        let model = if is_text { &no_labels } else { &self.ids.sorted };
        let spelt = |id: &VertexId| {
            model.spelling_of(id).ok_or_else(|| {
                Error::invalid("edge", format!("{id:?} is not of the kind of the graph's ids"))
            })
        };
        let mut new = unknown.into_iter().flatten().map(spelt).collect::<Result<Vec<_>>>()?;
        if new.is_empty() {
            return Ok(self.ids.clone());
        }
        new.sort_unstable();
        new.dedup();
        check_len("vertices", self.vertex_count() + new.len())?;
        Ok(self.ids.with_more(model, &new).into())
    }

    /// The last change of each arc, in the order of the entries.
    fn changes(&self, ids: &Ids, edits: &Edits) -> Vec<Change> {
        let removed = rows_of(ids, &edits.removed).into_iter().map(|ends| (ends, None));
        let added = rows_of(ids, &edits.added).into_iter().zip((0..).map(Some));
        let mut changes = Vec::new();
        for (ends, addition) in removed.chain(added) {
            let Some([row, column]) = ends else { continue };
            changes.push(Change { row, column, addition });
            if !self.is_directed() {
                changes.push(Change { row: column, column: row, addition });
            }
        }
        unwatched(|| {
            changes.par_sort_unstable_by_key(|change| {
                (change.row, change.column, Reverse(change.addition))
            })
        });
        changes.dedup_by_key(|change| (change.row, change.column));
        changes
    }

    fn spliced_as<W: Scalar>(
        &self,
        rows: usize,
        changes: &[Change],
        added: &WeightColumn,
        variant: fn(Ranged<W>) -> Weights,
    ) -> Result<(Matrix<bool>, Weights)> {
        let added: Vec<W> = match added {
            WeightColumn::Small(weights) => converted(weights)?,
            WeightColumn::Integer(weights) => converted(weights)?,
            WeightColumn::Real(weights) => converted(weights)?,
            WeightColumn::None | WeightColumn::Unreadable(_) => Vec::new(),
        };
        let old = self.weights.onto::<W>(&self.adjacency)?;
        let new = spliced(&old, rows, changes, Some(&added), !self.is_directed())?;
        let adjacency = new.with_value(true)?;
        Ok((adjacency, if new.count() == 0 { Weights::None } else { variant(Ranged::new(new)?) }))
    }
}
