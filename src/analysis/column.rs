//! A named, typed column of a table.

use super::value::Value;
use crate::algebra::{Scalar, Sealed};
use crate::base::cancellation::unwatched;
use crate::graph::{Ids, SortedIds};
use crate::host::memory::zeroed;
use crate::host::tasks::{self, STREAM_TASK, TASK};
use crate::{Result, Side, VertexId};
use rayon::prelude::*;
use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

/// A column's values. Where a row has none, the slice has zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values<'a> {
    /// Levels, small counts and the like.
    U32(&'a [u32]),
    /// Large counts.
    U64(&'a [u64]),
    /// Sums of integer weights.
    I64(&'a [i64]),
    /// Reals.
    F64(&'a [f64]),
    /// Vertices, by their position among the graph's [`vertices`](crate::Graph::vertices).
    Vertices(&'a [u32]),
    /// The sides of a bipartite graph's vertices, from [`Table::with_sides`](super::Table::with_sides).
    Sides(&'a [Side]),
}

pub enum Stored {
    U32(Vec<u32>),
    U64(Vec<u64>),
    I64(Vec<i64>),
    F64(Vec<f64>),
    Vertices(Vec<u32>),
    Sides(Vec<Side>),
}

/// What a column can hold: `u32`, `u64`, `i64`, `f64` or [`VertexId`].
pub trait Cell: Sized + Sealed {
    /// How a column holds it.
    #[doc(hidden)]
    type Plain: Scalar;
    #[doc(hidden)]
    fn plain(self, locate: impl Fn(VertexId) -> Result<u32>) -> Result<Self::Plain>;
    #[doc(hidden)]
    fn stored(values: Vec<Self::Plain>) -> Stored;
}

macro_rules! numbers {
    ($($type:ty => $variant:ident),*) => {$(
        impl Cell for $type {
            type Plain = Self;
            fn plain(self, _: impl Fn(VertexId) -> Result<u32>) -> Result<Self> {
                Ok(self)
            }
            fn stored(values: Vec<Self>) -> Stored {
                Stored::$variant(values)
            }
        }
    )*};
}
numbers!(u32 => U32, u64 => U64, i64 => I64, f64 => F64);

impl Sealed for VertexId {}

impl Cell for VertexId {
    type Plain = u32;
    fn plain(self, locate: impl Fn(VertexId) -> Result<u32>) -> Result<u32> {
        locate(self)
    }
    fn stored(positions: Vec<u32>) -> Stored {
        Stored::Vertices(positions)
    }
}

/// A cell as a column holds it, with zero for none.
#[inline]
fn plain<C: Cell>(cell: Option<C>, ids: &Ids) -> Result<C::Plain> {
    cell.map_or(Ok(C::Plain::ZERO), |cell| cell.plain(|id| ids.position_of(id)))
}

/// A column of a [`Table`](super::Table).
#[derive(Clone)]
pub struct TableColumn {
    name: String,
    ids: Arc<Ids>,
    /// Clones share it, and so does Arrow.
    pub(super) stored: Arc<Stored>,
    /// None if every row has a value.
    present: Option<Vec<bool>>,
}

impl TableColumn {
    pub(super) fn full(name: &str, ids: &Arc<Ids>, stored: Stored) -> Self {
        Self { name: name.into(), ids: ids.clone(), stored: stored.into(), present: None }
    }

    pub(super) fn of<C: Cell>(
        name: &str,
        ids: &Arc<Ids>,
        cells: impl Iterator<Item = Option<C>>,
    ) -> Result<Self> {
        let mut values = Vec::with_capacity(cells.size_hint().0);
        let mut present = Vec::with_capacity(cells.size_hint().0);
        for cell in cells {
            present.push(cell.is_some());
            values.push(plain(cell, ids)?);
        }
        Ok(Self::with_gaps(name, ids, C::stored(values), present))
    }

    /// The same from a function of the row, on all threads.
    pub(super) fn tabulated<C: Cell>(
        name: &str,
        ids: &Arc<Ids>,
        rows: usize,
        cell_at: impl Fn(usize) -> Option<C> + Sync,
    ) -> Result<Self> {
        let mut values = zeroed::<C::Plain>("rows", rows)?;
        let mut present = zeroed::<bool>("rows", rows)?;
        unwatched(|| {
            let places = values.par_iter_mut().zip(&mut present).enumerate();
            places.with_min_len(TASK).try_for_each(|(row, (value, is_present))| {
                let cell = cell_at(row);
                *is_present = cell.is_some();
                plain(cell, ids).map(|plain| *value = plain)
            })
        })?;
        Ok(Self::with_gaps(name, ids, C::stored(values), present))
    }

    fn with_gaps(name: &str, ids: &Arc<Ids>, stored: Stored, present: Vec<bool>) -> Self {
        Self {
            present: present.contains(&false).then_some(present),
            ..Self::full(name, ids, stored)
        }
    }

    /// The side of each of its vertices, if they have sides.
    pub(super) fn sides(&self) -> Option<Self> {
        let (Values::Vertices(positions), SortedIds::Sides(_)) = (self.values(), &self.ids.sorted)
        else {
            return None;
        };
        let sides =
            positions.iter().filter_map(|&position| self.ids.sorted.locate(position as usize).0);
        let name =
            if self.name == "vertex" { "side".into() } else { format!("{}_side", self.name) };
        Some(Self {
            name,
            ids: self.ids.clone(),
            stored: Stored::Sides(sides.collect()).into(),
            present: self.present.clone(),
        })
    }

    pub(super) fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its values.
    pub fn values(&self) -> Values<'_> {
        match &*self.stored {
            Stored::U32(values) => Values::U32(values),
            Stored::U64(values) => Values::U64(values),
            Stored::I64(values) => Values::I64(values),
            Stored::F64(values) => Values::F64(values),
            Stored::Vertices(positions) => Values::Vertices(positions),
            Stored::Sides(sides) => Values::Sides(sides),
        }
    }

    /// Which rows have a value, unless all have.
    pub fn present(&self) -> Option<&[bool]> {
        self.present.as_deref()
    }

    /// A row's value. Past the last row there is none.
    pub fn get(&self, row: usize) -> Value {
        if !self.has(row) {
            return Value::Absent;
        }
        match self.values() {
            Values::U32(values) => values[row].into(),
            Values::U64(values) => values[row].into(),
            Values::I64(values) => values[row].into(),
            Values::F64(values) => values[row].into(),
            Values::Vertices(positions) => self.ids.sorted.at(positions[row] as usize).into(),
            Values::Sides(sides) => sides[row].name().into(),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self.values() {
            Values::U32(values) | Values::Vertices(values) => values.len(),
            Values::U64(values) => values.len(),
            Values::I64(values) => values.len(),
            Values::F64(values) => values.len(),
            Values::Sides(sides) => sides.len(),
        }
    }

    pub(super) fn has(&self, row: usize) -> bool {
        row < self.len() && self.present().is_none_or(|present| present[row])
    }

    /// The rows of the `count` greatest values, the greatest first, and the first among equals.
    pub(super) fn greatest_rows(&self, count: usize) -> Vec<usize> {
        match self.values() {
            Values::U32(values) | Values::Vertices(values) => self.greatest_of(values, count),
            Values::U64(values) => self.greatest_of(values, count),
            Values::I64(values) => self.greatest_of(values, count),
            Values::F64(values) => self.greatest_of(values, count),
            Values::Sides(sides) => self.greatest_of(sides, count),
        }
    }

    fn greatest_of<T: PartialOrd + Sync>(&self, values: &[T], count: usize) -> Vec<usize> {
        let is_comparable =
            |&row: &usize| self.has(row) && values[row].partial_cmp(&values[row]).is_some();
        let order = |&a: &usize, &b: &usize| {
            values[b].partial_cmp(&values[a]).unwrap_or(Ordering::Equal).then(a.cmp(&b))
        };
        let candidates = tasks::map_ranges(values.len(), STREAM_TASK, &|range| {
            // Whenever twice as many rows are held as are wanted, the lesser half goes.
            let mut rows = Vec::new();
            let mut beaten = None;
            for row in range.filter(is_comparable) {
                if beaten.is_none_or(|beaten: usize| values[row] > values[beaten]) {
                    rows.push(row);
                }
                if rows.len() > count.saturating_mul(2) {
                    beaten = Some(*rows.select_nth_unstable_by(count, order).1);
                    rows.truncate(count);
                }
            }
            rows
        });
        let mut rows = candidates.concat();
        rows.sort_unstable_by(order);
        rows.truncate(count);
        rows
    }

    /// A column of only these rows.
    pub(super) fn at_rows(&self, rows: &[usize]) -> Self {
        fn picked<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| values[row]).collect()
        }
        let stored = match self.values() {
            Values::U32(values) => Stored::U32(picked(values, rows)),
            Values::U64(values) => Stored::U64(picked(values, rows)),
            Values::I64(values) => Stored::I64(picked(values, rows)),
            Values::F64(values) => Stored::F64(picked(values, rows)),
            Values::Vertices(positions) => Stored::Vertices(picked(positions, rows)),
            Values::Sides(sides) => Stored::Sides(picked(sides, rows)),
        };
        let present = self.present().map(|present| picked(present, rows));
        Self {
            present: present.filter(|present| present.contains(&false)),
            ..Self::full(&self.name, &self.ids, stored)
        }
    }
}

impl fmt::Debug for TableColumn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "TableColumn({:?}, {} rows)", self.name, self.len())
    }
}
