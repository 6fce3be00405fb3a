//! Version 1: the arrays one after another, under one checksum.

use super::header::{Arrays, Header, ids, weights};
use super::reader::Reader;
use crate::algebra::Scalar;
use crate::graph::{Ranged, SortedIds, Weights, is_label};
use crate::host::memory::reserved;
use crate::host::scatter::SortedArcs;
use crate::processes::Group;
use crate::sparse::blocks::{Cut, Spread};
use crate::{Context, Graph, Result};
use bytemuck::Pod;
use std::ops::Range;
use std::sync::Arc;

pub fn read(reader: Reader, header: &Header, group: Option<&Group>) -> Result<Graph> {
    match header.weight_form {
        weights::I64 => read_with(reader, header, group, Weights::Integer),
        weights::F64 => read_with(reader, header, group, Weights::Real),
        _ => read_with(reader, header, group, Weights::Small),
    }
}

fn read_with<W: Scalar + Pod>(
    mut reader: Reader,
    header: &Header,
    group: Option<&Group>,
    variant: fn(Ranged<W>) -> Weights,
) -> Result<Graph> {
    let &Header { vertices, arcs, .. } = header;
    let ids = match header.id_form {
        ids::LABELS => labels(&reader.array("bytes of labels", header.id_word)?, vertices as usize),
        ids::LISTED => header.numbers(reader.array("vertices", vertices)?),
        _ => header.numbers(Vec::new()),
    };
    let has_values = header.weight_form != weights::NONE;
    let row_of = reader.array("vertices", header.renumbered())?;
    let offsets = reader.array("vertices", vertices + 1)?;
    let (cut, blocks) = match group {
        Some(group) => read_own_blocks(&mut reader, header, &offsets, group)?,
        None => {
            let columns = reader.array("arcs", arcs)?;
            let values = reader.array("weights", if has_values { arcs } else { 0 })?;
            (Cut::whole(vertices as usize), vec![SortedArcs { offsets, columns, values }])
        }
    };
    let checksum = reader.seal()?;
    reader.require_end()?;
    group.map_or(Ok(()), |group| group.check_same("snapshots", &checksum))?;
    header.graph(&reader, Arrays { ids, row_of, cut, blocks, has_values }, variant)
}

/// Reads the columns and any weights, and keeps those of this process's rows.
fn read_own_blocks<W: Scalar + Pod>(
    reader: &mut Reader,
    header: &Header,
    offsets: &[u32],
    group: &Group,
) -> Result<(Cut, Vec<SortedArcs<W>>)> {
    let rows = header.vertices as usize;
    let before = &|row: usize| u64::from(offsets[row]);
    let are_sound = before(0) == 0 && offsets.is_sorted() && before(rows) == header.arcs;
    reader.require(are_sound, "its offsets are out of order")?;
    let spread = Spread::balanced(group, rows, before);
    let cut = Cut::balanced(&Context::cpu().backend, rows, Some(spread), before);
    let spans: Vec<_> = cut.ranges.iter().map(|own| offsets[own.start]..offsets[own.end]).collect();

    let columns = read_spans(reader, "arcs", &spans, header.arcs)?;
    let values = match header.weight_form {
        weights::NONE => vec![Vec::new(); spans.len()],
        _ => read_spans(reader, "weights", &spans, header.arcs)?,
    };
    let mut blocks = Vec::new();
    for ((span, columns), values) in spans.iter().zip(columns).zip(values) {
        let mut own = reserved("vertices", offsets.len())?;
        own.extend(offsets.iter().map(|&offset| offset.clamp(span.start, span.end) - span.start));
        blocks.push(SortedArcs { offsets: own, columns, values });
    }
    Ok((cut, blocks))
}

/// Reads an array of `len` elements, and keeps some ascending spans of it.
fn read_spans<T: Pod>(
    reader: &mut Reader,
    what: &'static str,
    spans: &[Range<u32>],
    len: u64,
) -> Result<Vec<Vec<T>>> {
    let width = size_of::<T>() as u64;
    let mut kept = Vec::new();
    let mut done = 0;
    for span in spans {
        reader.pass_over(u64::from(span.start - done) * width)?;
        kept.push(reader.array(what, span.len() as u64)?);
        done = span.end;
    }
    reader.pass_over((len - u64::from(done)) * width)?;
    Ok(kept)
}

/// A label a line, each as a text file could have given it.
fn labels(bytes: &[u8], count: usize) -> Option<SortedIds> {
    let text = str::from_utf8(bytes).ok()?;
    let lines = || text.split_terminator('\n');
    let is_sound = lines().all(is_label) && lines().is_sorted_by(|a, b| a < b);
    let labels = is_sound.then(|| lines().map(Arc::from).collect::<Vec<_>>());
    labels.filter(|all| all.len() == count).map(SortedIds::Labels)
}
