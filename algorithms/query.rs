//! A query in three stages, so that each can be timed and the middle one repeated.

use semira::{Context, Result};

/// A query whose graph is on its device.
#[must_use = "a prepared query does nothing until it is computed"]
pub struct Prepared<'g, A> {
    context: Context,
    compute: Box<dyn Fn() -> Result<Computed<'g, A>> + 'g>,
}

/// An answer that is complete on its device.
#[must_use = "an answer stays on the device until it is fetched"]
pub struct Computed<'g, A>(Box<dyn FnOnce() -> Result<A> + 'g>);

impl<'g, A> Prepared<'g, A> {
    pub(super) fn new<R: 'g>(
        context: Context,
        compute: impl Fn() -> Result<R> + 'g,
        fetch: impl Fn(R) -> Result<A> + Copy + 'g,
    ) -> Self {
        let compute = move || compute().map(|result| Computed(Box::new(move || fetch(result))));
        Self { context, compute: Box::new(compute) }
    }

    /// The device that was chosen.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Computes the answer from scratch. On an OpenCL device, the first call also compiles.
    pub fn compute(&self) -> Result<Computed<'g, A>> {
        let computed = (self.compute)()?;
        self.context.wait().map(|()| computed)
    }
}

impl<A> Computed<'_, A> {
    /// Brings the answer to the host.
    pub fn fetch(self) -> Result<A> {
        self.0()
    }
}

/// Gives an options type its `device` method.
macro_rules! device_option {
    ($options:ty) => {
        impl $options {
            /// Chooses where to compute. A `&Context` will do.
            #[must_use]
            pub fn device(mut self, device: impl Into<semira::Device>) -> Self {
                self.device = device.into();
                self
            }
        }
    };
}
pub(super) use device_option;
