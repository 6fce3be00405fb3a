//! Wrong operands give typed errors, and leave the destination as it was.

use crate::setting::{self, Outcome, on_both_back_ends};
use semira::algebra::{MinPlus, Plus, PlusTimes, op};
use semira::{Context, Device, Elementwise, Error, Matrix, Vector, mxm};

on_both_back_ends!(mismatched_shapes_are_refused, bad_entries_are_refused);

macro_rules! assert_fails {
    ($pattern:pat, $($call:expr),+ $(,)?) => {$(
        let outcome = $call.map(drop);
        let is_refused = outcome.as_ref().is_err_and(|e| $crate::setting::is_fair_refusal(e));
        assert!(is_refused || matches!(outcome, Err($pattern)), "{} gave {outcome:?}", stringify!($call));
    )+};
}
pub(crate) use assert_fails;

fn mismatched_shapes_are_refused(context: &Context) -> Outcome {
    let mut two = Vector::from_values(context, &[1u32, 2])?;
    let (mut three, other) = (Vector::<u32>::new(context, 3)?, Vector::<u32>::new(context, 2)?);
    let wide = Matrix::from_entries(context, (2, 3), &[(0, 2, 1u32)])?;
    assert_fails!(
        Error::ShapeMismatch { .. },
        two.assign(&three),
        two.assign(other.union(&three, op::plus)),
        two.masked(three.structure()).replace().fill(0),
        two.accumulate(op::plus).assign_and_report(&other, &mut three),
        two.intersect(&three, op::plus).reduce(Plus),
        two.vxm(PlusTimes, &other, &wide),
        two.mxv(PlusTimes, &wide, &other),
        two.masked(three.structure()).mxv(PlusTimes, &wide, &three),
        three.fixpoint(&mut two).visit(MinPlus, &wide),
        two.fixpoint(&mut Vector::new(context, 2)?).relax(MinPlus, &wide),
        wide.select_by_key(&two, &two, |_, _, _, a, b| a.lt(b)),
        mxm(wide.structure(), PlusTimes, &wide, &wide).reduce(),
        mxm(wide.structure(), PlusTimes, &wide, wide.t()).to_matrix(),
        semira::algorithms::bfs_levels(&wide, &[0], None),
        semira::algorithms::triangles_in(&wide),
    );
    let square = Matrix::<u32>::from_entries(context, (2, 2), &[])?;
    assert_fails!(
        Error::InvalidArgument { .. },
        two.fixpoint(&mut Vector::new(context, 2)?).relax(PlusTimes, &square)
    );
    assert_eq!(two.read()?.entries().collect::<Vec<_>>(), [(0, 1), (1, 2)]);
    Ok(())
}

fn bad_entries_are_refused(context: &Context) -> Outcome {
    assert_fails!(
        Error::IndexOutOfBounds { index: 3, len: 3 },
        Vector::from_entries(context, 3, &[(3, 1)]),
        Vector::<f32>::new(context, 3)?.get(3),
        Matrix::pattern(context, (3, 9), &[(3, 0)]),
        Matrix::pattern(context, (9, 3), &[(0, 3)]),
    );
    assert_fails!(
        Error::InvalidArgument { .. },
        Vector::from_entries(context, 3, &[(1, 1), (0, 1), (1, 2)]),
        Matrix::pattern(context, (3, 3), &[(1, 1), (0, 1), (1, 1)]),
    );
    assert_fails!(
        Error::TooLarge { .. },
        Vector::<bool>::new(context, usize::MAX),
        Matrix::pattern(context, (1 << 40, 1), &[])
    );
    Ok(())
}

#[test]
fn operands_on_two_devices_are_refused() -> Outcome {
    let Some(device) = setting::opencl() else { return Ok(()) };
    let (mut here, there) =
        (Vector::<u32>::new(&Context::cpu(), 1)?, Vector::<u32>::new(&device, 1)?);
    let matrix = Matrix::<u32>::from_entries(&device, (1, 1), &[])?;
    assert_fails!(
        Error::ContextMismatch { .. },
        here.assign(&there),
        here.masked(there.structure()).fill(1),
        here.vxm(PlusTimes, &there, &matrix),
        mxm(matrix.to_context(&Context::cpu())?.structure(), PlusTimes, &matrix, &matrix).reduce(),
    );
    Ok(here.assign(&there.to_context(&Context::cpu())?)?)
}

#[test]
fn a_device_that_is_not_there_is_refused() {
    assert_fails!(Error::NoSuchDevice { .. }, Device::OpenClIndex(semira::devices().len()).open());
    assert_fails!(
        Error::InvalidArgument { .. },
        "cuda".parse::<Device>(),
        "opencl:x".parse::<Device>()
    );
}
