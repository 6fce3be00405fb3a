//! Edges of a format that declares its size, and numbers its vertices from 1.

use super::blocks::{Block, Rows, Spelling};
use super::dealer::Dealer;
use super::lines::{Line, Lines, quoted};
use super::numbers::Number;
use super::register::RowRegister;
use crate::base::checks::check_len;
use crate::graph::{BothWays, EdgeList, WeightColumn};
use crate::host::memory::check_host_memory;
use crate::host::tasks::TASK;
use crate::{Error, Result};

/// About what a graph and a query on it take, without any edges.
pub const BYTES_PER_VERTEX: u64 = 64;

/// Refuses a declared number of vertices that could not be held.
pub fn checked_vertices(line: Line, count: u64, bytes_each: u64) -> Result<usize> {
    let len = usize::try_from(count).unwrap_or(usize::MAX);
    check_len("vertices", len)
        .and_then(|()| check_host_memory("vertices", count, bytes_each))
        .map_err(|error| line.error(error.to_string()))?;
    Ok(len)
}

/// The row of a vertex that is numbered from 1.
pub fn row_named(line: Line, what: &str, cell: Option<&str>, vertices: usize) -> Result<u32> {
    match line.whole_number(what, cell)? {
        id if (1..=vertices as u64).contains(&id) => Ok(id as u32 - 1),
        id => Err(line.error(format!("the {what} {id} is not from 1 to {vertices}"))),
    }
}

/// What follows the two ends of an edge.
#[derive(Clone, Copy, PartialEq)]
pub enum Field {
    Nothing,
    /// An integer or a real, as it is spelt.
    Number,
    Real,
}

