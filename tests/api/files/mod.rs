//! Reading rows, on every route that takes them.

mod columns;
mod formats;
mod inputs;
mod properties;
mod rows;
pub mod workbooks;
