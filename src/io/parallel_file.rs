//! Reading a regular file on all threads. One thread copies from the system's cache at 2 GB/s or so,
//! which is less than many can parse.

use crate::host::{lock, tasks};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::sync::Mutex;

const BYTES_PER_TASK: usize = 1 << 20;

/// A file that shares large reads among the threads, where it can.
pub struct ParallelFile<'a> {
    file: &'a File,
    /// As it was at first. It is zero unless the file is regular.
    size: u64,
}

impl<'a> ParallelFile<'a> {
    pub fn new(file: &'a File, size: Option<u64>) -> Self {
        Self { file, size: size.filter(|_| cfg!(unix)).unwrap_or(0) }
    }
}

impl Read for ParallelFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.size.min(buffer.len() as u64) <= BYTES_PER_TASK as u64 {
            return self.file.read(buffer);
        }
        let start = self.file.stream_position()?;
        let len = self.size.saturating_sub(start).min(buffer.len() as u64) as usize;
        if len == 0 {
            return self.file.read(buffer);
        }
        let outcome = Mutex::new(Ok(()));
        tasks::for_chunks(&mut buffer[..len], BYTES_PER_TASK, &|offset, piece| {
            if let Err(cause) = read_at(self.file, piece, start + offset as u64) {
                *lock(&outcome) = Err(cause);
            }
        });
        std::mem::replace(&mut *lock(&outcome), Ok(()))?;
        self.file.seek_relative(len as i64).map(|()| len)
    }
}

#[cfg(unix)]
pub fn read_at(file: &File, bytes: &mut [u8], start: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, start)
}

#[cfg(not(unix))]
pub fn read_at(_: &File, _: &mut [u8], _: u64) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
