//! Opening a snapshot. Nothing in it is trusted, since the kernels do not check indices.

use super::{MAGIC, PIECE, VERSION, check, flag, ids, swap_if_big_endian, weights};
use crate::algebra::Scalar;
use crate::backend::seam::Pattern;
use crate::base::checks::check_len;
use crate::graph::{Ids, Ranged, Renumbering, SortedIds, Weights};
use crate::host::memory::zeroed;
use crate::io::lines::Lines;
use crate::{Context, Error, Graph, Orientation, Result};
use bytemuck::Pod;
use crc32fast::Hasher;
use std::io::{self, BufRead, Read};
use std::sync::Arc;

struct Reader<'a> {
    file: Lines<'a>,
    checksum: Hasher,
}

impl Reader<'_> {
    fn refusal(&self, cause: impl Into<String>) -> Error {
        Error::Snapshot { path: self.file.path.into(), cause: cause.into() }
    }

    fn require(&self, holds: bool, otherwise: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.refusal(otherwise))
    }

    fn failure(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.refusal("it is cut short"),
            _ => Error::Io { path: self.file.path.into(), cause },
        }
    }

    /// The array takes no memory beyond what the file really fills.
    fn array<T: Pod>(&mut self, what: &'static str, len: u64) -> Result<Vec<T>> {
        let mut elements = zeroed(what, len.try_into().unwrap_or(usize::MAX))?;
        for piece in bytemuck::cast_slice_mut::<T, u8>(&mut elements).chunks_mut(PIECE) {
            self.file.source.read_exact(piece).map_err(|cause| self.failure(cause))?;
            self.checksum.update(piece);
            swap_if_big_endian::<T>(piece);
        }
        Ok(elements)
    }

    fn words<const N: usize>(&mut self) -> Result<[u64; N]> {
        self.array("words", N as u64).map(|words| std::array::from_fn(|at| words[at]))
    }

    fn seal(&mut self) -> Result<()> {
        let expected = self.checksum.clone().finalize();
        let found = self.array::<u32>("checksums", 1)?;
        self.require(found == [expected], "its checksum is wrong, so it is damaged")
    }

    /// Gives `None` for ids that are out of order or cannot be.
    fn ids(&mut self, form: u64, word: u64, count: u64) -> Result<Option<SortedIds>> {
        Ok(match form {
            ids::CONSECUTIVE => (word.checked_add(count.saturating_sub(1)))
                .map(|_| SortedIds::Consecutive { first: word, count: count as usize }),
            ids::LISTED => {
                let ids = self.array::<u64>("vertices", count)?;
                ids.is_sorted_by(|a, b| a < b).then_some(SortedIds::Listed(ids))
            }
            ids::LABELS => check::labels(&self.array("bytes of labels", word)?, count as usize)
                .map(SortedIds::Labels),
            _ => return Err(self.refusal("its form of ids is unknown")),
        })
    }

    /// Reads the rest of the file, with `count` weights, and checks the matrix.
    fn matrix<W: Scalar + Pod>(
        &mut self,
        (vertices, arcs, is_mirrored): (u64, u64, bool),
        variant: Option<fn(Ranged<W>) -> Weights>,
    ) -> Result<(Arc<Pattern>, Weights)> {
        let offsets = self.array("vertices", vertices + 1)?;
        let columns = self.array("arcs", arcs)?;
        let values = self.array::<W>("weights", variant.map_or(0, |_| arcs))?;
        self.seal()?;
        let has_ended = self.file.source.fill_buf().map(<[u8]>::is_empty);
        self.require(has_ended.map_err(|cause| self.failure(cause))?, "more follows its end")?;
        check::matrix(&offsets, &columns, &values, is_mirrored).map_err(|why| self.refusal(why))?;

        let shape = (vertices as usize, vertices as usize);
        let arrays = (offsets.into(), columns.into());
        let pattern =
            Pattern::new(&Context::cpu().backend, shape, arcs as usize, arrays, is_mirrored);
        let weights = match variant.filter(|_| arcs > 0) {
            Some(variant) => variant(Ranged::new(&pattern, values)?),
            None => Weights::None,
        };
        Ok((pattern, weights))
    }
}

pub fn read(file: Lines) -> Result<Graph> {
    let mut reader = Reader { file, checksum: Hasher::new() };
    let start = reader.array::<u8>("bytes", MAGIC.len() as u64)?;
    reader.require(start == MAGIC, "it does not start like one; for text, pass --format")?;
    let [version] = reader.words()?;
    if version != VERSION {
        let cause = format!("it has version {version}, and this semira reads up to {VERSION}");
        return Err(reader.refusal(cause));
    }
    let [flags, vertices, arcs, id_form, id_word, weight_form] = reader.words()?;
    reader.seal()?;
    let has = |flag: u64| flags & flag != 0;
    let is_known = !has(!(flag::DIRECTED | flag::MIRRORED | flag::RENUMBERED));
    reader.require(is_known && has(flag::DIRECTED | flag::MIRRORED), "its flags are unknown")?;
    for (what, count) in [("vertices", vertices), ("arcs", arcs)] {
        check_len(what, count.try_into().unwrap_or(usize::MAX))?;
    }

    let sorted = reader.ids(id_form, id_word, vertices)?;
    let row_of = has(flag::RENUMBERED).then(|| reader.array("vertices", vertices)).transpose()?;
    let outline = (vertices, arcs, has(flag::MIRRORED));
    let (pattern, weights) = match weight_form {
        weights::NONE => reader.matrix::<u32>(outline, None)?,
        weights::U32 => reader.matrix(outline, Some(Weights::Small))?,
        weights::I64 => reader.matrix(outline, Some(Weights::Integer))?,
        weights::F64 => reader.matrix(outline, Some(Weights::Real))?,
        _ => return Err(reader.refusal("its form of weights is unknown")),
    };
    let sorted = sorted.ok_or_else(|| reader.refusal("its ids are not sound and ascending"))?;
    let renumbering = row_of
        .map(|rows| Renumbering::of(rows).ok_or_else(|| reader.refusal("a row has no vertex")))
        .transpose()?;
    let orientation =
        if has(flag::DIRECTED) { Orientation::Directed } else { Orientation::Undirected };
    Ok(Graph::of(Ids { sorted, renumbering }, pattern, weights, orientation))
}
