//! A device so slow that nearly every launch is cut into parts.

use crate::queries::{check_all, ring_with_chords};
use crate::shim::behind_shim;
use semira::algebra::Plus;
use semira::{Context, Elementwise, Result, Vector};
use std::collections::BTreeMap;

fn launches_by_kernel(
    context: &Context,
    work: impl FnOnce() -> Result<()>,
) -> Result<BTreeMap<&'static str, u64>> {
    let ((), times) = context.profile(work)?;
    Ok(times.into_iter().map(|time| (time.kernel, time.launches)).collect())
}

#[test]
fn cut_launches_give_the_same_answers() {
    // At this rate, a launch may make about 500 accesses.
    behind_shim(&[("SHIM_TRIAL_SECONDS", "100")], |context| {
        let graph = ring_with_chords(1500, 2500, 0)?;
        let thirds =
            Vector::from_values(context, &Vec::from_iter((0..9000).map(|k| k as f32 / 3.0)))?;
        let sum = thirds.reduce(Plus)?;
        let whole = launches_by_kernel(context, || check_all(&graph, context))?;
        assert!(!whole.contains_key("scatter_at_random"));

        // Only a large launch has the rate measured.
        Vector::<u32>::new(context, 1_100_000)?.fill(1)?;
        graph.unload(context);
        let cut = launches_by_kernel(context, || check_all(&graph, context))?;
        let uncut =
            Vec::from_iter(whole.keys().copied().filter(|kernel| cut[kernel] <= whole[kernel]));
        // These take a tile, or a word of a bitmap, as one access.
        assert_eq!(uncut, ["count_bits", "cut_tiles", "insert", "join_tiles"]);
        assert_eq!(thirds.reduce(Plus)?.to_bits(), sum.to_bits());
        Ok(())
    });
}
