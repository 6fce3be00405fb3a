//! A query: its options, and three stages, so that each can be timed and the middle one repeated.

use semira::{Context, Error, Result};
use serde::{Deserialize, Deserializer, de};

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

/// Declares an algorithm's options: a device, and the given fields with their defaults.
macro_rules! options {
    ($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty = $default:expr),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct $name {
            pub(super) device: semira::Device,
            $($(#[$attribute])* pub(super) $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { device: semira::Device::Auto, $($field: $default,)* }
            }
        }

        impl $name {
            /// Chooses where to compute. A `&Context` will do.
            pub fn device(mut self, device: impl Into<semira::Device>) -> Self {
                self.device = device.into();
                self
            }
        }
    };
}
pub(super) use options;

/// Deserialises an option, and refuses it unless `check` passes.
pub(super) fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    check: fn(&T) -> Result<()>,
) -> Result<T, D::Error> {
    let value = T::deserialize(deserializer)?;
    check(&value).map(|()| value).map_err(de::Error::custom)
}

pub(super) fn invalid<T>(name: &'static str, cause: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument { name, cause: cause.into() })
}
