//! Reading a file on several processes: each its own share, or else the first for all.

use super::dealer::{Dealer, Next};
use super::edge_list::{self, Share};
use super::lines::Lines;
use super::relay::Relay;
use super::{
    Contents, Format, ReadOptions, ReadReport, build, open_file, read_snapshot, recognised,
};
use crate::graph::{EdgeList, IdPairs, WeightColumn};
use crate::processes::Group;
use crate::{Error, Graph, Result};
use memchr::{memchr, memchr_iter};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

pub fn read_file(group: &Group, path: &Path, options: &ReadOptions) -> Result<Graph> {
    let failed = |cause| Error::Io { path: path.into(), cause };
    let names_two_files = options.format.or(Format::of_name(path)) == Some(Format::Graphalytics);
    // Only one process may open a pipe.
    let is_regular = !names_two_files && fs::metadata(path).map_err(failed)?.is_file();
    let fingerprint = is_regular.then(|| fingerprint(path)).transpose().map_err(failed)?;
    group.check_same(&format!("files at {}", path.display()), &fingerprint)?;
    if is_regular && let Some(graph) = read_own_share(group, path, options)? {
        return Ok(graph);
    }
    read_on_first(group, path, options, |dealer| super::read_file(path, options, dealer))
}

/// A file's size, and a checksum of its start, its end and pieces evenly spaced between them.
fn fingerprint(path: &Path) -> io::Result<(u64, u32)> {
    // So all of a file of up to 4 MiB counts.
    const PIECES: u64 = 64;
    const BYTES_IN_A_PIECE: u64 = 1 << 16;

    let size = fs::metadata(path)?.len();
    let mut sample = Vec::new();
    for piece in 0..PIECES {
        let start = size.saturating_sub(BYTES_IN_A_PIECE) * piece / (PIECES - 1);
        part_of(path, start..start + BYTES_IN_A_PIECE)?.read_to_end(&mut sample)?;
    }
    Ok((size, crc32fast::hash(&sample)))
}

fn part_of(path: &Path, bytes: Range<u64>) -> io::Result<io::Take<File>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(bytes.start))?;
    Ok(file.take(bytes.end - bytes.start))
}

/// None, on all processes, if the file cannot be split.
fn read_own_share(group: &Group, path: &Path, options: &ReadOptions) -> Result<Option<Graph>> {
    let open = || recognised(Lines::new(open_file(path)?.0, path)?, options);
    let (format, lines) = open()?;
    if lines.compression.is_some() {
        return Ok(None);
    }
    if format == Format::Snapshot {
        return read_snapshot(lines, Some(&open_file(path)?.0), options, Some(group)).map(Some);
    }
    if format != Format::EdgeList || !edge_list::can_be_split(lines, options)? {
        return Ok(None);
    }
    let Some(own) = own_lines(group, path)? else { return Ok(None) };
    let mut report = ReadReport::of(format, None);
    let edges = edge_list::read(open()?.1, options, &mut report, Share::Own(group, Box::new(own)))?;
    Contents::Edges(edges, Some(report)).into_graph(options).map(Some)
}

/// This process's lines, with their numbers in the file, unless a quoted cell may span two shares.
fn own_lines<'a>(group: &Group, path: &'a Path) -> Result<Option<Lines<'a>>> {
    const BYTES_AT_ONCE: usize = 1 << 22;

    let failed = |cause| Error::Io { path: path.into(), cause };
    let size = fs::metadata(path).map_err(failed)?.len();
    let start_of = |process: usize| -> io::Result<u64> {
        let Some(last) = (size * process as u64 / group.count as u64).checked_sub(1) else {
            return Ok(0);
        };
        Ok(last + BufReader::new(part_of(path, last..size)?).skip_until(b'\n')? as u64)
    };
    let bytes = start_of(group.own).map_err(failed)?..start_of(group.own + 1).map_err(failed)?;
    let open = || Lines::of_text(part_of(path, bytes.clone()).map_err(failed)?, path);

    let mut lines = open()?;
    let mut text = Vec::new();
    let mut count = 0;
    let mut has_quote = false;
    while lines.read_whole_lines(BYTES_AT_ONCE, &mut text)? {
        count += memchr_iter(b'\n', &text).count() as u64;
        has_quote |= memchr(b'"', &text).is_some();
    }
    let mut lines = open()?;
    lines.number = group.meet("lines", count)?[..group.own].iter().sum();
    Ok((!group.any("quotes", has_quote)?).then_some(lines))
}

/// The first process calls `read`, and the others take what it deals them.
pub fn read_on_first(
    group: &Group,
    path: &Path,
    options: &ReadOptions,
    read: impl FnOnce(Option<&mut Dealer>) -> Result<Contents>,
) -> Result<Graph> {
    let mut dealer = Dealer::new(group);
    let contents = if group.is_first() {
        read(Some(&mut dealer))?
    } else if dealer.follow()? == Next::Snapshot {
        let nothing = Lines::unpacked(Box::new(io::empty()), path, None)?;
        Contents::Graph(read_relayed_snapshot(group, nothing, options)?)
    } else {
        Contents::Edges(EdgeList::by_id(IdPairs::default(), &[], WeightColumn::None)?, None)
    };
    match contents {
        Contents::Edges(rest, report) => build(dealer.finish(rest)?, report, options),
        Contents::Graph(graph) => Ok(graph),
    }
}

/// Every process sees all the bytes of the first one's stream, and keeps its own blocks.
pub fn read_relayed_snapshot(group: &Group, own: Lines, options: &ReadOptions) -> Result<Graph> {
    let relay = Box::new(Relay::new(group, own.source));
    let stream = Lines::unpacked(relay, own.path, own.compression);
    let graph = stream.and_then(|stream| read_snapshot(stream, None, options, Some(group)));
    // Another process's failure has come as one of reading.
    group.check()?;
    graph
}
