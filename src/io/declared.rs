//! Edges of a format that declares its size, and numbers its vertices from 1.

use super::lines::{Line, Number, WeightParser, quoted};
use crate::Result;
use crate::backend::check_len;
use crate::graph::{EdgeList, SortedIds, WeightColumn};

pub struct Declared {
    vertices: usize,
    /// Nothing is allocated on this number's word.
    promised: u64,
    found: u64,
    ends: Vec<[u32; 2]>,
    weights: WeightColumn,
}

impl Declared {
    pub fn new(line: Line, vertices: u64, promised: u64) -> Result<Self> {
        let vertices = usize::try_from(vertices).unwrap_or(usize::MAX);
        check_len("vertices", vertices).map_err(|error| line.error(error.to_string()))?;
        Ok(Self { vertices, promised, found: 0, ends: Vec::new(), weights: WeightColumn::None })
    }

    /// Parses the two ends and the weight of one listed edge, which is all that a line may have.
    pub fn parse<'a>(
        &mut self,
        line: Line,
        mut cells: impl Iterator<Item = &'a str>,
        weight: Option<WeightParser>,
    ) -> Result<([u32; 2], Option<Number>)> {
        self.found += 1;
        if self.found > self.promised {
            return Err(
                line.error(format!("there are more edges than the {} declared", self.promised))
            );
        }
        let mut end = |what| match line.whole_number(what, cells.next())? {
            id if (1..=self.vertices as u64).contains(&id) => Ok(id as u32 - 1),
            id => Err(line.error(format!("the {what} {id} is not from 1 to {}", self.vertices))),
        };
        let ends = [end("source")?, end("target")?];
        let weight = weight.map(|parse| parse(cells.next())).transpose();
        let weight = weight.map_err(|cause| line.error(cause))?;
        match cells.next() {
            Some(extra) => Err(line.error(format!("{} follows the edge", quoted(extra)))),
            None => Ok((ends, weight)),
        }
    }

    pub fn push(&mut self, (ends, weight): ([u32; 2], Option<Number>)) {
        self.ends.push(ends);
        weight.into_iter().for_each(|weight| weight.push_onto(&mut self.weights));
    }

    pub fn finish(self, end: Line, symmetric: bool) -> Result<EdgeList> {
        let Self { vertices, promised, found, ends, weights } = self;
        if found < promised {
            return Err(
                end.error(format!("the file ends after {found} of the {promised} declared edges"))
            );
        }
        Ok(EdgeList {
            ids: SortedIds::Consecutive { first: 1, count: vertices },
            ends,
            weights,
            symmetric,
        })
    }
}
