//! The wrappings that a file may come in.

use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

/// What a file is packed in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Compression {
    /// `.gz`
    Gzip,
    /// `.zst`
    Zstd,
}

impl fmt::Display for Compression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        })
    }
}

/// A name's extension in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The extension that a name has once it is unpacked.
pub fn inner_extension(path: &Path) -> String {
    match Compression::of_name(path) {
        Some(_) => extension(&path.with_extension("")),
        None => extension(path),
    }
}

impl Compression {
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        match &*extension(path) {
            "gz" => Some(Self::Gzip),
            "zst" | "zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Standard input has no name, and a browser may unpack a file without renaming it.
    pub(super) fn of_start(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // A frame, or a skippable one (RFC 8878).
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub(crate) fn unpack<'a>(self, packed: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => {
                Box::new(Members(Some(GzDecoder::new(BufReader::with_capacity(1 << 15, packed)))))
            }
            Self::Zstd => {
                // `zstd --long=31` cannot know that a pipe will bring less than its window.
                let mut decoder = zstd::Decoder::new(packed)?;
                decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
                Box::new(decoder)
            }
        })
    }

    pub(super) fn pack(
        self,
        out: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Gzip => {
                let mut packer = GzEncoder::new(out, flate2::Compression::default());
                write(&mut packer).and_then(|()| packer.try_finish())
            }
            Self::Zstd => {
                let mut packer = zstd::Encoder::new(out, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                packer.include_checksum(true)?;
                write(&mut packer).and_then(|()| packer.do_finish())
            }
        }
    }
}

/// The members of a gzip file, with the zeros that a tape or a block device pads it with.
struct Members<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for Members<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let len = member.read(buffer)?;
            if len > 0 || buffer.is_empty() {
                return Ok(len);
            }
            let packed = member.get_mut();
            while let zeros @ 1.. = packed.fill_buf()?.iter().take_while(|&&byte| byte == 0).count()
            {
                packed.consume(zeros);
            }
            let has_another = !packed.fill_buf()?.is_empty();
            self.0 =
                self.0.take().filter(|_| has_another).map(|last| GzDecoder::new(last.into_inner()));
        }
        Ok(0)
    }
}
