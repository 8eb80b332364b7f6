//! The service's settings. `config/default.toml` documents each one and gives its default.

mod builder;
mod limits;
mod memory;
pub(crate) mod presets;
mod settings;
mod spec_request;
mod token;
pub mod token_file;
mod values;

pub use self::builder::SettingsBuilder;
pub use self::limits::Limits;
pub use self::memory::detect_memory_bytes;
pub use self::presets::{Preset, Presets};
pub use self::settings::{LogFormat, LogSettings, ServerSettings, Settings};
pub use self::spec_request::SpecRequest;
pub(crate) use self::spec_request::deserialize_mapping;
pub use self::token::{Scope, Secret, Token};
pub use self::token_file::TokenSource;
pub use self::values::{CorsOrigin, Network, Seconds};
