//! `evolves_to=strongest`, and the Evolve button's expected value for a fit.

use serde_json::json;

use crate::harness::*;

#[test]
fn selects_strongest_stage_by_field_or_query() {
    let app = TestApp::start_default();
    let by_name = json!({"species": "Fennekin", "cp": 500, "evolves_to": "Delphox"});
    let expected = app.post_prediction("", by_name).assert_json(200);
    assert_eq!(expected["family"], "fennekin");
    let by_field = json!({"species": "Fennekin", "cp": 500, "evolves_to": "strongest"});
    assert_eq!(app.post_prediction("", by_field).assert_json(200), expected);

    let rows = app.predict_rows(
        "evolves_to=strongest",
        "species,cp,evolves_to\nFennekin,500,\nFennekin,500,Braixen\n",
    );
    assert_eq!(
        collect_field(&rows, "evolves_to"),
        json!(["delphox", "braixen"])
    );
}

#[test]
fn counts_random_branches_as_one_choice() {
    let app = TestApp::start_default();
    let wurmple = app
        .post_prediction(
            "evolves_to=strongest",
            json!({"species": "Wurmple", "cp": 300}),
        )
        .assert_json(200);
    let final_stages = as_array(&wurmple["evolutions"])
        .iter()
        .filter(|evolution| evolution["stage"] == 2);
    let mean = final_stages
        .map(|evolution| as_f64(&evolution["predicted_cp"]) * as_f64(&evolution["chance"]))
        .sum();
    assert_eq!(wurmple["evolves_to"], json!(null));
    assert_near(&wurmple["predicted_cp"], mean, 0.51);
}

#[test]
fn applies_choice_rules_to_fit() {
    let app = TestApp::start_default();
    let factors = [
        ("Vaporeon", 4),
        ("Jolteon", 2),
        ("Flareon", 3),
        ("Espeon", 5),
        ("Umbreon", 1),
    ];
    let rows = factors.map(|(branch, factor)| {
        [100, 200, 300]
            .map(|cp| format!("Eevee,{branch},{cp},{}\n", cp * factor))
            .concat()
    });
    app.train_model(
        "preset=species&name=m&outliers=keep",
        format!("species,evolves_to,cp,cp_new\n{}", rows.concat()),
    );
    let eevee = json!({"species": "Eevee", "cp": 150});
    let button = app.post_prediction("model=m", &eevee).assert_json(200);
    assert_fields(
        &button,
        &json!({"evolves_to": null, "predicted_cp": 450, "low": 150, "high": 750}),
    );
    let strongest = app
        .post_prediction("model=m&evolves_to=strongest", &eevee)
        .assert_json(200);
    assert_fields(
        &strongest,
        &json!({"evolves_to": "espeon", "predicted_cp": 750}),
    );
    get_warning(&strongest, "unknown_branch");
}
