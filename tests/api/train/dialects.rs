//! The CSV dialect must not affect models, metrics or predictions.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reqwest::Method;
use serde_json::json;

use crate::harness::*;

const HEADERS: [[&str; 3]; 4] = [
    ["species", "Pokémon", " NAME "],
    ["cp", "CP before", "Combat Power"],
    ["weight", "Weight (kg)", "WEIGHT"],
    ["cp_new", "CP New", "Evolved CP"],
];
const NAMES: [[&str; 4]; 2] = [
    ["Pidgey", "PIDGEY", "Taubsi", "波波"],
    ["Bulbasaur", "bulbasaur", "Bisasam", "フシギダネ"],
];

/// Yields synthetic rows: the species' names, `cp`, `weight` in units of 10 g, and `cp_new`.
fn generate_rows() -> impl Iterator<Item = ([&'static str; 4], usize, usize, usize)> {
    (0..14).map(|index| {
        let cp = 90 + index * 131;
        (
            NAMES[index % 2],
            cp,
            131 + index * 57 % 200,
            cp * (19 - index % 2 * 3) / 10 + index % 5,
        )
    })
}

fn format_plain_csv() -> String {
    let rows = generate_rows().map(|(names, cp, weight, cp_new)| {
        format!("{},{cp},{},{cp_new}\n", names[0], weight as f64 / 100.0)
    });
    format!("species,cp,weight,cp_new\n{}", rows.collect::<String>())
}

fn format_random_dialect(rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut order = [0, 1, 2, 3];
    order.shuffle(rng);
    let (separator_index, encoding) = (rng.random_range(0..4), rng.random_range(0..3));
    let (decimal, thousands) = [(".", ""), (".", ","), (",", ""), (",", ".")][separator_index];
    let mut choose = |options: &[&'static str]| *options.choose(rng).unwrap();
    let (delimiter, line_end) = (choose(&[",", ";", "\t"]), choose(&["\n", "\r\n", "\r"]));
    let unit = choose(&["", "kg", " kg"]);
    let line = |cells: [&str; 4]| {
        let cell = |index: usize| match cells[index].contains(delimiter) {
            true => format!("\"{}\"", cells[index]),
            false => cells[index].to_owned(),
        };
        order.map(cell).join(delimiter)
    };
    let format_integer = |number: usize| match number {
        0..1000 => number.to_string(),
        _ => format!("{}{thousands}{:03}", number / 1000, number % 1000),
    };
    let mut lines = match choose(&["", "My evolutions", "sep="]) {
        "" => Vec::new(),
        "sep=" => vec![format!("sep={delimiter}")],
        title => vec![title.to_owned()],
    };
    lines.push(line(HEADERS.map(|spellings| choose(&spellings))));
    for (names, cp, weight, cp_new) in generate_rows() {
        let weight = format!("{}{decimal}{:02}{unit}", weight / 100, weight % 100);
        lines.push(line([
            choose(&names),
            &format_integer(cp),
            &weight,
            &format_integer(cp_new),
        ]));
        match choose(&["row", "row", "blank", "cleared"]) {
            "blank" => lines.push(String::new()),
            "cleared" => lines.push(line([""; 4])),
            _ => {}
        }
    }
    let text = lines.join(line_end);
    match encoding {
        0 => text.into(),
        1 => format!("\u{feff}{text}").into(),
        _ => format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect(),
    }
}

#[test]
fn trains_evaluates_and_predicts_identically_in_every_dialect() {
    let preset =
        "[presets.mine]\ngroup_by = ['species']\nper_group = { cp = 1 }\nshared = { weight = 1 }";
    let app = TestEnvironment::new().with_config(preset).start_server();
    let model = app.train_model("preset=mine&name=clean", format_plain_csv());
    let expected = json!({"coefficients": model["coefficients"], "errors": model["errors"], "rows": model["rows"]});
    let metrics = app.evaluate_model("clean", format_plain_csv())["errors"].clone();
    let predictions = json!(app.predict_rows("model=clean", &format_plain_csv()));
    for seed in 0..60 {
        let file = format_random_dialect(&mut ChaCha8Rng::seed_from_u64(seed));
        println!("seed {seed}: {:?}", String::from_utf8_lossy(&file));
        let send = |path| {
            app.build_authorized_request(Method::POST, path)
                .header("accept", "application/json")
                .body(file.clone())
                .send_request()
        };
        assert_fields(&send("/train?preset=mine").assert_json(201), &expected);
        assert_eq!(
            send("/models/clean/evaluate").assert_json(200)["errors"],
            metrics
        );
        assert_eq!(send("/predict?model=clean").assert_json(200), predictions);
    }
}
