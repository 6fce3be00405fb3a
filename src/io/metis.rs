//! METIS: the numbers of vertices and of edges, and then a line for each vertex with its neighbours.

use super::dealer::Dealer;
use super::declared::{BYTES_PER_VERTEX, checked_vertices, row_named};
use super::lines::{Line, Lines, quoted};
use super::register::RowRegister;
use crate::Result;
use crate::graph::{BothWays, EdgeList, WeightColumn};
use crate::host::memory::zeroed;
use crate::host::tasks::TASK;
use std::cmp::Ordering;
use std::hash::{BuildHasher, RandomState};
use std::mem::take;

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

/// Checks that each edge is listed alike from both of its ends, without keeping any.
struct Listings {
    /// For each vertex, the hashes of its edges to later ones, less those of their edges to it.
    balances: Vec<u64>,
    hasher: RandomState,
    edges: u64,
    loops: u64,
}

impl Listings {
    fn new(vertices: usize) -> Result<Self> {
        let balances = zeroed("vertices", vertices)?;
        Ok(Self { balances, hasher: RandomState::new(), edges: 0, loops: 0 })
    }

    fn note(&mut self, vertex: u32, other: u32, weight: i64) {
        let hash = self.hasher.hash_one((vertex.max(other), weight));
        let balance = &mut self.balances[vertex.min(other) as usize];
        match vertex.cmp(&other) {
            Ordering::Less => {
                *balance = balance.wrapping_add(hash);
                self.edges += 1;
            }
            Ordering::Greater => *balance = balance.wrapping_sub(hash),
            Ordering::Equal => self.loops += 1,
        }
    }

    fn first_unmatched(&self) -> Option<usize> {
        self.balances.iter().position(|&balance| balance != 0)
    }
}

pub fn read(mut lines: Lines, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
    let Some(header) = lines.next_kept(|line| Ok(line.starts_with(&['%'])))? else {
        return Err(lines.error("a METIS file starts with its numbers of vertices and edges"));
    };
    let header = header.line();
    let mut cells = header.text.split_whitespace();
    let declared = header.whole_number("vertex count", cells.next())?;
    let vertices = checked_vertices(header, declared, BYTES_PER_VERTEX)?;
    let promised = header.whole_number("edge count", cells.next())?;
    let contents = Contents::of(header, cells)?;

    let mut all = RowRegister::new(dealer);
    let mut ends = Vec::new();
    let mut weights = WeightColumn::None;
    let mut listings = Listings::new(vertices)?;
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
            listings.note(vertex, other, weight);
            if vertex <= other {
                ends.push([vertex, other]);
                if contents.has_weights {
                    weights.push_integer(weight);
                }
            }
        }
        if ends.len() >= TASK {
            all.append(&take(&mut ends), take(&mut weights))?;
        }
        vertex += 1;
    }
    all.append(&ends, weights)?;

    if let Some(row) = listings.first_unmatched() {
        return Err(lines.error(format!(
            "an edge of vertex {} is not listed alike from both ends; is the file whole?",
            row + 1
        )));
    }
    // Files differ in whether they count a loop.
    let Listings { edges, loops, .. } = listings;
    if !(edges..=edges + loops).contains(&promised) {
        let found = edges + loops;
        return Err(header.error(format!("it declares {promised} edges, and the file has {found}")));
    }
    all.into_edges(vertices, BothWays::All)
}
