//! Relaxation, best values first.

mod blocks;
mod buckets;
mod few;
mod lane;
mod schedule;

pub use few::relax_a_few;

use super::vectors::{SharedVector, present_indices};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::Relaxation;
use crate::backend::seam::{Support, VectorData};
use crate::base::processor::accelerated;
use crate::host::bits::{bit, ones, within};
use crate::host::tasks::{self, STREAM_TASK};
use blocks::{BlockRows, ByBlock};
use buckets::Waiting;
use lane::{Follow, Follower};
use schedule::Schedule;

/// With at most this many entries in the mean row, a matrix is taken to be like a road network,
/// whose neighbouring rows share columns.
const SHORT_ROW: usize = 8;

/// The blocks differ only in their matrices, whose rows ascend. A whole matrix is one.
pub fn relax<T: Scalar, A: Scalar>(
    out: &mut VectorData<T>,
    pending: &mut Support,
    blocks: &[Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>],
) -> Result<()> {
    let relaxation = &blocks[0];
    let identity = relaxation.ring.add.identity;
    fill_absent(out, identity);
    let closed = relaxation.closed.map(present_indices).unwrap_or_default();
    let fill_closed = |out: &mut VectorData<T>, value| {
        let values = &mut out.values.host_mut()[..];
        closed.iter().for_each(|&index| values[index as usize] = value);
    };
    fill_closed(out, relaxation.unbeatable());
    let waiting = |&row: &u32| Waiting { row, value: out.values.host()[row as usize] };
    let seeds: Vec<_> = present_indices(pending).iter().map(waiting).collect();
    let words = pending.bits.host_mut();
    words.fill(0);

    let len = out.support.len;
    let entries: usize = blocks.iter().map(|block| block.matrix.pattern.entries).sum();
    let shared = SharedVector::new(out);
    let rows = &BlockRows::of(blocks.iter().map(|block| block.matrix.pattern));
    let follower = |relaxation| Follower::new(shared, relaxation, rows);
    let followers: Vec<_> = blocks.iter().map(follower).collect();
    let by_block =
        ByBlock { rows, followers: followers.iter().map(|one| one as &dyn Follow<T>).collect() };
    let follow = if let [whole] = by_block.followers[..] { whole } else { &by_block };
    let mut schedule = Schedule::new(follow, &seeds, relaxation.descending);
    match relaxation.max_rounds {
        None => schedule.run_to_the_end(entries <= SHORT_ROW * (len + 1))?,
        Some(rounds) => {
            let remaining = schedule.run_rounds(rounds)?.into_iter().map(|w| w.row as usize);
            remaining.for_each(|row| words[row / 32] |= bit(row));
        }
    }
    if schedule.has_shared() {
        fill_closed(out, identity);
        mark_present(out, identity);
    }
    Ok(())
}

fn fill_absent<T: Scalar>(out: &mut VectorData<T>, identity: T) {
    let present = &out.support.bits.host()[..];
    tasks::for_chunks(out.values.host_mut(), 4 * STREAM_TASK, &|start, chunk| {
        let (whole, last) = chunk.as_chunks_mut::<32>();
        let present = &present[start / 32..];
        let fill = |values: &mut [T], bits: u32| {
            ones(0, !bits & within(0, values.len())).for_each(|k| values[k] = identity);
        };
        present.get(whole.len()).filter(|_| !last.is_empty()).inspect(|&&bits| fill(last, bits));
        accelerated(
            #[inline(always)]
            move || {
                for (values, &bits) in whole.iter_mut().zip(present) {
                    if bits == 0 { *values = [identity; 32] } else { fill(values, bits) }
                }
            },
        );
    });
}

/// Reading presence off the values at the end spares each shared improvement an atomic.
fn mark_present<T: Scalar>(out: &mut VectorData<T>, identity: T) {
    #[inline(always)]
    fn marks<T: Scalar>(values: &[T], identity: T) -> u32 {
        (0..).zip(values).map(|(k, &value)| if value == identity { 0 } else { bit(k) }).sum()
    }
    let (whole, last) = out.values.host().as_chunks::<32>();
    let (words, last_word) = out.support.bits.host_mut().split_at_mut(whole.len());
    tasks::for_chunks(words, 4 * STREAM_TASK / 32, &|start, words| {
        words
            .iter_mut()
            .zip(&whole[start..])
            .for_each(|(word, values)| *word |= marks(values, identity));
    });
    last_word.iter_mut().for_each(|word| *word |= marks(last, identity));
}
