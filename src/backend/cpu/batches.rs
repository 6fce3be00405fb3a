//! Products of operators that are interpreted.
//!
//! An interpreter pays for each call, and most rows are short. So the operands of many rows are laid
//! side by side, and each step of an operator is then one call for all of them.

use crate::algebra::node::Node;
use crate::algebra::scalar::Primitive;
use crate::algebra::{Fold, Scalar};
use crate::host::quads::{QUAD, blend, live};

/// The operands that gather before they are multiplied. An interpreted monoid takes `kron:20` 3.0
/// times as long as a compiled one with 512, 2.25 times with 2,048, and 2.1 with this.
pub const BATCH: usize = 4096;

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
            words.resize(len + QUAD, 0);
        }
    }

    /// The products of the first `len`, and then a quad of any words.
    pub fn multiply(&mut self, multiply: &impl Node, len: usize) -> &mut [u64] {
        let arguments = [&self.lefts[..len], &self.rights[..len], &self.indices[..len]];
        multiply.eval_batch(&arguments, &mut self.products[..len]);
        &mut self.products[..len + QUAD]
    }
}

/// Some terms of one sum, which stand next to each other in a batch. There is at least one.
#[derive(Clone, Copy)]
struct Run {
    /// The number of the sum.
    sum: usize,
    len: usize,
}

/// Sums whose terms come a batch at a time. A run's total does not depend on the runs beside it, nor
/// therefore on how rows are shared among threads.
pub struct Sums<T> {
    /// The last one is open.
    totals: Vec<Option<T>>,
    /// Those of the next batch.
    runs: Vec<Run>,
    quarters: Quarters,
}

impl<T> Default for Sums<T> {
    fn default() -> Self {
        Self { totals: vec![None], runs: Vec::new(), quarters: Quarters::default() }
    }
}

impl<T: Scalar> Sums<T> {
    /// The next `len` terms of the batch belong to the open sum.
    #[inline(always)]
    pub fn expect(&mut self, len: usize) {
        if len > 0 {
            self.runs.push(Run { sum: self.totals.len() - 1, len });
        }
    }

    #[inline(always)]
    pub fn start_next(&mut self) {
        self.totals.push(None);
    }

    pub fn finish(mut self) -> Vec<Option<T>> {
        self.totals.pop();
        self.totals
    }

    /// Adds the expected terms. A quad of any words follows them.
    #[inline(never)]
    pub fn add<C: Node<Out = T>>(&mut self, add: &Fold<C>, terms: &mut [u64]) {
        if C::IS_INTERPRETED {
            let totals = self.quarters.fold(add, terms, &self.runs);
            for (run, &total) in self.runs.drain(..).zip(totals) {
                self.totals[run.sum] = add.join(self.totals[run.sum], Some(T::from_word(total)));
            }
            return;
        }
        let mut start = 0;
        for run in self.runs.drain(..) {
            let mut totals = [add.identity; QUAD];
            each_quad(&terms[start..], run.len, add.identity.to_word(), |quad| {
                totals =
                    std::array::from_fn(|k| add.combine.apply(totals[k], T::from_word(quad[k])));
            });
            let [a, b, c, d] = totals;
            let total = add.combine.apply(add.combine.apply(a, c), add.combine.apply(b, d));
            self.totals[run.sum] = add.join(self.totals[run.sum], Some(total));
            start += run.len;
        }
    }
}

/// Visits the first `len` words, of which there is at least one. `identity` fills the last quad.
#[inline(always)]
fn each_quad(words: &[u64], len: usize, identity: u64, mut visit: impl FnMut([u64; QUAD])) {
    let quads = &words.as_chunks::<QUAD>().0[..len.div_ceil(QUAD)];
    let (last, whole) = quads.split_last().expect("a run has a term");
    for &quad in whole {
        visit(quad);
    }
    let live = live(len - whole.len() * QUAD);
    visit(std::array::from_fn(|k| blend(live[k], last[k], identity)));
}

/// Room for folding runs by an interpreted monoid.
#[derive(Default)]
struct Quarters {
    /// The first two words of each quad, and the last two.
    halves: [Vec<[u64; 2]>; 2],
    /// What the two halves combine to.
    pairs: Vec<[u64; 2]>,
    /// The runs that are not yet one word: the number of each, and its length.
    open: Vec<(usize, usize)>,
    totals: Vec<u64>,
}

impl Quarters {
    /// Combines each quad of every run into a word, round after round, until each run is one word.
    fn fold<C: Node>(&mut self, add: &Fold<C>, words: &mut [u64], runs: &[Run]) -> &[u64] {
        // A run of two words fills a quad.
        const MOST_QUADS: usize = BATCH / 2;

        let identity = add.identity.to_word();
        let [fronts, backs] = &mut self.halves;
        let [fronts, backs, pairs] = [fronts, backs, &mut self.pairs].map(|room| {
            room.resize(MOST_QUADS, [0; 2]);
            &mut room[..MOST_QUADS]
        });
        self.totals.resize(runs.len(), 0);
        self.open.extend(runs.iter().map(|run| run.len).enumerate());
        while !self.open.is_empty() {
            let mut start = 0;
            let mut count = 0;
            let mut kept = 0;
            for slot in 0..self.open.len() {
                let (number, len) = self.open[slot];
                let own = &words[start..];
                start += len;
                if len == 1 {
                    self.totals[number] = own[0];
                    continue;
                }
                each_quad(
                    own,
                    len,
                    identity,
                    #[inline(always)]
                    |[a, b, c, d]| {
                        fronts[count % MOST_QUADS] = [a, b];
                        backs[count % MOST_QUADS] = [c, d];
                        count += 1;
                    },
                );
                self.open[kept] = (number, len.div_ceil(QUAD));
                kept += 1;
            }
            self.open.truncate(kept);

            let halves = [fronts[..count].as_flattened(), backs[..count].as_flattened()];
            add.combine.eval_batch(&halves, pairs[..count].as_flattened_mut());
            let firsts = &mut fronts.as_flattened_mut()[..count];
            let seconds = &mut backs.as_flattened_mut()[..count];
            for ((first, second), &[a, b]) in firsts.iter_mut().zip(&mut *seconds).zip(&*pairs) {
                *first = a;
                *second = b;
            }
            add.combine.eval_batch(&[firsts, seconds], &mut words[..count]);
        }
        &self.totals
    }
}
