//! Filling arrays from a snapshot's sections, each of which has a checksum of its own.

use super::reader::{CUT_SHORT, DAMAGED, Reader, TOO_LONG};
use super::{ALIGNMENT, PIECE, padding_after, swap_if_big_endian};
use crate::Result;
use crate::host::{lock, tasks};
use crate::io::parallel_file::read_at;
use bytemuck::Pod;
use crc32fast::Hasher;
use std::fs::File;
use std::sync::Mutex;

/// Where a section goes.
pub struct Section<'a> {
    bytes: &'a mut [u8],
    /// The bytes of an element.
    width: usize,
    /// For one that is not wanted: its bytes in the file, with its padding.
    unread: Option<u64>,
}

impl<'a> Section<'a> {
    pub fn of<T: Pod>(elements: &'a mut [T]) -> Self {
        Self { bytes: bytemuck::cast_slice_mut(elements), width: size_of::<T>(), unread: None }
    }

    /// One of this many elements, which is passed over.
    pub fn unread<T>(len: usize) -> Self {
        let bytes = (len as u64 * size_of::<T>() as u64).next_multiple_of(ALIGNMENT as u64);
        Self { bytes: &mut [], width: 1, unread: Some(bytes) }
    }
}

/// Reads the rest of the file, and holds each section that is wanted against its checksum.
pub fn fill(
    reader: &mut Reader,
    file: Option<&File>,
    sections: Vec<Section>,
    checksums: &[u32],
) -> Result<()> {
    let are_wanted: Vec<_> = sections.iter().map(|section| section.unread.is_none()).collect();
    let found = match file.filter(|_| cfg!(unix)) {
        Some(file) => side_by_side(reader, file, sections)?,
        None => one_after_another(reader, sections)?,
    };
    let is_right = |at: usize| !are_wanted[at] || found[at] == checksums[at];
    reader.require((0..found.len()).all(is_right), DAMAGED)
}

fn one_after_another(reader: &mut Reader, sections: Vec<Section>) -> Result<Vec<u32>> {
    reader.take_checksum();
    let mut checksums = Vec::new();
    for Section { bytes, width, unread } in sections {
        reader.fill(bytes, width)?;
        reader.fill(&mut [0; ALIGNMENT][..padding_after(bytes.len())], 1)?;
        reader.pass_over(unread.unwrap_or(0))?;
        checksums.push(reader.take_checksum());
    }
    reader.require_end().map(|()| checksums)
}

/// What one task reads.
struct Stretch<'a> {
    start: u64,
    part: Section<'a>,
    section: usize,
}

fn side_by_side(reader: &Reader, file: &File, sections: Vec<Section>) -> Result<Vec<u32>> {
    // Threads that fill the same huge page would wait for each other.
    const STRETCH: usize = 4 << 20;

    let mut paddings = vec![[0u8; ALIGNMENT]; sections.len()];
    let mut checksums = vec![Hasher::new(); sections.len()];
    let mut stretches = Vec::new();
    let mut start = reader.position as u64;
    for (section, (Section { bytes, width, unread }, padding)) in
        sections.into_iter().zip(&mut paddings).enumerate()
    {
        let padding = Section::of(&mut padding[..padding_after(bytes.len())]);
        for part in
            bytes.chunks_mut(STRETCH).map(|bytes| Section { bytes, width, unread }).chain([padding])
        {
            let len = part.bytes.len() as u64;
            stretches.push(Stretch { start, part, section });
            start += len;
        }
        start += unread.unwrap_or(0);
    }
    let size = file.metadata().map_err(|cause| reader.failure(cause))?.len();
    reader.require(size >= start, CUT_SHORT)?;
    reader.require(size == start, TOO_LONG)?;

    let stretches: Vec<_> = stretches.into_iter().map(Mutex::new).collect();
    let parts = tasks::map(stretches.len(), &|number| {
        let Stretch { start, part, section } = &mut *lock(&stretches[number]);
        let mut checksum = Hasher::new();
        for (piece, start) in part.bytes.chunks_mut(PIECE).zip((*start..).step_by(PIECE)) {
            read_at(file, piece, start)?;
            checksum.update(piece);
            swap_if_big_endian(piece, part.width);
        }
        Ok((*section, checksum))
    });
    for part in parts {
        let (section, checksum) = part.map_err(|cause| reader.failure(cause))?;
        checksums[section].combine(&checksum);
    }
    Ok(checksums.into_iter().map(Hasher::finalize).collect())
}
