//! What a monoid says of itself never changes a result.

use crate::setting::{Outcome, on_both_back_ends};
use semira::algebra::{Monoid, MonoidKind, Scalar, Term, Var, op, semiring};
use semira::{Context, Direction, Elementwise, Matrix, Vector};

on_both_back_ends!(products_follow_the_operator, relaxing_follows_the_operator);

/// A monoid with any claims.
#[derive(Clone, Copy)]
struct Claimed<T, F> {
    identity: T,
    combine: F,
    kind: MonoidKind,
    terminal: Option<T>,
}

impl<T: Scalar, E: Term<T>, F: Fn(Var<T, 0>, Var<T, 1>) -> E + Copy> Monoid<T> for Claimed<T, F> {
    fn identity(self) -> T {
        self.identity
    }
    fn combine(self, a: Var<T, 0>, b: Var<T, 1>) -> impl Term<T> {
        (self.combine)(a, b)
    }
    fn terminal(self) -> Option<T> {
        self.terminal
    }
    fn kind(self) -> MonoidKind {
        self.kind
    }
}

const KINDS: [MonoidKind; 6] = {
    use MonoidKind::*;
    [Min, Max, Plus, Or, Any, Other]
};

/// Two values meet in one place, in every kind of product.
fn assert_sum<T: Scalar, E: Term<T>>(
    context: &Context,
    combine: impl Fn(Var<T, 0>, Var<T, 1>) -> E + Copy,
    [first, second, sum]: [T; 3],
) -> Outcome {
    let vector = Vector::from_entries(context, 3, &[(0, first), (1, second)])?;
    let funnel = Matrix::pattern(context, (3, 1), &[(0, 0), (1, 0)])?;
    let mut out = Vector::new(context, 1)?;
    for kind in KINDS {
        let monoid = Claimed { identity: T::ZERO, combine, kind, terminal: Some(first) };
        let ring = semiring(monoid, op::first);
        for direction in [Direction::Push, Direction::Pull] {
            out.target().direction(direction).vxm(ring, &vector, &funnel)?;
            assert_eq!(out.get(0)?, Some(sum), "{kind:?}, {direction:?}");
        }
        assert_eq!(vector.reduce(monoid)?, sum, "{kind:?}");
        assert_eq!(
            Matrix::product(ring, &vector.to_row()?, &funnel)?.get(0, 0)?,
            Some(sum),
            "{kind:?}"
        );
    }
    Ok(())
}

fn products_follow_the_operator(context: &Context) -> Outcome {
    assert_sum::<u64, _>(context, op::or, [1, 2, 3])?;
    assert_sum::<u32, _>(context, |a, b| a.saturating_add(b), [u32::MAX - 1, 5, u32::MAX])?;
    assert_sum::<bool, _>(context, op::xor, [true, true, false])
}

fn relaxing_follows_the_operator(context: &Context) -> Outcome {
    // Two marks spread along a path, from its start and from its middle.
    let path = Matrix::pattern(context, (4, 4), &[(0, 1), (1, 2), (2, 3)])?;
    let spread = |relax: &dyn Fn(semira::Fixpoint<u64>) -> semira::Result<()>| {
        let mut out = Vector::new(context, 4)?;
        relax(out.fixpoint(&mut Vector::from_entries(context, 4, &[(0, 1), (2, 2)])?))?;
        semira::Result::<Vec<u64>>::Ok(out.read()?.entries().map(|(_, value)| value).collect())
    };
    for kind in [MonoidKind::Or, MonoidKind::Min, MonoidKind::Max] {
        let or = Claimed { identity: 0, combine: op::or, kind, terminal: None };
        assert_eq!(spread(&|marks| marks.relax(semiring(or, op::first), &path))?, [1, 1, 3, 3]);
        let least = Claimed { identity: u64::MAX, combine: op::min, kind, terminal: None };
        assert_eq!(spread(&|marks| marks.relax(semiring(least, op::first), &path))?, [1, 1, 1, 1]);

        let combine = |a: Var<u64, 0>, b: Var<u64, 1>| (!a.ge(b)).select(a, b);
        let unusual_least = Claimed { identity: u64::MAX, combine, kind, terminal: None };
        let hops = semiring(unusual_least, |hops, _| hops + 1);
        assert_eq!(spread(&|marks| marks.relax(hops, &path))?, [1, 2, 2, 3]);
        assert_eq!(spread(&|marks| marks.relax_within(2, hops, &path))?, [1, 2, 2]);
    }
    Ok(())
}
