//! Operators that are built at run time give what the same closures do.

use crate::setting::{self, Outcome};
use fastrand::Rng;
use semira::algebra::Operator::*;
use semira::algebra::ScalarKind::{Bool, F64, I64, U32};
use semira::algebra::{
    Min, Monoid, MonoidKind, Operator, Plus, RuntimeExpr, RuntimeTerm, Term, Var, op, semiring,
    semiring_indexed,
};
use semira::{Context, Direction, Elementwise, Matrix, Vector};

const LEN: usize = 300;

fn apply<const N: usize>(operator: Operator, operands: [&RuntimeExpr; N]) -> RuntimeExpr {
    RuntimeExpr::apply(operator, &operands.map(Clone::clone)).unwrap()
}

#[derive(Clone, Copy)]
struct AtRunTime(RuntimeTerm<i64>);

impl Monoid<i64> for AtRunTime {
    fn identity(self) -> i64 {
        0
    }

    fn combine(self, _: Var<i64, 0>, _: Var<i64, 1>) -> impl Term<i64> {
        self.0
    }
}

#[test]
fn they_agree_with_closures_on_every_path() -> Outcome {
    let [a, b] = [0, 1].map(|index| RuntimeExpr::argument(index, I64));
    let shifted = apply(ShiftLeft, [&apply(Divide, [&a, &b]), &RuntimeExpr::constant(3u32)]);
    let choice = apply(Choose, [&apply(Less, [&a, &b]), &shifted, &apply(Negate, [&b])]);
    let formula = apply(Multiply, [&choice, &RuntimeExpr::constant(7i64)]);
    let term = formula.term::<i64>()?;
    let closure = |a: Var<i64, 0>, b: Var<i64, 1>| a.lt(b).select((a / b) << 3, -b) * 7;
    let sum = AtRunTime(apply(Add, [&a, &b]).term()?);

    let mut rng = Rng::with_seed(1);
    let mut entries = Vec::new();
    for (row, column) in
        (0..LEN as u32).flat_map(|row| (0..LEN as u32).map(move |column| (row, column)))
    {
        if rng.u32(..LEN as u32) < column {
            entries.push((row, column, rng.i64(-9..9)));
        }
    }
    let values: Vec<i64> = (0..LEN).map(|_| rng.i64(-99..99)).collect();
    let listed = |vector: Vector<i64>| vector.read().map(|found| Vec::from_iter(found.entries()));
    for context in [Context::cpu()].into_iter().chain(setting::opencl()) {
        let matrix = Matrix::from_entries(&context, (LEN, LEN), &entries)?;
        let full = Vector::from_values(&context, &values)?;
        let other = full.map(|value| value % 13).to_vector()?;
        for vector in [&full, &full.select(|value| value.gt(20)).to_vector()?] {
            assert_eq!(
                listed(vector.intersect(&other, |_, _| term).to_vector()?)?,
                listed(vector.intersect(&other, closure).to_vector()?)?
            );
            let mut expected = Vector::new(&context, LEN)?;
            expected.vxm(semiring(Plus, closure), vector, &matrix)?;
            let expected = listed(expected)?;
            for direction in [Direction::Push, Direction::Pull] {
                let mut found = Vector::new(&context, LEN)?;
                found.target().direction(direction).vxm(
                    semiring_indexed(sum, |_, _, _| term),
                    vector,
                    &matrix,
                )?;
                assert_eq!(listed(found)?, expected);
            }
        }
        let by_entry = formula
            .with_arguments(&[RuntimeExpr::argument(2, I64), RuntimeExpr::argument(1, U32)])?
            .term::<i64>()?;
        let expected = matrix.map_indexed(|_, column, a| {
            let b = column.cast::<i64>();
            a.lt(b).select((a / b) << 3, -b) * 7
        })?;
        assert_eq!(matrix.map_indexed(|_, _, _| by_entry)?.entries()?, expected.entries()?);
    }
    Ok(())
}

