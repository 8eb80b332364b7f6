//! Gradient descent and Adagrad.

use serde_json::json;

use crate::harness::*;

#[test]
fn converges_to_exact_solution_with_default_settings() {
    let app = TestApp::start_default();
    for query in ["preset=linear", "preset=species&lambda=0.5"] {
        let exact = app.train_model(query, TRAINING_CSV);
        assert!(exact.get("descent").is_none());
        for method in ["gradient_descent", "adagrad"] {
            let model = app
                .post_training(query, TRAINING_CSV, &json!({"solver": {"method": method}}))
                .assert_json(201);
            assert_eq!(model["descent"]["converged"], true, "{query} {method}");
            for it in as_array(&exact["coefficients"]) {
                assert_near(
                    get_coefficient(&model, it["group"].as_str(), as_str(&it["term"])),
                    as_f64(&it["value"]),
                    1e-5,
                );
            }
        }
    }
}

#[test]
fn reports_unconverged_descent_with_its_own_errors() {
    let app = TestApp::start_default();
    let solver = json!({
        "method": "gradient_descent", "learning_rate": 1e-12, "iterations": 5000,
        "start": {"intercept": -120, "cp": -4},
    });
    let model = app
        .post_training(
            "preset=linear&standardize=false&name=m",
            TRAINING_CSV,
            &json!({"solver": solver}),
        )
        .assert_json(201);
    assert_fields(
        &model["descent"],
        &json!({"iterations": 5000, "converged": false}),
    );
    assert_detail_contains(get_warning(&model, "not_converged"), &["`exact`"]);
    assert_near(get_coefficient(&model, None, "intercept"), -120.0, 0.1);
    let mae = as_f64(&app.evaluate_model("m", TRAINING_CSV)["errors"]["mae"]);
    assert!(mae > 1000.0);
    assert_near(&model["errors"]["train"]["mae"], mae, 1e-6);

    let trace = as_array(&model["descent"]["trace"]);
    assert!((50..1000).contains(&trace.len()), "{}", trace.len());
    assert_eq!(trace.last().unwrap()["iteration"], 5000);
    assert!(trace.is_sorted_by(|a, b| as_f64(&a["loss"]) >= as_f64(&b["loss"])));
}

#[test]
fn rejects_divergent_learning_rate_and_suggests_stable_one() {
    let app = TestApp::start_default();
    let train_with_rate = |rate: f64| {
        let spec = json!({"solver": {"method": "gradient_descent", "learning_rate": rate}});
        app.post_training("preset=linear", TRAINING_CSV, &spec)
    };
    let problem = train_with_rate(5.0).assert_problem(422, "diverged");
    assert_eq!(app.count_stored_models(), 0);
    let tokens = as_str(&problem["detail"]).split(' ');
    let rates: Vec<f64> = tokens
        .filter_map(|word| word.trim_end_matches(['.', ',']).parse().ok())
        .collect();
    assert_eq!(rates[0], 5.0);
    assert_eq!(
        train_with_rate(rates[1]).assert_json(201)["descent"]["converged"],
        true
    );
}
