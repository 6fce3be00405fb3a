//! The checks of sizes and indices that every layer makes.

use crate::{Error, Result};

/// The most rows, columns or entries. The gap below 2^32 lets a kernel step past the end of a
/// range without wrapping.
pub const MAX_LEN: usize = (u32::MAX - (1 << 24)) as usize;

/// Why a matrix's offsets are refused.
pub const BAD_OFFSETS: &str = "they must rise from 0 to the number of entries";

pub fn check_len(what: &'static str, len: usize) -> Result<()> {
    if len > MAX_LEN {
        return Err(Error::TooLarge { what, found: len as u64, limit: MAX_LEN as u64 });
    }
    Ok(())
}

pub fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected != found {
        return Err(Error::ShapeMismatch { what, expected, found });
    }
    Ok(())
}

pub fn check_index(index: u32, len: usize) -> Result<()> {
    if index as usize >= len {
        return Err(Error::IndexOutOfBounds { index, len });
    }
    Ok(())
}
