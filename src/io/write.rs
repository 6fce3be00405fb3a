//! Writing a graph as Matrix Market.

use crate::algebra::Scalar;
use crate::graph::Weights;
use crate::{Context, Error, Graph, Matrix, Result};
use std::io::{self, BufWriter, Write};

impl Graph {
    /// Writes the graph as a Matrix Market file in coordinate form, `symmetric` if it is
    /// undirected.
    ///
    /// The format numbers vertices from 1, so they go by ascending id. Where that changes the ids,
    /// comments at the head of the file give the old ones.
    ///
    /// # Errors
    /// The weight column could not be read, or [`Error::Write`].
    pub fn write_matrix_market(&self, out: impl Write) -> Result<()> {
        self.weight_range()?;
        let out = &mut BufWriter::with_capacity(1 << 16, out);
        match &self.weights {
            Weights::Small(weights) => self.write_entries(out, "integer", &weights.matrix),
            Weights::Integer(weights) => self.write_entries(out, "integer", &weights.matrix),
            Weights::Real(weights) => self.write_entries(out, "real", &weights.matrix),
            _ => self.write_entries(out, "pattern", &self.adjacency(&Context::cpu())?),
        }
        .and_then(|()| out.flush())
        .map_err(|cause| Error::Write { cause })
    }

    fn write_entries<T: Scalar>(
        &self,
        out: &mut impl Write,
        field: &str,
        matrix: &Matrix<T>,
    ) -> io::Result<()> {
        let (n, is_directed) = (self.vertex_count(), self.is_directed());
        let symmetry = if is_directed { "general" } else { "symmetric" };
        writeln!(out, "%%MatrixMarket matrix coordinate {field} {symmetry}")?;
        self.write_ids(out)?;
        writeln!(out, "{n} {n} {}", self.edge_count())?;

        let (matrix, mut entries) = (matrix.data.rows().on_host(), Vec::new());
        for (from, (_, row)) in (1..).zip(self.ids.ascending()) {
            let columns = matrix.columns(matrix.span(row as usize));
            let numbered = columns.map(|(at, column)| (self.ids.position(column as u32) + 1, at));
            // A symmetric file holds the lower triangle.
            entries.extend(numbered.filter(|&(to, _)| is_directed || to <= from));
            entries.sort_unstable();
            for (to, at) in entries.drain(..) {
                match field {
                    "pattern" => writeln!(out, "{from} {to}")?,
                    _ => writeln!(out, "{from} {to} {:?}", matrix.value(at))?,
                }
            }
        }
        Ok(())
    }

    /// A comment for each run of consecutive ids, unless they are the format's own.
    fn write_ids(&self, out: &mut impl Write) -> io::Result<()> {
        let mut expected = Some(1);
        for (row, id) in (1u64..).zip(self.vertices().map(u64::from)) {
            if expected != Some(id) {
                writeln!(out, "% ids count on from {id} at row {row}")?;
            }
            expected = id.checked_add(1);
        }
        Ok(())
    }
}
