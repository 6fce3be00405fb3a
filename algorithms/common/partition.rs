//! A division of the vertices into parts.

use super::options::{checked, invalid};
use semira::algebra::{Min, op};
use semira::analysis::{Table, Value};
use semira::{Context, Elementwise, Graph, Result, Vector, VertexId, VertexValues};
use serde::{Deserialize, Deserializer, Serialize};
use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::ops::Deref;

/// Each vertex's label, which is the id of a vertex. It dereferences to [`VertexValues`], for `get`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Partition(#[serde(deserialize_with = "labels")] pub(crate) VertexValues<VertexId>);

fn labels<'de, D: Deserializer<'de>>(deserializer: D) -> Result<VertexValues<VertexId>, D::Error> {
    checked(deserializer, |labels: &VertexValues<VertexId>| {
        match labels.all().all(|(_, label)| label.is_some_and(|id| labels.vertex(id).is_some())) {
            true => Ok(()),
            false => invalid("labels", "each vertex needs the id of a vertex"),
        }
    })
}

/// For each index with a label, the least key among those with that label. The labels are below
/// `label_count`.
pub(crate) fn least_in_each_part(
    labels: &Vector<u32>,
    label_count: usize,
    keys: &Vector<u32>,
) -> Result<Vector<u32>> {
    let mut least = Vector::new(&labels.context(), label_count)?;
    least.accumulate(op::min).scatter(Min, keys, labels)?;
    labels.look_up(&least).to_vector()
}

impl Partition {
    /// Puts the vertices that have equal labels into one part, which is named by its least id. A
    /// vertex that is not listed is alone.
    ///
    /// # Errors
    /// A vertex is not in the graph, or is listed twice.
    pub fn new<L: Eq + Hash>(
        graph: &Graph,
        labels: impl IntoIterator<Item = (impl Into<VertexId>, L)>,
    ) -> Result<Self> {
        let mut parts = vec![None; graph.vertex_count()];
        let mut first_rows = HashMap::new();
        for (id, label) in labels {
            let id = id.into();
            let row = graph.row(&id)?;
            if parts[row as usize].replace(*first_rows.entry(label).or_insert(row)).is_some() {
                return invalid("labels", format!("vertex {id} is listed twice"));
            }
        }
        let parts: Vec<_> = (0..).zip(parts).map(|(row, part)| part.unwrap_or(row)).collect();
        Self::fetch(graph, Vector::from_values(&Context::cpu(), &parts)?)
    }

    /// Brings a row for each row to the host, and names each part by its least id.
    pub(crate) fn fetch(graph: &Graph, labels: Vector<u32>) -> Result<Self> {
        let positions = graph.positions(&labels.context())?;
        let least = least_in_each_part(&labels, labels.dimension(), &positions)?;
        graph.fetch_vertices(least).map(Self)
    }

    /// Each label with its number of vertices: the largest part first, and the least label among
    /// equals.
    pub fn sizes(&self) -> Vec<(VertexId, usize)> {
        let mut labels: Vec<_> = self.iter().map(|(_, label)| label).collect();
        labels.sort_unstable();
        let parts = labels.chunk_by(VertexId::eq).map(|part| (part[0].clone(), part.len()));
        let mut sizes: Vec<_> = parts.collect();
        sizes.sort_by_key(|&(_, size)| Reverse(size));
        sizes
    }

    /// The labels, the number of parts and the largest's size, given the word for a part and its
    /// plural.
    pub(crate) fn table(&self, graph: &Graph, [one, many]: [&str; 2]) -> Result<Table> {
        let table = Table::by_vertex(graph).with_values(one, self)?;
        let parts = table.top(usize::MAX);
        let count = parts.rows();
        let largest = match parts.column("size") {
            Some(sizes) if count > 0 => sizes.get(0),
            _ => Value::from(0),
        };
        let noun = if count == 1 { one } else { many };
        Ok(table
            .with_line("result", format!("{count} {noun}, with up to {largest} vertices"))
            .with_figure(many, count)
            .with_figure(&format!("largest_{one}"), largest))
    }
}

impl Deref for Partition {
    type Target = VertexValues<VertexId>;

    fn deref(&self) -> &VertexValues<VertexId> {
        &self.0
    }
}
