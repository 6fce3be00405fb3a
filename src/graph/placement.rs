//! A graph's matrices on each device, uploaded on first use and kept.

use super::csr::Edges;
use super::{Graph, WeightRange};
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::host::lock;
use crate::sparse::blocks::HostBlock;
use crate::{Context, Matrix, Result};
use std::any::Any;
use std::sync::Mutex;

#[derive(Clone, Copy, PartialEq)]
enum View {
    Adjacency,
    Undirected,
    Weights,
}

type Shelf = Vec<(Context, View, Box<dyn Any + Send>)>;

#[derive(Default)]
pub struct Placed(Mutex<Shelf>);

impl Placed {
    fn with_shelf<R>(&self, work: impl FnOnce(&mut Shelf) -> R) -> R {
        work(&mut lock(&self.0))
    }

    /// `make` runs outside the lock, since it may use rayon. If two threads race, both go on with
    /// the first result.
    fn get<T: Scalar>(
        &self,
        context: &Context,
        view: View,
        make: impl FnOnce() -> Result<Matrix<T>>,
    ) -> Result<Matrix<T>> {
        let find = |shelf: &mut Shelf| {
            let mut views = shelf.iter().filter(|(on, kept, _)| on == context && *kept == view);
            views.find_map(|(.., matrix)| matrix.downcast_ref::<Matrix<T>>().cloned())
        };
        if let Some(matrix) = self.with_shelf(find) {
            return Ok(matrix);
        }
        let matrix = make()?;
        Ok(self.with_shelf(|shelf| {
            find(shelf).unwrap_or_else(|| {
                shelf.push((context.clone(), view, Box::new(matrix.clone())));
                matrix
            })
        }))
    }
}

impl Graph {
    /// Whether any of the graph's matrices is on an OpenCL device.
    pub(crate) fn is_uploaded(&self) -> bool {
        self.placed.with_shelf(|shelf| shelf.iter().any(|(on, ..)| !on.is_cpu()))
    }

    /// The pattern with an entry at `(source, target)` for each edge, and at both for an
    /// undirected one.
    pub fn adjacency(&self, context: &Context) -> Result<Matrix<bool>> {
        self.placed.get(context, View::Adjacency, || {
            dispatch!(context.backend, check_upload("the graph", self.device_bytes()))?;
            self.adjacency.to_context(context)
        })
    }

    /// The bytes of the [`adjacency`](Self::adjacency) matrix on a device, before the allocator
    /// rounds them up by at most an eighth. Weights, a transpose and a query's vectors take more.
    /// It counts only this process's rows, and may change between releases.
    pub fn device_bytes(&self) -> u64 {
        let words =
            |block: HostBlock<bool>| block.matrix.offsets.len() + block.matrix.indices.len();
        4 * self.adjacency.host_blocks().map(words).sum::<usize>() as u64
    }

    /// Drops the matrices that the graph keeps on a device. A later query uploads them again.
    pub fn unload(&self, context: &Context) {
        self.placed.with_shelf(|shelf| shelf.retain(|(on, ..)| on != context));
    }

    /// The [`adjacency`](Self::adjacency) matrix with every edge leading both ways.
    pub fn undirected_adjacency(&self, context: &Context) -> Result<Matrix<bool>> {
        if self.adjacency.is_known_symmetric() {
            return self.adjacency(context);
        }
        self.placed.get(context, View::Undirected, || {
            let mut edges = Edges::new(self.vertex_count(), self.arcs()?, true);
            edges.spread = self.adjacency.spread()?.cloned();
            edges.into_pattern()?.to_context(context)
        })
    }

    /// The kind and the range of the weights.
    ///
    /// # Errors
    /// The file's weight column could not be read.
    pub fn weight_range(&self) -> Result<WeightRange> {
        self.weights.range()
    }

    /// The weights as `T`, sharing the structure of the [`adjacency`](Self::adjacency) matrix.
    /// Without weights, every entry is one.
    ///
    /// # Errors
    /// The file's weight column could not be read, or `T` is an integer that cannot hold it.
    pub fn weights<T: Scalar>(&self, context: &Context) -> Result<Matrix<T>> {
        self.placed.get(context, View::Weights, || self.weights.onto(&self.adjacency(context)?))
    }
}
