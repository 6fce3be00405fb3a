//! Vector-matrix products against the model.

use crate::matrix_model::Entries;
use crate::model::{Case, Dense, Flags, Form, assert_holds, pairwise_cases, plus, random_vector};
use crate::setting::{Outcome, for_each_type, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Any, Max, MinPlus, OrAnd, PlusTimes, Scalar, Semiring, semiring};
use semira::{Context, Direction, Matrix, Vector};

on_both_back_ends!(
    plus_times_matches_the_model_in_every_type,
    other_semirings_match_the_model,
    mxv_keeps_the_order_of_its_operands,
    any_gives_one_of_the_products,
    a_product_can_start_from_a_value,
    an_early_exit_finds_the_last_entry_of_a_long_row,
);

const DIRECTIONS: [Direction; 3] = [Direction::Auto, Direction::Push, Direction::Pull];

type WithTranspose<T> = (Entries, Matrix<T>, Matrix<T>);
type Operator = fn(i64, i64) -> i64;

/// Empty, tiny, flat, skewed, and with rows longer than a tile and than a task.
fn matrices<T: Scalar>(context: &Context) -> semira::Result<Vec<WithTranspose<T>>> {
    let rng = &mut Rng::with_seed(3);
    let recipes = [
        ((0, 5), 0, 0),
        ((9, 4), 12, 0),
        ((700, 900), 9000, 0),
        ((5000, 600), 900, 2),
        ((19_000, 19_500), 50, 1),
    ];
    let with_matrices = |entries: Entries| {
        let (matrix, transpose) = (entries.matrix(context)?, entries.transposed().matrix(context)?);
        Ok((entries, matrix, transpose))
    };
    recipes
        .map(|(shape, scattered, hubs)| Entries::random::<T>(rng, shape, scattered, hubs))
        .map(with_matrices)
        .into_iter()
        .collect()
}

fn check<T: Scalar>(
    context: &Context,
    cases: impl Iterator<Item = Case>,
    semiring: impl Semiring<T, T, T>,
    (add, multiply): (Operator, Operator),
) -> Outcome {
    let matrices = matrices::<T>(context)?;
    for case in cases {
        let (rng, (entries, matrix, transpose)) =
            (&mut Rng::with_seed(case.seed), &matrices[case.variant]);
        let (rows, columns) = entries.shape;
        let flags = Flags::<T>::new(context, rng, columns, case)?;
        let (vector, dense) = random_vector::<T>(context, rng, rows, case.input)?;
        let product = entries.after(&dense, add, multiply);
        for direction in DIRECTIONS {
            let (mut out, old) = random_vector::<T>(context, rng, columns, case.out)?;
            let operand = if rng.bool() { matrix.into() } else { transpose.t() };
            let target = flags.on(out.target()).direction(direction);
            match case.accumulates {
                true => {
                    target.accumulate(|old, new| old + old + new).vxm(semiring, &vector, operand)?
                }
                false => target.vxm(semiring, &vector, operand)?,
            }
            assert_holds(&out, &flags.written(&old, &product), &(direction, case))?;
        }
    }
    Ok(())
}

fn overwriting() -> impl Iterator<Item = Case> {
    pairwise_cases().filter(|case| !case.accumulates)
}

fn plus_times_matches_the_model_in_every_type(context: &Context) -> Outcome {
    fn plus_times<T: Scalar>(context: &Context) -> Outcome {
        // Each pair is covered without this triple, which is a program of its own for each type.
        let cases = pairwise_cases().filter(|case| !case.accumulates || case.input != Form::Full);
        check::<T>(context, cases, PlusTimes, (plus::<T>, |a, b| a * b))
    }
    check::<f64>(context, pairwise_cases(), PlusTimes, (plus::<f64>, |a, b| a * b))?;
    for_each_type!(plus_times(context))
}

fn other_semirings_match_the_model(context: &Context) -> Outcome {
    check::<bool>(context, pairwise_cases(), OrAnd, (|a, b| a | b, |a, b| a & b))?;
    check::<i64>(context, overwriting(), MinPlus, (i64::min, |a, b| a + b))?;
    check::<i32>(context, overwriting(), semiring(Max, |a, b| a - b), (i64::max, |a, b| a - b))
}

