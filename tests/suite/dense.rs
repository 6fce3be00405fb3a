//! Dense matrices, and batches of searches, against the model.

use crate::bad_operands::assert_fails;
use crate::matrix_model::{Entries, random_matrix};
use crate::model::{FORMS, Form, assert_holds, plus, random_value, random_vector};
use crate::setting::{Outcome, for_each_type_or, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{AnyPair, BitOrFirst, Max, MinPlus, Plus, PlusTimes, Scalar, op};
use semira::algorithms::{bfs_levels, bfs_levels_from_each};
use semira::{
    Context, Dense, Direction, Elementwise, Error, Matrix, Result, Vector, datasets, mxm,
};

on_both_back_ends!(
    products_match_the_model,
    formulas_and_reductions_match_the_model,
    bitwise_or_matches_the_model,
    searches_in_a_batch_are_those_one_by_one,
    wrong_operands_leave_the_values_as_they_were,
);

fn random_dense<T: Scalar>(
    context: &Context,
    rng: &mut Rng,
    shape: (usize, usize),
) -> Result<(Dense<T>, Entries)> {
    let entries = Entries::tabulate(shape, |_, _| Some(random_value::<T>(rng)));
    Ok((Dense::from_values(context, shape, &values_of(&entries))?, entries))
}

fn values_of<T: Scalar>(entries: &Entries) -> Vec<T> {
    entries.values.values().map(|value| value.cast()).collect()
}

fn products_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        let rng = &mut Rng::with_seed(1);
        // The hubs' rows are summed in pieces, and most other rows are empty.
        let a = Entries::random::<T>(rng, (1300, 1300), 900, 3);
        let mut rows = a.clone();
        rows.values.retain(|&(row, _), _| row % 5 != 0);
        for (a, width) in [(&a, 0), (&a, 1), (&rows, 8), (&a.transposed(), 87)] {
            let left = a.transposed().matrix::<T>(context)?;
            let (right, b) = random_dense::<T>(context, rng, (1300, width))?;
            let product = a.times(&b, plus::<T>, |a, b, _| a * b);
            let padded = Entries::tabulate(product.shape, |i, j| product.get(i, j).or(Some(0)));
            assert_eq!(
                Dense::product(PlusTimes, left.t(), &right)?.to_values()?,
                values_of::<T>(&padded)
            );
            product
                .assert_is(&Matrix::product(PlusTimes, left.t(), &right.to_matrix()?)?, &width)?;
        }
        Ok(())
    }
    for_each_type_or!(check(context), i64, f32)?;

    let edge = Matrix::from_entries(context, (2, 1), &[(1, 0, 5u32)])?;
    let mut out = Dense::full(context, (2, 1), 0)?;
    out.mxm(MinPlus, &edge, &Dense::full(context, (1, 1), 2)?)?;
    assert_eq!(out.to_values()?, [u32::MAX, 7]);
    Ok(())
}

fn formulas_and_reductions_match_the_model(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for (shape, form) in [(0, 3), (900, 5), (3, 0), (1100, 3), (2, 700)].into_iter().zip(FORMS) {
        let (mut dense, a) = random_dense::<i64>(context, rng, shape)?;
        let (other, b) = random_dense::<i64>(context, rng, shape)?;
        let (keys, by_row) = random_vector::<u32>(context, rng, shape.0, form)?;
        dense.assign(other.values().select(|value| value.gt(2)))?;
        dense.accumulate(op::minus, other.values())?;
        dense.update_rows(&keys, |value, key, column| {
            value * key.cast::<i64>() + column.cast::<i64>()
        })?;
        let expected = Entries::tabulate(shape, |i, j| {
            let value = b.get(i, j).filter(|&b| b > 2).or(a.get(i, j))? - b.get(i, j)?;
            Some(by_row[i as usize].map_or(value, |key| value * key + i64::from(j)))
        });
        expected.assert_is(&dense.to_matrix()?, &shape)?;

        let sums = (0..shape.0 as u32).map(|i| Some(expected.row(i).map(|(_, value)| value).sum()));
        assert_holds(&dense.reduce_rows(Plus)?, &sums.collect(), &shape)?;
        let columns = expected.transposed();
        let greatest =
            (0..shape.1 as u32).map(|j| Some(columns.row(j).fold(i64::MIN, |a, b| a.max(b.1))));
        assert_holds(&dense.reduce_columns(Max)?, &greatest.collect(), &shape)?;
    }
    Ok(())
}

