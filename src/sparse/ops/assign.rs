//! Writing a value or an expression into a target, with work that follows the entries touched.

use super::elementwise::check_inputs;
use super::{Accumulate, Target, WriteMode};
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::formula::{Everywhere, Formula, shorter};
use crate::backend::seam::operations::Pass;
use crate::backend::seam::{Form, Support, VectorData};
use crate::{Elementwise, Result, Vector};

impl<T: Scalar, W: WriteMode<T>> Target<'_, T, W> {
    /// Writes one value at every index that the mask allows.
    pub fn fill(self, value: T) -> Result<()> {
        self.write(&Everywhere(value), None)
    }

    /// Writes a vector or an element-wise expression.
    pub fn assign(self, source: impl Elementwise<Value = T>) -> Result<()> {
        self.write(&source.formula(), None)
    }

    pub(super) fn write(
        self,
        source: &impl Formula<Out = T>,
        mut changed: Option<&mut VectorData<T>>,
    ) -> Result<()> {
        self.check_mask()?;
        check_inputs(source, &self.out.support)?;
        let overwrites = self.overwrites();
        let accumulate = self.mode.accumulator();
        let Self { out, mask, .. } = self;
        let backend = out.support.backend.clone();

        let removes_excluded = self.replace && mask.is_some() && !overwrites;
        let removes_allowed = accumulate.is_none() && !overwrites && !source.is_full();
        let removes = removes_excluded || removes_allowed;
        let covers_all = mask.is_none() && source.is_full();
        if overwrites && covers_all {
            // The values go first, so that a failure leaves no entry without one.
            let pass = Pass { domain: None, mask, replace: false, accumulate, stays_full: true };
            dispatch!(backend, write(out, &pass, source, None))?;
            return out.support.reset(true);
        }
        if overwrites {
            out.support.reset(false)?;
        }
        let stays_full = out.support.is_full() && !removes;

        let mask_list = mask.filter(|mask| !mask.complement).map(|mask| mask.support);
        let source_list = source.list().filter(|_| !removes_allowed);
        let domain = shorter(mask_list, source_list).filter(|_| !removes_excluded);
        let touched = domain.and_then(Support::listed);

        if let Some(changed) = &mut changed {
            changed.support.reset(false)?;
        }
        if touched == Some(0) {
            return Ok(());
        }
        let form = match (out.support.listed(), touched) {
            _ if stays_full || covers_all => Form::Full,
            (Some(old), Some(new)) if !removes => out.support.form_for(old + new),
            _ => Form::Bitmap,
        };
        let pass = Pass { domain, mask, replace: removes_excluded, accumulate, stays_full };
        out.write_as(form, |out| {
            let Some(changed) = changed else {
                return dispatch!(backend, write(out, &pass, source, None));
            };
            let form = touched.map_or(Form::Bitmap, |most| changed.support.form_for(most));
            changed.write_as(form, |changed| {
                dispatch!(backend, write(out, &pass, source, Some(changed)))
            })
        })
    }
}

impl<T: Scalar, N: Node<Out = T>> Target<'_, T, Accumulate<N>> {
    /// Accumulates like [`assign`](Self::assign), and leaves in `changed` the entries that are new
    /// or have new bits, with their new values.
    pub fn assign_and_report(
        self,
        source: impl Elementwise<Value = T>,
        changed: &mut Vector<T>,
    ) -> Result<()> {
        let out = &self.out.support;
        changed.data.support.check("the report's dimension", &out.backend, out.len)?;
        self.write(&source.formula(), Some(&mut changed.data))
    }
}
