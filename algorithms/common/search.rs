//! What a search from some sources finds: a value for each vertex, and perhaps a tree of paths.

use super::options::invalid;
use semira::algebra::Scalar;
use semira::analysis::{Description, Parameter, ParameterKind, Settings, Table, Value};
use semira::{Context, Elementwise, Error, Graph, Matrix, Result, Vector, VertexId, VertexValues};
use serde::{Deserialize, Serialize};
use std::ops::Deref;

/// The outcome of a search. It dereferences to [`VertexValues`], for `get` and `top`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Unchecked<V>", bound(deserialize = "VertexValues<V>: Deserialize<'de>"))]
pub struct Search<V> {
    values: VertexValues<V>,
    parents: Option<VertexValues<VertexId>>,
}

#[derive(Deserialize)]
#[serde(rename = "Search", deny_unknown_fields, bound = "VertexValues<V>: Deserialize<'de>")]
struct Unchecked<V> {
    values: VertexValues<V>,
    parents: Option<VertexValues<VertexId>>,
}

impl<V> TryFrom<Unchecked<V>> for Search<V> {
    type Error = Error;

    fn try_from(Unchecked { values, parents }: Unchecked<V>) -> Result<Self> {
        let fits = |parents: &VertexValues<VertexId>| {
            parents.all().map(|(id, _)| id).eq(values.all().map(|(id, _)| id))
                && parents.iter().all(|(_, parent)| values.vertex(parent).is_some())
        };
        match parents.as_ref().is_none_or(fits) {
            true => Ok(Self { values, parents }),
            false => invalid("parents", "they are not of the same vertices as the values"),
        }
    }
}

impl<V: 'static> Search<V> {
    /// `parents` are from [`as_positions`].
    pub(crate) fn fetch<T: Scalar>(
        graph: &Graph,
        (values, parents): (Vector<T>, Option<Vector<u32>>),
        convert: fn(T) -> V,
    ) -> Result<Self> {
        let parents = parents.map(|positions| graph.fetch_vertices(positions)).transpose()?;
        Ok(Self { values: graph.fetch(values, convert)?, parents })
    }
}

impl<V> Search<V> {
    /// The vertex before each one on a shortest path, if the options asked for parents. A source
    /// where paths start has none.
    pub fn parents(&self) -> Option<&VertexValues<VertexId>> {
        self.parents.as_ref()
    }

    /// The vertices of a shortest path from a source to `target`, both included. There is none if
    /// the target was not reached, or the options did not ask for parents.
    pub fn path_to(&self, target: impl Into<VertexId>) -> Option<Vec<VertexId>> {
        let parents = self.parents()?;
        let target = self.values.vertex(target)?;
        self.values.get(&target)?;
        let most = self.values.vertex_count();
        let ancestors = std::iter::successors(Some(target), |vertex| parents.get(vertex));
        let mut path: Vec<_> = ancestors.take(most + 1).collect();
        path.reverse();
        // Only parents that were deserialised can form a cycle.
        (path.len() <= most).then_some(path)
    }
}

impl<V> Deref for Search<V> {
    type Target = VertexValues<V>;

    fn deref(&self) -> &VertexValues<V> {
        &self.values
    }
}

/// The only step of a search that depends on the caller's types, and so is compiled in its crate.
pub(crate) fn ids_of(sources: impl IntoIterator<Item: Into<VertexId>>) -> Vec<VertexId> {
    sources.into_iter().map(Into::into).collect()
}

pub(crate) fn rows_of(graph: &Graph, sources: &[VertexId]) -> Result<Vec<u32>> {
    if sources.is_empty() {
        return invalid("sources", "there are none");
    }
    sources.iter().map(|id| graph.row(id)).collect()
}

/// Zero at each source.
pub(crate) fn zeros_at<T: Scalar>(
    context: &Context,
    len: usize,
    sources: &[u32],
) -> Result<Vector<T>> {
    let mut entries: Vec<_> = sources.iter().map(|&source| (source, T::ZERO)).collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    entries.dedup();
    Vector::from_entries(context, len, &entries)
}

