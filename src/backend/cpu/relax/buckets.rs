//! Rows that wait to be relaxed, in buckets by their value, and the width of those buckets.

use crate::algebra::Scalar;

/// The last bucket, which takes whatever is beyond the others.
pub const FAR: usize = 127;

/// A row with the value that it was given. It is stale once the row has a better one.
#[derive(Clone, Copy)]
pub struct Waiting<T> {
    pub row: u32,
    pub value: T,
}

/// Which bucket a value belongs in. That is only a hint, so rounding is harmless.
#[derive(Clone, Copy)]
pub struct Scale {
    /// Turns a value into a key, of which the least is the best.
    sign: f64,
    base: f64,
    /// Zero until a spread of keys has been seen.
    width: f64,
    per_key: f64,
}

/// What has happened since the scale last changed.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    /// Rows and entries visited.
    pub work: usize,
    /// Of the rows that improved within the bucket being taken, and so may be visited again.
    pub redone: usize,
    /// Buckets taken.
    pub visits: usize,
}

impl Tally {
    pub fn add(&mut self, other: Self) {
        self.work += other.work;
        self.redone += other.redone;
        self.visits += other.visits;
    }

    /// Whether the buckets are so wide that sorting `pending` rows anew pays.
    pub fn is_wasteful(&self, pending: usize) -> bool {
        // Some repeated work is the price of buckets that are wide enough to share.
        const TOLERATED_SHARE: usize = 8;
        // Sorting visits every pending row, and every bucket about twice.
        const COST_OF_THE_BUCKETS: usize = 2 * (FAR + 1);

        let cost_of_sorting = pending + COST_OF_THE_BUCKETS;
        self.redone > self.work / TOLERATED_SHARE + cost_of_sorting
    }
}

impl Scale {
    const HUGE: f64 = 1e300;

    /// A scale that puts every value in the far bucket.
    pub fn all_far(descending: bool) -> Self {
        let sign = if descending { -1.0 } else { 1.0 };
        Self { sign, base: f64::NEG_INFINITY, width: 0.0, per_key: 1.0 }
    }

    #[inline(always)]
    #[allow(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
    pub fn key<T: Scalar>(&self, value: T) -> f64 {
        let key = self.sign * value.cast::<f64>();
        if size_of::<T>() == 8 || T::KIND.is_real() {
            key.max(-Self::HUGE).min(Self::HUGE)
        } else {
            key
        }
    }

    #[inline(always)]
    pub fn bucket<T: Scalar>(&self, value: T) -> usize {
        let place = (self.key(value) - self.base) * self.per_key;
        let place = if place < FAR as f64 { place } else { FAR as f64 };
        let place = if place > 0.0 { place } else { 0.0 };
        // SAFETY: the two lines above leave a number from 0 to `FAR`, even of a NaN.
        unsafe { place.to_int_unchecked::<i32>() as usize }
    }

    /// The key at which a bucket ends.
    pub fn end_of(&self, bucket: usize) -> f64 {
        self.base + (bucket + 1) as f64 * self.width
    }

    /// The next scale, given the least and the greatest key of the first bucket that is in use.
    ///
    /// Wide buckets relax values that will improve again. Narrow ones hold too few rows to keep
    /// the processor busy, and leave most in the far bucket, to be sorted over and over.
    pub fn next<T: Scalar>(self, (least, most): (f64, f64), tally: Tally, pending: usize) -> Self {
        const WORK_THAT_FILLS_A_BUCKET: usize = 1 << 14;
        const WORK_THAT_REPAYS_A_BUCKET: usize = 8;
        // With less than this share of the work repeated, buckets can afford to be wider.
        const NEGLIGIBLE_SHARE: usize = 64;

        // The width at which the buckets just span these keys.
        let spanning = (most - least) / FAR as f64;
        let mostly_sorts = tally.work < 2 * pending;
        let are_nearly_empty = tally.work < tally.visits * WORK_THAT_REPAYS_A_BUCKET;
        let have_room = tally.work < tally.visits * WORK_THAT_FILLS_A_BUCKET;
        let width = if self.width == 0.0 {
            if spanning > 0.0 { spanning } else { least.abs() / FAR as f64 }
        } else if tally.is_wasteful(pending) {
            (self.width / 4.0).min(16.0 * spanning)
        } else if mostly_sorts || are_nearly_empty {
            self.width * 8.0
        } else if have_room && tally.redone < tally.work / NEGLIGIBLE_SHARE {
            self.width * 2.0
        } else {
            self.width
        };
        let width = width.clamp(if T::KIND.is_real() { 0.0 } else { 1.0 }, Self::HUGE);
        Self { base: least, width, per_key: 1.0 / width.max(1.0 / Self::HUGE), ..self }
    }
}

pub struct Buckets<T> {
    lists: Box<[Vec<Waiting<T>>; FAR + 1]>,
    /// A bit for each list that has rows.
    in_use: [u64; 2],
    pub len: usize,
}

impl<T: Scalar> Buckets<T> {
    pub fn new() -> Self {
        Self { lists: Box::new([const { Vec::new() }; FAR + 1]), in_use: [0; 2], len: 0 }
    }

    #[inline(always)]
    pub fn push(&mut self, bucket: usize, waiting: Waiting<T>) {
        let list = &mut self.lists[bucket];
        if list.is_empty() {
            self.in_use[bucket / 64] |= 1 << (bucket % 64);
            list.reserve(64);
        }
        list.push(waiting);
        self.len += 1;
    }

    /// Puts rows at the front of a bucket.
    pub fn put_back(&mut self, bucket: usize, rows: &[Waiting<T>]) {
        if !rows.is_empty() {
            self.lists[bucket].splice(..0, rows.iter().copied());
            self.in_use[bucket / 64] |= 1 << (bucket % 64);
            self.len += rows.len();
        }
    }

    pub fn first(&self) -> Option<usize> {
        let in_use = u128::from(self.in_use[1]) << 64 | u128::from(self.in_use[0]);
        (in_use != 0).then(|| in_use.trailing_zeros() as usize)
    }

    pub fn rows(&self, bucket: usize) -> &[Waiting<T>] {
        &self.lists[bucket]
    }

    fn give_up(&mut self, bucket: usize) -> &mut Vec<Waiting<T>> {
        self.in_use[bucket / 64] &= !(1 << (bucket % 64));
        self.len -= self.lists[bucket].len();
        &mut self.lists[bucket]
    }

    /// Moves a bucket's rows to the end of `rows`, and may exchange their storage.
    pub fn take(&mut self, bucket: usize, rows: &mut Vec<Waiting<T>>) {
        let list = self.give_up(bucket);
        if rows.is_empty() { std::mem::swap(rows, list) } else { rows.append(list) }
    }

    /// The same, but each keeps its storage.
    pub fn drain(&mut self, bucket: usize, rows: &mut Vec<Waiting<T>>) {
        rows.append(self.give_up(bucket));
    }

    /// Moves every row to the end of `rows`.
    pub fn take_all(&mut self, rows: &mut Vec<Waiting<T>>) {
        while let Some(bucket) = self.first() {
            self.take(bucket, rows);
        }
    }
}
