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
}

impl<'a> Section<'a> {
    pub fn of<T: Pod>(elements: &'a mut [T]) -> Self {
        Self { bytes: bytemuck::cast_slice_mut(elements), width: size_of::<T>() }
    }
}

/// Reads the sections that come next, and holds each against its checksum. `bytes_left_unread` follow
/// them.
pub fn fill(
    reader: &mut Reader,
    file: Option<&File>,
    sections: Vec<Section>,
    checksums: &[u32],
    bytes_left_unread: u64,
) -> Result<()> {
    let found = match file.filter(|_| cfg!(unix)) {
        Some(file) => side_by_side(reader, file, sections, bytes_left_unread)?,
        None => one_after_another(reader, sections, bytes_left_unread)?,
    };
    reader.require(checksums.starts_with(&found), DAMAGED)
}

fn one_after_another(
    reader: &mut Reader,
    sections: Vec<Section>,
    bytes_left_unread: u64,
) -> Result<Vec<u32>> {
    reader.take_checksum();
    let mut checksums = Vec::new();
    for Section { bytes, width } in sections {
        reader.fill(bytes, width)?;
        reader.fill(&mut [0; ALIGNMENT][..padding_after(bytes.len())], 1)?;
        checksums.push(reader.take_checksum());
    }
    // What writes into a pipe would fail if that closed early.
    let mut passed_over = vec![0; PIECE];
    for start in (0..bytes_left_unread).step_by(PIECE) {
        reader
            .fill(&mut passed_over[..(bytes_left_unread - start).min(PIECE as u64) as usize], 1)?;
    }
    reader.require_end().map(|()| checksums)
}

/// What one task reads.
struct Stretch<'a> {
    start: u64,
    part: Section<'a>,
    section: usize,
}

fn side_by_side(
    reader: &Reader,
    file: &File,
    sections: Vec<Section>,
    bytes_left_unread: u64,
) -> Result<Vec<u32>> {
    // Threads that fill the same huge page would wait for each other.
    const STRETCH: usize = 4 << 20;

    let mut paddings = vec![[0u8; ALIGNMENT]; sections.len()];
    let mut checksums = vec![Hasher::new(); sections.len()];
    let mut stretches = Vec::new();
    let mut start = reader.position as u64;
    for (section, (Section { bytes, width }, padding)) in
        sections.into_iter().zip(&mut paddings).enumerate()
    {
        let padding = Section::of(&mut padding[..padding_after(bytes.len())]);
        for part in bytes.chunks_mut(STRETCH).map(|bytes| Section { bytes, width }).chain([padding])
        {
            let len = part.bytes.len() as u64;
            stretches.push(Stretch { start, part, section });
            start += len;
        }
    }
    let size = file.metadata().map_err(|cause| reader.failure(cause))?.len();
    reader.require(size >= start + bytes_left_unread, CUT_SHORT)?;
    reader.require(size == start + bytes_left_unread, TOO_LONG)?;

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
