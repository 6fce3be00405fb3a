//! Applying an operator to each of a matrix's entries, with the keys of its row and its column.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::{Node, for_each_result};
use crate::backend::seam::operations::Keys;
use crate::backend::seam::{Array, Pattern, Rows, Store};
use crate::base::processor::accelerated;
use crate::host::bits::{is_set, pack, words_for};
use crate::host::memory::HostArray;
use crate::host::rows::{BATCH, HostRows, for_keyed_batches_in};
use crate::host::tasks::{self, TASK, WORDS_PER_TASK};
use std::ops::Range;

/// A batch of entries, with each argument in an array, so that the operator can be vectorised.
#[derive(Clone, Copy)]
struct Batch<'a, A, K, L> {
    matrix: HostRows<'a, A>,
    start: usize,
    rows: &'a [u32],
    columns: &'a [u32],
    row_keys: &'a [K],
    column_keys: &'a [L],
}

#[inline(always)]
fn for_batches<A: Scalar, K: Scalar, L: Scalar>(
    matrix: Rows<A>,
    keys: Option<Keys<K, L>>,
    positions: Range<usize>,
    mut visit: impl FnMut(Batch<A, K, L>),
) {
    let Pattern { rows, columns, .. } = matrix.pattern;
    let matrix = matrix.on_host();
    let row_keys = keys.map_or(&[][..], |keys| keys.by_row.values.host());
    let column_keys = keys.map_or(&[][..], |keys| keys.by_column.values.host());
    assert!(keys.is_none() || (row_keys.len(), column_keys.len()) == (*rows, *columns));
    let row_key = |row| row_keys.get(row).copied().unwrap_or(K::ZERO);
    let mut gathered = [L::ZERO; BATCH];
    for_keyed_batches_in(matrix.offsets, positions, row_key, |start, rows, row_keys| {
        let columns = &matrix.indices[start..start + rows.len()];
        if keys.is_some() {
            for (key, &column) in gathered.iter_mut().zip(columns) {
                // SAFETY: there is a key for every column, as asserted above.
                *key = unsafe { *column_keys.get_unchecked(column as usize) };
            }
        }
        visit(Batch { matrix, start, rows, columns, row_keys, column_keys: &gathered });
    });
}

impl<A: Scalar, K: Scalar, L: Scalar> Batch<'_, A, K, L> {
    /// Writes the operator's result for each entry, as `convert` makes it.
    #[inline(always)]
    fn evaluate<N: Node, T>(self, operator: N, out: &mut [T], convert: impl Fn(N::Out) -> T) {
        accelerated(
            #[inline(always)]
            move || {
                // Equal lengths show the compiler that no index is out of bounds.
                let len = self.rows.len();
                let columns = &self.columns[..len];
                let row_keys = &self.row_keys[..len];
                let column_keys = &self.column_keys[..len];
                let out = &mut out[..len];
                let reads_values = N::READS & 1 << 2 != 0;
                let arguments = |k: usize| {
                    let value =
                        if reads_values { self.matrix.value(self.start + k) } else { A::ZERO };
                    [
                        self.rows[k].into(),
                        columns[k].into(),
                        value.to_word(),
                        row_keys[k].to_word(),
                        column_keys[k].to_word(),
                    ]
                };
                if N::IS_INTERPRETED {
                    return for_each_result(&operator, len, arguments, |k, result| {
                        out[k] = convert(result)
                    });
                }
                for (k, element) in out.iter_mut().enumerate() {
                    *element = convert(operator.eval(&arguments(k)));
                }
            },
        );
    }
}

/// A bit for each entry that has both keys and passes the test.
pub fn test<A: Scalar, K: Scalar, L: Scalar>(
    matrix: Rows<A>,
    keys: Option<Keys<K, L>>,
    predicate: impl Node<Out = bool>,
) -> Result<Array<u32>> {
    let entries = matrix.pattern.entries;
    let present = keys.filter(|keys| !keys.are_full()).map(|keys| {
        [&keys.by_row.support, &keys.by_column.support].map(|keys| &keys.bits.host()[..])
    });
    let mut passed = HostArray::unspecified("matrix entries", words_for(entries))?;
    tasks::for_chunks(&mut passed, 2 * WORDS_PER_TASK, &|first_word, words| {
        let positions = first_word * 32..entries.min((first_word + words.len()) * 32);
        for_batches(matrix, keys, positions, |batch| {
            let Batch { start, rows, columns, .. } = batch;
            let mut flags = [0; BATCH];
            batch.evaluate(predicate, &mut flags, |passes| if passes { u8::MAX } else { 0 });
            if let Some([row_bits, column_bits]) = present {
                for (flag, (&row, &column)) in flags.iter_mut().zip(rows.iter().zip(columns)) {
                    *flag *= u8::from(
                        is_set(row_bits, row as usize) & is_set(column_bits, column as usize),
                    );
                }
            }
            let words = &mut words[start / 32 - first_word..][..words_for(rows.len())];
            words.iter_mut().zip(flags.as_chunks().0).for_each(|(word, flags)| *word = pack(flags));
        });
    });
    Ok(Store::Host(passed))
}

/// The operator's result for each entry, which has both keys.
pub fn map<A: Scalar, K: Scalar, L: Scalar, T: Scalar>(
    matrix: Rows<A>,
    keys: Option<Keys<K, L>>,
    operator: impl Node<Out = T>,
) -> Result<Array<T>> {
    let mut values = HostArray::unspecified("matrix entries", matrix.pattern.entries)?;
    tasks::for_chunks(&mut values, TASK, &|first, chunk| {
        for_batches(matrix, keys, first..first + chunk.len(), |batch| {
            batch.evaluate(operator, &mut chunk[batch.start - first..], |value| value);
        });
    });
    Ok(Store::Host(values))
}
