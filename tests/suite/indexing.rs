//! Extracting and assigning by lists of indices, against the model.

use crate::bad_operands::assert_fails;
use crate::matrix_model::{Destination, Entries, random_matrix};
use crate::matrix_writes::SHAPES;
use crate::model::{
    Dense, Flags, assert_holds, entries_of, pairwise_cases, plus, random_vector, write_as,
};
use crate::setting::{Outcome, for_each_type_or, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Plus, Scalar, op};
use semira::{Context, Elementwise, Error, Matrix, Result, Vector};

on_both_back_ends!(
    gathers_and_scatters_match_the_model,
    sums_go_straight_into_a_full_vector,
    rows_and_columns_are_extracted,
    submatrices_match_the_model,
    bad_indices_are_refused,
);

/// A list of indices, a few of them absent on every other call.
fn list(context: &Context, rng: &mut Rng, indices: Vec<usize>) -> Result<(Vector<u32>, Dense)> {
    let has_gaps = rng.bool();
    let dense: Dense =
        indices.iter().map(|&i| (!has_gaps || rng.u32(0..5) > 0).then_some(i as i64)).collect();
    Ok((Vector::from_entries(context, dense.len(), &entries_of(&dense))?, dense))
}

fn with_repeats(
    context: &Context,
    rng: &mut Rng,
    len: usize,
    below: usize,
) -> Result<(Vector<u32>, Dense)> {
    let indices = (0..len).map(|_| rng.usize(..below)).collect();
    list(context, rng, indices)
}

fn distinct(
    context: &Context,
    rng: &mut Rng,
    len: usize,
    below: usize,
) -> Result<(Vector<u32>, Dense)> {
    let mut indices: Vec<_> = (0..below).collect();
    rng.shuffle(&mut indices);
    list(context, rng, indices[..len].into())
}

fn gathers_and_scatters_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases() {
            let (rng, (listed, len)) = (
                &mut Rng::with_seed(case.seed),
                [(0, 4), (9, 1), (700, 90), (90, 700), (17_000, 300)][case.variant],
            );
            let (indices, at) = with_repeats(context, rng, listed, len)?;

            let (table, values) = random_vector::<T>(context, rng, len, case.input)?;
            let flags = Flags::<T>::new(context, rng, listed, case)?;
            let (mut out, old) = random_vector::<T>(context, rng, listed, case.out)?;
            write_as!(case, flags.on(out.target()), |target| target.gather(&table, &indices))?;
            let new = at.iter().map(|&index| values[index? as usize]).collect();
            assert_holds(&out, &flags.written(&old, &new), &("gather", case))?;

            let (source, values) = random_vector::<T>(context, rng, listed, case.input)?;
            let flags = Flags::<T>::new(context, rng, len, case)?;
            let (mut out, old) = random_vector::<T>(context, rng, len, case.out)?;
            write_as!(case, flags.on(out.target()), |target| target
                .scatter(Plus, &source, &indices))?;
            let mut new = if case.accumulates { vec![None; len] } else { old.clone() };
            at.iter().flatten().for_each(|&index| new[index as usize] = None);
            for (index, value) in
                at.iter().zip(values).filter_map(|(index, value)| index.zip(value))
            {
                let sum = &mut new[index as usize];
                *sum = Some(plus::<T>(sum.unwrap_or(0), value));
            }
            assert_holds(&out, &flags.written(&old, &new), &("scatter", case))?;
        }
        Ok(())
    }
    for_each_type_or!(check(context), i32, f64)
}

fn sums_go_straight_into_a_full_vector(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    // The longer list is shared among threads, if there are four or more.
    for listed in [50, 100_000] {
        let places: Vec<u32> = (0..listed).map(|_| rng.u32(..900)).collect();
        let values: Vec<u32> = (0..listed).map(|_| rng.u32(..)).collect();
        let mut expected = vec![7u32; 1000];
        let mut sums = Vector::from_values(context, &expected)?;
        let [source, indices] = [&values, &places].map(|list| Vector::from_values(context, list));
        let (source, indices) = (source?, indices?);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build()?;
        pool.install(|| sums.accumulate(op::plus).scatter(Plus, &source, &indices))?;
        for (place, value) in places.into_iter().zip(values) {
            expected[place as usize] = expected[place as usize].wrapping_add(value);
        }
        assert!(sums.read()?.entries().eq((0..).zip(expected)));
    }
    Ok(())
}

