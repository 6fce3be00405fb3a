//! Edge weights, as they are listed and as a graph keeps them.

use super::Repeats;
use super::build::with_twins;
use super::csr::Edges;
use crate::algebra::{Max, Min, Scalar};
use crate::host::memory::{append, zeroed};
use crate::host::tasks;
use crate::{Error, Matrix, Result};
use std::convert::identity;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// A type that a graph takes weights in: `i32`, `u32`, `i64`, `f32` or `f64`.
pub trait Weight: Scalar {}

impl Weight for i32 {}
impl Weight for u32 {}
impl Weight for i64 {}
impl Weight for f32 {}
impl Weight for f64 {}

/// The kind of a graph's weights, with the least and the greatest. Without any, every edge
/// weighs the integer 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WeightRange {
    /// Every weight is an integer.
    Integer(i64, i64),
    /// The weights are real.
    Real(f64, f64),
}

/// Why a weight column cannot be used. It is an error only once weights are needed.
#[derive(Clone)]
pub enum Unreadable {
    Flawed {
        path: PathBuf,
        line: u64,
        cause: String,
    },
    InTable {
        path: PathBuf,
        cause: String,
    },
    Skipped,
    /// The message of the process that read the flaw.
    Reported(String),
}

impl Unreadable {
    pub fn error(&self) -> Error {
        match self.clone() {
            Self::Flawed { path, line, cause } => Error::Malformed { path, line, cause },
            Self::InTable { path, cause } => Error::Table { path, cause },
            Self::Skipped => Error::invalid("weight", "the graph was read without its weights"),
            Self::Reported(cause) => Error::Processes { process: None, cause },
        }
    }
}

/// A weight for each listed edge, in the narrowest form that holds them all.
#[derive(Default)]
pub enum WeightColumn {
    #[default]
    None,
    Small(Vec<u32>),
    Integer(Vec<i64>),
    Real(Vec<f64>),
    Unreadable(Unreadable),
}

/// For a block's weights, which are few.
fn widened<T: Scalar, U: Scalar>(weights: &[T]) -> Vec<U> {
    weights.iter().map(|weight| weight.cast()).collect()
}

pub(super) fn converted<T: Scalar, U: Scalar>(weights: &[T]) -> Result<Vec<U>> {
    let mut wide = zeroed("weights", weights.len())?;
    tasks::tabulate(&mut wide, |at| weights[at].cast());
    Ok(wide)
}

impl WeightColumn {
    pub fn ones(count: usize) -> Result<Self> {
        let mut ones = zeroed("weights", count)?;
        ones.fill(1);
        Ok(Self::Small(ones))
    }

    #[inline(always)]
    pub fn push_integer(&mut self, weight: i64) {
        match (&mut *self, u32::try_from(weight)) {
            (Self::Small(weights), Ok(small)) => weights.push(small),
            (Self::Integer(weights), _) => weights.push(weight),
            (Self::Real(weights), _) => weights.push(weight as f64),
            (Self::Unreadable(_), _) => {}
            (Self::None, Ok(small)) => *self = Self::Small(vec![small]),
            (Self::None, Err(_)) => *self = Self::Integer(vec![weight]),
            (Self::Small(weights), Err(_)) => {
                *self = Self::Integer([widened(weights), vec![weight]].concat());
            }
        }
    }

    pub fn push_real(&mut self, weight: f64) {
        match self {
            Self::None => *self = Self::Real(Vec::new()),
            Self::Small(weights) => *self = Self::Real(widened(weights)),
            Self::Integer(weights) => *self = Self::Real(widened(weights)),
            Self::Real(_) | Self::Unreadable(_) => {}
        }
        if let Self::Real(weights) = self {
            weights.push(weight);
        }
    }

