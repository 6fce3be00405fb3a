//! Vector-matrix products: measuring the rows that a vector selects, and pushing them.

use super::Cpu;
use super::bits::{self, HostMask, ones};
use super::passes::SharedVector;
use super::pull::pull;
use super::rows::span;
use super::storage::list_new_indices;
use super::tasks::{self, TASK, WORDS_PER_TASK};
use crate::Result;
use crate::algebra::node::Node;
use crate::algebra::{MonoidKind, Scalar};
use crate::backend::Store;
use crate::backend::matrix::Pattern;
use crate::backend::seam::{Onto, Product, Products, Survey};
use crate::backend::vector::{Support, VectorData};

/// How many rows these are, and how many entries they have.
#[inline(always)]
fn measure(rows: impl Iterator<Item = usize>, offsets: &[u32]) -> (usize, usize) {
    rows.fold((0, 0), |(rows, entries), row| (rows + 1, entries + span(offsets, row).len()))
}

impl Products for Cpu {
    fn survey(&self, selected: &Support, pattern: &Pattern) -> Result<Survey> {
        let (list, words, offsets) =
            (selected.list.host(), selected.bits.host(), pattern.offsets.host());
        let parts = match selected.listed() {
            Some(_) => tasks::map_ranges(list.len(), TASK, &|part| {
                measure(list[part].iter().map(|&row| row as usize), offsets)
            }),
            None => tasks::map_ranges(words.len(), 4 * WORDS_PER_TASK, &|part| {
                measure(part.flat_map(|word| ones(word, words[word])), offsets)
            }),
        };
        let (rows, entries) = parts.into_iter().fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        Ok(Survey { rows, entries, work: Store::Host(()) })
    }

    fn push<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        survey: &Survey,
    ) -> Result<()> {
        let (ring, matrix) = (product.ring, product.matrix.on_host());
        let rows = &*bits::indices(&product.vector.support);
        let (mask, vector) = (HostMask::new(product.mask), product.vector.values.host());
        let (first_wins, lists) =
            (ring.add.kind == MonoidKind::Any, out.support.listed().is_some());
        let target = SharedVector::new(out);
        let term =
            |slot: usize, at| ring.product(|| vector[rows[slot] as usize], || matrix.value(at));

        // An absent value is garbage, so whoever claims an index starts it before anyone adds.
        let claim = |claimed: &mut Vec<u32>, slot, span| {
            for (at, column) in matrix.columns(span) {
                if mask.allows(column) && target.bits.claim_bit(column) {
                    let start = if first_wins { term(slot, at) } else { ring.add.identity };
                    target.values.set(column, start);
                    claimed.extend(lists.then_some(column as u32));
                }
            }
        };
        let claimed = tasks::spread(rows, matrix.structure(), survey.entries, claim);
        if !first_wins {
            tasks::spread(rows, matrix.structure(), survey.entries, |(): &mut (), slot, span| {
                for (at, column) in matrix.columns(span).filter(|&(_, column)| mask.allows(column))
                {
                    let term = term(slot, at);
                    target.values.update(column, |total| ring.add.combine.apply(total, term));
                }
            });
        }
        list_new_indices(&mut out.support, claimed.into_iter().flatten());
        Ok(())
    }

    fn pull<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        product: &Product<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
        onto: Onto<T, impl Node<Out = T>>,
    ) -> Result<()> {
        pull(out, product, onto);
        Ok(())
    }
}
