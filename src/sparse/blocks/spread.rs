//! Which process has which rows.

use super::cut::{ends_of_equal_parts, first_to_reach};
use crate::Result;
use crate::processes::{Group, Run, part};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

/// The rows are cut into bands, and each band into a range for each process.
#[derive(Clone, PartialEq)]
pub struct Spread {
    run: Run,
    own: usize,
    processes: usize,
    /// Of each range.
    pub ends: Arc<[usize]>,
}

/// Within a band the earlier rows are the longer, so the processes take its ranges back and forth.
fn owner_of_range(range: usize, processes: usize) -> usize {
    let place = range % processes;
    if (range / processes).is_multiple_of(2) { place } else { processes - 1 - place }
}

/// Where the ranges end among some units of rows, so that each process has about as many entries, and
/// as many rows. The functions give what precedes a unit.
pub fn balanced_ends(
    processes: usize,
    units: usize,
    rows_before: &dyn Fn(usize) -> u64,
    entries_before: &dyn Fn(usize) -> u64,
) -> Vec<usize> {
    // Of the rows that have entries. The first band must have most entries, as it does of a skewed graph.
    const BANDS_END_AT_ONE_IN: [u64; 3] = [16, 4, 1];

    let in_one_band = ends_of_equal_parts(0..units, processes, entries_before);
    let amount = |before: &dyn Fn(usize) -> u64, units: Range<usize>| {
        before(units.end) - before(units.start)
    };
    let half_more_than_even = 3 * rows_before(units) / (2 * processes as u64);
    if (0..processes)
        .all(|process| amount(rows_before, part(&in_one_band, process)) <= half_more_than_even)
    {
        return in_one_band;
    }

    // Hubs come first, so in one band the last process would have nearly all rows, and nearly all the
    // work of a search. So each later band is shared by its rows, and the first evens out the entries.
    let rows_in_use = rows_before(first_to_reach(0..units, entries_before(units), entries_before));
    let bands =
        BANDS_END_AT_ONE_IN.map(|share| first_to_reach(0..units, rows_in_use / share, rows_before));
    let hubs = 0..bands[0];
    let later = bands
        .into_iter()
        .zip(bands[1..].iter().copied().chain([units]))
        .filter(|(start, end)| start < end);
    let mut ends = vec![hubs.end; processes];
    ends.extend(
        later.flat_map(|(start, end)| ends_of_equal_parts(start..end, processes, rows_before)),
    );
    let mut wanted = vec![entries_before(units) / processes as u64; processes];
    for range in processes..ends.len() {
        let wanted = &mut wanted[owner_of_range(range, processes)];
        *wanted = wanted.saturating_sub(amount(entries_before, part(&ends, range)));
    }
    let mut goal = 0;
    for (end, wanted) in ends[..processes - 1].iter_mut().zip(wanted) {
        goal += wanted;
        *end = first_to_reach(hubs.clone(), goal, entries_before);
    }
    ends
}

impl Spread {
    pub fn new(group: &Group, ends: Vec<usize>) -> Self {
        Self { run: group.run, own: group.own, processes: group.count, ends: ends.into() }
    }

    pub fn balanced(group: &Group, rows: usize, entries_before: &dyn Fn(usize) -> u64) -> Self {
        Self::new(group, balanced_ends(group.count, rows, &|row| row as u64, entries_before))
    }

    pub fn group(&self) -> Result<Rc<Group>> {
        self.run.group()
    }

    pub fn owner_of_range(&self, range: usize) -> usize {
        owner_of_range(range, self.processes)
    }

    /// A range in each band.
    fn rows_of(&self, process: usize) -> impl Iterator<Item = Range<usize>> {
        let own = (0..self.ends.len()).filter(move |&range| self.owner_of_range(range) == process);
        own.map(|range| part(&self.ends, range))
    }

    pub fn own_rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.rows_of(self.own)
    }

    /// Tells, without a branch, whether a process has a row.
    pub fn has_row(&self) -> impl Fn(usize, u32) -> bool + Sync + use<> {
        let ranges: Vec<Vec<_>> =
            (0..self.processes).map(|process| self.rows_of(process).collect()).collect();
        move |process, row| {
            ranges[process].iter().fold(false, |has, rows| {
                has | ((row as usize).wrapping_sub(rows.start) < rows.len())
            })
        }
    }

    pub fn range_of(&self, row: usize) -> usize {
        self.ends.partition_point(|&end| end <= row)
    }

    pub fn owner_of(&self, row: usize) -> usize {
        self.owner_of_range(self.range_of(row))
    }
}
