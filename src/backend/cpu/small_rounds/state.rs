//! What the small rounds of a visit work on.

/// The rows by which loading runs ahead.
pub const AHEAD: usize = 12;
/// With fewer indices, a vector stays in the cache.
pub const FITS_THE_CACHE: usize = 1 << 19;
/// The room that each scratch array has beyond the entries of the largest round.
pub const SLACK: usize = 256;

pub struct State<'a, T> {
    pub offsets: &'a [u32],
    pub indices: &'a [u32],
    /// The result's values and its bitmap, which has a bit for every column.
    pub values: &'a mut [T],
    pub seen: &'a mut [u32],
    /// The first `count` of these are the frontier.
    pub rows: &'a mut [u32],
    pub count: usize,
    /// Scratch for the columns that a round meets.
    pub columns: &'a mut [u32],
    /// Scratch for the frontier's long rows.
    pub long_rows: &'a mut [u32],
    /// Whether the frontier is a new one.
    pub has_advanced: bool,
    /// The indices that these rounds have reached, unless they are more than `most_listed`.
    pub reached: Option<Vec<u32>>,
    pub most_listed: usize,
}

impl<T> State<'_, T> {
    #[inline(always)]
    pub fn frontier(&self) -> &[u32] {
        &self.rows[..self.count]
    }

    /// Takes note of a new frontier, which is the first `count` rows.
    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.has_advanced = true;
        match &mut self.reached {
            Some(reached) if reached.len() + count <= self.most_listed => {
                reached.extend_from_slice(&self.rows[..count]);
            }
            Some(_) => self.reached = None,
            None => {}
        }
    }
}
