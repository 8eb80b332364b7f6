//! Lays out a title, a legend, panels and a caption from top to bottom.

use svg::Document;
use svg::node::Node;
use svg::node::element::{Description, Group, Rectangle, Title};

use super::panel::Panel;
use super::style::{BLACK, DARK_GREY, FIGURE_WIDTH, LegendSymbol, MARGIN, WHITE};
use super::text::{FONT_SIZE, draw_text, estimate_width, wrap_text};

const LINE_HEIGHT: f64 = 1.4 * FONT_SIZE;
const FONT_FAMILY: &str = "Helvetica, Arial, 'Liberation Sans', Roboto, sans-serif";

/// Returns the SVG document.
pub fn render_figure(
    title: &str,
    legend: &[(LegendSymbol, impl AsRef<str>)],
    panels: impl IntoIterator<Item = Panel>,
    caption: &str,
) -> String {
    // The y coordinate of the bottom of `content`.
    let mut bottom = MARGIN / 2.0;
    let mut content =
        Group::new().add(draw_paragraph(title, 15.0, &mut bottom).set("font-weight", "bold"));
    bottom += 3.0;
    let mut x = FIGURE_WIDTH;
    for (symbol, label) in legend {
        let (label, indent) = (label.as_ref(), LegendSymbol::WIDTH + 3.0);
        let width = indent + estimate_width(label);
        if x + width > FIGURE_WIDTH - MARGIN {
            x = MARGIN;
            bottom += LINE_HEIGHT;
        }
        let center = [x + LegendSymbol::WIDTH / 2.0, bottom - 0.35 * FONT_SIZE];
        content.append(
            symbol
                .draw_at(center)
                .add(draw_text(label, [x + indent, bottom])),
        );
        x += width + 0.7 * FONT_SIZE;
    }
    for panel in panels {
        bottom += 14.0;
        let (group, height) = panel.into_group(bottom);
        content.append(group);
        bottom += height;
    }
    bottom += 8.0;
    content.append(draw_paragraph(caption, 12.0, &mut bottom).set("fill", DARK_GREY));
    let height = (bottom + MARGIN + 2.0).ceil();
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
        .add(Title::new(title))
        .add(Description::new().add(svg::node::Text::new(caption)))
        .add(background.set("fill", WHITE))
        .add(content)
        .to_string()
}

/// Draws `text` below `bottom`, and advances `bottom` to its last baseline.
fn draw_paragraph(text: &str, font_size: f64, bottom: &mut f64) -> Group {
    let mut group = Group::new().set("font-size", font_size);
    for line in wrap_text(text, (FIGURE_WIDTH - 3.0 * MARGIN) * FONT_SIZE / font_size) {
        *bottom += 1.3 * font_size;
        group.append(draw_text(&line, [MARGIN, *bottom]));
    }
    group
}
