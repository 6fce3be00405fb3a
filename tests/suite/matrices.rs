//! Transposing, selecting, reducing and multiplying matrices, against the model.

use crate::matrix_model::Entries;
use crate::model::{FORMS, assert_holds, plus, random_vector};
use crate::setting::{Outcome, for_each_type, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Max, Plus, PlusPair, PlusTimes, Scalar, semiring};
use semira::{Context, mxm};

on_both_back_ends!(
    transposes_selections_and_sums_match_the_model,
    each_side_of_the_diagonal_matches_the_model,
    selecting_by_key_drops_entries_without_one,
    masked_products_match_the_model_in_every_type,
    masked_products_take_patterns_and_transposes,
);

fn shapes<T: Scalar>() -> [Entries; 5] {
    let rng = &mut Rng::with_seed(4);
    [
        ((0, 0), 0, 0),
        ((3, 1), 2, 0),
        ((40, 70), 0, 0),
        ((300, 5000), 9000, 2),
        ((70_000, 900), 300, 1),
    ]
    .map(|(shape, scattered, hubs)| Entries::random::<T>(rng, shape, scattered, hubs))
}

fn transposes_selections_and_sums_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for mut entries in shapes::<T>() {
            let matrix = entries.matrix::<T>(context)?;
            assert_eq!(matrix.entries()?, entries.tuples());
            assert_eq!(matrix.transpose()?.entries()?, entries.transposed().tuples());
            assert_eq!(
                matrix.reduce(Plus)?,
                entries.values.values().copied().fold(0, plus::<T>).cast()
            );
            assert_eq!(matrix.with_value(2u32)?.reduce(Plus)?, 2 * entries.values.len() as u32);
            let lengths =
                (0..entries.shape.0 as u32).map(|row| Some(entries.row(row).count() as i64));
            assert_holds(&matrix.row_lengths()?, &lengths.collect(), &entries.shape)?;

            let selected =
                matrix.select(|row, column, value| column.lt(row) | value.gt(T::ZERO))?;
            entries.values.retain(|(row, column), value| column < row || *value > 0);
            assert_eq!(selected.entries()?, entries.tuples());
        }
        Ok(())
    }
    for_each_type!(check(context))
}

fn each_side_of_the_diagonal_matches_the_model(context: &Context) -> Outcome {
    let band = (0..40_000u32).flat_map(|row| {
        (row.saturating_sub(1)..row + 2).map(move |k| ((row, k), 1 + i64::from(k)))
    });
    let banded = Entries { shape: (40_000, 40_001), values: band.collect() };
    for entries in shapes::<u32>().into_iter().chain([banded]) {
        let matrix = entries.matrix::<u32>(context)?;
        let model = |keeps: fn(&u32, &u32) -> bool| {
            Vec::from_iter(
                entries.tuples::<u32>().into_iter().filter(|(row, column, _)| keeps(row, column)),
            )
        };
        assert_eq!(matrix.lower_triangle()?.entries()?, model(u32::gt));
        // A device tests each entry, whatever the predicate.
        if context.is_cpu() {
            assert_eq!(matrix.select(|row, column, _| row.ge(column))?.entries()?, model(u32::ge));
            assert_eq!(matrix.select(|row, column, _| row.lt(column))?.entries()?, model(u32::lt));
            assert_eq!(matrix.select(|row, column, _| column.ge(row))?.entries()?, model(u32::le));
        }
    }
    Ok(())
}

fn selecting_by_key_drops_entries_without_one(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(5);
    for entries in shapes::<i32>() {
        let matrix = entries.matrix::<i32>(context)?;
        for (row_form, column_form) in FORMS.into_iter().flat_map(|a| FORMS.map(|b| (a, b))) {
            let (row_keys, by_row) = random_vector::<i64>(context, rng, entries.shape.0, row_form)?;
            let (column_keys, by_column) =
                random_vector::<i64>(context, rng, entries.shape.1, column_form)?;
            let selected =
                matrix.select_by_key(&row_keys, &column_keys, |_, _, _, a, b| a.le(b))?;
            let mut expected = entries.tuples::<i32>();
            expected.retain(|&(row, column, _)| {
                by_row[row as usize].zip(by_column[column as usize]).is_some_and(|(a, b)| a <= b)
            });
            assert_eq!(selected.entries()?, expected, "{row_form:?} and {column_form:?}");
        }
    }
    Ok(())
}

/// `[mask, left, right]` for `left × rightᵀ`, whose rows meet in each way that a back end tells
/// apart: tiny, short, long, and with indices past the part of a filter that is exact.
fn dot_operands<T: Scalar>() -> Vec<[Entries; 3]> {
    let rng = &mut Rng::with_seed(6);
    let mut operands =
        |(rows, columns): (usize, usize), inner: usize, scattered: usize, hubs: usize| {
            let mask = Entries::random::<T>(rng, (rows, columns), rows * columns / 2, hubs);
            let [left, right] =
                [rows, columns].map(|len| Entries::random::<T>(rng, (len, inner), scattered, hubs));
            [mask, left, right]
        };
    vec![
        operands((0, 3), 2, 0, 0),
        operands((90, 70), 12, 200, 0),
        operands((60, 90), 200, 3000, 0),
        operands((30, 25), 3000, 1500, 2),
        operands((20, 20), 200_000, 20_000, 0),
    ]
}

fn dots(
    [mask, left, right]: &[Entries; 3],
    add: fn(i64, i64) -> i64,
    multiply: fn(i64, i64) -> i64,
) -> Entries {
    let dot = |&(row, column): &(u32, u32)| {
        let terms =
            left.row(row).filter_map(|(k, a)| Some(multiply(a, *right.values.get(&(column, k))?)));
        Some(((row, column), terms.reduce(add)?))
    };
    Entries { shape: mask.shape, values: mask.values.keys().filter_map(dot).collect() }
}

fn masked_products_match_the_model_in_every_type(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for operands in dot_operands::<T>() {
            let expected = dots(&operands, plus::<T>, |a, b| a * b);
            let [mask, left, right] = operands.map(|entries| entries.matrix::<T>(context).unwrap());
            let product = || mxm(mask.structure(), PlusTimes, &left, right.t());
            assert_eq!(product().to_matrix()?.entries()?, expected.tuples());
            assert_eq!(
                product().reduce()?,
                expected.values.into_values().fold(0, plus::<T>).cast()
            );
        }
        Ok(())
    }
    for_each_type!(check(context))
}

fn masked_products_take_patterns_and_transposes(context: &Context) -> Outcome {
    for operands in dot_operands::<i32>() {
        let pairs: i64 = dots(&operands, |a, b| a + b, |_, _| 1).values.values().sum();
        let differences = dots(&operands, i64::max, |a, b| a - b);
        let [mask, left, right] = &operands;
        let mask = mask.matrix::<i32>(context)?;
        let [left, right] =
            [left, right].map(|entries| entries.transposed().matrix::<i32>(context).unwrap());
        let product = mxm(mask.structure(), semiring(Max, |a, b| a - b), left.t(), &right);
        assert_eq!(product.to_matrix()?.entries()?, differences.tuples::<i32>());

        let (left, right) = (left.with_value(true)?, right.with_value(true)?);
        let count: u64 = mxm(mask.structure(), PlusPair, left.t(), &right).reduce()?;
        assert_eq!(count, pairs as u64);
    }
    Ok(())
}
