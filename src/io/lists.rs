//! Lists of a graph's vertices, and of pairs of them.

use super::cells::{Separator, is_skipped};
use super::columns::{are_usual_names, names_vertices};
use super::lines::{Line, quoted};
use super::{ReadOptions, open};
use crate::{Graph, Result, VertexId};
use std::borrow::Cow;
use std::path::Path;

impl Graph {
    /// Reads a file that names one of this graph's vertices on each line. `docs/formats.md` has the
    /// rules.
    ///
    /// # Errors
    /// [`Error::Io`](crate::Error::Io), or [`Error::Malformed`](crate::Error::Malformed) with the
    /// line that is bad or names an unknown vertex.
    pub fn read_vertices(&self, path: impl AsRef<Path>) -> Result<Vec<VertexId>> {
        let rows = self.read_list(path.as_ref(), "one vertex", |[cell]| names_vertices(cell))?;
        Ok(rows.into_iter().map(|[vertex]| vertex).collect())
    }

    /// Like [`read_vertices`](Self::read_vertices), with two on each line.
    pub fn read_pairs(&self, path: impl AsRef<Path>) -> Result<Vec<(VertexId, VertexId)>> {
        let rows = self.read_list(path.as_ref(), "two vertices", are_usual_names)?;
        Ok(rows.into_iter().map(|[source, target]| (source, target)).collect())
    }

    fn read_list<const WIDTH: usize>(
        &self,
        path: &Path,
        wanted: &str,
        is_header: fn([&str; WIDTH]) -> bool,
    ) -> Result<Vec<[VertexId; WIDTH]>> {
        let options = ReadOptions::default();
        let mut lines = open(path, &options)?;
        let mut rows = Vec::new();
        // Only a header says what any further cells are, so only then are they passed over.
        let mut header: Option<(Separator, usize)> = None;
        while let Some(line) = lines.next()? {
            // A label may hold what would otherwise separate cells, or start a comment.
            let is_one_label = WIDTH == 1 && header.is_none_or(|(_, width)| width == 1);
            if is_one_label && let Some(vertex) = self.vertex_named(line.text.trim()) {
                rows.push(std::array::from_fn(|_| vertex.clone()));
                continue;
            }
            if is_skipped(line)? {
                continue;
            }
            let separator = match header {
                Some((separator, _)) => separator,
                None => Separator::of(line, &options)?,
            };
            let row = separator.sample(line)?;
            let most = header.map_or(WIDTH, |(_, width)| width);
            let miscounted = || {
                line.error(format!("a line needs {wanted}, and this one has {} cells", row.used))
            };
            let cells = row.cells.first_chunk::<WIDTH>().ok_or_else(miscounted)?;
            let found = self.vertices_named(line, cells);
            let is_first = rows.is_empty() && header.is_none();
            if is_first && found.is_err() && is_header(cells.each_ref().map(|cell| &**cell)) {
                header = Some((separator, row.used));
            } else if (WIDTH..=most).contains(&row.used) {
                rows.push(found?);
            } else {
                return Err(miscounted());
            }
        }
        Ok(rows)
    }

    /// The vertex as the graph spells it.
    fn vertex_named(&self, text: &str) -> Option<VertexId> {
        Some(self.ids.id(self.ids.row(&text.into())?))
    }

    fn vertices_named<const WIDTH: usize>(
        &self,
        line: Line,
        cells: &[Cow<str>; WIDTH],
    ) -> Result<[VertexId; WIDTH]> {
        let mut vertices = std::array::from_fn(|_| VertexId::from(0));
        for (vertex, cell) in vertices.iter_mut().zip(cells) {
            let unknown = || line.error(format!("the graph has no vertex {}", quoted(cell)));
            *vertex = self.vertex_named(cell).ok_or_else(unknown)?;
        }
        Ok(vertices)
    }
}
