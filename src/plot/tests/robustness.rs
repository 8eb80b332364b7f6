//! Any values and choose_value text give a well-formed plot of bounded size, which `ParsedPlot::parse` checks.

use crate::plot::{CandidateErrors, Plot, PlotError, PriorBin, PriorHistograms, Sample};
use crate::regression::{ScoredRow, TracePoint};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::fixtures::{Model, Table, build_species_spec, train_with_all_plots};
use super::parser::Mark;

const EXTREMES: [f64; 14] = [
    0.0,
    1.0,
    1.0 + f64::EPSILON,
    1.000_001,
    -7.0,
    1e15,
    1e300,
    -1e300,
    1e-300,
    5e-324,
    f64::MAX,
    f64::MIN,
    f64::INFINITY,
    f64::NAN,
];

fn train_small_model() -> Model {
    train_with_all_plots(&Table::simulate(12, 2)).unwrap()
}

#[test]
fn subsamples_rows_and_species() {
    let model = Model::train(&Table::simulate(20_000, 300), build_species_spec());
    assert!(serde_json::to_string(&model.sample).unwrap().len() < 50_000);
    for parsed in [Plot::Fit, Plot::Residuals].map(|plot| model.parse_plot(plot)) {
        assert_eq!(parsed.panels[0].list_values(Mark::is_markers).len(), 800);
        assert!(parsed.caption.contains("800 of the 20,000"));
        assert!(parsed.has_text("Species 1") && parsed.has_text("others"));
        assert_eq!(
            parsed
                .texts
                .iter()
                .filter(|text| text.starts_with("Species"))
                .count(),
            6
        );
    }
}

#[test]
fn subsamples_without_aliasing_periodic_series() {
    let row = |row| ScoredRow {
        row,
        group: 0,
        fold: 0,
        actual: 1.0,
        fitted: 1.0,
        held_out: None,
    };
    let (rows, names) = (
        (0..16_000).map(row).collect::<Vec<_>>(),
        ["a", "b", "c", "d"],
    );
    let sample = Sample::new(&rows, rows.len(), &[], &|row| names[row.row % 4]);
    let parsed = Model {
        sample,
        ..train_small_model()
    }
    .parse_plot(Plot::Residuals);
    assert!(names.iter().all(|name| parsed.has_text(name)));
}

#[test]
fn subsamples_candidates_and_keeps_selected_one() {
    let candidate = |n: u32| CandidateErrors {
        preset: format!("p{}", n / 1000),
        lambda: f64::from(n % 1000),
        weight_count: n as usize / 1000,
        train_mae: 1.0,
        validation_mae: Some(f64::from(n)),
        test_mae: None,
        is_selected: n == 40_777,
    };
    let model = Model {
        candidates: (0..50_000).map(candidate).collect(),
        ..train_small_model()
    };
    for (plot, max, name) in [(Plot::Candidates, 14, "p40"), (Plot::Lambda, 61, "λ = 777")] {
        let parsed = model.parse_plot(plot);
        assert!(
            parsed.panels[0]
                .marks
                .iter()
                .all(|mark| mark.points.len() <= max)
        );
        assert!(parsed.has_text(&format!("chosen: {name}")));
    }
}

#[test]
fn escapes_user_text() {
    let long = "ポッポ".repeat(10_000);
    let cases = [
        ("<script>&\"']]>", "<script>&\"']]>"),
        (
            "a\0\u{1b}\u{ffff}\u{202e}\nb",
            "a\u{fffd}\u{fffd}\u{fffd}\u{fffd}\u{fffd}b",
        ),
        (&long, "ポッポポッポポッポポ…"),
    ];
    for (text, expected) in cases {
        let mut table = Table::default();
        for cp in [1.0, 2.0, 4.0] {
            table.push_row(text, [cp; 5]);
        }
        let mut model = train_with_all_plots(&table).unwrap();
        model.target = text.to_owned();
        model.candidates[3].preset = text.to_owned();
        model
            .descent
            .as_mut()
            .unwrap()
            .surface
            .as_mut()
            .unwrap()
            .terms[0] = text.to_owned();
        let parsed_plots = model.parse_all_plots();
        assert_eq!(parsed_plots.len(), 5);
        assert!(
            parsed_plots
                .iter()
                .all(|p| p.texts.iter().any(|text| text.contains(expected)))
        );
    }
}

