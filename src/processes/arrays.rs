//! Sending arrays among the processes. Each call is made by all of them.

use super::Group;
use crate::Result;
use crate::host::memory::zeroed;
use crate::host::tasks::{self, STREAM_TASK};
use bytemuck::{NoUninit, Zeroable, cast_slice};
use std::any::type_name;
use std::borrow::Cow;
use std::ops::Range;

/// What travels as its bytes.
pub trait Plain: NoUninit + Zeroable + Send + Sync {}

impl<T: NoUninit + Zeroable + Send + Sync> Plain for T {}

impl Group {
    /// A process that could not make room has failed by now, so the meeting comes last.
    fn exchange<T: Plain>(
        &self,
        step: &'static str,
        sent: impl IntoIterator<Item = (usize, impl AsRef<[T]>)>,
        received: Vec<(usize, &mut [T])>,
    ) -> Result<()> {
        fn as_bytes<T: Plain>((from, room): (usize, &mut [T])) -> (usize, &mut [u8]) {
            let len = size_of_val(room);
            // SAFETY: the type has no padding, and gets only the bytes of other values of itself,
            // since the processes have agreed on it and on each length.
            (from, unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast(), len) })
        }
        let sent: Vec<_> = sent.into_iter().collect();
        let sent = sent.iter().map(|(to, values)| (*to, cast_slice(values.as_ref()))).collect();
        self.meet((step, type_name::<T>()), 0)?;
        self.transfer(sent, received.into_iter().map(as_bytes).collect());
        Ok(())
    }

    /// Every process's array.
    pub fn gather<T: Plain>(&self, step: &'static str, own: Vec<T>) -> Result<Vec<Vec<T>>> {
        let mut lengths = self.meet(step, own.len() as u64)?;
        lengths[self.own] = 0;
        let room = |len| zeroed("values from another process", len as usize);
        let mut all = lengths.into_iter().map(room).collect::<Result<Vec<Vec<T>>>>()?;
        let rooms = all.iter_mut().map(Vec::as_mut_slice).enumerate().collect();
        self.exchange(step, self.others().map(|to| (to, &own)), rooms)?;
        all[self.own] = own;
        Ok(all)
    }

    /// The array of one process. The others' do not matter.
    pub fn broadcast<'a, T: Plain>(
        &self,
        step: &'static str,
        from: usize,
        own: &'a [T],
    ) -> Result<Cow<'a, [T]>> {
        let len = self.meet((step, from), own.len() as u64)?[from];
        if from == self.own {
            self.exchange(step, self.others().map(|to| (to, own)), Vec::new())?;
            return Ok(own.into());
        }
        let mut received = zeroed("values from another process", len as usize)?;
        self.exchange(step, None::<(usize, &[T])>, vec![(from, &mut received)])?;
        Ok(received.into())
    }

    /// The text of the first process that has one.
    pub fn first_text(&self, step: &'static str, own: Option<&str>) -> Result<Option<String>> {
        let has_one = self.meet(step, own.is_some().into())?;
        let Some(from) = has_one.iter().position(|&has| has != 0) else { return Ok(None) };
        let bytes = self.broadcast(step, from, own.unwrap_or_default().as_bytes())?;
        Ok(Some(String::from_utf8_lossy(&bytes).into()))
    }

    /// Each process has its own parts of an array right, and gets the others.
    pub fn complete<T: Plain>(
        &self,
        step: &'static str,
        array: &mut [T],
        ends: &[usize],
        owner_of: &dyn Fn(usize) -> usize,
    ) -> Result<()> {
        self.check_same("shares of an array", ends)?;
        let parts = (0..).map(owner_of).zip(tasks::cut(array, ends.iter().copied()));
        let (own, theirs): (Vec<_>, _) = parts.partition(|&(process, _)| process == self.own);
        let sent = own.iter().flat_map(|(_, part)| self.others().map(move |to| (to, &**part)));
        self.exchange(step, sent, theirs)
    }

    /// Combines the arrays of all, element by element, in an order that must not matter. Only one
    /// other's is held at a time.
    pub fn combine<T: Plain>(
        &self,
        step: &'static str,
        own: &mut [T],
        operator: impl Fn(T, T) -> T + Sync,
    ) -> Result<()> {
        self.check_same("lengths of an array", &own.len())?;
        // Each process combines one part.
        let ends: Vec<_> =
            (1..=self.count).map(|process| own.len() * process / self.count).collect();
        let mut theirs = zeroed("values from another process", part(&ends, self.own).len())?;
        for (to, from) in self.partners().skip(1) {
            self.exchange(step, [(to, &own[part(&ends, to)])], vec![(from, &mut theirs)])?;
            tasks::for_chunks(&mut own[part(&ends, self.own)], STREAM_TASK, &|start, chunk| {
                chunk.iter_mut().zip(&theirs[start..]).for_each(|(a, &b)| *a = operator(*a, b));
            });
        }
        self.complete(step, own, &ends, &|part| part)
    }

    /// Whom to send to and whom to receive from, in rounds in which each does both once.
    fn partners(&self) -> impl Iterator<Item = (usize, usize)> {
        let Self { own, count, .. } = *self;
        (0..count).map(move |round| ((own + round) % count, (own + count - round) % count))
    }

    /// Sends each item to the processes that want it, by its place. A process gets the first one's
    /// items, then the second's, and so on, each in their order.
    pub fn deal<T: Plain>(
        &self,
        step: &'static str,
        items: &[T],
        is_wanted_by: &(impl Fn(usize, usize) -> bool + Sync),
    ) -> Result<Vec<T>> {
        let wanted = |to: usize, part: Range<usize>| part.filter(move |&at| is_wanted_by(to, at));
        let task_ends = |to| {
            let count = |part| wanted(to, part).count();
            running_totals(tasks::map_ranges(items.len(), STREAM_TASK, &count))
        };
        let task_ends: Vec<_> = (0..self.count).map(task_ends).collect();
        let total = |ends: &[usize]| ends.last().copied().unwrap_or(0);
        let counts = self.gather(step, task_ends.iter().map(|ends| total(ends)).collect())?;
        let ends = running_totals(counts.iter().map(|from| from[self.own]).collect());

        let pick = |to: usize, room: &mut [T]| {
            tasks::for_items(tasks::cut(room, task_ends[to].iter().copied()), &|task, room| {
                let picked = wanted(to, task * STREAM_TASK..items.len());
                room.iter_mut().zip(picked).for_each(|(place, at)| *place = items[at]);
            })
        };
        let mut received = zeroed("edges", total(&ends))?;
        pick(self.own, &mut received[part(&ends, self.own)]);
        for (to, from) in self.partners().skip(1) {
            let mut sent = zeroed("edges", total(&task_ends[to]))?;
            pick(to, &mut sent);
            self.exchange(step, [(to, &sent)], vec![(from, &mut received[part(&ends, from)])])?;
        }
        Ok(received)
    }
}

fn running_totals(mut counts: Vec<usize>) -> Vec<usize> {
    for at in 1..counts.len() {
        counts[at] += counts[at - 1];
    }
    counts
}

/// One of the consecutive parts that stop at `ends`.
pub fn part(ends: &[usize], number: usize) -> Range<usize> {
    number.checked_sub(1).map_or(0, |before| ends[before])..ends[number]
}