    /// With the weights of some edges, whose numbers ascend, twice in a row.
    pub fn with_twins(self, edges: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Small(weights) => Self::Small(with_twins(&weights, edges, identity)?),
            Self::Integer(weights) => Self::Integer(with_twins(&weights, edges, identity)?),
            Self::Real(weights) => Self::Real(with_twins(&weights, edges, identity)?),
            Self::None | Self::Unreadable(_) => self,
        })
    }

    /// Makes a column's first flaw the error for whoever needs its weights.
    pub fn spoil(&mut self, flaw: Unreadable) {
        if !matches!(self, Self::Unreadable(_)) {
            *self = Self::Unreadable(flaw);
        }
    }

    /// Adds the weights of later edges. The first flaw in either is the column's.
    pub fn append(&mut self, mut later: Self) -> Result<()> {
        match (&mut *self, &mut later) {
            (Self::Unreadable(_), _) | (_, Self::None) => {}
            (Self::None, _) | (_, Self::Unreadable(_)) => *self = later,
            (Self::Small(all), Self::Small(later)) => append("weights", all, later)?,
            (Self::Integer(all), Self::Integer(later)) => append("weights", all, later)?,
            (Self::Real(all), Self::Real(later)) => append("weights", all, later)?,
            (Self::Integer(all), Self::Small(later)) => append("weights", all, &widened(later))?,
            (Self::Real(all), Self::Small(later)) => append("weights", all, &widened(later))?,
            (Self::Real(all), Self::Integer(later)) => append("weights", all, &widened(later))?,
            (Self::Small(all), Self::Integer(_)) => {
                *self = Self::Integer(converted(all)?);
                self.append(later)?;
            }
            (Self::Small(all), Self::Real(_)) => {
                *self = Self::Real(converted(all)?);
                self.append(later)?;
            }
            (Self::Integer(all), Self::Real(_)) => {
                *self = Self::Real(converted(all)?);
                self.append(later)?;
            }
        }
        Ok(())
    }

    pub fn push<W: Weight>(&mut self, weight: W) -> Result<()> {
        match weight.cast::<f64>() {
            real if !real.is_finite() => {
                return Err(Error::invalid("weight", format!("{real} is not finite")));
            }
            real if W::KIND.is_real() => self.push_real(real),
            _ => self.push_integer(weight.cast()),
        }
        Ok(())
    }

    /// Like [`push`](Self::push), for a whole column.
    pub fn of<W: Weight>(weights: &[W]) -> Result<Self> {
        let mut column = Self::None;
        weights.iter().try_for_each(|&weight| column.push(weight)).map(|()| column)
    }

    /// Sorts the edges into rows, and their weights with them. `listed` counts those of all processes.
    pub fn into_rows(
        self,
        edges: Edges,
        listed: u64,
        repeats: Repeats,
    ) -> Result<(Matrix<bool>, Weights)> {
        match self {
            Self::None if repeats == Repeats::Sum && listed > 0 => {
                let ones = vec![1; edges.ends.len()];
                merged(edges, ones, repeats, u32::checked_add, Weights::Small)
            }
            Self::None => Ok((edges.into_pattern()?, Weights::None)),
            Self::Unreadable(why) => Ok((edges.into_pattern()?, Weights::Unreadable(why))),
            Self::Small(weights) if repeats == Repeats::Sum => {
                Self::Integer(converted(&weights)?).into_rows(edges, listed, repeats)
            }
            Self::Small(weights) => {
                merged(edges, weights, repeats, u32::checked_add, Weights::Small)
            }
            Self::Integer(weights) => {
                merged(edges, weights, repeats, i64::checked_add, Weights::Integer)
            }
            Self::Real(weights) => {
                let add = |a: f64, b: f64| Some(a + b).filter(|sum| sum.is_finite());
                merged(edges, weights, repeats, add, Weights::Real)
            }
        }
    }
}

fn merged<W: Scalar>(
    edges: Edges,
    listed: Vec<W>,
    repeats: Repeats,
    add: fn(W, W) -> Option<W>,
    variant: fn(Ranged<W>) -> Weights,
) -> Result<(Matrix<bool>, Weights)> {
    let overflowed = AtomicBool::new(false);
    let matrix = edges.into_matrix(Some(listed), &|first, later| match repeats {
        Repeats::Least if later < first => later,
        Repeats::Greatest if later > first => later,
        Repeats::Sum => add(first, later).unwrap_or_else(|| {
            overflowed.store(true, Relaxed);
            first
        }),
        _ => first,
    })?;
    if overflowed.into_inner() {
        return Err(Error::invalid("weight", "the sum over a repeated edge overflows"));
    }
    Ok((matrix.with_value(true)?, variant(Ranged::new(matrix)?)))
}

