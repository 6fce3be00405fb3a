//! What every algorithm's options share.

use semira::{Error, Result};
use serde::{Deserialize, Deserializer, de};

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
pub(crate) use options;

/// Deserialises an option, and refuses it unless `check` passes.
pub(crate) fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
    check: fn(&T) -> Result<()>,
) -> Result<T, D::Error> {
    let value = T::deserialize(deserializer)?;
    check(&value).map(|()| value).map_err(de::Error::custom)
}

pub(crate) fn invalid<T>(name: &'static str, cause: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument { name, cause: cause.into() })
}