#[test]
fn keeps_points_of_degenerate_tables_in_viewport() {
    for scale in [0.0, 1.0, 1e-300, 1e-30, 1e30, 1e140] {
        for values in [
            &[1.0][..],
            &[1.0, 1.0, 1.0],
            &[1.0, 2.0, 4.0],
            &[1e9, 1e9 + 1.0, 1e9 + 3.0],
        ] {
            let mut table = Table::default();
            for (row, value) in (1..).zip(values) {
                table.push_row(
                    "",
                    [f64::from(row), 1e300, scale, value * scale, value * scale],
                );
            }
            let parsed_plots = Model::train(&table, build_species_spec()).parse_all_plots();
            let panels: Vec<_> = parsed_plots
                .iter()
                .flat_map(|parsed| &parsed.panels)
                .collect();
            assert_eq!(panels.len(), 6);
            for panel in panels {
                let markers = panel.marks.iter().find(|mark| mark.is_markers()).unwrap();
                assert_eq!(markers.points.len(), values.len());
                assert!(
                    markers
                        .points
                        .as_flattened()
                        .iter()
                        .all(|coordinate| (1.0..350.0).contains(coordinate))
                );
            }
        }
    }
}

#[test]
fn draws_extreme_numbers() {
    let (mut rng, mut model) = (ChaCha8Rng::seed_from_u64(1), train_small_model());
    for _ in 0..150 {
        let values: Vec<_> = EXTREMES.sample(&mut rng, 3).copied().collect();
        let mut choose_value = || *values.choose(&mut rng).unwrap();
        let rows = [0, 1, 2].map(|row| ScoredRow {
            row,
            group: 0,
            fold: 0,
            actual: choose_value(),
            fitted: choose_value(),
            held_out: None,
        });
        model.sample = Sample::new(
            &rows,
            3,
            &[("cp", &[choose_value(), choose_value()])],
            &|_| "",
        );
        for candidate in &mut model.candidates {
            (candidate.lambda, candidate.train_mae, candidate.test_mae) =
                (choose_value(), choose_value(), Some(choose_value()));
        }
        let descent = model.descent.as_mut().unwrap();
        let step = |iteration| TracePoint {
            iteration,
            loss: choose_value(),
            weights: Some([choose_value(), choose_value()]),
        };
        descent.trace = [0, 1, u64::MAX].map(step).into();
        let surface = descent.surface.as_mut().unwrap();
        (surface.linear, surface.quadratic) = (
            [choose_value(), choose_value()],
            [
                [choose_value(), choose_value()],
                [choose_value(), choose_value()],
            ],
        );
        let [levels, iv_sums] = [0, 3].map(|count| {
            let build_bin = |_| PriorBin {
                value: choose_value(),
                initial: choose_value(),
                learned: choose_value(),
            };
            (0..count).map(build_bin).collect()
        });
        model.prior = Some(PriorHistograms { levels, iv_sums });
        assert_eq!(model.parse_all_plots().len(), 6);
    }
}

#[test]
fn draws_or_rejects_corrupt_sample() {
    let (mut rng, mut model) = (ChaCha8Rng::seed_from_u64(2), train_small_model());
    let stored = serde_json::to_value(&model.sample).unwrap();
    for _ in 0..60 {
        let mut corrupt = stored.clone();
        for list in corrupt
            .as_object_mut()
            .unwrap()
            .values_mut()
            .filter_map(Value::as_array_mut)
        {
            match rng.random_range(0..5) {
                0 => list.truncate(rng.random_range(0..3)),
                1 if list[0].is_number() => list[0] = json!(u32::MAX),
                2 => *list = list.iter().cycle().take(20).cloned().collect(),
                _ => {}
            }
        }
        model.sample = serde_json::from_value(corrupt).unwrap();
        assert!(model.parse_all_plots().len() >= 3);
    }
    model.sample = Sample::default();
    assert_eq!(model.render_plot(Plot::Fit), Err(PlotError::NoSample));
}
