//! Which process has which rows.

use super::cut::ends_of_equal_parts;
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

/// Where the ranges end among some units of rows, so that each process has about as many rows, and
/// as many entries. The functions give what precedes a unit.
pub fn balanced_ends(
    processes: usize,
    units: usize,
    rows_before: &dyn Fn(usize) -> u64,
    entries_before: &dyn Fn(usize) -> u64,
) -> Vec<usize> {
    // A graph's hubs come first, so with one band the last process would have nearly all rows, and
    // nearly all the work of a search. Degrees differ far less within bands that end at these shares.
    const BANDS_END_AT_ONE_IN: [usize; 4] = [64, 8, 2, 1];

    // A row counts as an entry, since each product looks at it.
    let load_before = |unit| entries_before(unit) + rows_before(unit);
    let in_one_band = ends_of_equal_parts(0..units, processes, &load_before);
    let rows_in = |process| {
        let units = part(&in_one_band, process);
        rows_before(units.end) - rows_before(units.start)
    };
    let half_more_than_even = 3 * rows_before(units) / (2 * processes as u64);
    if (0..processes).all(|process| rows_in(process) <= half_more_than_even) {
        return in_one_band;
    }
    let bands =
        BANDS_END_AT_ONE_IN.map(|parts| ends_of_equal_parts(0..units, parts, rows_before)[0]);
    (0..bands.len())
        .flat_map(|band| ends_of_equal_parts(part(&bands, band), processes, &load_before))
        .collect()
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

    /// Within a band the later ranges have more rows, so the processes take them back and forth.
    pub fn owner_of_range(&self, range: usize) -> usize {
        let place = range % self.processes;
        if (range / self.processes).is_multiple_of(2) { place } else { self.processes - 1 - place }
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

    pub fn owner_of(&self, row: usize) -> usize {
        self.owner_of_range(self.ends.partition_point(|&end| end <= row))
    }
}
