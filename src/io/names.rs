//! The ids that a list mentions, as numbers or as labels.

use super::lines::{Line, quoted};
use crate::graph::{IdPairs, Mentioned};
use crate::{IdKind, Result};

/// The number that would be written back as `cell`.
pub fn exact_number(cell: &str) -> Option<u64> {
    cell.parse().ok().filter(|_| cell == "0" || !cell.starts_with(['0', '+']))
}

/// Whether a real is a whole number that no other was rounded to.
pub fn is_exactly_whole(real: f64) -> bool {
    const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    real.fract() == 0.0 && real.abs() < EXACT_BELOW
}

/// A whole number that is spelt as a real, like the `2.0` of pandas or the `1e+05` of R.
fn whole_real(cell: &str) -> Option<u64> {
    let is_real = cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains(['.', '+']);
    cell.parse().ok().filter(|&real| is_real && is_exactly_whole(real)).map(|real| real as u64)
}

/// Whether this id, in the first edge, makes all ids text.
pub fn is_label(cell: &str) -> bool {
    exact_number(cell).or_else(|| whole_real(cell)).is_none()
}

/// How a list's ids are read.
#[derive(Clone, Copy, PartialEq)]
pub enum Naming {
    /// Only those that come back as they were spelt.
    ExactNumbers,
    AnyNumbers,
    Labels,
}

impl Naming {
    /// The user's choice, or else what the first ids are.
    pub fn of(chosen: Option<IdKind>, first: impl IntoIterator<Item: AsRef<str>>) -> Self {
        match chosen {
            Some(IdKind::Numbers) => Self::AnyNumbers,
            None if !first.into_iter().any(|id| is_label(id.as_ref())) => Self::ExactNumbers,
            _ => Self::Labels,
        }
    }
}

/// The edges and the lone vertices of some rows. A label stands as its number among the `labels`.
pub struct Mentions {
    naming: Naming,
    pub edges: IdPairs,
    pub lone: Vec<u64>,
    pub labels: Mentioned,
}

impl Mentions {
    pub fn new(naming: Naming) -> Self {
        Self { naming, edges: IdPairs::default(), lone: Vec::new(), labels: Mentioned::default() }
    }

    /// Any text will do.
    pub fn label(&mut self, label: &str) -> u64 {
        self.labels.push(label)
    }

    #[inline(always)]
    pub fn id(&mut self, line: Line, what: &str, cell: &str) -> Result<u64> {
        match self.naming {
            Naming::Labels if !cell.is_empty() => Ok(self.label(cell)),
            _ => self.number(line, what, cell),
        }
    }

    fn number(&self, line: Line, what: &str, cell: &str) -> Result<u64> {
        if cell.is_empty() {
            return Err(line.error(format!("the {what} is missing")));
        }
        let refuse = |cause| line.error(format!("the {what} {} {cause}", quoted(cell)));
        if let Some(number) = exact_number(cell) {
            return Ok(number);
        }
        match cell.parse().ok().or_else(|| whole_real(cell)) {
            Some(_) if self.naming == Naming::ExactNumbers => Err(refuse(
                "would change as a number; pass --ids text to keep it, or --ids numbers",
            )),
            Some(number) => Ok(number),
            None => Err(refuse(
                "is not a whole number from 0 to 2^64 - 1; if the ids are labels, pass --ids text",
            )),
        }
    }
}
