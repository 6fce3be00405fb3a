//! What a back end states of its costs and its limits. The operations choose their strategies by
//! these, and never by which back end they are on.

#[derive(Clone, Copy)]
pub struct Costs {
    /// Whether every step pays for a launch and a wait, however little it does.
    pub has_step_overhead: bool,
    /// Of a product that folds every entry of a row.
    pub whole_rows: DirectionCosts,
    /// Of a product whose rows are usually settled by their first few entries.
    pub early_exits: DirectionCosts,
    /// The entries in a round, and the host's threads, from which relaxing a deep visit's rounds
    /// beats taking them one by one.
    pub fewest_entries_to_relax: usize,
    pub fewest_threads_to_relax: usize,
    /// The size of the widest value that many threads can combine into one place.
    pub widest_atomic: usize,
    /// Whether a product of two matrices, made row by row, adds each sum's terms in their order.
    /// If not, it adds them side by side, with atomics.
    pub adds_row_products_in_order: bool,
    /// Whether dot products with several blocks on the right take one pass over the mask.
    pub reduces_dots_across_blocks: bool,
    /// The bytes that an entry takes beside its value, while its matrix is built and sorted.
    pub bytes_to_build_an_entry: u64,
    /// The bytes of the largest array.
    pub largest_array: u64,
}

/// What decides between pushing and pulling, in units of one pulled entry.
#[derive(Clone, Copy)]
pub struct DirectionCosts {
    pub pushed_entry: f64,
    /// A row that the mask allows, beside its entries.
    pub pulled_row: f64,
    /// Any row, for the look at the mask.
    pub tested_row: f64,
}

impl DirectionCosts {
    /// A pushed entry takes an atomic write where a pulled one takes a read, and a mask is tested
    /// many rows at a time.
    pub const USUAL: Self = Self { pushed_entry: 4.0, pulled_row: 0.0, tested_row: 0.125 };
}