#[test]
fn batches_span_rows_of_any_length() -> Outcome {
    // The first column is long enough for threads to share, and the others get ever shorter.
    const SIZE: u32 = 40_000;

    let [a, b] = [0, 1].map(|index| RuntimeExpr::argument(index, I64));
    let term = apply(Add, [&a, &apply(Multiply, [&b, &b])]).term::<i64>()?;
    let closure = |a: Var<i64, 0>, b: Var<i64, 1>| a + b * b;
    let sum = AtRunTime(apply(Add, [&a, &b]).term()?);
    let multiples =
        |column: u32| (0..SIZE).step_by(column as usize + 1).map(move |row| (row, column));
    let mut rng = Rng::with_seed(2);
    let entries: Vec<_> =
        (0..SIZE - 9).flat_map(multiples).map(|(i, j)| (i, j, rng.i64(1..99))).collect();
    let cpu = Context::cpu();
    let size = SIZE as usize;
    let matrix = Matrix::from_entries(&cpu, (size, size), &entries)?;
    let transpose = matrix.transpose()?;
    let full = Vector::indices(&cpu, size)?.map(|i| i.cast::<i64>() % 101).to_vector()?;
    let listed = |vector: Vector<i64>| vector.read().map(|found| Vec::from_iter(found.entries()));
    let empty = || Vector::new(&cpu, size);

    for vector in [&full, &full.select(|value| value.gt(60)).to_vector()?] {
        let [mut expected, mut found] = [empty()?, empty()?];
        expected.vxm(semiring(Plus, closure), vector, &matrix)?;
        let pulled = found.target().direction(Direction::Pull);
        pulled.vxm(semiring(sum, |_, _| term), vector, &matrix)?;
        assert_eq!(listed(found)?, listed(expected)?);

        let [mut expected, mut found] = [empty()?, empty()?];
        expected.fill(3)?;
        found.fill(3)?;
        expected.accumulate(op::plus).mxv(semiring(Plus, closure), &transpose, vector)?;
        found.accumulate(op::plus).mxv(semiring(Plus, |_, _| term), &transpose, vector)?;
        assert_eq!(listed(found)?, listed(expected)?);
    }
    let start = || Vector::from_entries(&cpu, size, &[(0, 0)]);
    let [mut expected, mut found] = [empty()?, empty()?];
    expected.fixpoint(&mut start()?).relax(semiring(Min, closure), &matrix)?;
    found.fixpoint(&mut start()?).relax(semiring(Min, |_, _| term), &matrix)?;
    assert_eq!(listed(found)?, listed(expected)?);
    Ok(())
}

#[test]
fn their_types_and_sizes_are_checked() -> Outcome {
    let [a, b] = [0, 1].map(|index| RuntimeExpr::argument(index, F64));
    assert!(RuntimeExpr::apply(Add, &[a.clone(), a.cast(I64)?]).is_err());
    assert!(RuntimeExpr::apply(Xor, &[a.clone(), b.clone()]).is_err());
    assert!(RuntimeExpr::apply(Negate, &[]).is_err());
    assert!(a.term::<f32>().is_err() && RuntimeExpr::argument(5, Bool).term::<bool>().is_err());
    assert!((0..20).try_fold(a.clone(), |x, _| RuntimeExpr::apply(Add, &[x.clone(), x])).is_err());

    assert_eq!(apply(Choose, [&apply(Less, [&b, &a]), &a, &b]).monoid_kind(), MonoidKind::Max);
    assert_eq!(apply(Subtract, [&a, &b]).monoid_kind(), MonoidKind::Other);
    // Terms of one shape share it, and keep their own constants.
    let ones = Vector::full(&Context::cpu(), 1, 1.0)?;
    let [two, three] = [2.0, 3.0]
        .map(|factor| apply(Multiply, [&a, &RuntimeExpr::constant(factor)]).term::<f64>().unwrap());
    assert_eq!([ones.map(|_| two).reduce(Plus)?, ones.map(|_| three).reduce(Plus)?], [2.0, 3.0]);
    Ok(())
}
