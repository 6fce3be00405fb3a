//! Products of operators that are interpreted.
//!
//! An interpreter pays for each call, and most rows are short. So the operands of many rows are laid
//! side by side, and each step of an operator is then one call for all of them.

use crate::algebra::node::Node;
use crate::algebra::scalar::Primitive;
use crate::algebra::{Fold, Scalar};

/// The operands that gather before they are multiplied. With the interpreter's own, they stay in
/// the first-level cache.
pub const BATCH: usize = 512;

/// The arguments of a semiring's multiply, as words.
#[derive(Default)]
pub struct Operands {
    pub lefts: Vec<u64>,
    pub rights: Vec<u64>,
    pub indices: Vec<u64>,
    products: Vec<u64>,
}

impl Operands {
    pub fn make_room(&mut self, len: usize) {
        for words in [&mut self.lefts, &mut self.rights, &mut self.indices, &mut self.products] {
            words.resize(len, 0);
        }
    }

    /// The products of the first `len`.
    pub fn multiply(&mut self, multiply: &impl Node, len: usize) -> &mut [u64] {
        let arguments = [&self.lefts[..len], &self.rights[..len], &self.indices[..len]];
        multiply.eval_batch(&arguments, &mut self.products[..len]);
        &mut self.products[..len]
    }
}

/// Some terms of one sum, which stand next to each other in a batch. There is at least one.
#[derive(Clone, Copy)]
pub struct Run {
    /// The number of the sum.
    pub sum: usize,
    pub len: usize,
}

/// Adds each run of `terms` to its sum, and empties `runs`. A run's result does not depend on the
/// runs beside it, nor therefore on how rows are shared among threads.
pub fn add_runs<T: Scalar, C: Node<Out = T>>(
    add: &Fold<C>,
    terms: &mut [u64],
    runs: &mut Vec<Run>,
    sums: &mut [Option<T>],
) {
    let mut add_to = |sum: usize, term: T| {
        sums[sum] = Some(sums[sum].map_or(term, |before| add.combine.apply(before, term)));
    };
    if C::IS_INTERPRETED {
        let totals = halve_runs(add, terms, runs);
        for (run, total) in runs.drain(..).zip(totals) {
            add_to(run.sum, T::from_word(total));
        }
        return;
    }
    let mut rest = &*terms;
    for Run { sum, len } in runs.drain(..) {
        let (own, later) = rest.split_at(len);
        let combine = |total, &word| add.combine.apply(total, T::from_word(word));
        add_to(sum, own.iter().fold(add.identity, combine));
        rest = later;
    }
}

/// Combines each two neighbours in every run, round after round, until each run is one word.
fn halve_runs<C: Node>(add: &Fold<C>, words: &mut [u64], runs: &[Run]) -> Vec<u64> {
    let identity = add.identity.to_word();
    let mut firsts = [0; BATCH];
    let mut seconds = [0; BATCH];
    // A sum's runs must be added in their order, which is not that in which they become one word.
    let mut totals = vec![identity; runs.len()];
    let mut open: Vec<_> = runs.iter().map(|run| run.len).enumerate().collect();
    while !open.is_empty() {
        let mut read = 0;
        let mut count = 0;
        open.retain_mut(|(number, len)| {
            let own = &words[read..read + *len];
            read += *len;
            if let [total] = *own {
                totals[*number] = total;
                return false;
            }
            let (pairs, odd) = own.as_chunks();
            let places = firsts[count..].iter_mut().zip(&mut seconds[count..]);
            for ((first, second), &[a, b]) in places.zip(pairs) {
                *first = a;
                *second = b;
            }
            if let [last] = *odd {
                firsts[count + pairs.len()] = last;
                seconds[count + pairs.len()] = identity;
            }
            *len = len.div_ceil(2);
            count += *len;
            true
        });
        add.combine.eval_batch(&[&firsts[..count], &seconds[..count]], &mut words[..count]);
    }
    totals
}
