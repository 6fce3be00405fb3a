//! Joining trees: a union-find that threads share, in which the greater root goes under the lesser.

use super::Cpu;
use crate::Result;
use crate::backend::seam::operations::{Joining, SAMPLED_ENTRIES, favours_sampling};
use crate::backend::seam::{Array, Pattern, VectorData};
use crate::host::bits::ones;
use crate::host::memory::prefetch;
use crate::host::rows::span;
use crate::host::shared::Shared;
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};

/// The indices that vote on the largest tree.
const VOTERS: usize = 256;
/// The rows by which loading their first entries runs ahead.
const ROWS_AHEAD: usize = 16;

#[derive(Clone, Copy)]
struct Parents<'a> {
    shared: Shared<'a, u32>,
    len: usize,
}

impl<'a> Parents<'a> {
    fn new(parents: &'a mut Array<u32>) -> Self {
        let parents = parents.host_mut();
        Self { len: parents.len(), shared: Shared::new(parents) }
    }

    #[inline(always)]
    fn of(self, index: u32) -> u32 {
        self.shared.get(index as usize)
    }

    /// On the way, each index is pointed at its grandparent.
    #[inline(always)]
    fn root_of(self, mut index: u32) -> u32 {
        let mut parent = self.of(index);
        loop {
            let grandparent = self.of(parent);
            if grandparent == parent {
                return parent;
            }
            self.shared.set(index as usize, grandparent);
            index = parent;
            parent = grandparent;
        }
    }

    #[inline(always)]
    fn join(self, a: u32, b: u32) {
        let mut a = self.root_of(a);
        let mut b = self.root_of(b);
        while a != b {
            let high = a.max(b);
            let low = a.min(b);
            let if_still_a_root = |parent| if parent == high { low } else { parent };
            if self.shared.update(high as usize, if_still_a_root).is_some() {
                return;
            }
            a = self.root_of(high);
            b = self.root_of(low);
        }
    }

    /// Hangs each root under its row's first column, if that is less. It needs no atomic, since
    /// no task writes another's rows.
    fn hang_on_first_columns(self, offsets: &[u32], indices: &[u32]) {
        tasks::map_ranges(self.len, TASK, &|rows| {
            for row in rows {
                prefetch(indices.as_ptr(), offsets[(row + ROWS_AHEAD).min(self.len)] as usize);
                let first = indices[span(offsets, row)].first().copied().unwrap_or(row as u32);
                if self.of(row as u32) == row as u32 {
                    self.shared.set(row, self.of(first.min(row as u32)));
                }
            }
        });
    }

    /// Points each index at its root.
    fn flatten(self) {
        tasks::map_ranges(self.len, TASK, &|indices| {
            for index in indices {
                let mut root = self.of(self.of(index as u32));
                while self.of(root) != root {
                    root = self.of(root);
                }
                self.shared.set(index, root);
            }
        });
    }

    fn commonest_root(self) -> Option<u32> {
        let voters = (0..self.len as u32).step_by(self.len.div_ceil(VOTERS).max(1));
        let mut votes: Vec<u32> = voters.map(|index| self.of(index)).collect();
        votes.sort_unstable();
        votes.chunk_by(u32::eq).max_by_key(|same| same.len()).map(|same| same[0])
    }
}

impl Joining for Cpu {
    fn join_entries(&self, parents: &mut Array<u32>, pattern: &Pattern) -> Result<()> {
        let parents = Parents::new(parents);
        let offsets = &pattern.offsets.host()[..];
        let indices = &pattern.indices.host()[..];
        let columns_of = |row: usize| indices[span(offsets, row)].iter().copied();
        parents.hang_on_first_columns(offsets, indices);
        if favours_sampling(pattern) {
            tasks::map_ranges(pattern.rows, TASK, &|rows| {
                for row in rows {
                    let ahead = offsets[(row + ROWS_AHEAD).min(pattern.rows)];
                    prefetch(indices.as_ptr(), ahead as usize);
                    let sample = columns_of(row).take(SAMPLED_ENTRIES);
                    sample.for_each(|column| parents.join(row as u32, column));
                }
            });
            parents.flatten();
            let largest = parents.commonest_root();
            tasks::map_ranges(pattern.rows, TASK, &|rows| {
                for row in rows.filter(|&row| Some(parents.of(row as u32)) != largest) {
                    let rest = columns_of(row).skip(SAMPLED_ENTRIES);
                    rest.for_each(|column| parents.join(row as u32, column));
                }
            });
        } else {
            tasks::map_rows(offsets, &|rows| {
                for row in rows {
                    // A symmetric pattern has each pair below its diagonal too.
                    let end = if pattern.symmetric { row as u32 } else { u32::MAX };
                    let needed = columns_of(row).take_while(|&column| column < end);
                    needed.for_each(|column| parents.join(row as u32, column));
                }
            });
        }
        parents.flatten();
        Ok(())
    }

    fn join_pairs(&self, parents: &mut Array<u32>, partners: &VectorData<u32>) -> Result<()> {
        let parents = Parents::new(parents);
        let bits = partners.support.bits.host();
        let values = partners.values.host();
        tasks::map_ranges(bits.len(), WORDS_PER_TASK, &|words| {
            for index in words.flat_map(|word| ones(word, bits[word])) {
                parents.join(index as u32, values[index]);
            }
        });
        parents.flatten();
        Ok(())
    }
}
