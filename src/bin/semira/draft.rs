//! A file that takes its place only once it is whole.

use crate::failure::Failure;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

pub struct Draft {
    file: NamedTempFile,
    pub path: PathBuf,
}

impl Draft {
    /// Fails before the work is done, if it is going to. The `graph` is never overwritten.
    pub fn of(path: &Path, graph: &Path) -> Result<Self, Failure> {
        // Following a link keeps it a link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        if fs::canonicalize(graph).is_ok_and(|graph| graph == path) {
            let name = path.display();
            return Err(Failure::WrongCall(format!("the output would overwrite the graph {name}")));
        }
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let create = |draft: &Path| File::create_new(draft);
        let file = tempfile::Builder::new().prefix(".semira").make_in(folder, create);
        Ok(Self { file: file.map_err(Failure::on_file(&path))?, path })
    }

    pub fn finish(
        self,
        write: impl FnOnce(&mut File) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let Self { mut file, path } = self;
        write(file.as_file_mut())?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions()).map_err(Failure::on_file(&path))?;
        }
        file.persist(&path).map(drop).map_err(|failure| Failure::on_file(&path)(failure.error))
    }
}
