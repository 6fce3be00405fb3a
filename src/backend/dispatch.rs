//! Taking a call of the seam to the back end that holds the operands.

use super::cpu;
use super::opencl::{self, OpenCl};
use super::seam::{Backend, Costs};

/// Calls a method of the seam on whichever back end this is, unless the caller is cancelled.
macro_rules! dispatch {
    ($backend:expr, $($call:tt)*) => {{
        use $crate::backend::seam::operations::*;
        match ($crate::base::cancellation::check(), $backend.opencl()) {
            (Err(cancelled), _) => Err(cancelled),
            (Ok(()), None) => $crate::backend::cpu::Cpu.$($call)*,
            (Ok(()), Some(device)) => device.$($call)*,
        }
    }};
}
pub(crate) use dispatch;

impl Backend {
    /// The OpenCL device, unless this is the CPU back end.
    #[inline]
    pub fn opencl(&self) -> Option<&OpenCl> {
        self.device()
    }

    /// What the operations choose their strategies by.
    pub fn costs(&self) -> Costs {
        self.opencl().map_or(cpu::COSTS, opencl::costs)
    }
}
