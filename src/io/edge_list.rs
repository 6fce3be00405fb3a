//! Edge lists: an edge a line, as SNAP publishes them or as a spreadsheet saves them.

use super::blocks::Rows;
use super::cells::is_skipped;
use super::columns::are_usual_names;
use super::dealer::Dealer;
use super::edge_rows::Part;
use super::lines::{KeptLine, Line, Lines, quoted};
use super::names::Naming;
use super::opening::Opening;
use super::register::Register;
use super::shape::Shape;
use super::{Hint, ReadOptions, ReadReport};
use crate::Result;
use crate::graph::EdgeList;
use crate::processes::Group;

/// What becomes of a list's rows.
pub enum Share<'a, 'g> {
    /// This process keeps them all.
    All,
    /// It deals them out as it reads.
    Dealt(&'a mut Dealer<'g>),
    /// After the opening it reads only these lines, and other processes read the rest.
    Own(&'a Group, Box<Lines<'a>>),
}

/// Whether processes can each read [their own](Share::Own) lines of a list.
pub fn can_be_split(mut lines: Lines, options: &ReadOptions) -> Result<bool> {
    let Opening { options, first, second, .. } = Opening::read(&mut lines, options)?;
    let Some(first) = first else { return Ok(false) };
    let shape = Shape::of(first.line(), second.as_ref().map(KeptLine::line), &options)?;
    // A label's number, and whether all rows are undirected, depend on the other rows.
    Ok(shape.naming != Naming::Labels && shape.type_column.is_none())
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
        return Register::new(naming, None).into_edges();
    };
    let first = first.line();
    let second = second.as_ref().map(KeptLine::line);
    let shape = &Shape::of(first, second, options)?;
    report.title_line = title_line;
    report.separator = Some(shape.separator.0);
    report.header_line = shape.header.as_ref().map(|_| first.number);
    let names = shape.header.as_ref().map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    report.note_columns(shape.layout, names.as_deref(), shape.width, options);

    let mut start = opening_rows(&lines, (first, second), shape, options)?;
    let mut dealer = None;
    let mut group = None;
    match share {
        Share::All => {}
        Share::Dealt(to) => dealer = Some(to),
        Share::Own(among, mut own) => {
            while own.number < lines.number && own.next_even_if_blank()?.is_some() {}
            lines = *own;
            group = Some(among);
            if !among.is_first() {
                start = Part::new(shape, options);
            }
        }
    }

    let Part { mut marks, mut hints, .. } = Part::new(shape, options);
    let mut count = 0;
    let mut has_undirected_rows = false;
    let mut all = Register::new(shape.naming, dealer);
    let mut absorb = |part: Part| {
        part.hints.into_iter().for_each(|hint| hint.add_to(&mut hints));
        has_undirected_rows |= !part.both_ways.is_empty();
        count += part.mentions.edges.count();
        marks.append(part.marks);
        all.append(part.mentions, part.weights, &part.both_ways)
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
    marks.flaw().into_iter().for_each(|flaw| all.spoil_weights(flaw));
    let has_guessed = shape.naming == Naming::Labels && options.header.is_none();
    let may_have_header =
        has_guessed && shape.header.is_none() && count > 2 && all.first_edge_stands_alone()?;
    let edges = all.into_edges()?;
    if has_guessed {
        check_header(first, shape, &edges)?;
    }

    hints.retain(|hint| match *hint {
        Hint::MayBeCutShort { edges, .. } => (count as u64) < edges,
        Hint::SaysUndirected { .. } => options.orientation.is_none() && !has_undirected_rows,
        Hint::SaysBipartite { .. } => !options.is_bipartite,
        _ => true,
    });
    hints.extend((count > 3 && shape.cell_counts == (count..=count)).then_some(Hint::MayBeMatrix));
    hints.extend(may_have_header.then_some(Hint::MayHaveHeader { line: first.number }));
    report.hints.extend(hints);
    Ok(edges)
}

/// The edges of the first two rows, and the hints of the comments around them.
fn opening_rows<'a>(
    lines: &Lines,
    (first, second): (Line, Option<Line>),
    shape: &'a Shape,
    options: &'a ReadOptions,
) -> Result<Part<'a>> {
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
    Ok(start)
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

/// Holds the guess that the first row is a header against the labels of the whole list.
fn check_header(first: Line, shape: &Shape, edges: &EdgeList) -> Result<()> {
    let Some(names) = &shape.header else { return Ok(()) };
    let names =
        [shape.layout.source, shape.layout.target].map(|at| names.get(at).map_or("", |name| name));
    let is_sure = shape.layout.is_named || are_usual_names(names);
    match names.into_iter().find(|&name| edges.ids.position(&name.into()).is_some()) {
        Some(name) if !is_sure => Err(first.error(format!(
            "this looks like a header, but {} is also a vertex; pass --header or --no-header",
            quoted(name)
        ))),
        _ => Ok(()),
    }
}