fn bitwise_or_matches_the_model(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(3);
    let a = Entries::random::<i64>(rng, (700, 700), 6000, 2);
    let matrix = a.matrix::<i64>(context)?;
    let (mask, marks) = random_vector::<u32>(context, rng, 700, Form::DenseBitmap)?;
    let mut out = Vector::new(context, 700)?;
    for form in FORMS {
        // Some values are negative, so that many rows get every bit.
        let (vector, values) = random_vector::<i64>(context, rng, 700, form)?;
        let sums = a.after(&values, |a, b| a | b, |x, _| x);
        let expected = sums.iter().zip(&marks).map(|(sum, mark)| mark.and(*sum)).collect();
        for direction in [Direction::Push, Direction::Pull] {
            out.masked(mask.structure())
                .replace()
                .direction(direction)
                .vxm(BitOrFirst, &vector, &matrix)?;
            assert_holds(&out, &expected, &(form, direction))?;
        }
    }
    Ok(())
}

fn searches_in_a_batch_are_those_one_by_one(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(4);
    let graph = datasets::load("kron:11")?;
    let directed = random_matrix::<bool>(context, rng, (90, 90), Form::List)?.0;
    for (adjacency, count) in [(graph.adjacency(context)?, 70), (directed, 3)] {
        let n = adjacency.rows();
        let sources: Vec<u32> = (0..count).map(|_| rng.u32(0..n as u32)).collect();
        let on_host = adjacency.to_context(&Context::cpu())?;
        let single = sources.iter().map(|&source| bfs_levels(&on_host, &[source], None)?.read());
        let single = single.collect::<Result<Vec<_>>>()?;
        let level = |source: u32, row| single[source as usize].get(row).map(i64::from);
        let padded = Entries::tabulate((n, count), |row, source| {
            level(source, row).or(Some(u32::MAX.into()))
        });
        assert_eq!(
            bfs_levels_from_each(&adjacency, &sources)?.to_values()?,
            values_of::<u32>(&padded)
        );

        // The same as a loop of products, whose middle rounds have a bit for each row.
        let starts: Vec<_> = (0..).zip(sources).collect();
        let mut frontier = Matrix::pattern(context, (count, n), &starts)?;
        let mut levels = frontier.with_value(0u32)?;
        for depth in 1.. {
            frontier = mxm(!levels.structure(), AnyPair, &frontier, &adjacency).to_matrix()?;
            if frontier.count() == 0 {
                break;
            }
            levels = levels.union(&frontier.with_value(depth)?, op::plus)?;
        }
        Entries::tabulate((count, n), level).assert_is(&levels, &"a loop")?;
    }
    Ok(())
}

fn wrong_operands_leave_the_values_as_they_were(context: &Context) -> Outcome {
    let mut dense = Dense::from_values(context, (2, 1), &[1u32, 2])?;
    let wide = Matrix::full(context, (2, 3), 1u32)?;
    let three = Vector::<u32>::new(context, 3)?;
    assert_fails!(
        Error::ShapeMismatch { .. },
        Dense::from_values(context, (2, 2), &[1u32]),
        dense.mxm(PlusTimes, &wide, &Dense::full(context, (2, 1), 0)?),
        dense.mxm(PlusTimes, &wide, &Dense::full(context, (3, 2), 0)?),
        dense.mxm(PlusTimes, wide.t(), &Dense::full(context, (2, 1), 0)?),
        dense.assign(&three),
        dense.update_rows(&three, |value, _, _| value),
    );
    assert_fails!(Error::TooLarge { .. }, Dense::full(context, (1 << 20, 1 << 20), 0u32));
    assert_eq!(dense.to_values()?, [1, 2]);
    Ok(())
}
