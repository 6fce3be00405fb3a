//! Bringing patterns of one shape together.

use super::program::{Program, family};
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::Scalar;
use crate::backend::matrix::{Pattern, Rows};
use crate::backend::seam::Aligning;
use crate::backend::vector::VectorData;
use crate::backend::{Array, Store};

impl OpenCl {
    fn aligning(&self) -> Result<Program<'_>> {
        self.plain_program(family!("align", "tiles"))
    }
}

impl Aligning for OpenCl {
    fn align<T: Scalar>(
        &self,
        out: &mut VectorData<T>,
        matrix: Rows<T>,
        onto: &Pattern,
    ) -> Result<()> {
        let (tiles, width) = (self.tiles(onto)?, Buffer::<T>::WIDTH);
        self.aligning()?.launch(
            "align",
            tiles.groups(),
            &[
                &tiles,
                &onto.offsets,
                &onto.indices,
                &matrix,
                &width,
                &out.values,
                &out.support.bits,
            ],
        )
    }

    fn merge(&self, [a, b]: [&Pattern; 2]) -> Result<(Array<u32>, Array<u32>)> {
        let (offsets, indices) = (self.buffer(a.rows + 1)?, self.buffer(a.entries + b.entries)?);
        for (mine, other) in [(a, b), (b, a)] {
            let tiles = self.tiles(mine)?;
            self.aligning()?.launch(
                "merge",
                tiles.groups(),
                &[
                    &tiles,
                    &mine.offsets,
                    &mine.indices,
                    &other.offsets,
                    &other.indices,
                    &offsets,
                    &indices,
                ],
            )?;
        }
        Ok((Store::Device(offsets), Store::Device(indices)))
    }
}
