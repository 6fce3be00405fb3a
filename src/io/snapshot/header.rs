//! The start of a snapshot, which every version has, and the graph that it describes.

use super::check::{self, Totals};
use super::reader::Reader;
use super::{MAGIC, VERSION};
use crate::algebra::Scalar;
use crate::backend::seam::{Layout, Pattern};
use crate::base::cancellation::unwatched;
use crate::base::checks::check_len;
use crate::graph::{Ids, Ranged, Renumbering, SortedIds, Weights};
use crate::host::scatter::SortedArcs;
use crate::sparse::blocks::{Cut, Spread};
use crate::{Context, Graph, Matrix, Orientation, Result};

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
    pub cut: Cut,
    /// One for each range, with an offset for every row of the graph.
    pub blocks: Vec<SortedArcs<W>>,
    pub has_values: bool,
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
        check_len("vertices", vertices.try_into().unwrap_or(usize::MAX))?;
        if version == 1 {
            check_len("arcs", arcs.try_into().unwrap_or(usize::MAX))?;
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
        Arrays { ids, row_of, cut, blocks, has_values }: Arrays<W>,
        variant: fn(Ranged<W>) -> Weights,
    ) -> Result<Graph> {
        let is_mirrored = self.has(flag::MIRRORED);
        let group = cut.spread.as_ref().map(Spread::group).transpose()?;
        let mut keys = check::random_keys();
        if let Some(group) = &group {
            keys = group.broadcast("keys", 0, &[keys])?[0];
        }
        let check_all = || {
            let add = |sum: Totals, block| {
                Ok(sum.plus(check::block(block, is_mirrored.then_some(keys))?))
            };
            blocks.iter().try_fold(Totals::default(), add)
        };
        // Inverting the rows keeps one thread busy while the others check the matrix.
        let invert = || self.has(flag::RENUMBERED).then(|| Renumbering::of(row_of));
        let (checked, renumbering) = unwatched(|| rayon::join(check_all, invert));
        let Totals { loops, balance } = checked.map_err(|why: &str| reader.refusal(why))?;
        let balance = group.map_or(Ok(balance), |group| group.sum("reverse arcs", balance))?;
        reader.require(balance == 0, "an arc lacks its reverse")?;
        let sorted = ids.ok_or_else(|| reader.refusal("its ids are not sound and ascending"))?;
        let renumbering = renumbering
            .map(|found| found.ok_or_else(|| reader.refusal("a row has no vertex")))
            .transpose()?;

        let shape = (self.vertices as usize, self.vertices as usize);
        let has_values = has_values && self.arcs > 0;
        let layout = |is_symmetric| Layout::of(has_values, is_symmetric);
        let is_symmetric = is_mirrored && cut.is_whole();
        let matrix_of = |SortedArcs { offsets, columns, values }| {
            let entries = columns.len();
            let arrays = (offsets.into(), columns.into());
            let pattern =
                Pattern::new(&Context::cpu().backend, shape, entries, arrays, is_symmetric);
            let values = if has_values { values } else { vec![W::ONE] };
            Matrix::on(&pattern, values.into(), layout(is_symmetric))
        };
        let mut blocks = blocks.into_iter().map(matrix_of).collect::<Result<Vec<_>>>()?;
        let matrix = match cut.is_whole() {
            true => blocks.remove(0),
            false => Matrix::assembled(cut, blocks, is_mirrored, layout(is_mirrored))?,
        };
        let adjacency = matrix.with_value(true)?;
        let weights = if has_values { variant(Ranged::new(matrix)?) } else { Weights::None };
        let orientation =
            if self.has(flag::DIRECTED) { Orientation::Directed } else { Orientation::Undirected };
        Graph::with_own_loops(Ids { sorted, renumbering }, adjacency, weights, orientation, loops)
    }
}
