//! Passing a stream that only the first process can read on to all the others.

use crate::processes::Group;
use std::io::{self, BufRead, Cursor, Read};

/// The two meetings that a piece takes are nothing beside unpacking this many.
const BYTES_IN_A_PIECE: usize = 4 << 20;

/// Gives every process the same bytes. Reading may be a meeting, so all must have read the same
/// number of bytes whenever they meet for anything else.
pub struct Relay<'a, R> {
    group: &'a Group,
    /// Only the first process's matters.
    source: R,
    piece: Cursor<Vec<u8>>,
    is_last_piece: bool,
}

impl<'a, R: Read> Relay<'a, R> {
    pub fn new(group: &'a Group, source: R) -> Self {
        Self { group, source, piece: Cursor::default(), is_last_piece: false }
    }
}

impl<R: Read> Read for Relay<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.piece.fill_buf()?.is_empty() && !self.is_last_piece {
            let mut own = Vec::new();
            self.source.by_ref().take(BYTES_IN_A_PIECE as u64).read_to_end(&mut own)?;
            let piece = self.group.broadcast("bytes", 0, &own).map_err(io::Error::other)?;
            self.is_last_piece = piece.len() < BYTES_IN_A_PIECE;
            self.piece = Cursor::new(piece.into_owned());
        }
        self.piece.read(buffer)
    }
}
