//! Measuring the rows of a matrix that a vector selects.

use crate::algebra::Scalar;
use crate::backend::dispatch::dispatch;
use crate::backend::seam::Support;
use crate::backend::seam::operations::Survey;
use crate::sparse::blocks::Structure;
use crate::{Operand, Result};

pub(super) struct Surveys {
    /// On all processes together.
    pub rows: usize,
    pub entries: usize,
    /// It stands apart so that a small step allocates nothing.
    whole: Option<Survey>,
    blocks: Vec<Survey>,
}

impl Surveys {
    #[inline]
    pub fn of<A: Scalar>(selected: &Support, matrix: Operand<A>) -> Result<Self> {
        if let Some(blocks) = matrix.blocks(false)? {
            return Self::of_blocks(selected, &blocks.structure);
        }
        let pattern = matrix.pattern()?;
        let survey = dispatch!(pattern.backend, survey(selected, pattern))?;
        if pattern.block_rows.get().is_none() {
            selected.learn_count(survey.rows);
        }
        Ok(Self {
            rows: survey.rows,
            entries: survey.entries,
            whole: Some(survey),
            blocks: Vec::new(),
        })
    }

    fn of_blocks(selected: &Support, structure: &Structure) -> Result<Self> {
        let patterns: Vec<_> = structure.patterns.iter().map(|pattern| &**pattern).collect();
        let blocks = dispatch!(structure.backend, survey_blocks(selected, &patterns))?;
        let mut rows = blocks.iter().map(|survey| survey.rows).sum();
        let mut entries = blocks.iter().map(|survey| survey.entries).sum();
        if let Some(spread) = &structure.cut.spread {
            let group = spread.group()?;
            rows = group.sum("selected rows", rows as u64)? as usize;
            entries = group.sum("selected entries", entries as u64)? as usize;
        }
        selected.learn_count(rows);
        Ok(Self { rows, entries, whole: None, blocks })
    }

    /// Those of this process.
    pub fn own(&self) -> &[Survey] {
        self.whole.as_ref().map_or(&self.blocks, std::slice::from_ref)
    }
}
