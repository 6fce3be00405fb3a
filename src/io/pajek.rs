//! Pajek's networks: `*Vertices` with their labels, and then sections of arcs or edges.

use super::ReadOptions;
use super::dealer::Dealer;
use super::declared::{checked_vertices, row_named};
use super::described::{Described, are_distinct};
use super::lines::{Line, Lines, quoted};
use super::numbers::Number;
use crate::graph::EdgeList;
use crate::{IdKind, Result};

/// Each has a name as text while the file is read. Without labels, that takes 87 bytes.
const BYTES_PER_VERTEX: u64 = 128;

#[derive(Clone, Copy)]
enum Section {
    Vertices,
    /// Two ends and perhaps a weight on each line.
    Pairs {
        is_directed: bool,
    },
    /// A vertex and its neighbours on each line.
    Lists {
        is_directed: bool,
    },
    /// The next of its values.
    Matrix {
        position: usize,
    },
}

struct Network<'a, 'g> {
    labels: Vec<Option<String>>,
    /// In a network of two modes, the vertices of the first.
    first_mode: Option<usize>,
    edges: Described<'a, 'g>,
    has_arcs: bool,
}

/// Any text may come before the vertices.
fn is_preamble(line: Line) -> Result<bool> {
    Ok(!line.starts_with(&['*']) || line.text.trim_start().to_lowercase().starts_with("*network"))
}

impl<'a, 'g> Network<'a, 'g> {
    fn declared_by(line: Line, dealer: Option<&'a mut Dealer<'g>>) -> Result<Self> {
        let mut cells = line.text.split_whitespace();
        if !cells.next().is_some_and(|word| word.eq_ignore_ascii_case("*vertices")) {
            return Err(line.error("a Pajek network starts with `*Vertices COUNT`"));
        }
        let declared = line.whole_number("vertex count", cells.next())?;
        let count = checked_vertices(line, declared, BYTES_PER_VERTEX)?;
        let first_mode =
            cells.next().map(|cell| row_named(line, "size of the first mode", Some(cell), count));
        let first_mode = first_mode.transpose()?.map(|last| last as usize + 1);
        Ok(Self {
            labels: vec![None; count],
            first_mode,
            edges: Described::new(dealer),
            has_arcs: false,
        })
    }

    /// A matrix's rows, and the vertices before its first column.
    fn matrix_shape(&self) -> (usize, usize) {
        self.first_mode.map_or((self.labels.len(), 0), |first| (first, first))
    }

    fn check_end_of(&self, section: Section, line: Line) -> Result<()> {
        let (rows, before) = self.matrix_shape();
        match section {
            Section::Matrix { position }
                if position != rows.saturating_mul(self.labels.len() - before) =>
            {
                Err(line
                    .error(format!("the matrix ends after {position} values, which are too few")))
            }
            _ => Ok(()),
        }
    }

    fn start(&mut self, line: Line) -> Result<Section> {
        let word = line.text.split_whitespace().next().unwrap_or_default();
        let section = match &*word.to_lowercase() {
            "*arcs" => Section::Pairs { is_directed: true },
            "*edges" => Section::Pairs { is_directed: false },
            "*arcslist" => Section::Lists { is_directed: true },
            "*edgeslist" => Section::Lists { is_directed: false },
            "*matrix" => Section::Matrix { position: 0 },
            _ => {
                return Err(line.error(format!(
                    "the section {} cannot be read; save one network by itself, as .net",
                    quoted(word)
                )));
            }
        };
        self.has_arcs |= !matches!(
            section,
            Section::Pairs { is_directed: false } | Section::Lists { is_directed: false }
        );
        Ok(section)
    }

    fn read_line(&mut self, line: Line, section: &mut Section) -> Result<()> {
        let count = self.labels.len();
        let mut cells = line.text.split_whitespace();
        let weight = |cell| Number::weight(Some(cell)).map_err(|cause| line.flaw(cause));
        match section {
            Section::Vertices => {
                let row = row_named(line, "vertex", cells.next(), count)?;
                let rest = line
                    .text
                    .trim_start()
                    .trim_start_matches(|c: char| !c.is_whitespace())
                    .trim_start();
                let label = match rest.strip_prefix('"') {
                    Some(rest) => Some(
                        rest.split_once('"').ok_or_else(|| line.error("a quote is not closed"))?.0,
                    ),
                    None => cells.next(),
                };
                self.labels[row as usize] = label.map(Into::into);
            }
            Section::Pairs { is_directed } => {
                let ends = [
                    row_named(line, "source", cells.next(), count)?,
                    row_named(line, "target", cells.next(), count)?,
                ];
                // What starts with a letter or a bracket says how or when to draw the edge.
                let cell = cells.next().filter(|cell| {
                    !cell.starts_with(|c: char| c.is_alphabetic() || c == '[')
                        || cell.parse::<f64>().is_ok()
                });
                self.edges.push(ends, *is_directed, cell.map(weight))?;
            }
            Section::Lists { is_directed } => {
                let source = row_named(line, "source", cells.next(), count)?;
                for cell in cells {
                    self.edges.push(
                        [source, row_named(line, "target", Some(cell), count)?],
                        *is_directed,
                        None,
                    )?;
                }
            }
            Section::Matrix { position } => {
                let (rows, before) = self.matrix_shape();
                let columns = count - before;
                for cell in cells {
                    if *position >= rows.saturating_mul(columns) {
                        return Err(line.error("the matrix has too many values"));
                    }
                    let ends =
                        [*position / columns, before + *position % columns].map(|end| end as u32);
                    match Number::weight(Some(cell)).map_err(|cause| line.error(cause))? {
                        Number::Integer(0) | Number::Real(0.0) => {}
                        number => self.edges.push(ends, true, Some(Ok(number)))?,
                    }
                    *position += 1;
                }
            }
        }
        Ok(())
    }
}

pub fn read(
    mut lines: Lines,
    options: &ReadOptions,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let first = lines.next_kept(is_preamble)?;
    let mut network = Network::declared_by(
        first.as_ref().map_or(Line::blank(1, lines.path), |first| first.line()),
        dealer,
    )?;
    let mut section = Section::Vertices;
    while let Some(line) = lines.next()? {
        if line.starts_with(&['*']) {
            network.check_end_of(section, line)?;
            section = network.start(line)?;
        } else if !line.starts_with(&['%']) {
            network.read_line(line, &mut section)?;
        }
    }
    network.check_end_of(section, Line::blank(lines.number, lines.path))?;
    let count = network.labels.len();
    let labels: Option<Vec<_>> = network.labels.into_iter().collect();
    let labels =
        labels.filter(|labels| are_distinct(labels) && options.ids != Some(IdKind::Numbers));
    let names = labels.unwrap_or_else(|| (1..=count).map(|number| number.to_string()).collect());
    network.edges.into_edges(&names, network.has_arcs, options)
}
