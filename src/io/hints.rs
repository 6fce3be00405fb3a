//! Signs that a file may be meant otherwise than it was read.

use super::lines::{Line, quoted};
use std::fmt;

/// A sign that a file may be meant otherwise than it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// It was read as directed, and every edge leads from the lower id to the higher.
    MayBeUndirected,
    /// It was read as directed, and a comment or the first edge says otherwise.
    SaysUndirected {
        /// The line, from 1.
        line: u64,
    },
    /// A comment says that sources and targets are numbered apart.
    SaysBipartite {
        /// The line, from 1.
        line: u64,
    },
    /// A comment gives more edges than the file lists.
    MayBeCutShort {
        /// The line, from 1.
        line: u64,
        /// The number that it gives.
        edges: u64,
    },
    /// The first row was read as an edge between two labels that occur nowhere else.
    MayHaveHeader {
        /// The line, from 1.
        line: u64,
    },
    /// A row that was skipped as a comment has the cells of an edge.
    MayBeEdge {
        /// The line, from 1.
        line: u64,
    },
    /// The rows of a list of numbers differ in length.
    MayBeAdjacencyList {
        /// The line, from 1.
        line: u64,
    },
    /// A list has as many rows as columns.
    MayBeMatrix,
    /// A dataset has another number of vertices than its publisher gives.
    UnlikePublished {
        /// The published number.
        vertices: u64,
    },
    /// A table has more than two columns and none of the usual names, so its first two were taken.
    GuessedColumns {
        /// Their names.
        names: [String; 2],
    },
    /// The two columns are named as the ids of different things, such as `userId` and `movieId`.
    MayBeBipartite {
        /// Their names.
        names: [String; 2],
    },
    /// Nearly every row of a table with more than three columns repeats an earlier edge.
    MostlyRepeats,
    /// A column that was not taken has one of the usual names too, such as `amount` or `from`.
    UnusedColumn {
        /// Its name.
        name: String,
    },
}

impl Hint {
    /// What a line at the start of a list says of it, in the words of SNAP, KONECT or Gephi.
    pub(super) fn claimed_by(row: Line) -> Option<Self> {
        let text = row.text.to_lowercase();
        let line = row.number;
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '%');
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["nodes", _, "edges", edges] => {
                Some(Self::MayBeCutShort { line, edges: edges.parse().ok()? })
            }
            ["%", "bip", ..] => Some(Self::SaysBipartite { line }),
            ["%", "sym", ..] => Some(Self::SaysUndirected { line }),
            _ => words.contains(&"undirected").then_some(Self::SaysUndirected { line }),
        }
    }

    /// Keeps only the first of each kind.
    pub(super) fn add_to(self, hints: &mut Vec<Self>) {
        if !hints.iter().any(|hint| std::mem::discriminant(hint) == std::mem::discriminant(&self)) {
            hints.push(self);
        }
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::MayBeUndirected => f.write_str(
                "every edge leads from the lower id to the higher; \
                 pass --undirected if they lead both ways",
            ),
            Self::SaysUndirected { line } => write!(
                f,
                "line {line} calls the edges undirected; pass --undirected if they lead both ways"
            ),
            Self::SaysBipartite { line } => write!(
                f,
                "line {line} calls the graph bipartite, \
                 but an id was read as the same vertex in both columns; pass --bipartite"
            ),
            Self::MayBeCutShort { line, edges } => {
                write!(f, "line {line} gives {edges} edges, but fewer follow; is the file whole?")
            }
            Self::MayHaveHeader { line } => write!(
                f,
                "line {line} was read as an edge, but its ids occur nowhere else; \
                 pass --header if it names the columns"
            ),
            Self::MayBeEdge { line } => write!(
                f,
                "line {line} was skipped as a comment; quote each first cell that starts with # or %"
            ),
            Self::MayBeAdjacencyList { line } => write!(
                f,
                "line {line} has another number of cells than the first row; \
                 pass --format adjlist if each row lists a vertex's neighbours"
            ),
            Self::MayBeMatrix => f.write_str(
                "there are as many rows as columns, and each row was read as one edge; \
                 save an adjacency matrix as Matrix Market",
            ),
            Self::GuessedColumns { names: [source, target] } => write!(
                f,
                "the edges were taken to lead from {} to {}; choose others with --columns",
                quoted(source), quoted(target)
            ),
            Self::MayBeBipartite { names: [source, target] } => write!(
                f,
                "an id was read as the same vertex in {} and in {}; pass --bipartite if they are different things",
                quoted(source), quoted(target)
            ),
            Self::UnusedColumn { name } => {
                write!(f, "the column {} was passed over; choose it with --columns", quoted(name))
            }
            Self::MostlyRepeats => f.write_str(
                "nearly every row repeats an earlier edge; choose the columns with --columns if they are not the first two",
            ),
            Self::UnlikePublished { vertices } => {
                write!(f, "SNAP gives {vertices} vertices for this graph")
            }
        }
    }
}
