//! An algorithm's answer, in the one shape that every front end takes.

use super::column::{Cell, Stored, TableColumn, Values};
use super::value::Value;
use crate::algebra::Scalar;
use crate::base::checks::{check_index, check_shape};
use crate::graph::{Ids, source_of, target_of};
use crate::host::tasks;
use crate::{Error, Graph, PairKind, PairValues, Result, VertexId, VertexValues};
use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

/// Named, typed columns, and a few figures that sum them up.
///
/// The first columns are the keys, such as `vertex`, or `source` and `target`. A table that is only
/// a summary has no columns.
#[derive(Clone)]
#[must_use]
pub struct Table {
    pub(super) ids: Arc<Ids>,
    key_count: usize,
    /// Whether it has a row for each vertex, by ascending id.
    is_by_vertex: bool,
    ignores_directions: bool,
    columns: Vec<TableColumn>,
    figures: Vec<(String, Value)>,
    lines: Vec<(String, String)>,
    warnings: Vec<String>,
}

impl Table {
    fn keyed_by(ids: &Arc<Ids>, keys: Vec<TableColumn>) -> Self {
        Self {
            ids: ids.clone(),
            key_count: keys.len(),
            is_by_vertex: false,
            ignores_directions: false,
            columns: keys,
            figures: Vec::new(),
            lines: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// A table without rows.
    pub fn summary(graph: &Graph) -> Self {
        Self::keyed_by(&graph.ids, Vec::new())
    }

    /// A table with a row for each vertex, by ascending id.
    pub fn by_vertex(graph: &Graph) -> Self {
        let mut positions = vec![0; graph.vertex_count()];
        tasks::tabulate(&mut positions, |position| position as u32);
        let positions = Stored::Vertices(positions);
        let key = TableColumn::full("vertex", &graph.ids, positions);
        Self { is_by_vertex: true, ..Self::keyed_by(&graph.ids, vec![key]) }
    }

    /// A table with a row for each of some edges, or of any other pairs of vertices.
    ///
    /// # Errors
    /// A vertex is not in the graph.
    pub fn by_pair(
        graph: &Graph,
        pairs: impl IntoIterator<Item = (impl Into<VertexId>, impl Into<VertexId>)>,
    ) -> Result<Self> {
        let position = |id| graph.ids.position_of(id);
        let ends = pairs.into_iter().map(|(a, b)| Ok((position(a.into())?, position(b.into())?)));
        let (sources, targets) = ends.collect::<Result<_>>()?;
        let sources = TableColumn::full("source", &graph.ids, Stored::Vertices(sources));
        let targets = TableColumn::full("target", &graph.ids, Stored::Vertices(targets));
        Ok(Self::keyed_by(&graph.ids, vec![sources, targets]))
    }

    /// A table with a row for each pair that has a value, given the names of its three columns.
    pub fn of_pairs<C: Cell + Scalar>(names: [&str; 3], values: &PairValues<C>) -> Result<Self> {
        let key = |name, end_of: fn(u64) -> usize| {
            let positions = values.pairs.iter().map(|&(ends, _)| end_of(ends) as u32).collect();
            TableColumn::full(name, &values.ids, Stored::Vertices(positions))
        };
        let table =
            Self::keyed_by(&values.ids, vec![key(names[0], source_of), key(names[1], target_of)]);
        Self { ignores_directions: values.kind == PairKind::Unordered, ..table }
            .with_column(names[2], values.values().map(Some))
    }

    /// Whether its pairs are edges of the graph without its directions.
    #[doc(hidden)]
    pub fn ignores_directions(&self) -> bool {
        self.ignores_directions
    }

    /// The keys, and only these of the other columns.
    ///
    /// # Errors
    /// It has no column of some name, or a name is given twice.
    pub fn with_only(&self, names: &[impl AsRef<str>]) -> Result<Self> {
        let mut table = self.clone();
        let others = table.columns.split_off(self.key_count);
        for name in names.iter().map(AsRef::as_ref) {
            let Some(column) = others.iter().find(|column| column.name() == name) else {
                let known: Vec<_> = others.iter().map(TableColumn::name).collect();
                return Err(Error::invalid("column", format!("{name:?} is not among {known:?}")));
            };
            table = table.with(column.clone())?;
        }
        Ok(table)
    }

    /// Says that its pairs are edges of the graph without its directions.
    pub fn ignoring_directions(self) -> Self {
        Self { ignores_directions: true, ..self }
    }

    /// One table of several [by vertex](Self::by_vertex), each given with the name of its algorithm.
    ///
    /// A column keeps its name unless another has the same. Then it gets its algorithm's in front, as
    /// every figure does: `leiden_community`. An algorithm's second use is `leiden_2`, and so on.
    ///
    /// # Errors
    /// A table has other rows than this graph's vertices.
    pub fn joined(graph: &Graph, tables: Vec<(&str, Self)>) -> Result<Self> {
        let mut joined = Self::by_vertex(graph);
        let mut columns = Vec::new();
        let mut uses = HashMap::new();
        for (name, mut table) in tables {
            let has_same_rows = Arc::ptr_eq(&table.ids, &graph.ids)
                && matches!(table.keys(), [key] if key.values() == joined.columns[0].values());
            if !has_same_rows {
                return Err(Error::invalid(
                    "table",
                    format!("that of {name} has not a row for each vertex"),
                ));
            }
            let prefix = match uses.entry(name).and_modify(|count| *count += 1).or_insert(1) {
                1 => name.replace('-', "_"),
                count => format!("{}_{count}", name.replace('-', "_")),
            };
            let figures = table.figures.into_iter();
            joined.figures.extend(figures.map(|(name, value)| (format!("{prefix}_{name}"), value)));
            joined.lines.extend(
                table.lines.into_iter().map(|(label, text)| (label, format!("{prefix}: {text}"))),
            );
            joined.warnings.extend(table.warnings.iter().map(|text| format!("{prefix}: {text}")));
            columns.extend(table.columns.drain(1..).map(|column| (prefix.clone(), column)));
        }
        let names: Vec<_> = columns.iter().map(|(_, column)| column.name().to_owned()).collect();
        for ((prefix, column), name) in columns.into_iter().zip(&names) {
            let is_shared = names.iter().filter(|other| *other == name).count() > 1;
            joined.columns.push(if is_shared {
                column.renamed(format!("{prefix}_{name}"))
            } else {
                column
            });
        }
        Ok(joined)
    }

    /// For a bipartite graph, adds each vertex's side after its column: `side` after `vertex`, and
    /// `parent_side` after `parent`. Any other table stays as it is.
    pub fn with_sides(mut self) -> Self {
        for index in (0..self.columns.len()).rev() {
            let has_them = self
                .columns
                .get(index + 1)
                .is_some_and(|next| matches!(next.values(), Values::Sides(_)));
            if !has_them && let Some(sides) = self.columns[index].sides() {
                self.columns.insert(index + 1, sides);
                self.key_count += usize::from(index < self.key_count);
            }
        }
        self
    }

    /// Only the rows that have a value in the first column after the keys.
    pub fn without_absent(mut self) -> Self {
        if let Some(present) = self.columns.get(self.key_count).and_then(TableColumn::present) {
            let rows: Vec<_> = (0..present.len()).filter(|&row| present[row]).collect();
            self.is_by_vertex = false;
            self.columns = self.columns.iter().map(|column| column.at_rows(&rows)).collect();
        }
        self
    }

    /// Makes all columns so far the keys. A [`summary`](Self::summary) takes a first column of any
    /// length, so that gives a table with keys of its own.
    pub fn keyed_by_all(self) -> Self {
        Self { key_count: self.columns.len(), ..self }
    }

    /// Adds a column.
    ///
    /// # Errors
    /// The name is taken, there is not one cell for each row, or a vertex is not in the graph.
    pub fn with_column<C: Cell>(
        self,
        name: &str,
        cells: impl IntoIterator<Item = Option<C>>,
    ) -> Result<Self> {
        let column = TableColumn::of(name, &self.ids, cells.into_iter())?;
        self.with(column)
    }

    /// Adds a column of vertices, given by their [positions](Graph::positions).
    ///
    /// # Errors
    /// The name is taken, there is not one for each row, or one is out of bounds.
    pub fn with_positions(self, name: &str, positions: Vec<u32>) -> Result<Self> {
        if let Some(&greatest) = positions.iter().max() {
            check_index(greatest, self.ids.sorted.count())?;
        }
        let column = TableColumn::full(name, &self.ids, Stored::Vertices(positions));
        self.with(column)
    }

    fn with(mut self, column: TableColumn) -> Result<Self> {
        if self.column(column.name()).is_some() {
            return Err(Error::invalid(
                "column",
                format!("the table has a {:?} already", column.name()),
            ));
        }
        if !self.columns.is_empty() {
            check_shape("a column's length", self.rows(), column.len())?;
        }
        self.columns.push(column);
        Ok(self)
    }

    /// Adds a column to a table [`by_vertex`](Self::by_vertex).
    ///
    /// # Errors
    /// The name is taken, or the table's rows are not the vertices that the values are of.
    pub fn with_values<C: Cell>(self, name: &str, values: &VertexValues<C>) -> Result<Self> {
        if !self.is_by_vertex || !values.is_over(&self.ids) {
            let cause =
                format!("the values for {name:?} are of other vertices than the table's rows");
            return Err(Error::invalid("column", cause));
        }
        let cell_at = |position| values.at_position(position);
        let column = TableColumn::tabulated(name, &self.ids, values.vertex_count(), cell_at)?;
        self.with(column)
    }

    /// Adds a figure, which is a field of the command's JSON.
    pub fn with_figure(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.figures.push((name.into(), value.into()));
        self
    }

    /// Adds a line for a person to read, under a short label such as `result`.
    pub fn with_line(mut self, label: &str, text: impl Into<String>) -> Self {
        self.lines.push((label.into(), text.into()));
        self
    }

    /// Adds a reason to doubt the answer.
    pub fn with_warning(mut self, text: impl Into<String>) -> Self {
        self.warnings.push(text.into());
        self
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, TableColumn::len)
    }

    /// Every column, the keys first.
    pub fn columns(&self) -> &[TableColumn] {
        &self.columns
    }

    /// The columns that say what a row is about.
    pub fn keys(&self) -> &[TableColumn] {
        &self.columns[..self.key_count]
    }

    /// The column of this name.
    pub fn column(&self, name: &str) -> Option<&TableColumn> {
        self.columns.iter().find(|column| column.name() == name)
    }

    /// Each figure with its name.
    pub fn figures(&self) -> &[(String, Value)] {
        &self.figures
    }

    /// Each line with its label.
    pub fn lines(&self) -> &[(String, String)] {
        &self.lines
    }

    /// The reasons to doubt the answer.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The keys and the first other column, for the `count` rows where that is greatest. Among
    /// equals the earlier row comes first.
    ///
    /// If that column holds vertices, they are the labels of parts. The result then has the labels
    /// of the largest parts, and each one's `size`.
    pub fn top(&self, count: usize) -> Self {
        let Some(ranked) = self.columns.get(self.key_count) else {
            return Self::keyed_by(&self.ids, Vec::new());
        };
        if let Values::Vertices(labels) = ranked.values() {
            return self.part_sizes(ranked, labels).top(count);
        }
        let rows = ranked.greatest_rows(count);
        let mut top =
            Self::keyed_by(&self.ids, self.keys().iter().map(|key| key.at_rows(&rows)).collect());
        top.columns.push(ranked.at_rows(&rows));
        top
    }

    /// A row for each label that is in use, by ascending id.
    fn part_sizes(&self, column: &TableColumn, labels: &[u32]) -> Self {
        let mut sizes = vec![0; self.ids.sorted.count()];
        for row in (0..labels.len()).filter(|&row| column.has(row)) {
            sizes[labels[row] as usize] += 1;
        }
        let (labels, sizes) = (0..).zip(sizes).filter(|&(_, size)| size > 0).unzip();
        let labels = TableColumn::full(column.name(), &self.ids, Stored::Vertices(labels));
        let mut table = Self::keyed_by(&self.ids, vec![labels]);
        table.columns.push(TableColumn::full("size", &self.ids, Stored::U64(sizes)));
        table
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Table")
            .field("columns", &self.columns)
            .field("figures", &self.figures)
            .finish()
    }
}
