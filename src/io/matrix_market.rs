//! Matrix Market in coordinate form: a banner, `ROWS COLUMNS ENTRIES`, and then an entry a line.
//! The entry at `(i, j)` is an edge from `i` to `j`.

use super::declared::{Declared, Field, Symmetry, Syntax};
use super::lines::{Line, Lines, quoted};
use crate::Result;
use crate::graph::EdgeList;

const BANNER: &str = "`%%MatrixMarket matrix coordinate FIELD SYMMETRY`";

/// Network Repository writes one `%`, where the format has two.
pub fn is_banner(text: &str) -> bool {
    let first = || text.split_whitespace().next().unwrap_or_default();
    text.trim_start().starts_with('%')
        && first().trim_start_matches('%').eq_ignore_ascii_case("MatrixMarket")
}

fn parse_banner(line: Line) -> Result<Syntax> {
    let text = line.text.to_ascii_lowercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    let (true, [_, "matrix", form, field, symmetry]) = (is_banner(&text), words.as_slice()) else {
        return Err(line.error(format!("a Matrix Market file starts with {BANNER}")));
    };
    let unsupported = |word: &str, supported: &str| {
        Err(line.error(format!("a {} matrix cannot be read; it must be {supported}", quoted(word))))
    };
    let field = match (*form, *field) {
        ("coordinate", "pattern") => Field::Nothing,
        ("coordinate", "integer") => Field::Number,
        ("coordinate", "real") => Field::Real,
        ("coordinate", _) => return unsupported(field, "pattern, integer or real"),
        _ => return unsupported(form, "coordinate"),
    };
    let symmetry = match *symmetry {
        "general" => Symmetry::General,
        "symmetric" => Symmetry::Symmetric,
        "skew-symmetric" if field != Field::Nothing => Symmetry::Skew,
        _ => return unsupported(symmetry, "general, symmetric or, with values, skew-symmetric"),
    };
    Ok(Syntax { comment: '%', tag: None, field, symmetry })
}

fn parse_size(line: Line, syntax: Syntax) -> Result<Declared> {
    let mut cells = line.text.split_whitespace();
    let mut size = |what| line.whole_number(what, cells.next());
    let (rows, columns, entries) =
        (size("row count")?, size("column count")?, size("entry count")?);
    if rows != columns {
        return Err(line.error(format!("a graph needs a square matrix, not {rows} by {columns}")));
    }
    Declared::new(line, rows, entries, syntax)
}

pub fn read(mut lines: Lines) -> Result<EdgeList> {
    let syntax = match lines.next()? {
        Some(line) => parse_banner(line)?,
        None => return Err(lines.error(format!("a Matrix Market file starts with {BANNER}"))),
    };
    while let Some(line) = lines.next()? {
        if !line.starts_with(&[syntax.comment]) {
            return parse_size(line, syntax)?.read(lines);
        }
    }
    Err(lines.error("the file has no line `ROWS COLUMNS ENTRIES`"))
}
