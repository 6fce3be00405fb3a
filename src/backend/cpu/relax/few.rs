//! The start of a relaxation, while it has met so few entries that a pass over every index would
//! cost more than all of them.

use crate::Result;
use crate::algebra::Scalar;
use crate::algebra::node::Node;
use crate::backend::cpu::Cpu;
use crate::backend::cpu::vectors::{insert_each, list_new_indices};
use crate::backend::seam::operations::{Relaxation, Storage};
use crate::backend::seam::{VectorData, list_capacity};
use crate::host::bits::{bit, is_set};

/// An entry here takes about as long as filling this many values does, with some to spare.
const INDICES_PER_ENTRY: usize = 256;

pub fn relax_a_few<T: Scalar, A: Scalar>(
    out: &mut VectorData<T>,
    pending: &mut VectorData<T>,
    relaxation: &Relaxation<impl Node<Out = T>, impl Node<Out = T>, A>,
) -> Result<()> {
    let len = out.support.len;
    let (Some(known), Some(seeds)) = (out.support.listed(), pending.support.listed()) else {
        return Ok(());
    };
    let mut entries_left = (len / INDICES_PER_ENTRY).min(list_capacity(len) - known);
    if seeds > entries_left {
        return Ok(());
    }
    let Relaxation { ring, descending, bound, .. } = *relaxation;
    let is_better = |a: T, b: T| if descending { a > b } else { a < b };
    let matrix = relaxation.matrix.on_host();
    let values = &mut out.values.host_mut()[..];
    let bits = &mut out.support.bits.host_mut()[..];
    let mut queue = pending.support.list.host().clone();
    let mut added = Vec::new();
    let mut done = 0;
    while let Some(row) = queue.get(done).map(|&row| row as usize) {
        let Some(left) = entries_left.checked_sub(matrix.span(row).len()) else { break };
        entries_left = left;
        done += 1;
        for (at, column) in matrix.columns(matrix.span(row)) {
            let product = ring.product(|| values[row], || matrix.value(at), row);
            let offer = ring.add.combine.apply(ring.add.identity, product);
            let is_new = !is_set(bits, column);
            if !is_better(bound, offer) && (is_new || is_better(offer, values[column])) {
                values[column] = offer;
                bits[column / 32] |= bit(column);
                queue.push(column as u32);
                added.extend(is_new.then_some(column as u32));
            }
        }
    }
    out.write_as(out.support.form_for(known + added.len()), |out| {
        list_new_indices(&mut out.support, added.into_iter());
        Ok(())
    })?;

    let mut waiting = queue.split_off(done);
    waiting.sort_unstable();
    waiting.dedup();
    pending.support.reset_by(false, |support| Cpu.reset(support, false))?;
    pending.write_as(pending.support.form_for(waiting.len()), |pending| {
        insert_each(pending, waiting.iter().map(|&row| (row, out.values.host()[row as usize])));
        Ok(())
    })
}
