//! Accessors and assertions for JSON values. Each panics on a value of the wrong type.

use serde_json::Value;

/// Returns one object for each row, from header to cell text.
pub fn parse_csv(csv: &str) -> Vec<Value> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let headers = reader.headers().unwrap().clone();
    let object = |row: csv::StringRecord| headers.iter().zip(&row).collect();
    reader.records().map(Result::unwrap).map(object).collect()
}

/// Returns `base` with the entries of `overrides`.
pub fn merge_objects(mut base: Value, overrides: &Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(overrides.as_object().unwrap().clone());
    base
}

/// Asserts that `object` has every entry of `expected`. Other keys are ignored.
#[track_caller]
pub fn assert_fields(object: &Value, expected: &Value) {
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(object.get(key), Some(value), "`{key}` of {object}");
    }
}

#[track_caller]
pub fn as_array(list: &Value) -> &[Value] {
    list.as_array()
        .unwrap_or_else(|| panic!("expected an array: {list}"))
}

#[track_caller]
pub fn as_str(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("expected a string: {value}"))
}

/// Accepts a number, or a string that contains one.
#[track_caller]
pub fn as_f64(value: &Value) -> f64 {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
    number.unwrap_or_else(|| panic!("expected a number: {value}"))
}

/// Returns an array of the value of `key` in each element.
#[track_caller]
pub fn collect_field(list: &[Value], key: &str) -> Value {
    list.iter().map(|item| item[key].clone()).collect()
}

#[track_caller]
pub fn assert_near(value: &Value, expected: f64, tolerance: f64) {
    assert!(
        (as_f64(value) - expected).abs() <= tolerance,
        "{value} is not {expected} ± {tolerance}"
    );
}

/// Asserts that the `detail` of a problem or warning contains each of `values` as a whole token.
/// Use it for numbers and names only: the wording is covered by the snapshot in `messages.rs`.
#[track_caller]
pub fn assert_detail_contains(message: &Value, values: &[&str]) {
    let detail = as_str(&message["detail"]);
    let is_token_character = |c: char| c.is_alphanumeric() || c == '_';
    for value in values {
        let is_present = detail.match_indices(value).any(|(start, _)| {
            !detail[..start].ends_with(is_token_character)
                && !detail[start + value.len()..].starts_with(is_token_character)
        });
        assert!(is_present, "{value:?} is not in {message}");
    }
}

#[track_caller]
pub fn filter_warnings<'a>(prediction: &'a Value, code: &str) -> Vec<&'a Value> {
    as_array(&prediction["warnings"])
        .iter()
        .filter(|warning| warning["code"] == code)
        .collect()
}

/// Returns the warning with `code`, and asserts that there is exactly one.
#[track_caller]
pub fn get_warning<'a>(prediction: &'a Value, code: &str) -> &'a Value {
    let found = filter_warnings(prediction, code);
    assert_eq!(found.len(), 1, "`{code}` in {}", prediction["warnings"]);
    found[0]
}

#[track_caller]
pub fn get_coefficient<'a>(model: &'a Value, group: Option<&str>, term: &str) -> &'a Value {
    let is_requested = |it: &&Value| it["group"].as_str() == group && it["term"] == term;
    let coefficient = as_array(&model["coefficients"]).iter().find(is_requested);
    &coefficient.unwrap_or_else(|| panic!("no {group:?} {term} in {}", model["coefficients"]))["value"]
}
