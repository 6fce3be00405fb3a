//! Where a dataset comes from, and where it is kept.

use super::Dataset;
use crate::{Error, ReadOptions, Result, processes};
use std::env;
use std::path::PathBuf;

#[cfg(feature = "download")]
use super::download::download;

#[cfg(not(feature = "download"))]
fn download(_: &Dataset, _: &std::path::Path, _: &ReadOptions) -> Result<(), String> {
    Err("this build of semira lacks the feature `download`".into())
}

impl Dataset {
    /// Its address at SNAP, or under the mirror that the variable `SEMIRA_SNAP_URL` names.
    pub fn url(&self) -> String {
        let mirror = env::var_os("SEMIRA_SNAP_URL").filter(|url| !url.is_empty());
        let folder = mirror.unwrap_or("https://snap.stanford.edu/data".into());
        format!("{}/{}", folder.to_string_lossy().trim_end_matches('/'), self.file)
    }

    /// Where its file is kept: in the folder that the variable `SEMIRA_CACHE` names, or else in
    /// `semira` within the user's cache folder.
    ///
    /// # Errors
    /// The variable is not set, and the user has no home.
    pub fn path(&self) -> Result<PathBuf> {
        Ok(crate::base::cache::folder()?.join(self.file_name()))
    }

    pub(super) fn fetch(&self, options: &ReadOptions) -> Result<PathBuf> {
        // The first process downloads it, and then only those on hosts with a cache of their own.
        if let Some(group) = processes::several() {
            if group.is_first() {
                self.fetch_alone(options)?;
            }
            group.meet("a download", 0)?;
        }
        self.fetch_alone(options)
    }

    fn fetch_alone(&self, options: &ReadOptions) -> Result<PathBuf> {
        let path = self.path()?;
        if !path.exists()
            && let Err(cause) = download(self, &path, options)
        {
            return Err(Error::Download { url: self.url(), path, cause });
        }
        Ok(path)
    }
}
