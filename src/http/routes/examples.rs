//! The OpenAPI document's example bodies. The evolutions are simulated with the game's formula.

use serde_json::{Value, json};

const EVOLUTIONS: [(&str, u32, u32); 4] = [
    ("Pidgey", 388, 682),
    ("Pidgey", 194, 341),
    ("Pidgey", 291, 512),
    ("Pidgey", 486, 853),
];

pub(super) fn build_csv_evolutions() -> Value {
    let lines = EVOLUTIONS.map(|(species, cp, cp_new)| format!("{species},{cp},{cp_new}\n"));
    format!("species,cp,cp_new\n{}", lines.concat()).into()
}

pub(super) fn build_json_evolutions() -> Value {
    json!({"data": EVOLUTIONS.map(|(species, cp, cp_new)| json!({"species": species, "cp": cp, "cp_new": cp_new}))})
}

pub(super) fn build_json_training() -> Value {
    let mut training = build_json_evolutions();
    training["spec"] = json!({"group_by": ["species"], "per_group": {"cp": 1}});
    training
}
