//! Peeling: an index fires once its count has fallen to a threshold.

use super::vectors::{SharedVector, list_new_indices, present_indices};
use crate::Result;
use crate::backend::seam::operations::Peeling;
use crate::backend::seam::{Form, VectorData};
use crate::base::cancellation::Watch;
use crate::host::bits::{self, bit, is_set, list_ones, ones};
use crate::host::rows::{prefetch_ahead, span};
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};

/// Threads lower counts with atomics, which take several times as long as one thread's writes.
const FEWEST_THREADS_TO_SHARE: usize = 8;
const FEWEST_ENTRIES_TO_SHARE: usize = TASK;
const ROWS_PER_TASK: usize = TASK / 8;
const ROWS_BETWEEN_LOOKS_AT_CANCELLATION: usize = 1 << 16;

pub fn peel(
    out: &mut VectorData<u32>,
    counts: &mut VectorData<u32>,
    &Peeling { pattern, threshold, first_label, label_step }: &Peeling,
) -> Result<()> {
    let offsets = &pattern.offsets.host()[..];
    let indices = &pattern.indices.host()[..];
    let was_listed = counts.support.listed().is_some();
    let mut left = match counts.support.known_count() {
        Some(count) => count,
        None => bits::count(counts.support.bits.host()),
    };
    let mut fired = at_most(counts, threshold);
    counts.support.keep_only_bitmap();

    let may_share = tasks::threads() >= FEWEST_THREADS_TO_SHARE;
    let watch = Watch::current();
    let mut next = Vec::new();
    let mut label = first_label;
    let mut next_look = left;
    while !fired.is_empty() {
        let entries = if may_share && fired.len() > ROWS_PER_TASK {
            move_over_together(out, counts, &fired, label, offsets)
        } else {
            move_over(out, counts, &fired, label);
            if may_share { entries_in(&fired, offsets) } else { 0 }
        };
        left -= fired.len();
        if left == 0 {
            break;
        }
        if left < next_look {
            watch.check()?;
            next_look = left.saturating_sub(ROWS_BETWEEN_LOOKS_AT_CANCELLATION);
        }
        if entries >= FEWEST_ENTRIES_TO_SHARE {
            next = lower_together(counts, (&fired, entries), (offsets, indices), threshold);
        } else {
            lower_alone(counts, &fired, (offsets, indices), threshold, &mut next);
        }
        std::mem::swap(&mut fired, &mut next);
        label = label.saturating_add(label_step);
    }
    list_if_few(counts, left, was_listed)
}

/// The indices whose count is at most the threshold.
fn at_most(counts: &VectorData<u32>, threshold: u32) -> Vec<u32> {
    let values = &counts.values.host()[..];
    if counts.support.listed().is_some() {
        let listed = counts.support.list.host().iter().copied();
        return listed.filter(|&index| values[index as usize] <= threshold).collect();
    }
    let bits = counts.support.bits.host();
    let parts = tasks::map_ranges(bits.len(), 4 * WORDS_PER_TASK, &|words| {
        let mut found = Vec::new();
        for word in words {
            let low = |index: usize| if values[index] <= threshold { bit(index) } else { 0 };
            list_ones(&mut found, word, ones(word, bits[word]).map(low).sum());
        }
        found
    });
    parts.concat()
}

#[inline(always)]
fn move_over(out: &mut VectorData<u32>, counts: &mut VectorData<u32>, fired: &[u32], label: u32) {
    let labels = &mut out.values.host_mut()[..];
    let labelled = &mut out.support.bits.host_mut()[..];
    let counted = &mut counts.support.bits.host_mut()[..];
    for index in fired.iter().map(|&index| index as usize) {
        labels[index] = label;
        labelled[index / 32] |= bit(index);
        counted[index / 32] &= !bit(index);
    }
}

fn entries_in(rows: &[u32], offsets: &[u32]) -> usize {
    rows.iter().map(|&row| span(offsets, row as usize).len()).sum()
}

/// Returns the entries in the rows that fired.
fn move_over_together(
    out: &mut VectorData<u32>,
    counts: &mut VectorData<u32>,
    fired: &[u32],
    label: u32,
    offsets: &[u32],
) -> usize {
    let out = SharedVector::new(out);
    let counts = SharedVector::new(counts);
    let entries = tasks::map_ranges(fired.len(), ROWS_PER_TASK, &|part| {
        for same_word in fired[part.clone()].chunk_by(|a, b| a / 32 == b / 32) {
            let word = same_word[0] as usize / 32;
            let moved: u32 = same_word.iter().map(|&index| bit(index as usize)).sum();
            same_word.iter().for_each(|&index| out.values.set(index as usize, label));
            out.bits.update(word, |bits| bits | moved);
            counts.bits.update(word, |bits| bits & !moved);
        }
        entries_in(&fired[part], offsets)
    });
    entries.into_iter().sum()
}

/// Lowers absent counts too, which mean nothing, since a test of each would be mispredicted.
#[inline(always)]
fn lower_alone(
    counts: &mut VectorData<u32>,
    fired: &[u32],
    (offsets, indices): (&[u32], &[u32]),
    threshold: u32,
    next: &mut Vec<u32>,
) {
    let values = &mut counts.values.host_mut()[..];
    let bits = &counts.support.bits.host()[..];
    next.clear();
    for (slot, &row) in fired.iter().enumerate() {
        prefetch_ahead(fired, slot, offsets, indices);
        for &column in &indices[span(offsets, row as usize)] {
            let count = &mut values[column as usize];
            *count = count.wrapping_sub(1);
            if *count == threshold && is_set(bits, column as usize) {
                next.push(column);
            }
        }
    }
}

fn lower_together(
    counts: &mut VectorData<u32>,
    fired: (&[u32], usize),
    (offsets, indices): (&[u32], &[u32]),
    threshold: u32,
) -> Vec<u32> {
    let counts = SharedVector::new(counts);
    let lower = |count: u32| if count > threshold { count - 1 } else { count };
    let parts = tasks::spread(fired, (offsets, indices), Vec::new, |next, _, span| {
        for &column in indices[span].iter().filter(|&&column| counts.bits.has_bit(column as usize))
        {
            if counts.values.update(column as usize, lower).is_some_and(|old| old - 1 == threshold)
            {
                next.push(column);
            }
        }
    });
    parts.concat()
}

/// With a list, the next peel and whatever comes between take time that follows the counts left.
fn list_if_few(counts: &mut VectorData<u32>, left: usize, was_listed: bool) -> Result<()> {
    let form = counts.support.form_for(left);
    if form == Form::Bitmap {
        counts.support.learn_count(left);
        return Ok(());
    }
    let mut indices = std::mem::take(counts.support.list.host_mut());
    if was_listed {
        indices.retain(|&index| is_set(counts.support.bits.host(), index as usize));
    } else {
        indices = present_indices(&counts.support).into_owned();
    }
    counts.write_as(form, |counts| {
        list_new_indices(&mut counts.support, indices.into_iter());
        Ok(())
    })
}
