//! The operations on rows that are grouped by labels, against plain loops.

use crate::bad_operands::assert_fails;
use crate::matrix_model::Entries;
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{Plus, PlusFirst, op};
use semira::{Context, Elementwise, Error, Matrix, Vector, mxm_by_row};
use std::cmp::Reverse;
use std::collections::BTreeMap;

on_both_back_ends!(
    the_best_group_has_the_greatest_score,
    contracting_sums_the_entries_between_labels,
    prefix_sums_wrap_and_pass_over_gaps,
    keys_rule_out_the_best_entries_of_a_product,
    values_go_out_to_a_vector_and_back,
    wrong_labels_are_refused,
);

const N: usize = 1500;

/// Mostly short rows, and some of every length up to full.
fn skewed(context: &Context, rng: &mut Rng) -> semira::Result<Matrix<u32>> {
    let mut entries = BTreeMap::new();
    for row in 0..N as u32 {
        let length = if row % 50 == 0 { 3 * row } else { rng.u32(..9) };
        (0..length).for_each(|_| _ = entries.insert((row, rng.u32(..N as u32)), rng.u32(1..5)));
    }
    Matrix::from_entries(
        context,
        (N, N),
        &Vec::from_iter(entries.into_iter().map(|((i, j), value)| (i, j, value))),
    )
}

/// A number below `bound` at four indices in five.
fn mostly(context: &Context, rng: &mut Rng, len: usize, bound: u32) -> semira::Result<Vector<u32>> {
    let entries = (0..len as u32).map(|index| (rng.u8(..5), (index, rng.u32(..bound))));
    Vector::from_entries(
        context,
        len,
        &Vec::from_iter(entries.filter(|pick| pick.0 > 0).map(|pick| pick.1)),
    )
}

fn the_best_group_has_the_greatest_score(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let weighted = skewed(context, rng)?;
    for (matrix, groups) in [(&weighted, 5), (&weighted, 2 * N), (&weighted.with_value(2)?, 300)] {
        let labels = Vec::from_iter((0..N).map(|_| rng.u32(..groups as u32)));
        let (row_keys, label_keys) =
            (mostly(context, rng, N, 3)?, mostly(context, rng, groups, 3)?);
        let found = matrix.best_group(
            &Vector::from_values(context, &labels)?,
            &row_keys,
            &label_keys,
            |i, label, sum, a, b| sum.cast::<f32>() - (a * b + (i + label) % 2).cast::<f32>(),
        )?;

        let mut sums = vec![BTreeMap::<u32, u32>::new(); N];
        for (i, j, value) in matrix.entries()?.into_iter().filter(|entry| entry.0 != entry.1) {
            *sums[i as usize].entry(labels[j as usize]).or_default() += value;
        }
        let (row_keys, label_keys) = (row_keys.read()?, label_keys.read()?);
        let (labels, scores) = (found.labels.read()?, found.scores.read()?);
        for (i, sums) in (0..).zip(sums) {
            let score = |(label, sum): (u32, u32)| {
                Some((
                    i64::from(sum)
                        - i64::from(row_keys.get(i)? * label_keys.get(label)? + (i + label) % 2),
                    Reverse(label),
                ))
            };
            let best = sums.into_iter().filter_map(score).max();
            assert_eq!(labels.get(i), best.map(|best| best.1.0), "row {i} of {groups} groups");
            assert_eq!(scores.get(i), best.map(|best| best.0 as f32));
        }
    }
    Ok(())
}

fn contracting_sums_the_entries_between_labels(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    let weighted = skewed(context, rng)?;
    for (matrix, count) in
        [(&weighted, 1), (&weighted, 7), (&weighted, 2 * N), (&weighted.with_value(3)?, 200)]
    {
        let labels = mostly(context, rng, N, count as u32)?;
        let found = matrix.contract(&labels, count)?;
        let labels = labels.read()?;
        let mut right = BTreeMap::<_, u32>::new();
        for (i, j, value) in matrix.entries()? {
            if let Some(pair) = labels.get(i).zip(labels.get(j)).filter(|(a, b)| a != b) {
                *right.entry(pair).or_default() += value;
            }
        }
        assert_eq!((found.rows(), found.columns()), (count, count));
        assert!(
            found.entries()?.into_iter().eq(right.into_iter().map(|((a, b), sum)| (a, b, sum))),
            "{count}"
        );
    }
    Ok(())
}