fn rows_and_columns_are_extracted(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases().filter(|case| case.variant > 0) {
            let (rng, shape) = (&mut Rng::with_seed(case.seed), SHAPES[case.variant]);
            let (matrix, entries) = random_matrix::<T>(context, rng, shape, case.input)?;
            for (is_row, entries) in [(true, entries.clone()), (false, entries.transposed())] {
                let (index, len) = (rng.u32(..entries.shape.0 as u32), entries.shape.1);
                let flags = Flags::<T>::new(context, rng, len, case)?;
                let (mut out, old) = random_vector::<T>(context, rng, len, case.out)?;
                write_as!(case, flags.on(out.target()), |target| match is_row {
                    true => target.extract_row(&matrix, index),
                    false => target.extract_column(&matrix, index),
                })?;
                let new = (0..len as u32).map(|j| entries.get(index, j)).collect();
                assert_holds(&out, &flags.written(&old, &new), &(is_row, case))?;
            }
        }
        Ok(())
    }
    for_each_type_or!(check(context), bool)
}

fn submatrices_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases() {
            let (rng, shape) = (&mut Rng::with_seed(case.seed), (12, 17));
            let part = [(0, 2), (1, 17), (12, 1), (5, 9), (12, 17)][case.variant];
            let mut to = Destination::<T>::new(context, rng, shape, case)?;

            let (rows, i_of) = with_repeats(context, rng, 2 * part.0, shape.0)?;
            let (columns, j_of) = with_repeats(context, rng, part.1, shape.1)?;
            let entry =
                |i: u32, j: u32| to.old.get(i_of[i as usize]? as u32, j_of[j as usize]? as u32);
            Entries::tabulate((2 * part.0, part.1), entry)
                .assert_is(&to.out.submatrix(&rows, &columns)?, &case)?;

            let (rows, i_of) = distinct(context, rng, part.0, shape.0)?;
            let (columns, j_of) = distinct(context, rng, part.1, shape.1)?;
            let (source, values) = random_matrix::<T>(context, rng, part, case.input)?;
            write_as!(case, to.target(), |target| target
                .assign_submatrix(&source, &rows, &columns))?;
            let place =
                |list: &Dense, index: u32| list.iter().position(|&at| at == Some(index.into()));
            to.assert_written(&Entries::tabulate(shape, |i, j| {
                match place(&i_of, i).zip(place(&j_of, j)) {
                    Some((i, j)) => values.get(i as u32, j as u32),
                    None => to.old.get(i, j).filter(|_| !case.accumulates),
                }
            }))?;
        }
        let (mut matrix, line) = (
            Matrix::full(context, (2, 2), T::ZERO)?,
            Vector::from_entries(context, 2, &[(1, T::ONE)])?,
        );
        matrix.target().assign_row(&line, 0)?;
        assert_eq!(matrix.entries()?, [(0, 1, T::ONE), (1, 0, T::ZERO), (1, 1, T::ZERO)]);
        matrix.target().assign_column(&line, 1)?;
        assert_eq!(matrix.entries()?, [(1, 0, T::ZERO), (1, 1, T::ONE)]);
        Ok(())
    }
    for_each_type_or!(check(context), f32)
}

fn bad_indices_are_refused(context: &Context) -> Outcome {
    let (table, mut out) =
        (Vector::from_values(context, &[5, 6])?, Vector::<i32>::new(context, 2)?);
    let (beyond, twice) =
        (Vector::from_values(context, &[1, 2])?, Vector::from_values(context, &[1, 1])?);
    let (square, mut other) =
        (Matrix::full(context, (2, 2), 1)?, Matrix::<i32>::new(context, (2, 2))?);
    assert_fails!(
        Error::IndexOutOfBounds { index: 2, len: 2 },
        out.target().gather(&table, &beyond),
        out.target().scatter(Plus, &table, &beyond),
        out.target().extract_row(&square, 2),
        out.target().extract_column(&square, 2),
        square.submatrix(&beyond, &twice),
        other.target().assign_submatrix(&square, &beyond, &twice),
    );
    assert_fails!(
        Error::InvalidArgument { .. },
        other.target().assign_submatrix(&square, &twice, &twice)
    );
    assert_fails!(
        Error::ShapeMismatch { .. },
        other.target().assign(&table.to_row()?),
        other.masked(table.to_row()?.structure()).assign(&square),
        square.intersect(&table.to_column()?, |a, b| a + b),
        other.target().assign_row(&Vector::new(context, 3)?, 0),
    );
    assert_eq!((out.count()?, other.count()), (0, 0));
    out.assign(beyond.look_up(&table))?;
    Ok(assert_holds(&out, &vec![Some(6), None], &"past the end")?)
}
