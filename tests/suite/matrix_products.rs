//! Whole matrix products, and the named semirings and operators, against the model.

use crate::bad_operands::assert_fails;
use crate::matrix_model::{Destination, Entries, random_matrix};
use crate::model::{FORMS, Form, assert_holds, pairwise_cases, plus, random_vector, write_as};
use crate::setting::{Outcome, for_each_type_or, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::*;
use semira::{Context, Direction, Elementwise, Error, Matrix, Vector, mxm};

on_both_back_ends!(
    products_match_the_model,
    products_of_hubs_match_the_model,
    a_product_that_cannot_fit_is_refused,
    every_product_knows_its_index,
    bits_and_remainders_are_rusts,
);

fn products_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        const SIZES: [[usize; 3]; 5] =
            [[0, 2, 3], [3, 0, 2], [2, 300, 5], [90, 3, 40], [20, 25, 30]];
        for case in pairwise_cases() {
            let (rng, [rows, inner, columns]) =
                (&mut Rng::with_seed(case.seed), SIZES[case.variant]);
            let (left, a) = random_matrix::<T>(context, rng, (rows, inner), case.input)?;
            let form = FORMS[rng.usize(1..5)];
            let (right, b) = random_matrix::<T>(context, rng, (inner, columns), form)?;
            let flipped = [a.transposed().matrix(context)?, b.transposed().matrix(context)?];
            let left = if rng.bool() { (&left).into() } else { flipped[0].t() };
            let right = if rng.bool() { (&right).into() } else { flipped[1].t() };
            let mut to = Destination::<T>::new(context, rng, (rows, columns), case)?;
            write_as!(case, to.target(), |target| target.mxm(PlusTimes, left, right))?;
            to.assert_written(&a.times(&b, plus::<T>, |a, b, _| a * b))?;
        }
        Ok(())
    }
    for_each_type_or!(check(context), bool, i64, f32)
}

fn products_of_hubs_match_the_model(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    let (a, b) = (
        Entries::random::<i64>(rng, (40, 5000), 3000, 1),
        Entries::random::<i64>(rng, (5000, 3000), 9000, 1),
    );
    let (left, right) = (a.matrix::<i64>(context)?, b.matrix::<i64>(context)?);
    let mut expected = a.times(&b, |a, b| a + b, |a, b, _| a * b);
    expected.assert_is(&Matrix::product(PlusTimes, &left, &right)?, &"hubs")?;

    let mask = Entries::random::<i64>(rng, expected.shape, 9000, 1);
    expected.values.retain(|position, _| !mask.values.contains_key(position));
    let mask = mask.matrix::<i64>(context)?;
    assert_eq!(
        mxm(!mask.structure(), PlusTimes, &left, &right).reduce()?,
        expected.values.values().sum::<i64>()
    );
    Ok(())
}

fn a_product_that_cannot_fit_is_refused(context: &Context) -> Outcome {
    let column = Matrix::full(context, (100_000, 1), 1i64)?;
    assert_eq!(Matrix::product(PlusTimes, column.t(), &column)?.entries()?, [(0, 0, 100_000)]);
    assert_fails!(
        Error::TooLarge { found: 10_000_000_000, .. },
        Matrix::product(PlusTimes, &column, column.t())
    );
    assert_fails!(Error::ShapeMismatch { .. }, Matrix::product(PlusTimes, &column, &column));
    Ok(())
}

fn every_product_knows_its_index(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    let (matrix, a) = random_matrix::<u32>(context, rng, (200, 200), Form::SparseBitmap)?;
    let (vector, dense) = random_vector::<u32>(context, rng, 200, Form::DenseBitmap)?;
    let indices = dense.iter().zip(0..).map(|(entry, index)| entry.and(Some(index))).collect();
    let (least, mut out) = (a.after(&indices, i64::min, |k, _| k), Vector::new(context, 200)?);
    for direction in [Direction::Push, Direction::Pull] {
        out.target().direction(direction).mxv(MinIndex, matrix.t(), &vector)?;
        assert_holds(&out, &least, &direction)?;
        out.target().direction(direction).vxm(AnyIndex, &vector, &matrix)?;
        assert_eq!(out.count()?, least.iter().flatten().count() as u64);
        assert!(out.read()?.entries().all(|(j, k)| dense[k as usize].and(a.get(k, j)).is_some()));
    }
    let expected = a.times(&a, i64::min, |_, _, k| k);
    let whole = Matrix::product(MinIndex, &matrix, &matrix)?;
    expected.assert_is(&whole, &"whole")?;
    expected
        .assert_is(&mxm(whole.structure(), MinIndex, &matrix, &matrix).to_matrix()?, &"masked")?;

    // Long rows, which are reduced another way.
    let (full, b) = random_matrix::<u32>(context, rng, (40, 40), Form::Full)?;
    let total =
        mxm(full.structure(), semiring_indexed(Plus, |_, _, k| k), &full, &full).reduce()?;
    assert_eq!(
        i64::from(total),
        b.times(&b, |a, b| a + b, |_, _, k| k).values.values().sum::<i64>()
    );

    let chain = Matrix::pattern(context, (4, 4), &[(2, 1), (1, 3), (2, 3), (3, 0)])?;
    let (mut reached, mut frontier) =
        (Vector::new(context, 4)?, Vector::from_entries(context, 4, &[(2, 9)])?);
    reached.fixpoint(&mut frontier).relax(MinIndex, &chain)?;
    Ok(assert_holds(&reached, &vec![Some(3), Some(2), Some(9), Some(1)], &"relaxed")?)
}

