//! Each operator and cast at the edges of its type, against Rust's own arithmetic.

use crate::setting::{Outcome, on_both_back_ends};
use semira::algebra::{Floating, Integral, Scalar, op};
use semira::{Context, Elementwise, Vector};

on_both_back_ends!(
    operators_mean_what_their_table_says,
    casts_saturate,
    reals_are_not_fused,
    functions_of_reals_are_as_exact_as_documented,
    shifts_lose_the_bits_that_leave,
    the_hash_is_splitmix64,
);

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

/// `unit` is the distance from 1 to the next value of the type.
fn check_functions<T: Floating>(context: &Context, unit: f64) -> Outcome {
    let edges = [0.0, 1.0, 0.3, 2.0, 17.5, -1.5, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
    let values: Vec<T> = edges.iter().flat_map(|edge| [edge.cast(); 4]).collect();
    let mut results = Vector::new(context, values.len())?;
    results.assign(Vector::from_values(context, &values)?.map_indexed(|x, index| {
        let is = |number| (index % 4).eq(number);
        let power = x.powf(2.5.cast::<T>());
        is(0).select(op::sqrt(x), is(1).select(op::exp(x), is(2).select(op::ln(x), power)))
    }))?;
    for ((index, found), x) in results.read()?.entries().zip(values) {
        let x = x.cast::<f64>();
        let found = found.cast::<f64>();
        let (exact, units) = [(x.sqrt(), 3.0), (x.exp(), 3.0), (x.ln(), 3.0), (x.powf(2.5), 16.0)]
            [index as usize % 4];
        let is_close = exact.is_finite() && (found - exact).abs() <= units * unit * exact.abs();
        let is_same = found == exact || found.is_nan() && exact.is_nan();
        assert!(is_close || is_same, "function {} of {x} is {found}, not {exact}", index % 4);
    }
    Ok(())
}

fn functions_of_reals_are_as_exact_as_documented(context: &Context) -> Outcome {
    check_functions::<f32>(context, f32::EPSILON.into())?;
    check_functions::<f64>(context, f64::EPSILON)
}

/// `plain` gives a value shifted left, shifted right, and its count of bits.
fn check_shifts<T: Integral>(
    context: &Context,
    edges: &[T],
    plain: fn(T, u32) -> [T; 3],
) -> Outcome {
    let all_places = [0, 1, 31, 32, 33, 63, 64, u32::MAX];
    let cases = edges.iter().flat_map(|&value| all_places.map(|places| [(value, places); 3]));
    let (values, places): (Vec<T>, Vec<u32>) = cases.flatten().unzip();
    let operands = Vector::from_values(context, &values)?;
    let amounts = Vector::from_values(context, &places)?;
    let only = |number| amounts.select_indexed(move |_, index| (index % 3).eq(number));
    let left = operands.intersect(only(0), |value, places| value << places);
    let right = operands.intersect(only(1), |value, places| value >> places);
    let ones = operands.intersect(only(2), |value, _| value.count_ones().cast::<T>());
    let mut results = Vector::new(context, values.len())?;
    results.assign(left.union(right, op::first).union(ones, op::first))?;
    let results = results.read()?;
    for (index, (&value, &places)) in values.iter().zip(&places).enumerate() {
        let expected = plain(value, places)[index % 3];
        assert_eq!(results.get(index as u32), Some(expected), "{index}: {value} by {places}");
    }
    Ok(())
}

fn shifts_lose_the_bits_that_leave(context: &Context) -> Outcome {
    macro_rules! integers {
        ($($t:ty),*) => {$(
            check_shifts::<$t>(context, &integer_edges!($t), |value, places| {
                [value.unbounded_shl(places), value.unbounded_shr(places), value.count_ones() as $t]
            })?;
        )*};
    }
    integers!(i32, u32, i64, u64);
    check_shifts(context, &[false, true], |value, places| {
        [value && places == 0, value && places == 0, value]
    })
}

fn the_hash_is_splitmix64(context: &Context) -> Outcome {
    // The generator's first two outputs from a seed of zero, and the step between its states.
    const OUTPUTS: [u64; 2] = [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4];
    const STEP: u64 = 0x9e37_79b9_7f4a_7c15;

    let mut hashes = Vector::new(context, 2)?;
    hashes.assign(Vector::from_values(context, &[0, STEP])?.map(op::hash))?;
    assert_eq!([hashes.get(0)?, hashes.get(1)?], OUTPUTS.map(Some));

    // Only the bits count, and a narrow type's sign does not spread.
    let words = Vector::from_values(context, &[u32::MAX.into(), u64::from(1.5f32.to_bits())])?;
    let mut expected = Vector::new(context, 2)?;
    expected.assign(words.map(op::hash))?;
    let narrow = Vector::from_values(context, &[-1i32, 3])?;
    hashes.assign(narrow.map(|x| x.lt(0).select(x.hash(), (x.cast::<f32>() / 2.0).hash())))?;
    assert!(hashes.read()?.entries().eq(expected.read()?.entries()));
    Ok(())
}
