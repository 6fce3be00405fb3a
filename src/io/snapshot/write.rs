//! Writing a snapshot, in the latest version.

use super::header::{flag, ids, weights};
use super::{ALIGNMENT, MAGIC, VERSION, padding_after, swap_if_big_endian};
use crate::graph::{SortedIds, Weights};
use crate::host::tasks;
use crate::{Graph, IdKind};
use bytemuck::Pod;
use crc32fast::Hasher;
use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

/// A block has as many whole rows as hold this many arcs, and at least one. That is 16 MiB of
/// columns, so that a reader of some rows reads little else.
const ARCS_IN_A_BLOCK: u32 = 1 << 22;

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

fn blocks_of(offsets: &[u32]) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut first = 0;
    while first + 1 < offsets.len() {
        let rows =
            offsets[first + 1..].partition_point(|end| end - offsets[first] <= ARCS_IN_A_BLOCK);
        blocks.push(first..first + rows.max(1));
        first += rows.max(1);
    }
    blocks
}

pub fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let (offsets, columns) = graph.adjacency.own_data().rows().on_host().structure();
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

    let blocks = blocks_of(offsets);
    let arcs_of = |rows: &Range<usize>| offsets[rows.start] as usize..offsets[rows.end] as usize;
    let ends_in = |rows: &Range<usize>| -> Vec<u32> {
        offsets[rows.start + 1..=rows.end].iter().map(|end| end - offsets[rows.start]).collect()
    };
    let ends: Vec<_> = blocks.iter().map(ends_in).collect();
    let (weight_form, weight_bytes, width) = match &graph.weights {
        Weights::Small(weights) => (weights::U32, little_endian(weights.values()), 4),
        Weights::Integer(weights) => (weights::I64, little_endian(weights.values()), 8),
        Weights::Real(weights) => (weights::F64, little_endian(weights.values()), 8),
        Weights::None | Weights::Unreadable(_) => (weights::NONE, Cow::default(), 0),
    };
    let row_of = renumbering.map_or(&[][..], |order| &order.row_of);
    let mut sections = vec![little_endian(&numbers), text.as_bytes().into(), little_endian(row_of)];
    sections.extend(ends.iter().map(|ends| little_endian(ends)));
    sections.extend(blocks.iter().map(|rows| little_endian(&columns[arcs_of(rows)])));
    let weights_in = |arcs: Range<usize>| weight_bytes[width * arcs.start..width * arcs.end].into();
    sections.extend(blocks.iter().map(arcs_of).map(weights_in));
    let checksums = tasks::map(sections.len(), &|number| {
        let mut checksum = Hasher::new();
        checksum.update(&sections[number]);
        checksum.update(padding_of(&sections[number]));
        checksum.finalize()
    });

    let vertices = graph.vertex_count() as u64;
    let arcs = columns.len() as u64;
    let mut header = MAGIC.to_vec();
    header.extend(
        little_endian(&[VERSION, flags, vertices, arcs, id_form, id_word, weight_form]).iter(),
    );
    seal(&mut header);
    let mut words = vec![sources as u64, blocks.len() as u64];
    words.extend(blocks.iter().map(|rows| rows.end as u64));
    words.extend(blocks.iter().map(|rows| u64::from(offsets[rows.end])));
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
