//! The CSV line that an observation is stored as.

use csv::{ReaderBuilder, StringRecord};
use serde_json::{Map, Value};

use crate::dataset::is_spreadsheet_formula;
use crate::service::input::KnownField;

/// Stored lines depend on this order, so only append to it. A line omits its last empty cells.
pub const HEADER: &str = "id,observed_at,reporter,species,cp,cp_new,evolves_to,form,gender,hp,\
    stardust,level,attack_iv,defense_iv,stamina_iv,stars,lucky,shadow,purified,purify,traded,\
    best_buddy,height,weight,level_min,level_max,shadow_purified,shadow_form,unique,\
    possible_levels,average_attack_iv,average_defense_iv,average_stamina_iv,ancestor";
/// The columns from `observed_at` to `cp_new`.
const REQUIRED_COLUMNS: i64 = 0b11_1110;

pub fn iter_columns() -> impl Iterator<Item = &'static str> {
    HEADER.split(',')
}

/// Renames `id` and the columns that are not in `column_mask`, so that no time or memory is spent
/// on them.
pub fn build_training_header(column_mask: i64) -> String {
    let column_mask = (column_mask | REQUIRED_COLUMNS) & !1;
    let names = (iter_columns().enumerate()).map(|(index, name)| match column_mask >> index & 1 {
        0 => format!("unused_{index}"),
        _ => name.to_owned(),
    });
    Vec::from_iter(names).join(",") + "\n"
}

pub fn format_line(cells: &[String]) -> String {
    let quote_cell = |cell: &String| match cell.contains([',', '"', ';']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    };
    let line = Vec::from_iter(cells.iter().map(quote_cell)).join(",");
    line.trim_end_matches(',').to_owned()
}

/// Returns text as it is stored: trimmed, and without the `'` that an export adds to a formula.
pub fn normalize_text(text: &str) -> &str {
    let text = text.trim();
    let formula = text.strip_prefix('\'');
    formula
        .filter(|it| is_spreadsheet_formula(it))
        .unwrap_or(text)
}

/// Returns each line with all of its cells, none of which a spreadsheet evaluates.
pub fn to_exported_csv(lines: &str) -> String {
    let format_record = |record: StringRecord| {
        let cells = record
            .iter()
            .map(|cell| match is_spreadsheet_formula(cell) {
                true => format!("'{cell}"),
                false => cell.to_owned(),
            });
        let padding = ",".repeat(iter_columns().skip(record.len()).count());
        format_line(&Vec::from_iter(cells)) + &padding + "\n"
    };
    parse_lines(lines).map(format_record).collect()
}

/// Returns each line as an object without its empty cells.
pub fn to_json_objects(lines: &str) -> Vec<Map<String, Value>> {
    let to_member = |(name, cell): (&str, &str)| {
        let is_text = (name.parse()).is_ok_and(|it: KnownField| !it.get_kind().is_numeric());
        let value = match cell.parse() {
            Ok(number) if !is_text => Value::Number(number),
            _ => cell.into(),
        };
        (!cell.is_empty()).then(|| (name.to_owned(), value))
    };
    let to_object =
        |record: StringRecord| iter_columns().zip(&record).filter_map(to_member).collect();
    parse_lines(lines).map(to_object).collect()
}

fn parse_lines(lines: &str) -> impl Iterator<Item = StringRecord> {
    let mut builder = ReaderBuilder::new();
    let reader = builder
        .has_headers(false)
        .flexible(true)
        .from_reader(lines.as_bytes());
    // Reading a string with any number of cells cannot fail.
    reader.into_records().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn has_column_for_every_input() {
        let fields = KnownField::ALL.iter().map(|field| field.as_str());
        let missing = fields.filter(|&name| iter_columns().all(|column| column != name));
        assert_eq!(Vec::from_iter(missing), ["model"]);
    }
}
