//! A default model that corrects the formula.

use serde_json::{Value, json};

use crate::harness::*;

const PIDGEY_LOG: &str = "species,cp,cp_new\nPidgey,200,470\nPidgey,300,700\nPidgey,400,940\n";

#[test]
fn gives_same_number_and_model_on_every_route() {
    for preset in ["auto", "proportional"] {
        let app = TestApp::start_default();
        let model = app.train_model(&format!("activate=true&preset={preset}"), PIDGEY_LOG);
        let pidgey = json!({"species": "Pidgey", "cp": 300});
        let prediction = app.post_prediction("", &pidgey).assert_json(200);
        assert_near(&prediction["predicted_cp"], 703.0, 15.0);
        assert!(as_f64(&prediction["coverage"]) < 1.0);
        let expected = json!({"model": model["id"], "predicted_cp": prediction["predicted_cp"]});
        assert_fields(&prediction, &expected);

        let plan = json!({"box": [pidgey], "candy": {"pidgey": 12}});
        let plan = app.send_post("/plan", plan).assert_json(200);
        assert_fields(&plan["families"][0]["steps"][0], &expected);

        let tensors = json!({
            "inputs": [
                {"name": "species", "datatype": "BYTES", "shape": [1], "data": ["Pidgey"]},
                {"name": "cp", "datatype": "INT64", "shape": [1], "data": [300]},
            ],
            "outputs": [{"name": "model"}, {"name": "predicted_cp"}],
        });
        let response = app
            .send_post("/v2/models/default/infer", tensors)
            .assert_json(200);
        assert_eq!(
            collect_field(as_array(&response["outputs"]), "data"),
            json!([[model["id"]], [prediction["predicted_cp"]]])
        );

        for (species, cp) in [("Eevee", 500), ("Pidgey", 300)] {
            let request = json!({"species": species, "cp": cp});
            let prediction = app
                .post_prediction("leagues=great", request)
                .assert_json(200);
            assert!(prediction["evolutions"][0]["leagues"]["great"].is_object());
            assert_eq!(prediction["model"] == "game", model["base"].is_null());
        }
    }
}

#[test]
fn corrects_later_stage_of_chain() {
    let app = TestApp::start_default();
    let rows = "species,cp,cp_new\nPidgeotto,400,940\nPidgeotto,600,1400\nPidgeotto,800,1880\n";
    app.train_model("activate=true", rows);
    let predict = |target| {
        let request = json!({"species": "Pidgey", "cp": 388, "evolves_to": target});
        app.post_prediction("", request).assert_json(200)
    };
    let pidgeot = predict("Pidgeot");
    assert_near(&pidgeot["predicted_cp"], 1620.0, 50.0);
    assert_eq!(pidgeot["source"], "regression");
    assert!(as_f64(&pidgeot["coverage"]) < 1.0);
    assert_fields(
        &predict("Pidgeotto"),
        &json!({"low": 682, "high": 737, "coverage": 1.0, "source": "formula"}),
    );
}

#[test]
fn warns_of_impossible_cp_of_corrected_step() {
    let app = TestApp::start_default();
    app.train_model("activate=true&preset=calibrated", PIDGEY_LOG);
    let predictions = app.predict_rows("", "species,cp\nPidgey,1000\nZubat,3000\n");
    assert_near(&predictions[0]["predicted_cp"], 2350.0, 100.0);
    get_warning(&predictions[0], "impossible_cp");
    assert_eq!(predictions[1]["error"]["code"], "impossible_clues");
}

#[test]
fn rejects_invalid_imported_corrections() {
    let app = TestApp::start_default();
    app.train_model("name=mine&preset=calibrated", PIDGEY_LOG);
    let document = app.send_get("/models/mine/export").assert_json(200);
    let correction = &document["predictor"]["corrections"][0];
    let edit_scaling = |key: &str, value: f64| {
        let mut correction = correction.clone();
        correction["scaling"][key] = value.into();
        json!([correction])
    };
    let invalid_lists: [Value; _] = [
        edit_scaling("coverage", 1.0),
        edit_scaling("low", 0.0),
        edit_scaling("factor", 500.0),
        edit_scaling("high", 1e300),
        json!([correction, correction]),
    ];
    for corrections in invalid_lists {
        let mut document = document.clone();
        document["predictor"]["corrections"] = corrections;
        let problem = app
            .send_post("/models/import", document)
            .assert_problem(422, "invalid_model");
        assert_eq!(problem["field"], "predictor.corrections");
    }
}
