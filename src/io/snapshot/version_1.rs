//! Version 1: the arrays one after another, under one checksum.

use super::header::{Arrays, Header, ids, weights};
use super::reader::Reader;
use crate::algebra::Scalar;
use crate::graph::{Ranged, SortedIds, Weights, is_label};
use crate::host::scatter::SortedArcs;
use crate::sparse::blocks::Cut;
use crate::{Graph, Result};
use bytemuck::Pod;
use std::sync::Arc;

pub fn read(reader: Reader, header: &Header) -> Result<Graph> {
    match header.weight_form {
        weights::I64 => read_with(reader, header, Weights::Integer),
        weights::F64 => read_with(reader, header, Weights::Real),
        _ => read_with(reader, header, Weights::Small),
    }
}

fn read_with<W: Scalar + Pod>(
    mut reader: Reader,
    header: &Header,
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
    let matrix = SortedArcs {
        offsets: reader.array("vertices", vertices + 1)?,
        columns: reader.array("arcs", arcs)?,
        values: reader.array("weights", if has_values { arcs } else { 0 })?,
    };
    let cut = Cut::whole(vertices as usize);
    let arrays = Arrays { ids, row_of, cut, blocks: vec![matrix], has_values };
    reader.seal()?;
    reader.require_end()?;
    header.graph(&reader, arrays, variant)
}

/// A label a line, each as a text file could have given it.
fn labels(bytes: &[u8], count: usize) -> Option<SortedIds> {
    let text = str::from_utf8(bytes).ok()?;
    let lines = || text.split_terminator('\n');
    let is_sound = lines().all(is_label) && lines().is_sorted_by(|a, b| a < b);
    let labels = is_sound.then(|| lines().map(Arc::from).collect::<Vec<_>>());
    labels.filter(|all| all.len() == count).map(SortedIds::Labels)
}