fn bits_and_remainders_are_rusts(context: &Context) -> Outcome {
    let edges = [0, 1, -1, 6, -7, 1 << 40, i64::MIN, i64::MAX];
    let (left, right): (Vec<i64>, Vec<i64>) =
        edges.into_iter().flat_map(|a| edges.map(|b| (a, b))).unzip();
    let (u, v, mut out) = (
        Vector::from_values(context, &left)?,
        Vector::from_values(context, &right)?,
        Vector::new(context, 64)?,
    );
    out.assign(u.intersect(&v, |a, b| (a & b) + (a | b) * 3 + (a ^ b) * 5 + !a * 7 + a % b * 11))?;
    for (index, found) in out.read()?.entries() {
        let (a, b) = (left[index as usize], right[index as usize]);
        let terms = [
            (a & b, 1),
            (a | b, 3),
            (a ^ b, 5),
            (!a, 7),
            (if b == 0 { a } else { a.wrapping_rem(b) }, 11),
        ];
        assert_eq!(
            found,
            terms.into_iter().fold(0i64, |sum, (term, k)| sum.wrapping_add(term.wrapping_mul(k))),
            "{a}, {b}"
        );
    }
    Ok(())
}

/// They are closures by another name, so one back end is enough.
#[test]
fn named_operators_and_semirings_are_what_they_say() -> Outcome {
    let cpu = &Context::cpu();
    let (u, v) = (Vector::from_values(cpu, &[-6, 3, 4])?, Vector::from_values(cpu, &[3, 3, 1])?);
    macro_rules! check {
        ($($expression:expr => $expected:expr;)*) => {$(
            let mut out = Vector::<i32>::new(cpu, 3)?;
            out.assign($expression.cast::<i32>())?;
            assert!(out.read()?.entries().map(|(_, value)| value).eq($expected), stringify!($expression));
        )*};
    }
    check! {
        u.map(op::identity) => [-6, 3, 4];
        u.map(op::negate) => [6, -3, -4];
        u.map(op::abs) => [6, 3, 4];
        v.map(op::reciprocal) => [0, 0, 1];
        u.map(op::not) => [5, -4, -5];
        u.intersect(&v, op::minus) => [-9, 0, 3];
        u.intersect(&v, op::divide) => [-2, 1, 4];
        u.intersect(&v, op::and) => [2, 3, 0];
        u.intersect(&v, op::or) => [-5, 3, 5];
        u.intersect(&v, op::xor) => [-7, 0, 5];
        u.intersect(&v, op::eq) => [0, 1, 0];
        u.intersect(&v, op::ne) => [1, 0, 1];
        u.intersect(&v, op::lt) => [1, 0, 0];
        u.intersect(&v, op::le) => [1, 1, 0];
        u.intersect(&v, op::gt) => [0, 0, 1];
        u.intersect(&v, op::ge) => [0, 1, 1];
        u.intersect(&v, op::pair::<_, _, u32>) => [1, 1, 1];
    }
    let (column, mut out) = (v.to_column()?, Vector::new(cpu, 1)?);
    macro_rules! dots {
        ($($semiring:expr),*) => { [$(out.vxm($semiring, &u, &column).and_then(|()| out.get(0))?),*] };
    }
    assert_eq!(
        dots!(PlusFirst, PlusSecond, MinFirst, MinSecond, MaxMin, MaxTimes),
        [1, 7, -6, 1, 3, 9].map(Some)
    );
    Ok(())
}
