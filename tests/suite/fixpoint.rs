//! Each form of the fixpoint against the loop of single steps that defines it.

use crate::matrix_model::Entries;
use crate::setting::{Outcome, on_both_back_ends};
use fastrand::Rng;
use semira::algebra::{
    Any, AnyPair, Max, Min, MinIndex, MinPlus, Monoid, OrAnd, PlusFirst, Scalar, Semiring, op,
    semiring,
};
use semira::{Context, Elementwise, Matrix, Result, Vector};
use std::mem::swap;

on_both_back_ends!(
    numbering_matches_its_loop,
    visiting_matches_its_loop,
    visiting_with_any_gives_a_tree,
    relaxing_matches_its_loop,
    relaxing_reaches_what_saturates,
);

const LIMITS: [Option<u64>; 5] = [None, Some(0), Some(1), Some(3), Some(40)];

/// Directed graphs with weights from 0 to 4: sparse, with hubs, and a long chain with branches.
fn graphs() -> [Entries; 3] {
    let rng = &mut Rng::with_seed(7);
    let mut chain = Entries { shape: (3000, 3000), values: Default::default() };
    for from in 0..2990 {
        chain.values.insert((from, from + 1), rng.i64(0..5));
        chain.values.insert((from + rng.u32(0..10), from + rng.u32(0..10)), rng.i64(0..5));
    }
    chain.values.extend((0..300).map(|to| ((200, 201 + 9 * to), 4)));
    [
        Entries::random::<u32>(rng, (500, 500), 900, 0),
        Entries::random::<u32>(rng, (9000, 9000), 30_000, 1),
        chain,
    ]
}

fn contents<T: Scalar>(vector: &Vector<T>) -> Result<Vec<(u32, T)>> {
    let entries: Vec<_> = vector.read()?.entries().collect();
    assert_eq!(vector.count()?, entries.len() as u64);
    Ok(entries)
}

/// A result that has entries already, one of them in the frontier, and a frontier.
fn start<T: Scalar>(context: &Context, n: usize) -> Result<[Vector<T>; 2]> {
    let vector = |entries: [(u32, i64); 3]| {
        Vector::from_entries(context, n, &entries.map(|(i, v)| (i, v.cast())))
    };
    Ok([vector([(2, 1), (60, 0), (499, 90)])?, vector([(0, 3), (2, 2), (5, 0)])?])
}

/// Runs a fixpoint on the device, and its loop on the CPU, where the model tests each step.
fn compare<T: Scalar>(
    context: &Context,
    fixpoint: impl Fn(semira::Fixpoint<T>, &Matrix<T>) -> Result<()>,
    prologue: impl Fn(&mut Vector<T>, &mut Vector<T>) -> Result<()>,
    round: impl Fn(u64, &mut Vector<T>, &mut Vector<T>, &Matrix<T>) -> Result<()>,
) -> Outcome {
    for (entries, limit) in graphs().iter().flat_map(|entries| LIMITS.map(|limit| (entries, limit)))
    {
        let (matrix, n) = (entries.matrix::<T>(&Context::cpu())?, entries.shape.0);
        let [mut expected, mut remaining] = start::<T>(&Context::cpu(), n)?;
        prologue(&mut expected, &mut remaining)?;
        for number in 0..limit.unwrap_or(u64::MAX) {
            if remaining.is_empty()? {
                break;
            }
            round(number, &mut expected, &mut remaining, &matrix)?;
        }
        let [mut out, mut frontier] = start::<T>(context, n)?;
        let limited =
            limit.into_iter().fold(out.fixpoint(&mut frontier), semira::Fixpoint::max_rounds);
        fixpoint(limited, &matrix.to_context(context)?)?;
        assert_eq!(contents(&out)?, contents(&expected)?, "{n} vertices, {limit:?}");
        assert_eq!(contents(&frontier)?, contents(&remaining)?, "{n} vertices, {limit:?}");
    }
    Ok(())
}

fn advance<T: Scalar>(
    semiring: impl Semiring<T, T, T>,
    out: &Vector<T>,
    frontier: &mut Vector<T>,
    matrix: &Matrix<T>,
) -> Result<()> {
    let mut next = Vector::new(&out.context(), out.dimension())?;
    next.masked(!out.structure()).vxm(semiring, frontier, matrix)?;
    swap(frontier, &mut next);
    Ok(())
}

fn numbering_matches_its_loop(context: &Context) -> Outcome {
    compare::<u32>(
        context,
        |fixpoint, a| fixpoint.visit_numbering(7, a),
        |_, _| Ok(()),
        |round, out, frontier, a| {
            out.masked(frontier.structure()).fill(7 + round as u32)?;
            advance(AnyPair, out, frontier, a)
        },
    )
}

