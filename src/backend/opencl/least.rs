//! Each row's least entry, among those that pass a predicate.

use super::buffer::Buffer;
use super::device::OpenCl;
use super::operands::Vector;
use super::program::family;
use super::structure::EntryOperator;
use crate::Result;

impl OpenCl {
    /// The test has keys, and both results are empty bitmaps.
    pub(super) fn find_least(
        &self,
        [columns, values]: [Vector; 2],
        test: &EntryOperator,
        ties: Option<&Buffer>,
    ) -> Result<()> {
        let [by_row, by_column] = test.keys.expect("a search has keys");
        self.teams(family!("least"; "teams"), test.header(), test.matrix.pattern)?.fold_all(&[
            &test.matrix,
            by_row.values,
            &by_row.bits_unless_full(),
            by_column.values,
            &by_column.bits_unless_full(),
            &ties,
            columns.values,
            values.values,
            columns.bits(),
        ])?;
        self.copy_into(values.bits(), columns.bits())
    }
}
