//! Opening Arrow's form for files, whose footer says where its batches are.

use arrow_array::RecordBatchReader;
use arrow_ipc::Block;
use arrow_ipc::reader::{FileReader, read_footer_length};
use arrow_schema::ArrowError;
use std::io::{Read, Seek, SeekFrom};

/// The footer's length and the signature, with which a file ends.
const TRAILER_BYTES: usize = 10;

/// The crate fills as much memory as the footer claims for a batch before it reads any. So one wrong
/// bit there could get the process ended by the system, if the claims were not checked first.
pub fn open_checked<'a>(
    mut file: impl Read + Seek + 'a,
) -> Result<Box<dyn RecordBatchReader + 'a>, ArrowError> {
    let mut trailer = [0; TRAILER_BYTES];
    let footer_end = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64)))?;
    file.read_exact(&mut trailer)?;
    let footer_bytes = read_footer_length(trailer)?;
    let footer_start = (footer_end.checked_sub(footer_bytes as u64))
        .ok_or_else(|| ArrowError::IpcError("the footer is longer than the file".into()))?;

    let mut footer = vec![0; footer_bytes];
    file.seek(SeekFrom::Start(footer_start))?;
    file.read_exact(&mut footer)?;
    let footer = arrow_ipc::root_as_footer(&footer)
        .map_err(|cause| ArrowError::IpcError(cause.to_string()))?;

    let fits = |block: &Block| {
        let claims = [block.offset(), block.metaDataLength().into(), block.bodyLength()];
        claims.iter().all(|&bytes| u64::try_from(bytes).is_ok_and(|bytes| bytes <= footer_start))
    };
    let lists = [footer.dictionaries(), footer.recordBatches()];
    if !lists.into_iter().flatten().flatten().all(fits) {
        return Err(ArrowError::IpcError("a batch goes past the end of the file".into()));
    }
    Ok(Box::new(FileReader::try_new(file, None)?))
}
