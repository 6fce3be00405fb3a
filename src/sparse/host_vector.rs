//! Reading a whole vector back to the host.

use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::{Store, VectorData};
use crate::host::bits::{is_set, ones, words_for};
use crate::host::memory::HostArray;
use crate::{Result, Vector};
use std::fmt;

/// With fewer entries, sorting them is quicker than a pass over the bitmap.
const INDICES_PER_SORTED_ENTRY: usize = 256;

/// A vector's contents on the host, from [`Vector::read`].
#[derive(Clone)]
pub struct HostVector<T> {
    len: usize,
    contents: Contents<T>,
}

#[derive(Clone)]
enum Contents<T> {
    /// By ascending index.
    Few(Vec<(u32, T)>),
    Many {
        bits: HostArray<u32>,
        values: HostArray<T>,
    },
}

impl<T: Scalar> Vector<T> {
    /// Copies the vector to the host. For a few entries, the time follows their number.
    pub fn read(&self) -> Result<HostVector<T>> {
        let VectorData { support, values } = &self.data;
        let backend = &support.backend;
        let contents = if self.has_few_entries() {
            let mut entries = dispatch!(backend, extract(&self.data, support.count()?))?;
            entries.sort_unstable_by_key(|&(index, _)| index);
            Contents::Few(entries)
        } else {
            let bits = dispatch!(backend, download(&support.bits, 0..words_for(support.len)))?;
            let values = dispatch!(backend, download(values, 0..support.len))?;
            Contents::Many { bits: bits.into_owned().into(), values: values.into_owned().into() }
        };
        Ok(HostVector { len: support.len, contents })
    }

    /// Like [`read`](Self::read), but on the CPU it copies nothing.
    pub fn into_host(mut self) -> Result<HostVector<T>> {
        if self.has_few_entries() {
            return self.read();
        }
        let VectorData { support, values } = &mut self.data;
        support.keep_only_bitmap();
        let (Store::Host(bits), Store::Host(values)) = (&mut support.bits, values) else {
            return self.read();
        };
        let bits = std::mem::replace(bits, Vec::new().into());
        let values = std::mem::replace(values, Vec::new().into());
        Ok(HostVector { len: support.len, contents: Contents::Many { bits, values } })
    }

    fn has_few_entries(&self) -> bool {
        let most = self.dimension() / INDICES_PER_SORTED_ENTRY;
        self.data.support.listed().is_some_and(|entries| entries < most)
    }
}

impl<T: Scalar> HostVector<T> {
    /// The number of indices, present or not.
    pub fn dimension(&self) -> usize {
        self.len
    }

    /// The entry at an index, if there is one.
    #[inline]
    pub fn get(&self, index: u32) -> Option<T> {
        match &self.contents {
            Contents::Few(entries) => {
                let found = entries.binary_search_by_key(&index, |&(index, _)| index);
                found.ok().map(|at| entries[at].1)
            }
            Contents::Many { bits, values } => {
                values.get(index as usize).copied().filter(|_| is_set(bits, index as usize))
            }
        }
    }

    /// The `(index, value)` entries, by ascending index.
    pub fn entries(&self) -> impl Iterator<Item = (u32, T)> + '_ {
        let (bits, values): (&[u32], &[T]) = match &self.contents {
            Contents::Few(_) => (&[], &[]),
            Contents::Many { bits, values } => (bits, values),
        };
        let indices = bits.iter().enumerate().flat_map(|(word, &bits)| ones(word, bits));
        let many = indices.map(|index| (index as u32, values[index]));
        self.few_entries().unwrap_or_default().iter().copied().chain(many)
    }

    /// The entries, if they are so few that they are kept as a list.
    pub(crate) fn few_entries(&self) -> Option<&[(u32, T)]> {
        match &self.contents {
            Contents::Few(entries) => Some(entries),
            Contents::Many { .. } => None,
        }
    }
}

impl<T: Scalar> fmt::Debug for HostVector<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}
