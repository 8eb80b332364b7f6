//! Serializes predictions.

mod batch;
mod column;
mod echo;
mod projection;
pub mod schema;
mod view;
mod warning;
mod writer;

pub use self::column::{ColumnValue, ResponseColumn, parse_list};
pub use self::projection::LeagueView;
pub use self::view::{BatchRow, PredictionView, RowView};
pub use self::warning::describe_warning;
pub use self::writer::{OutputOptions, PredictionWriter};
