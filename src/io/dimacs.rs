//! The `.gr` format of the 9th DIMACS challenge: `c` comments, `p sp VERTICES ARCS`, and then
//! `a SOURCE TARGET WEIGHT` for each arc.

use super::declared::Declared;
use super::lines::{Lines, Number};
use crate::Result;
use crate::graph::EdgeList;

const PROBLEM: &str = "`p sp VERTICES ARCS`";

pub fn read(mut lines: Lines) -> Result<EdgeList> {
    let mut graph: Option<Declared> = None;
    while let Some(line) = lines.next()? {
        let mut cells = line.text.split_whitespace();
        match (cells.next(), &mut graph) {
            _ if line.starts_with(&['c']) => {}
            (Some("p"), None) if cells.next() == Some("sp") => {
                let vertices = line.whole_number("vertex count", cells.next())?;
                graph = Some(Declared::new(
                    line,
                    vertices,
                    line.whole_number("arc count", cells.next())?,
                )?);
            }
            (Some("a"), Some(graph)) => {
                graph.parse(line, cells, Some(Number::weight)).map(|arc| graph.push(arc))?
            }
            (_, None) => return Err(line.error(format!("a DIMACS file starts with {PROBLEM}"))),
            (_, Some(_)) => return Err(line.error("an arc is written `a SOURCE TARGET WEIGHT`")),
        }
    }
    let end = lines.current();
    graph.ok_or_else(|| end.error(format!("the file has no line {PROBLEM}")))?.finish(end, false)
}
