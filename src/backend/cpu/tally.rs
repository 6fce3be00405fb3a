//! Sums by column, for one row at a time. They are kept in a small hash table, which stays in the
//! cache where an array with a place for every column would not.

/// No column is as great.
const VACANT: u32 = u32::MAX;
/// So many slots a column make a collision rare enough for the processor to predict none.
const SLOTS_PER_COLUMN: usize = 4;

/// The memory that one row after another uses.
pub struct Tally<T> {
    table: Vec<(u32, T)>,
    taken: Vec<usize>,
    identity: T,
}

/// The sums of one row. It must be drained before the next.
pub struct RowTally<'a, T> {
    table: &'a mut [(u32, T)],
    taken: &'a mut [usize],
    count: usize,
    shift: u32,
    identity: T,
}

impl<T: Copy> Tally<T> {
    pub fn new(identity: T) -> Self {
        Self { table: Vec::new(), taken: Vec::new(), identity }
    }

    /// Starts a row that has at most this many columns.
    #[inline(always)]
    pub fn row(&mut self, most_columns: usize) -> RowTally<'_, T> {
        let slots = (SLOTS_PER_COLUMN * most_columns.max(1)).next_power_of_two();
        if self.table.len() < slots {
            self.table.resize(slots, (VACANT, self.identity));
            self.taken.resize(slots / SLOTS_PER_COLUMN + 1, 0);
        }
        RowTally {
            table: &mut self.table[..slots],
            taken: &mut self.taken,
            count: 0,
            shift: 64 - slots.ilog2(),
            identity: self.identity,
        }
    }
}

impl<T: Copy> RowTally<'_, T> {
    /// Replaces a column's sum by a function of it.
    #[inline(always)]
    pub fn update(&mut self, column: u32, add: impl FnOnce(T) -> T) {
        let hash = u64::from(column).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slot = (hash >> self.shift) as usize;
        while (self.table[slot].0 != column) & (self.table[slot].0 != VACANT) {
            slot = (slot + 1) & (self.table.len() - 1);
        }
        let (owner, total) = self.table[slot];
        self.table[slot] = (column, add(total));
        self.taken[self.count] = slot;
        self.count += usize::from(owner == VACANT);
    }

    /// Calls `visit` with each column and its sum, in the order in which they first came.
    #[inline(always)]
    pub fn drain(self, mut visit: impl FnMut(u32, T)) {
        for &slot in &self.taken[..self.count] {
            let vacant = (VACANT, self.identity);
            let (column, total) = std::mem::replace(&mut self.table[slot], vacant);
            visit(column, total);
        }
    }
}
