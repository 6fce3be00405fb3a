//! Masks of vectors and of matrices.

use super::{Matrix, Vector};
use crate::with_type;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

enum Owner {
    Vector(Py<Vector>),
    Matrix(Py<Matrix>),
}

/// The positions that an operation may write: the `structure` or the `nonzero` of a vector or a matrix.
/// `~mask` is its complement.
#[pyclass(frozen, module = "semira.algebra")]
pub struct Mask {
    owner: Owner,
    is_by_value: bool,
    is_complement: bool,
}

#[pymethods]
impl Mask {
    fn __invert__(&self, py: Python) -> Self {
        let owner = match &self.owner {
            Owner::Vector(vector) => Owner::Vector(vector.clone_ref(py)),
            Owner::Matrix(matrix) => Owner::Matrix(matrix.clone_ref(py)),
        };
        Self { owner, is_complement: !self.is_complement, ..*self }
    }
}

/// A mask whose vector cannot be written for as long as this lives.
pub struct Held<'py> {
    vector: PyRef<'py, Vector>,
    is_by_value: bool,
    is_complement: bool,
}

impl Held<'_> {
    pub fn get(&self) -> semira::Mask<'_> {
        let mask = with_type!(self.vector.kind(), T => {
            let vector = self.vector.own::<T>();
            if self.is_by_value { vector.nonzero() } else { vector.structure() }
        });
        if self.is_complement { !mask } else { mask }
    }
}

impl Mask {
    pub fn of_vector(vector: Py<Vector>, is_by_value: bool) -> Self {
        Self { owner: Owner::Vector(vector), is_by_value, is_complement: false }
    }

    pub fn of_matrix(matrix: Py<Matrix>, is_by_value: bool) -> Self {
        Self { owner: Owner::Matrix(matrix), is_by_value, is_complement: false }
    }

    /// If it is a mask of the `destination`, it is taken from a copy.
    pub fn hold<'py>(
        &self,
        py: Python<'py>,
        destination: Option<&Bound<'py, Vector>>,
    ) -> PyResult<Held<'py>> {
        let Owner::Vector(vector) = &self.owner else {
            return Err(PyTypeError::new_err("a vector needs a vector's mask"));
        };
        let vector = Vector::apart_from(vector.bind(py), destination)?;
        Ok(Held { vector, is_by_value: self.is_by_value, is_complement: self.is_complement })
    }

    pub fn for_matrix(&self) -> PyResult<semira::MatrixMask<'_>> {
        let Owner::Matrix(matrix) = &self.owner else {
            return Err(PyTypeError::new_err("a matrix needs a matrix's mask"));
        };
        let mask = with_type!(matrix.get().kind(), T => {
            let matrix = matrix.get().own::<T>();
            if self.is_by_value { matrix.nonzero() } else { matrix.structure() }
        });
        Ok(if self.is_complement { !mask } else { mask })
    }
}
