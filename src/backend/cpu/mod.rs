//! The CPU back end, on rayon's threads. Work too small to repay a fork stays on the calling one.
//!
//! On a sparse graph a mispredicted branch costs more than a row's work, so the inner loops keep
//! their outcomes in data, and treat a short row as if it had a fixed length.

mod align;
mod batches;
mod bit_rows;
mod condensing;
mod contract;
mod dense;
mod dots;
mod entries;
mod fixpoints;
mod groups;
mod layers;
mod least;
mod masks;
mod passes;
mod peel;
mod pull;
mod push;
mod relax;
mod row_products;
mod row_sums;
mod scatter;
mod select;
mod sides;
mod sieve;
mod small_rounds;
mod storage;
mod structure;
mod tally;
mod terms;
mod trees;
mod unite;
mod vectors;

use super::seam::{Costs, DirectionCosts};

pub struct Cpu;

pub const COSTS: Costs = Costs {
    has_step_overhead: false,
    whole_rows: DirectionCosts::USUAL,
    // A processor mispredicts the end of each row that it pulls, and here a push only marks.
    early_exits: DirectionCosts { pushed_entry: 1.5, pulled_row: 8.0, ..DirectionCosts::USUAL },
    // Relaxing is about three times the work of a visit, which only many threads make up for.
    fewest_entries_to_relax: 1024,
    fewest_threads_to_relax: 6,
    widest_atomic: 8,
    adds_row_products_in_order: true,
    reduces_dots_across_blocks: false,
    bytes_to_build_an_entry: 4,
    largest_array: u64::MAX,
};
