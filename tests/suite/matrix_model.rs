//! The plain model of matrices, and seeded ones.

use crate::model::{Case, Dense, Form, MaskKind, random_value};
use fastrand::Rng;
use semira::algebra::Scalar;
use semira::{Context, Matrix, MatrixTarget, Result};
use std::collections::BTreeMap;

/// A matrix about as full as a vector of this form. One that would be a list is a pattern.
pub fn random_matrix<T: Scalar>(
    context: &Context,
    rng: &mut Rng,
    shape: (usize, usize),
    form: Form,
) -> Result<(Matrix<T>, Entries)> {
    let value = |rng: &mut Rng| if form == Form::List { 1 } else { random_value::<T>(rng) };
    let entries =
        Entries::tabulate(shape, |_, _| (rng.u32(0..100) < form.percent()).then(|| value(rng)));
    let matrix = entries.matrix(context)?;
    Ok((if form == Form::List { matrix.with_value(T::ONE)? } else { matrix }, entries))
}

/// A case's destination and mask, as matrices.
pub struct Destination<T> {
    case: Case,
    pub out: Matrix<T>,
    pub old: Entries,
    mask: (Matrix<T>, Entries),
}

impl<T: Scalar> Destination<T> {
    pub fn new(
        context: &Context,
        rng: &mut Rng,
        shape: (usize, usize),
        case: Case,
    ) -> Result<Self> {
        let (out, old) = random_matrix(context, rng, shape, case.out)?;
        Ok(Self { case, out, old, mask: random_matrix(context, rng, shape, case.mask_form)? })
    }

    pub fn target(&mut self) -> MatrixTarget<'_, T> {
        let (target, mask) = (self.out.target(), &self.mask.0);
        let target = match self.case.mask {
            MaskKind::None => target,
            MaskKind::Structure => target.masked(mask.structure()),
            MaskKind::NotStructure => target.masked(!mask.structure()),
            MaskKind::Nonzero => target.masked(mask.nonzero()),
            MaskKind::NotNonzero => target.masked(!mask.nonzero()),
        };
        if self.case.replace { target.replace() } else { target }
    }

    #[track_caller]
    pub fn assert_written(&self, new: &Entries) -> Result<()> {
        let Self { case, out, old, mask } = self;
        let entry = |i, j| case.written::<T>(mask.1.get(i, j), old.get(i, j), new.get(i, j));
        Entries::tabulate(old.shape, entry).assert_is(out, case)
    }
}

/// A matrix as a map from positions to values.
#[derive(Clone)]
pub struct Entries {
    pub shape: (usize, usize),
    pub values: BTreeMap<(u32, u32), i64>,
}

impl Entries {
    /// Scattered entries, and `hubs` nearly full rows and columns.
    pub fn random<T: Scalar>(
        rng: &mut Rng,
        shape: (usize, usize),
        scattered: usize,
        hubs: usize,
    ) -> Self {
        let (rows, columns) = (shape.0 as u32, shape.1 as u32);
        let mut positions: Vec<_> =
            (0..scattered).map(|_| (rng.u32(0..rows), rng.u32(0..columns))).collect();
        for _ in 0..hubs {
            let (row, column) = (rng.u32(0..rows), rng.u32(0..columns));
            let cross = (0..columns).map(|c| (row, c)).chain((0..rows).map(|r| (r, column)));
            positions.extend(cross.filter(|_| rng.u32(0..10) > 0));
        }
        Self {
            shape,
            values: positions.into_iter().map(|at| (at, random_value::<T>(rng))).collect(),
        }
    }

    /// With an entry at each position for which `entry` gives one.
    pub fn tabulate(shape: (usize, usize), mut entry: impl FnMut(u32, u32) -> Option<i64>) -> Self {
        let positions = (0..shape.0 as u32)
            .flat_map(|row| (0..shape.1 as u32).map(move |column| (row, column)));
        Self {
            shape,
            values: positions.filter_map(|(i, j)| Some(((i, j), entry(i, j)?))).collect(),
        }
    }

    pub fn get(&self, row: u32, column: u32) -> Option<i64> {
        self.values.get(&(row, column)).copied()
    }

    /// `self × right`, where `multiply` also takes the inner index.
    pub fn times(
        &self,
        right: &Self,
        add: fn(i64, i64) -> i64,
        multiply: fn(i64, i64, i64) -> i64,
    ) -> Self {
        let mut values = BTreeMap::new();
        for (&(row, k), &a) in &self.values {
            for (column, b) in right.row(k) {
                let term = multiply(a, b, k.into());
                values
                    .entry((row, column))
                    .and_modify(|sum| *sum = add(*sum, term))
                    .or_insert(term);
            }
        }
        Self { shape: (self.shape.0, right.shape.1), values }
    }

    #[track_caller]
    pub fn assert_is<T: Scalar>(
        &self,
        matrix: &Matrix<T>,
        case: &dyn std::fmt::Debug,
    ) -> Result<()> {
        let (found, name) = ((matrix.rows(), matrix.columns()), std::any::type_name::<T>());
        assert_eq!((found, matrix.entries()?), (self.shape, self.tuples()), "{name} in {case:?}");
        Ok(())
    }

    pub fn transposed(&self) -> Self {
        let values =
            self.values.iter().map(|(&(row, column), &value)| ((column, row), value)).collect();
        Self { shape: (self.shape.1, self.shape.0), values }
    }

    pub fn row(&self, row: u32) -> impl Iterator<Item = (u32, i64)> {
        self.values.range((row, 0)..(row + 1, 0)).map(|(&(_, column), &value)| (column, value))
    }

    pub fn tuples<T: Scalar>(&self) -> Vec<(u32, u32, T)> {
        self.values.iter().map(|(&(row, column), value)| (row, column, value.cast())).collect()
    }

    pub fn matrix<T: Scalar>(&self, context: &Context) -> Result<Matrix<T>> {
        let mut tuples = self.tuples();
        tuples.reverse();
        Matrix::from_entries(context, self.shape, &tuples)
    }

    /// `vector × self`.
    pub fn after(
        &self,
        vector: &Dense,
        add: fn(i64, i64) -> i64,
        multiply: fn(i64, i64) -> i64,
    ) -> Dense {
        let mut result = vec![None; self.shape.1];
        for (&(row, column), &value) in &self.values {
            if let Some(term) = vector[row as usize].map(|x| multiply(x, value)) {
                let total: &mut Option<i64> = &mut result[column as usize];
                *total = Some(total.map_or(term, |total| add(total, term)));
            }
        }
        result
    }
}
