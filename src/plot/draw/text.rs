//! Measures, sanitizes and formats text.

use svg::node::element::Text;

/// A figure is 400 units wide, so this is about 12 pixels on a 360-pixel screen.
pub(super) const FONT_SIZE: f64 = 13.0;
const MAX_LABEL_WIDTH: f64 = 150.0;

/// Returns a text element whose baseline starts at `[x, y]`.
pub(super) fn draw_text(text: &str, [x, y]: [f64; 2]) -> Text {
    (Text::new(text).set("x", round_coordinate(x))).set("y", round_coordinate(y))
}

pub(super) fn round_coordinate(coordinate: f64) -> f64 {
    (coordinate * 10.0).round() / 10.0
}

/// Returns an upper estimate of the width at [`FONT_SIZE`], since the viewer's font is unknown.
pub(super) fn estimate_width(text: &str) -> f64 {
    let to_ems = |character| match character {
        ' ' | '.' | ',' | ':' | ';' | '\'' | '(' | ')' | 'f' | 'i' | 'j' | 'l' | 't' => 0.3,
        'r' | '-' | '²' | '³' | '¹' | '⁰'..='⁻' => 0.4,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
        'A'..='Z' | '&' => 0.75,
        '!'..='ÿ' | 'λ' | '−' => 0.58,
        '\u{100}'..='\u{2000}' => 0.8,
        '\u{2001}'..='\u{ffff}' => 1.05,
        _ => 1.3,
    };
    FONT_SIZE * text.chars().map(to_ems).sum::<f64>()
}

/// Applies [`sanitize_text`] with the default width.
pub fn format_label(text: &str) -> String {
    sanitize_text(text, MAX_LABEL_WIDTH)
}

/// Truncates `text` to about `max_width`, and replaces bidirectional controls and the characters
/// that XML forbids. All user-supplied text must pass through this function.
pub fn sanitize_text(text: &str, max_width: f64) -> String {
    let mut output = String::new();
    for character in text.chars() {
        if estimate_width(&output) > max_width {
            output.pop();
            return output + "…";
        }
        let is_unprintable = character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            || matches!(character, '\u{fffe}' | '\u{ffff}');
        output.push(if is_unprintable {
            '\u{fffd}'
        } else {
            character
        });
    }
    output
}

pub(super) fn wrap_text(text: &str, max_width: f64) -> Vec<String> {
    let mut lines = Vec::<String>::new();
    for word in text.split(' ') {
        let added_width = estimate_width(" ") + estimate_width(word);
        match lines.last_mut() {
            Some(line) if estimate_width(line) + added_width <= max_width => {
                line.extend([" ", word])
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Formats `count` with thousands separators.
pub fn format_count(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", format_count(count / 1000), count % 1000),
    }
}

/// Formats `value` with four significant digits.
pub fn format_number(value: f64) -> String {
    format_numbers(&[format!("{value:.3e}").parse().unwrap_or(value)]).concat()
}

/// Formats all values in one notation: scientific if any is below 10⁻³ or at least 10⁵.
pub(super) fn format_numbers(values: &[f64]) -> Vec<String> {
    let is_decimal =
        (values.iter()).all(|value| *value == 0.0 || (1e-3..1e5).contains(&value.abs()));
    let count_decimals = |value: &f64| value.to_string().split('.').nth(1).map_or(0, str::len);
    let precision = values.iter().map(count_decimals).max().unwrap_or(0);
    // Only the ticks of a linear scale are padded to the same precision.
    let steps: Vec<_> = values.array_windows().map(|[a, b]| b - a).collect();
    let is_linear = steps.iter().all(|step| *step < 1.01 * steps[0]);
    let format = |&value: &f64| match value {
        0.0 => "0".to_owned(),
        _ if is_decimal && is_linear => format!("{value:.precision$}"),
        _ if is_decimal => value.to_string(),
        _ => format_scientific(value),
    };
    (values.iter().map(|value| format(value).replace('-', "−"))).collect()
}

fn format_scientific(value: f64) -> String {
    let text = format!("{value:e}");
    let Some((mantissa, exponent)) = text.split_once('e') else {
        return text;
    };
    let to_superscript = |character: char| {
        (character.to_digit(10))
            .and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize))
            .unwrap_or('⁻')
    };
    let exponent: String = exponent.chars().map(to_superscript).collect();
    match mantissa {
        "1" | "-1" => format!("{mantissa}0{exponent}"),
        _ => format!("{mantissa}×10{exponent}"),
    }
}
