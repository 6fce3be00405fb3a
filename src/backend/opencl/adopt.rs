//! Taking over the context, the queue and the buffers of a program that uses opencl3 itself.

use super::driver::{Driver, describe_queue};
use super::program::family;
use super::{Buffer, OpenCl, discover};
use crate::algebra::Scalar;
use crate::backend::matrix::{BAD_OFFSETS, Pattern};
use crate::backend::{Array, Backend, Store};
use crate::{Error, Result};
use opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::memory::Buffer as TheirBuffer;
use std::sync::Arc;

/// A matrix's offsets in an OpenCL buffer, by their width.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Offsets<'a> {
    /// They are used in place.
    U32(&'a TheirBuffer<u32>),
    /// They are narrowed into a copy on the device.
    U64(&'a TheirBuffer<u64>),
}

pub fn adopt(context: &Context, queue: &CommandQueue) -> Result<Arc<OpenCl>> {
    let (its_context, id, properties) = describe_queue(queue)?;
    let device = discover().devices.iter().find(|device| device.id.id() == id);
    let refused = |cause| Err(Error::invalid("queue", cause));
    match device {
        _ if its_context != context.get() => refused("it belongs to another context"),
        _ if properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE != 0 => {
            refused("it must run its commands in order")
        }
        None => refused("its device is not one that the platforms list, such as a sub-device"),
        Some(device) => Ok(OpenCl::on(Driver::adopt(context, queue, device)?, device)),
    }
}

impl OpenCl {
    pub fn adopt_values<T: Scalar>(
        &self,
        values: &TheirBuffer<T::OnDevice>,
        len: usize,
    ) -> Result<Array<T>> {
        self.adopt("the number of values", values, len).map(Store::Device)
    }

    /// Checks the arrays on the device, as `Matrix::from_csr` does on the host.
    pub fn adopt_pattern(
        self: &Arc<Self>,
        (rows, columns): (usize, usize),
        entries: usize,
        offsets: Offsets,
        indices: &TheirBuffer<u32>,
    ) -> Result<Arc<Pattern>> {
        const OFFSETS: &str = "the number of offsets";
        let (program, flaws) = (self.plain_program(family!("check"))?, self.counters(1)?);
        let refuse = |name, cause| match self.read_counters(&flaws)? {
            [0] => Ok(()),
            _ => Err(Error::invalid(name, cause)),
        };
        let check_offsets = |given: &super::Memory, narrow: Option<&Buffer<u32>>| {
            let groups = self.groups_for(rows + 1);
            program.launch("check_offsets", groups, &[given, &rows, &entries, &narrow, &flaws])?;
            refuse("offsets", BAD_OFFSETS)
        };
        let offsets = match offsets {
            Offsets::U32(theirs) => {
                let narrow = self.adopt::<u32>(OFFSETS, theirs, rows + 1)?;
                check_offsets(narrow.memory(), None).map(|()| narrow)?
            }
            Offsets::U64(theirs) => {
                let (wide, narrow) =
                    (self.adopt::<u64>(OFFSETS, theirs, rows + 1)?, self.buffer(rows + 1)?);
                check_offsets(wide.memory(), Some(&narrow)).map(|()| narrow)?
            }
        };
        let indices = self.adopt::<u32>("the number of indices", indices, entries)?;
        program.launch(
            "check_indices",
            self.groups_for(entries),
            &[&offsets, &rows, &columns, &entries, &indices, &flaws],
        )?;
        refuse("indices", "a row's are out of bounds, or do not ascend strictly")?;
        let arrays = (Store::Device(offsets), Store::Device(indices));
        Ok(Pattern::new(&Backend::OpenCl(self.clone()), (rows, columns), entries, arrays, false))
    }
}
