//! Coverage of prediction intervals.

use serde_json::json;

use crate::harness::*;

#[test]
fn covers_ninety_percent_in_every_cp_quartile() {
    let app = TestApp::start_default();
    let mut test_rows = parse_csv(&simulate_csv(10_000, 20, 2));
    test_rows.sort_by_key(|row| as_f64(&row["cp"]) as u32);
    for preset in ["proportional", "species"] {
        app.train_model(
            &format!("preset={preset}&name=m"),
            simulate_csv(2000, 20, 1),
        );
        let coverage = |rows| as_f64(&app.evaluate_model("m", json!({"data": rows}))["coverage"]);
        let quartile_coverages: Vec<_> = test_rows.chunks(2500).map(coverage).collect();
        println!("{preset}: coverage by quartile {quartile_coverages:?}");
        assert!(
            quartile_coverages
                .iter()
                .all(|coverage| (0.84..=0.97).contains(coverage))
        );
        assert_near(
            &json!(quartile_coverages.iter().sum::<f64>() / 4.0),
            0.9,
            0.03,
        );
    }
}

#[test]
fn lowers_coverage_and_warns_with_few_rows() {
    let app = TestApp::start_default();
    let model = app.train_model(
        "preset=linear&name=m",
        "cp,cp_new\n100,190\n200,385\n300,565\n400,770\n",
    );
    assert_detail_contains(get_warning(&model, "uncertain_range"), &["80"]);
    let prediction = app
        .post_prediction("model=m", json!({"cp": 250}))
        .assert_json(200);
    assert_eq!(prediction["coverage"], 0.8);
    get_warning(&prediction, "uncertain_range");
}

#[test]
fn reaches_nominal_coverage_on_sparse_data() {
    let app = TestApp::start_default();
    for (rows, species) in [(30, 25), (60, 40)] {
        let (mut nominal, mut observed) = (0.0, 0.0);
        for seed in 1..=12 {
            let all = parse_csv(&simulate_csv(rows + 500, species, seed));
            app.train_model("name=sparse", serde_json::json!(all[..rows]));
            nominal += as_f64(
                &app.post_prediction("model=sparse", &all[0])
                    .assert_json(200)["coverage"],
            ) / 12.0;
            observed +=
                as_f64(&app.evaluate_model("sparse", serde_json::json!(all[rows..]))["coverage"])
                    / 12.0;
        }
        println!("{rows} rows of {species} species: nominal {nominal:.3}, observed {observed:.3}");
        // The mean of twelve small data sets has a sampling error of a few percent.
        assert!(observed > nominal - 0.05);
    }
}
