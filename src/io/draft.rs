//! A file that takes its place only once it is whole. The command includes this module too.

use atomic_write_file::AtomicWriteFile;
use std::path::Path;
use std::{fs, io};

pub fn of(path: &Path) -> io::Result<AtomicWriteFile> {
    // Following a link keeps it a link.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    AtomicWriteFile::options().read(true).open(path)
}
