//! The values that each request field accepts, and that none is dropped silently.

use evocp::service::input::KnownField;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::*;

#[test]
fn reads_ratings_and_flags_as_players_write_them() {
    let app = TestApp::start_default();
    for (header, plain_value, spellings) in [
        (
            "Stars",
            "3",
            &[
                "3*",
                "★★★",
                "⭐\u{fe0f}⭐\u{fe0f}⭐\u{fe0f}",
                "3 stars",
                "★★★☆",
                "3.0",
            ][..],
        ),
        ("Lucky", "1", &["Lucky", "✔\u{fe0f}", "WAHR"]),
        ("Purified", "1", &["Purified"]),
        ("Shadow/Purified", "2", &["Purified"]),
        ("Best Buddy", "1", &["Best Buddy"]),
    ] {
        let rows: String = [plain_value, ""]
            .iter()
            .chain(spellings)
            .map(|cell| format!("Pidgey,388,{cell}\n"))
            .collect();
        let predictions = app.predict_rows("", &format!("species,cp,{header}\n{rows}"));
        assert!(predictions[0]["evolutions"].is_array());
        for prediction in &predictions[2..] {
            assert_eq!(
                prediction["evolutions"], predictions[0]["evolutions"],
                "{header}: {prediction}"
            );
        }
    }
    let rows = app.predict_rows(
        "",
        "species,cp,stardust,Shadow\nPidgey,388,3000,Shadow\nPidgey,388,2250,Purified\n",
    );
    assert_eq!(collect_field(&rows, "candy"), json!([12, 10]));
}

#[test]
fn applies_traded_and_best_buddy() {
    let app = TestApp::start_default();
    let request = json!({"species": "Boldore", "cp": 800, "traded": true});
    assert_eq!(
        app.post_prediction("", request).assert_json(200)["candy"],
        0
    );
    let request =
        json!({"species": "Machop", "cp": 767, "hp": 114, "stardust": 2500, "best_buddy": true});
    assert_eq!(
        app.post_prediction("", request).assert_json(200)["predicted_cp"],
        1218
    );
}

#[test]
fn reads_calcy_purified_code_and_rejects_earlier_scans() {
    let app = TestApp::start_default();
    let rows = app.predict_rows("", "Ancestor?,Name,CP,possibleLevels,Unique?,ShadowForm\n0,Abra,872,25.0,0,4\n1,Abra,872,25.0,0,1\n");
    assert_eq!(rows[0]["candy"], 22);
    assert_eq!(rows[1]["error"]["params"]["reason"], "earlier_scan");
}

#[test]
fn ignores_lucky_column_of_calcy_2020() {
    let export = "Name,Level,possibleLevels,CP,HP,Dust cost,max IV%,Unique?,Lucky,ShadowForm
Magikarp,24.0,24.0,181,64,3500,91.1,0,1,1
Swablu,20.0,20.0,376,77,2500,28.9,0,1,1\n";
    let app = TestApp::start_default();
    let rows = app.predict_rows("", export);
    assert_eq!(
        [collect_field(&rows, "low"), collect_field(&rows, "high")],
        [json!([2285, 997]), json!([2300, 1000])]
    );
    assert_eq!(get_warning(&rows[0], "ignored_field")["field"], "lucky");
    assert_eq!(
        app.predict_rows("", &export.replace("Lucky", "Lucky?"))[0]["low"],
        2299
    );
}

/// Returns a value of `field` that contradicts [`build_known_pokemon`] or changes its result, and
/// the other keys that it needs. `None` is for a field that does not affect CP.
fn build_changing_input(field: KnownField) -> Option<(Value, Value)> {
    use KnownField as Field;
    let value = match field {
        Field::Height | Field::Weight | Field::Id | Field::ObservedAt | Field::Reporter => {
            return None;
        }
        Field::AverageAttackIv | Field::AverageDefenseIv | Field::AverageStaminaIv => {
            return Some((json!(16), json!({"unique": 1})));
        }
        Field::Unique => return Some((json!(1), json!({"average_attack_iv": 16}))),
        Field::Species => json!("Machop"),
        Field::Form => json!("Galarian"),
        Field::Gender => return Some((json!("male"), json!({"species": "Combee", "cp": 200}))),
        Field::EvolvesTo => json!("Raichu"),
        Field::Cp | Field::Hp | Field::Stardust => json!(9000),
        Field::Level | Field::LevelMin | Field::PossibleLevels => json!(49),
        Field::LevelMax => json!(2),
        Field::AttackIv | Field::DefenseIv | Field::StaminaIv => json!(16),
        Field::Stars => json!(5),
        Field::Shadow | Field::ShadowPurified => return Some((json!(1), json!({"traded": true}))),
        Field::ShadowForm => return Some((json!(2), json!({"traded": true}))),
        Field::BestBuddy => return Some((json!(true), json!({"level": 20}))),
        Field::Lucky | Field::Purified | Field::Purify | Field::Traded | Field::Ancestor => {
            json!(true)
        }
        Field::Model => json!("game-2016"),
    };
    Some((value, json!({})))
}

