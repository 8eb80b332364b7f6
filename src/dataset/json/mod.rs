//! Reads a JSON object, an array of them, or JSON Lines.

mod chunk_reader;
mod object;
mod reader;
mod splitter;
mod template;
mod value;

pub(super) use self::reader::JsonFile;
pub use self::splitter::split_object;
