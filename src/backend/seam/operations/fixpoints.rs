//! Rounds that follow one another without returning to the operations.

use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Ring, Scalar};
use crate::backend::seam::matrix::{Pattern, Rows};
use crate::backend::seam::place::{Array, Opaque};
use crate::backend::seam::vector::{Support, VectorData};

/// Repeated products that accumulate into a vector until nothing changes.
pub(crate) struct Relaxation<'a, C: Node, M, A> {
    pub ring: Ring<C, M>,
    pub matrix: Rows<'a, A>,
    /// Indices that are absent from the result and stay so.
    pub closed: Option<&'a Support>,
    /// Greater values are better.
    pub descending: bool,
    /// Products worse than this are dropped.
    pub bound: C::Out,
    /// With a limit, rounds are the defining loop's own; without, the order is free.
    pub max_rounds: Option<u64>,
}

impl<C: Node, M, A> Relaxation<'_, C, M, A> {
    /// What a closed index holds meanwhile, which spares each product a look at the bitmap.
    pub fn unbeatable(&self) -> C::Out {
        if self.descending { C::Out::GREATEST } else { C::Out::LEAST }
    }
}

/// The rounds of a visit: each index gets the sum of the first products that reach it.
pub(crate) struct Visit<'a, C: Node, M, A> {
    pub ring: Ring<C, M>,
    pub matrix: Rows<'a, A>,
}

/// A round of a visit that is about to be pushed.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub rows: usize,
    pub entries: usize,
    /// The entries that an ordinary push would take as long for.
    pub cost: usize,
}

/// Rounds in which each index whose count is at most `threshold` fires, and lowers the counts at
/// its row's columns.
pub(crate) struct Peeling<'a> {
    pub pattern: &'a Pattern,
    pub threshold: u32,
    /// What an index gets that fires in the first round, and what each further round adds to that.
    pub first_label: u32,
    pub label_step: u32,
}

/// Indices, sorted by the number of their layer.
pub(crate) struct Layering {
    pub order: Array<u32>,
    /// Where each layer starts in the order, and then the order's length.
    pub starts: Vec<u32>,
    /// What the back end has prepared for sweeps.
    pub notes: Option<Opaque>,
}

/// Layer after layer, each row pulls from the columns of the layers that are finished.
pub(crate) struct Sweeping<'a, C: Node, M, A> {
    pub ring: Ring<C, M>,
    pub matrix: Rows<'a, A>,
    /// The pattern of its transpose, if that has been built.
    pub transpose: Option<&'a Pattern>,
    pub layering: &'a Layering,
    pub descends: bool,
}

pub(crate) trait Fixpoints {
    /// Moves each index that fires from `counts` to `out`, which is in bitmap form.
    fn peel(
        &self,
        out: &mut VectorData<u32>,
        counts: &mut VectorData<u32>,
        peeling: &Peeling,
    ) -> Result<()>;

    /// Every number is below `layers`.
    fn sort_into_layers(&self, numbers: &VectorData<u32>, layers: usize) -> Result<Layering>;

    /// Puts each row's sum into the empty `sums`, and adds it to `out`. Both are in bitmap form.
    fn sweep<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        sums: &mut VectorData<T>,
        sweeping: &Sweeping<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()>;

    /// Starts a relaxation in time that follows the entries it meets, for as long as those are
    /// few. `out` has a value at each index of `pending`, which is left with those that still are.
    /// By default nothing is done.
    fn relax_a_few<T: Scalar, A: Scalar>(
        &self,
        _out: &mut VectorData<T>,
        _pending: &mut VectorData<T>,
        _relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        Ok(())
    }

    /// Runs rounds of a visit with no operation in between, for as long as the back end gains by
    /// that and `goes_on` accepts them. Before and after, `frontier` has the indices that were
    /// reached last, and `out` has them too. The values that count are those in `out`, and a new
    /// frontier gets the same. By default no round is run.
    fn visit_small_rounds<T: Scalar, A: Scalar>(
        &self,
        _out: &mut VectorData<T>,
        _frontier: &mut VectorData<T>,
        _visit: &Visit<impl Node<Out = T>, impl Node<Out = T>, A>,
        _goes_on: &mut dyn FnMut(Round) -> bool,
    ) -> Result<()> {
        Ok(())
    }

    /// Like [`relax`](Self::relax), along the sum of some blocks whose rows ascend. By default it does
    /// nothing, and says so.
    fn relax_blocks<T: Scalar, A: Scalar>(
        &self,
        _out: &mut VectorData<T>,
        _pending: &mut Support,
        _blocks: &[Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>],
    ) -> Result<bool> {
        Ok(false)
    }

    /// Both vectors are in bitmap form, and `out` has a value at each pending index.
    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()>;
}