/// Returns a level 20 Kadabra with a random subset of its true inputs.
fn build_known_pokemon(rng: &mut ChaCha8Rng) -> Value {
    let mut request = json!({"level": 20, "level_min": 19, "level_max": 21, "possible_levels": "19.5,20.0", "hp": 80, "stardust": 2500, "stars": 4});
    request
        .as_object_mut()
        .unwrap()
        .retain(|_, _| rng.random_bool(0.3));
    merge_objects(request, &json!({"species": "Kadabra", "cp": 1176}))
}

#[test]
fn uses_rejects_or_names_every_input() {
    let (app, mut rng) = (TestApp::start_default(), ChaCha8Rng::seed_from_u64(12));
    let predict_as = |format: usize, request: &Value| match format {
        0 => serde_json::from_str(&app.post_prediction("", request).text).unwrap(),
        1 => app.post_prediction("", json!([request])).assert_json(200)[0].take(),
        _ => {
            let entries = request.as_object().unwrap();
            let headers = Vec::from_iter(entries.keys().map(String::as_str)).join(";");
            let cells = Vec::from_iter(entries.values().map(Value::to_string)).join(";");
            app.predict_rows("", &format!("{headers}\n{cells}\n"))
                .remove(0)
        }
    };
    for &field in KnownField::ALL {
        let Some((value, context)) = build_changing_input(field) else {
            continue;
        };
        for format in [0, 1, 2, 0, 1, 2] {
            let known = if context.get("species").is_some() {
                json!({})
            } else {
                build_known_pokemon(&mut rng)
            };
            let request = merge_objects(known, &context);
            let baseline = predict_as(format, &request);
            assert!(
                baseline["predicted_cp"].is_number(),
                "{request}: {baseline}"
            );
            // The key is the field's name, another spelling of it, or a typo.
            let name = field.as_str();
            let keys = [
                name.to_owned(),
                name.replace('_', " ").to_uppercase(),
                format!("{name}x"),
            ];
            let value = [&value, &value, &json!("what")]
                .choose(&mut rng)
                .copied()
                .unwrap()
                .clone();
            let request = merge_objects(request, &json!({keys.choose(&mut rng).unwrap(): value}));
            assert_ne!(predict_as(format, &request), baseline, "{request}");
        }
    }
}

#[test]
fn warns_of_query_parameter_in_body() {
    let app = TestApp::start_default();
    for (key, value) in [
        ("target_level", json!(40)),
        ("leagues", json!(["great"])),
        ("include", json!("matches")),
        ("fields", json!("cp")),
        ("sort", json!("rank")),
    ] {
        let request = json!({"species": "Pidgey", "cp": 388, key: value});
        for prediction in [
            &app.post_prediction("", &request).assert_json(200),
            &app.post_prediction("", json!([request])).assert_json(200)[0],
            &app.predict_rows("", &format!("species,cp,{key}\nPidgey,388,1\n"))[0],
        ] {
            let expected = json!({"reason": "query_parameter", "key": key});
            assert_eq!(get_warning(prediction, "ignored_field")["params"], expected);
        }
    }
}

#[test]
fn warns_of_false_flag_that_species_name_sets() {
    let app = TestApp::start_default();
    for (species, field) in [("Shadow Pidgey", "shadow"), ("Purified Pidgey", "purified")] {
        for value in [json!(false), json!(true), Value::Null] {
            let request = json!({"species": species, "cp": 388, field: value});
            let prediction = app.post_prediction("", request).assert_json(200);
            let warnings = filter_warnings(&prediction, "ignored_field");
            let fields = Vec::from_iter(warnings.iter().map(|warning| as_str(&warning["field"])));
            assert_eq!(fields, Vec::from_iter((value == false).then_some(field)));
        }
    }
}

#[test]
fn reads_lucky_key_of_each_calcy_row_in_json_batch() {
    let app = TestApp::start_default();
    let [old, new] = ["Lucky", "Lucky?"].map(
        |key| json!({"Name": "Magikarp", "CP": 181, "HP": 64, "possibleLevels": "24.0", key: 1}),
    );
    for (rows, lows) in [([&old, &new], [2285, 2299]), ([&new, &old], [2299, 2285])] {
        let predictions = app.post_prediction("", json!(rows)).assert_json(200);
        assert_eq!([&predictions[0]["low"], &predictions[1]["low"]], lows);
    }
}
