//! Between a graph's rows and the order of its ids.

use semira::algebra::{Min, op};
use semira::{Result, Vector};

/// The inverse of [`Graph::positions`](semira::Graph::positions).
pub(crate) fn rows_by_position(positions: &Vector<u32>) -> Result<Vector<u32>> {
    let every_row = Vector::indices(&positions.context(), positions.dimension())?;
    let mut rows = Vector::new(&positions.context(), positions.dimension())?;
    rows.accumulate(op::min).scatter(Min, &every_row, positions)?;
    Ok(rows)
}
