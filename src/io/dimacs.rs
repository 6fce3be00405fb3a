//! The `.gr` format of the 9th DIMACS challenge: `c` comments, `p sp VERTICES ARCS`, and then
//! `a SOURCE TARGET WEIGHT` for each arc.

use super::dealer::Dealer;
use super::declared::{Declared, Field, Symmetry, Syntax};
use super::lines::{Line, Lines};
use crate::Result;
use crate::graph::EdgeList;

const PROBLEM: &str = "`p sp VERTICES ARCS`";
const ARC: Syntax = Syntax {
    comment: 'c',
    tag: Some((b"a ", "an arc is written `a SOURCE TARGET WEIGHT`")),
    field: Field::Number,
    symmetry: Symmetry::General,
};

/// Whether some comments are followed by the statement of any DIMACS problem.
pub fn starts<'a>(lines: impl Iterator<Item = Line<'a>>) -> bool {
    let mut lines = lines.map(|line| line.text.split_whitespace().take(5).collect::<Vec<_>>());
    let is_count = |cell: &str| cell.parse::<u64>().is_ok();
    lines.find(|cells| cells[0] != "c").is_some_and(|cells| {
        matches!(cells[..], ["p", "sp" | "edge" | "max" | "min", n, m] if is_count(n) && is_count(m))
    })
}

pub fn read(mut lines: Lines, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
    while let Some(line) = lines.next()? {
        if line.starts_with(&[ARC.comment]) {
            continue;
        }
        let mut cells = line.text.split_whitespace();
        if [cells.next(), cells.next()] != [Some("p"), Some("sp")] {
            return Err(line.error(format!("a DIMACS file starts with {PROBLEM}")));
        }
        let vertices = line.whole_number("vertex count", cells.next())?;
        let arcs = line.whole_number("arc count", cells.next())?;
        return Declared::new(line, vertices, arcs, ARC)?.read(lines, dealer);
    }
    Err(lines.error(format!("the file has no line {PROBLEM}")))
}
