//! Matrix Market in coordinate form: a banner, `ROWS COLUMNS ENTRIES`, and then an entry a line.
//! The entry at `(i, j)` is an edge from `i` to `j`.

use super::declared::Declared;
use super::lines::{Line, Lines, Number, WeightParser, quoted};
use crate::Result;
use crate::graph::EdgeList;

const BANNER: &str = "`%%MatrixMarket matrix coordinate FIELD SYMMETRY`";

/// Network Repository writes one `%`, where the format has two.
pub fn is_banner(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    first.starts_with('%') && first.trim_start_matches('%').eq_ignore_ascii_case("MatrixMarket")
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// Returns how to read the values, if entries have any, and the symmetry.
fn parse_banner(line: Line) -> Result<(Option<WeightParser>, Symmetry)> {
    let text = line.text.to_ascii_lowercase();
    let words: Vec<&str> = text.split_whitespace().collect();
    let (true, [_, "matrix", form, field, symmetry]) = (is_banner(&text), words.as_slice()) else {
        return Err(line.error(format!("a Matrix Market file starts with {BANNER}")));
    };
    let unsupported = |word: &str, supported: &str| {
        Err(line.error(format!("a {} matrix cannot be read; it must be {supported}", quoted(word))))
    };
    let values: Option<WeightParser> = match (*form, *field) {
        ("coordinate", "pattern") => None,
        ("coordinate", "integer") => Some(Number::weight),
        ("coordinate", "real") => Some(Number::real),
        ("coordinate", _) => return unsupported(field, "pattern, integer or real"),
        _ => return unsupported(form, "coordinate"),
    };
    match *symmetry {
        "general" => Ok((values, Symmetry::General)),
        "symmetric" => Ok((values, Symmetry::Symmetric)),
        "skew-symmetric" if values.is_some() => Ok((values, Symmetry::Skew)),
        _ => unsupported(symmetry, "general, symmetric or, with values, skew-symmetric"),
    }
}

fn parse_size(line: Line) -> Result<Declared> {
    let mut cells = line.text.split_whitespace();
    let mut size = |what| line.whole_number(what, cells.next());
    let (rows, columns, entries) =
        (size("row count")?, size("column count")?, size("entry count")?);
    if rows != columns {
        return Err(line.error(format!("a graph needs a square matrix, not {rows} by {columns}")));
    }
    Declared::new(line, rows, entries)
}

pub fn read(mut lines: Lines) -> Result<EdgeList> {
    lines.next()?;
    let (values, symmetry) = parse_banner(lines.current())?;
    let mut graph: Option<Declared> = None;
    while let Some(line) = lines.next()? {
        match &mut graph {
            _ if line.starts_with(&['%']) => {}
            None => graph = Some(parse_size(line)?),
            Some(graph) => {
                let ([row, column], value) =
                    graph.parse(line, line.text.split_whitespace(), values)?;
                graph.push(([row, column], value));
                if symmetry == Symmetry::Skew && row != column {
                    let negated = value.and_then(Number::negated);
                    let negated =
                        negated.ok_or_else(|| line.error("the negated weight overflows"))?;
                    graph.push(([column, row], Some(negated)));
                }
            }
        }
    }
    let end = lines.current();
    let graph = graph.ok_or_else(|| end.error("the file has no line `ROWS COLUMNS ENTRIES`"))?;
    graph.finish(end, symmetry == Symmetry::Symmetric)
}