pub struct Ranged<W> {
    /// On the host, with a value for each entry.
    pub matrix: Matrix<W>,
    least: W,
    greatest: W,
}

impl<W: Scalar> Ranged<W> {
    pub fn new(matrix: Matrix<W>) -> Result<Self> {
        Ok(Self { least: matrix.reduce(Min)?, greatest: matrix.reduce(Max)?, matrix })
    }

    /// The weight of an entry.
    #[inline]
    pub fn at(&self, entry: usize) -> W {
        self.matrix.host_value(entry)
    }

    /// These weights as `T`, on the structure of `placed`.
    fn onto<T: Scalar>(&self, placed: &Matrix<bool>) -> Result<Matrix<T>> {
        match (&self.matrix as &dyn std::any::Any).downcast_ref::<Matrix<T>>() {
            Some(same) if placed.context().is_cpu() => Ok(same.clone()),
            Some(same) => placed.with_values_of(same, |values| Ok(values.into())),
            None => placed.with_values_of(&self.matrix, |values| Ok(converted(values)?.into())),
        }
    }
}

pub enum Weights {
    None,
    Small(Ranged<u32>),
    Integer(Ranged<i64>),
    Real(Ranged<f64>),
    Unreadable(Unreadable),
}

impl Weights {
    pub fn range(&self) -> Result<WeightRange> {
        Ok(match self {
            Self::None => WeightRange::Integer(1, 1),
            Self::Small(weights) => {
                WeightRange::Integer(weights.least.into(), weights.greatest.into())
            }
            Self::Integer(weights) => WeightRange::Integer(weights.least, weights.greatest),
            Self::Real(weights) => WeightRange::Real(weights.least, weights.greatest),
            Self::Unreadable(why) => return Err(why.error()),
        })
    }

    /// The weights of some entries. Those that cannot be read stay so.
    pub fn at_entries(&self, entries: &[usize]) -> Result<WeightColumn> {
        fn picked<W: Scalar>(weights: &Ranged<W>, entries: &[usize]) -> Result<Vec<W>> {
            let mut picked = zeroed("weights", entries.len())?;
            tasks::tabulate(&mut picked, |slot| weights.at(entries[slot]));
            Ok(picked)
        }
        Ok(match self {
            Self::Unreadable(why) => WeightColumn::Unreadable(why.clone()),
            Self::None => WeightColumn::None,
            _ if entries.is_empty() => WeightColumn::None,
            Self::Small(weights) => WeightColumn::Small(picked(weights, entries)?),
            Self::Integer(weights) => WeightColumn::Integer(picked(weights, entries)?),
            Self::Real(weights) => WeightColumn::Real(picked(weights, entries)?),
        })
    }

    /// The weights as `T`, on the structure of `placed`.
    pub fn onto<T: Scalar>(&self, placed: &Matrix<bool>) -> Result<Matrix<T>> {
        let holds = |weight: i64| weight.cast::<T>().cast::<i64>() == weight;
        let fits = T::KIND.is_real()
            || matches!(self.range()?, WeightRange::Integer(least, most) if holds(least) && holds(most));
        match self {
            _ if !fits => {
                let range = self.range()?;
                let name = std::any::type_name::<T>();
                Err(Error::invalid("weight type", format!("{name} cannot hold {range:?}")))
            }
            Self::Small(weights) => weights.onto(placed),
            Self::Integer(weights) => weights.onto(placed),
            Self::Real(weights) => weights.onto(placed),
            Self::None | Self::Unreadable(_) => {
                self.range().and_then(|_| placed.with_value(T::ONE))
            }
        }
    }
}
