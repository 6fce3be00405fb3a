//! The groups of a launch, and cutting a long launch into several.
//!
//! No group waits for another, so any subset of them can run by itself. A kernel learns its place
//! in the whole grid from its constants, as `kernels/common.cl` shows.

/// The loads that an item keeps in flight, where a kernel has a `BATCH`.
pub const BATCH: usize = 4;

/// The memory accesses that a binary search counts as. Its first steps hit the cache.
pub const SEARCH: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub groups: usize,
    /// About the most scattered memory accesses that the launch can make.
    pub work: u64,
    is_elastic: bool,
}

/// One launch of a grid: its groups `first`, `first + step` and so on. Every part so gets a fair
/// sample of the costly groups and the cheap ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Part {
    pub all_groups: usize,
    pub first: usize,
    pub step: usize,
}

impl Part {
    pub fn groups(&self) -> usize {
        (self.all_groups - self.first).div_ceil(self.step)
    }
}

impl Grid {
    /// For a kernel that does the same with any number of groups. No part has more than `groups`.
    pub fn elastic(groups: usize, work: usize) -> Self {
        Self { groups, work: work as u64, is_elastic: true }
    }

    /// For a kernel whose buffers, or whose order of adding, follow from the number of groups.
    pub fn fixed(self) -> Self {
        Self { is_elastic: false, ..self }
    }

    pub fn with_work(self, work: u64) -> Self {
        Self { work, ..self }
    }

    pub fn times(self, factor: usize) -> Self {
        self.with_work(self.work.saturating_mul(factor as u64))
    }

    pub fn whole(self) -> Part {
        Part { all_groups: self.groups, first: 0, step: 1 }
    }

    /// Parts of at most `limit` work, as far as the groups allow. An elastic grid grows, up to
    /// `most_groups`, so that each part still fills the device.
    pub fn cut(self, limit: u64, most_groups: usize) -> impl Iterator<Item = Part> {
        let wanted = usize::try_from(self.work.div_ceil(limit).max(1)).unwrap_or(usize::MAX);
        let all_groups = match self.is_elastic {
            true => self.groups.saturating_mul(wanted).min(most_groups.max(self.groups)),
            false => self.groups,
        };
        let step = wanted.min(all_groups);
        (0..step).map(move |first| Part { all_groups, first, step })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of parts and of groups, once the parts are seen to have each group once.
    fn cut(grid: Grid, limit: u64) -> (usize, usize) {
        let parts: Vec<Part> = grid.cut(limit, 100).collect();
        assert!(parts.iter().all(|part| (1..=grid.groups).contains(&part.groups())));
        let groups_of =
            |&part: &Part| (0..part.groups()).map(move |at| part.first + at * part.step);
        let mut groups: Vec<usize> = parts.iter().flat_map(groups_of).collect();
        groups.sort_unstable();
        assert!(groups.iter().copied().eq(0..parts[0].all_groups));
        (parts.len(), groups.len())
    }

    #[test]
    fn parts_share_out_the_groups() {
        let grid = Grid::elastic(16, 1000);
        assert_eq!(cut(grid, 1000), (1, 16));
        assert_eq!(cut(grid.with_work(0), 1000), (1, 16));
        assert_eq!(cut(grid, 400), (3, 48));
        assert_eq!(cut(grid, 100), (10, 100));
        assert_eq!(cut(grid, 1), (100, 100));
        assert_eq!(cut(grid.fixed(), 400), (3, 16));
        assert_eq!(cut(grid.fixed(), 1), (16, 16));
    }
}
