//! Problem documents. Each file other than `code` and `document` words one layer's typed errors.

mod code;
mod dataset;
mod document;
mod game;
pub mod message;
mod plot;
mod regression;
mod store;
mod warning;

pub use self::code::{CODES, Code};
pub use self::dataset::describe_cell_error;
pub use self::document::{Problem, Suggestion};
pub use self::game::Locale;
pub use self::warning::{Warning, WarningCode};
