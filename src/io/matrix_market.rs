//! Matrix Market: a banner, the size, and then an entry a line. The entry at `(i, j)` is an edge
//! from `i` to `j`.

use super::dealer::Dealer;
use super::declared::{Declared, Field, Symmetry, Syntax};
use super::lines::{Line, Lines, quoted};
use crate::Result;
use crate::graph::EdgeList;

const NO_BANNER: &str = "a Matrix Market file starts with \
    `%%MatrixMarket matrix FORM FIELD SYMMETRY`; for a list of edges, put a % before any line of \
    sizes and pass --format edges";

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Coordinate,
    /// Every value, a column after the other.
    Array,
}

/// Network Repository writes one `%`, where the format has two.
pub fn is_banner(text: &str) -> bool {
    let first = || text.split_whitespace().next().unwrap_or_default();
    text.trim_start().starts_with('%')
        && first().trim_start_matches('%').eq_ignore_ascii_case("MatrixMarket")
}

fn parse_banner(line: Line) -> Result<(Form, Syntax)> {
    const WORDS_IN_A_BANNER: usize = 5;

    let text = line.text.to_ascii_lowercase();
    let words: Vec<&str> = text.split_whitespace().take(WORDS_IN_A_BANNER + 1).collect();
    let (true, [_, "matrix", form, field, symmetry]) = (is_banner(&text), words.as_slice()) else {
        return Err(line.error(NO_BANNER));
    };
    let unsupported = |word: &str, supported: &str| {
        Err(line.error(format!("a {} matrix cannot be read; it must be {supported}", quoted(word))))
    };
    let form = match *form {
        "coordinate" => Form::Coordinate,
        "array" => Form::Array,
        _ => return unsupported(form, "coordinate or array"),
    };
    let field = match *field {
        "pattern" if form == Form::Coordinate => Field::Nothing,
        "integer" | "unsigned-integer" => Field::Number,
        "real" | "double" => Field::Real,
        _ => return unsupported(field, "integer, real or, with coordinates, pattern"),
    };
    let symmetry = match *symmetry {
        "general" => Symmetry::General,
        "symmetric" => Symmetry::Symmetric,
        "skew-symmetric" if field != Field::Nothing => Symmetry::Skew,
        _ => return unsupported(symmetry, "general, symmetric or, with values, skew-symmetric"),
    };
    Ok((form, Syntax { comment: '%', tag: None, field, symmetry }))
}

pub fn read(mut lines: Lines, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
    let (form, syntax) = match lines.next()? {
        Some(line) => parse_banner(line)?,
        None => return Err(lines.error(NO_BANNER)),
    };
    let Some(size) = lines.next_kept(|line| Ok(line.starts_with(&['%'])))? else {
        return Err(lines.error("the file ends before the matrix's size"));
    };
    let line = size.line();
    let mut cells = line.text.split_whitespace();
    let mut count = |what| line.whole_number(what, cells.next());
    let rows = count("row count")?;
    let columns = count("column count")?;
    if rows != columns {
        return Err(line.error(format!("a graph needs a square matrix, not {rows} by {columns}")));
    }
    if form == Form::Coordinate {
        return Declared::new(line, rows, count("entry count")?, syntax)?.read(lines, dealer);
    }

    // With a symmetry it lists the lower triangle, and a skew matrix leaves out the diagonal.
    let square = rows.saturating_mul(rows);
    let (values, first_row): (_, fn(u32) -> u32) = match syntax.symmetry {
        Symmetry::General => (square, |_| 0),
        Symmetry::Symmetric => ((square - rows) / 2 + rows, |column| column),
        Symmetry::Skew => ((square - rows) / 2, |column| column + 1),
    };
    let declared = Declared::new(line, rows, values, syntax)?;
    let n = rows as u32;
    let positions = (0..n).flat_map(|column| (first_row(column)..n).map(move |row| [row, column]));
    declared.read_values(lines, positions, dealer)
}
