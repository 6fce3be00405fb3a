//! Copying compressed rows, with a few entries added, replaced or left out.

use crate::algebra::Scalar;
use crate::backend::seam::{Backend, Layout, Pattern};
use crate::base::checks::check_len;
use crate::host::memory::zeroed;
use crate::host::rows::HostRows;
use crate::host::tasks::{self, STREAM_TASK, TASK};
use crate::sparse::blocks::HostBlock;
use crate::{Matrix, Result};
use std::ops::Range;

pub struct Change {
    pub row: u32,
    pub column: u32,
    /// The number of the edge that is added here, or none if the entry goes.
    pub addition: Option<usize>,
}

/// Where a change falls among the old entries.
#[derive(Clone, Copy, Default)]
struct Place {
    entry: usize,
    is_taken: bool,
}

/// The changes, with their places and with how far they move the entries that follow.
struct Plan<'a> {
    changes: &'a [Change],
    places: Vec<Place>,
    /// The entries gained before each change, and after the last.
    growth: Vec<isize>,
    old_entries: usize,
}

impl<'a> Plan<'a> {
    fn new(offsets: &[u32], columns: &[u32], changes: &'a [Change]) -> Self {
        let start = |row: usize| offsets[row.min(offsets.len() - 1)] as usize;
        let mut places = vec![Place::default(); changes.len()];
        tasks::for_chunks(&mut places, TASK / 4, &|first, places| {
            for (place, change) in places.iter_mut().zip(&changes[first..]) {
                let row = change.row as usize;
                let found = columns[start(row)..start(row + 1)].binary_search(&change.column);
                let (Ok(slot) | Err(slot)) = found;
                *place = Place { entry: start(row) + slot, is_taken: found.is_ok() };
            }
        });
        let mut growth = vec![0];
        for (change, place) in changes.iter().zip(&places) {
            let gained = isize::from(change.addition.is_some()) - isize::from(place.is_taken);
            growth.push(growth[growth.len() - 1] + gained);
        }
        Self { changes, places, growth, old_entries: columns.len() }
    }

    /// The first change at or after an old entry, and where that entry goes.
    fn at(&self, entry: usize) -> (usize, usize) {
        let change = self.places.partition_point(|place| place.entry < entry);
        (change, entry.min(self.old_entries).wrapping_add_signed(self.growth[change]))
    }

    fn new_entries(&self) -> usize {
        self.at(usize::MAX).1
    }

    /// An array with an element for each new entry.
    fn apply<T: Scalar>(
        &self,
        old: impl Fn(usize) -> T + Sync,
        added: impl Fn(&Change, usize) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut new = zeroed("arcs", self.new_entries())?;
        // Entries may also be added after the last.
        let starts = (0..=self.old_entries).step_by(STREAM_TASK);
        let ends = starts.map(|start| self.at(start + STREAM_TASK).1);
        tasks::for_items(tasks::cut(&mut new, ends), &|task, mut new| {
            let mut next = task * STREAM_TASK;
            let end = next + STREAM_TASK;
            let mut copy_up_to = |next: usize, end: usize, then: Option<T>| {
                let len = end - next + usize::from(then.is_some());
                let run = new.split_off_mut(..len).expect("the plan has counted them");
                run.iter_mut().zip(next..end).for_each(|(element, entry)| *element = old(entry));
                if let Some(element) = then {
                    run[len - 1] = element;
                }
            };
            for number in self.at(next).0..self.at(end).0 {
                let change = &self.changes[number];
                let Place { entry, is_taken } = self.places[number];
                copy_up_to(next, entry, change.addition.map(|edge| added(change, edge)));
                next = entry + usize::from(is_taken);
            }
            copy_up_to(next, end.min(self.old_entries), None);
        });
        Ok(new)
    }
}

/// A graph's matrix with `rows` rows, after the changes, which ascend. Unless it is a pattern, `added`
/// has the weights of the added edges, or none if all weigh one.
pub fn spliced<W: Scalar>(
    old: &Matrix<W>,
    rows: usize,
    changes: &[Change],
    added: Option<&[W]>,
    symmetric: bool,
) -> Result<Matrix<W>> {
    let layout = Layout::of(added.is_some(), symmetric);
    let Some(cut) = old.cut()? else {
        return spliced_block(
            old.data()?.rows().on_host(),
            rows,
            changes,
            added,
            symmetric,
            layout,
        );
    };
    let mut cut = cut.clone();
    cut.ranges.last_mut().expect("a cut has a block").end = rows;
    let block = |(block, own): (HostBlock<W>, &Range<usize>)| {
        let before = |row| changes.partition_point(|change| (change.row as usize) < row);
        let layout = layout.of_a_part();
        spliced_block(
            block.matrix,
            rows,
            &changes[before(own.start)..before(own.end)],
            added,
            false,
            layout,
        )
    };
    let blocks = old.host_blocks().zip(&cut.ranges).map(block).collect::<Result<_>>()?;
    Matrix::assembled(cut, blocks, symmetric, layout)
}

fn spliced_block<W: Scalar>(
    old: HostRows<W>,
    rows: usize,
    changes: &[Change],
    added: Option<&[W]>,
    symmetric: bool,
    layout: Layout,
) -> Result<Matrix<W>> {
    let (old_offsets, old_columns) = old.structure();
    let plan = Plan::new(old_offsets, old_columns, changes);
    let entries = plan.new_entries();
    check_len("arcs", entries)?;

    let mut offsets = zeroed::<u32>("vertices", rows + 1)?;
    tasks::for_chunks(&mut offsets, STREAM_TASK, &|first, offsets| {
        let mut before = changes.partition_point(|change| (change.row as usize) < first);
        for (offset, row) in offsets.iter_mut().zip(first..) {
            while changes.get(before).is_some_and(|change| (change.row as usize) < row) {
                before += 1;
            }
            let old = old_offsets[row.min(old_offsets.len() - 1)] as usize;
            *offset = old.wrapping_add_signed(plan.growth[before]) as u32;
        }
    });
    let columns = plan.apply(|entry| old_columns[entry], |change, _| change.column)?;
    let values = match added {
        Some(added) => plan.apply(
            |entry| old.value(entry),
            |_, edge| added.get(edge).copied().unwrap_or(W::ONE),
        )?,
        None => vec![W::ONE],
    };
    let arrays = (offsets.into(), columns.into());
    let pattern = Pattern::new(&Backend::HOST, (rows, rows), entries, arrays, symmetric);
    Matrix::on(&pattern, values.into(), layout)
}