fn mxv_keeps_the_order_of_its_operands(context: &Context) -> Outcome {
    let matrices = matrices::<i32>(context)?;
    for case in overwriting() {
        let (rng, (entries, matrix, transpose)) =
            (&mut Rng::with_seed(case.seed), &matrices[case.variant]);
        let flags = Flags::<i32>::new(context, rng, entries.shape.1, case)?;
        let (vector, dense) = random_vector::<i32>(context, rng, entries.shape.0, case.input)?;
        let product = entries.after(&dense, i64::max, |x, a| a - x);
        for direction in DIRECTIONS {
            let (mut out, old) = random_vector::<i32>(context, rng, entries.shape.1, case.out)?;
            let operand = if rng.bool() { transpose.into() } else { matrix.t() };
            flags.on(out.target()).direction(direction).mxv(
                semiring(Max, |a, x| a - x),
                operand,
                &vector,
            )?;
            assert_holds(&out, &flags.written(&old, &product), &(direction, case))?;
        }
    }
    Ok(())
}

fn any_gives_one_of_the_products(context: &Context) -> Outcome {
    let matrices = matrices::<bool>(context)?;
    for case in overwriting() {
        let (rng, (entries, matrix, _)) = (&mut Rng::with_seed(case.seed), &matrices[case.variant]);
        let (rows, columns) = entries.shape;
        let flags = Flags::<i64>::new(context, rng, columns, case)?;
        let (_, present) = random_vector::<i64>(&Context::cpu(), rng, rows, case.input)?;
        let own_indices: Dense =
            present.iter().zip(0..).map(|(entry, index)| entry.map(|_| index)).collect();
        let vector =
            Vector::<i64>::from_entries(context, rows, &crate::model::entries_of(&own_indices))?;
        let reached = entries.after(&own_indices, i64::min, |x, _| x);
        for direction in DIRECTIONS {
            let mut out = Vector::new(context, columns)?;
            flags.on(out.target()).direction(direction).vxm(
                semiring(Any, |x, _| x),
                &vector,
                matrix,
            )?;
            let out = out.read()?;
            for (column, reached) in reached.iter().enumerate() {
                let parent = out.get(column as u32);
                assert_eq!(parent.is_some(), reached.is_some() && flags.allows(column), "{case:?}");
                let is_parent = |row: i64| {
                    present[row as usize].is_some()
                        && entries.values.contains_key(&(row as u32, column as u32))
                };
                assert!(parent.is_none_or(is_parent), "{case:?}");
            }
        }
    }
    Ok(())
}

fn a_product_can_start_from_a_value(context: &Context) -> Outcome {
    let matrices = matrices::<f32>(context)?;
    for case in pairwise_cases().take(25) {
        let (rng, (entries, matrix, _)) = (&mut Rng::with_seed(case.seed), &matrices[case.variant]);
        let (vector, dense) = random_vector::<f32>(context, rng, entries.shape.0, case.input)?;
        let (mut out, _) = random_vector::<f32>(context, rng, entries.shape.1, case.out)?;
        out.vxm_from(7.0, PlusTimes, &vector, matrix)?;
        let product = entries.after(&dense, |a, b| a + b, |x, a| x * a);
        assert_holds(&out, &product.iter().map(|sum| Some(7 + sum.unwrap_or(0))).collect(), &case)?;
    }
    Ok(())
}

fn an_early_exit_finds_the_last_entry_of_a_long_row(context: &Context) -> Outcome {
    let n = 40_000;
    let column: Vec<_> = (0..n).map(|row| (row, 1)).collect();
    let matrix = Matrix::pattern(context, (n as usize, 2), &column)?;
    for (entries, expected) in
        [(&[(0, false), (n - 1, true)][..], true), (&[(n - 1, false)], false)]
    {
        let (vector, mut out) =
            (Vector::from_entries(context, n as usize, entries)?, Vector::new(context, 2)?);
        out.target().direction(Direction::Pull).vxm(OrAnd, &vector, &matrix)?;
        assert_eq!(out.read()?.entries().collect::<Vec<_>>(), [(1, expected)]);
    }
    Ok(())
}
