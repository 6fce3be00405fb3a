//! The operations that condense rows without storing a matrix, against the model.

use crate::bad_operands::assert_fails;
use crate::matrix_model::Entries;
use crate::model::{Dense, FORMS, Form, assert_holds, random_vector};
use crate::setting::{Outcome, compiles_slowly, for_each_type, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Max, MinPlus, Plus, PlusTimes, Scalar, Var};
use semira::{Context, Error, Matrix, TermCounts, Vector, mxm_by_row};
use std::cmp::Reverse;

on_both_back_ends!(
    least_entries_match_the_model,
    a_nan_comes_last,
    products_by_row_match_the_model,
    terms_are_counted_by_each_index,
    wrong_operands_are_refused,
);

fn least_entries_match_the_model(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let shape = (400, 900);
    for (turn, form) in FORMS.into_iter().enumerate() {
        let mut a = Entries::random::<i64>(rng, shape, 5000, 2);
        let mut matrix = a.matrix::<i64>(context)?;
        if turn == 3 {
            a.values.values_mut().for_each(|value| *value = 2);
            matrix = matrix.with_value(2)?;
        }
        let (row_keys, by_row) = random_vector::<u32>(context, rng, shape.0, form)?;
        let column_form = [Form::Full, Form::DenseBitmap][turn % 2];
        let (column_keys, by_column) = random_vector::<f32>(context, rng, shape.1, column_form)?;
        let (ties, numbers) = random_vector::<u32>(context, rng, shape.1, Form::Full)?;
        for ties in [Some(&ties), None] {
            let found = matrix.least_by_key(&row_keys, &column_keys, ties, |i, j, _, a, b| {
                a.cast::<f32>().ge(b) & ((i + j) % 3).ne(0)
            })?;
            let least_in = |i: u32| {
                let passes = |&(j, _): &(u32, i64)| {
                    let keys = by_row[i as usize].zip(by_column[j as usize]);
                    keys.is_some_and(|(a, b)| a >= b) && !(i + j).is_multiple_of(3)
                };
                let rank = |&(j, value): &(u32, i64)| (value, ties.and(numbers[j as usize]), j);
                a.row(i).filter(passes).min_by_key(rank)
            };
            let least: Vec<_> = (0..shape.0 as u32).map(least_in).collect();
            let columns: Dense = least.iter().map(|entry| entry.map(|(j, _)| j.into())).collect();
            let values: Dense = least.iter().map(|entry| entry.map(|(_, value)| value)).collect();
            assert_holds(&found.columns, &columns, &(form, ties.is_some()))?;
            assert_holds(&found.values, &values, &(form, ties.is_some()))?;
        }
    }
    Ok(())
}

fn a_nan_comes_last(context: &Context) -> Outcome {
    let entries = [(0, 0, f32::NAN), (0, 1, f32::INFINITY), (0, 2, f32::NAN), (1, 2, f32::NAN)];
    let matrix = Matrix::from_entries(context, (3, 3), &entries)?;
    let keys = Vector::indices(context, 3)?;
    let least = matrix.least_by_key(&keys, &keys, None, |_, _, _, _, _| true)?;
    assert_holds(&least.columns, &vec![Some(1), Some(2), None], &"least")?;
    let identity = keys.to_diagonal()?.with_value(1.0)?;
    let best = mxm_by_row(PlusTimes, &matrix, &identity).best(2, |_, _, value| -value)?;
    let positions = best.entries()?.into_iter().map(|(i, j, _)| (i, j));
    assert!(positions.eq([(0, 0), (0, 1), (1, 2)]));
    Ok(())
}

