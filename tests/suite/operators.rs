//! Each operator and cast at the edges of its type, against Rust's own arithmetic.

use crate::setting::{Outcome, on_both_back_ends};
use semira::algebra::Scalar;
use semira::{Context, Elementwise, Vector};

on_both_back_ends!(operators_mean_what_their_table_says, casts_saturate, reals_are_not_fused);

const OPERATORS: usize = 15;

/// One program runs every operator, chosen by the index.
fn check_operators<T: Scalar>(
    context: &Context,
    edges: &[T],
    arithmetic: fn(T, T) -> [T; 7],
) -> Outcome {
    let pairs = || edges.iter().flat_map(|&a| edges.iter().flat_map(move |&b| [(a, b); OPERATORS]));
    let (left, right): (Vec<T>, Vec<T>) = pairs().unzip();
    let (left, right) =
        (Vector::from_values(context, &left)?, Vector::from_values(context, &right)?);
    let choices: Vec<u32> = (0..left.dimension()).map(|index| (index % OPERATORS) as u32).collect();
    let choices = Vector::from_values(context, &choices)?;
    macro_rules! case {
        ($number:literal, $operator:expr) => {
            choices
                .select(|n| n.eq($number))
                .intersect(left.intersect(&right, $operator), |_, value| value)
        };
    }
    macro_rules! either {
        ($first:expr, $($more:expr),*) => { $first$(.union($more, |a, _| a))* };
    }
    let mut results = Vector::new(context, left.dimension())?;
    results.assign(either!(
        case!(0, |a, b| a + b),
        case!(1, |a, b| a - b),
        case!(2, |a, b| a * b),
        case!(3, |a, b| a / b),
        case!(4, |a, b| a.saturating_add(b)),
        case!(5, |a, _| -a),
        case!(6, |a, _| a.abs()),
        case!(7, |a, b| a.min(b)),
        case!(8, |a, b| a.max(b)),
        case!(9, |a, b| a.lt(b).cast::<T>()),
        case!(10, |a, b| a.le(b).cast::<T>()),
        case!(11, |a, b| a.gt(b).cast::<T>()),
        case!(12, |a, b| (!a.ge(b)).cast::<T>()),
        case!(13, |a, b| a.eq(b).cast::<T>()),
        case!(14, |a, b| a.ne(b).select(T::ONE, T::ZERO))
    ))?;
    let results = results.read()?;
    for (index, (a, b)) in pairs().enumerate() {
        let a_is_nan = a.partial_cmp(&a).is_none();
        let extremes = [b < a, b > a].map(|takes_b| if takes_b || a_is_nan { b } else { a });
        let is_not_greater_or_equal = a.partial_cmp(&b).is_none_or(|order| order.is_lt());
        let tests = [a < b, a <= b, a > b, is_not_greater_or_equal, a == b, a != b];
        let tests = tests.map(|holds| if holds { T::ONE } else { T::ZERO });
        let expected = [&arithmetic(a, b)[..], &extremes, &tests].concat()[index % OPERATORS];
        // As text, NaN equals NaN and minus zero differs from zero.
        let found = format!("{:?}", results.get(index as u32).unwrap());
        assert_eq!(
            found,
            format!("{expected:?}"),
            "operator {} of {a:?} and {b:?}",
            index % OPERATORS
        );
    }
    Ok(())
}

macro_rules! integer_edges {
    ($t:ty) => {
        [
            0,
            1,
            2,
            7,
            <$t>::MAX,
            <$t>::MAX / 2 + 1,
            <$t>::MIN,
            <$t>::wrapping_neg(1),
            <$t>::wrapping_neg(7),
        ]
    };
}

macro_rules! real_edges {
    ($t:ty) => {
        [0.0, -0.0, 1.0, -2.75, 3.0, 0.1, 3e9, -3e9, 1e19, <$t>::MAX, <$t>::NEG_INFINITY, <$t>::NAN]
    };
}

fn operators_mean_what_their_table_says(context: &Context) -> Outcome {
    macro_rules! integers {
        ($($t:ty),*) => {$(
            check_operators::<$t>(context, &integer_edges!($t), |a, b| {
                let quotient = if b == 0 { 0 } else { a.wrapping_div(b) };
                let (sum, magnitude) = (a.saturating_add(b), i128::from(a).unsigned_abs() as $t);
                [a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), quotient, sum, a.wrapping_neg(), magnitude]
            })?;
        )*};
    }
    integers!(i32, u32, i64, u64);
    check_operators::<f32>(context, &real_edges!(f32), |a, b| {
        [a + b, a - b, a * b, a / b, a + b, -a, a.abs()]
    })?;
    check_operators::<f64>(context, &real_edges!(f64), |a, b| {
        [a + b, a - b, a * b, a / b, a + b, -a, a.abs()]
    })?;
    check_operators(context, &[false, true], |a, b| [a | b, a ^ b, a & b, a & b, a | b, a, a])
}

/// Casts to each type, and from there to `f64`. `exact` gives a value's whole part and itself.
fn check_casts<T: Scalar>(
    context: &Context,
    edges: &[T],
    exact: fn(T) -> (i128, f32, f64),
) -> Outcome {
    let values: Vec<T> = (0..7).flat_map(|_| edges.iter().copied()).collect();
    let mut results = Vector::<f64>::new(context, values.len())?;
    results.assign(Vector::from_values(context, &values)?.map_indexed(|value, index| {
        let target = index / edges.len() as u32;
        macro_rules! choose {
            ($last:ty) => { value.cast::<$last>().cast::<f64>() };
            ($number:literal $t:ty, $($rest:tt)*) => { target.eq($number).select(choose!($t), choose!($($rest)*)) };
        }
        choose!(0 bool, 1 i32, 2 u32, 3 i64, 4 u64, 5 f32, f64)
    }))?;
    for ((index, found), value) in results.read()?.entries().zip(values) {
        let (whole, single, double) = exact(value);
        let within = |least: i128, most: i128| whole.clamp(least, most) as f64;
        let expected = [
            f64::from(double != 0.0),
            within(i32::MIN.into(), i32::MAX.into()),
            within(0, u32::MAX.into()),
            within(i64::MIN.into(), i64::MAX.into()),
            within(0, u64::MAX.into()),
            single.into(),
            double,
        ][index as usize / edges.len()];
        assert_eq!(format!("{found:?}"), format!("{expected:?}"), "cast {index} of {value:?}");
    }
    Ok(())
}

fn casts_saturate(context: &Context) -> Outcome {
    check_casts(context, &integer_edges!(i32), |v| (v.into(), v as f32, v.into()))?;
    check_casts(context, &integer_edges!(u32), |v| (v.into(), v as f32, v.into()))?;
    check_casts(context, &integer_edges!(i64), |v| (v.into(), v as f32, v as f64))?;
    check_casts(context, &integer_edges!(u64), |v| (v.into(), v as f32, v as f64))?;
    check_casts::<f32>(context, &real_edges!(f32), |v| (v as i128, v, v.into()))?;
    check_casts::<f64>(context, &real_edges!(f64), |v| (v as i128, v as f32, v))?;
    check_casts(context, &[false, true], |v| (v.into(), v.into(), v.into()))
}

fn reals_are_not_fused(context: &Context) -> Outcome {
    let x = 1.0 + f32::EPSILON * 1024.0;
    assert_ne!(x.mul_add(x, -(x * x)), 0.0);
    let mut residue = Vector::new(context, 1)?;
    residue.assign(Vector::from_values(context, &[x])?.map(|v| v * v - x * x))?;
    assert_eq!(residue.get(0)?, Some(0.0));
    Ok(())
}
