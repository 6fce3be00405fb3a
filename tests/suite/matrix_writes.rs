//! Building, editing, combining and writing matrices, against the model.

use crate::bad_operands::assert_fails;
use crate::matrix_model::{Destination, Entries, random_matrix};
use crate::model::{
    FORMS, Flags, Form, assert_holds, lopsided, pairwise_cases, plus, random_value, random_vector,
    write_as,
};
use crate::setting::{Outcome, for_each_type, for_each_type_or, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Plus, PlusTimes, Scalar, op};
use semira::{Context, Error, Matrix, Vector};

on_both_back_ends!(
    writes_match_the_model,
    unions_intersections_and_maps_match_the_model,
    mapping_by_key_drops_entries_without_one,
    rows_and_columns_reduce,
    edits_match_the_model,
    entries_set_in_a_run_count_in_every_role,
    tuples_and_csr_arrays_build_matrices,
    diagonals_and_kronecker_products_match_the_model,
);

/// None, tiny, a row longer than a tile, tall, and square.
pub const SHAPES: [(usize, usize); 5] = [(0, 3), (3, 2), (2, 2300), (700, 2), (40, 40)];

fn writes_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases() {
            let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
            let (source, new) = random_matrix::<T>(context, rng, shape, case.input)?;
            let mut to = Destination::<T>::new(context, rng, shape, case)?;
            write_as!(case, to.target(), |target| target.assign(&source))?;
            to.assert_written(&new)?;
        }
        Ok(())
    }
    for case in pairwise_cases() {
        let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
        let mut to = Destination::<i64>::new(context, rng, shape, case)?;
        write_as!(case, to.target(), |target| target.fill(-7))?;
        to.assert_written(&Entries::tabulate(shape, |_, _| Some(-7)))?;
    }
    for_each_type_or!(check(context), bool, i64, f32)
}

fn unions_intersections_and_maps_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases().take(25) {
            // The last shape has more entries than a task.
            let shape = if case.seed == 19 { (150, 300) } else { SHAPES[case.variant] };
            let rng = &mut Rng::with_seed(case.seed);
            let (left, a) = random_matrix::<T>(context, rng, shape, case.out)?;
            let (right, b) = random_matrix::<T>(context, rng, shape, case.input)?;
            let both = |i, j| Some(lopsided::<T>(a.get(i, j)?, b.get(i, j)?));
            let expect = |entry: &dyn Fn(u32, u32) -> Option<i64>| Entries::tabulate(shape, entry);
            expect(&|i, j| both(i, j).or(a.get(i, j)).or(b.get(i, j)))
                .assert_is(&left.union(&right, |a, b| a + a + b)?, &case)?;
            expect(&both).assert_is(&left.intersect(&right, |a, b| a + a + b)?, &case)?;
            let one = T::ONE;
            expect(&|i, j| Some(plus::<T>(a.get(i, j)?, 1)))
                .assert_is(&left.map(|a| a + one)?, &case)?;
            let placed = left.map_indexed(|i, j, a| a.cast::<i64>() + (i * 7 + j).cast::<i64>())?;
            expect(&|i, j| Some(a.get(i, j)? + i64::from(i * 7 + j))).assert_is(&placed, &case)?;
        }
        Ok(())
    }
    let reals = Matrix::from_entries(context, (1, 3), &[(0, 0, -1.5), (0, 2, 2.9)])?;
    assert_eq!(reals.cast::<u32>()?.entries()?, [(0, 0, 0), (0, 2, 2)]);
    for_each_type_or!(check(context), i32)
}

fn mapping_by_key_drops_entries_without_one(context: &Context) -> Outcome {
    for case in pairwise_cases().take(25) {
        let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
        let (matrix, a) = random_matrix::<i32>(context, rng, shape, Form::DenseBitmap)?;
        let (row_keys, x) = random_vector::<i64>(context, rng, shape.0, case.out)?;
        let (column_keys, y) = random_vector::<i64>(context, rng, shape.1, case.input)?;
        let mapped =
            matrix.map_by_key(&row_keys, &column_keys, |_, _, a, x, y| a.cast::<i64>() * x - y)?;
        Entries::tabulate(shape, |i, j| Some(a.get(i, j)? * x[i as usize]? - y[j as usize]?))
            .assert_is(&mapped, &case)?;
    }
    Ok(())
}

