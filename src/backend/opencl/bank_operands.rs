//! A bank as the arguments of a kernel, as `kernels/banks.cl` declares them.
//!
//! Each buffer among its arguments slows a launch by 0.4 µs on an H200, and a word costs nothing. So
//! the blocks' offsets are joined, and their values are left out unless they are read.

use super::arguments::{Argument, NO_BUFFER};
use super::banks::{Bank, Block, MOST_BLOCKS};
use super::buffer::Buffer;
use super::device::OpenCl;
use super::driver::Value;
use super::notes::{JoinedOffsets, Members, Notes};
use super::operands::{Ring, Rows, buffer_of};
use super::print::Header;
use super::program::family;
use crate::Result;
use crate::host::lock;
use std::sync::Arc;

/// What `BANK_OFFSETS` declares.
pub enum Offsets<'a> {
    OfOne(&'a Buffer),
    Joined(Arc<JoinedOffsets>),
}

impl Offsets<'_> {
    /// The blocks that a kernel has arguments for. All banks of several share one program.
    fn places(&self) -> usize {
        match self {
            Self::OfOne(_) => 1,
            Self::Joined(_) => MOST_BLOCKS,
        }
    }

    pub fn declare_in(&self, header: &mut Header) {
        header.define("BLOCKS", self.places());
    }
}

impl Argument for Offsets<'_> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        match self {
            Self::OfOne(offsets) => offsets.add_to(values),
            Self::Joined(joined) => {
                joined.offsets.add_to(values);
                values.extend(joined.members.ends.map(Value::Word));
            }
        }
    }
}

/// What `BANK` declares.
pub struct Entries<'a> {
    pub offsets: Offsets<'a>,
    blocks: &'a [Rows<'a>],
    places_with_values: usize,
}

impl Entries<'_> {
    pub fn declare_in(&self, header: &mut Header) {
        self.offsets.declare_in(header.define("BLOCKS_WITH_VALUES", self.places_with_values));
    }
}

impl Argument for Entries<'_> {
    fn add_to<'a>(&'a self, values: &mut Vec<Value<'a>>) {
        let blocks_in = |places| (0..places).map(|place| self.blocks.get(place));
        let indices =
            blocks_in(self.offsets.places()).map(|block| Some(buffer_of(&block?.pattern.indices)));
        let own_values = blocks_in(self.places_with_values).map(|block| Some(block?.values));
        let mask = |block: Option<&Rows>| Value::Word(block.map_or(0, |block| block.value_mask));

        self.offsets.add_to(values);
        for buffer in indices.chain(own_values) {
            match buffer {
                Some(buffer) => buffer.add_to(values),
                None => NO_BUFFER.add_to(values),
            }
        }
        values.extend(blocks_in(self.places_with_values).map(mask));
    }
}

impl OpenCl {
    pub(super) fn offsets_of<'a>(&self, bank: &Bank<'a, impl Block>) -> Result<Offsets<'a>> {
        let blocks = bank.blocks();
        let first = blocks[0].pattern();
        if blocks.len() == 1 {
            return Ok(Offsets::OfOne(buffer_of(&first.offsets)));
        }
        let members = Members::of(blocks);
        let mut kept = lock(&Notes::of(first).joined_offsets);
        let joined = match kept.take().filter(|joined| joined.members == members) {
            Some(joined) => joined,
            None => Arc::new(self.join_offsets(blocks, members)?),
        };
        Ok(Offsets::Joined(kept.insert(joined).clone()))
    }

    fn join_offsets(&self, blocks: &[impl Block], members: Members) -> Result<JoinedOffsets> {
        let rows = blocks[0].pattern().rows;
        let offsets = self.words(rows + blocks.len())?;
        let program = self.plain_program(family!("pattern"))?;
        let mut first_row = 0;
        for (place, block) in blocks.iter().enumerate() {
            let end = rows.min(members.ends[place] as usize);
            let count = end - first_row + 1;
            program.launch(
                "join_offsets",
                self.over(count),
                &[&block.pattern().offsets, &first_row, &count, &place, &offsets],
            )?;
            first_row = end;
        }
        Ok(JoinedOffsets { members, offsets })
    }

    /// For a bank that is the right operand of a semiring.
    pub(super) fn entries_of<'a>(
        &self,
        bank: &Bank<'a, Rows<'a>>,
        ring: &Ring,
    ) -> Result<Entries<'a>> {
        let offsets = self.offsets_of(bank)?;
        let places_with_values = if ring.reads_right() { offsets.places() } else { 1 };
        Ok(Entries { offsets, blocks: bank.blocks(), places_with_values })
    }
}
