//! The previous path of [`Warning`].

pub use crate::problem::Warning;
