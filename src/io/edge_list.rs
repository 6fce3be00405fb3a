//! Edge lists: an edge a line, as SNAP publishes them or as a spreadsheet saves them.

use super::blocks::Rows;
use super::cells::{Separator, is_skipped, weight_in};
use super::columns::{Layout, are_usual_names};
use super::dealer::Dealer;
use super::lines::{KeptLine, Line, Lines, quoted};
use super::names::{Mentions, Naming, Register};
use super::numbers::{Marks, Number};
use super::opening::Opening;
use super::records::OpenRecord;
use super::shape::Shape;
use super::{Hint, ReadOptions, ReadReport};
use crate::Result;
use crate::graph::{BothWays, EdgeList, IdPairs, WeightColumn};
use crate::processes::Group;
use std::borrow::Cow;

const OTHER_COLUMNS: &str = "choose other columns, or only two, with --columns";

/// The edges of some rows.
struct Part<'a> {
    shape: &'a Shape,
    options: &'a ReadOptions,
    mentions: Mentions,
    weights: WeightColumn,
    marks: Marks,
    hints: Vec<Hint>,
    /// The edges, by their number, that Gephi's column of types calls undirected.
    both_ways: Vec<usize>,
}

/// The cells of a row that matter, empty if it lacks them.
#[derive(Default)]
struct Row<'a> {
    picked: [Cow<'a, str>; 3],
    count: usize,
    /// The cells up to the last that is not empty.
    used: usize,
    is_undirected: bool,
}

impl<'a> Part<'a> {
    fn new(shape: &'a Shape, options: &'a ReadOptions) -> Self {
        let marks = Marks::new(options.decimal_mark, shape.separator.0);
        let mentions = Mentions::new(shape.naming);
        Self {
            shape,
            options,
            mentions,
            weights: options.empty_weights(),
            marks,
            hints: Vec::new(),
            both_ways: Vec::new(),
        }
    }

    #[inline(always)]
    fn row<'l>(&self, line: Line<'l>) -> Result<Row<'l>> {
        let Layout { source, target, weight, .. } = self.shape.layout;
        let mut row = Row::default();
        self.shape.separator.split(
            line,
            #[inline(always)]
            |cell| {
                let column = row.count;
                row.is_undirected |= self.shape.type_column == Some(column)
                    && cell.eq_ignore_ascii_case("undirected");
                row.count += 1;
                row.used = if cell.is_empty() { row.used } else { row.count };
                if weight == Some(column) {
                    row.picked[2] = cell.clone();
                }
                if column == source {
                    row.picked[0] = cell;
                } else if column == target {
                    row.picked[1] = cell;
                }
                Ok(())
            },
        )?;
        Ok(row)
    }

    /// Says why a row may lack an id.
    fn missing(&self, line: Line, what: &str) -> crate::Error {
        let Shape { separator, first_line, .. } = *self.shape;
        line.error(match Separator::of(line, self.options) {
            Ok(own) if own != separator && line.text.contains(own.0) => format!(
                "the {what} is missing, since line {first_line} separates cells by {separator}; \
                 put a # before that line if it is a title, or pass --separator"
            ),
            _ if line.number == first_line && line.text.starts_with([separator.0, '"']) => format!(
                "the {what} is missing; if this is a header above a column of row names, \
                 pass --header --columns 2,3"
            ),
            _ if line.number == first_line => format!(
                "the {what} is missing; put a # before this line if it is a title, \
                 or pass --separator or --columns"
            ),
            _ => format!("the {what} is missing"),
        })
    }

    /// Any text is a label, so these flaws would not show later.
    fn check_labels(&self, line: Line, row: &Row) -> Result<()> {
        let Shape { separator, cell_counts, first_line, .. } = self.shape;
        let used = row.used;
        let [source, target, weight] = row.picked.each_ref().map(|cell| &**cell);
        if self.options.header.is_none()
            && are_usual_names([source, target])
            && weight.parse::<f64>().is_err()
        {
            return Err(line.error(format!(
                "this looks like a header, but line {first_line} is the first row; put a # before \
                 what is no edge, or pass --header or --no-header to read this row as one"
            )));
        }
        let is_short = *separator == Separator::SPACE && used < *cell_counts.start();
        if is_short || used > *cell_counts.end() {
            return Err(line.error(format!(
                "this row has {used} cells, unlike line {first_line}; quote any label that has \
                 {separator} in it, or choose the columns by position with --columns"
            )));
        }
        Ok(())
    }

    /// A label such as a hashtag makes its row a comment.
    fn review_comment(&mut self, line: Line) {
        let is_edge = |row: Row| {
            let [source, target, _] = row.picked.each_ref().map(|cell| &**cell);
            let name = source.trim_start_matches(['#', '%']);
            name.starts_with(char::is_alphanumeric)
                && !target.is_empty()
                && self.shape.cell_counts.contains(&row.used)
                && !are_usual_names([name, target])
        };
        // Where the ids are numbers, the mark may start another column's cell, such as an order's number.
        let Layout { source, target, .. } = self.shape.layout;
        let may_start_a_cell = self.shape.naming == Naming::Labels || source.min(target) > 0;
        if may_start_a_cell && self.row(line).is_ok_and(is_edge) {
            Hint::MayBeEdge { line: line.number }.add_to(&mut self.hints);
        }
    }

    fn push_weight(&mut self, line: Line, row: &Row) {
        let Shape { layout, cell_counts, header, .. } = self.shape;
        let used = row.used;
        let is_regular = row.count >= *cell_counts.start() && used <= *cell_counts.end();
        if !is_regular && header.is_none() && self.options.columns.is_none() {
            Hint::MayBeAdjacencyList { line: line.number }.add_to(&mut self.hints);
        }
        if matches!(self.weights, WeightColumn::Unreadable(_)) {
            return;
        }
        let weight = |_| self.marks.weight(line, weight_in(&row.picked[2]));
        let cause = match layout.weight.map(weight) {
            Some(Err(cause)) => cause,
            _ if !is_regular && (layout.weight.is_some() || self.options.columns.is_none()) => {
                format!("this row has {used} cells, unlike the first, so its weight is unclear")
            }
            Some(Ok(number)) => return number.push_onto(&mut self.weights),
            None => return,
        };
        self.weights.spoil(line.flaw(format!("{cause}; {OTHER_COLUMNS}")));
    }
}

