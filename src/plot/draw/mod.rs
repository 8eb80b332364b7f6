//! Draws figures of vertically stacked panels, sized for a phone. Independent of the models.

mod axis;
mod extent;
mod figure;
mod panel;
mod style;
pub mod text;
mod ticks;

pub use axis::Axis;
pub use extent::Extent;
pub use figure::render_figure;
pub use panel::Panel;
pub use style::{BLACK, DARK_GREY, GREY, LegendSymbol, Marker, SERIES_MARKERS, Shape, StrokeStyle};