#[test]
fn many_threads_scatter_into_few_places_and_into_many() -> Outcome {
    const LEN: usize = 300_000;

    let (cpu, rng) = (Context::cpu(), &mut Rng::with_seed(5));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(6).build()?;
    for count in [3, 700, LEN] {
        let (values, places) =
            (mostly(&cpu, rng, LEN, 1000)?, mostly(&cpu, rng, LEN, count as u32)?);
        let mut sums = Vector::new(&cpu, count)?;
        pool.install(|| sums.accumulate(op::plus).scatter(Plus, &values, &places))?;
        let mut right = BTreeMap::<u32, u32>::new();
        let places = places.read()?;
        for (place, value) in
            values.read()?.entries().filter_map(|(index, value)| Some((places.get(index)?, value)))
        {
            *right.entry(place).or_default() += value;
        }
        assert!(sums.read()?.entries().eq(right), "{count}");
    }
    Ok(())
}

fn prefix_sums_wrap_and_pass_over_gaps(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    for len in [0, 1, 1000, 300_000] {
        let vector = mostly(context, rng, len, u32::MAX)?;
        let (sums, values) = (vector.prefix_sums()?.read()?, vector.read()?);
        let mut sum = 0u32;
        for index in 0..=len as u32 {
            assert_eq!(sums.get(index), Some(sum));
            sum = sum.wrapping_add(values.get(index).unwrap_or(0));
        }
    }
    Ok(())
}

fn keys_rule_out_the_best_entries_of_a_product(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(4);
    let left = skewed(context, rng)?;
    let right = Entries::random::<u32>(rng, (N, 90), 4000, 2).matrix::<u32>(context)?;
    let (row_keys, column_keys) = (mostly(context, rng, N, 4)?, mostly(context, rng, 90, 4)?);
    let found = mxm_by_row(PlusFirst, &left, &right).best_by_key(
        2,
        &row_keys,
        &column_keys,
        |_, _, sum, a, b| sum + a * b,
    )?;
    let whole = Matrix::product(PlusFirst, &left, &right)?.map_by_key(
        &row_keys,
        &column_keys,
        |_, _, sum, a, b| sum + a * b,
    )?;
    let mut entries = whole.entries()?;
    entries.sort_by_key(|&(i, j, score)| (i, Reverse(score), j));
    let mut best = Vec::from_iter(
        entries.chunk_by(|a, b| a.0 == b.0).flat_map(|row| row.iter().copied().take(2)),
    );
    best.sort_unstable();
    assert_eq!(found.entries()?, best);
    Ok(())
}

fn values_go_out_to_a_vector_and_back(context: &Context) -> Outcome {
    let matrix = Matrix::from_entries(context, (2, 3), &[(0, 1, 5u32), (1, 0, 6), (1, 2, 7)])?;
    let halves = matrix
        .entry_values()?
        .select(|value| value.ne(6))
        .map(|value| value.cast::<f32>() / 2.0)
        .to_vector()?;
    assert_eq!(matrix.with_entry_values(&halves)?.entries()?, [(0, 1, 2.5), (1, 2, 3.5)]);
    assert_fails!(
        Error::ShapeMismatch { .. },
        matrix.with_entry_values(&Vector::full(context, 2, 1u32)?)
    );
    Ok(())
}

fn wrong_labels_are_refused(context: &Context) -> Outcome {
    let matrix = Matrix::full(context, (3, 3), 1u32)?;
    let some = Vector::from_entries(context, 3, &[(0, 5)])?;
    assert_fails!(
        Error::InvalidArgument { name: "labels", .. },
        matrix.best_group(&some, &some, &some, |_, _, sum, _, _| sum)
    );
    assert_fails!(Error::IndexOutOfBounds { .. }, matrix.contract(&some, 5));
    assert_fails!(Error::ShapeMismatch { .. }, matrix.contract(&Vector::indices(context, 2)?, 5));
    Ok(())
}
