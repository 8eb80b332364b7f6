//! Colors, strokes and markers. They are set as attributes, which a content security policy allows.

use svg::node::element::{Group, Path};

use super::text::round_coordinate;

pub type Color = &'static str;

pub const FIGURE_WIDTH: f64 = 400.0;
pub const MARGIN: f64 = 10.0;
pub const BLACK: Color = "#1a1a1a";
pub const DARK_GREY: Color = "#555555";
pub const GREY: Color = "#a3a3a3";
pub const LIGHT_GREY: Color = "#ebebeb";
pub const WHITE: Color = "#ffffff";
pub const AREA_OPACITY: f64 = 0.11;
pub const HIGHLIGHT_OPACITY: f64 = 0.25;

/// The color-blind-safe Okabe–Ito palette, with distinct shapes for greyscale printing.
pub const SERIES_MARKERS: [Marker; 6] = [
    Marker::new("#0072b2", Shape::Circle),
    Marker::new("#d55e00", Shape::Square),
    Marker::new("#009e73", Shape::TriangleUp),
    Marker::new("#cc79a7", Shape::Diamond),
    Marker::new("#e69f00", Shape::TriangleDown),
    Marker::new("#56b4e9", Shape::Cross),
];

#[derive(Clone, Copy)]
pub enum Shape {
    Circle,
    Square,
    TriangleUp,
    Diamond,
    TriangleDown,
    Cross,
}

#[derive(Clone, Copy)]
pub struct Marker {
    pub color: Color,
    shape: Shape,
    radius: f64,
}

#[derive(Clone, Copy)]
pub struct StrokeStyle {
    pub color: Color,
    width: f64,
    is_dashed: bool,
}

#[derive(Clone, Copy)]
pub enum LegendSymbol {
    Marker(Marker),
    Line(StrokeStyle),
    LineWithMarker(StrokeStyle, Marker),
    Area(Color),
    Highlight(Color),
}

impl Marker {
    pub const fn new(color: Color, shape: Shape) -> Self {
        let radius = 3.5;
        Self {
            color,
            shape,
            radius,
        }
    }

    pub const fn with_radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    pub(super) fn draw_markers(self, centers: impl IntoIterator<Item = [f64; 2]>) -> Path {
        let outline = self.build_outline();
        let marker = |center| format!("M{}{outline}", format_point(center));
        let path = Path::new().set("d", centers.into_iter().map(marker).collect::<String>());
        match self.shape {
            Shape::Cross => path.set("stroke", self.color).set("stroke-width", 1.8),
            // The white edge separates overlapping markers.
            _ => (path.set("fill", self.color).set("stroke", WHITE)).set("stroke-width", 0.4),
        }
    }

    /// Returns path commands relative to the center. The factors give the shapes similar areas.
    fn build_outline(self) -> String {
        let scale = |factor: f64| [1.0, 2.0].map(|n| n * round_coordinate(factor * self.radius));
        let ([r, d], [s, side], [t, base]) = (scale(1.0), scale(0.88), scale(1.2));
        match self.shape {
            Shape::Circle => format!("m0-{r}a{r} {r} 0 0 0 0 {d} {r} {r} 0 0 0 0-{d}"),
            Shape::Square => format!("m-{s}-{s}h{side}v{side}h-{side}z"),
            Shape::TriangleUp => format!("m-{t} {s}h{base}l-{t}-{base}z"),
            Shape::Diamond => format!("m0-{t}l{t} {t}-{t} {t}-{t}-{t}z"),
            Shape::TriangleDown => format!("m-{t}-{s}h{base}l-{t} {base}z"),
            Shape::Cross => format!("m-{s}-{s}l{side} {side}m0-{side}l-{side} {side}"),
        }
    }
}

impl StrokeStyle {
    pub const fn new(color: Color, width: f64) -> Self {
        let is_dashed = false;
        Self {
            color,
            width,
            is_dashed,
        }
    }

    pub const fn with_dashes(mut self) -> Self {
        self.is_dashed = true;
        self
    }

    pub(super) fn draw_line(self, points: impl IntoIterator<Item = [f64; 2]>) -> Path {
        let path = build_path(points).set("fill", "none");
        let path = (path.set("stroke", self.color)).set("stroke-width", self.width);
        match self.is_dashed {
            true => path.set("stroke-dasharray", "4 3"),
            false => path,
        }
    }
}

impl LegendSymbol {
    pub(super) const WIDTH: f64 = 18.0;

    pub(super) fn draw_at(self, [x, y]: [f64; 2]) -> Group {
        let (left, right) = (x - Self::WIDTH / 2.0, x + Self::WIDTH / 2.0);
        let line = |stroke: StrokeStyle| stroke.draw_line([[left, y], [right, y]]);
        let point = |marker: Marker| marker.with_radius(4.0).draw_markers([[x, y]]);
        let swatch = list_corners([left, right], [y - 6.0, y + 6.0]);
        let group = Group::new();
        match self {
            Self::Marker(marker) => group.add(point(marker)),
            Self::Line(stroke) => group.add(line(stroke)),
            Self::LineWithMarker(stroke, marker) => group.add(line(stroke)).add(point(marker)),
            Self::Area(color) => group.add(fill_polygon(color, AREA_OPACITY, swatch)),
            Self::Highlight(color) => group.add(fill_polygon(color, HIGHLIGHT_OPACITY, swatch)),
        }
    }
}

pub fn fill_polygon(
    color: Color,
    opacity: f64,
    points: impl IntoIterator<Item = [f64; 2]>,
) -> Path {
    (build_path(points).set("fill", color)).set("fill-opacity", opacity)
}

pub fn list_corners([left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> [[f64; 2]; 4] {
    [[left, top], [right, top], [right, bottom], [left, bottom]]
}

fn build_path(points: impl IntoIterator<Item = [f64; 2]>) -> Path {
    let points: Vec<_> = points.into_iter().map(format_point).collect();
    Path::new().set("d", format!("M{}", points.join("L")))
}

fn format_point([x, y]: [f64; 2]) -> String {
    format!("{} {}", round_coordinate(x), round_coordinate(y))
}
