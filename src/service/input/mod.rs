//! Reads a row's species, branch, group and observation. Every use case reads rows through it.

mod classes;
mod error;
mod field;
mod formatter;
mod group;
mod identity;
mod ignored;
mod labelled;
mod observation;
mod row;
mod schema;
mod suggestion;
mod words;

pub use self::classes::RowClasses;
pub use self::error::{RowError, UnresolvedName};
pub use self::field::{CP_NEW, ColumnMapping, KnownField, get_numeric_kind, parse_time};
pub use self::formatter::RowErrorFormatter;
pub use self::group::{GroupKey, Grouping};
pub use self::identity::{Identity, find_similar_names, resolve_identity};
pub use self::ignored::{IgnoredInput, find_ignored_columns, find_ignored_inputs};
pub use self::labelled::LabelledDataset;
pub use self::observation::{
    check_cp, check_scan_is_current, has_unreliable_lucky, list_range_inputs, read_discounts,
    read_observation, requires_formula,
};
pub use self::row::Row;
pub use self::schema::{ModelFields, RowSchema, SchemaBuilder};
pub use self::words::is_explicitly_false;
