//! One thread's part of a relaxation: following the entries of waiting rows.

use super::buckets::{Buckets, Scale, Tally, Waiting};
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::cpu::batches::Operands;
use crate::backend::cpu::vectors::SharedVector;
use crate::backend::seam::operations::Relaxation;
use crate::host::bits::{bit, ones, pack, words_for};
use crate::host::memory::prefetch;
use crate::host::quads::{QUAD, Quads};
use crate::host::rows::{HostRows, stays_in_cache};
use std::ops::Range;

/// The rows whose loads are started together.
pub const CHUNK: usize = 64;
/// Offers gather until there are this many.
const OFFERS: usize = 256;
/// A row with more entries is cut into pieces of this many, which any thread may take.
pub const PIECE: usize = 4096;
/// A smaller vector stays near the processor, where prefetching its values only adds work.
const BYTES_TO_PREFETCH: usize = 2 << 20;

/// Some entries of a row, and that row's value.
#[derive(Clone, Copy)]
pub struct Piece<T> {
    pub row: u32,
    start: u32,
    end: u32,
    value: T,
}

#[repr(align(128))]
pub struct Lane<T> {
    pub buckets: Buckets<T>,
    pub pieces: Vec<Piece<T>>,
    pub tally: Tally,
    pub scratch: Vec<Waiting<T>>,
    live: [Piece<T>; CHUNK],
    offers: Offers<T>,
    /// For an interpreted multiply, what the offers' values are still to be made of.
    operands: Operands,
}

/// Products, and the column that each is for.
struct Offers<T> {
    columns: [u32; OFFERS + QUAD],
    values: [T; OFFERS + QUAD],
}

impl<T: Scalar> Lane<T> {
    pub fn new() -> Self {
        Self {
            buckets: Buckets::new(),
            pieces: Vec::new(),
            tally: Tally::default(),
            scratch: Vec::new(),
            live: [Piece { row: 0, start: 0, end: 0, value: T::ZERO }; CHUNK],
            offers: Offers { columns: [0; OFFERS + QUAD], values: [T::ZERO; OFFERS + QUAD] },
            operands: Operands::default(),
        }
    }
}

/// How the lanes of one step work.
#[derive(Clone, Copy)]
pub struct Step {
    pub scale: Scale,
    /// The bucket being taken. Nothing goes into one before it.
    pub bucket: usize,
    /// No other lane runs, so no write needs to be atomic, and a new entry gets its bit at once.
    pub is_alone: bool,
    /// There are other threads for the pieces of a long row.
    pub cuts_long_rows: bool,
    /// A round, unlike a step, must not see its own improvements.
    pub skips_stale: bool,
}

/// The part that depends on the semiring, behind which the rest is compiled once for each type.
pub trait Follow<T>: Sync {
    fn is_current(&self, waiting: &Waiting<T>) -> bool;
    /// Follows the entries of at most [`CHUNK`] rows.
    fn rows(&self, lane: &mut Lane<T>, step: &Step, rows: &[Waiting<T>]);
    fn piece(&self, lane: &mut Lane<T>, step: &Step, piece: Piece<T>);
}

/// The entries in any row, whichever block has it.
pub trait RowLengths: Sync {
    fn length_of(&self, row: u32) -> usize;
}

/// It follows the rows of one block.
pub struct Follower<'a, C: Node, M, A> {
    out: SharedVector<'a, C::Out>,
    matrix: HostRows<'a, A>,
    quads: Quads<'a, A>,
    relaxation: &'a Relaxation<'a, C, M, A>,
    lengths: &'a dyn RowLengths,
}

impl<'a, C: Node, M, A: Scalar> Follower<'a, C, M, A> {
    pub fn new(
        out: SharedVector<'a, C::Out>,
        relaxation: &'a Relaxation<'a, C, M, A>,
        lengths: &'a dyn RowLengths,
    ) -> Self {
        let matrix = relaxation.matrix.on_host();
        Self { out, matrix, quads: matrix.quads(), relaxation, lengths }
    }
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, A: Scalar> Follow<T> for Follower<'_, C, M, A> {
    #[inline(always)]
    fn is_current(&self, waiting: &Waiting<T>) -> bool {
        self.out.values.get(waiting.row as usize).to_word() == waiting.value.to_word()
    }

    fn rows(&self, lane: &mut Lane<T>, step: &Step, rows: &[Waiting<T>]) {
        if !stays_in_cache(self.matrix.offsets) {
            for waiting in rows {
                prefetch(self.matrix.offsets.as_ptr(), waiting.row as usize);
                self.out.values.prefetch(waiting.row as usize);
            }
        }
        let mut count = 0;
        for waiting in rows {
            let Range { start, end } = self.matrix.span(waiting.row as usize);
            let Waiting { row, value } = *waiting;
            lane.live[count] = Piece { row, start: start as u32, end: end as u32, value };
            count += usize::from(self.is_current(waiting) | !step.skips_stale);
        }
        lane.tally.work += rows.len();
        self.follow(lane, step, count);
    }

    fn piece(&self, lane: &mut Lane<T>, step: &Step, piece: Piece<T>) {
        lane.live[0] = piece;
        self.follow(lane, step, 1);
    }
}

