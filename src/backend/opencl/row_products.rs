//! Products without a mask, row by row.

use super::program::family;
use super::structure::Summand;
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::matrix::Pattern;
use crate::backend::seam::{Dots, RowProducts, Structure};
use crate::backend::vector::words_for;
use crate::backend::{Array, Store};

impl OpenCl {
    /// The items that share a row: about its mean length.
    fn team_for(&self, pattern: &Pattern) -> usize {
        (pattern.entries / pattern.rows.max(1)).next_power_of_two().min(32)
    }

    /// `results` are the lengths, or the offsets and the indices.
    fn find_columns(
        &self,
        [a, b]: [&Pattern; 2],
        results: [Option<&Buffer<u32>>; 3],
    ) -> Result<()> {
        let (words, [lengths, offsets, indices]) = (words_for(b.columns), &results);
        let most_words = (self.pool.memory().limit / 256).min(1 << 27) as usize;
        let groups = a.rows.min(most_words / words.max(1)).clamp(1, self.sizes.full_launch);
        let (team, marks) = (self.team_for(b), self.filled(groups * words, 0u32)?);
        self.plain_program(family!("product_pattern"))?.launch(
            "find_columns",
            groups,
            &[
                &a.rows, &a.offsets, &a.indices, &b.offsets, &b.indices, &team, &marks, &words,
                lengths, offsets, indices,
            ],
        )
    }
}

impl RowProducts for OpenCl {
    fn product_lengths(&self, left: &Pattern, right: &Pattern) -> Result<Array<u32>> {
        let lengths = self.buffer(left.rows)?;
        self.find_columns([left, right], [Some(&lengths), None, None])?;
        Ok(Store::Device(lengths))
    }

    fn product_pattern(
        &self,
        [left, right]: [&Pattern; 2],
        lengths: &Array<u32>,
        entries: usize,
    ) -> Result<(Array<u32>, Array<u32>)> {
        let offsets = self.prefix_sums(lengths.device(), Summand::Value)?;
        let indices = self.buffer(entries)?;
        self.find_columns([left, right], [None, Some(&offsets), Some(&indices)])?;
        // Transposing takes rows in any order and gives them sorted.
        let transposed = |shape, arrays| {
            self.transpose(&Pattern::new(&left.backend, shape, entries, arrays, false))
        };
        let unsorted = (Store::Device(offsets), Store::Device(indices));
        transposed((right.columns, left.rows), transposed((left.rows, right.columns), unsorted)?)
    }

    fn product_values<T: Scalar>(
        &self,
        product: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Array<T>> {
        let Dots { ring, mask, left, right } = product;
        let program = self
            .program(family!("product_values", "atomic_fold", "tiles"), |header| {
                header.ring(ring, product.operand_types()).atomics(&ring.add)
            })?;
        let (tiles, team) = (self.tiles(left.pattern)?, self.team_for(right.pattern));
        let values = self.filled(mask.entries, ring.add.identity)?;
        program.launch(
            "add_products",
            tiles.groups(),
            &[&tiles, left, right, &team, &mask.offsets, &mask.indices, &values],
        )?;
        Ok(Store::Device(values))
    }
}
