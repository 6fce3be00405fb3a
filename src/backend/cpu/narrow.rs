//! Numbering the rounds of a visit on one thread, while they are too small to share.
//!
//! One queue holds every frontier in turn, so a round neither allocates nor forks.

use super::Cpu;
use super::bits::{bit, is_set};
use super::memory::{HostArray, prefetch};
use super::quads::{Padded, QUAD};
use super::rows::span;
use super::storage::insert_each;
use crate::Result;
use crate::backend::matrix::Pattern;
use crate::backend::vector::{Form, VectorData};

/// Candidates gather until there are this many, and at most as many again.
const BATCH: usize = 512;
const AHEAD: usize = 24;

impl Cpu {
    /// The entries in a round that are worth sharing among the threads.
    pub fn entries_worth_sharing(&self) -> usize {
        match rayon::current_num_threads() {
            1 => usize::MAX,
            threads => (1 << 19) / threads.min(16),
        }
    }

    /// Advances a listed `frontier`, which `out` holds already, and puts each new one into `out`.
    /// Before each round, `next_number` is told the frontier's rows and entries. It returns the
    /// number for what that round finds, or `None` to stop.
    pub fn number_rounds(
        &self,
        out: &mut VectorData<u32>,
        frontier: &mut VectorData<u32>,
        pattern: &Pattern,
        next_number: &mut dyn FnMut(usize, usize) -> Option<u32>,
    ) -> Result<()> {
        let (offsets, indices) = (&pattern.offsets.host()[..], &pattern.indices.host()[..]);
        let entries_in =
            |rows: &[u32]| rows.iter().map(|&row| span(offsets, row as usize).len()).sum();
        let seeds = frontier.support.list.host();
        let Some(mut number) = next_number(seeds.len(), entries_in(seeds)) else { return Ok(()) };

        let mut slots = HostArray::unspecified("vector entries", pattern.rows + 3 * BATCH)?;
        slots[..seeds.len()].copy_from_slice(seeds);
        out.support.change_to(Form::Bitmap);
        let (numbers, seen) =
            (&mut out.values.host_mut()[..], &mut out.support.bits.host_mut()[..]);
        let mut queue =
            Queue { slots: &mut slots, seen, padded: &Padded::new(indices), tail: seeds.len() };
        let mut round = 0..queue.tail;
        loop {
            queue.push_neighbours(round.clone(), offsets, indices);
            round = round.end..queue.tail;
            let mut entries = 0;
            for slot in round.clone() {
                let (row, later) = (queue.slots[slot], queue.slots[slot + AHEAD] as usize);
                prefetch(offsets.as_ptr(), later);
                prefetch(numbers.as_ptr(), later);
                numbers[row as usize] = number;
                let span = span(offsets, row as usize);
                prefetch(indices.as_ptr(), span.start);
                entries += span.len();
            }
            let Some(next) = next_number(round.len(), entries) else { break };
            number = next;
        }
        frontier.support.reset(false)?;
        frontier.support.change_to(frontier.support.form_for(round.len()));
        insert_each(frontier, slots[round].iter().map(|&row| (row, 1)));
        Ok(())
    }
}

struct Queue<'a> {
    slots: &'a mut [u32],
    seen: &'a mut [u32],
    padded: &'a Padded<'a, u32>,
    /// The slots from here on are scratch.
    tail: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn push_neighbours(&mut self, round: std::ops::Range<usize>, offsets: &[u32], indices: &[u32]) {
        let (mut end, padded) = (self.tail, self.padded);
        for slot in round {
            let span = span(offsets, self.slots[slot] as usize);
            if span.len() <= 2 * QUAD {
                self.slots[end..end + 2 * QUAD]
                    .copy_from_slice(padded.from::<{ 2 * QUAD }>(span.start));
                end += span.len();
            } else {
                for piece in indices[span].chunks(BATCH) {
                    end = self.settle_if_due(end);
                    for &column in piece {
                        self.slots[end] = column;
                        end += usize::from(!is_set(self.seen, column as usize));
                    }
                }
            }
            end = self.settle_if_due(end);
        }
        self.settle(end);
    }

    #[inline(always)]
    fn settle_if_due(&mut self, end: usize) -> usize {
        if end - self.tail >= BATCH { self.settle(end) } else { end }
    }

    /// Admits the candidates up to `end` that are new, and returns the new tail.
    fn settle(&mut self, end: usize) -> usize {
        let (slots, seen, mut tail) = (&mut self.slots[..end], &mut *self.seen, self.tail);
        for slot in tail..end {
            let index = slots[slot] as usize;
            let word = seen[index / 32];
            seen[index / 32] = word | bit(index);
            slots[tail] = index as u32;
            tail += usize::from(word & bit(index) == 0);
        }
        self.tail = tail;
        tail
    }
}
