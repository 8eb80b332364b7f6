//! Hung-yi Lee's case study, on OpenIntro's 75 evolutions.

use serde_json::json;

use crate::harness::*;

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn reproduces_metrics_of_thirteen_lecture_fits() {
    let (app, fits) = (
        TestApp::start_default(),
        read_reference_array("lecture/expected.json"),
    );
    assert_eq!(fits.len(), 13);
    let assert_agrees =
        |actual, expected| assert_near(&actual, expected, 1e-5 * f64::abs(expected));
    for fit in fits {
        let [data, test] =
            ["data", "test"].map(|part| read_reference(&format!("lecture/{}", as_str(&fit[part]))));
        let model = app
            .post_multipart(
                "/train",
                &[
                    ("data", &data),
                    ("test", &test),
                    ("spec", &fit["spec"].to_string()),
                ],
            )
            .assert_json(201);
        for rows in ["train", "test"] {
            let errors = &model["errors"][rows];
            for metric in ["mae", "rmse", "lecture_error"] {
                assert_agrees(errors[metric].clone(), as_f64(&fit["errors"][rows][metric]));
            }
            assert_near(
                &errors["lecture_error"],
                as_f64(&fit["lecture"][rows]),
                0.05,
            );
        }
        assert_eq!(
            as_array(&model["coefficients"]).len(),
            as_array(&fit["coefficients"]).len()
        );
        for it in as_array(&fit["coefficients"]) {
            assert_agrees(
                get_coefficient(&model, it["group"].as_str(), as_str(&it["term"])).clone(),
                as_f64(&it["value"]),
            );
        }
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_leave_one_out_errors_of_refits() {
    let (app, csv) = (
        TestApp::start_default(),
        read_reference("lecture/pokemon.csv"),
    );
    for (query, error) in [
        ("preset=species", 11.19),
        ("preset=cubic", 52.66),
        ("preset=proportional", 10.69),
    ] {
        let model = app.train_model(query, &csv);
        assert_near(&model["errors"]["validation"]["mae"], error, 0.005);
        // The file has no `evolves_to` column for its Eevee rows.
        let expected = Vec::from_iter((query != "preset=cubic").then_some("unknown_branch"));
        assert_eq!(
            collect_field(as_array(&model["warnings"]), "code"),
            json!(expected)
        );
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn returns_same_prediction_after_sigkill() {
    let (app, pidgey) = (
        TestApp::start_default(),
        json!({"species": "Pidgey", "cp": 384}),
    );
    app.train_model(
        "preset=species&activate=true",
        read_reference("lecture/pokemon.csv"),
    );
    let prediction = app.post_prediction("", &pidgey).assert_json(200);
    // Least squares on the Pidgey rows is 2.628 + 1.8677 × CP. The row with this CP has `cp_new` 694.
    assert_eq!(prediction["predicted_cp"], 720);
    assert_eq!(
        app.restart_server()
            .post_prediction("", &pidgey)
            .assert_json(200),
        prediction
    );
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn reproduces_lecture_gradient_descents() {
    let (app, csv) = (
        TestApp::start_default(),
        read_reference("lecture/train10.csv"),
    );
    let train_with_solver = |method: &str, rate: f64| {
        let solver = json!({"method": method, "learning_rate": rate, "iterations": 100_000, "start": {"intercept": -120, "cp": -4}});
        app.post_training(
            "preset=linear&standardize=false",
            &csv,
            &json!({"solver": solver}),
        )
    };
    for (method, rate, intercept, slope) in [
        ("gradient_descent", 1e-7, -123.692, 2.4834),
        ("gradient_descent", 1e-6, -149.229, 2.5568),
        ("adagrad", 1.0, -188.3668, 2.669_264),
    ] {
        let model = train_with_solver(method, rate).assert_json(201);
        assert_near(get_coefficient(&model, None, "intercept"), intercept, 5e-4);
        assert_near(get_coefficient(&model, None, "cp"), slope, 5e-5);
    }
    train_with_solver("gradient_descent", 1e-5).assert_problem(422, "diverged");
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn predicts_lecture_rows_with_2016_formula() {
    let mut rows = parse_csv(&read_reference("lecture/pokemon.csv"));
    for row in rows.iter_mut().filter(|row| row["species"] == "Eevee") {
        // One row's note names the wrong branch, so infer it from the new attack's type.
        row["evolves_to"] = json!(match as_str(&row["attack_weak_type_new"]) {
            "Water" => "vaporeon",
            "Electric" => "jolteon",
            _ => "flareon",
        });
    }
    let evaluation = TestApp::start_default().evaluate_model("game-2016", json!({"data": rows}));
    assert_fields(
        &evaluation,
        &json!({"rows": {"used": 74, "skipped": 0, "refused": 1}, "coverage": 1.0}),
    );
    assert!(as_f64(&evaluation["errors"]["mae"]) <= 2.5);
}
