//! How a vector is stored, on either back end.
//!
//! A value lies at its own index, and a bitmap always says which are present, so any vector
//! answers a lookup or serves as a mask at once. The [`Form`] says what more is known.

use super::place::{Array, Backend, Opaque, Store};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::scalar::ScalarKind;
use crate::base::checks::check_shape;
use std::sync::OnceLock;

pub type List = Store<Vec<u32>>;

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

/// Beyond this many entries, walking the bitmap beats walking a list.
pub fn list_capacity(len: usize) -> usize {
    // With an entry in 16, nearly every word of the bitmap has one.
    const INDICES_PER_ENTRY: usize = 16;
    const ALWAYS_LISTED: usize = 256;
    (len / INDICES_PER_ENTRY).max(ALWAYS_LISTED).min(len)
}

impl Support {
    /// In bitmap form, with whatever bits there are.
    pub fn of(backend: &Backend, len: usize, bits: Array<u32>, list: List) -> Self {
        Self {
            backend: backend.clone(),
            len,
            bits,
            list,
            form: Form::Bitmap,
            count: OnceLock::new(),
        }
    }

    pub fn form(&self) -> Form {
        self.form
    }

    /// Announces a change of the bitmap. Nothing more is known afterwards, which is always true.
    pub fn keep_only_bitmap(&mut self) {
        self.change_to(Form::Bitmap);
    }

    fn change_to(&mut self, form: Form) {
        self.form = form;
        self.count = OnceLock::new();
    }

    /// Lets `reset` set or clear every bit, and then takes the form that follows. If it fails,
    /// only the bitmap is trusted.
    pub fn reset_by(
        &mut self,
        present: bool,
        reset: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let form = if present { Form::Full } else { Form::List { at_most: 0 } };
        if self.form == form {
            return Ok(());
        }
        let outcome = reset(self);
        self.change_to(if outcome.is_ok() { form } else { Form::Bitmap });
        outcome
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

    /// The number of entries, if it takes no counting.
    pub fn known_count(&self) -> Option<usize> {
        match self.form {
            Form::Full => Some(self.len),
            Form::List { at_most: 0 } => Some(0),
            _ => self.count.get().copied(),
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

impl Drop for Support {
    /// Clearing a bitmap by its list is quick, and the next vector then need not clear all of it.
    fn drop(&mut self) {
        if let (Form::List { .. }, Store::Host(bits), Store::Host(list)) =
            (self.form, &mut self.bits, &self.list)
            && !std::thread::panicking()
        {
            list.iter().for_each(|&index| bits[index as usize / 32] = 0);
            bits.release_as_cleared();
        }
    }
}

pub struct VectorData<T> {
    pub support: Support,
    /// Unspecified where absent.
    pub values: Array<T>,
}

impl<T> VectorData<T> {
    /// Takes the form that `write` is about to make true, and lets it write. There is no other way
    /// to claim a form, so a write that fails or is cancelled leaves no false claim behind.
    #[inline]
    pub fn write_as(
        &mut self,
        form: Form,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.support.change_to(form);
        write(self).inspect_err(|_| self.support.keep_only_bitmap())
    }
}

/// A vector's values with their type forgotten, so that a mask adds no type to an operation.
pub trait AnyValues: Sync {
    fn kind(&self) -> ScalarKind;
    fn is_nonzero_on_host(&self, index: usize) -> bool;
    fn on_device(&self) -> &Opaque;
}

impl<T: Scalar> AnyValues for Array<T> {
    fn kind(&self) -> ScalarKind {
        T::KIND
    }
    fn is_nonzero_on_host(&self, index: usize) -> bool {
        self.host()[index] != T::ZERO
    }
    fn on_device(&self) -> &Opaque {
        self.device()
    }
}

#[derive(Clone, Copy)]
pub struct MaskData<'a> {
    pub support: &'a Support,
    /// When given, an entry counts only if it is not zero.
    pub values: Option<&'a dyn AnyValues>,
    pub complement: bool,
}
