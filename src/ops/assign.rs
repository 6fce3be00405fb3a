//! Writing a value or an expression into a target, with work that follows the entries touched.

use super::elementwise::check_inputs;
use super::{Accumulate, Target, WriteMode};
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::dispatch;
use crate::backend::formula::{Everywhere, Formula, shorter};
use crate::backend::seam::Pass;
use crate::backend::vector::{Form, Support, VectorData};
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
        let (overwrites, accumulate) = (self.overwrites(), self.mode.accumulator());
        let Self { out, mask, .. } = self;

        let removes_excluded = self.replace && mask.is_some() && !overwrites;
        let removes_allowed = accumulate.is_none() && !overwrites && !source.is_full();
        let removes = removes_excluded || removes_allowed;
        let covers_all = mask.is_none() && source.is_full();
        if overwrites {
            out.support.reset(covers_all)?;
        }
        let stays_full = out.support.is_full() && !removes;

        let mask_list = mask.filter(|mask| !mask.complement).map(|mask| mask.support);
        let source_list = source.list().filter(|_| !removes_allowed);
        let domain = shorter(mask_list, source_list).filter(|_| !removes_excluded);
        let touched = domain.and_then(Support::listed);

        if let Some(changed) = &mut changed {
            changed.support.reset(false)?;
            changed
                .support
                .change_to(touched.map_or(Form::Bitmap, |n| changed.support.form_for(n)));
        }
        if touched == Some(0) {
            return Ok(());
        }
        out.support.change_to(match (out.support.listed(), touched) {
            _ if stays_full || covers_all => Form::Full,
            (Some(old), Some(new)) if !removes => out.support.form_for(old + new),
            _ => Form::Bitmap,
        });
        let pass = Pass { domain, mask, replace: removes_excluded, accumulate, stays_full };
        let backend = out.support.backend.clone();
        dispatch!(backend, write(out, &pass, source, changed))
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
