//! Naming a format that is not read, and saying what to do about it.

use super::lines::{Line, Lines};
use crate::Result;
use memchr::memmem;

const AS_EDGES: &str = "if it does list edges, pass --format edges";

/// How texts start, in lower case, that could otherwise pass for edges between labels.
const TEXTS: &[(&str, &[&str], &str)] = &[
    ("a web page", &["<!doctype", "<html", "<head", "<body", "<!--", "404: not found"], AS_EDGES),
    ("XML", &["<?xml"], AS_EDGES),
    ("JSON", &["{\"", "[{", "[[", "[\"", "{\n", "[\n"], AS_EDGES),
    ("a Git LFS pointer", &["version https://git-lfs"], AS_EDGES),
    (
        "DOT",
        &["digraph ", "digraph{", "strict digraph", "strict graph", "graph {", "graph g {"],
        AS_EDGES,
    ),
    (
        "UCINET's DL",
        &["dl\n", "dl n=", "dl n ", "dl nr=", "dl, n=", "dl,n="],
        "export it from UCINET or Gephi as Pajek or CSV",
    ),
];

/// What a file is and what to do, if its bytes show that.
fn by_bytes(head: &[u8]) -> Option<(&'static str, &'static str)> {
    const TAR_MARK_AT: usize = 257;
    const AS_CSV: &str = "save the sheet as CSV in UTF-8";

    let has = |bytes: &[u8]| memmem::find(head, bytes).is_some();
    match head {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(("UTF-16 text", "save it as UTF-8")),
        [b'P', b'K', 3, 4, ..] if has(b"xl/") => Some(("an Excel workbook", AS_CSV)),
        [b'P', b'K', 3, 4, ..] => {
            Some(("a zip archive", "unpack it, or save a spreadsheet as CSV in UTF-8"))
        }
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(("an Excel workbook or another Office file", AS_CSV)),
        _ if head.get(TAR_MARK_AT..).is_some_and(|rest| rest.starts_with(b"ustar"))
            && head.contains(&0) =>
        {
            Some(("a tar archive", "unpack it with `tar -xf`, and name the graph's file"))
        }
        _ => None,
    }
}

pub fn refuse(lines: &Lines) -> Result<()> {
    let first = lines.first_lines().next().unwrap_or(Line::blank(1, lines.path));
    let start = first.text.trim_start().to_lowercase() + "\n";
    let is_gexf = start.starts_with('<') && memmem::find(lines.head(), b"<gexf").is_some();
    let as_text =
        TEXTS.iter().find(|(_, starts, _)| starts.iter().any(|known| start.starts_with(known)));
    let found = by_bytes(lines.head())
        .or(is_gexf.then_some(("GEXF", "export it from Gephi as GraphML")))
        .or(as_text.map(|&(what, _, advice)| (what, advice)));
    match found {
        Some((what, advice)) => {
            Err(first.error(format!("this is {what}, not a graph in a known format; {advice}")))
        }
        None => Ok(()),
    }
}
