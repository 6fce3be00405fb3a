//! Peeling off the rows that no edge enters, again and again (Kahn, 1962).

use semira::algebra::Scalar;
use semira::{Matrix, Result, Vector};

pub(crate) struct Generations {
    /// The edges of the longest path that leads to each row, unless a cycle does.
    pub numbers: Vector<u32>,
    /// The rows whose in-degree was never used up, as where a cycle leads to them.
    pub left_waiting: Vector<u32>,
}

impl Generations {
    pub fn of<A: Scalar>(edges: &Matrix<A>) -> Result<Self> {
        let edges = edges.with_value(true)?;
        Self::with_in_degrees(&edges, edges.transpose()?.row_lengths()?)
    }

    /// This needs no transpose. A row without an in-degree is left out.
    pub fn with_in_degrees(edges: &Matrix<bool>, mut waiting: Vector<u32>) -> Result<Self> {
        let mut numbers = Vector::new(&edges.context(), edges.rows())?;
        numbers.peel(&mut waiting, 0).numbering(0, edges)?;
        Ok(Self { numbers, left_waiting: waiting })
    }

    pub fn has_cycle(&self) -> Result<bool> {
        Ok(!self.left_waiting.is_empty()?)
    }
}
