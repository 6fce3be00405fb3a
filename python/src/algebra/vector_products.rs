//! Fitting a semiring to a vector and a matrix, for a product or a fixpoint.

use super::compiled::SumKind;
use super::mask::{Held, Mask};
use super::products::{Ring, reached_from};
use super::semiring::Semiring;
use super::{Matrix, Vector};
use crate::calls::{call, call_on};
use crate::errors::invalid;
use crate::with_type;
use pyo3::prelude::*;

impl Vector {
    /// `self × matrix`, or `matrix × self`.
    pub fn product(
        &self,
        py: Python,
        semiring: &Semiring,
        matrix: &Matrix,
        is_on_the_right: bool,
        mask: Option<&Mask>,
    ) -> PyResult<Self> {
        let kinds = if is_on_the_right {
            [matrix.kind(), self.kind()]
        } else {
            [self.kind(), matrix.kind()]
        };
        let multiply = semiring.multiply(py, kinds, is_on_the_right, None)?;
        let held = mask.map(|mask| mask.hold(py, None)).transpose()?;
        let mask = held.as_ref().map(Held::get);
        with_type!(multiply.expr.kind(), T => {
            let ring = Ring { sum: semiring.add.get().on::<T>(py)?, multiply: &multiply.expr };
            call_on(py, matrix.count().max(self.size() as u64), || {
                let is_transposed = matrix.is_transposed != is_on_the_right;
                if ring.only_reaches() {
                    let edges = matrix.factor(false)?;
                    let reached = with_type!(self.kind(), X => reached_from(self.own::<X>(), &edges, is_transposed, mask)?);
                    return Self::from(reached).into_kind(multiply.result);
                }
                let operand = matrix.factor(multiply.expr.reads(1))?;
                let product = ring.vxm(&*self.cast_to()?, &operand, is_transposed, mask)?;
                Self::from(product).into_kind(multiply.result)
            })
        })
    }

    pub fn fixpoint(
        &self,
        py: Python,
        semiring: &Semiring,
        matrix: &Matrix,
        max_rounds: Option<u64>,
        relaxes: bool,
    ) -> PyResult<Self> {
        // A product is the next round's operand, so the lambda must see the type that it gives.
        let kind =
            semiring.multiply(py, [self.kind(), matrix.kind()], false, Some(self.kind()))?.result;
        let multiply = semiring.multiply(py, [kind, matrix.kind()], false, Some(kind))?;
        with_type!(multiply.expr.kind(), T => {
            let ring = Ring { sum: semiring.add.get().on::<T>(py)?, multiply: &multiply.expr };
            if relaxes && !matches!(ring.sum.kind, SumKind::Min | SumKind::Max) {
                return Err(invalid(py, "relax needs a monoid that is plainly a minimum or a maximum"));
            }
            call(py, || {
                let matrix = matrix.untransposed(matrix.factor(multiply.expr.reads(1))?)?;
                let out = match relaxes {
                    true => ring.relax(self.owned()?, &matrix, max_rounds)?,
                    false => ring.visit(self.owned()?, &matrix, max_rounds)?,
                };
                Self::from(out).into_kind(multiply.result)
            })
        })
    }
}
