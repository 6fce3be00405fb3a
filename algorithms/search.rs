//! What a search from some sources finds: a value for each vertex, and perhaps a tree of paths.

use super::options::invalid;
use semira::algebra::Scalar;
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
    pub(super) fn fetch<T: Scalar>(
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
        let (parents, target) = (self.parents()?, self.values.vertex(target)?);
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

pub(super) fn rows_of(
    graph: &Graph,
    sources: impl IntoIterator<Item: Into<VertexId>>,
) -> Result<Vec<u32>> {
    let rows = sources.into_iter().map(|id| graph.row(id)).collect::<Result<Vec<_>>>()?;
    if rows.is_empty() { invalid("sources", "there are none") } else { Ok(rows) }
}

/// Zero at each source.
pub(super) fn zeros_at<T: Scalar>(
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
pub(super) fn start<A: Scalar, T: Scalar>(
    matrix: &Matrix<A>,
    sources: &[u32],
) -> Result<(Vector<T>, Vector<T>)> {
    let (context, n) = (matrix.context(), matrix.rows());
    Ok((Vector::new(&context, n)?, zeros_at(&context, n, sources)?))
}

/// Rows as their [`Graph::positions`].
pub(super) fn as_positions(rows: Vector<u32>, positions: &Vector<u32>) -> Result<Vector<u32>> {
    let mut found = Vector::new(&rows.context(), rows.dimension())?;
    found.assign(rows.look_up(positions)).map(|()| found)
}
