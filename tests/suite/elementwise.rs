//! Union, intersection, map, select and reduce, alone and fused, against the model.

use crate::model::{
    Dense, FORMS, Flags, Form, assert_holds, lopsided, pairwise_cases, plus, random_vector,
};
use crate::setting::{Outcome, for_each_type, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{And, Any, Max, Min, Or, Plus, Scalar, Times, op};
use semira::{Context, Elementwise, Vector};

on_both_back_ends!(
    single_expressions_match_the_model,
    fused_expressions_match_the_model,
    monoids_reduce
);

fn zip(a: &Dense, b: &Dense, entry: impl Fn(Option<i64>, Option<i64>) -> Option<i64>) -> Dense {
    a.iter().zip(b).map(|(&a, &b)| entry(a, b)).collect()
}

fn single_expressions_match_the_model(context: &Context) -> Outcome {
    for case in pairwise_cases().filter(|case| !case.accumulates) {
        let (rng, len) = (&mut Rng::with_seed(case.seed), 900);
        let flags = Flags::<i32>::new(context, rng, len, case)?;
        let (u, a) = random_vector::<i32>(context, rng, len, case.input)?;
        let (v, b) = random_vector::<i32>(context, rng, len, FORMS[case.variant])?;
        for operation in ["union", "intersect", "map", "select"] {
            let (mut out, old) = random_vector::<i32>(context, rng, len, case.out)?;
            let target = flags.on(out.target());
            let new = match operation {
                "union" => target
                    .assign(u.union(&v, |a, b| a - b))
                    .map(|()| zip(&a, &b, |a, b| a.zip(b).map(|(a, b)| a - b).or(a).or(b)))?,
                "intersect" => target
                    .assign(u.intersect(&v, |a, b| a - b))
                    .map(|()| zip(&a, &b, |a, b| Some(a? - b?)))?,
                "map" => target.assign(u.map_indexed(|a, index| a * 3 + index.cast::<i32>())).map(
                    |()| a.iter().zip(0..).map(|(&a, index)| Some(a? * 3 + index)).collect(),
                )?,
                _ => target
                    .assign(u.select(|a| a.gt(0)))
                    .map(|()| zip(&a, &a, |a, _| a.filter(|&a| a > 0)))?,
            };
            assert_holds(&out, &flags.written(&old, &new), &(operation, case))?;
        }
    }
    Ok(())
}

fn fused_expressions_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        for case in pairwise_cases().filter(|case| case.accumulates) {
            let (rng, len) =
                (&mut Rng::with_seed(case.seed), if case.seed % 9 == 0 { 40_000 } else { 600 });
            let flags = Flags::<T>::new(context, rng, len, case)?;
            let (u, a) = random_vector::<T>(context, rng, len, case.input)?;
            let (v, b) = random_vector::<T>(context, rng, len, FORMS[case.variant])?;
            let (w, c) = random_vector::<u32>(context, rng, len, case.mask_form)?;
            let expression = u
                .union(v.select_indexed(|_, index| index.ge(5)), |a, b| a + a + b)
                .intersect(w.map(|c| c.lt(3)), |sum, keep| keep.select(sum, T::ONE));

            let b: Dense = b.iter().zip(0..).map(|(b, index)| b.filter(|_| index >= 5)).collect();
            let sums = zip(&a, &b, |a, b| a.zip(b).map(|(a, b)| lopsided::<T>(a, b)).or(a).or(b));
            let new = zip(&sums, &c, |sum, c| Some(if c? < 3 { sum? } else { sum.map(|_| 1)? }));
            let total = new.iter().flatten().copied().fold(0, plus::<T>);
            assert_eq!(expression.reduce(Plus)?, total.cast(), "{case:?}");

            let (mut out, old) = random_vector::<T>(context, rng, len, case.out)?;
            flags.on(out.accumulate(|old, new| old + old + new)).assign(expression)?;
            assert_holds(&out, &flags.written(&old, &new), &case)?;
        }
        Ok(())
    }
    for_each_type!(check(context))
}

fn monoids_reduce(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(2);
    for form in FORMS {
        let (vector, dense) = random_vector::<i64>(context, rng, 20_000, form)?;
        let values = || dense.iter().flatten().copied();
        assert_eq!(vector.reduce(Min)?, values().min().unwrap_or(i64::MAX));
        assert_eq!(vector.reduce(Max)?, values().max().unwrap_or(i64::MIN));
        let odd = values().map(|value| value * 2 + 1).fold(1, i64::wrapping_mul);
        assert_eq!(vector.map(|value| value * 2 + 1).reduce(Times)?, odd);
        let any = vector.map_indexed(|_, index| index).reduce(Any)?;
        assert!(if form == Form::Empty { any == 0 } else { dense[any as usize].is_some() });
        for bound in [-3, 4, 5] {
            assert_eq!(vector.map(|v| v.ge(bound)).reduce(Or)?, values().any(|v| v >= bound));
            assert_eq!(vector.map(|v| v.ge(bound)).reduce(And)?, values().all(|v| v >= bound));
        }
    }
    let mut ones = Vector::from_values(context, &[1i64; 5])?;
    let (earlier, later) =
        (ones.reduce_later(Min)?, ones.union(&ones, op::plus).reduce_later(Min)?);
    ones.fill(9)?;
    assert_eq!((later.get()?, earlier.get()?), (2, 1));
    Ok(())
}
