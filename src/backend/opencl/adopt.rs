//! Taking over the context, the queue and the buffers of a program that uses opencl3 itself.

use super::arguments::NO_BUFFER;
use super::buffer::Buffer;
use super::device::OpenCl;
use super::discover::discover;
use super::driver::{Driver, describe_queue};
use super::grid::SEARCH;
use super::program::family;
use crate::algebra::Scalar;
use crate::algebra::scalar::ScalarKind;
use crate::backend::seam::Array;
use crate::base::checks::BAD_OFFSETS;
use crate::{Error, Result};
use opencl3::command_queue::{CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::memory::{Buffer as TheirBuffer, ClMem};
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
    /// The first `len` values of a program's own buffer.
    fn adopt(
        &self,
        what: &'static str,
        theirs: &impl ClMem,
        kind: ScalarKind,
        len: usize,
    ) -> Result<Buffer> {
        Buffer::adopted(what, self.driver.adopt_buffer(theirs)?, kind, len)
    }

    /// A reference for a program to keep.
    pub fn share<T: Scalar>(&self, array: &mut Array<T>) -> Result<TheirBuffer<T::OnDevice>> {
        let buffer = array.device_mut().get_mut::<Buffer>();
        buffer.leave_pool();
        self.driver.share_buffer(buffer.handle())
    }

    pub fn adopt_values<T: Scalar>(
        &self,
        values: &TheirBuffer<T::OnDevice>,
        len: usize,
    ) -> Result<Array<T>> {
        self.adopt("the number of values", values, T::KIND, len).map(Buffer::into_array)
    }

    /// Checks the offsets and the indices on the device, as `Matrix::from_csr` does on the host.
    pub fn adopt_pattern(
        &self,
        (rows, columns): (usize, usize),
        entries: usize,
        offsets: Offsets,
        indices: &TheirBuffer<u32>,
    ) -> Result<(Array<u32>, Array<u32>)> {
        const OFFSETS: &str = "the number of offsets";
        let program = self.plain_program(family!("check"))?;
        let flaws = self.counters(1)?;
        let refuse = |name, cause| match self.read_counters(&flaws)? {
            [0] => Ok(()),
            _ => Err(Error::invalid(name, cause)),
        };
        let check_offsets = |given: &Buffer, narrow: Option<&Buffer>| {
            program.launch(
                "check_offsets",
                self.over(rows + 1),
                &[given, &rows, &entries, &narrow, &flaws],
            )?;
            refuse("offsets", BAD_OFFSETS)
        };
        let offsets = match offsets {
            Offsets::U32(theirs) => {
                let narrow = self.adopt(OFFSETS, theirs, ScalarKind::U32, rows + 1)?;
                check_offsets(&narrow, NO_BUFFER)?;
                narrow
            }
            Offsets::U64(theirs) => {
                let wide = self.adopt(OFFSETS, theirs, ScalarKind::U64, rows + 1)?;
                let narrow = self.words(rows + 1)?;
                check_offsets(&wide, Some(&narrow))?;
                narrow
            }
        };
        let indices = self.adopt("the number of indices", indices, ScalarKind::U32, entries)?;
        program.launch(
            "check_indices",
            self.over(entries).times(SEARCH),
            &[&offsets, &rows, &columns, &entries, &indices, &flaws],
        )?;
        refuse("indices", "a row's are out of bounds, or do not ascend strictly")?;
        Ok((offsets.into_array(), indices.into_array()))
    }
}