impl Rows for Part<'_> {
    #[inline(always)]
    fn plain(&mut self, ends: [u64; 2], weight: Option<Number>) -> bool {
        if matches!(weight, Some(Number::Real(_))) && !self.marks.accepts_point() {
            return false;
        }
        self.mentions.edges.push(ends);
        weight.inspect(|weight| weight.push_onto(&mut self.weights));
        true
    }

    fn open_record(&self, line: Line) -> Option<OpenRecord> {
        self.shape.separator.open_record(line)
    }

    fn line(&mut self, line: Line) -> Result<()> {
        if is_skipped(line)? {
            self.review_comment(line);
            return Ok(());
        }
        let row = self.row(line)?;
        let [source, target, _] = &row.picked;
        if source.is_empty() || target.is_empty() {
            return Err(self.missing(line, if source.is_empty() { "source" } else { "target" }));
        }
        if self.shape.naming == Naming::Labels {
            self.check_labels(line, &row)?;
        }
        let source = self.mentions.id(line, "source", source)?;
        let target = self.mentions.id(line, "target", target)?;
        if row.is_undirected {
            self.both_ways.push(self.mentions.edges.count());
        }
        self.mentions.edges.push([source, target]);
        self.push_weight(line, &row);
        Ok(())
    }
}

/// What becomes of a list's rows.
pub enum Share<'a, 'g> {
    /// This process keeps them all.
    All,
    /// It deals them out as it reads, if the list [allows that](Shape::has_independent_rows).
    Dealt(&'a mut Dealer<'g>),
    /// After the opening it reads only these lines, and other processes read the rest.
    Own(&'a Group, Box<Lines<'a>>),
}

impl Shape {
    /// Whether a row means the same without the others, which labels and sides do not.
    fn has_independent_rows(&self, options: &ReadOptions) -> bool {
        self.naming != Naming::Labels && self.type_column.is_none() && !options.is_bipartite
    }
}

/// Whether processes can each read [their own](Share::Own) lines of a list.
pub fn can_be_split(mut lines: Lines, options: &ReadOptions) -> Result<bool> {
    let Opening { options, first, second, .. } = Opening::read(&mut lines, options)?;
    let Some(first) = first else { return Ok(false) };
    let shape = Shape::of(first.line(), second.as_ref().map(KeptLine::line), &options)?;
    Ok(shape.has_independent_rows(&options))
}

