//! Filling, assigning, reporting changes, and a vector's own methods, against the model.

use crate::model::{
    Case, Dense, FORMS, Flags, assert_holds, pairwise_cases, random_value, random_vector,
};
use crate::setting::{Outcome, for_each_type, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::Scalar;
use semira::{Context, Vector};

on_both_back_ends!(
    writes_match_the_model,
    a_value_mask_reads_the_whole_value,
    resizing_keeps_what_fits,
    vectors_longer_than_the_staging_area_come_back_whole,
);

/// None, one word, the end of a word, and more than one task.
const LENGTHS: [usize; 5] = [0, 7, 704, 1001, 17_000];

fn writes_match_the_model(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context) -> Outcome {
        pairwise_cases().try_for_each(|case| check_case::<T>(context, case))
    }
    for_each_type!(check(context))
}

fn check_case<T: Scalar>(context: &Context, case: Case) -> Outcome {
    let (rng, len) = (&mut Rng::with_seed(case.seed), LENGTHS[case.variant]);
    let flags = Flags::<T>::new(context, rng, len, case)?;
    let (source, new) = random_vector::<T>(context, rng, len, case.input)?;

    let (mut out, old) = random_vector::<T>(context, rng, len, case.out)?;
    let expected = flags.written(&old, &new);
    if case.accumulates {
        let (mut changed, _) = random_vector::<T>(context, rng, len, case.mask_form)?;
        flags
            .on(out.accumulate(|old, new| old + old + new))
            .assign_and_report(&source, &mut changed)?;
        let news: Dense =
            expected.iter().zip(&old).map(|(now, old)| now.filter(|_| now != old)).collect();
        assert_holds(&changed, &news, &("report", case))?;
    } else {
        flags.on(out.target()).assign(&source)?;
    }
    assert_holds(&out, &expected, &("assign", case))?;

    let (mut out, old) = random_vector::<T>(context, rng, len, case.out)?;
    let value = random_value::<T>(rng);
    match case.accumulates {
        true => flags.on(out.accumulate(|old, new| old + old + new)).fill(value.cast())?,
        false => flags.on(out.target()).fill(value.cast())?,
    }
    Ok(assert_holds(&out, &flags.written(&old, &vec![Some(value); len]), &("fill", case))?)
}

fn a_value_mask_reads_the_whole_value(context: &Context) -> Outcome {
    fn allowed<T: Scalar>(context: &Context, values: &[T]) -> semira::Result<Vec<u32>> {
        let mut out = Vector::<u32>::new(context, values.len())?;
        out.masked(Vector::from_values(context, values)?.nonzero()).fill(1)?;
        Ok(out.read()?.entries().map(|(index, _)| index).collect())
    }
    assert_eq!(allowed(context, &[0.0, -0.0, f32::NAN, 1e-30])?, [2, 3]);
    assert_eq!(allowed(context, &[0.0, -0.0, f64::NAN, 5e-324])?, [2, 3]);
    assert_eq!(allowed(context, &[0, i32::MIN])?, [1]);
    assert_eq!(allowed(context, &[0, i64::MIN, 1 << 32, 1])?, [1, 2, 3]);
    Ok(())
}

fn resizing_keeps_what_fits(context: &Context) -> Outcome {
    let rng = &mut Rng::with_seed(1);
    for form in FORMS {
        let (mut vector, mut dense) = random_vector::<i64>(context, rng, 700, form)?;
        for len in [900, 333, 350, 0, 40] {
            vector.resize(len)?;
            dense.resize(len, None);
            assert_holds(&vector, &dense, &(form, len))?;
            assert_holds(
                &vector.to_context(&Context::cpu())?.to_context(context)?,
                &dense,
                &(form, len),
            )?;
            for index in (0..len).step_by(37) {
                assert_eq!(vector.get(index as u32)?, dense[index]);
            }
        }
    }
    Ok(())
}

fn vectors_longer_than_the_staging_area_come_back_whole(context: &Context) -> Outcome {
    fn check<T: Scalar>(context: &Context, values: Vec<T>) -> Outcome {
        let host = Vector::from_values(context, &values)?.read()?;
        assert!(host.entries().map(|(_, value)| value).eq(values));
        Ok(())
    }
    check(context, (0..5_000_001u32).collect())?;
    check(context, (0..3_000_001u64).map(|index| index << 20 | 1).collect())
}
