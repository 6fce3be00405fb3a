//! The folder in which things are kept from one run to the next.

use crate::{Error, Result};
use etcetera::BaseStrategy;
use std::path::PathBuf;

/// The folder that the variable `SEMIRA_CACHE` names, or else `semira` within the user's cache
/// folder. It may not exist yet.
pub fn folder() -> Result<PathBuf> {
    if let Some(folder) = std::env::var_os("SEMIRA_CACHE").filter(|folder| !folder.is_empty()) {
        return Ok(folder.into());
    }
    let user = etcetera::choose_base_strategy()
        .map_err(|cause| Error::invalid("cache", format!("{cause}; set SEMIRA_CACHE")))?;
    Ok(user.cache_dir().join("semira"))
}
