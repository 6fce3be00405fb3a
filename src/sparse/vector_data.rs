//! Making and measuring a vector's storage, on whichever back end.

use crate::Result;
use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Array, Backend, Support, VectorData, list_capacity};
use crate::base::checks::check_len;
use crate::host::bits::words_for;

impl Support {
    fn new(backend: &Backend, len: usize, present: bool) -> Result<Self> {
        check_len("vector entries", len)?;
        let list = dispatch!(backend, empty_list(list_capacity(len)))?;
        if !present && let Some(bits) = dispatch!(backend, spare_bitmap(words_for(len)))? {
            let mut support = Self::of(backend, len, bits, list);
            support.reset_by(false, |_| Ok(()))?;
            return Ok(support);
        }
        let mut support = Self::of(backend, len, dispatch!(backend, array(words_for(len)))?, list);
        support.reset(present)?;
        Ok(support)
    }

    /// Makes every index present, or none.
    pub fn reset(&mut self, present: bool) -> Result<()> {
        self.reset_by(present, |support| {
            let backend = support.backend.clone();
            dispatch!(backend, reset(support, present))
        })
    }

    pub fn count(&self) -> Result<usize> {
        if let Some(count) = self.known_count() {
            return Ok(count);
        }
        let count = dispatch!(self.backend, count(self))?;
        self.learn_count(count);
        Ok(count)
    }
}

impl<T: Scalar> VectorData<T> {
    pub fn empty(backend: &Backend, len: usize) -> Result<Self> {
        let support = Support::new(backend, len, false)?;
        Ok(Self { support, values: dispatch!(backend, array(len))? })
    }

    pub fn full(backend: &Backend, len: usize, values: Array<T>) -> Result<Self> {
        Ok(Self { support: Support::new(backend, len, true)?, values })
    }

    /// An empty vector in bitmap form, for a back end to fill.
    pub fn blank(backend: &Backend, len: usize) -> Result<Self> {
        let mut blank = Self::empty(backend, len)?;
        blank.support.keep_only_bitmap();
        Ok(blank)
    }

    /// A copy of another length. No entry may lie beyond it.
    pub fn resized(&self, len: usize) -> Result<Self> {
        let backend = &self.support.backend;
        let mut support = Support::new(backend, len, false)?;
        support.bits = dispatch!(backend, resized(&self.support.bits, words_for(len)))?;
        support.keep_only_bitmap();
        Ok(Self { support, values: dispatch!(backend, resized(&self.values, len))? })
    }
}
