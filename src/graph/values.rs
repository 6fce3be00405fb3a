//! A result for each vertex, in the user's ids.

use super::Graph;
use super::ids::Ids;
use crate::algebra::Scalar;
use crate::base::checks::check_shape;
use crate::host::tasks::{self, STREAM_TASK};
use crate::{Context, Result, Vector, VertexId};
use std::any::Any;
use std::cmp::Ordering;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A value for some or all of a graph's vertices, on the host.
#[derive(Clone)]
pub struct VertexValues<V> {
    pub(super) ids: Arc<Ids>,
    /// Converts on access, so that fetching a result is one copy at most.
    pub(super) at_row: Arc<dyn Fn(u32) -> Option<V> + Send + Sync>,
    /// If only a few vertices have a value, their positions in ascending order.
    pub(super) few: Option<Arc<[u32]>>,
    pub(super) lent: Arc<Lent>,
}

/// The values by position, once they have been asked for as a slice. Their type is forgotten here, so
/// that it has no say in whether a result can be sent to another thread.
#[derive(Default)]
pub(super) struct Lent {
    /// An `Option<Vec<V>>`.
    whole: OnceLock<Box<dyn Any + Send + Sync>>,
    /// A `Vec<Option<V>>`.
    with_gaps: OnceLock<Box<dyn Any + Send + Sync>>,
}

fn kept<T: Any + Send + Sync>(
    cell: &OnceLock<Box<dyn Any + Send + Sync>>,
    make: impl FnOnce() -> T,
) -> &T {
    cell.get_or_init(|| Box::new(make())).downcast_ref().expect("a cell always holds one type")
}

impl Graph {
    /// Brings a vector with an index for each row to the host, to be read by id through `convert`.
    pub fn fetch<T: Scalar, V>(
        &self,
        vector: Vector<T>,
        convert: impl Fn(T) -> V + Send + Sync + 'static,
    ) -> Result<VertexValues<V>> {
        self.fetch_with(vector, move |value| Some(convert(value)))
    }

    /// Each row's position among the [`vertices`](Self::vertices), as a full vector. Positions
    /// compare as the ids do.
    pub fn positions(&self, context: &Context) -> Result<Vector<u32>> {
        match &self.ids.renumbering {
            Some(order) => Vector::from_values(context, &order.position_of),
            None => Vector::indices(context, self.vertex_count()),
        }
    }

    /// Like [`fetch`](Self::fetch), for a vector whose values are [`positions`](Self::positions).
    pub fn fetch_vertices(&self, positions: Vector<u32>) -> Result<VertexValues<VertexId>> {
        let ids = self.ids.clone();
        self.fetch_with(positions, move |position| {
            ((position as usize) < ids.sorted.count()).then(|| ids.sorted.at(position as usize))
        })
    }

    fn fetch_with<T: Scalar, V>(
        &self,
        vector: Vector<T>,
        convert: impl Fn(T) -> Option<V> + Send + Sync + 'static,
    ) -> Result<VertexValues<V>> {
        check_shape("the vector's dimension", self.vertex_count(), vector.dimension())?;
        let host = vector.into_host()?;
        let few = host.few_entries().map(|entries| {
            let mut positions: Vec<_> =
                entries.iter().map(|&(row, _)| self.ids.position(row) as u32).collect();
            positions.sort_unstable();
            positions.into()
        });
        Ok(VertexValues {
            ids: self.ids.clone(),
            few,
            lent: Arc::default(),
            at_row: Arc::new(move |row| convert(host.get(row)?)),
        })
    }
}

impl<V> VertexValues<V> {
    /// A vertex's value; `None` if it has none, or is not in the graph.
    pub fn get(&self, id: impl Into<VertexId>) -> Option<V> {
        (self.at_row)(self.ids.row(&id.into())?)
    }

    /// The vertex as the graph spells it, if it has it.
    pub fn vertex(&self, id: impl Into<VertexId>) -> Option<VertexId> {
        Some(self.ids.sorted.at(self.ids.sorted.position(&id.into())?))
    }

