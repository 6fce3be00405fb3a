//! Selecting and reducing the entries of a matrix.

use crate::algebra::node::Node;
use crate::algebra::{Fold, Monoid, Scalar, Term, Var};
use crate::backend::formula::{Everywhere, Read};
use crate::backend::matrix::Layout;
use crate::backend::vector::VectorData;
use crate::backend::{Backend, dispatch};
use crate::{Matrix, Result, Vector};
use std::sync::Arc;

impl<T: Scalar> Matrix<T> {
    /// Keeps the entries whose `(row, column, value)` pass.
    pub fn select<E: Term<bool>>(
        &self,
        predicate: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>) -> E,
    ) -> Result<Self> {
        self.keep::<u32>(None, predicate(Var::NEW, Var::NEW, Var::NEW).node())
    }

    /// Keeps the entries below the diagonal.
    pub fn lower_triangle(&self) -> Result<Self> {
        let Backend::Cpu(cpu) = &self.data.pattern.backend else {
            return self.select(|row, column, _| column.lt(row));
        };
        let lower = cpu.lower_triangle(&self.data.pattern, self.data.values_per_entry())?;
        Ok(Self { data: Arc::new(self.data.with_fewer(lower)) })
    }

    /// Keeps the entries whose `(row, column, value, row_keys[row], column_keys[column])` pass. An
    /// entry that lacks either key is dropped.
    ///
    /// # Errors
    /// The keys do not match the matrix in dimension or device.
    pub fn select_by_key<K: Scalar, E: Term<bool>>(
        &self,
        row_keys: &Vector<K>,
        column_keys: &Vector<K>,
        predicate: impl FnOnce(Var<u32, 0>, Var<u32, 1>, Var<T, 2>, Var<K, 3>, Var<K, 4>) -> E,
    ) -> Result<Self> {
        let backend = &self.data.pattern.backend;
        row_keys.data.support.check("the row keys' dimension", backend, self.rows())?;
        column_keys.data.support.check("the column keys' dimension", backend, self.columns())?;
        let predicate = predicate(Var::NEW, Var::NEW, Var::NEW, Var::NEW, Var::NEW).node();
        self.keep(Some([&row_keys.data, &column_keys.data]), predicate)
    }

    fn keep<K: Scalar>(
        &self,
        keys: Option<[&VectorData<K>; 2]>,
        predicate: impl Node<Out = bool>,
    ) -> Result<Self> {
        let matrix = self.data.rows();
        let passed = dispatch!(matrix.pattern.backend, test_entries(matrix, keys, predicate))?;
        Ok(Self { data: Arc::new(self.data.keep(&passed)?) })
    }

    /// Combines all values into one; with no entries, gives the monoid's identity.
    pub fn reduce(&self, monoid: impl Monoid<T>) -> Result<T> {
        let (pattern, values, fold) = (&self.data.pattern, &*self.data.values, Fold::of(monoid));
        let total = if self.data.layout == Layout::Uniform {
            let value = dispatch!(pattern.backend, download(values, 0..1))?[0];
            dispatch!(pattern.backend, reduce(pattern.entries, &Everywhere(value), &fold))?
        } else {
            dispatch!(pattern.backend, reduce(pattern.entries, &Read::array(values), &fold))?
        };
        Ok(total()?.unwrap_or(fold.identity))
    }
}
