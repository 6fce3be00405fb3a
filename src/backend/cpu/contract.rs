//! Merging the rows and the columns that have the same label.

use super::tally::Tally;
use crate::Result;
use crate::backend::seam::Store;
use crate::backend::seam::operations::{Compacted, NO_LABEL};
use crate::host::memory::{HostArray, zeroed};
use crate::host::rows::{HostRows, accumulate_in_place, prefetch_ahead, span};
use crate::host::scatter::{self, Arcs};
use crate::host::shared::Shared;
use crate::host::tasks::{self, Spares};
use std::ops::Range;

/// An arc from each label to each of its rows.
struct Memberships<'a>(&'a [u32]);

impl Arcs<bool> for Memberships<'_> {
    fn origins(&self) -> usize {
        self.0.len()
    }

    /// No thread owns `NO_LABEL`, so its arcs are dropped.
    #[inline(always)]
    fn for_each(&self, origins: Range<usize>, mut visit: impl FnMut(u32, u32, bool)) {
        origins.for_each(|row| visit(self.0[row], row as u32, true));
    }
}

/// Where each label's rows start, and the rows.
fn members_of(labels: &[u32], count: usize) -> Result<(Vec<u32>, Vec<u32>)> {
    let mut starts = zeroed::<u32>("rows", count + 1)?;
    let counted = scatter::count(&Memberships(labels), &mut starts[1..])?;
    accumulate_in_place(&mut starts);
    let mut members = zeroed("rows", starts[count] as usize)?;
    let start = |label: usize| starts[label];
    counted.place(&Memberships(labels), &starts, start, Shared::new(&mut members), None)?;
    Ok((starts, members))
}

pub fn contract(matrix: HostRows<u32>, labels: &[u32], count: usize) -> Result<Compacted<u32>> {
    let (starts, members) = members_of(labels, count)?;
    let mut entries_before = zeroed::<u32>("rows", count + 1)?;
    tasks::tabulate(&mut entries_before[1..], |label| {
        members[span(&starts, label)]
            .iter()
            .map(|&row| matrix.span(row as usize).len() as u32)
            .sum()
    });
    accumulate_in_place(&mut entries_before);

    let mut offsets = zeroed::<u32>("rows", count + 1)?;
    let lengths = Shared::new(&mut offsets[1..]);
    let spares = Spares::new();
    let scratch = || (Tally::new(0u32), Vec::new());
    // An entry has its column in the high half, so that entries sort as plain words.
    let parts = tasks::map_fine_rows(&entries_before, 1, &|own_labels| {
        let mut entries: Vec<u64> = Vec::new();
        spares.with(scratch, |(tally, crossing)| {
            for label in own_labels {
                let mut sums = tally.row(span(&entries_before, label).len().min(count));
                for slot in span(&starts, label) {
                    prefetch_ahead(&members, slot, matrix.offsets, matrix.indices);
                    let row = matrix.span(members[slot] as usize);
                    // Loading all labels first lets the loads overlap, and takes no branch.
                    crossing.resize(row.len().max(crossing.len()), (0, 0));
                    let mut found = 0;
                    for (at, column) in matrix.columns(row) {
                        let other = labels[column];
                        crossing[found] = (other, matrix.value(at));
                        found += usize::from((other != label as u32) & (other != NO_LABEL));
                    }
                    for &(other, value) in &crossing[..found] {
                        sums.update(other, |sum| sum.wrapping_add(value));
                    }
                }
                let start = entries.len();
                sums.drain(|other, sum| entries.push(u64::from(other) << 32 | u64::from(sum)));
                entries[start..].sort_unstable();
                lengths.set(label, (entries.len() - start) as u32);
            }
        });
        entries
    });
    accumulate_in_place(&mut offsets);

    let parts: Vec<_> = parts.into_iter().flatten().collect();
    let entries = offsets[count] as usize;
    let halves = |shift: u32| -> Result<_> {
        let mut halves = HostArray::unspecified("matrix entries", entries)?;
        let ends = parts.iter().scan(0, |end, part| {
            *end += part.len();
            Some(*end)
        });
        tasks::for_items(tasks::cut(&mut halves, ends).zip(&parts), &|_, (halves, part)| {
            halves.iter_mut().zip(part).for_each(|(half, entry)| *half = (entry >> shift) as u32);
        });
        Ok(Store::Host(halves))
    };
    Ok(Compacted {
        entries,
        offsets: offsets.into(),
        indices: halves(32)?,
        values: Some(halves(0)?),
    })
}
