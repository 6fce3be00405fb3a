//! Reading a snapshot's arrays one after another, with a checksum of all so far.

use super::{PIECE, swap_if_big_endian};
use crate::host::memory::zeroed;
use crate::io::lines::Lines;
use crate::{Error, Result};
use bytemuck::Pod;
use crc32fast::Hasher;
use std::io::{self, BufRead, Read};

pub const DAMAGED: &str = "its checksum is wrong, so it is damaged";
pub const CUT_SHORT: &str = "it is cut short";
pub const TOO_LONG: &str = "more follows its end";

pub struct Reader<'a> {
    stream: Lines<'a>,
    checksum: Hasher,
    /// The bytes so far.
    pub position: usize,
}

impl<'a> Reader<'a> {
    pub fn new(stream: Lines<'a>) -> Self {
        Self { stream, checksum: Hasher::new(), position: 0 }
    }

    pub fn refusal(&self, cause: impl Into<String>) -> Error {
        Error::Snapshot { path: self.stream.path.into(), cause: cause.into() }
    }

    pub fn require(&self, holds: bool, otherwise: &str) -> Result<()> {
        holds.then_some(()).ok_or_else(|| self.refusal(otherwise))
    }

    pub fn failure(&self, cause: io::Error) -> Error {
        match cause.kind() {
            io::ErrorKind::UnexpectedEof => self.refusal(CUT_SHORT),
            _ => Error::Io { path: self.stream.path.into(), cause },
        }
    }

    /// Fills some bytes with elements of this width.
    pub fn fill(&mut self, bytes: &mut [u8], width: usize) -> Result<()> {
        for piece in bytes.chunks_mut(PIECE) {
            self.stream.source.read_exact(piece).map_err(|cause| self.failure(cause))?;
            self.checksum.update(piece);
            self.position += piece.len();
            swap_if_big_endian(piece, width);
        }
        Ok(())
    }

    /// The array takes no memory beyond what the file really fills.
    pub fn array<T: Pod>(&mut self, what: &'static str, len: u64) -> Result<Vec<T>> {
        let mut elements = zeroed(what, len.try_into().unwrap_or(usize::MAX))?;
        self.fill(bytemuck::cast_slice_mut(&mut elements), size_of::<T>())?;
        Ok(elements)
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u64; N]> {
        self.array("words", N as u64).map(|words| std::array::from_fn(|at| words[at]))
    }

    /// Reads bytes that count only for the checksum.
    pub fn pass_over(&mut self, bytes: u64) -> Result<()> {
        let mut piece = vec![0; bytes.min(PIECE as u64) as usize];
        for start in (0..bytes).step_by(PIECE) {
            self.fill(&mut piece[..(bytes - start).min(PIECE as u64) as usize], 1)?;
        }
        Ok(())
    }

    /// Reads a checksum, holds it against all that came before, and gives it.
    pub fn seal(&mut self) -> Result<u32> {
        let expected = self.checksum.clone().finalize();
        let found = self.array::<u32>("checksums", 1)?;
        self.require(found == [expected], DAMAGED).map(|()| expected)
    }

    /// The checksum since the last call.
    pub fn take_checksum(&mut self) -> u32 {
        std::mem::take(&mut self.checksum).finalize()
    }

    pub fn require_end(&mut self) -> Result<()> {
        let has_ended = self.stream.source.fill_buf().map(<[u8]>::is_empty);
        self.require(has_ended.map_err(|cause| self.failure(cause))?, TOO_LONG)
    }
}
