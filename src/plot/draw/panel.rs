//! A pair of axes and the marks between them.

use svg::node::Node;
use svg::node::element::{Group, Path, SVG};

use super::axis::{Axis, Tick};
use super::extent::Extent;
use super::style::{
    AREA_OPACITY, Color, DARK_GREY, FIGURE_WIDTH, HIGHLIGHT_OPACITY, LIGHT_GREY, MARGIN, Marker,
    StrokeStyle, WHITE, fill_polygon, list_corners,
};
use super::text::{FONT_SIZE, draw_text, estimate_width, round_coordinate};

const AXIS_STROKE: StrokeStyle = StrokeStyle::new(DARK_GREY, 0.8);
const GRID_STROKE: StrokeStyle = StrokeStyle::new(LIGHT_GREY, 0.8);
const TICK_LENGTH: f64 = 4.0;
/// Renderers fail on much larger coordinates.
const MAX_COORDINATE: f64 = 1e5;
const CATEGORY_LABEL_DEGREES: f64 = 45.0;

/// Marks are given in data coordinates, and are clipped to the frame.
pub struct Panel {
    x: Axis,
    y: Axis,
    /// The frame's left edge and size. The origin of `marks` is its top left corner.
    left: f64,
    width: f64,
    height: f64,
    x_ticks: Vec<Tick>,
    y_ticks: Vec<Tick>,
    marks: SVG,
}

impl Panel {
    pub fn new(x: Axis, y: Axis, height: f64) -> Self {
        let y_ticks = y.choose_ticks(height, |_| 1.6 * FONT_SIZE);
        let label_width = measure_labels(&y_ticks).max(estimate_width("1000"));
        let category_widths = x.get_categories().iter().map(|label| estimate_width(label));
        let overhang =
            category_widths.fold(0.0, f64::max) * CATEGORY_LABEL_DEGREES.to_radians().cos();
        let left = (MARGIN + FONT_SIZE + label_width + 3.0 * TICK_LENGTH)
            .max(overhang - MARGIN)
            .round();
        let width = FIGURE_WIDTH - MARGIN - TICK_LENGTH - left;
        Self {
            x_ticks: x.choose_ticks(width, |label| estimate_width(label) + FONT_SIZE),
            marks: SVG::new().set("width", width).set("height", height),
            x,
            y,
            left,
            width,
            height,
            y_ticks,
        }
    }

    /// Returns a panel whose linear axes span `points`.
    pub fn from_points(titles: [&str; 2], points: &[[f64; 2]], height: f64) -> Self {
        let [x, y] = [0, 1].map(|axis| {
            Axis::new_linear(
                titles[axis],
                Extent::from_values(points.iter().map(|point| point[axis])),
            )
        });
        Self::new(x, y, height)
    }

    pub fn add_markers(&mut self, marker: Marker, points: impl IntoIterator<Item = [f64; 2]>) {
        self.add_path(points, |points| marker.draw_markers(points));
    }

    pub fn add_line(&mut self, stroke: StrokeStyle, points: impl IntoIterator<Item = [f64; 2]>) {
        self.add_path(points, |points| stroke.draw_line(points));
    }

    pub fn add_area(&mut self, color: Color, outline: impl IntoIterator<Item = [f64; 2]>) {
        self.add_path(outline, |points| fill_polygon(color, AREA_OPACITY, points));
    }

    pub fn add_horizontal_line(&mut self, stroke: StrokeStyle, y: f64) {
        let y = self.to_y_coordinate(self.y.locate_value(y));
        (self.marks).append(stroke.draw_line([[0.0, y], [self.width, y]]));
    }

    /// Adds a vertical band centered on `x`.
    pub fn add_highlight(&mut self, color: Color, x: f64) {
        let x = self.x.locate_value(x) * self.width;
        if x.is_finite() {
            let outline = list_corners([x - 7.0, x + 7.0], [0.0, self.height]);
            (self.marks).append(fill_polygon(color, HIGHLIGHT_OPACITY, outline));
        }
    }

