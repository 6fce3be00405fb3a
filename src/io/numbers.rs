//! Weights, as files spell them.

use super::DecimalMark;
use super::lines::{Line, quoted};
use crate::graph::{Unreadable, WeightColumn, Weights};
use crate::processes::Group;
use std::borrow::Cow;
use std::fmt;
use std::num::IntErrorKind;

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

/// A real keeps its point, and every digit that matters.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(integer) => write!(f, "{integer}"),
            Self::Real(real) => write!(f, "{real:?}"),
        }
    }
}

impl Number {
    /// An entry's weight, if there are any.
    pub fn at(weights: &Weights, entry: usize) -> Option<Self> {
        match weights {
            Weights::Small(all) => Some(Self::Integer(all.at(entry).into())),
            Weights::Integer(all) => Some(Self::Integer(all.at(entry))),
            Weights::Real(all) => Some(Self::Real(all.at(entry))),
            Weights::None | Weights::Unreadable(_) => None,
        }
    }

    /// Fails with the cause, for a message.
    pub fn weight(cell: Option<&str>) -> Result<Self, String> {
        let text = cell.unwrap_or_default();
        match text.parse::<i64>() {
            Ok(integer) => Ok(Self::Integer(integer)),
            // As a real it would be rounded, and integer weights promise exact distances.
            Err(error)
                if matches!(
                    error.kind(),
                    IntErrorKind::PosOverflow | IntErrorKind::NegOverflow
                ) && !text.contains(['.', 'e', 'E']) =>
            {
                Err(format!("the weight {} does not fit a 64-bit integer", quoted(text)))
            }
            Err(_) => Self::real(cell),
        }
    }

    /// Like [`weight`](Self::weight), for a file that declares its weights real.
    pub fn real(cell: Option<&str>) -> Result<Self, String> {
        let cell = cell.filter(|cell| !cell.is_empty()).ok_or("the weight is missing")?;
        match cell.parse::<f64>() {
            Ok(real) if real.is_finite() => Ok(Self::Real(real)),
            _ => Err(format!("the weight {} is not a finite number", quoted(cell))),
        }
    }

    pub fn negated(self) -> Option<Self> {
        match self {
            Self::Integer(integer) => integer.checked_neg().map(Self::Integer),
            Self::Real(real) => Some(Self::Real(-real)),
        }
    }

    #[inline(always)]
    pub fn push_onto(self, weights: &mut WeightColumn) {
        match self {
            Self::Integer(integer) => weights.push_integer(integer),
            Self::Real(real) => weights.push_real(real),
        }
    }
}

/// The decimal marks in a column of weights. `1,234` alone could be about one or over a thousand,
/// so it takes the whole column to tell.
pub struct Marks {
    usual: char,
    other: char,
    /// The user has named the usual mark, so the other one groups thousands.
    is_named: bool,
    has_usual: bool,
    /// The first weight with the other mark.
    doubt: Option<Unreadable>,
    /// Some weight has the other mark where it cannot group thousands.
    other_is_decimal: bool,
}

/// Whether `mark` splits a whole number into thousands.
fn groups_thousands(whole: &str, mark: char) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-']).split(mark);
    let leads = |group: &str| matches!(group.len(), 1..=3) && !group.starts_with('0');
    groups.clone().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()))
        && groups.next().is_some_and(leads)
        && groups.all(|group| group.len() == 3)
}

impl Marks {
    /// Spreadsheets separate cells with semicolons where the comma is the decimal mark.
    pub fn new(named: Option<DecimalMark>, separator: char) -> Self {
        let is_comma = named.map_or(separator == ';', |mark| mark == DecimalMark::Comma);
        let (usual, other) = if is_comma { (',', '.') } else { ('.', ',') };
        let is_named = named.is_some();
        Self { usual, other, is_named, has_usual: false, doubt: None, other_is_decimal: false }
    }

    /// Notes a real that Rust could parse as it stood, unless it needs a closer look.
    pub fn accepts_point(&mut self) -> bool {
        self.has_usual |= self.usual == '.';
        self.usual == '.'
    }

    /// Fails with the cause, for a message.
    pub fn weight(&mut self, line: Line, cell: &str) -> Result<Number, String> {
        let mut text = Cow::Borrowed(cell);
        let mut decimal = self.usual;
        if cell.contains(self.other) {
            let (whole, fraction) = cell.split_once(self.usual).unwrap_or((cell, ""));
            let may_group = groups_thousands(whole, self.other) && !fraction.contains(self.other);
            let doubt = || {
                let cell = quoted(cell);
                format!("the weight {cell} is ambiguous; pass --decimal point or --decimal comma")
            };
            match (self.is_named, may_group) {
                (true, true) => text = cell.replace(self.other, "").into(),
                (true, false) => {
                    let cell = quoted(cell);
                    return Err(format!("the weight {cell} does not have the mark of --decimal"));
                }
                _ if cell.matches(['.', ',']).count() > 1 => return Err(doubt()),
                _ => {
                    self.doubt.get_or_insert_with(|| line.flaw(doubt()));
                    self.other_is_decimal |= !may_group;
                    decimal = self.other;
                }
            }
        }
        self.has_usual |= cell.contains(self.usual);
        if decimal == ',' && text.contains(',') {
            text = text.replace(',', ".").into();
        }
        Number::weight(Some(&text)).map_err(|cause| cause.replace(&quoted(&text), &quoted(cell)))
    }

    pub fn append(&mut self, later: Self) {
        self.has_usual |= later.has_usual;
        self.other_is_decimal |= later.other_is_decimal;
        self.doubt = self.doubt.take().or(later.doubt);
    }

    /// Takes in what other processes have seen in their shares of the file.
    pub fn share_among(&mut self, group: &Group) -> crate::Result<()> {
        self.has_usual = group.any("marks", self.has_usual)?;
        self.other_is_decimal = group.any("marks", self.other_is_decimal)?;
        Ok(())
    }

    /// Why the column cannot be trusted, once all of it has been seen.
    pub fn flaw(self) -> Option<Unreadable> {
        self.doubt.filter(|_| self.has_usual || !self.other_is_decimal)
    }
}
