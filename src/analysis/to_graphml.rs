//! Writing a table as attributes of its graph.

use super::column::{TableColumn, Values};
use super::table::Table;
use super::value::Value;
use crate::io::graphml::{Attribute, Attributes};
use crate::{Error, Graph, Repeats, Result};
use std::io::Write;
use std::sync::Arc;

impl Table {
    /// Writes a graph as GraphML, with this table's columns as attributes of its vertices or of its
    /// edges. Gephi and Cytoscape open that. If the table
    /// [ignores directions](Self::ignoring_directions), the graph is written without them.
    ///
    /// # Errors
    /// The rows are not vertices or edges of this graph, each at most once. XML cannot hold a label,
    /// the weights could not be read, or [`Error::Write`].
    pub fn write_graphml(&self, graph: &Graph, mut out: impl Write) -> Result<()> {
        let refusal = || {
            Error::invalid(
                "table",
                "GraphML needs its rows to be the graph's vertices or its edges, each once",
            )
        };
        if !Arc::ptr_eq(&self.ids, &graph.ids) {
            return Err(refusal());
        }
        graph.adjacency.check_is_local("writing a graph")?;
        let drops_directions = self.ignores_directions() && graph.is_directed();
        let undirected = drops_directions.then(|| graph.undirected(Repeats::Least)).transpose()?;
        let graph = undirected.as_ref().unwrap_or(graph);
        let keys: Vec<_> = self.keys().iter().map(TableColumn::values).collect();
        let (are_edges, owners): (_, Vec<_>) = match keys[..] {
            [Values::Vertices(vertices)] => {
                (false, vertices.iter().map(|&at| Some(at as usize)).collect())
            }
            [Values::Vertices(sources), Values::Vertices(targets)] => (
                true,
                sources
                    .iter()
                    .zip(targets)
                    .map(|(&from, &to)| graph.entry_between(from as usize, to as usize))
                    .collect(),
            ),
            _ => return Err(refusal()),
        };
        let mut rows =
            vec![
                None;
                if are_edges { graph.adjacency.count() as usize } else { graph.vertex_count() }
            ];
        for (owner, row) in owners.into_iter().zip(0u32..) {
            if rows[owner.ok_or_else(refusal)?].replace(row).is_some() {
                return Err(refusal());
            }
        }
        let rows = &rows;
        let attribute = |column: &'_ TableColumn| -> (String, &'static str) {
            let kind = match column.values() {
                Values::U32(_) | Values::U64(_) | Values::I64(_) => "long",
                Values::F64(_) => "double",
                Values::Vertices(_) | Values::Sides(_) => "string",
            };
            // The graph's own weights have that name.
            let is_taken = are_edges && column.name() == "weight";
            (if is_taken { "result_weight" } else { column.name() }.into(), kind)
        };
        let columns = self.columns()[keys.len()..].iter().map(|column| {
            let (name, kind) = attribute(column);
            let text_at = move |owner: usize| match column.get(rows[owner]? as usize) {
                Value::Absent => None,
                value => Some(value.to_string()),
            };
            Attribute { name, kind, text_at: Box::new(text_at) }
        });
        let mut attributes = Attributes::default();
        *if are_edges { &mut attributes.of_edges } else { &mut attributes.of_vertices } =
            columns.collect();
        crate::io::graphml::check(graph)?;
        crate::io::graphml::write(graph, attributes, &mut out)
            .map_err(|cause| Error::Write { path: None, cause })
    }
}