    /// Skips the points that have a NaN coordinate.
    fn add_path(
        &mut self,
        points: impl IntoIterator<Item = [f64; 2]>,
        draw: impl FnOnce(Vec<[f64; 2]>) -> Path,
    ) {
        let points: Vec<_> = (points.into_iter())
            .map(|[x, y]| [self.x.locate_value(x), self.y.locate_value(y)])
            .map(|[x, y]| [x * self.width, self.to_y_coordinate(y)])
            .filter(|[x, y]| !x.is_nan() && !y.is_nan())
            .map(|point| point.map(|value| value.clamp(-MAX_COORDINATE, MAX_COORDINATE)))
            .collect();
        if !points.is_empty() {
            self.marks.append(draw(points));
        }
    }

    fn to_y_coordinate(&self, position: f64) -> f64 {
        (1.0 - position) * self.height
    }

    /// Returns the panel with the top of its frame at `top`, and its height including the labels.
    pub(super) fn into_group(self, top: f64) -> (Group, f64) {
        let transform = format!("translate({} {})", self.left, round_coordinate(top));
        let mut group = Group::new().set("transform", transform);
        self.draw_y_axis(&mut group);
        let bottom = self.draw_x_axis(&mut group);
        let frame = [[0.0, 0.0], [0.0, self.height], [self.width, self.height]];
        group.append(AXIS_STROKE.draw_line(frame));
        let axis_breaks = [
            (self.x.locate_break()).map(|position| [position * self.width, self.height]),
            (self.y.locate_break()).map(|position| [0.0, self.to_y_coordinate(position)]),
        ];
        for [x, y] in axis_breaks.into_iter().flatten() {
            let slash = |d: f64| [[x + d - 3.0, y + d + 3.0], [x + d + 3.0, y + d - 3.0]];
            group.append(StrokeStyle::new(WHITE, 3.0).draw_line(slash(0.0)));
            group.append(AXIS_STROKE.draw_line(slash(-1.1)));
            group.append(AXIS_STROKE.draw_line(slash(1.1)));
        }
        (group.add(self.marks), bottom)
    }

    fn draw_y_axis(&self, group: &mut Group) {
        for (position, label) in &self.y_ticks {
            let y = self.to_y_coordinate(*position);
            group.append(GRID_STROKE.draw_line([[0.0, y], [self.width, y]]));
            group.append(AXIS_STROKE.draw_line([[-TICK_LENGTH, y], [0.0, y]]));
            let label = draw_text(label, [-TICK_LENGTH - 3.0, y + 0.35 * FONT_SIZE]);
            group.append(label.set("text-anchor", "end").set("fill", DARK_GREY));
        }
        let anchor = [-self.height / 2.0, MARGIN + 0.8 * FONT_SIZE - self.left];
        let title = draw_text(&self.y.title, anchor).set("transform", "rotate(-90)");
        group.append(title.set("text-anchor", "middle"));
    }

    /// Returns the baseline of the axis title.
    fn draw_x_axis(&self, group: &mut Group) -> f64 {
        let is_rotated = !self.x.get_categories().is_empty();
        let tick_end = self.height + TICK_LENGTH;
        let mut baseline = tick_end + FONT_SIZE;
        for (position, label) in &self.x_ticks {
            let x = round_coordinate(position * self.width);
            group.append(GRID_STROKE.draw_line([[x, 0.0], [x, self.height]]));
            group.append(AXIS_STROKE.draw_line([[x, self.height], [x, tick_end]]));
            let label = if is_rotated {
                let y = baseline - TICK_LENGTH;
                let transform = format!("translate({x} {y}) rotate(-{CATEGORY_LABEL_DEGREES})");
                let label = draw_text(label, [0.0, TICK_LENGTH]).set("transform", transform);
                label.set("text-anchor", "end")
            } else {
                let max_x = FIGURE_WIDTH - self.left - estimate_width(label) / 2.0;
                draw_text(label, [x.min(max_x), baseline]).set("text-anchor", "middle")
            };
            group.append(label.set("fill", DARK_GREY));
        }
        if is_rotated {
            let sine = CATEGORY_LABEL_DEGREES.to_radians().sin();
            baseline += measure_labels(&self.x_ticks) * sine - TICK_LENGTH;
        }
        baseline += 1.3 * FONT_SIZE;
        let title = draw_text(&self.x.title, [self.width / 2.0, baseline]);
        group.append(title.set("text-anchor", "middle"));
        baseline
    }
}

/// Returns the width of the widest label.
fn measure_labels(ticks: &[Tick]) -> f64 {
    let widths = ticks.iter().map(|(_, label)| estimate_width(label));
    widths.fold(0.0, f64::max)
}
