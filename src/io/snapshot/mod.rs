//! The snapshot: a graph's arrays as they are in memory. `docs/formats.md` has the layout.

mod check;
mod read;

pub use read::read;

use crate::Graph;
use crate::graph::{SortedIds, Weights};
use bytemuck::Pod;
use crc32fast::Hasher;
use std::io::{self, Write};

/// The first byte is not text, and the last shows a changed line end.
pub const MAGIC: &[u8; 8] = b"\x89semira\n";
const VERSION: u64 = 1;

/// The bytes that are still in the cache when their checksum is taken.
const PIECE: usize = 1 << 18;

mod flag {
    pub const DIRECTED: u64 = 1;
    /// Each arc has its reverse, with the same weight.
    pub const MIRRORED: u64 = 2;
    pub const RENUMBERED: u64 = 4;
}

mod ids {
    pub const CONSECUTIVE: u64 = 0;
    pub const LISTED: u64 = 1;
    pub const LABELS: u64 = 2;
}

mod weights {
    pub const NONE: u64 = 0;
    pub const U32: u64 = 1;
    pub const I64: u64 = 2;
    pub const F64: u64 = 3;
}

/// Between this machine's byte order and the file's, which is little-endian.
fn swap_if_big_endian<T>(bytes: &mut [u8]) {
    if cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(size_of::<T>()).for_each(<[u8]>::reverse);
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    checksum: Hasher,
}

impl Writer<'_> {
    fn array<T: Pod>(&mut self, elements: &[T]) -> io::Result<()> {
        bytemuck::cast_slice::<T, u8>(elements).chunks(PIECE).try_for_each(|piece| {
            let mut piece = piece.to_vec();
            swap_if_big_endian::<T>(&mut piece);
            self.checksum.update(&piece);
            self.out.write_all(&piece)
        })
    }

    /// The checksum of everything so far.
    fn seal(&mut self) -> io::Result<()> {
        self.array(&[self.checksum.clone().finalize()])
    }
}

pub fn write(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let (offsets, columns) = graph.adjacency.own_data().rows().on_host().structure();
    let renumbering = graph.ids.renumbering.as_ref();
    let flags = (u64::from(graph.is_directed()) * flag::DIRECTED)
        | (u64::from(graph.adjacency.is_known_symmetric()) * flag::MIRRORED)
        | (u64::from(renumbering.is_some()) * flag::RENUMBERED);
    let mut text = String::new();
    let (id_form, id_word) = match &graph.ids.sorted {
        SortedIds::Consecutive { first, .. } => (ids::CONSECUTIVE, *first),
        SortedIds::Listed(_) => (ids::LISTED, 0),
        SortedIds::Labels(labels) => {
            text.extend(labels.iter().flat_map(|label| [label, "\n"]));
            (ids::LABELS, text.len() as u64)
        }
    };
    let weight_form = match graph.weights {
        Weights::Small(_) => weights::U32,
        Weights::Integer(_) => weights::I64,
        Weights::Real(_) => weights::F64,
        Weights::None | Weights::Unreadable(_) => weights::NONE,
    };
    let vertices = graph.vertex_count() as u64;
    let arcs = columns.len() as u64;

    let mut writer = Writer { out, checksum: Hasher::new() };
    writer.array(MAGIC)?;
    writer.array(&[VERSION, flags, vertices, arcs, id_form, id_word, weight_form])?;
    writer.seal()?;
    match &graph.ids.sorted {
        SortedIds::Listed(ids) => writer.array(ids)?,
        _ => writer.array(text.as_bytes())?,
    }
    writer.array(renumbering.map_or(&[][..], |order| &order.row_of))?;
    writer.array(offsets)?;
    writer.array(columns)?;
    match &graph.weights {
        Weights::Small(weights) => writer.array(weights.values())?,
        Weights::Integer(weights) => writer.array(weights.values())?,
        Weights::Real(weights) => writer.array(weights.values())?,
        Weights::None | Weights::Unreadable(_) => {}
    }
    writer.seal()
}
