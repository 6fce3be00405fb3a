//! How a vector is stored, on either back end.
//!
//! A value lies at its own index, and a bitmap always says which are present, so any vector
//! answers a lookup or serves as a mask at once. The [`Form`] says what more is known.

use super::{Array, Backend, Store, check_len, check_shape, dispatch, opencl};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::scalar::ScalarKind;
use std::sync::OnceLock;

pub type List = Store<Vec<u32>, opencl::List>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The present indices are also listed, in no order, so that work follows their number.
    List {
        at_most: usize,
    },
    Bitmap,
    /// Every index is present, and the bitmap need not be read.
    Full,
}

/// Which indices of a vector are present.
pub struct Support {
    pub backend: Backend,
    pub len: usize,
    pub bits: Array<u32>,
    pub list: List,
    form: Form,
    count: OnceLock<usize>,
}

pub fn words_for(bits: usize) -> usize {
    bits.div_ceil(32)
}

/// Beyond this many entries, walking the bitmap beats walking a list.
fn list_capacity(len: usize) -> usize {
    (len / 16).max(256).min(len)
}

impl Support {
    fn new(backend: &Backend, len: usize, present: bool) -> Result<Self> {
        check_len("vector entries", len)?;
        let mut support = Self {
            backend: backend.clone(),
            len,
            bits: dispatch!(backend, array(words_for(len)))?,
            list: dispatch!(backend, empty_list(list_capacity(len)))?,
            form: Form::Bitmap,
            count: OnceLock::new(),
        };
        support.reset(present)?;
        Ok(support)
    }

    pub fn form(&self) -> Form {
        self.form
    }

    /// Announces a change of contents, and the form that they will have.
    pub fn change_to(&mut self, form: Form) {
        self.form = form;
        self.count = OnceLock::new();
    }

    /// The form for a result of at most this many entries.
    pub fn form_for(&self, at_most: usize) -> Form {
        match at_most.min(self.len) {
            at_most if at_most <= list_capacity(self.len) => Form::List { at_most },
            _ => Form::Bitmap,
        }
    }

    pub fn is_full(&self) -> bool {
        self.form == Form::Full
    }

    pub fn bits_unless_full(&self) -> Option<&Array<u32>> {
        (!self.is_full()).then_some(&self.bits)
    }

    /// A bound on the list's length, if there is a list.
    pub fn listed(&self) -> Option<usize> {
        match self.form {
            Form::List { at_most } => Some(self.count.get().copied().unwrap_or(at_most)),
            _ => None,
        }
    }

    /// Makes every index present, or none.
    pub fn reset(&mut self, present: bool) -> Result<()> {
        let form = if present { Form::Full } else { Form::List { at_most: 0 } };
        if self.form != form {
            let backend = self.backend.clone();
            dispatch!(backend, reset(self, present))?;
            self.change_to(form);
        }
        Ok(())
    }

    pub fn count(&self) -> Result<usize> {
        match (self.form, self.count.get()) {
            (Form::Full, _) => Ok(self.len),
            (Form::List { at_most: 0 }, _) => Ok(0),
            (_, Some(&count)) => Ok(count),
            _ => dispatch!(self.backend, count(self)).inspect(|&count| self.learn_count(count)),
        }
    }

    pub fn learn_count(&self, count: usize) {
        self.count.get_or_init(|| count);
    }

    /// Checks that this can be an operand where `len` entries on `backend` are needed.
    pub fn check(&self, what: &'static str, backend: &Backend, len: usize) -> Result<()> {
        backend.check_is(&self.backend)?;
        check_shape(what, len, self.len)
    }
}

pub struct VectorData<T> {
    pub support: Support,
    /// Unspecified where absent.
    pub values: Array<T>,
}

impl<T: Scalar> VectorData<T> {
    pub fn empty(backend: &Backend, len: usize) -> Result<Self> {
        let support = Support::new(backend, len, false)?;
        Ok(Self { support, values: dispatch!(backend, array(len))? })
    }

    pub fn full(backend: &Backend, len: usize, values: Array<T>) -> Result<Self> {
        Ok(Self { support: Support::new(backend, len, true)?, values })
    }

    /// A copy of another length. No entry may lie beyond it.
    pub fn resized(&self, len: usize) -> Result<Self> {
        let backend = &self.support.backend;
        let mut support = Support::new(backend, len, false)?;
        support.bits = dispatch!(backend, resized(&self.support.bits, words_for(len)))?;
        support.change_to(Form::Bitmap);
        Ok(Self { support, values: dispatch!(backend, resized(&self.values, len))? })
    }
}

/// A vector's values with their type forgotten, so that a mask adds no type to an operation.
pub trait AnyValues: Sync {
    fn kind(&self) -> ScalarKind;
    fn is_nonzero_on_host(&self, index: usize) -> bool;
    fn on_device(&self) -> &opencl::Memory;
}

impl<T: Scalar> AnyValues for Array<T> {
    fn kind(&self) -> ScalarKind {
        T::KIND
    }
    fn is_nonzero_on_host(&self, index: usize) -> bool {
        self.host()[index] != T::ZERO
    }
    fn on_device(&self) -> &opencl::Memory {
        self.device().memory()
    }
}

#[derive(Clone, Copy)]
pub struct MaskData<'a> {
    pub support: &'a Support,
    /// When given, an entry counts only if it is not zero.
    pub values: Option<&'a dyn AnyValues>,
    pub complement: bool,
}