impl<T: Scalar, C: Node<Out = T>, M: Node<Out = T>, A: Scalar> Follower<'_, C, M, A> {
    /// Gathers the products of the live pieces, and settles them.
    #[inline(never)]
    fn follow(&self, lane: &mut Lane<T>, step: &Step, live: usize) {
        const AHEAD: usize = 6;
        let ring = self.relaxation.ring;
        let matrix = self.matrix;
        let load = |piece: &Piece<T>| {
            for at in [piece.start, piece.start + 16, piece.end.min(piece.start + 32)] {
                prefetch(matrix.indices.as_ptr(), at as usize);
                ring.reads_right().then(|| matrix.prefetch_value(at as usize));
            }
        };
        let loaded = if stays_in_cache(matrix.offsets) { 0 } else { live };
        lane.live[..loaded.min(AHEAD)].iter().for_each(load);
        let loads_targets = self.out.values.bytes() >= BYTES_TO_PREFETCH;
        if M::IS_INTERPRETED {
            lane.operands.make_room(OFFERS + QUAD);
        }
        let mut count = 0;
        for slot in 0..live {
            lane.live[..loaded].get(slot + AHEAD).map(load);
            let Piece { row, start, end, value } = lane.live[slot];
            let mut at = start as usize;
            let end = end as usize;
            if end - at > PIECE && step.cuts_long_rows {
                let piece = |start| Piece {
                    row,
                    start,
                    end: (start + PIECE as u32).min(end as u32),
                    value,
                };
                lane.pieces.extend((start..end as u32).step_by(PIECE).map(piece));
                continue;
            }
            lane.tally.work += end - at;
            while at < end {
                let (columns, weights) = self.quads.at(at, ring.reads_right());
                // The old values then arrive while this loop waits for rows.
                if loads_targets {
                    columns.iter().for_each(|&column| self.out.values.prefetch(column as usize));
                }
                // The next quad overwrites what is too much.
                let place = count % OFFERS;
                lane.offers.columns[place..][..QUAD].copy_from_slice(columns);
                if M::IS_INTERPRETED {
                    let Operands { lefts, rights, indices, .. } = &mut lane.operands;
                    lefts[place..][..QUAD].fill(value.to_word());
                    rights[place..][..QUAD].copy_from_slice(&weights.map(A::to_word));
                    indices[place..][..QUAD].fill(row.into());
                } else {
                    let product = |weight| ring.product(|| value, || weight, row as usize);
                    lane.offers.values[place..][..QUAD].copy_from_slice(&weights.map(product));
                }
                count += QUAD.min(end - at);
                at += QUAD;
                if count >= OFFERS {
                    self.settle(lane, step, std::mem::take(&mut count));
                }
            }
        }
        self.settle(lane, step, count);
    }

    /// Moves the offers that look like improvements to the front, and returns their number. Their
    /// old values are read in a loop of their own, where many loads can be in flight.
    #[inline(always)]
    fn sift(&self, Offers { columns, values }: &mut Offers<T>, count: usize) -> usize {
        let add = self.relaxation.ring.add;
        let out = self.out.values;
        let mut kept = 0;
        let mut improves = [0u8; OFFERS + 32];
        for ((flag, &column), &value) in improves.iter_mut().zip(&columns[..count]).zip(&*values) {
            let old = out.get(column as usize);
            let changes = add.combine.apply(old, value).to_word() != old.to_word();
            *flag = u8::from(changes | (old == add.identity)) << 7;
        }
        for (word, flags) in improves.as_chunks().0[..words_for(count)].iter().enumerate() {
            for at in ones(word, pack(flags)) {
                (columns[kept], values[kept]) = (columns[at], values[at]);
                kept += 1;
            }
        }
        kept
    }

    #[inline(never)]
    fn settle(&self, lane: &mut Lane<T>, step: &Step, count: usize) {
        let Relaxation { ring, descending, bound, .. } = *self.relaxation;
        let Step { scale, bucket, is_alone, .. } = *step;
        let add = ring.add;
        let out = self.out;
        let end_of_bucket = scale.end_of(bucket);
        if M::IS_INTERPRETED {
            let products = lane.operands.multiply(&ring.multiply, count);
            for (value, &word) in lane.offers.values.iter_mut().zip(&*products) {
                *value = T::from_word(word);
            }
        }
        let count = self.sift(&mut lane.offers, count);
        for (&row, &value) in lane.offers.columns[..count].iter().zip(&lane.offers.values) {
            let index = row as usize;
            let offer = add.combine.apply(add.identity, value);
            if if descending { offer < bound } else { offer > bound } {
                continue;
            }
            let replaced = if is_alone {
                let old = out.values.get(index);
                let new = add.combine.apply(old, offer);
                out.values.set(index, new);
                (new.to_word() != old.to_word()).then(|| {
                    out.bits.set(index / 32, out.bits.get(index / 32) | bit(index));
                    old
                })
            } else {
                out.values.update(index, |old| add.combine.apply(old, offer))
            };
            match replaced {
                Some(old) if scale.key(old) < end_of_bucket => {
                    lane.tally.redone += 1 + self.lengths.length_of(row);
                }
                Some(_) => {}
                // An offer of the identity changes no value, but it does make an entry.
                None if offer == add.identity
                    && out.values.get(index) == add.identity
                    && out.bits.claim_bit(index) => {}
                None => continue,
            }
            lane.buckets.push(scale.bucket(offer).max(bucket), Waiting { row, value: offer });
        }
    }
}
