//! Element-wise expressions over vectors, and their reduction.

use crate::algebra::{Fold, Monoid, Scalar, Sealed, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Formula, Input, LookUp, Map, Pair, Read, Select};
use crate::backend::seam::operations::Later;
use crate::backend::seam::{Support, VectorData};
use crate::{Result, Vector};

/// An element-wise expression over vectors. It runs, in one pass and with no temporary, when it
/// is assigned or reduced.
#[derive(Clone, Copy)]
#[must_use = "an expression does nothing until it is assigned or reduced"]
pub struct Fused<F>(pub(super) F);

/// A scalar on its way to the host, from [`Elementwise::reduce_later`].
#[must_use = "a pending value is lost unless it is taken with `get`"]
pub struct Pending<T>(Later<T>);

impl<T> Pending<T> {
    /// Waits for the value.
    pub fn get(self) -> Result<T> {
        self.0()
    }
}

type Paired<L, R, N, const UNION: bool> =
    Fused<Pair<<L as Elementwise>::Formula, <R as Elementwise>::Formula, N, UNION>>;

/// A `&Vector`, or an expression built from some.
///
/// ```
/// use semira::{Context, Elementwise, Vector, algebra::Plus};
///
/// let old = Vector::from_values(&Context::cpu(), &[0.5, 0.25])?;
/// let new = Vector::from_values(&Context::cpu(), &[0.25, 0.75])?;
/// assert_eq!(old.intersect(&new, |a, b| (a - b).abs()).reduce(Plus)?, 0.75);
/// # Ok::<(), semira::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a borrowed vector or an expression built from some",
    note = "write `&vector`, or `&*vector` for a `&mut Vector`; for one value everywhere, use `fill`"
)]
pub trait Elementwise: Copy + Sealed {
    /// The type of the entries.
    type Value: Scalar;
    #[doc(hidden)]
    type Formula: Formula<Out = Self::Value>;
    #[doc(hidden)]
    fn formula(self) -> Self::Formula;

    /// Applies an operator to each value.
    fn map<U: Scalar, E: Term<U>>(
        self,
        operator: impl FnOnce(Var<Self::Value, 0>) -> E,
    ) -> Fused<Map<Self::Formula, E::Node>> {
        self.map_indexed(|value, _| operator(value))
    }

    /// Applies an operator to each value and its index.
    fn map_indexed<U: Scalar, E: Term<U>>(
        self,
        operator: impl FnOnce(Var<Self::Value, 0>, Var<u32, 1>) -> E,
    ) -> Fused<Map<Self::Formula, E::Node>> {
        Fused(Map(self.formula(), operator(Var::NEW, Var::NEW).node()))
    }

    /// Converts each value as [`Expr::cast`](crate::algebra::Expr::cast) does.
    fn cast<U: Scalar>(self) -> impl Elementwise<Value = U> {
        self.map(|value| value.cast::<U>())
    }

    /// Takes each value as an index, and gives the entry that `table` has there. Where it has
    /// none, as past its end, the result has none.
    fn look_up<T: Scalar>(self, table: &Vector<T>) -> Fused<LookUp<'_, Self::Formula, T>>
    where
        Self: Elementwise<Value = u32>,
    {
        let len = table.dimension();
        Fused(LookUp { indices: self.formula(), table: table.formula(), len, is_in_bounds: false })
    }

    /// Keeps the entries whose value passes.
    fn select<E: Term<bool>>(
        self,
        predicate: impl FnOnce(Var<Self::Value, 0>) -> E,
    ) -> Fused<Select<Self::Formula, E::Node>> {
        self.select_indexed(|value, _| predicate(value))
    }

    /// Keeps the entries whose value and index pass.
    fn select_indexed<E: Term<bool>>(
        self,
        predicate: impl FnOnce(Var<Self::Value, 0>, Var<u32, 1>) -> E,
    ) -> Fused<Select<Self::Formula, E::Node>> {
        Fused(Select(self.formula(), predicate(Var::NEW, Var::NEW).node()))
    }

    /// Has an entry where either operand has one, and combines them where both do.
    fn union<R: Elementwise<Value = Self::Value>, E: Term<Self::Value>>(
        self,
        other: R,
        operator: impl FnOnce(Var<Self::Value, 0>, Var<Self::Value, 1>) -> E,
    ) -> Paired<Self, R, E::Node, true> {
        Fused(Pair(self.formula(), other.formula(), operator(Var::NEW, Var::NEW).node()))
    }

    /// Combines the entries at the indices where both operands have one.
    fn intersect<R: Elementwise, U: Scalar, E: Term<U>>(
        self,
        other: R,
        operator: impl FnOnce(Var<Self::Value, 0>, Var<R::Value, 1>) -> E,
    ) -> Paired<Self, R, E::Node, false> {
        Fused(Pair(self.formula(), other.formula(), operator(Var::NEW, Var::NEW).node()))
    }

    /// Combines all values into one; with no entries, gives the monoid's identity. On one device,
    /// reals always add in the same order.
    ///
    /// # Errors
    /// The vectors differ in dimension or device.
    fn reduce(self, monoid: impl Monoid<Self::Value>) -> Result<Self::Value> {
        self.reduce_later(monoid)?.get()
    }

    /// Starts a [`reduce`](Self::reduce) of the values as they are now, and does not wait for it.
    /// Work that is queued before the result is needed keeps the device busy meanwhile.
    fn reduce_later(self, monoid: impl Monoid<Self::Value>) -> Result<Pending<Self::Value>> {
        let formula = self.formula();
        let fold = Fold::of(monoid);
        let first = first_input(&formula);
        check_inputs(&formula, first)?;
        let total = dispatch!(first.backend, reduce(first.len, &formula, &fold))?;
        Ok(Pending(Box::new(move || Ok(total()?.unwrap_or(fold.identity)))))
    }

    /// Assigns the expression to a new vector. In a loop, assigning to one vector saves allocating.
    fn to_vector(self) -> Result<Vector<Self::Value>> {
        let formula = self.formula();
        let first = first_input(&formula);
        let mut vector = Vector { data: VectorData::empty(&first.backend, first.len)? };
        vector.assign(self)?;
        Ok(vector)
    }
}

fn first_input(formula: &impl Formula) -> &Support {
    let mut first = None;
    formula.inputs(&mut |input| {
        first.get_or_insert(input);
    });
    let Some(Input::Aligned(first)) = first else {
        unreachable!("every public expression starts from a vector")
    };
    first
}

/// Checks that each vector of a formula has the dimension and the device of `like`.
pub(super) fn check_inputs(formula: &impl Formula, like: &Support) -> Result<()> {
    let mut outcome = Ok(());
    formula.inputs(&mut |input| {
        if outcome.is_ok() {
            outcome = match input {
                Input::Aligned(input) => {
                    input.check("an operand's dimension", &like.backend, like.len)
                }
                Input::Table(table) => like.backend.check_is(&table.backend),
            };
        }
    });
    outcome
}

impl<T> Sealed for &Vector<T> {}
impl<F> Sealed for Fused<F> {}

impl<'a, T: Scalar> Elementwise for &'a Vector<T> {
    type Value = T;
    type Formula = Read<'a, T>;

    fn formula(self) -> Read<'a, T> {
        Read::vector(&self.data)
    }
}

impl<F: Formula> Elementwise for Fused<F> {
    type Value = F::Out;
    type Formula = F;

    fn formula(self) -> F {
        self.0
    }
}
