//! Peeling and sweeping, against the loops that define them.

use crate::bad_operands::assert_fails;
use crate::matrix_model::Entries;
use crate::model::{Dense, FORMS, Form, assert_holds, entries_of, random_vector};
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{MinPlus, PlusFirst, Semiring};
use semira::{Context, Error, Layers, Matrix, Sweep, Vector};

on_both_back_ends!(peels_match_their_loop, sweeps_match_their_loop, wrong_operands_are_refused);

/// Wide rounds with long rows, short rows alone, and more rounds than one launch takes.
fn assorted_matrices(rng: &mut Rng) -> [Entries; 4] {
    let chain = (0..699).flat_map(|from| [((from, from + 1), 1), ((from + 1, from), 2)]);
    [
        Entries::random::<i64>(rng, (3000, 3000), 9000, 2),
        Entries::random::<i64>(rng, (900, 900), 1000, 0),
        Entries { shape: (700, 700), values: chain.collect() },
        Entries::tabulate((0, 0), |_, _| None),
    ]
}

fn peel(
    labels: &mut Dense,
    counts: &mut Dense,
    a: &Entries,
    threshold: i64,
    label: fn(i64) -> i64,
) {
    for round in 0.. {
        let fired: Dense =
            counts.iter_mut().map(|c| c.take_if(|count| *count <= threshold)).collect();
        if fired.iter().all(Option::is_none) {
            return;
        }
        for (index, lost) in a.after(&fired, |a, b| a + b, |_, _| 1).into_iter().enumerate() {
            labels[index] = fired[index].map(|_| label(round)).or(labels[index]);
            counts[index] = counts[index].map(|count| (count - lost.unwrap_or(0)).max(0));
        }
    }
}

fn peels_match_their_loop(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for (a, form) in assorted_matrices(rng).into_iter().zip(FORMS) {
        let n = a.shape.0;
        let matrix = a.matrix::<i64>(context)?;
        let (mut labels, mut plain_labels) = random_vector::<u32>(context, rng, n, form)?;
        let mut plain_counts = a.after(&vec![Some(0); n], |a, b| a + b, |_, _| 1);
        let mut counts = Vector::from_entries(context, n, &entries_of(&plain_counts))?;
        for threshold in [0, 1, 2, 4, u32::MAX] {
            if threshold % 2 == 1 {
                labels.peel(&mut counts, threshold).numbering(10, &matrix)?;
                peel(&mut plain_labels, &mut plain_counts, &a, threshold.into(), |round| {
                    10 + round
                });
            } else {
                labels.peel(&mut counts, threshold).labelling(7, matrix.t())?;
                peel(
                    &mut plain_labels,
                    &mut plain_counts,
                    &a.transposed(),
                    threshold.into(),
                    |_| 7,
                );
            }
            assert_holds(&labels, &plain_labels, &(n, threshold, "labels"))?;
            assert_holds(&counts, &plain_counts, &(n, threshold, "counts"))?;
        }
    }
    Ok(())
}

fn check_sweeps(
    context: &Context,
    ring: impl Semiring<i64, i64, i64>,
    add: fn(i64, i64) -> i64,
    multiply: fn(i64, i64) -> i64,
) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    let matrices = assorted_matrices(rng);
    let cases = matrices.iter().zip(&FORMS[1..]).flat_map(|case| [(case, false), (case, true)]);
    let with_a_hub =
        Entries::tabulate((400, 400), |row, column| (row == 0 || column == row / 2).then_some(1));
    for ((a, form), has_narrow_ends) in cases.chain([((&with_a_hub, &Form::Full), true)]) {
        let n = a.shape.0;
        let matrix = a.matrix::<i64>(context)?;
        // Some indices have no layer, and some layers no index.
        let number = |index: i64| match n {
            700 => Some(index),
            _ if has_narrow_ends => Some([0, 2].get(index as usize % 60).copied().unwrap_or(1)),
            _ => Some(rng.i64(0..7).pow(2)).filter(|&number| number > 0 || index % 2 == 0),
        };
        let numbers: Dense = (0..n as i64).map(number).collect();
        let layers = Layers::new(&Vector::from_entries(context, n, &entries_of(&numbers))?)?;
        let count = numbers.iter().flatten().max().map_or(0, |last| last + 1);
        assert_eq!(layers.count(), count as usize);
        // A sweep can spare rows only if a matrix has been built both ways, which this has not.
        let flipped = a.transposed().matrix::<i64>(context)?;
        let orders = [Sweep::Forward, Sweep::Backward];
        for (operand, order) in [(&matrix).into(), flipped.t()]
            .into_iter()
            .flat_map(|operand| orders.map(|order| (operand, order)))
        {
            let (mut vector, mut values) = random_vector::<i64>(context, rng, n, *form)?;
            let arrived = vector.sweep(&layers, order, ring, operand)?;
            let mut finished: Dense = vec![None; n];
            let mut sums: Dense = vec![None; n];
            for step in 0..count {
                let layer = if order == Sweep::Forward { step } else { count - 1 - step };
                let product = a.after(&finished, add, multiply);
                for index in (0..n).filter(|&index| numbers[index] == Some(layer)) {
                    sums[index] = product[index];
                    values[index] = values[index].into_iter().chain(sums[index]).reduce(add);
                    finished[index] = values[index];
                }
            }
            assert_holds(&arrived, &sums, &(n, order, "arrived"))?;
            assert_holds(&vector, &values, &(n, order, "values"))?;
        }
    }
    Ok(())
}

fn sweeps_match_their_loop(context: &Context) -> Outcome {
    check_sweeps(context, PlusFirst, |a, b| a + b, |x, _| x)?;
    check_sweeps(context, MinPlus, i64::min, |x, a| x + a)
}

fn wrong_operands_are_refused(context: &Context) -> Outcome {
    let mut two = Vector::from_values(context, &[0u32, 1])?;
    let mut three = Vector::from_values(context, &[0u32, 3, 1])?;
    let square = Matrix::full(context, (2, 2), 1u32)?;
    let wide = Matrix::full(context, (2, 3), 1u32)?;
    let layers = Layers::new(&two)?;
    assert_fails!(Error::IndexOutOfBounds { index: 3, len: 3 }, Layers::new(&three));
    assert_fails!(
        Error::ShapeMismatch { .. },
        two.peel(&mut three, 0).labelling(0, &square),
        two.copy()?.peel(&mut two, 0).numbering(0, &wide),
        two.sweep(&layers, Sweep::Forward, PlusFirst, &wide),
        three.sweep(&layers, Sweep::Forward, PlusFirst, &Matrix::full(context, (3, 3), 1u32)?),
    );
    Ok(assert_holds(&two, &vec![Some(0), Some(1)], &"untouched")?)
}
