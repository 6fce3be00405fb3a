//! Scores that an iteration has found.

use semira::algebra::Scalar;
use semira::analysis::Table;
use semira::{Convergence, Graph, Result, Vector, VertexValues};
use serde::{Deserialize, Serialize};
use std::ops::Deref;

/// Each vertex's rank. It dereferences to [`VertexValues`], for `get` and `top`.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ranks {
    values: VertexValues<f64>,
    convergence: Convergence,
}

impl Ranks {
    pub(crate) fn fetch<T: Scalar>(
        graph: &Graph,
        (ranks, convergence): (Vector<T>, Convergence),
    ) -> Result<Self> {
        Ok(Self { values: graph.fetch(ranks, T::cast)?, convergence })
    }

    /// A table with the ranks in a column of this name, and [`with_convergence`].
    pub(crate) fn table(
        &self,
        graph: &Graph,
        column: &str,
        should_converge: bool,
    ) -> Result<Table> {
        let table = Table::by_vertex(graph).with_values(column, self)?;
        Ok(with_convergence(table, self.convergence, should_converge))
    }

    /// The iterations that ran.
    pub fn iterations(&self) -> u32 {
        self.convergence.iterations
    }

    /// Whether the last iteration changed the ranks by less than the tolerance.
    pub fn converged(&self) -> bool {
        self.convergence.converged
    }
}

impl Deref for Ranks {
    type Target = VertexValues<f64>;

    fn deref(&self) -> &VertexValues<f64> {
        &self.values
    }
}

/// Says how an iteration ended.
pub(crate) fn with_convergence(
    table: Table,
    convergence: Convergence,
    should_converge: bool,
) -> Table {
    let Convergence { iterations, converged, .. } = convergence;
    let outcome = if converged { "converged" } else { "not converged" };
    let table = table
        .with_line("result", format!("{outcome} after {iterations} iterations"))
        .with_figure("iterations", iterations)
        .with_figure("converged", converged);
    match should_converge && !converged {
        true => table.with_warning("the ranks have not converged; raise --max-iterations"),
        false => table,
    }
}
