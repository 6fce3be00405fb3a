//! Where a matrix is cut into blocks.

use super::Spread;
use crate::backend::seam::Backend;
use crate::base::checks::MAX_LEN;
use crate::{Error, Result};
use std::ops::Range;
use std::sync::LazyLock;

/// A block leaves room for the union of two such, and of two of those.
const MOST_ENTRIES_IN_A_BLOCK: u64 = 1 << 30;
/// On a device it leaves room for a union, with the widest values.
const BYTES_FOR_AN_ENTRY: u64 = 16;

/// The blocks that even a small matrix is cut into, for tests and benchmarks.
static FORCED_BLOCKS: LazyLock<u64> = LazyLock::new(|| {
    let setting = std::env::var("SEMIRA_TEST_BLOCKS");
    setting.map_or(1, |count| count.parse().expect("SEMIRA_TEST_BLOCKS is a number"))
});

/// Whether one array holds this many entries, with values of this width.
pub fn fits_whole(backend: &Backend, entries: u64, width: usize) -> bool {
    let width = width.max(size_of::<u32>()) as u64;
    entries <= (MAX_LEN as u64).min(backend.costs().largest_array / width)
}

/// The blocks that this many entries need.
pub fn needed_blocks(backend: &Backend, entries: u64, width: usize) -> usize {
    let most = MOST_ENTRIES_IN_A_BLOCK.min(backend.costs().largest_array / BYTES_FOR_AN_ENTRY);
    if fits_whole(backend, entries, width) { 1 } else { entries.div_ceil(most) as usize }
}

/// The blocks that a new matrix gets.
pub fn block_count(backend: &Backend, entries: u64, width: usize) -> usize {
    needed_blocks(backend, entries, width).max(entries.min(*FORCED_BLOCKS) as usize)
}

/// The first of some rows that has at least `goal` before it, or else their end.
pub fn first_to_reach(mut rows: Range<usize>, goal: u64, before: &dyn Fn(usize) -> u64) -> usize {
    while !rows.is_empty() {
        let middle = rows.start + rows.len() / 2;
        if before(middle) < goal { rows.start = middle + 1 } else { rows.end = middle }
    }
    rows.start
}

/// Where some rows' parts end, if each is to have about as much. `before` gives what precedes a row.
pub fn ends_of_equal_parts(
    rows: Range<usize>,
    parts: usize,
    before: &dyn Fn(usize) -> u64,
) -> Vec<usize> {
    let total = u128::from(before(rows.end) - before(rows.start));
    let end = |part: usize| {
        let goal = before(rows.start) + (total * part as u128 / parts as u128) as u64;
        first_to_reach(rows.clone(), goal, before)
    };
    (1..parts).map(end).chain([rows.end]).collect()
}

/// The rows of this process's blocks. There is at least one range, and they ascend.
#[derive(Clone, PartialEq)]
pub struct Cut {
    pub ranges: Vec<Range<usize>>,
    pub spread: Option<Spread>,
}

/// Some rows in parts, which end at those of `ends` that lie within them.
pub fn parts_of(rows: Range<usize>, ends: &[usize]) -> Vec<Range<usize>> {
    let mut ends: Vec<_> =
        ends.iter().copied().filter(|&end| rows.start < end && end < rows.end).collect();
    ends.sort_unstable();
    ends.dedup();
    ends.push(rows.end);
    let mut start = rows.start;
    ends.into_iter().map(|end| std::mem::replace(&mut start, end)..end).collect()
}

/// The same, in up to `count` parts that each have about as much.
pub fn equal_parts(
    rows: Range<usize>,
    count: usize,
    before: &dyn Fn(usize) -> u64,
) -> Vec<Range<usize>> {
    parts_of(rows.clone(), &ends_of_equal_parts(rows, count, before))
}

impl Cut {
    pub fn whole(rows: usize) -> Self {
        Self::of(rows, None, |all| vec![all])
    }

    /// `split` cuts each range of this process's rows.
    fn of(
        rows: usize,
        spread: Option<Spread>,
        split: impl Fn(Range<usize>) -> Vec<Range<usize>>,
    ) -> Self {
        let ranges = match &spread {
            Some(spread) => spread.own_rows().flat_map(split).collect(),
            None => split(0..rows),
        };
        Self { ranges, spread }
    }

    /// Into as many blocks as the entries need. `before` gives those that precede a row.
    pub fn balanced(
        backend: &Backend,
        rows: usize,
        spread: Option<Spread>,
        before: &dyn Fn(usize) -> u64,
    ) -> Self {
        Self::of(rows, spread, |own| {
            let count = block_count(backend, before(own.end) - before(own.start), size_of::<u64>());
            equal_parts(own, count, before)
        })
    }

    /// One whose ranges each lie within a block of every operand, unless all are whole.
    pub fn common<'a>(cuts: impl IntoIterator<Item = Option<&'a Self>>) -> Result<Option<Self>> {
        let cuts: Vec<_> = cuts.into_iter().flatten().collect();
        let ends: Vec<_> = cuts.iter().flat_map(|cut| &cut.ranges).map(|range| range.end).collect();
        let Some(&rows) = ends.iter().max() else { return Ok(None) };
        let mut spreads = cuts.iter().filter_map(|cut| cut.spread.as_ref());
        let spread = spreads.next();
        if spreads.any(|other| Some(other) != spread) {
            return Err(Error::NeedsWholeMatrix {
                operation: "combining the matrices of two graphs",
                obstacle: SHARED,
            });
        }
        Ok(Some(Self::of(rows, spread.cloned(), |own| parts_of(own, &ends))))
    }

    pub fn is_whole(&self) -> bool {
        self.ranges.len() == 1 && self.spread.is_none()
    }

    /// The block that has a row. For one beyond this process's rows, it is the nearest.
    pub fn block_of(&self, row: usize) -> usize {
        self.ranges.partition_point(|range| range.end <= row).min(self.ranges.len() - 1)
    }
}

/// Why a matrix cannot be made whole.
pub const SHARED: &str = "is shared among processes";
pub const TOO_LARGE: &str = "has over 4,278,190,079 entries";
