//! Species names, as scanner apps and players write them.

use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

fn assert_ignores_qualifier(response: &Value, field: &str, qualifier: &str) {
    let warning = get_warning(response, "ignored_field");
    assert_eq!(warning["field"], field);
    assert_fields(
        &warning["params"],
        &json!({"reason": "unknown_qualifier", "value": qualifier}),
    );
}

#[test]
fn ignores_unknown_qualifier_with_warning() {
    let app = TestApp::start_default();
    let csv = "species,form,cp,level,attack_iv,defense_iv,stamina_iv\n\
        깝질무 동쪽바다,,518,18,3,14,12\n\
        カラナクシ（ひがしのうみ）,,518,18,3,14,12\n\
        Party Hat Shellos,,518,18,3,14,12\n\
        Schalellos,Östliches Meer,518,18,3,14,12\n";
    let expected = [
        ("species", "동쪽바다"),
        ("species", "ひがしのうみ"),
        ("species", "Party Hat"),
        ("form", "Östliches Meer"),
    ];
    let predictions = app.predict_rows("", csv);
    assert_eq!(predictions.len(), expected.len());
    for (prediction, (field, qualifier)) in predictions.iter().zip(expected) {
        assert_fields(
            prediction,
            &json!({"species": "shellos", "low": 1107, "high": 1107}),
        );
        assert_ignores_qualifier(prediction, field, qualifier);
    }
}

#[test]
fn covers_all_forms_if_qualifier_is_unknown() {
    let app = TestApp::start_default();
    let predict = |species: &str| {
        app.post_prediction("", json!({"species": species, "cp": 450}))
            .assert_json(200)
    };
    let prediction = predict("Meowth Galra");
    assert_ignores_qualifier(&prediction, "species", "Galra");
    assert_eq!(
        collect_field(as_array(&prediction["evolutions"]), "species"),
        json!(["persian", "persian-alola", "perrserker"])
    );
    for form in ["meowth", "meowth-alola", "meowth-galar"].map(predict) {
        assert!(as_f64(&prediction["low"]) <= as_f64(&form["low"]));
        assert!(as_f64(&prediction["high"]) >= as_f64(&form["high"]));
    }
    assert_eq!(
        predict("Alolan Meowth Party Hat")["evolves_to"],
        "persian-alola"
    );
}

#[test]
fn rejects_misspelt_or_contradictory_name() {
    let app = TestApp::start_default();
    for name in [
        "Alolan Meowht",
        "Pidgy Party Hat",
        "Porygon-Zz",
        "Pidgey Rattata",
        "Shadow Purified Zubat",
    ] {
        app.post_prediction("", json!({"species": name, "cp": 400}))
            .assert_problem(422, "unknown_species");
    }
}

#[test]
fn quotes_cell_that_has_unknown_form() {
    let app = TestApp::start_default();
    for (species, form, field, value) in [
        ("Meowth", "Hisui", "form", "Hisui"),
        ("Hisuian Meowth", "Shadow", "species", "Hisuian Meowth"),
    ] {
        let response =
            app.post_prediction("", json!({"species": species, "form": form, "cp": 400}));
        let problem = response.assert_problem(422, "unknown_form");
        assert_eq!(problem["field"], field);
        assert_eq!(problem["params"]["value"], value);
    }
}

#[test]
fn warns_of_unknown_qualifier_in_training_row() {
    let csv = "species,cp,cp_new\nPidgey,200,365\nPidgey Party Hat,300,547\nPidgey,388,700\n";
    let model = TestApp::start_default().train_model("", csv);
    assert_ignores_qualifier(&model, "species", "Party Hat");
    assert_eq!(get_warning(&model, "ignored_field")["line"], 3);
}

#[test]
fn trains_on_event_evolution_without_warning() {
    let csv = "species,cp,evolves_to,cp_new\nkoffing,322,Galarian Weezing,621\n\
        koffing,500,Galarian Weezing,964\nkoffing,700,Galarian Weezing,1350\n";
    let app = TestApp::start_default();
    for query in ["", "preset=proportional"] {
        let model = app.train_model(query, csv);
        let codes = collect_field(as_array(&model["warnings"]), "code");
        assert!(
            !as_array(&codes).contains(&json!("impossible_evolution")),
            "{codes}"
        );
    }
}

#[test]
fn resolves_form_names_of_scanner_apps() {
    let app = TestApp::start_default();
    for (species, form, expected) in [
        ("Minior", "Core", "minior"),
        ("Zacian", "Sword", "zacian-crowned-sword"),
        ("Zamazenta", "Shield", "zamazenta-crowned-shield"),
        ("Charizard", "Mega X", "charizard-mega-x"),
        ("Mega Charizard Y", "", "charizard-mega-y"),
        ("Venusaur", "Mega", "venusaur-mega"),
        ("Primal Kyogre", "", "kyogre-primal"),
        ("Ho-Oh Apex Shadow", "", "ho-oh"),
        ("Lugia Apex Shadow", "", "lugia"),
        ("Gourgeist XXL", "", "gourgeist-super"),
    ] {
        // Unlike a prediction, this route rejects an unknown qualifier.
        let view = app
            .send_get(&format!("/species/{species} {form}"))
            .assert_json(200);
        assert_eq!(view["id"], expected);
        let response =
            app.post_prediction("", json!({"species": species, "form": form, "cp": 1500}));
        assert_eq!(
            response.assert_problem(422, "final_form")["params"]["species"],
            expected
        );
    }
}

#[test]
fn resolves_calcy_pumpkaboo_sizes() {
    let csv = "species,cp,level,attack_iv,defense_iv,stamina_iv\nPumpkaboo XS,638,20,10,10,10\n\
        Pumpkaboo M,638,,,,\nPumpkaboo XL,638,,,,\nPumpkaboo XXL,638,,,,\n";
    let predictions = TestApp::start_default().predict_rows("", csv);
    assert_eq!(predictions[0]["predicted_cp"], 1220);
    assert_eq!(
        collect_field(&predictions, "evolves_to"),
        json!([
            "gourgeist",
            "gourgeist-average",
            "gourgeist-large",
            "gourgeist-super"
        ])
    );
    assert_eq!(
        collect_field(&predictions, "warnings"),
        json!([[], [], [], []])
    );
}

#[test]
fn lists_costs_of_type_null_and_hisuian_sliggoo() {
    let csv = "species,cp\nType: Null,1000\nHisuian Sliggoo,1000\n";
    let predictions = TestApp::start_default().predict_rows("", csv);
    assert_fields(
        &predictions[0]["evolutions"][0],
        &json!({"species": "silvally", "candy": 50,
            "requirements": [{"type": "quest", "value": "earn_hearts", "count": 20}]}),
    );
    assert_fields(
        &predictions[1]["evolutions"][0],
        &json!({"species": "goodra-hisui", "candy": 100,
            "requirements": [{"type": "lure", "value": "rainy", "count": null}]}),
    );
}

#[test]
fn displays_family_of_hitmonlee_as_tyrogue() {
    let request = json!({"box": [{"species": "Tyrogue", "cp": 246}], "candy": {"Hitmontop": 25}});
    let plan = TestApp::start_default()
        .build_anonymous_request(Method::POST, "/plan")
        .json(&request)
        .send_request()
        .assert_json(200);
    assert_fields(
        &plan["families"][0],
        &json!({"family": "hitmonlee", "name": "Tyrogue"}),
    );
}