pub fn read<'a>(
    mut lines: Lines<'a>,
    options: &ReadOptions,
    report: &mut ReadReport,
    share: Share<'a, '_>,
) -> Result<EdgeList> {
    let Opening { options, title_line, first, second } = Opening::read(&mut lines, options)?;
    let options = &options;
    let Some(first) = first else {
        let naming = Naming::of(options.ids, [""; 0]);
        return Register::new(naming).into_edges(WeightColumn::None);
    };
    let first = first.line();
    let second = second.as_ref().map(KeptLine::line);
    let shape = &Shape::of(first, second, options)?;
    report.title_line = title_line;
    report.separator = Some(shape.separator.0);
    report.header_line = shape.header.as_ref().map(|_| first.number);
    let names = shape.header.as_ref().map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    report.note_columns(shape.layout, names.as_deref(), shape.width, options);

    let mut start = Part::new(shape, options);
    let first_edge = second.filter(|_| shape.header.is_some()).unwrap_or(first).number;
    for line in lines.first_lines().take_while(|line| line.number <= second.unwrap_or(first).number)
    {
        let claim = Hint::claimed_by(line).filter(|_| line.number <= first_edge);
        claim.into_iter().for_each(|hint| hint.add_to(&mut start.hints));
        if is_skipped(line)? && line.number != first.number {
            start.review_comment(line);
        }
    }
    let rows = shape.header.is_none().then_some(first).into_iter().chain(second);
    rows.into_iter().try_for_each(|line| start.line(line))?;
    let mut dealer = None;
    let mut group = None;
    match share {
        Share::Dealt(to) if shape.has_independent_rows(options) => dealer = Some(to),
        Share::Own(among, mut own) => {
            while own.number < lines.number && own.next_even_if_blank()?.is_some() {}
            lines = *own;
            group = Some(among);
            if !among.is_first() {
                start = Part::new(shape, options);
            }
        }
        _ => {}
    }

    let Part { mut weights, mut marks, mut hints, mut both_ways, .. } = Part::new(shape, options);
    let mut count = 0;
    let mut all = Register::new(shape.naming);
    let mut absorb = |part: Part| {
        part.hints.into_iter().for_each(|hint| hint.add_to(&mut hints));
        both_ways.extend(part.both_ways.iter().map(|edge| count + edge));
        count += part.mentions.edges.count();
        marks.append(part.marks);
        match &mut dealer {
            Some(dealer) => dealer.add(part.mentions.edges, part.weights),
            None => weights.append(part.weights).and_then(|()| all.append(part.mentions)),
        }
    };
    absorb(start)?;
    lines.parse_rest(
        &|block| block.parse(shape.spelling(), Part::new(shape, options)),
        &mut |_, part| absorb(part),
    )?;
    if let Some(group) = group {
        count = group.sum("rows", count as u64)? as usize;
        marks.share_among(group)?;
        share_hints(group, &mut hints)?;
    }
    marks.flaw().into_iter().for_each(|flaw| weights.spoil(flaw));
    if let Some(dealer) = dealer {
        dealer.add(IdPairs::default(), std::mem::take(&mut weights))?;
    }
    let edges = all.into_edges(weights)?;

    hints.retain(|hint| match *hint {
        Hint::MayBeCutShort { edges, .. } => (count as u64) < edges,
        Hint::SaysUndirected { .. } => options.orientation.is_none() && both_ways.is_empty(),
        Hint::SaysBipartite { .. } => !options.is_bipartite,
        _ => true,
    });
    hints.extend((count > 3 && shape.cell_counts == (count..=count)).then_some(Hint::MayBeMatrix));
    if shape.naming == Naming::Labels && options.header.is_none() {
        hints.extend(review_header(first, shape, &edges)?);
    }
    report.hints.extend(hints);
    Ok(EdgeList { both_ways: BothWays::of(both_ways, count), ..edges })
}

/// Gives each process the first hint of each kind that a row can raise.
fn share_hints(group: &Group, hints: &mut Vec<Hint>) -> Result<()> {
    for at_line in [|line| Hint::MayBeEdge { line }, |line| Hint::MayBeAdjacencyList { line }] {
        let own = hints.iter().find_map(|hint| match *hint {
            Hint::MayBeEdge { line } | Hint::MayBeAdjacencyList { line } => {
                (*hint == at_line(line)).then_some(line)
            }
            _ => None,
        });
        let first = group.meet("hints", own.unwrap_or(0))?.into_iter().find(|&line| line > 0);
        first.into_iter().for_each(|line| at_line(line).add_to(hints));
    }
    Ok(())
}

/// Holds the guess about the first row against the labels of the whole list.
fn review_header(first: Line, shape: &Shape, edges: &EdgeList) -> Result<Option<Hint>> {
    let Some(names) = &shape.header else {
        let stands_alone = edges.ends.split_first().is_some_and(|(own, others)| {
            others.len() > 1 && !others.as_flattened().iter().any(|end| own.contains(end))
        });
        return Ok(stands_alone.then_some(Hint::MayHaveHeader { line: first.number }));
    };
    let names =
        [shape.layout.source, shape.layout.target].map(|at| names.get(at).map_or("", |name| name));
    let is_sure = shape.layout.is_named || are_usual_names(names);
    match names.into_iter().find(|&name| edges.ids.position(&name.into()).is_some()) {
        Some(name) if !is_sure => Err(first.error(format!(
            "this looks like a header, but {} is also a vertex; pass --header or --no-header",
            quoted(name)
        ))),
        _ => Ok(None),
    }
}
