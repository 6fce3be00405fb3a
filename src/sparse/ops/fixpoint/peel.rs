//! The fixpoint in which an index fires once its count has fallen to a threshold.

use crate::algebra::{PlusPair, Scalar};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::operations::Peeling;
use crate::sparse::ops::product::check_product;
use crate::{Elementwise, Operand, Result, Vector};

/// A vector of labels and one of counts, about to be peeled along a square matrix. Each form gives
/// the result of this loop, and may run many rounds without returning to the host:
///
/// ```text
/// while fired = counts.select(count <= threshold) has entries:
///     labels.masked(fired.structure()).fill(label)
///     counts loses those entries
///     each count that is left falls by (fired × matrix) on PlusPair, but not below zero
/// ```
///
/// With each vertex's incoming edges as the counts, it sorts a graph topologically:
///
/// ```
/// use semira::{Context, Matrix, Vector};
///
/// let cpu = Context::cpu();
/// let edges = Matrix::pattern(&cpu, (3, 3), &[(2, 0), (2, 1), (0, 1)])?;
/// let mut waiting_for = edges.transpose()?.row_lengths()?;
/// let mut generations = Vector::new(&cpu, 3)?;
/// generations.peel(&mut waiting_for, 0).numbering(0, &edges)?;
/// assert!(generations.read()?.entries().eq([(0, 1), (1, 2), (2, 0)]));
/// # Ok::<(), semira::Error>(())
/// ```
#[must_use = "a peel does nothing until one of its forms is called"]
pub struct Peel<'a> {
    labels: &'a mut Vector<u32>,
    counts: &'a mut Vector<u32>,
    threshold: u32,
}

impl Vector<u32> {
    /// Starts a [`Peel`] that labels, in this vector, each index whose count falls to `threshold`.
    pub fn peel<'a>(&'a mut self, counts: &'a mut Self, threshold: u32) -> Peel<'a> {
        Peel { labels: self, counts, threshold }
    }
}

impl Peel<'_> {
    /// Gives every index that fires the same label.
    ///
    /// # Errors
    /// The operands differ in dimension or device.
    pub fn labelling<'m, A: Scalar>(
        self,
        label: u32,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.run(label, 0, matrix.into())
    }

    /// Labels each index with the number of the round in which it fires, counting from `first`.
    ///
    /// # Errors
    /// The operands differ in dimension or device.
    pub fn numbering<'m, A: Scalar>(
        self,
        first: u32,
        matrix: impl Into<Operand<'m, A>>,
    ) -> Result<()> {
        self.run(first, 1, matrix.into())
    }

    fn run<A: Scalar>(self, first_label: u32, label_step: u32, matrix: Operand<A>) -> Result<()> {
        let labels = &mut self.labels.data;
        let counts = &mut self.counts.data;
        counts.support.check(
            "the counts' dimension",
            &labels.support.backend,
            labels.support.len,
        )?;
        check_product(&labels.support, &counts.support, matrix)?;
        if matrix.is_in_blocks()? {
            let edges = matrix.matrix.with_value(true)?;
            let edges = Operand { matrix: &edges, transposed: matrix.transposed };
            return self.run_by_single_steps(first_label, label_step, edges);
        }
        let pattern = matrix.pattern()?;
        let peeling = Peeling { pattern, threshold: self.threshold, first_label, label_step };
        labels.support.keep_only_bitmap();
        dispatch!(pattern.backend, peel(labels, counts, &peeling))
    }

    /// The defining loop.
    fn run_by_single_steps(
        self,
        mut label: u32,
        label_step: u32,
        edges: Operand<bool>,
    ) -> Result<()> {
        let Self { labels, counts, threshold } = self;
        let nothing = Vector::new(&counts.context(), counts.dimension())?;
        let mut hits = nothing.copy()?;
        let mut lowered = nothing.copy()?;
        let mut fired = counts.select(|count| count.le(threshold)).to_vector()?;
        while !fired.is_empty()? {
            labels.masked(fired.structure()).fill(label)?;
            counts.masked(fired.structure()).assign(&nothing)?;
            hits.masked(counts.structure()).replace().vxm(PlusPair, &fired, edges)?;
            let lowering = counts.accumulate(|count, hits| count - hits.min(count));
            lowering.assign_and_report(&hits, &mut lowered)?;
            fired.assign(lowered.select(|count| count.le(threshold)))?;
            label = label.saturating_add(label_step);
        }
        Ok(())
    }
}