fn check_visiting<T: Scalar>(context: &Context, semiring: impl Semiring<T, T, T>) -> Outcome {
    compare::<T>(
        context,
        |fixpoint, a| fixpoint.visit(semiring, a),
        |_, _| Ok(()),
        |_, out, frontier, a| {
            out.masked(frontier.structure()).assign(&*frontier)?;
            advance(semiring, out, frontier, a)
        },
    )
}

fn visiting_matches_its_loop(context: &Context) -> Outcome {
    check_visiting::<i64>(context, MinPlus)
}

/// The CPU's small rounds differ by what the multiply reads, and by the monoid.
#[test]
fn small_rounds_match_the_loop_on_any_semiring() -> Outcome {
    let cpu = &Context::cpu();
    check_visiting::<u32>(cpu, MinIndex)?;
    check_visiting::<u32>(cpu, PlusFirst)?;
    check_visiting::<u32>(cpu, AnyPair)?;
    check_visiting::<u32>(cpu, semiring(Max, |hops, _| hops + 1))?;
    check_visiting::<bool>(cpu, OrAnd)
}

fn visiting_with_any_gives_a_tree(context: &Context) -> Outcome {
    for mut entries in graphs() {
        // An entry's value is its row, so the product names a parent.
        entries.values.iter_mut().for_each(|(&(row, _), value)| *value = row.into());
        let (matrix, n) = (entries.matrix::<u32>(context)?, entries.shape.0);
        let (mut parents, mut frontier) =
            (Vector::new(context, n)?, Vector::from_entries(context, n, &[(0, 0)])?);
        parents.fixpoint(&mut frontier).visit(semiring(Any, op::second), &matrix)?;
        let (parents, levels) =
            (parents.read()?, semira::algorithms::bfs_levels(&matrix, &[0], None)?.read()?);
        assert_eq!(parents.entries().count(), levels.entries().count());
        for (child, parent) in parents.entries().skip(1) {
            assert!(entries.values.contains_key(&(parent, child)));
            assert_eq!(levels.get(child), Some(levels.get(parent).unwrap() + 1));
        }
    }
    Ok(())
}

fn check_relaxing<T: Scalar>(
    context: &Context,
    semiring: impl Semiring<T, T, T>,
    bound: Option<T>,
) -> Outcome {
    let add = |a, b| semiring.monoid().combine(a, b);
    let prologue = |out: &mut Vector<T>, frontier: &mut Vector<T>| {
        out.accumulate(add).assign(&*frontier)?;
        let seeds = frontier.to_context(&frontier.context())?;
        frontier.masked(seeds.structure()).assign(&*out)
    };
    let round = |_, out: &mut Vector<T>, frontier: &mut Vector<T>, a: &Matrix<T>| {
        let mut products = Vector::new(&out.context(), out.dimension())?;
        products.vxm(semiring, frontier, a)?;
        let ascends = semiring.monoid().identity() == T::GREATEST;
        let (least, most) = match bound {
            Some(bound) if ascends => (T::LEAST, bound),
            bound => (bound.unwrap_or(T::LEAST), T::GREATEST),
        };
        out.accumulate(add)
            .assign_and_report(products.select(|p| p.ge(least) & p.le(most)), frontier)
    };
    let fixpoint = |fixpoint: semira::Fixpoint<T>, a: &Matrix<T>| match bound {
        Some(bound) => fixpoint.relax_within(bound, semiring, a),
        None => fixpoint.relax(semiring, a),
    };
    compare(context, fixpoint, prologue, round)
}

fn relaxing_matches_its_loop(context: &Context) -> Outcome {
    for bound in [None, Some(9)] {
        check_relaxing::<u32>(context, MinPlus, bound)?;
        check_relaxing::<i64>(context, MinPlus, bound.map(i64::from))?;
        check_relaxing::<f64>(context, MinPlus, bound.map(f64::from))?;
    }
    check_relaxing::<u64>(context, semiring(Min, op::max), None)?;
    check_relaxing::<i32>(context, semiring(Max, op::min), Some(2))?;
    check_relaxing::<f32>(context, semiring(Max, |a, b| a * b / 4.0), Some(1e-20))?;
    check_relaxing::<bool>(context, OrAnd, None)
}

fn relaxing_reaches_what_saturates(context: &Context) -> Outcome {
    let matrix = Matrix::from_entries(context, (4, 4), &[(0, 1, u32::MAX), (1, 2, 1), (2, 1, 1)])?;
    let (mut out, mut frontier) =
        (Vector::new(context, 4)?, Vector::from_entries(context, 4, &[(0, 5)])?);
    out.fixpoint(&mut frontier).relax(MinPlus, &matrix)?;
    assert_eq!(contents(&out)?, [(0, 5), (1, u32::MAX), (2, u32::MAX)]);
    Ok(())
}