fn rows_and_columns_reduce(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases() {
            let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
            let (matrix, entries) = random_matrix::<T>(context, rng, shape, case.input)?;
            for (by_row, entries) in [(false, entries.clone()), (true, entries.transposed())] {
                let sums = entries.after(&vec![Some(0); entries.shape.0], plus::<T>, |_, a| a);
                let flags = Flags::<T>::new(context, rng, sums.len(), case)?;
                let (mut out, old) = random_vector::<T>(context, rng, sums.len(), case.out)?;
                write_as!(case, flags.on(out.target()), |target| match by_row {
                    true => target.reduce_rows(Plus, &matrix),
                    false => target.reduce_columns(Plus, &matrix),
                })?;
                assert_holds(&out, &flags.written(&old, &sums), &(by_row, case))?;
            }
        }
        Ok(())
    }
    for_each_type_or!(check(context), u64)
}

fn entries_set_in_a_run_count_in_every_role(context: &Context) -> Outcome {
    type Role = fn(&Matrix<u32>, &Matrix<u32>) -> semira::Result<Matrix<u32>>;
    const SHAPE: (usize, usize) = (9, 9);

    let roles: [Role; 6] = [
        |a, _| a.to_context(&Context::cpu()),
        |a, b| Matrix::product(PlusTimes, a.t(), b),
        |a, b| b.union(a, op::plus),
        |a, b| semira::mxm(a.structure(), PlusTimes, b, b).to_matrix(),
        |a, b| semira::mxm(!a.nonzero(), PlusTimes, b, b).to_matrix(),
        |a, b| {
            let mut out = a.clone();
            out.masked(b.structure()).fill(7).map(|()| out)
        },
    ];
    let rng = &mut Rng::with_seed(2);
    let other = Matrix::full(context, SHAPE, 2)?.lower_triangle()?;
    let mut matrix = Matrix::new(context, SHAPE)?;
    let mut model = std::collections::BTreeMap::new();
    for role in roles {
        for _ in 0..12 {
            let before = matrix.clone();
            let (row, column, value) = (rng.u32(0..9), rng.u32(0..9), rng.u32(0..4));
            matrix.set(row, column, value)?;
            assert_eq!(before.get(row, column)?, model.insert((row, column), value));
            assert_eq!(matrix.get(row, column)?, Some(value));
            assert_eq!(matrix.count(), model.len() as u64);
        }
        let entries = Vec::from_iter(model.iter().map(|(&(i, j), &value)| (i, j, value)));
        let whole = Matrix::from_entries(context, SHAPE, &entries)?;
        assert_eq!(role(&matrix, &other)?.entries()?, role(&whole, &other)?.entries()?);
    }
    Ok(())
}

fn edits_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        let rng = &mut Rng::with_seed(1);
        for form in FORMS {
            let (mut matrix, mut entries) = random_matrix::<T>(context, rng, (6, 9), form)?;
            let (mut vector, mut dense) = random_vector::<T>(context, rng, 9, form)?;
            let (clone, before) = (matrix.clone(), entries.clone());
            for _ in 0..12 {
                let (i, j, value) =
                    (rng.u32(0..6), rng.u32(0..9), rng.bool().then(|| random_value::<T>(rng)));
                match value {
                    Some(value) => {
                        matrix.set(i, j, value.cast()).and(vector.set(j, value.cast()))?
                    }
                    None => matrix.remove(i, j).and(vector.remove(j))?,
                }
                entries = Entries::tabulate((6, 9), |a, b| {
                    if (a, b) == (i, j) { value } else { entries.get(a, b) }
                });
                dense[j as usize] = value;
                entries.assert_is(&matrix, &form)?;
                assert_holds(&vector, &dense, &form)?;
                assert_eq!(matrix.get(i, j)?, value.map(i64::cast));
                assert_eq!(clone.get(i, j)?, before.get(i, j).map(i64::cast));
            }
            for shape in [(9, 7), (4, 12), (0, 2), (3, 3)] {
                matrix.resize(shape)?;
                entries = Entries::tabulate(shape, |i, j| entries.get(i, j));
                entries.assert_is(&matrix, &form)?;
            }
            matrix.set(2, 2, T::ONE).and_then(|()| matrix.clear())?;
            Entries::tabulate((3, 3), |_, _| None).assert_is(&matrix, &form)?;
            assert_fails!(
                Error::IndexOutOfBounds { .. },
                matrix.get(3, 0),
                matrix.set(0, 3, T::ONE),
                matrix.remove(3, 0),
                vector.set(9, T::ONE),
                vector.remove(9)
            );
        }
        Ok(())
    }
    for_each_type_or!(check(context), f64)
}

