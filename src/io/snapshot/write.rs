//! Writing a snapshot, in the latest version.

use super::header::{flag, ids, weights};
use super::{ALIGNMENT, MAGIC, VERSION, padding_after, swap_if_big_endian};
use crate::algebra::Scalar;
use crate::graph::{Ranged, SortedIds, Weights};
use crate::host::rows::{HostRows, totals_before};
use crate::host::tasks;
use crate::sparse::blocks::HostBlock;
use crate::{Graph, IdKind, Matrix};
use bytemuck::Pod;
use crc32fast::Hasher;
use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

/// A block has as many whole rows as hold this many arcs, and at least one. That is 16 MiB of
/// columns, so that a reader of some rows reads little else.
const MOST_ARCS_IN_A_BLOCK: u64 = 1 << 22;
/// A smaller graph gets smaller blocks, down to a page of columns, so that processes can share it evenly.
/// The same bounds hold for the rows.
const WANTED_BLOCKS: u64 = 256;
const FEWEST_ARCS_IN_A_BLOCK: u64 = 1 << 10;

fn little_endian<T: Pod>(elements: &[T]) -> Cow<'_, [u8]> {
    let mut bytes = Cow::Borrowed(bytemuck::cast_slice(elements));
    if cfg!(target_endian = "big") {
        swap_if_big_endian(bytes.to_mut(), size_of::<T>());
    }
    bytes
}

fn padding_of(section: &[u8]) -> &'static [u8] {
    &[0; ALIGNMENT][..padding_after(section.len())]
}

/// Adds the checksum of all so far.
fn seal(bytes: &mut Vec<u8>) {
    bytes.extend(crc32fast::hash(bytes).to_le_bytes());
}

/// Some rows, and their arcs in one of the matrix's own blocks.
struct Block<'a> {
    rows: Range<usize>,
    within: HostRows<'a, bool>,
    /// The number of that block.
    number: usize,
}

impl Block<'_> {
    fn arcs(&self) -> Range<usize> {
        self.within.offsets[self.rows.start] as usize..self.within.offsets[self.rows.end] as usize
    }

    /// Where each row ends, counted from the first arc.
    fn ends(&self) -> Vec<u32> {
        let offsets = &self.within.offsets[self.rows.start..=self.rows.end];
        offsets[1..].iter().map(|end| end - offsets[0]).collect()
    }
}

fn blocks_of(matrix: &Matrix<bool>) -> Vec<Block<'_>> {
    let share_of =
        |all: u64| (all / WANTED_BLOCKS).clamp(FEWEST_ARCS_IN_A_BLOCK, MOST_ARCS_IN_A_BLOCK);
    let most = share_of(matrix.count()) as u32;
    let most_rows = share_of(matrix.rows() as u64) as usize;
    let mut blocks = Vec::new();
    for (number, HostBlock { mut rows, matrix: within, .. }) in matrix.host_blocks().enumerate() {
        while !rows.is_empty() {
            let offsets = &within.offsets[rows.start..=rows.end];
            let end = rows.start
                + offsets[1..].partition_point(|end| end - offsets[0] <= most).clamp(1, most_rows);
            blocks.push(Block { rows: rows.start..end, within, number });
            rows.start = end;
        }
    }
    blocks
}

fn weights_in<'a, W: Scalar + Pod>(weights: &'a Ranged<W>, blocks: &[Block]) -> Vec<Cow<'a, [u8]>> {
    let all: Vec<_> = weights.matrix.host_blocks().collect();
    blocks
        .iter()
        .map(|block| little_endian(&all[block.number].matrix.values[block.arcs()]))
        .collect()
}

pub fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let renumbering = graph.ids.renumbering.as_ref();
    let flags = (u64::from(graph.is_directed()) * flag::DIRECTED)
        | (u64::from(graph.adjacency.is_known_symmetric()) * flag::MIRRORED)
        | (u64::from(renumbering.is_some()) * flag::RENUMBERED)
        | (u64::from(graph.is_bipartite()) * flag::BIPARTITE);
    let mut text = String::new();
    let mut numbers = Vec::new();
    let sorted = &graph.ids.sorted;
    let (id_form, id_word) = match (sorted, sorted.kind()) {
        (SortedIds::Consecutive { first, .. }, _) => (ids::CONSECUTIVE, *first),
        (_, IdKind::Numbers) => {
            numbers.extend(graph.vertices().filter_map(|id| id.as_number()));
            (ids::LISTED, 0)
        }
        (_, IdKind::Text) => {
            for label in (0..sorted.count()).filter_map(|position| sorted.label_at(position)) {
                text.push_str(label);
                numbers.push(text.len() as u64);
            }
            (ids::LABELS, text.len() as u64)
        }
    };
    let sources = if let SortedIds::Sides(sides) = sorted { sides[0].count() } else { 0 };

    let blocks = blocks_of(&graph.adjacency);
    let ends: Vec<_> = blocks.iter().map(Block::ends).collect();
    let (weight_form, weight_sections) = match &graph.weights {
        Weights::Small(weights) => (weights::U32, weights_in(weights, &blocks)),
        Weights::Integer(weights) => (weights::I64, weights_in(weights, &blocks)),
        Weights::Real(weights) => (weights::F64, weights_in(weights, &blocks)),
        Weights::None | Weights::Unreadable(_) => {
            (weights::NONE, vec![Cow::default(); blocks.len()])
        }
    };
    let row_of = renumbering.map_or(&[][..], |order| &order.row_of);
    let mut sections = vec![little_endian(&numbers), text.as_bytes().into(), little_endian(row_of)];
    sections.extend(ends.iter().map(|ends| little_endian(ends)));
    sections.extend(blocks.iter().map(|block| little_endian(&block.within.indices[block.arcs()])));
    sections.extend(weight_sections);
    let checksums = tasks::map(sections.len(), &|number| {
        let mut checksum = Hasher::new();
        checksum.update(&sections[number]);
        checksum.update(padding_of(&sections[number]));
        checksum.finalize()
    });

    let vertices = graph.vertex_count() as u64;
    let arcs = graph.adjacency.count();
    let mut header = MAGIC.to_vec();
    header.extend(
        little_endian(&[VERSION, flags, vertices, arcs, id_form, id_word, weight_form]).iter(),
    );
    seal(&mut header);
    let mut words = vec![sources as u64, blocks.len() as u64];
    words.extend(blocks.iter().map(|block| block.rows.end as u64));
    let arcs_in: Vec<_> = blocks.iter().map(|block| block.arcs().len() as u32).collect();
    words.extend(&totals_before(&arcs_in).map_err(io::Error::other)?[1..]);
    header.extend(little_endian(&words).iter());
    header.extend(little_endian(&checksums).iter());
    header.resize(header.len() + padding_after(header.len() + size_of::<u32>()), 0);
    seal(&mut header);

    out.write_all(&header)?;
    sections.iter().try_for_each(|section| {
        out.write_all(section)?;
        out.write_all(padding_of(section))
    })
}
