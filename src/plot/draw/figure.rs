//! Lays out a title, a legend, panels and a caption from top to bottom.

use svg::Document;
use svg::node::Node;
use svg::node::element::{Description, Group, Rectangle, Title};

use super::panel::Panel;
use super::style::{BLACK, DARK_GREY, FIGURE_WIDTH, LegendSymbol, MARGIN, WHITE};
use super::text::{FONT_SIZE, draw_text, estimate_width, wrap_text};

const LINE_HEIGHT: f64 = 1.4 * FONT_SIZE;
const FONT_FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', Roboto, sans-serif";

pub struct Figure {
    title: String,
    content: Group,
    /// The y coordinate of the bottom of `content`.
    bottom: f64,
}

impl Figure {
    pub fn new(title: &str, legend: &[(LegendSymbol, impl AsRef<str>)]) -> Self {
        let mut figure = Self {
            title: title.to_owned(),
            content: Group::new(),
            bottom: MARGIN / 2.0,
        };
        figure.add_paragraph(title, 15.0, Group::new().set("font-weight", "bold"));
        figure.bottom += 3.0;
        let mut x = FIGURE_WIDTH;
        for (symbol, label) in legend {
            let (label, indent) = (label.as_ref(), LegendSymbol::WIDTH + 3.0);
            let width = indent + estimate_width(label);
            if x + width > FIGURE_WIDTH - MARGIN {
                (x, figure.bottom) = (MARGIN, figure.bottom + LINE_HEIGHT);
            }
            let center = [
                x + LegendSymbol::WIDTH / 2.0,
                figure.bottom - 0.35 * FONT_SIZE,
            ];
            let label = draw_text(label, [x + indent, figure.bottom]);
            figure.content.append(symbol.draw_at(center).add(label));
            x += width + 0.7 * FONT_SIZE;
        }
        figure
    }

    pub fn with_panel(mut self, panel: Panel) -> Self {
        let top = self.bottom + 14.0;
        let (group, height) = panel.into_group(top);
        self.content.append(group);
        self.bottom = top + height;
        self
    }

    pub fn into_svg(mut self, caption: &str) -> String {
        self.bottom += 8.0;
        self.add_paragraph(caption, 12.0, Group::new().set("fill", DARK_GREY));
        let height = (self.bottom + MARGIN + 2.0).ceil();
        let background = Rectangle::new()
            .set("width", FIGURE_WIDTH)
            .set("height", height);
        Document::new()
            .set("viewBox", (0, 0, FIGURE_WIDTH, height))
            .set("role", "img")
            .set("font-family", FONT_FAMILY)
            .set("font-size", FONT_SIZE)
            .set("fill", BLACK)
            .set("stroke-linejoin", "round")
            .add(Title::new(self.title))
            .add(Description::new().add(svg::node::Text::new(caption)))
            .add(background.set("fill", WHITE))
            .add(self.content)
            .to_string()
    }

    fn add_paragraph(&mut self, text: &str, font_size: f64, mut group: Group) {
        for line in wrap_text(text, (FIGURE_WIDTH - 3.0 * MARGIN) * FONT_SIZE / font_size) {
            self.bottom += 1.3 * font_size;
            group.append(draw_text(&line, [MARGIN, self.bottom]));
        }
        self.content.append(group.set("font-size", font_size));
    }
}
