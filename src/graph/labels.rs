//! Text ids, and the step from those to their positions in ascending order.

use super::SortedIds;
use super::numbering::translate;
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::host::memory::zeroed;
use crate::{Error, Result};
use foldhash::HashMap;
use rayon::prelude::*;
use std::sync::Arc;

/// Whether a text file could have given it.
pub fn is_label(text: &str) -> bool {
    !text.is_empty() && text.trim() == text && !text.contains(['\0', '\r', '\n'])
}

/// Labels, numbered in the order of their first mention.
#[derive(Default)]
pub struct Labels(HashMap<Arc<str>, u32>);

impl Labels {
    pub fn number(&mut self, label: &str) -> Result<u32> {
        if let Some(&number) = self.0.get(label) {
            return Ok(number);
        }
        let count = self.0.len();
        check_len("vertices", count + 1)?;
        let refused = |_| Error::OutOfMemory { what: "labels", count: count as u64 };
        self.0.try_reserve(1).map_err(refused)?;
        self.0.insert(label.into(), count as u32);
        Ok(count as u32)
    }

    /// Sorts the labels, and turns the numbers in `ends` into positions.
    pub fn into_positions(self, ends: &mut [[u32; 2]]) -> Result<SortedIds> {
        let mut labels: Vec<_> = self.0.into_iter().collect();
        unwatched(|| labels.par_sort_unstable());
        let mut positions = zeroed("vertices", labels.len())?;
        labels.iter().zip(0..).for_each(|(&(_, number), at)| positions[number as usize] = at);
        translate(ends, &positions);
        Ok(SortedIds::Labels(labels.into_iter().map(|(label, _)| label).collect()))
    }
}