    /// Every vertex, with or without a value, by ascending id.
    pub fn all(&self) -> impl Iterator<Item = (VertexId, Option<V>)> + '_ {
        (self.ids.ascending().enumerate())
            .map(|(position, row)| (self.ids.sorted.at(position), (self.at_row)(row)))
    }

    /// The same without the ids.
    fn by_position(&self) -> impl Iterator<Item = Option<V>> + '_ {
        self.ids.ascending().map(&*self.at_row)
    }

    /// The value of the vertex at a position among the graph's vertices.
    pub(crate) fn at_position(&self, position: usize) -> Option<V> {
        (self.at_row)(self.ids.row_at(position))
    }

    /// The vertices that have a value, by ascending id.
    pub fn iter(&self) -> impl Iterator<Item = (VertexId, V)> + '_ {
        self.present().map(|(position, value)| (self.ids.sorted.at(position), value))
    }

    /// The same by position.
    fn present(&self) -> impl Iterator<Item = (usize, V)> + '_ {
        let few = self.few.as_deref();
        (0..few.map_or(self.vertex_count(), <[u32]>::len)).filter_map(move |slot| {
            let position = few.map_or(slot, |few| few[slot] as usize);
            Some((position, self.at_position(position)?))
        })
    }

    /// The number of vertices, with or without a value.
    pub fn vertex_count(&self) -> usize {
        self.ids.sorted.count()
    }

    /// The number of vertices that have a value.
    pub fn count(&self) -> usize {
        if self.few.is_some() {
            return self.present().count();
        }
        let counts = tasks::map_ranges(self.vertex_count(), STREAM_TASK, &|rows| {
            rows.filter_map(|row| (self.at_row)(row as u32)).count()
        });
        counts.into_iter().sum()
    }

    /// Whether its vertices are these.
    pub(crate) fn is_over(&self, ids: &Arc<Ids>) -> bool {
        Arc::ptr_eq(&self.ids, ids) || self.ids.sorted == ids.sorted
    }

    /// The `count` greatest values, the greatest first, and the least id first among equals.
    pub fn top(&self, count: usize) -> Vec<(VertexId, V)>
    where
        V: PartialOrd,
    {
        let best = greatest(self.present(), count);
        best.into_iter().map(|(position, value)| (self.ids.sorted.at(position), value)).collect()
    }
}

/// The `count` greatest of some numbered values, the greatest first, and the least number first among
/// equals. A value that cannot be compared, such as a NaN, is left out.
pub(super) fn greatest<V: PartialOrd>(
    numbered: impl Iterator<Item = (usize, V)>,
    count: usize,
) -> Vec<(usize, V)> {
    let order = |a: &(usize, V), b: &(usize, V)| {
        b.1.partial_cmp(&a.1).unwrap_or(Ordering::Equal).then(a.0.cmp(&b.0))
    };
    let is_comparable = |(_, value): &(usize, V)| value.partial_cmp(value).is_some();
    let mut best: Vec<_> = numbered.filter(is_comparable).collect();
    if count < best.len() {
        best.select_nth_unstable_by(count, order);
        best.truncate(count);
    }
    best.sort_unstable_by(order);
    best
}

impl<V: Send + Sync + 'static> VertexValues<V> {
    /// The values by ascending id, as [`Graph::vertices`] lists those, if every vertex has one. The
    /// first call lays them out, in O(vertices).
    ///
    /// ```
    /// let cores = semira::cores(&semira::datasets::load("karate")?)?;
    /// assert_eq!(cores.as_slice().unwrap()[..5], [4, 4, 4, 4, 3]);
    /// # Ok::<(), semira::Error>(())
    /// ```
    pub fn as_slice(&self) -> Option<&[V]> {
        kept(&self.lent.whole, || self.by_position().collect::<Option<Vec<V>>>()).as_deref()
    }

    /// Like [`as_slice`](Self::as_slice), for a result such as a search's, which some vertices lack.
    pub fn as_options(&self) -> &[Option<V>] {
        kept(&self.lent.with_gaps, || self.by_position().collect::<Vec<_>>()).as_slice()
    }
}

/// The same as [`VertexValues::iter`].
impl<'a, V> IntoIterator for &'a VertexValues<V> {
    type Item = (VertexId, V);
    type IntoIter = Box<dyn Iterator<Item = Self::Item> + 'a>;

    fn into_iter(self) -> Self::IntoIter {
        Box::new(self.iter())
    }
}

impl<V: fmt::Debug> fmt::Debug for VertexValues<V> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