impl Field {
    /// Reads the last of a line's cells.
    pub fn parse<'a>(
        self,
        line: Line,
        mut cells: impl Iterator<Item = &'a str>,
    ) -> Result<Option<Number>> {
        let weight = match self {
            Self::Nothing => None,
            Self::Number => Some(Number::weight(cells.next())),
            // One that is not finite spoils only the weights.
            Self::Real => {
                let cell = cells.next();
                Some(
                    cell.and_then(|cell| cell.parse().ok())
                        .map_or_else(|| Number::real(cell), |real| Ok(Number::Real(real))),
                )
            }
        };
        let weight = weight.transpose().map_err(|cause| line.error(cause))?;
        match cells.next() {
            Some(extra) => Err(line.error(format!("{} follows the edge", quoted(extra)))),
            None => Ok(weight),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Symmetry {
    General,
    Symmetric,
    /// Each edge also stands for its reverse, with the weight negated.
    Skew,
}

/// How a format writes an edge.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub comment: char,
    /// A letter and a space that come first, and the message for a line without them.
    pub tag: Option<(&'static [u8; 2], &'static str)>,
    pub field: Field,
    pub symmetry: Symmetry,
}

#[derive(Clone, Copy)]
pub struct Declared {
    vertices: usize,
    /// Nothing is allocated on this number's word.
    promised: u64,
    syntax: Syntax,
}

impl Declared {
    pub fn new(line: Line, vertices: u64, promised: u64, syntax: Syntax) -> Result<Self> {
        Ok(Self { vertices: checked_vertices(line, vertices, BYTES_PER_VERTEX)?, promised, syntax })
    }

    /// Reads the rest of the file as its edges.
    pub fn read(self, mut lines: Lines, dealer: Option<&mut Dealer>) -> Result<EdgeList> {
        let mut all = RowRegister::new(dealer);
        let mut found = 0;
        lines.parse_rest(&|block| self.parse(block, 0), &mut |block, mut part| {
            if part.found > self.promised - found {
                // Only now is it known which line is the first too many.
                part = self.parse(block, found)?;
            }
            found += part.found;
            all.append(&part.ends, part.weights)
        })?;
        self.finish(&lines, found, all)
    }

    /// Reads the rest of the file as a value for each position, of which the zeros are no edges.
    pub fn read_values(
        self,
        mut lines: Lines,
        mut positions: impl Iterator<Item = [u32; 2]>,
        dealer: Option<&mut Dealer>,
    ) -> Result<EdgeList> {
        let mut all = RowRegister::new(dealer);
        let mut part = self.part(0);
        while let Some(line) = lines.next()? {
            if line.starts_with(&[self.syntax.comment]) {
                continue;
            }
            let position = positions.next().ok_or_else(|| self.too_many(line))?;
            part.found += 1;
            match self.syntax.field.parse(line, line.text.split_whitespace())? {
                Some(Number::Integer(0) | Number::Real(0.0)) => {}
                weight => part.push_with_twin(line, position, weight)?,
            }
            if part.ends.len() >= TASK {
                all.append(&part.ends, part.weights)?;
                part = self.part(part.found);
            }
        }
        all.append(&part.ends, part.weights)?;
        self.finish(&lines, part.found, all)
    }

    fn too_many(self, line: Line) -> Error {
        line.error(format!("there are more entries than the {} declared", self.promised))
    }

    fn finish(self, lines: &Lines, found: u64, all: RowRegister) -> Result<EdgeList> {
        let promised = self.promised;
        if found < promised {
            let cause = format!("the file ends after {found} of the {promised} declared entries");
            return Err(lines.error(cause));
        }
        all.into_edges(self.vertices, BothWays::all_if(self.syntax.symmetry == Symmetry::Symmetric))
    }

    fn part(self, found: u64) -> Part {
        Part { declared: self, found, ends: Vec::new(), weights: WeightColumn::None }
    }

    fn parse(self, block: Block, found: u64) -> Result<Part> {
        let Syntax { tag, field, symmetry, .. } = self.syntax;
        let prefix = tag.map(|(prefix, _)| prefix);
        let has_weight = field != Field::Nothing;
        let spelling = Spelling { prefix, separator: b' ', has_weight };
        block.parse((symmetry != Symmetry::Skew).then_some(spelling), self.part(found))
    }
}

/// The edges of one block.
struct Part {
    declared: Declared,
    found: u64,
    ends: Vec<[u32; 2]>,
    weights: WeightColumn,
}

impl Part {
    #[inline(always)]
    fn push(&mut self, ends: [u32; 2], weight: Option<Number>) {
        self.ends.push(ends);
        weight.inspect(|weight| weight.push_onto(&mut self.weights));
    }

    /// Also pushes the reverse, if the matrix is skew.
    fn push_with_twin(&mut self, line: Line, ends: [u32; 2], weight: Option<Number>) -> Result<()> {
        if let Some(Number::Real(real)) = weight
            && !real.is_finite()
        {
            self.weights.spoil(line.flaw(format!("the weight {real} is not a finite number")));
        }
        self.push(ends, weight);
        if self.declared.syntax.symmetry == Symmetry::Skew && ends[0] != ends[1] {
            let negated = weight.and_then(Number::negated);
            let negated = negated.ok_or_else(|| line.error("the negated weight overflows"))?;
            self.push([ends[1], ends[0]], Some(negated));
        }
        Ok(())
    }

    #[inline(always)]
    fn row_of(&self, id: u64) -> Option<u32> {
        (1..=self.declared.vertices as u64).contains(&id).then(|| id as u32 - 1)
    }
}

impl Rows for Part {
    #[inline(always)]
    fn plain(&mut self, [source, target]: [u64; 2], weight: Option<Number>) -> bool {
        let (Some(source), Some(target)) = (self.row_of(source), self.row_of(target)) else {
            return false;
        };
        let weight = match (weight, self.declared.syntax.field) {
            _ if self.found == self.declared.promised => return false,
            (Some(Number::Integer(integer)), Field::Real) => Some(Number::Real(integer as f64)),
            (weight, _) => weight,
        };
        self.found += 1;
        self.push([source, target], weight);
        true
    }

    fn line(&mut self, line: Line) -> Result<()> {
        let Declared { vertices, promised, syntax } = self.declared;
        if line.starts_with(&[syntax.comment]) {
            return Ok(());
        }
        let mut cells = line.text.split_whitespace();
        if let Some((tag, complaint)) = syntax.tag
            && cells.next().map(str::as_bytes) != Some(&tag[..1])
        {
            return Err(line.error(complaint));
        }
        if self.found == promised {
            return Err(self.declared.too_many(line));
        }
        self.found += 1;
        let mut end = |what| row_named(line, what, cells.next(), vertices);
        let ends = [end("source")?, end("target")?];
        self.push_with_twin(line, ends, syntax.field.parse(line, cells)?)
    }
}