fn products_by_row_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        let rng = &mut Rng::with_seed(2);
        // The hubs' rows need tables in a device's global memory.
        let a = Entries::random::<T>(rng, (60, 2500), 900, 1);
        let labels: Vec<u32> = (0..2500).map(|_| rng.u32(0..40).pow(2)).collect();
        let selection = Entries {
            shape: (2500, 1600),
            values: (0..).zip(labels.clone()).map(|at| (at, 1)).collect(),
        };
        let selects =
            Matrix::selection(&Vector::from_values(context, &labels)?, 1600)?.cast::<T>()?;
        let general = Entries::random::<T>(rng, (2500, 1600), 5000, 1);
        let left = a.transposed().matrix::<T>(context)?;
        for (b, right) in [(&selection, selects), (&general, general.matrix(context)?)] {
            let mut scores = a.times(b, |a, b| a + b, |a, b, _| a * b);
            scores
                .values
                .iter_mut()
                .for_each(|(&(i, j), sum)| *sum = *sum * 3 + i64::from((i + j) % 2));
            let product = mxm_by_row(PlusTimes, left.t(), &right);
            let score = |i: Var<u32, 0>, j: Var<u32, 1>, sum: Var<T, 2>| {
                sum.cast::<i32>() * 3 + ((i + j) % 2u32).cast::<i32>()
            };
            let totals = scores.transposed().after(&vec![Some(0); 1600], |a, b| a + b, |_, a| a);
            assert_holds(&product.reduce(Plus, score)?, &totals, &"reduced")?;
            for count in [0, 3] {
                let best_in = |i: u32| {
                    let mut row: Vec<_> = scores.row(i).map(|(j, score)| ((i, j), score)).collect();
                    row.sort_by_key(|&(_, score)| Reverse(score));
                    row.into_iter().take(count)
                };
                let best =
                    Entries { shape: scores.shape, values: (0..60).flat_map(best_in).collect() };
                best.assert_is(&product.best(count, score)?, &count)?;
            }
        }
        Ok(())
    }
    if compiles_slowly(context) {
        return check::<i64>(context);
    }
    for_each_type!(check(context), i32, u32, i64, u64, f32, f64)
}

fn terms_are_counted_by_each_index(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    // A device's filter is exact only at low indices, so some rows meet far beyond those.
    let spread = |entries: Entries| Entries {
        shape: (entries.shape.0, 300_000),
        values: entries
            .values
            .into_iter()
            .map(|((i, k), value)| ((i, k % 2 * k * 99 + k), value))
            .collect(),
    };
    for (inner, entries, hubs) in [(40, 100, 0), (300, 4000, 1), (3000, 3000, 2)] {
        let mask = Entries::random::<u32>(rng, (50, 400), 3000, hubs);
        let left = spread(Entries::random::<u32>(rng, (50, inner), entries, hubs));
        let right = spread(Entries::random::<u32>(rng, (400, inner), 3 * entries, hubs));
        let mut expected: [Dense; 3] = [50, 400, 300_000].map(|len| vec![Some(0); len]);
        for &(i, j) in mask.values.keys() {
            for (k, _) in left.row(i).filter(|&(k, _)| right.get(j, k).is_some()) {
                for (counts, index) in expected.iter_mut().zip([i, j, k]) {
                    counts[index as usize] = counts[index as usize].map(|count| count + 1);
                }
            }
        }
        let [mask, left, right] = [mask, left, right].map(|entries| entries.matrix::<u32>(context));
        let found = TermCounts::of(&mask?, &left?, right?.t())?;
        for (found, expected) in
            [found.by_row, found.by_column, found.by_inner].iter().zip(&expected)
        {
            assert_holds(found, expected, &inner)?;
        }
    }
    Ok(())
}

fn wrong_operands_are_refused(context: &Context) -> Outcome {
    let wide = Matrix::full(context, (2, 3), 1u32)?;
    let two = Vector::indices(context, 2)?;
    let three = Vector::indices(context, 3)?;
    let least = |rows, columns, ties| wide.least_by_key(rows, columns, ties, |_, _, _, _, _| true);
    assert_fails!(
        Error::ShapeMismatch { .. },
        least(&three, &three, None),
        least(&two, &two, None),
        least(&two, &three, Some(&two)),
        mxm_by_row(MinPlus, &wide, &wide).reduce(Max, |_, _, sum| sum),
        mxm_by_row(MinPlus, &wide, &wide).best(1, |_, _, sum| sum),
        TermCounts::of(&wide, &wide, wide.t()),
    );
    let gaps = Vector::from_entries(context, 3, &[(1, 0)])?;
    assert_fails!(Error::InvalidArgument { name: "ties", .. }, least(&two, &three, Some(&gaps)));
    Ok(())
}
