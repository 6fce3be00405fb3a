//! Version 2: aligned sections, with the matrix in blocks of rows and its weights last.

use super::header::{Arrays, Header, flag, ids, weights};
use super::reader::Reader;
use super::sections::{self, Section};
use super::{ALIGNMENT, padding_after};
use crate::algebra::Scalar;
use crate::graph::{Ranged, SortedIds, Weights};
use crate::host::memory::zeroed;
use crate::host::tasks;
use crate::{Graph, Result};
use bytemuck::Pod;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

/// The numbers, the labels and the rows.
const SECTIONS_OF_IDS: u64 = 3;
/// The ends of its rows, its columns and its weights.
const SECTIONS_OF_A_BLOCK: u64 = 3;

struct Contents {
    /// The vertices on the first side, in a bipartite graph.
    sources: u64,
    /// The rows and the arcs up to the end of each block.
    row_ends: Vec<usize>,
    arc_ends: Vec<usize>,
    checksums: Vec<u32>,
}

impl Contents {
    fn read(reader: &mut Reader, header: &Header) -> Result<Self> {
        const UNSOUND: &str = "its blocks do not add up to the graph";

        let [sources, blocks] = reader.words()?;
        reader.require(blocks <= header.vertices, UNSOUND)?;
        let row_ends = reader.array::<u64>("blocks", blocks)?;
        let arc_ends = reader.array::<u64>("blocks", blocks)?;
        let checksums =
            reader.array("checksums", SECTIONS_OF_IDS + SECTIONS_OF_A_BLOCK * blocks)?;
        let padding = padding_after(reader.position + size_of::<u32>());
        reader.fill(&mut [0; ALIGNMENT][..padding], 1)?;
        reader.seal()?;
        let checked = |ends: Vec<u64>, total| {
            reader.require(ends.is_sorted() && ends.last().unwrap_or(&0) == total, UNSOUND)?;
            Result::Ok(ends.into_iter().map(|end| end as usize).collect())
        };
        Ok(Self {
            row_ends: checked(row_ends, &header.vertices)?,
            arc_ends: checked(arc_ends, &header.arcs)?,
            checksums,
            sources,
        })
    }

    /// The arcs before each block, and those in it.
    fn arcs(&self) -> impl Iterator<Item = (usize, usize)> {
        let starts = [0].into_iter().chain(self.arc_ends.iter().copied());
        starts.zip(&self.arc_ends).map(|(start, end)| (start, end - start))
    }
}

pub fn read(
    reader: Reader,
    file: Option<&File>,
    header: &Header,
    skips_weights: bool,
) -> Result<Graph> {
    match header.weight_form {
        weights::I64 => read_with(reader, file, header, skips_weights, Weights::Integer),
        weights::F64 => read_with(reader, file, header, skips_weights, Weights::Real),
        _ => read_with(reader, file, header, skips_weights, Weights::Small),
    }
}

fn read_with<W: Scalar + Pod>(
    mut reader: Reader,
    file: Option<&File>,
    header: &Header,
    skips_weights: bool,
    variant: fn(Ranged<W>) -> Weights,
) -> Result<Graph> {
    let contents = Contents::read(&mut reader, header)?;
    let vertices = header.vertices as usize;
    let arcs = header.arcs as usize;
    let has_labels = header.id_form == ids::LABELS;
    let has_weights = header.weight_form != weights::NONE;
    let label_bytes = if has_labels { header.id_word } else { 0 };

    let mut numbers =
        zeroed::<u64>("vertices", if header.id_form == ids::CONSECUTIVE { 0 } else { vertices })?;
    let mut text = zeroed::<u8>("bytes of labels", label_bytes.try_into().unwrap_or(usize::MAX))?;
    let mut row_of = zeroed::<u32>("vertices", header.renumbered() as usize)?;
    let mut offsets = zeroed::<u32>("vertices", vertices + 1)?;
    let mut columns = zeroed::<u32>("arcs", arcs)?;
    let mut values = zeroed::<W>("weights", if has_weights && !skips_weights { arcs } else { 0 })?;

    let row_ends = || contents.row_ends.iter().copied();
    let arc_ends = || contents.arc_ends.iter().copied();
    let mut wanted =
        vec![Section::of(&mut numbers), Section::of(&mut text), Section::of(&mut row_of)];
    wanted.extend(tasks::cut(&mut offsets[1..], row_ends()).map(Section::of));
    wanted.extend(tasks::cut(&mut columns, arc_ends()).map(Section::of));
    let mut bytes_left_unread = 0;
    if !values.is_empty() {
        wanted.extend(tasks::cut(&mut values, arc_ends()).map(Section::of));
    } else if has_weights {
        let bytes =
            |(_, arcs)| (arcs as u64 * size_of::<W>() as u64).next_multiple_of(ALIGNMENT as u64);
        bytes_left_unread = contents.arcs().map(bytes).sum();
    }
    sections::fill(&mut reader, file, wanted, &contents.checksums, bytes_left_unread)?;

    for (ends, (before, own)) in tasks::cut(&mut offsets[1..], row_ends()).zip(contents.arcs()) {
        reader
            .require(*ends.last().unwrap_or(&0) as usize == own, "its offsets are out of order")?;
        ends.iter_mut().for_each(|end| *end = end.saturating_add(before as u32));
    }
    let ids_at = |positions: Range<usize>| match has_labels {
        true => labels(&text, &numbers, positions),
        false => header.numbers(numbers.get(positions).unwrap_or_default().to_vec()),
    };
    let ids = match header.has(flag::BIPARTITE) {
        true if header.id_form == ids::CONSECUTIVE || contents.sources > header.vertices => None,
        true => {
            let sources = contents.sources as usize;
            ids_at(0..sources)
                .zip(ids_at(sources..vertices))
                .map(|both| SortedIds::Sides(Box::new(both.into())))
        }
        false => ids_at(0..vertices),
    };
    header.graph(&reader, Arrays { ids, row_of, offsets, columns, values }, variant)
}

/// `ends` has the byte after each label.
fn labels(bytes: &[u8], ends: &[u64], positions: Range<usize>) -> Option<SortedIds> {
    let label = |position: usize| {
        let start = position.checked_sub(1).map_or(0, |before| ends[before]);
        let span = start.try_into().ok()?..ends[position].try_into().ok()?;
        str::from_utf8(bytes.get::<Range<usize>>(span)?).ok().map(Arc::from)
    };
    let labels: Vec<Arc<str>> = positions.map(label).collect::<Option<_>>()?;
    labels.is_sorted_by(|a, b| a < b).then_some(SortedIds::Labels(labels))
}
