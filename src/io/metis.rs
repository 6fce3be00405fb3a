//! METIS: the numbers of vertices and of edges, and then a line for each vertex with its neighbours.

use super::declared::{checked_vertices, row_named};
use super::lines::{Line, Lines, quoted};
use crate::Result;
use crate::graph::{BothWays, EdgeList, SortedIds, WeightColumn};
use std::cmp::Ordering;

/// Whether the first lines of a file that is named like METIS's are rather those of an edge list.
pub fn lists_edges<'a>(lines: impl Iterator<Item = Line<'a>>) -> bool {
    let rows = lines.filter(|line| !line.starts_with(&['%']));
    let mut rows: Vec<Vec<_>> = rows.map(|line| line.text.split_whitespace().collect()).collect();
    // The last may be cut short.
    if rows.len() > 100 {
        rows.pop();
    }
    let Some(first) = rows.first() else { return true };
    let counts: Option<Vec<u64>> = first.iter().map(|cell| cell.parse().ok()).collect();
    let Some(&[vertices, edges, ref form @ ..]) = counts.as_deref() else { return true };
    // Rows are all alike in METIS only if every vertex has as many neighbours as the header has cells.
    let degree = first.len() as u64;
    let is_regular = rows.len() as u64 > degree + 1
        && vertices.saturating_mul(degree) == edges.saturating_mul(2);
    form.len() > 2 || !is_regular && rows.iter().all(|row| row.len() == first.len())
}

/// What the lines hold, by the header's digits.
struct Contents {
    /// A vertex's size and its weights, which are passed over.
    cells_before_neighbours: usize,
    has_weights: bool,
}

impl Contents {
    fn of<'a>(line: Line, mut cells: impl Iterator<Item = &'a str>) -> Result<Self> {
        let digits = cells.next().unwrap_or("0");
        let Ok(bits @ 0..=0b111) = u8::from_str_radix(digits, 2) else {
            return Err(line.error(format!(
                "the form {} is not up to three digits of 0 or 1",
                quoted(digits)
            )));
        };
        let weights_of_a_vertex =
            line.whole_number("number of weights of a vertex", cells.next().or(Some("1")))?;
        let weights = if bits & 0b010 != 0 {
            weights_of_a_vertex.max(1).try_into().unwrap_or(usize::MAX)
        } else {
            0
        };
        Ok(Self {
            cells_before_neighbours: weights.saturating_add(usize::from(bits & 0b100 != 0)),
            has_weights: bits & 0b001 != 0,
        })
    }
}

pub fn read(mut lines: Lines) -> Result<EdgeList> {
    let Some(header) = lines.next_kept(|line| Ok(line.starts_with(&['%'])))? else {
        return Err(lines.error("a METIS file starts with its numbers of vertices and edges"));
    };
    let header = header.line();
    let mut cells = header.text.split_whitespace();
    let vertices = checked_vertices(header, header.whole_number("vertex count", cells.next())?)?;
    let promised = header.whole_number("edge count", cells.next())?;
    let contents = Contents::of(header, cells)?;

    // Each edge is listed from both of its ends. Both lists have it with the lesser end first.
    let mut upward = Vec::new();
    let mut downward = Vec::new();
    let mut loops = Vec::new();
    let mut vertex = 0;
    while let Some(line) = lines.next_even_if_blank()? {
        if line.starts_with(&['%']) || line.text.is_empty() && vertex as usize == vertices {
            continue;
        }
        if vertex as usize == vertices {
            return Err(line.error(format!("there are more vertices than the {vertices} declared; for a list of edges, pass --format edges")));
        }
        let mut cells = line.text.split_whitespace().skip(contents.cells_before_neighbours);
        while let Some(cell) = cells.next() {
            let other = row_named(line, "neighbour", Some(cell), vertices)?;
            let weight = match contents.has_weights {
                true => line
                    .whole_number("weight", cells.next())?
                    .try_into()
                    .map_err(|_| line.error("the weight does not fit a 64-bit integer"))?,
                false => 1i64,
            };
            match vertex.cmp(&other) {
                Ordering::Less => upward.push(([vertex, other], weight)),
                Ordering::Greater => downward.push(([other, vertex], weight)),
                Ordering::Equal => loops.push(([vertex, vertex], weight)),
            }
        }
        vertex += 1;
    }
    upward.sort_unstable();
    downward.sort_unstable();
    let unmatched = (0..upward.len().max(downward.len()))
        .map(|at| [upward.get(at), downward.get(at)])
        .find(|[up, down]| up != down);
    if let Some(([a, b], _)) = unmatched.and_then(|pair| pair.into_iter().flatten().min()) {
        return Err(lines.error(format!(
            "the edge between {} and {} is not listed alike from both ends; is the file whole?",
            a + 1,
            b + 1
        )));
    }
    // Files differ in whether they count a loop.
    if !(upward.len()..=upward.len() + loops.len())
        .contains(&promised.try_into().unwrap_or(usize::MAX))
    {
        return Err(header.error(format!(
            "it declares {promised} edges, and the file has {}",
            upward.len() + loops.len()
        )));
    }
    let (ends, weights): (_, Vec<_>) = upward.into_iter().chain(loops).unzip();
    let weights =
        if contents.has_weights { WeightColumn::of(&weights)? } else { WeightColumn::None };
    Ok(EdgeList {
        ids: SortedIds::Consecutive { first: 1, count: vertices },
        ends,
        weights,
        both_ways: BothWays::All,
    })
}
