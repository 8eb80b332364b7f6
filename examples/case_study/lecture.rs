//! The lecture's steps. Each prints a table, and fails if the service rejects a request.

use anyhow::Context;
use serde_json::json;

use crate::client::{Client, get_number};
use crate::dataset::LectureDataset;

/// A preset, and the lecture's training and test errors for it.
const POLYNOMIALS: [(&str, [f64; 2]); 5] = [
    ("linear", [31.9, 35.0]),
    ("quadratic", [15.4, 18.4]),
    ("cubic", [15.3, 18.1]),
    ("quartic", [14.9, 28.8]),
    ("quintic", [12.8, 232.1]),
];
const BY_SPECIES: [f64; 2] = [3.8, 14.3];
/// The slide's λ, which is squared in the loss, and its training and test errors.
const PENALTIES: [(f64, [f64; 2]); 7] = [
    (0.0, [1.9, 102.3]),
    (1.0, [2.3, 68.7]),
    (10.0, [3.5, 25.7]),
    (100.0, [4.1, 11.1]),
    (1000.0, [5.6, 12.8]),
    (10_000.0, [6.3, 18.7]),
    (100_000.0, [8.5, 26.8]),
];

/// Returns the number of metrics that do not round to the lecture's.
pub fn compare_fits(client: &Client, rows: &LectureDataset) -> anyhow::Result<usize> {
    let polynomials = POLYNOMIALS.map(|(preset, errors)| {
        (
            preset.to_owned(),
            &rows.train_10,
            json!({"preset": preset}),
            errors,
        )
    });
    let by_species = (
        "species".to_owned(),
        &rows.train_60,
        json!({"preset": "species"}),
        BY_SPECIES,
    );
    let penalised = PENALTIES.map(|(slide_lambda, errors)| {
        let spec = json!({"preset": "lecture-ridge", "lambda": slide_lambda * slide_lambda});
        (
            format!("full, slide's λ {slide_lambda}"),
            &rows.train_60,
            spec,
            errors,
        )
    });
    println!("The lecture's \"average error\", √(Σe²)/n, and the mean absolute error (MAE)");
    println!("{:24}{:>18}{:>18}{:>21}", "", "training", "test", "MAE");
    println!(
        "{:24}  lecture    evocp  lecture    evocp  validation     test",
        "model"
    );
    let mut mismatch_count = 0;
    for (name, data, spec, lecture) in polynomials.into_iter().chain([by_species]).chain(penalised)
    {
        let model = client.post_json(
            "/train",
            &json!({"data": data, "test": rows.test, "spec": spec}),
        )?;
        print!("{name:24}");
        for (kind, expected) in ["train", "test"].into_iter().zip(lecture) {
            let actual = get_number(&model, &format!("/errors/{kind}/lecture_error"))?;
            mismatch_count += usize::from((actual - expected).abs() > 0.05);
            print!("{expected:9.1}{actual:9.2}");
        }
        println!(
            "{:12.1}{:9.1}",
            get_number(&model, "/errors/validation/mae")?,
            get_number(&model, "/errors/test/mae")?
        );
    }
    Ok(mismatch_count)
}

pub fn print_descents(client: &Client, rows: &LectureDataset) -> anyhow::Result<()> {
    println!("\n100,000 steps from b = -120, w = -4");
    let descents = [
        ("gradient_descent", 1e-7),
        ("gradient_descent", 1e-6),
        ("gradient_descent", 1e-5),
        ("adagrad", 1.0),
    ];
    let solvers = descents.map(|(method, rate)| {
        let start = json!({"intercept": -120, "cp": -4});
        let solver =
            json!({"method": method, "learning_rate": rate, "iterations": 100_000, "start": start});
        (method, format!("{rate:e}"), solver)
    });
    for (method, rate, solver) in
        solvers
            .into_iter()
            .chain([("exact", String::new(), json!({"method": "exact"}))])
    {
        let body = json!({"data": rows.train_10, "spec": {"preset": "linear", "standardize": false, "solver": solver}});
        print!("{method:18}{rate:6}");
        match client.post_json(&format!("/train?name={method}"), &body) {
            Ok(model) => println!(
                "b = {:.4}  w = {:.6}",
                get_number(&model, "/coefficients/0/value")?,
                get_number(&model, "/coefficients/1/value")?
            ),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}

/// Selects models by cross-validation. Each model is named after its preset.
pub fn print_selections(client: &Client, rows: &LectureDataset) -> anyhow::Result<()> {
    println!("\nModels selected by cross-validation, without the test rows");
    for (preset, data, test) in [
        ("degrees", &rows.train_10, Some(&rows.test)),
        ("lecture-ridge", &rows.train_60, Some(&rows.test)),
        ("species", &rows.all, None),
        ("auto", &rows.all, None),
    ] {
        let model = client.post_json(
            &format!("/train?preset={preset}&name={preset}"),
            &json!({"data": data, "test": test}),
        )?;
        println!(
            "{preset:14}on {} rows: {}, lambda {}, validation MAE {:.2}",
            data.len(),
            model["preset"]
                .as_str()
                .context("the model has no preset")?,
            get_number(&model, "/spec/lambda")?,
            get_number(&model, "/errors/validation/mae")?,
        );
    }
    Ok(())
}
