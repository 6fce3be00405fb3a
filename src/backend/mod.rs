//! The seam between the operations and the devices that run them.
//!
//! The operations check operands and choose a strategy. A back end implements the traits of
//! [`seam`] and trusts what it is given: shapes agree, and every operand lives on that back end.

pub mod cpu;
pub mod formula;
pub mod matrix;
pub mod opencl;
pub mod seam;
pub mod vector;

use crate::{Error, Result};
use std::sync::Arc;

/// The most rows, columns or entries. The gap below 2^32 lets a kernel step past the end of a
/// range without wrapping.
pub const MAX_LEN: usize = (u32::MAX - (1 << 24)) as usize;

#[derive(Clone)]
pub enum Backend {
    Cpu(cpu::Cpu),
    OpenCl(Arc<opencl::OpenCl>),
}

/// Calls a method of the [`seam`] on whichever back end this is, unless the caller is cancelled.
macro_rules! dispatch {
    ($backend:expr, $($call:tt)*) => {{
        use $crate::backend::seam::*;
        match ($crate::cancellation::check(), &$backend) {
            (Err(cancelled), _) => Err(cancelled),
            (Ok(()), $crate::backend::Backend::Cpu(cpu)) => cpu.$($call)*,
            (Ok(()), $crate::backend::Backend::OpenCl(device)) => device.$($call)*,
        }
    }};
}
pub(crate) use dispatch;

impl Backend {
    pub fn name(&self) -> &str {
        match self {
            Self::Cpu(_) => "cpu",
            Self::OpenCl(device) => &device.description.name,
        }
    }

    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Cpu(_), Self::Cpu(_)) => true,
            (Self::OpenCl(a), Self::OpenCl(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    pub fn check_is(&self, other: &Self) -> Result<()> {
        if self.is(other) {
            return Ok(());
        }
        Err(Error::ContextMismatch { first: self.name().into(), second: other.name().into() })
    }

    /// Refuses a matrix that would have too many entries, or leave no room to sort them.
    pub fn check_entries<T>(&self, count: u64) -> Result<usize> {
        let entries = usize::try_from(count).unwrap_or(usize::MAX);
        check_len("matrix entries", entries)?;
        let bytes_each = size_of::<T>() as u64 + if matches!(self, Self::Cpu(_)) { 4 } else { 20 };
        dispatch!(self, check_room("matrix entries", count, bytes_each)).map(|()| entries)
    }

    /// Whether every step pays for a launch and a wait, however little it does.
    pub fn has_step_overhead(&self) -> bool {
        matches!(self, Self::OpenCl(_))
    }
}

/// Something kept on the host or on a device. Each back end unwraps its own side.
pub enum Store<H, D> {
    Host(H),
    Device(D),
}

pub type Array<T> = Store<cpu::memory::HostArray<T>, opencl::Buffer<T>>;

impl<T> From<Vec<T>> for Array<T> {
    fn from(elements: Vec<T>) -> Self {
        Self::Host(elements.into())
    }
}

macro_rules! sides {
    ($($name:ident($($mut:tt)?) -> $side:ident($t:ty);)*) => {$(
        #[inline(always)]
        pub fn $name(&$($mut)? self) -> &$($mut)? $t {
            match self {
                Self::$side(inner) => inner,
                _ => unreachable!("operations check that their operands share a back end"),
            }
        }
    )*};
}

impl<H, D> Store<H, D> {
    sides! {
        host() -> Host(H);
        host_mut(mut) -> Host(H);
        device() -> Device(D);
        device_mut(mut) -> Device(D);
    }
}

impl<T> Array<T> {
    /// The elements if they are on the host, and nothing otherwise.
    fn host_or_empty(&self) -> &[T] {
        match self {
            Self::Host(elements) => elements,
            Self::Device(_) => &[],
        }
    }
}

pub fn check_len(what: &'static str, len: usize) -> Result<()> {
    if len > MAX_LEN {
        return Err(Error::TooLarge { what, found: len as u64, limit: MAX_LEN as u64 });
    }
    Ok(())
}

pub fn check_shape(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected != found {
        return Err(Error::ShapeMismatch { what, expected, found });
    }
    Ok(())
}

pub fn check_index(index: u32, len: usize) -> Result<()> {
    if index as usize >= len {
        return Err(Error::IndexOutOfBounds { index, len });
    }
    Ok(())
}
