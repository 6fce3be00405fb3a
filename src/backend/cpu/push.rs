//! Vector-matrix products: measuring the rows that a vector selects, and pushing them.

use super::Cpu;
use super::masks::HostMask;
use super::pull::pull;
use super::vectors::{SharedVector, list_new_indices, present_indices_in};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{MonoidKind, Scalar};
use crate::backend::seam::operations::{Onto, Product, Products, Survey};
use crate::backend::seam::{Pattern, Rows, Support, VectorData, list_capacity};
use crate::host::bits::{bit, ones, words_for};
use crate::host::rows::span;
use crate::host::tasks::{self, STREAM_TASK, TASK, WORDS_PER_TASK};

/// How many rows these are, and how many entries they have.
#[inline(always)]
fn measure(rows: impl Iterator<Item = usize>, offsets: &[u32]) -> (usize, usize) {
    rows.fold((0, 0), |(rows, entries), row| (rows + 1, entries + span(offsets, row).len()))
}

impl Products for Cpu {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        let list = selected.list.host();
        let words = selected.bits.host();
        let offsets = pattern.offsets.host();
        let occupied = pattern.occupied_rows();
        let is_occupied = |row: &usize| occupied.contains(row);
        let first_word = occupied.start / 32;
        let parts = match selected.listed() {
            Some(_) => tasks::map_ranges(list.len(), TASK, &|part| {
                measure(list[part].iter().map(|&row| row as usize).filter(is_occupied), offsets)
            }),
            None => tasks::map_ranges(
                words_for(occupied.end) - first_word,
                4 * WORDS_PER_TASK,
                &|part| {
                    let part = first_word + part.start..first_word + part.end;
                    measure(
                        part.flat_map(|word| ones(word, words[word])).filter(is_occupied),
                        offsets,
                    )
                },
            ),
        };
        let (rows, entries) = parts.into_iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Ok(Survey { rows, entries, work: None })
    }

    fn push<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        surveys: &[Survey],
    ) -> Result<()> {
        let mut claimed = Vec::new();
        for (block, survey) in blocks.zip(surveys).filter(|(_, survey)| survey.entries > 0) {
            claimed.extend(push(out, product, block, survey));
        }
        // Listing settles the vector's count, so it must come after the last block.
        list_new_indices(&mut out.support, claimed.into_iter().flatten());
        Ok(())
    }

    fn pull<'m, T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
        blocks: impl Iterator<Item = Rows<'m, A>>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        blocks.for_each(|block| pull(out, product, block, onto));
        Ok(())
    }
}

/// Any block may reach any index, so each adds to what the others have found. It returns the new
/// indices, if the vector keeps a list.
fn push<T: Scalar>(
    out: &mut VectorData<T>,
    product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
    block: Rows<impl Scalar>,
    survey: &Survey,
) -> Vec<Vec<u32>> {
    let ring = product.ring;
    let matrix = block.on_host();
    let rows = present_indices_in(&product.vector.support, block.pattern.occupied_rows());
    let selected = (&*rows, survey.entries);
    let mask = HostMask::new(product.mask);
    let vector = &product.vector.values.host()[..];
    let first_wins = ring.add.kind() == MonoidKind::Any;
    let lists = out.support.listed().is_some();
    let term = |slot: usize, at| {
        let row = selected.0[slot] as usize;
        ring.product(|| vector[row], || matrix.value(at), row)
    };
    if first_wins && !lists && survey.entries > list_capacity(out.support.len) && ring.is_constant()
    {
        let reached = reach(selected, matrix.structure(), out.support.len);
        fill_reached(out, &reached, mask, term(0, 0));
        return Vec::new();
    }

    // An absent value is garbage, so whoever claims an index starts it before anyone adds.
    let target = SharedVector::new(out);
    let claimed = tasks::spread(selected, matrix.structure(), Vec::new, |claimed, slot, span| {
        for (at, column) in matrix.columns(span) {
            if mask.allows(column) && target.bits.claim_bit(column) {
                let start = if first_wins { term(slot, at) } else { ring.add.identity };
                target.values.set(column, start);
                claimed.extend(lists.then_some(column as u32));
            }
        }
    });
    if !first_wins {
        tasks::spread(
            selected,
            matrix.structure(),
            || (),
            |(), slot, span| {
                for (at, column) in matrix.columns(span).filter(|&(_, column)| mask.allows(column))
                {
                    let term = term(slot, at);
                    target.values.update(column, |total| ring.add.combine.apply(total, term));
                }
            },
        );
    }
    claimed
}

/// The columns of some rows, in a bitmap for each thread, so that none needs an atomic.
fn reach(selected: (&[u32], usize), matrix: (&[u32], &[u32]), len: usize) -> Vec<Vec<u32>> {
    let bitmap = || vec![0; words_for(len)];
    tasks::spread(selected, matrix, bitmap, |words, _, span| {
        let words = &mut words[..];
        let columns = &matrix.1[span];
        match columns {
            // Writes to one word would each wait for the last, so they are gathered first.
            [first, .., last] if ((last - first) as usize) < 4 * columns.len() => {
                for run in columns.chunk_by(|a, b| a / 32 == b / 32) {
                    words[run[0] as usize / 32] |=
                        run.iter().map(|&k| bit(k as usize)).sum::<u32>();
                }
            }
            _ => columns.iter().for_each(|&k| words[k as usize / 32] |= bit(k as usize)),
        }
    })
}

/// Adds each allowed index that any of the bitmaps has to a vector, all of whose values are one.
fn fill_reached<T: Scalar>(
    out: &mut VectorData<T>,
    bitmaps: &[Vec<u32>],
    mask: HostMask,
    value: T,
) {
    let len = out.support.len;
    let words = out.support.bits.host_mut().chunks_mut(STREAM_TASK / 32);
    let chunks = words.zip(out.values.host_mut().chunks_mut(STREAM_TASK));
    tasks::for_items(chunks, &|number, (words, values)| {
        let words = words.iter_mut().zip(number * STREAM_TASK / 32..);
        for ((bits, word), values) in words.zip(values.chunks_mut(32)) {
            let reached = bitmaps.iter().fold(0, |all, one| all | one[word]) & mask.word(word, len);
            if reached != 0 && *bits == 0 {
                values.fill(value);
            } else {
                ones(0, reached & !*bits).for_each(|place| values[place] = value);
            }
            *bits |= reached;
        }
    });
}
