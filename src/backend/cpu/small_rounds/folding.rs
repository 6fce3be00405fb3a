//! Small rounds in which each new index gets the sum of the products that reach it.
//!
//! A round takes three passes. The first measures the frontier's rows. The second lists the
//! products that lead to an index not seen before the round, and the third adds them up.

use super::state::{AHEAD, State};
use crate::algebra::node::Node;
use crate::algebra::{Fold, MonoidKind, Ring, Scalar};
use crate::backend::seam::operations::Round;
use crate::host::bits::{bit, is_set};
use crate::host::memory::prefetch;
use crate::host::quads::{QUAD, Quads, blend, live};
use crate::host::rows::{HostRows, span};

/// `products` is scratch, as long as the state's columns.
#[inline(always)]
pub fn run<T: Scalar, A: Scalar>(
    state: &mut State<T>,
    products: &mut [T],
    ring: &Ring<impl Node<Out = T>, impl Node<Out = T>>,
    matrix: HostRows<A>,
    prefetches: bool,
    goes_on: &mut impl FnMut(Round) -> bool,
) {
    let quads = matrix.quads();
    loop {
        let entries = state.frontier().iter().map(|&row| matrix.span(row as usize).len()).sum();
        if state.count == 0 || !goes_on(Round { rows: state.count, entries, cost: entries }) {
            return;
        }
        let listed = list_products(state, products, ring, (matrix, &quads), prefetches);
        state.count = add_up(state, &products[..listed], &ring.add, prefetches);
        state.advance(state.count);
    }
}

/// Lists the products and their columns, and returns their number.
#[inline(always)]
fn list_products<T: Scalar, A: Scalar>(
    state: &mut State<T>,
    products: &mut [T],
    ring: &Ring<impl Node<Out = T>, impl Node<Out = T>>,
    (matrix, quads): (HostRows<A>, &Quads<A>),
    prefetches: bool,
) -> usize {
    let rows = &state.rows[..state.count];
    let values = &*state.values;
    let seen = &*state.seen;
    let columns = &mut *state.columns;
    let mut listed = 0;
    for (slot, &row) in rows.iter().enumerate() {
        if prefetches && let Some(&ahead) = rows.get(slot + AHEAD) {
            let start = matrix.offsets[ahead as usize] as usize;
            prefetch(matrix.indices.as_ptr(), start);
            if ring.reads_right() {
                matrix.prefetch_value(start);
            }
        }
        let row = row as usize;
        let span = span(matrix.offsets, row);
        let mut at = span.start;
        while at < span.end {
            let (quad, weights) = quads.at(at, ring.reads_right());
            let is_in_row = live(span.end - at);
            let room = &mut columns[listed..listed + QUAD];
            let product_room = &mut products[listed..listed + QUAD];
            // Every entry is written, and the next overwrites one that is not wanted.
            let mut wanted = 0;
            for k in 0..QUAD {
                room[wanted % QUAD] = quad[k];
                product_room[wanted % QUAD] = ring.product(|| values[row], || weights[k], row);
                wanted += usize::from(!is_set(seen, quad[k] as usize)) & is_in_row[k] as usize;
            }
            listed += wanted;
            at += QUAD;
        }
    }
    listed
}

/// Adds each product into its column, makes those columns the frontier, and returns their number.
#[inline(always)]
fn add_up<T: Scalar>(
    state: &mut State<T>,
    products: &[T],
    add: &Fold<impl Node<Out = T>>,
    prefetches: bool,
) -> usize {
    let values = &mut *state.values;
    let seen = &mut *state.seen;
    let rows = &mut *state.rows;
    let mut count = 0;
    for (&column, &product) in state.columns.iter().zip(products) {
        let index = column as usize;
        if prefetches {
            prefetch(state.offsets.as_ptr(), index);
        }
        let is_new = !is_set(seen, index);
        seen[index / 32] |= bit(index);
        values[index] = match add.kind() {
            MonoidKind::Any => product,
            _ => add.combine.apply(blend(-i32::from(is_new), add.identity, values[index]), product),
        };
        rows[count] = column;
        count += usize::from(is_new);
    }
    count
}
