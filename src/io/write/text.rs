//! The text formats. Each lists the edges by ascending id, so one graph always gives one file.

use crate::graph::{Edge, SortedIds, Weights};
use crate::host::tasks::{self, TASK};
use crate::io::names::is_label;
use crate::io::numbers::Number;
use crate::{Graph, IdKind};
use std::fmt::{self, Display, Write as _};
use std::io::{self, BufWriter, Write};

/// Writes the text that `spell` makes for each position, in parallel.
fn for_each_position(
    graph: &Graph,
    out: &mut dyn Write,
    spell: impl Fn(&mut String, usize) -> fmt::Result + Sync,
) -> io::Result<()> {
    let n = graph.vertex_count();
    let per_task =
        (TASK as u64 * n as u64 / (graph.edge_count() + n as u64).max(1)).max(1) as usize;
    for start in (0..n).step_by(64 * per_task) {
        let texts = tasks::map_ranges((n - start).min(64 * per_task), per_task, &|part| {
            let mut text = String::new();
            part.into_iter().try_for_each(|at| spell(&mut text, start + at)).map(|()| text)
        });
        for text in texts {
            out.write_all(text.map_err(io::Error::other)?.as_bytes())?;
        }
    }
    Ok(())
}

/// Ends an edge's line, after any weight.
fn finish_line(graph: &Graph, text: &mut String, separator: char, edge: Edge) -> fmt::Result {
    match Number::at(&graph.weights, edge.entry) {
        Some(weight) => writeln!(text, "{separator}{weight}"),
        None => writeln!(text),
    }
}

/// An id as a cell that reads back the same.
struct Cell<'a>(&'a SortedIds, usize);

impl Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (_, ids, place) = self.0.locate(self.1);
        let Some(label) = ids.label_at(place) else { return ids.at(place).fmt(f) };
        let is_integer = label.parse::<i64>().is_ok() && !label.starts_with('+');
        if is_integer
            || label.starts_with(char::is_alphanumeric) && !label.contains(['"', ',', ';', '\t'])
        {
            return f.write_str(label);
        }
        // A space keeps a spreadsheet from running it as a formula, and reading trims it.
        let guard = if label.starts_with(['=', '+', '-', '@']) { " " } else { "" };
        write!(f, "\"{guard}{}\"", label.replace('"', "\"\""))
    }
}

/// The edge to list first, since a reader tells labels from numbers by it.
fn leader(graph: &Graph) -> Option<Edge> {
    if graph.id_kind() != IdKind::Text {
        return None;
    }
    graph.sorted_edges().find(|edge| {
        edge.ends.iter().any(|&end| graph.ids.sorted.label_at(end).is_some_and(is_label))
    })
}

pub fn labels_pass_for_numbers(graph: &Graph) -> bool {
    graph.id_kind() == IdKind::Text && leader(graph).is_none()
}

/// An undirected edge goes from its lower id, as SNAP lists them.
fn list(graph: &Graph, out: &mut dyn Write, separator: char) -> io::Result<()> {
    let ids = &graph.ids.sorted;
    let row = |text: &mut String, edge: Edge| {
        let [source, target] = edge.ends.map(|position| Cell(ids, position));
        write!(text, "{source}{separator}{target}")?;
        finish_line(graph, text, separator, edge)
    };
    let leader = leader(graph);
    for_each_position(graph, out, |text, from| {
        let others = graph.edges_at(from, usize::le).into_iter().filter(|&e| Some(e) != leader);
        leader.filter(|_| from == 0).into_iter().chain(others).try_for_each(|edge| row(text, edge))
    })
}

fn column_names(graph: &Graph, separator: char) -> String {
    let count = if matches!(graph.weights, Weights::None) { 2 } else { 3 };
    ["source", "target", "weight"][..count].join(&separator.to_string())
}

pub fn table(graph: &Graph, out: &mut dyn Write, separator: char) -> io::Result<()> {
    writeln!(out, "{}", column_names(graph, separator))?;
    list(graph, out, separator)
}

pub fn snap(graph: &Graph, out: &mut dyn Write, vertices_left_out: usize) -> io::Result<()> {
    let direction = if graph.is_directed() { "Directed" } else { "Undirected" };
    let vertices = graph.vertex_count() - vertices_left_out;
    writeln!(out, "# {direction} graph\n# Nodes: {vertices} Edges: {}", graph.edge_count())?;
    // Without a header, a first edge between labels could pass for one.
    let mark = if graph.id_kind() == IdKind::Text { "" } else { "# " };
    writeln!(out, "{mark}{}", column_names(graph, '\t'))?;
    list(graph, out, '\t')
}

/// A comment for each label, or for each run of consecutive ids that are not the format's own.
fn note_ids(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let mut out = BufWriter::new(out);
    let mut expected = Some(1);
    for (row, id) in (1u64..).zip(graph.vertices()) {
        match id.as_number().filter(|_| id.side().is_none()) {
            None => writeln!(out, "% row {row} is {id:?}")?,
            number if number == expected => {}
            Some(_) => writeln!(out, "% ids count on from {id} at row {row}")?,
        }
        expected = id.as_number().and_then(|number| number.checked_add(1));
    }
    out.flush()
}

pub fn matrix_market(graph: &Graph, out: &mut dyn Write) -> io::Result<()> {
    let field = match graph.weights {
        Weights::Small(_) | Weights::Integer(_) => "integer",
        Weights::Real(_) => "real",
        Weights::None | Weights::Unreadable(_) => "pattern",
    };
    let symmetry = if graph.is_directed() { "general" } else { "symmetric" };
    writeln!(out, "%%MatrixMarket matrix coordinate {field} {symmetry}")?;
    note_ids(graph, out)?;
    writeln!(out, "{0} {0} {1}", graph.vertex_count(), graph.edge_count())?;
    // A symmetric file holds the lower triangle.
    for_each_position(graph, out, |text, from| {
        graph.edges_at(from, usize::ge).into_iter().try_for_each(|edge| {
            write!(text, "{} {}", from + 1, edge.ends[1] + 1)?;
            finish_line(graph, text, ' ', edge)
        })
    })
}
