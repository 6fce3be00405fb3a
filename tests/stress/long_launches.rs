//! A device so slow that nearly every launch is cut into parts.

use crate::queries::{check_all, ring_with_chords};
use crate::shim::{behind_shim, fresh, slow_down};
use semira::algebra::{Max, Plus, PlusTimes};
use semira::{Context, Dense, Elementwise, Graph, Matrix, Result, Trees, Vector};
use std::collections::BTreeMap;

fn launches_by_kernel(
    context: &Context,
    work: impl FnOnce() -> Result<()>,
) -> Result<BTreeMap<&'static str, u64>> {
    let ((), times) = context.profile(work)?;
    Ok(times.into_iter().map(|time| (time.kernel, time.launches)).collect())
}

/// The algorithms, the products that none of them makes, and passes over several chunks of indices.
fn check_more(graph: &Graph, context: &Context) -> Result<()> {
    let products = |context: &Context| {
        let weights = graph.weights::<u32>(context)?;
        let square = Matrix::product(PlusTimes, &weights, &weights)?;
        let ones = Dense::full(context, (weights.rows(), 3), 1)?;
        let sums = Dense::product(PlusTimes, &square.map_indexed(|row, _, sum| sum + row)?, &ones)?;
        Result::Ok((square.entries()?, sums.to_values()?))
    };
    assert!(products(context)? == products(&Context::cpu())?);

    let passes = |context: &Context| {
        let indices = Vector::indices(context, 9000)?;
        let mut sevenths = Vector::new(context, 9000)?;
        sevenths.assign(indices.map(|index| index / 7).select(|seventh| seventh.gt(0)))?;
        let mut trees = Trees::new(context, 9000)?;
        trees.join_pairs(&sevenths)?;
        Result::Ok(Vec::from_iter(trees.reduce(Max, &indices)?.read()?.entries()))
    };
    assert_eq!(passes(context)?, passes(&Context::cpu())?);
    assert_eq!(crate::oclgrind::groups(context)?, crate::oclgrind::groups(&Context::cpu())?);
    check_all(graph, context)
}

#[test]
fn cut_launches_give_the_same_answers() {
    behind_shim(&[], |fast| {
        let graph = ring_with_chords(1500, 2500, 0)?;
        let thirds = Vec::from_iter((0..9000).map(|count| count as f32 / 3.0));
        let sum_on =
            |context| Vector::from_values(context, &thirds)?.reduce(Plus).map(f32::to_bits);
        let whole = launches_by_kernel(fast, || check_more(&graph, fast))?;

        // At this rate a launch may make about 500 accesses. A large one has the rate measured.
        slow_down(6);
        let slow = &fresh(fast)?;
        Vector::<u32>::new(slow, 1_100_000)?.fill(1)?;
        let cut = launches_by_kernel(slow, || check_more(&graph, slow))?;
        // The other kernels have too little to do here.
        let large = [
            "add_products",
            "align",
            "begin",
            "compact",
            "count_by_filter",
            "count_by_search",
            "count_layers",
            "end",
            "expand",
            "fill",
            "filter_dots",
            "find_columns",
            "flatten",
            "fold_rows",
            "join_rows",
            "locate",
            "map_entries",
            "multiply_dense",
            "peel",
            "place_in_layers",
            "place_old",
            "probe",
            "probe_rest",
            "pull",
            "push",
            "reduce",
            "scan_shares",
            "scatter",
            "search_dots",
            "split",
            "sum_rows",
            "survey",
            "sweep",
            "test_entries",
            "write",
        ];
        let uncut = Vec::from_iter(large.into_iter().filter(|kernel| cut[kernel] <= whole[kernel]));
        assert!(uncut.is_empty(), "{uncut:?} of {whole:?} and {cut:?}");
        assert_eq!(sum_on(slow)?, sum_on(fast)?);
        Ok(())
    });
}
