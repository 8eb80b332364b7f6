//! Extractors. Each rejects a request with a problem document.

mod admission;
mod auth;
mod body;
pub mod format;
mod params;
pub mod query_values;
pub mod upload;

pub use self::admission::{Admission, read_body_parts, read_data_part};
pub use self::auth::{Authorized, TokenSlot, scope};
pub use self::body::{RequestBody, read_to_end};
pub use self::params::{NoParameters, Path, Query};
pub use super::negotiation::select_media_type;
