//! The rounds of a visit, on one thread and on any semiring, while they are too small to share.
//!
//! The rounds share their scratch, and write straight into the result. If all the products of a
//! round are the same, [`reaching`] only finds the new indices. Otherwise [`folding`] sums them.

mod folding;
mod reaching;
mod state;

use super::Cpu;
use super::vectors::{insert_each, list_new_indices};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{Fold, MonoidKind, Scalar};
use crate::backend::seam::VectorData;
use crate::backend::seam::operations::{Round, Storage, Visit};
use crate::base::processor::accelerated;
use crate::host::memory::HostArray;
use crate::host::rows::stays_in_cache;
use crate::host::tasks;
use state::{FITS_THE_CACHE, SLACK, State};

/// A result with fewer entries keeps its list, which spares it a pass over the bitmap when it is
/// read and when it is cleared.
const INDICES_PER_LISTED_ENTRY: usize = 256;

pub fn visit<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, A: Scalar>(
    out: &mut VectorData<T>,
    frontier: &mut VectorData<T>,
    Visit { ring, matrix }: &Visit<C, M, A>,
    goes_on: &mut dyn FnMut(Round) -> bool,
) -> Result<()> {
    let pattern = matrix.pattern;
    let most = most_entries_in_a_small_round(pattern.rows).min(pattern.entries);
    let seeds = frontier.support.list.host();
    if frontier.support.listed().is_none() || seeds.is_empty() || seeds.len() > most {
        return Ok(());
    }
    let mut scratch = HostArray::unspecified("vector entries", 3 * (most + SLACK))?;
    let (rows, rest) = scratch.split_at_mut(most + SLACK);
    let (columns, long_rows) = rest.split_at_mut(most + SLACK);
    rows[..seeds.len()].copy_from_slice(seeds);
    let listed = out.support.listed();
    out.support.keep_only_bitmap();
    assert!(out.support.len == pattern.columns);
    let mut state = State {
        offsets: pattern.offsets.host(),
        indices: pattern.indices.host(),
        values: out.values.host_mut(),
        seen: out.support.bits.host_mut(),
        rows,
        count: seeds.len(),
        columns,
        long_rows,
        has_advanced: false,
        reached: listed.map(|_| Vec::new()),
        most_listed: pattern.rows / INDICES_PER_LISTED_ENTRY,
    };
    let goes_on = &mut |round: Round| round.entries <= most && goes_on(round);
    let prefetches = !stays_in_cache(state.offsets);

    // Equal values give equal products if nothing else is read, and these monoids leave them so.
    let keeps_values_equal = const {
        M::READS <= 1 && (Fold::<C>::PICKS_THE_BETTER || matches!(Fold::<C>::KIND, MonoidKind::Any))
    };
    let first = state.values[seeds[0] as usize];
    let is_first = |&row: &u32| state.values[row as usize].to_word() == first.to_word();
    if keeps_values_equal && seeds.iter().all(is_first) {
        let next = |value: T| {
            ring.add.combine.apply(ring.add.identity, ring.product(|| value, || A::ZERO, 0))
        };
        match prefetches {
            true => accelerated(
                #[inline(always)]
                || reaching::run::<T, true>(&mut state, first, next, goes_on),
            ),
            false => accelerated(
                #[inline(always)]
                || reaching::run::<T, false>(&mut state, first, next, goes_on),
            ),
        }
    } else {
        let mut products = HostArray::unspecified("vector entries", most + SLACK)?;
        accelerated(
            #[inline(always)]
            || folding::run(&mut state, &mut products, ring, matrix.on_host(), prefetches, goes_on),
        );
    }

    if state.has_advanced {
        let entries = state.frontier().iter().map(|&row| (row, state.values[row as usize]));
        frontier.support.reset_by(false, |support| Cpu.reset(support, false))?;
        frontier.write_as(frontier.support.form_for(state.count), |frontier| {
            insert_each(frontier, entries);
            Ok(())
        })?;
    }
    let (Some(listed), Some(reached)) = (listed, state.reached) else { return Ok(()) };
    out.write_as(out.support.form_for(listed + reached.len()), |out| {
        list_new_indices(&mut out.support, reached.into_iter());
        Ok(())
    })
}

/// A larger round is worth sharing among the threads, or keeping as a bitmap, whose indices come
/// in order. That order matters less while the vectors fit the cache.
fn most_entries_in_a_small_round(rows: usize) -> usize {
    const FOR_ONE_THREAD_IN_THE_CACHE: usize = 1 << 21;
    const FOR_ONE_THREAD: usize = 1 << 18;
    // Two tasks' worth, below which no number of threads helps.
    const FOR_ANY_THREADS: usize = 1 << 15;

    let for_one = if rows < FITS_THE_CACHE { FOR_ONE_THREAD_IN_THE_CACHE } else { FOR_ONE_THREAD };
    (for_one / tasks::threads()).max(FOR_ANY_THREADS)
}
