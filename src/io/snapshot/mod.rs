//! The snapshot: a graph's arrays as they are in memory. `docs/formats.md` has the layout.
//!
//! Nothing in a file is trusted, since the kernels do not check indices. Its arrays are copied into
//! memory and checked there, so a file that changes meanwhile can only fail a checksum.

mod check;
mod header;
mod reader;
mod sections;
mod version_1;
mod version_2;
mod write;

pub use write::write;

use super::ReadOptions;
use super::lines::Lines;
use crate::processes::Group;
use crate::{Graph, Result};
use header::Header;
use reader::Reader;
use std::fs::File;

/// The first byte is not text, and the last shows a changed line end.
pub const MAGIC: &[u8; 8] = b"\x89semira\n";
const VERSION: u64 = 2;

/// The bytes that are still in the cache when their checksum is taken.
const PIECE: usize = 1 << 18;
/// A section starts at a multiple of this, which is a cache line.
const ALIGNMENT: usize = 64;

fn padding_after(bytes: usize) -> usize {
    bytes.next_multiple_of(ALIGNMENT) - bytes
}

/// Between this machine's byte order and the file's, which is little-endian.
fn swap_if_big_endian(bytes: &mut [u8], width: usize) {
    if cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(width).for_each(<[u8]>::reverse);
    }
}

/// `file` is what `stream` reads, if that is a regular file. In a group, each process keeps its own
/// blocks.
pub fn read(
    stream: Lines,
    file: Option<&File>,
    options: &ReadOptions,
    group: Option<&Group>,
) -> Result<Graph> {
    let file = file.filter(|_| stream.compression.is_none());
    let mut reader = Reader::new(stream);
    let header = Header::read(&mut reader)?;
    match header.version {
        1 => version_1::read(reader, &header, group),
        _ => version_2::read(reader, file, &header, options.skips_weights, group),
    }
}
