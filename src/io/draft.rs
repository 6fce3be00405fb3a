//! A file that takes its place only once it is whole. The command includes this module too.

use atomic_write_file::AtomicWriteFile;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub fn of(path: &Path) -> io::Result<AtomicWriteFile> {
    let path = behind_links(path)?;
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    AtomicWriteFile::options().read(true).open(path)
}

/// Where a path leads, whether or not a file is there yet. Writing there keeps a link a link.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..=MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links lead in a circle"))
}