/// No values yet, and the sources as the frontier.
pub(crate) fn start<A: Scalar, T: Scalar>(
    matrix: &Matrix<A>,
    sources: &[u32],
) -> Result<(Vector<T>, Vector<T>)> {
    let context = matrix.context();
    let n = matrix.rows();
    Ok((Vector::new(&context, n)?, zeros_at(&context, n, sources)?))
}

/// Rows as their [`Graph::positions`].
pub(crate) fn as_positions(rows: Vector<u32>, positions: &Vector<u32>) -> Result<Vector<u32>> {
    let mut found = Vector::new(&rows.context(), rows.dimension())?;
    found.assign(rows.look_up(positions))?;
    Ok(found)
}

/// What the settings of any search ask for.
pub(crate) struct Request {
    pub sources: Vec<VertexId>,
    target: Option<VertexId>,
    lists_parents: bool,
    lists_only_reached: bool,
}

impl Request {
    /// Adds the options that every search has.
    pub fn describe(description: Description) -> Description {
        let source = "The vertex to start from; repeat it for the nearest of several";
        let parents = "Add each vertex's parent in a tree of shortest paths to the output";
        description
            .parameter(
                Parameter::new("source", ParameterKind::Vertices, source)
                    .default_help("the one of greatest out-degree"),
            )
            .parameter(Parameter::new(
                "target",
                ParameterKind::Vertex,
                "Show a shortest path to this vertex",
            ))
            .parameter(Parameter::new("parents", ParameterKind::ExtraColumn, parents))
            .parameter(Parameter::new(
                "reached",
                ParameterKind::Flag,
                "Write rows only for the vertices that are reached",
            ))
    }

    pub fn of(graph: &Graph, settings: &Settings) -> Result<Self> {
        let mut sources = settings.vertices("source").to_vec();
        if sources.is_empty() {
            let Some((busiest, _)) = graph.busiest_vertex() else {
                return invalid("graph", "it has no vertex to start from");
            };
            sources.push(busiest);
        }
        let target = settings.vertices("target").first().cloned();
        Ok(Self {
            sources,
            target,
            lists_parents: settings.flag("parents"),
            lists_only_reached: settings.flag("reached"),
        })
    }

    pub fn needs_parents(&self) -> bool {
        self.lists_parents || self.target.is_some()
    }

    /// Completes a table that has the search's values under the name `column`.
    pub fn complete<V: Into<Value>>(
        &self,
        table: Table,
        column: &str,
        found: &Search<V>,
    ) -> Result<Table> {
        let farthest = table.top(1).column(column).map_or(Value::Absent, |values| values.get(0));
        let reached = found.count();
        let sources = Value::from(self.sources.clone());
        let who = match self.sources.len() {
            1 => format!("vertex {sources} reaches"),
            _ => format!("vertices {sources} reach"),
        };
        let mut table = table
            .with_line("result", format!("{who} {reached} vertices, up to {column} {farthest}"))
            .with_figure("source", self.sources[0].clone())
            .with_figure("sources", sources)
            .with_figure("reached", reached)
            .with_figure(&format!("max_{column}"), farthest);
        if let Some(target) = &self.target {
            let path = found.path_to(target);
            let length = Value::from(found.get(target));
            let line = match &path {
                Some(path) => {
                    let steps: Vec<_> = path.iter().map(VertexId::to_string).collect();
                    format!("{}, with {column} {length}", steps.join(" -> "))
                }
                None => format!("none to vertex {target}"),
            };
            table = table
                .with_line("path", line)
                .with_figure("target", target.clone())
                .with_figure(&format!("target_{column}"), length)
                .with_figure("path", path);
        }
        if let Some(parents) = found.parents().filter(|_| self.lists_parents) {
            // A vertex that a limit leaves out may still lie on a path, and so have a parent.
            let cells =
                found.all().zip(parents.all()).map(|((_, value), (_, parent))| value.and(parent));
            table = table.with_column("parent", cells)?;
        }
        Ok(if self.lists_only_reached { table.without_absent() } else { table })
    }
}
