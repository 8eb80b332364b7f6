//! Synthetic rows with the headers of Poke Genie and Calcy IV exports.

use serde_json::json;

use crate::harness::*;

const POKE_GENIE: &str = "\
Index,Name,Form,Pokemon Number,Gender,CP,HP,Atk IV,Def IV,Sta IV,IV Avg,Level Min,Level Max,Weight,Height,Lucky,Shadow/Purified,Dust,Name (G),Form (G)
1,Pidgey,Normal,16,♂,388,80,15,15,15,100,20.0,20.0,2.31kg,0.34m,1,0,0,Pidgeot,
2,Meowth,Galarian,52,♀,591,,15,15,15,100,20.0,20.0,7.5kg,0.4m,0,1,9000,Perrserker,
3,Pidgey,,16,♀,388,,,,,86.7,20.0,22.0,,,0,0,200,,
4,Combee,,415,♂,200,,,,,50,1.0,40.0,,,0,0,2500,,
5,Venusaur,Mega,3,♂,3000,,,,,50,30.0,30.0,,,0,0,5000,,
6,Tyrogue,,236,♂,246,,15,3,3,46.7,20.0,20.0,,,1,0,1250,,
";

const CALCY_2026: &str = "\
Ancestor?,Nr,Name,Gender,Nickname,Level,possibleLevels,CP,HP,Dust cost,ØIV%,ØATT IV,ØDEF IV,ØHP IV,Unique?,Lucky?,Form,ShadowForm,Height (cm),Weight (g)
0,16,Pidgey,♂,Birdie,20.0,20.0,388,80,1250,100,15.0,15.0,15.0,1,1,311,1,34,2310
0,52,Meowth Alolan Shadow,♀, - ,20.0,20.0,455,-,3000,100,15.0,15.0,15.0,1,0,64,2,?,?
0,16,Pidgey,♀,-,20.0,\"20.0,22.0\",388,?,9000,80,14.5,12.0,9.5,0,0,311,7,-,-
";

const CALCY_2020: &str = "\
Nr;Name;Nickname;Gender;Level;possibleLevels;CP;HP;Dust cost;ØATT IV;ØDEF IV;ØHP IV;Unique?;Form;Lucky;ShadowForm
16;Pidgey;;♂;20,0;20,0;388;80;2500;15,0;15,0;15,0;1;311;0;1
52;Meowth Alolan;;♀;20,0;20,0;455;-;2500;15,0;15,0;15,0;1;64;0;3
16;Pidgey;;♀;20,0;20,0 22,0;388;-;2500;14,5;12,0;9,5;0;311;0;1
";

/// Checks the third row of an export: a Pidgey with unknown IVs at level 20 to 22.
fn assert_uses_level_range(app: &TestApp, prediction: &serde_json::Value) {
    let request = json!({"species": "Pidgey", "cp": 388, "level_min": 20, "level_max": 22});
    let expected = app.post_prediction("", request).assert_json(200);
    assert!(
        as_f64(&expected["low"]) < as_f64(&expected["high"]) && as_f64(&expected["high"]) < 737.0
    );
    assert_eq!(prediction["evolutions"], expected["evolutions"]);
}

#[test]
fn reads_poke_genie_form_gender_ivs_and_levels_but_not_dust() {
    let app = TestApp::start_default();
    let predictions = app.predict_rows("", POKE_GENIE);
    assert_fields(
        &predictions[0],
        &json!({"low": 682, "high": 682, "warnings": []}),
    );
    assert_fields(
        &predictions[1],
        &json!({"evolves_to": "perrserker", "low": 1363, "high": 1363}),
    );
    assert_uses_level_range(&app, &predictions[2]);
    let errors = collect_field(&predictions[3..], "error");
    assert_eq!(
        collect_field(as_array(&errors), "code"),
        json!(["final_form", "final_form", "impossible_clues"])
    );
}

#[test]
fn reads_calcy_average_ivs_only_if_unique() {
    let app = TestApp::start_default();
    for export in [CALCY_2026, CALCY_2020] {
        let predictions = app.predict_rows("", export);
        assert_fields(
            &predictions[0],
            &json!({"low": 682, "high": 682, "warnings": []}),
        );
        assert_fields(
            &predictions[1],
            &json!({"species": "meowth-alola", "low": 1012, "high": 1012}),
        );
        assert_uses_level_range(&app, &predictions[2]);
    }
}

#[test]
fn trains_and_evaluates_on_export_with_target_column() {
    let app = TestApp::start_default();
    let lines = CALCY_2026.lines().zip(["CP after", "682", "1012", "694"]);
    let csv: String = lines
        .map(|(line, outcome)| format!("{line},{outcome}\n"))
        .collect();
    let model = app.train_model("preset=proportional&name=m", &csv);
    assert_eq!(
        collect_field(as_array(&model["coefficients"]), "group"),
        json!(["meowth-alola", "pidgey"])
    );
    for model in ["m", "game"] {
        assert_eq!(
            app.evaluate_model(model, &csv)["rows"],
            json!({"used": 3, "skipped": 0, "refused": 0})
        );
    }
}