fn tuples_and_csr_arrays_build_matrices(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        let (rng, mut expected) = (&mut Rng::with_seed(2), Entries::tabulate((9, 30), |_, _| None));
        let tuples: Vec<_> =
            (0..300).map(|_| (rng.u32(0..9), rng.u32(0..30), random_value::<T>(rng))).collect();
        for &(i, j, value) in &tuples {
            expected
                .values
                .entry((i, j))
                .and_modify(|old| *old = lopsided::<T>(*old, value))
                .or_insert(value);
        }
        let tuples: Vec<_> =
            tuples.into_iter().map(|(i, j, value)| (i, j, value.cast::<T>())).collect();
        let matrix = Matrix::from_tuples(context, (9, 30), &tuples, |a, b| a + a + b)?;
        expected.assert_is(&matrix, &"tuples")?;
        let (offsets, indices, values) = matrix.to_csr()?;
        expected
            .assert_is(&Matrix::from_csr(context, (9, 30), &offsets, &indices, &values)?, &"CSR")?;

        let first_row: Vec<_> = tuples.iter().filter(|t| t.0 == 0).map(|t| (t.1, t.2)).collect();
        let vector = Vector::from_tuples(context, 30, &first_row, |a, b| a + a + b)?;
        Ok(assert_holds(&vector, &(0..30).map(|j| expected.get(0, j)).collect(), &"tuples")?)
    }
    let csr = |offsets: &[u64], indices: &[u32], values: &[i32]| {
        Matrix::from_csr(context, (2, 3), offsets, indices, values)
    };
    assert_eq!(csr(&[0, 1, 2], &[2, 0], &[7])?.entries()?, [(0, 2, 7), (1, 0, 7)]);
    assert_fails!(
        Error::ShapeMismatch { .. },
        csr(&[0, 2], &[0, 1], &[1, 1]),
        csr(&[0, 1, 2], &[0, 1], &[])
    );
    assert_fails!(Error::IndexOutOfBounds { .. }, csr(&[0, 1, 2], &[0, 3], &[1]));
    assert_fails!(
        Error::InvalidArgument { .. },
        csr(&[1, 1, 2], &[0, 1], &[1]),
        csr(&[0, 3, 2], &[0, 1], &[1]),
        csr(&[0, 1, 1], &[0, 1], &[1]),
        csr(&[0, 2, 2], &[1, 0], &[1]),
        csr(&[0, 2, 2], &[1, 1], &[1]),
    );
    for_each_type!(check(context))
}

fn diagonals_and_kronecker_products_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases().take(25) {
            let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
            let (left, a) = random_matrix::<T>(context, rng, shape, case.out)?;
            let (right, b) = random_matrix::<T>(context, rng, (3, 4), case.input)?;
            let entry = |i, j| Some(lopsided::<T>(a.get(i / 3, j / 4)?, b.get(i % 3, j % 4)?));
            Entries::tabulate((3 * shape.0, 4 * shape.1), entry)
                .assert_is(&left.kronecker(&right, |a, b| a + a + b)?, &case)?;
            let diagonal = (0..shape.0.min(shape.1) as u32).map(|i| a.get(i, i)).collect();
            assert_holds(&left.diagonal()?, &diagonal, &case)?;

            let (vector, dense) = random_vector::<T>(context, rng, 70, case.input)?;
            let row = Entries::tabulate((1, 70), |_, j| dense[j as usize]);
            row.assert_is(&vector.to_row()?, &case)?;
            row.transposed().assert_is(&vector.to_column()?, &case)?;
            Entries::tabulate((70, 70), |i, j| dense[i as usize].filter(|_| i == j))
                .assert_is(&vector.to_diagonal()?, &case)?;
        }
        Ok(())
    }
    let wide = Matrix::full(context, (1, 70_000), true)?;
    assert_fails!(
        Error::TooLarge { .. },
        wide.kronecker(&wide, op::and),
        wide.kronecker(&wide.transpose()?, op::and)
    );
    for_each_type_or!(check(context), u32)
}
