//! Adjacency lists: a vertex a line, followed by the vertices that its edges lead to.

use super::blocks::Rows;
use super::cells::{Separator, is_skipped};
use super::dealer::Dealer;
use super::lines::{KeptLine, Line, Lines};
use super::names::{Mentions, Naming};
use super::numbers::Number;
use super::register::Register;
use super::{Format, ReadOptions, ReadReport};
use crate::Result;
use crate::graph::{EdgeList, WeightColumn};

/// What the cells after a line's first are.
#[derive(Clone, Copy, PartialEq)]
enum Rest {
    Neighbours,
    /// A kind of link, and then the neighbours.
    KindAndNeighbours,
    Ignored,
}

struct Part {
    separator: Separator,
    rest: Rest,
    mentions: Mentions,
}

impl Rows for Part {
    fn plain(&mut self, _: [u64; 2], _: Option<Number>) -> bool {
        false
    }

    fn line(&mut self, line: Line) -> Result<()> {
        if is_skipped(line)? {
            return Ok(());
        }
        let mentions = &mut self.mentions;
        let mut vertex = None;
        let mut awaits_kind = self.rest == Rest::KindAndNeighbours;
        self.separator.split(line, |cell| {
            match vertex {
                None => vertex = Some(mentions.id(line, "vertex", &cell)?),
                // A spreadsheet pads short rows.
                Some(_) if cell.is_empty() || self.rest == Rest::Ignored => {}
                Some(_) if awaits_kind => awaits_kind = false,
                Some(source) => {
                    let target = mentions.id(line, "neighbour", &cell)?;
                    mentions.edges.push([source, target]);
                }
            }
            Ok(())
        })?;
        mentions.lone.extend(vertex);
        Ok(())
    }
}

/// Reads rows that are kept, and then the rest. The last of the kept ones sets the rules.
fn read_rows(
    (kept, mut lines): (Vec<KeptLine>, Lines),
    options: &ReadOptions,
    rest: Rest,
    dealer: Option<&mut Dealer>,
) -> Result<(EdgeList, Separator)> {
    let model = kept.last().map_or(Line::blank(1, lines.path), KeptLine::line);
    let separator = Separator::of(model, options)?;
    let mut first = separator.sample(model)?.cells;
    first.retain(|cell| !cell.is_empty());
    if rest == Rest::KindAndNeighbours && first.len() > 1 {
        first.remove(1);
    }
    first.truncate(if rest == Rest::Ignored { 1 } else { 2 });
    if options.separator.is_none()
        && first.first().is_some_and(|vertex| vertex.starts_with('(') && !vertex.contains(')'))
    {
        return Err(model.error(
            "the vertex is cut inside its brackets; quote each label, or separate them with tabs",
        ));
    }
    if rest != Rest::KindAndNeighbours
        && options.ids.is_none()
        && first.first().is_some_and(|vertex| vertex.contains(':'))
    {
        return Err(model.error(
            "the vertex has a colon; take it out, or pass --ids text if it belongs to the label",
        ));
    }
    if options.ids.is_none() && options.separator.is_none() {
        first.iter().try_for_each(|label| separator.check_label(model, label))?;
    }
    let naming = Naming::of(options.ids, first);
    let part = || Part { separator, rest, mentions: Mentions::new(naming) };
    let mut start = part();
    let mut all = Register::new(naming, dealer);
    kept.iter().try_for_each(|row| start.line(row.line()))?;
    let mut absorb = |part: Part| all.append(part.mentions, WeightColumn::None, &[]);
    absorb(start)?;
    lines.parse_rest(&|block| block.parse(None, part()), &mut |_, part| absorb(part))?;
    Ok((all.into_edges()?, separator))
}

/// Cytoscape's SIF has a kind of link between a vertex and its neighbours.
pub fn read(
    mut lines: Lines,
    options: &ReadOptions,
    report: &mut ReadReport,
    dealer: Option<&mut Dealer>,
) -> Result<EdgeList> {
    let rest =
        if report.format == Format::Sif { Rest::KindAndNeighbours } else { Rest::Neighbours };
    let mut kept = Vec::new();
    while let Some(row) = lines.next_kept(is_skipped)? {
        let has_an_edge = Separator::of(row.line(), options)?.sample(row.line())?.count > 1;
        kept.push(row);
        if has_an_edge {
            break;
        }
    }
    let (edges, separator) = read_rows((kept, lines), options, rest, dealer)?;
    report.separator = Some(separator.0);
    Ok(edges)
}

/// Reads the first cell of each row as a vertex.
pub fn read_vertices(mut lines: Lines, options: &ReadOptions) -> Result<EdgeList> {
    let kept = lines.next_kept(is_skipped)?.into_iter().collect();
    Ok(read_rows((kept, lines), options, Rest::Ignored, None)?.0)
}
