//! Products that go through a matrix layer by layer, each from the layers before it.

use super::product::{Step, Wanted, check_product};
use crate::algebra::node::Node;
use crate::algebra::{Max, Ring, Scalar, Semiring};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::{Layering, Sweeping};
use crate::backend::seam::{Backend, VectorData};
use crate::base::checks::{check_index, check_shape};
use crate::host::rows::span;
use crate::{Elementwise, Operand, Result, Vector};
use std::fmt;

/// Some indices, grouped by a number such as their level in a search, for [`Vector::sweep`].
pub struct Layers {
    backend: Backend,
    len: usize,
    layering: Layering,
}

/// The order in which a [`Vector::sweep`] takes the layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sweep {
    /// From layer 0 on.
    Forward,
    /// From the last layer back.
    Backward,
}

impl Layers {
    /// Puts each index that has a number into that layer.
    ///
    /// # Errors
    /// A number is not below the vector's dimension.
    pub fn new(numbers: &Vector<u32>) -> Result<Self> {
        let backend = numbers.data.support.backend.clone();
        let len = numbers.dimension();
        let count = numbers.map(|number| number.saturating_add(1)).reduce(Max)?;
        if let Some(last) = count.checked_sub(1) {
            check_index(last, len)?;
        }
        let layering = dispatch!(backend, sort_into_layers(&numbers.data, count as usize))?;
        Ok(Self { backend, len, layering })
    }

    /// The number of layers, which is one more than the greatest number.
    pub fn count(&self) -> usize {
        self.layering.starts.len() - 1
    }

    /// The entries of a vector for each layer.
    fn members(&self, order: Sweep) -> Result<Vec<Vec<(u32, bool)>>> {
        let starts = &self.layering.starts;
        let indices = dispatch!(
            self.backend,
            download(&self.layering.order, 0..starts[self.count()] as usize)
        )?;
        let entries =
            |layer| indices[span(starts, layer)].iter().map(|&index| (index, true)).collect();
        let mut members: Vec<_> = (0..self.count()).map(entries).collect();
        if order == Sweep::Backward {
            members.reverse();
        }
        Ok(members)
    }
}

impl fmt::Debug for Layers {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Layers({} of {} indices on {})", self.count(), self.len, self.backend.name())
    }
}

impl<T: Scalar> Vector<T> {
    /// Carries this vector's values along a square matrix, from earlier layers to later ones, and
    /// returns what arrived at each index. It reads each entry once, adds reals in a fixed order,
    /// and never waits between layers. The result is that of this loop:
    ///
    /// ```text
    /// for each layer, in the order of the sweep:
    ///     arrived.masked(layer) = (self's entries in the layers before) × matrix
    ///     self.masked(layer).accumulate(add).assign(arrived)
    /// ```
    ///
    /// ```
    /// use semira::{Context, Layers, Matrix, Sweep, Vector, algebra::PlusFirst};
    ///
    /// let cpu = Context::cpu();
    /// let diamond = Matrix::pattern(&cpu, (4, 4), &[(0, 1), (0, 2), (1, 3), (2, 3)])?;
    /// let layers = Layers::new(&Vector::from_values(&cpu, &[0, 1, 1, 2])?)?;
    /// let mut paths = Vector::from_entries(&cpu, 4, &[(0, 1)])?;
    /// paths.sweep(&layers, Sweep::Forward, PlusFirst, &diamond)?;
    /// assert_eq!(paths.get(3)?, Some(2));
    /// # Ok::<(), semira::Error>(())
    /// ```
    ///
    /// # Errors
    /// The operands differ in dimension or device.
    pub fn sweep<'m, A: Scalar>(
        &mut self,
        layers: &Layers,
        order: Sweep,
        semiring: impl Semiring<T, A, T>,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<Self> {
        let matrix = matrix.into();
        let support = &self.data.support;
        check_product(support, support, matrix)?;
        support.backend.check_is(&layers.backend)?;
        check_shape("the layers' dimension", support.len, layers.len)?;
        let ring = Ring::of(semiring);
        if matrix.is_in_blocks()? {
            return self.sweep_by_single_steps(layers, order, ring, matrix);
        }
        let is_built = !matrix.transposed || matrix.data()?.pattern.has_transpose();
        let sweeping = Sweeping {
            ring,
            matrix: matrix.flipped().rows(ring.reads_right())?,
            transpose: if is_built { Some(matrix.pattern()?) } else { None },
            layering: &layers.layering,
            descends: order == Sweep::Backward,
        };
        let mut arrived = VectorData::blank(&layers.backend, layers.len)?;
        self.data.support.keep_only_bitmap();
        dispatch!(layers.backend, sweep(&mut self.data, &mut arrived, &sweeping))?;
        Ok(Self { data: arrived })
    }

    /// The defining loop.
    fn sweep_by_single_steps<A: Scalar>(
        &mut self,
        layers: &Layers,
        order: Sweep,
        ring: Ring<impl Node<Out = T>, impl Node<Out = T>>,
        matrix: Operand<A>,
    ) -> Result<Self> {
        let context = self.context();
        let mut finished = Self::new(&context, layers.len)?;
        let mut arriving = finished.copy()?;
        let mut arrived = finished.copy()?;
        for members in layers.members(order)? {
            let layer = Vector::from_entries(&context, layers.len, &members)?;
            let mask = layer.structure();
            let step = Step {
                ring,
                vector: &finished.data,
                matrix,
                mask: Some(mask.0),
                wanted: Wanted::Entries,
            };
            step.overwrite_by_pulling(&mut arriving.data)?;
            arrived.masked(mask).assign(&arriving)?;
            self.masked(mask).accumulate_by(ring.add.combine).assign(&arriving)?;
            finished.masked(mask).assign(&*self)?;
        }
        Ok(arrived)
    }
}
