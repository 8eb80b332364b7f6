//! `GET /models/{ref}/plots/{plot}.svg`.

use std::collections::HashSet;

use serde_json::json;

use crate::harness::*;

#[test]
fn serves_every_plot_after_restart() {
    let (app, csv) = (TestApp::start_default(), simulate_csv(60, 3, 1));
    app.train_model("name=auto", &csv);
    app.train_model("name=ridge&preset=full-ridge", &csv);
    app.post_training(
        "name=steps&preset=linear",
        &csv,
        &json!({"solver": {"method": "adagrad"}}),
    )
    .assert_json(201);
    let app = app.restart_server();
    for (model, plot, label) in [
        ("auto", "fit", "pidgey"),
        ("auto", "residuals", "height"),
        ("auto", "candidates", "quintic"),
        ("ridge", "lambda", "λ"),
        ("steps", "descent", "loss"),
    ] {
        let response = app.send_get(&format!("/models/{model}/plots/{plot}.svg"));
        assert_eq!(
            (response.status, response.get_header("content-type")),
            (200, "image/svg+xml"),
            "{}",
            response.text
        );
        assert!(
            extract_svg_text(&response.text)
                .to_lowercase()
                .contains(label),
            "{plot} lacks {label}"
        );
    }
}

#[test]
fn reports_distinct_cause_for_each_unavailable_plot() {
    let app = TestApp::start_default();
    app.train_model("name=m&preset=linear", TRAINING_CSV);
    let details = [
        "m/plots/candidates.svg",
        "m/plots/lambda.svg",
        "m/plots/descent.svg",
        "m/plots/pie.svg",
        "game/plots/fit.svg",
    ]
    .map(|path| {
        let problem = app
            .send_get(&format!("/models/{path}"))
            .assert_problem(404, "plot_not_found");
        as_str(&problem["detail"]).to_owned()
    });
    assert!(details[3].contains("fit.svg"), "{}", details[3]);
    assert_eq!(HashSet::from(details).len(), 5);
}

#[test]
fn escapes_user_text_in_svg() {
    let app = TestApp::start_default();
    app.train_model(
        "name=m&preset=species",
        TRAINING_CSV.replace("Weedle", "<script/>&"),
    );
    assert!(extract_svg_text(&app.send_get("/models/m/plots/fit.svg").text).contains("<script/>&"));
}

fn extract_svg_text(svg: &str) -> String {
    let document = roxmltree::Document::parse(svg).unwrap();
    document
        .descendants()
        .filter(|node| node.is_text())
        .filter_map(|node| node.text())
        .collect()
}
