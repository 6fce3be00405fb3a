//! Version 2: aligned sections, with the matrix in blocks of rows and its weights last.

use super::header::{Arrays, Header, flag, ids, weights};
use super::reader::Reader;
use super::sections::{self, Section};
use super::{ALIGNMENT, padding_after};
use crate::algebra::Scalar;
use crate::base::checks::check_len;
use crate::graph::{Ranged, SortedIds, Weights};
use crate::host::memory::zeroed;
use crate::host::scatter::SortedArcs;
use crate::host::tasks;
use crate::processes::Group;
use crate::sparse::blocks::{Cut, Spread, balanced_ends, block_count, equal_parts};
use crate::{Context, Graph, Result};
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
        let contents = Self {
            row_ends: checked(row_ends, &header.vertices)?,
            arc_ends: checked(arc_ends, &header.arcs)?,
            checksums,
            sources,
        };
        let arcs_in = |block| check_len("arcs in a block", contents.arcs_in(&(block..block + 1)));
        (0..blocks as usize).try_for_each(arcs_in).map(|()| contents)
    }

    fn rows_before(&self, block: usize) -> usize {
        block.checked_sub(1).map_or(0, |last| self.row_ends[last])
    }

    fn arcs_before(&self, block: usize) -> u64 {
        block.checked_sub(1).map_or(0, |last| self.arc_ends[last] as u64)
    }

    fn rows_in(&self, blocks: &Range<usize>) -> Range<usize> {
        self.rows_before(blocks.start)..self.rows_before(blocks.end)
    }

    fn arcs_in(&self, blocks: &Range<usize>) -> usize {
        (self.arcs_before(blocks.end) - self.arcs_before(blocks.start)) as usize
    }

    /// The runs of the file's blocks that each become one of this process's.
    fn runs(&self, group: Option<&Group>) -> (Vec<Range<usize>>, Cut) {
        let blocks = self.row_ends.len();
        let arcs_before = &|block| self.arcs_before(block);
        let split = |own: Range<usize>| {
            let count = block_count(&Context::cpu().backend, self.arcs_in(&own) as u64, 0);
            equal_parts(own.clone(), count.min(own.len()), arcs_before)
        };
        let (runs, spread) = match group {
            None => (split(0..blocks), None),
            Some(group) => {
                let ends = balanced_ends(
                    group.count,
                    blocks,
                    &|block| self.rows_before(block) as u64,
                    arcs_before,
                );
                let row_ends = ends.iter().map(|&end| self.rows_before(end)).collect();
                let own = Spread::new(group, ends).own_rows().flat_map(split).collect();
                (own, Some(Spread::new(group, row_ends)))
            }
        };
        let ranges = runs.iter().map(|run| self.rows_in(run)).collect();
        (runs, Cut { ranges, spread })
    }

    /// A section for each of the file's blocks, whose `len` it gives. Only the runs' have arrays.
    fn sections<'a, T: Pod>(
        &self,
        runs: &[Range<usize>],
        arrays: impl Iterator<Item = &'a mut [T]>,
        len: impl Fn(&Range<usize>) -> usize,
    ) -> Vec<Section<'a>> {
        let unread = |block| Section::unread::<T>(len(&(block..block + 1)));
        let mut sections: Vec<_> = (0..self.row_ends.len()).map(unread).collect();
        for (run, array) in runs.iter().zip(arrays) {
            let ends = run.clone().map(|block| len(&(run.start..block + 1)));
            run.clone()
                .zip(tasks::cut(array, ends))
                .for_each(|(block, part)| sections[block] = Section::of(part));
        }
        sections
    }

    /// Turns the ends of a run's rows, which count from each of its blocks, into offsets for all rows.
    fn mend_offsets(&self, reader: &Reader, run: &Range<usize>, offsets: &mut [u32]) -> Result<()> {
        for block in run.clone().map(|block| block..block + 1) {
            let ends = &mut offsets[1..][self.rows_in(&block)];
            let is_sound = *ends.last().unwrap_or(&0) as usize == self.arcs_in(&block);
            reader.require(is_sound, "its offsets are out of order")?;
            let before = self.arcs_in(&(run.start..block.start)) as u32;
            ends.iter_mut().for_each(|end| *end = end.saturating_add(before));
        }
        offsets[1 + self.rows_before(run.end)..].fill(self.arcs_in(run) as u32);
        Ok(())
    }
}

pub fn read(
    reader: Reader,
    file: Option<&File>,
    header: &Header,
    skips_weights: bool,
    group: Option<&Group>,
) -> Result<Graph> {
    match header.weight_form {
        weights::I64 => read_with(reader, file, header, skips_weights, group, Weights::Integer),
        weights::F64 => read_with(reader, file, header, skips_weights, group, Weights::Real),
        _ => read_with(reader, file, header, skips_weights, group, Weights::Small),
    }
}

fn read_with<W: Scalar + Pod>(
    mut reader: Reader,
    file: Option<&File>,
    header: &Header,
    skips_weights: bool,
    group: Option<&Group>,
    variant: fn(Ranged<W>) -> Weights,
) -> Result<Graph> {
    let contents = Contents::read(&mut reader, header)?;
    let vertices = header.vertices as usize;
    group.map_or(Ok(()), |group| group.check_same("snapshots", &contents.checksums))?;
    let has_labels = header.id_form == ids::LABELS;
    let has_weights = header.weight_form != weights::NONE;
    let label_bytes = if has_labels { header.id_word } else { 0 };

    let mut numbers =
        zeroed::<u64>("vertices", if header.id_form == ids::CONSECUTIVE { 0 } else { vertices })?;
    let mut text = zeroed::<u8>("bytes of labels", label_bytes.try_into().unwrap_or(usize::MAX))?;
    let mut row_of = zeroed::<u32>("vertices", header.renumbered() as usize)?;
    let has_values = has_weights && !skips_weights;
    let (runs, cut) = contents.runs(group);
    let room = |run| {
        let arcs = contents.arcs_in(run);
        check_len("arcs in a block", arcs)?;
        let values = zeroed::<W>("weights", if has_values { arcs } else { 0 })?;
        Ok(SortedArcs {
            offsets: zeroed("vertices", vertices + 1)?,
            columns: zeroed("arcs", arcs)?,
            values,
        })
    };
    let mut blocks = runs.iter().map(room).collect::<Result<Vec<_>>>()?;

    let mut ends = Vec::new();
    let mut columns = Vec::new();
    let mut values = Vec::new();
    for (block, rows) in blocks.iter_mut().zip(&cut.ranges) {
        ends.push(&mut block.offsets[1..][rows.clone()]);
        columns.push(&mut block.columns[..]);
        values.extend(has_values.then_some(&mut block.values[..]));
    }
    let mut sections =
        vec![Section::of(&mut numbers), Section::of(&mut text), Section::of(&mut row_of)];
    sections.extend(contents.sections(&runs, ends.into_iter(), |run| contents.rows_in(run).len()));
    sections.extend(contents.sections(&runs, columns.into_iter(), |run| contents.arcs_in(run)));
    if has_weights {
        sections.extend(contents.sections(&runs, values.into_iter(), |run| contents.arcs_in(run)));
    }
    sections::fill(&mut reader, file, sections, &contents.checksums)?;
    for (run, block) in runs.iter().zip(&mut blocks) {
        contents.mend_offsets(&reader, run, &mut block.offsets)?;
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
    header.graph(&reader, Arrays { ids, row_of, cut, blocks, has_values }, variant)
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
