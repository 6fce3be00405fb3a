//! Where things are kept: on the host, or on a device whose types only its own back end knows.

use crate::host::memory::HostArray;
use crate::{Error, Result};
use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

const SAME_BACK_END: &str = "operations check that their operands share a back end";

pub trait OpenDevice: Any + Send + Sync + RefUnwindSafe {
    fn name(&self) -> &str;
}

/// The host or an open device, as the place of an operand.
#[derive(Clone)]
pub struct Backend(Option<Arc<dyn OpenDevice>>);

impl Backend {
    pub const HOST: Self = Self(None);

    pub fn of(device: Arc<dyn OpenDevice>) -> Self {
        Self(Some(device))
    }

    /// The device, if there is one and it is a `D`.
    #[inline]
    pub fn device<D: OpenDevice>(&self) -> Option<&D> {
        let device: &dyn Any = self.0.as_deref()?;
        device.downcast_ref()
    }

    pub fn name(&self) -> &str {
        self.0.as_deref().map_or("cpu", OpenDevice::name)
    }

    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (None, None) => true,
            (Some(mine), Some(theirs)) => Arc::ptr_eq(mine, theirs),
            _ => false,
        }
    }

    pub fn check_is(&self, other: &Self) -> Result<()> {
        if self.is(other) {
            return Ok(());
        }
        Err(Error::ContextMismatch { first: self.name().into(), second: other.name().into() })
    }
}

/// Something of a back end's own, which the operations keep for it and hand back.
pub struct Opaque(Box<dyn Any + Send + Sync + UnwindSafe + RefUnwindSafe>);

impl Opaque {
    pub fn new(contents: impl Any + Send + Sync + UnwindSafe + RefUnwindSafe) -> Self {
        Self(Box::new(contents))
    }

    pub fn get<D: Any>(&self) -> &D {
        let contents: &dyn Any = &*self.0;
        contents.downcast_ref().expect(SAME_BACK_END)
    }

    pub fn get_mut<D: Any>(&mut self) -> &mut D {
        let contents: &mut dyn Any = &mut *self.0;
        contents.downcast_mut().expect(SAME_BACK_END)
    }
}

/// Something kept on the host or on a device. Each back end unwraps its own side.
pub enum Store<H> {
    Host(H),
    Device(Opaque),
}

impl<H> Store<H> {
    #[inline(always)]
    pub fn host(&self) -> &H {
        let Self::Host(contents) = self else { unreachable!("{SAME_BACK_END}") };
        contents
    }

    #[inline(always)]
    pub fn host_mut(&mut self) -> &mut H {
        let Self::Host(contents) = self else { unreachable!("{SAME_BACK_END}") };
        contents
    }

    pub fn device(&self) -> &Opaque {
        let Self::Device(contents) = self else { unreachable!("{SAME_BACK_END}") };
        contents
    }

    pub fn device_mut(&mut self) -> &mut Opaque {
        let Self::Device(contents) = self else { unreachable!("{SAME_BACK_END}") };
        contents
    }
}

pub type Array<T> = Store<HostArray<T>>;

impl<T> From<Vec<T>> for Array<T> {
    fn from(elements: Vec<T>) -> Self {
        Self::Host(elements.into())
    }
}

impl<T> Array<T> {
    /// The elements if they are on the host, and nothing otherwise.
    pub fn host_or_empty(&self) -> &[T] {
        match self {
            Self::Host(elements) => elements,
            Self::Device(_) => &[],
        }
    }
}
