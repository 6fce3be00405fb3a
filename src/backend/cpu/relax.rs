//! Relaxation, best values first.

use super::Cpu;
use super::bits::{self, bit, is_set, ones, within};
use super::passes::SharedVector;
use super::products::entries_in;
use super::shared::Shared;
use super::tasks::{self, TASK};
use super::window::{Window, key};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::{Relaxation, Relaxing};
use crate::backend::vector::{Support, VectorData};

/// Rows that wait for a later step.
#[derive(Default)]
struct Waiting {
    rows: Vec<u32>,
    best: Option<f32>,
}

impl Waiting {
    #[inline(always)]
    fn note(&mut self, key: f32) {
        self.best = Some(self.best.map_or(key, |best| best.min(key)));
    }

    fn absorb(&mut self, other: Self) {
        self.rows.extend(other.rows);
        other.best.into_iter().for_each(|key| self.note(key));
    }
}

impl Relaxing for Cpu {
    fn relax<T: Scalar, A: Scalar>(
        &self,
        out: &mut VectorData<T>,
        pending: &mut Support,
        relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
    ) -> Result<()> {
        let (len, identity) = (out.support.len, relaxation.ring.add.identity);
        let closed = |word: usize| relaxation.closed.map_or(0, |closed| closed.bits.host()[word]);
        let present = out.support.bits.host();
        tasks::for_chunks(out.values.host_mut(), &|start, chunk| {
            for (value, index) in chunk.iter_mut().zip(start..) {
                if closed(index / 32) & bit(index) != 0 {
                    *value = relaxation.unbeatable();
                } else if !is_set(present, index) {
                    *value = identity;
                }
            }
        });

        let seeds = bits::indices(pending);
        run(SharedVector::new(out), Shared::new(pending.bits.host_mut()), seeds, relaxation);

        // Presence is read off the values at the end, which spares each improvement an atomic.
        let values = out.values.host();
        tasks::for_chunks(out.support.bits.host_mut(), &|start, words| {
            for (bits, word) in words.iter_mut().zip(start..) {
                let open = ones(word, within(word, len) & !closed(word));
                *bits |= open.filter(|&index| values[index] != identity).map(bit).sum::<u32>();
            }
        });
        Ok(())
    }
}

fn run<T: Scalar>(
    out: SharedVector<T>,
    pending: Shared<u32>,
    seeds: Vec<u32>,
    relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, impl Scalar>,
) {
    let Relaxation { ring, descending, bound, max_rounds, .. } = *relaxation;
    let (matrix, add) = (relaxation.matrix.on_host(), ring.add);
    let (mut waiting, mut window) = (Waiting { rows: seeds, best: None }, Window::default());
    for _ in 0..max_rounds.unwrap_or(u64::MAX) {
        if waiting.rows.is_empty() {
            break;
        }
        let best = waiting.best.filter(|_| max_rounds.is_none());
        let limit = best.map_or(f32::INFINITY, |best| window.limit(best));
        let parts = tasks::map_ranges(waiting.rows.len(), TASK, &|part| {
            let (mut rows, mut values, mut later) = (Vec::new(), Vec::new(), Waiting::default());
            for &row in &waiting.rows[part] {
                let value = out.values.get(row as usize);
                if key(value, descending) <= limit {
                    pending.clear_bit(row as usize);
                    rows.push(row);
                    values.push(value);
                } else {
                    later.rows.push(row);
                    later.note(key(value, descending));
                }
            }
            (rows, values, later)
        });
        let mut parts = parts.into_iter();
        let (mut rows, mut values, mut later) = parts.next().unwrap_or_default();
        for (more_rows, more_values, more_later) in parts {
            rows.extend(more_rows);
            values.extend(more_values);
            later.absorb(more_later);
        }

        let (held, work) = (!later.rows.is_empty(), entries_in(&rows, matrix.offsets));
        let improved =
            tasks::spread(&rows, matrix.offsets, work, |next: &mut Waiting, slot, span| {
                for (at, column) in matrix.columns(span) {
                    let product = ring.product(|| values[slot], || matrix.value(at));
                    let offer = add.combine.apply(add.identity, product);
                    if if descending { offer < bound } else { offer > bound } {
                        continue;
                    }
                    // An offer of the identity changes no value, but it does make an entry.
                    let changes = out.values.update(column, |old| add.combine.apply(old, offer))
                        || offer == add.identity
                            && out.values.get(column) == add.identity
                            && out.bits.claim_bit(column);
                    if changes {
                        next.note(key(offer, descending));
                        next.rows.extend(pending.claim_bit(column).then_some(column as u32));
                    }
                }
            });
        improved.into_iter().for_each(|part| later.absorb(part));
        waiting = later;
        window.adapt(work, waiting.rows.len(), held);
    }
}
