//! Operations on a matrix whose indices are grouped by labels.

use super::tally::Tally;
use super::vectors::{Entries, SharedVector};
use super::{Cpu, contract};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::operations::{Compacted, GroupSearch, Grouping, NO_LABEL, nan_last};
use crate::backend::seam::{Array, Rows, Store, VectorData};
use crate::host::bits::{bit, list_ones, within, words_for};
use crate::host::memory::{HostArray, prefetch};
use crate::host::rows::prefetch_ahead;
use crate::host::tasks::{self, STREAM_TASK, Spares};
use std::cmp::Ordering;
use std::mem::{replace, take};

/// The entries whose labels are loaded together, before any is summed. Loads that wait for nothing
/// overlap, and so do those of the labels' keys.
const ENTRIES_PER_BATCH: usize = 256;
/// Scoring a row costs about as much as summing this many entries.
const ENTRIES_PER_ROW: u64 = 4;

struct Scratch {
    rows: Vec<u32>,
    labels: Vec<u32>,
    tally: Tally<u32>,
}

/// Calls `visit` with each of the scratch's rows that has a group, its best label and that score.
fn search_rows<U: Scalar>(
    search: &GroupSearch<impl Scalar, impl Scalar, impl Node<Out = U>>,
    Scratch { rows, labels, tally }: &mut Scratch,
    mut visit: impl FnMut(usize, u32, U),
) {
    let matrix = search.matrix.on_host();
    let label_of = &search.labels.host()[..];
    let row_keys = &search.keys.by_row.values.host()[..];
    let label_keys = Entries::of(search.keys.by_column);
    let mut next = 0;
    while next < rows.len() {
        let first = next;
        labels.clear();
        while next < rows.len() && labels.len() < ENTRIES_PER_BATCH {
            prefetch_ahead(rows, next, matrix.offsets, matrix.indices);
            let row = rows[next];
            labels.extend(matrix.indices[matrix.span(row as usize)].iter().map(|&column| {
                let label = label_of[column as usize];
                prefetch(label_keys.values.as_ptr(), label as usize);
                if column == row { NO_LABEL } else { label }
            }));
            next += 1;
        }
        let mut labels = labels.iter();
        for row in rows[first..next].iter().map(|&row| row as usize) {
            let span = matrix.span(row);
            let mut sums = tally.row(span.len());
            for (at, &label) in span.zip(&mut labels).filter(|&(_, &label)| label != NO_LABEL) {
                sums.update(label, |sum| sum.wrapping_add(matrix.value(at)));
            }
            let row_key = row_keys[row].to_word();
            let mut best = (NO_LABEL, U::ZERO);
            sums.drain(|label, sum| {
                let Some(key) = label_keys.get(label as usize) else { return };
                let arguments = [row as u64, label.into(), sum.into(), row_key, key.to_word()];
                let score = search.score.eval(&arguments);
                let order = nan_last(score, best.1, Ordering::reverse).then(label.cmp(&best.0));
                if (best.0 == NO_LABEL) | order.is_lt() {
                    best = (label, score);
                }
            });
            if best.0 != NO_LABEL {
                visit(row, best.0, best.1);
            }
        }
    }
}

impl Grouping for Cpu {
    fn best_groups<U: Scalar>(
        &self,
        labels: &mut VectorData<u32>,
        scores: &mut VectorData<U>,
        search: &GroupSearch<impl Scalar, impl Scalar, impl Node<Out = U>>,
    ) -> Result<()> {
        let keyed = search.keys.by_row.support.bits.host();
        let best_labels = SharedVector::new(labels);
        let best_scores = SharedVector::new(scores);
        let spares = Spares::new();
        let scratch = || Scratch { rows: Vec::new(), labels: Vec::new(), tally: Tally::new(0) };
        tasks::map_fine_rows(search.matrix.pattern.offsets.host(), ENTRIES_PER_ROW, &|rows| {
            spares.with(scratch, |scratch| {
                scratch.rows.clear();
                for word in rows.start / 32..words_for(rows.end) {
                    let before = if word == rows.start / 32 { bit(rows.start) - 1 } else { 0 };
                    let own = within(word, rows.end) & !before;
                    list_ones(&mut scratch.rows, word, keyed[word] & own);
                }
                // Another task may have rows in the same word, so a word's bits are set with one atomic.
                let mark = |word: usize, found: u32| {
                    best_labels.bits.update(word, |old| old | found);
                    best_scores.bits.update(word, |old| old | found);
                };
                let mut word = rows.start / 32;
                let mut found = 0;
                search_rows(search, scratch, |row, label, score| {
                    if row / 32 != word {
                        mark(replace(&mut word, row / 32), take(&mut found));
                    }
                    found |= bit(row);
                    best_labels.values.set(row, label);
                    best_scores.values.set(row, score);
                });
                mark(word, found);
            });
        });
        Ok(())
    }

    fn contract(
        &self,
        matrix: Rows<u32>,
        labels: &Array<u32>,
        count: usize,
    ) -> Result<Compacted<u32>> {
        contract::contract(matrix.on_host(), labels.host(), count)
    }

    fn running_totals(&self, elements: &Array<u32>) -> Result<Array<u32>> {
        let elements = &elements.host()[..];
        let sum = |part: &[u32]| part.iter().copied().fold(0, u32::wrapping_add);
        let parts = tasks::map_ranges(elements.len(), STREAM_TASK, &|part| sum(&elements[part]));
        let mut totals = HostArray::unspecified("vector entries", elements.len() + 1)?;
        totals[0] = 0;
        tasks::for_chunks(&mut totals[1..], STREAM_TASK, &|start, totals| {
            let mut so_far = sum(&parts[..start / STREAM_TASK]);
            for (total, &element) in totals.iter_mut().zip(&elements[start..]) {
                so_far = so_far.wrapping_add(element);
                *total = so_far;
            }
        });
        Ok(Store::Host(totals))
    }
}
