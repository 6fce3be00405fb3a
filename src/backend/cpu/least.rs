//! Each row's least entry, among those that pass a predicate.

use super::vectors::{SharedVector, insert_each};
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::seam::VectorData;
use crate::backend::seam::operations::{Keys, LeastSearch, nan_last};
use crate::host::bits::{bit, is_set, ones, words_for};
use crate::host::tasks::{self, TASK};
use std::cmp::Ordering;

pub fn least_in_rows<A: Scalar>(
    columns: &mut VectorData<u32>,
    values: &mut VectorData<A>,
    search: &LeastSearch<A, impl Scalar, impl Scalar, impl Node<Out = bool>>,
) {
    let matrix = search.matrix.on_host();
    let Keys { by_row, by_column } = search.keys;
    let row_keys = &by_row.values.host()[..];
    let column_keys = &by_column.values.host()[..];
    let column_bits = by_column.support.bits_unless_full().map(|bits| &bits.host()[..]);
    let ties = search.ties.map(|ties| &ties.host()[..]);
    let first_is_least = matrix.value_mask == 0 && ties.is_none();
    let predicate = search.predicate;

    let least_in = |row: usize| {
        let row_key = row_keys[row].to_word();
        let mut least: Option<(u32, A)> = None;
        for (at, column) in matrix.columns(matrix.span(row)) {
            // The value is tested first, which spares most entries the look at their key.
            let value = matrix.value(at);
            let is_less = |(rival, rivals_value): (u32, A)| {
                let tie = || ties.map_or(Ordering::Equal, |t| t[column].cmp(&t[rival as usize]));
                nan_last(value, rivals_value, |order| order).then_with(tie).is_lt()
            };
            if least.is_none_or(is_less) && column_bits.is_none_or(|bits| is_set(bits, column)) {
                let key = column_keys[column].to_word();
                if predicate.eval(&[row as u64, column as u64, value.to_word(), row_key, key]) {
                    least = Some((column as u32, value));
                    if first_is_least {
                        break;
                    }
                }
            }
        }
        least
    };

    if by_row.support.listed().is_some() {
        let rows = by_row.support.list.host();
        let parts = tasks::map_ranges(rows.len(), TASK / 16, &|part| {
            let found = rows[part].iter().filter_map(|&row| Some((row, least_in(row as usize)?)));
            found.collect::<Vec<_>>()
        });
        insert_each(columns, parts.iter().flatten().map(|&(row, (column, _))| (row, column)));
        insert_each(values, parts.iter().flatten().map(|&(row, (_, value))| (row, value)));
        return;
    }
    let row_bits = by_row.support.bits.host();
    let columns = SharedVector::new(columns);
    let values = SharedVector::new(values);
    tasks::map_rows(matrix.offsets, &|rows| {
        for word in rows.start / 32..words_for(rows.end) {
            let mut found = 0;
            for row in ones(word, row_bits[word]) {
                if let Some((column, value)) = least_in(row) {
                    columns.values.set(row, column);
                    values.values.set(row, value);
                    found |= bit(row);
                }
            }
            columns.bits.set(word, found);
            values.bits.set(word, found);
        }
    });
}
