//! Dot products of rows, at the entries of a mask.

use super::program::{Program, family};
use super::{Buffer, OpenCl};
use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::{DotProducts, Dots};
use crate::backend::vector::words_for;
use crate::backend::{Array, Store};

const NO_BUFFER: Option<&Buffer<u32>> = None;

#[derive(PartialEq)]
enum Outcome {
    Stored,
    Reduced,
}

impl<C: Node, M, A: Scalar, B: Scalar> Dots<'_, C, M, A, B> {
    pub(super) fn operand_types(&self) -> [(&'static str, ScalarKind); 2] {
        [("A", A::KIND), ("B", B::KIND)]
    }
}

impl OpenCl {
    fn dot_program<A: Scalar, B: Scalar>(
        &self,
        dots: &Dots<impl Node, impl Node, A, B>,
        outcome: Outcome,
    ) -> Result<Program<'_>> {
        self.program(family!("dots", "fold", "tiles"), |header| {
            header.ring(&dots.ring, dots.operand_types());
            header
                .flag("STORES", outcome == Outcome::Stored)
                .flag("READS_LEFT", dots.ring.reads_left());
            header.define("FILTER_WORDS", self.sizes.filter_words)
        })
    }
}

impl DotProducts for OpenCl {
    fn dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<(Array<T>, Array<u32>)> {
        let (Dots { mask, left, right, .. }, tiles) = (dots, self.tiles(dots.mask)?);
        let (values, found) =
            (self.buffer(mask.entries)?, self.filled(words_for(mask.entries), 0)?);
        self.dot_program(dots, Outcome::Stored)?.launch(
            "search_dots",
            tiles.groups(),
            &[&tiles, &mask.offsets, &mask.indices, left, right, &values, &found, &NO_BUFFER],
        )?;
        Ok((Store::Device(values), Store::Device(found)))
    }

    fn reduce_dots<T: Scalar>(
        &self,
        dots: &Dots<impl Node<Out = T>, impl Node<Out = T>, impl Scalar, impl Scalar>,
    ) -> Result<Option<T>> {
        let (Dots { ring, mask, left, right }, tiles) = (dots, self.tiles(dots.mask)?);
        let (program, groups) = (self.dot_program(dots, Outcome::Reduced)?, tiles.groups());
        let (searched, filtered) = (self.partials(groups)?, self.partials(groups)?);
        let (offsets, indices) = (&mask.offsets, &mask.indices);
        program.launch(
            "search_dots",
            groups,
            &[&tiles, offsets, indices, left, right, &NO_BUFFER, &NO_BUFFER, &searched],
        )?;
        program.launch(
            "filter_dots",
            groups,
            &[&tiles, offsets, indices, left, right, &filtered],
        )?;
        let searched = self.join_partials(&searched, ring.add)?;
        let filtered = self.join_partials(&filtered, ring.add)?;
        Ok(ring.add.join(searched()?, filtered()?))
    }
}
