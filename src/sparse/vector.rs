//! The sparse vector: building one, and its single entries.

use crate::algebra::{Scalar, Term, Var};
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{MaskData, VectorData};
use crate::base::checks::check_index;
use crate::host::bits::is_set;
use crate::{Context, Elementwise, Error, Mask, Matrix, Result};
use std::fmt;

/// A sparse vector on a device. An absent entry is not a zero.
///
/// It switches by itself between a list of indices, a bitmap and a full array. Whatever the form,
/// it takes memory for every index.
pub struct Vector<T> {
    pub(crate) data: VectorData<T>,
}

impl<T: Scalar> Vector<T> {
    /// A vector of `len` indices with no entries.
    pub fn new(context: &Context, len: usize) -> Result<Self> {
        Ok(Self { data: VectorData::empty(&context.backend, len)? })
    }

    /// A vector with the same value at each of `len` indices.
    pub fn full(context: &Context, len: usize, value: T) -> Result<Self> {
        let mut vector = Self::new(context, len)?;
        vector.fill(value)?;
        Ok(vector)
    }

    /// A vector with an entry at every index.
    pub fn from_values(context: &Context, values: &[T]) -> Result<Self> {
        let array = dispatch!(context.backend, upload(values.into()))?;
        Ok(Self { data: VectorData::full(&context.backend, values.len(), array)? })
    }

    /// A vector of `len` indices with the given `(index, value)` entries, in any order.
    ///
    /// # Errors
    /// An index is out of bounds, or occurs twice.
    pub fn from_entries(context: &Context, len: usize, entries: &[(u32, T)]) -> Result<Self> {
        let mut indices: Vec<u32> = entries.iter().map(|&(index, _)| index).collect();
        indices.sort_unstable();
        indices.last().map_or(Ok(()), |&last| check_index(last, len))?;
        if let Some(pair) = indices.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(Error::invalid("entries", format!("index {} occurs twice", pair[0])));
        }
        let mut data = VectorData::empty(&context.backend, len)?;
        let form = data.support.form_for(entries.len());
        data.write_as(form, |data| dispatch!(context.backend, insert(data, entries)))?;
        data.support.learn_count(entries.len());
        Ok(Self { data })
    }

    /// Like [`from_entries`](Self::from_entries), but repeats of an index are combined as
    /// `merge(earlier, later)`, in the order of their listing.
    pub fn from_tuples<E: Term<T>>(
        context: &Context,
        len: usize,
        entries: &[(u32, T)],
        merge: impl FnOnce(Var<T, 0>, Var<T, 1>) -> E,
    ) -> Result<Self> {
        let row: Vec<_> = entries.iter().map(|&(index, value)| (0, index, value)).collect();
        let row = Matrix::from_tuples(&Context::cpu(), (1, len), &row, merge)?.entries()?;
        let entries: Vec<_> = row.into_iter().map(|(_, index, value)| (index, value)).collect();
        Self::from_entries(context, len, &entries)
    }

    /// A copy on the same device.
    pub fn copy(&self) -> Result<Self> {
        let mut copy = Self::new(&self.context(), self.dimension())?;
        copy.assign(self)?;
        Ok(copy)
    }

    /// The device that holds the vector.
    pub fn context(&self) -> Context {
        Context { backend: self.data.support.backend.clone() }
    }

    /// The number of indices, present or not.
    pub fn dimension(&self) -> usize {
        self.data.support.len
    }

    /// The number of entries.
    pub fn count(&self) -> Result<u64> {
        Ok(self.data.support.count()? as u64)
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> Result<bool> {
        Ok(self.count()? == 0)
    }

    /// The entry at one index. For many, [`read`](Self::read) is faster.
    pub fn get(&self, index: u32) -> Result<Option<T>> {
        let VectorData { support, values } = &self.data;
        check_index(index, support.len)?;
        let index = index as usize;
        let word = dispatch!(support.backend, download(&support.bits, index / 32..index / 32 + 1))?;
        if !is_set(&word, index % 32) {
            return Ok(None);
        }
        Ok(Some(dispatch!(support.backend, download(values, index..index + 1))?[0]))
    }

    /// Copies the vector to a device.
    pub fn to_context(&self, context: &Context) -> Result<Self> {
        let VectorData { support, values } = &self.data;
        if support.is_full() {
            let values = dispatch!(support.backend, download(values, 0..support.len))?;
            return Self::from_values(context, &values);
        }
        Self::from_entries(context, self.dimension(), &self.read()?.entries().collect::<Vec<_>>())
    }

    /// Sets the entry at one index.
    pub fn set(&mut self, index: u32, value: T) -> Result<()> {
        let place = Self::from_entries(&self.context(), self.dimension(), &[(index, value)])?;
        self.masked(place.structure()).fill(value)
    }

    /// Removes the entry at one index, if there is one.
    pub fn remove(&mut self, index: u32) -> Result<()> {
        let context = self.context();
        let len = self.dimension();
        let place = Self::from_entries(&context, len, &[(index, T::ZERO)])?;
        self.masked(place.structure()).assign(&Self::new(&context, len)?)
    }

    /// Removes every entry.
    pub fn clear(&mut self) -> Result<()> {
        self.data.support.reset(false)
    }

    /// Changes the dimension. Entries beyond it are dropped, and new indices are absent.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        let end = u32::try_from(len).unwrap_or(u32::MAX);
        let mut kept = Self::new(&self.context(), self.dimension())?;
        kept.assign(self.select_indexed(|_, index| index.lt(end)))?;
        self.data = kept.data.resized(len)?;
        Ok(())
    }

    /// The mask of the indices that have an entry.
    pub fn structure(&self) -> Mask<'_> {
        Mask(MaskData { support: &self.data.support, values: None, complement: false })
    }

    /// The mask of the indices whose entry is neither zero nor false.
    pub fn nonzero(&self) -> Mask<'_> {
        Mask(MaskData { values: Some(&self.data.values), ..self.structure().0 })
    }
}

impl<T: Scalar> fmt::Debug for Vector<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Vector({} indices on {})", self.dimension(), self.context().name())
    }
}
