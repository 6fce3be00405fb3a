//! The start of a snapshot, which every version has, and the graph that it describes.

use super::reader::Reader;
use super::{MAGIC, VERSION, check};
use crate::algebra::Scalar;
use crate::backend::seam::Pattern;
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::graph::{Ids, Ranged, Renumbering, SortedIds, Weights};
use crate::{Context, Graph, Orientation, Result};

pub mod flag {
    pub const DIRECTED: u64 = 1;
    /// Each arc has its reverse, with the same weight.
    pub const MIRRORED: u64 = 2;
    pub const RENUMBERED: u64 = 4;
    /// From version 2 on.
    pub const BIPARTITE: u64 = 8;
}

pub mod ids {
    pub const CONSECUTIVE: u64 = 0;
    pub const LISTED: u64 = 1;
    pub const LABELS: u64 = 2;
}

pub mod weights {
    pub const NONE: u64 = 0;
    pub const U32: u64 = 1;
    pub const I64: u64 = 2;
    pub const F64: u64 = 3;
}

pub struct Header {
    pub version: u64,
    flags: u64,
    pub vertices: u64,
    pub arcs: u64,
    pub id_form: u64,
    /// The first consecutive id, or the bytes of the labels.
    pub id_word: u64,
    pub weight_form: u64,
}

/// What follows a header, as it was read.
pub struct Arrays<W> {
    /// None if they are out of order or cannot be.
    pub ids: Option<SortedIds>,
    pub row_of: Vec<u32>,
    pub offsets: Vec<u32>,
    pub columns: Vec<u32>,
    /// One for each column, or none.
    pub values: Vec<W>,
}

impl Header {
    pub fn read(reader: &mut Reader) -> Result<Self> {
        let start = reader.array::<u8>("bytes", MAGIC.len() as u64)?;
        reader.require(start == MAGIC, "it does not start like one; for text, pass --format")?;
        let [version] = reader.words()?;
        if !(1..=VERSION).contains(&version) {
            let cause = format!("it has version {version}, and this semira reads up to {VERSION}");
            return Err(reader.refusal(cause));
        }
        let [flags, vertices, arcs, id_form, id_word, weight_form] = reader.words()?;
        reader.seal()?;
        let header = Self { version, flags, vertices, arcs, id_form, id_word, weight_form };
        let later = if version > 1 { flag::BIPARTITE } else { 0 };
        let is_known = !header.has(!(flag::DIRECTED | flag::MIRRORED | flag::RENUMBERED | later));
        reader.require(
            is_known && header.has(flag::DIRECTED | flag::MIRRORED),
            "its flags are unknown",
        )?;
        reader.require(id_form <= ids::LABELS, "its form of ids is unknown")?;
        reader.require(weight_form <= weights::F64, "its form of weights is unknown")?;
        for (what, count) in [("vertices", vertices), ("arcs", arcs)] {
            check_len(what, count.try_into().unwrap_or(usize::MAX))?;
        }
        Ok(header)
    }

    pub fn has(&self, flag: u64) -> bool {
        self.flags & flag != 0
    }

    /// The length of the array of rows.
    pub fn renumbered(&self) -> u64 {
        if self.has(flag::RENUMBERED) { self.vertices } else { 0 }
    }

    /// Ids that are numbers, given the list of them if there is one.
    pub fn numbers(&self, listed: Vec<u64>) -> Option<SortedIds> {
        if self.id_form == ids::LISTED {
            return listed.is_sorted_by(|a, b| a < b).then_some(SortedIds::Listed(listed));
        }
        self.id_word.checked_add(self.vertices.saturating_sub(1))?;
        Some(SortedIds::Consecutive { first: self.id_word, count: self.vertices as usize })
    }

    /// Checks the arrays, and makes them a graph.
    pub fn graph<W: Scalar>(
        &self,
        reader: &Reader,
        Arrays { ids, row_of, offsets, columns, values }: Arrays<W>,
        variant: fn(Ranged<W>) -> Weights,
    ) -> Result<Graph> {
        let is_mirrored = self.has(flag::MIRRORED);
        // Inverting the rows keeps one thread busy while the others check the matrix.
        let (checked, renumbering) = unwatched(|| {
            rayon::join(
                || check::matrix(&offsets, &columns, &values, is_mirrored),
                || self.has(flag::RENUMBERED).then(|| Renumbering::of(row_of)),
            )
        });
        let loops = checked.map_err(|why| reader.refusal(why))?;
        let sorted = ids.ok_or_else(|| reader.refusal("its ids are not sound and ascending"))?;
        let renumbering = renumbering
            .map(|found| found.ok_or_else(|| reader.refusal("a row has no vertex")))
            .transpose()?;

        let shape = (self.vertices as usize, self.vertices as usize);
        let arrays = (offsets.into(), columns.into());
        let pattern =
            Pattern::new(&Context::cpu().backend, shape, self.arcs as usize, arrays, is_mirrored);
        let weights =
            if values.is_empty() { Weights::None } else { variant(Ranged::new(&pattern, values)?) };
        let orientation =
            if self.has(flag::DIRECTED) { Orientation::Directed } else { Orientation::Undirected };
        Ok(Graph::with_known_loops(
            Ids { sorted, renumbering },
            pattern,
            weights,
            orientation,
            loops,
        ))
    }
}
