//! Each plot draws the expected values at the expected coordinates.

use crate::plot::{Plot, PlotError, PriorBin, PriorHistograms};
use approx::assert_abs_diff_eq;
use serde_json::json;

use super::fixtures::{
    Model, Table, build_spec, build_species_spec, list_degree_specs, train_with_all_plots,
};
use super::parser::Mark;

/// Returns rows of 2·cp and of 3·cp + 10, ± 4, with no height and one weight missing.
fn build_two_line_table() -> Table {
    let mut table = Table::default();
    for (cp, error) in [(10.0, 4.0), (20.0, -4.0), (30.0, -4.0), (40.0, 4.0)] {
        let weight = if cp == 10.0 { f64::NAN } else { cp };
        table.push_row("Ant", [cp, cp / 2.0, f64::NAN, 1.0, 2.0 * cp + error]);
        table.push_row(
            "Bee",
            [cp, cp / 2.0, f64::NAN, weight, 3.0 * cp + 10.0 + error],
        );
    }
    table
}

#[test]
fn draws_points_and_curve_of_series_in_one_color() {
    let parsed = Model::train(&build_two_line_table(), build_species_spec()).parse_plot(Plot::Fit);
    assert!(
        ["Ant", "Bee", "cp", "cp_new"]
            .iter()
            .all(|text| parsed.has_text(text))
    );
    let panel = &parsed.panels[0];
    for (color, slope, intercept) in [("#0072b2", 2.0, 0.0), ("#d55e00", 3.0, 10.0)] {
        let points = panel.list_values(|mark| mark.is_markers() && mark.fill == color);
        let curve = panel.list_values(|mark| mark.is_line() && mark.stroke == color);
        assert!(points.len() == 4 && curve.len() > 1);
        for (marks, distance) in [(points, 4.0), (curve, 0.0)] {
            for [x, y] in marks {
                assert_abs_diff_eq!((y - slope * x - intercept).abs(), distance, epsilon = 0.2);
            }
        }
    }
}

#[test]
fn draws_curve_through_rows_with_correlated_inputs() {
    let mut table = Table::default();
    for (cp, offset) in [(10.0, 1.0), (20.0, -1.0), (30.0, -1.0), (40.0, 1.0)] {
        table.push_row("Ant", [cp, cp + offset, 0.0, 0.0, 2.0 * cp + offset]);
    }
    let parsed = Model::train(&table, build_spec(json!({"shared": {"cp": 1, "hp": 1}})))
        .parse_plot(Plot::Fit);
    assert!(parsed.caption.contains("straight-line trend with cp"));
    let curve = parsed.panels[0].list_values(Mark::is_line);
    let [x, y] = curve[curve.len() / 4];
    assert_abs_diff_eq!(y, 2.0 * x, epsilon = 0.2);
}

#[test]
fn draws_residual_panel_for_each_nonempty_column() {
    let parsed =
        Model::train(&build_two_line_table(), build_species_spec()).parse_plot(Plot::Residuals);
    assert!(parsed.has_text("weight") && !parsed.has_text("height"));
    let points: Vec<_> = parsed
        .panels
        .iter()
        .map(|p| p.list_values(Mark::is_markers))
        .collect();
    assert_eq!(
        points.iter().map(Vec::len).collect::<Vec<_>>(),
        [8, 8, 8, 7]
    );
    for [cp, residual] in &points[1] {
        let expected = if (15.0..35.0).contains(cp) { -4.0 } else { 4.0 };
        assert_abs_diff_eq!(*residual, expected, epsilon = 0.05);
    }
}

#[test]
fn sorts_candidates_by_weight_count_at_best_lambda() {
    let mut presets = list_degree_specs();
    presets.reverse();
    presets[0].1 = build_spec(json!({"shared": {"cp": 5}, "lambda": [1e9, 0.01]}));
    let model = Model::train_best(&Table::simulate(40, 1), None, &presets).unwrap();
    let parsed = model.parse_plot(Plot::Candidates);
    assert!(
        parsed.has_text("quintic (6)") && parsed.has_text("validation") && !parsed.has_text("test")
    );

    let panel = &parsed.panels[0];
    let [highlight, training] = [0, 1].map(|mark| &panel.marks[mark].points);
    let expected: Vec<_> = model.candidates[1..].iter().rev().collect();
    assert_eq!(training.len(), expected.len());
    for (&[x, y], candidate) in training.iter().zip(expected) {
        assert_abs_diff_eq!(panel.to_value(1, y), candidate.train_mae, epsilon = 0.02);
        assert_eq!(
            (highlight[0][0]..highlight[1][0]).contains(&x),
            candidate.is_selected
        );
    }
}

#[test]
fn draws_lambda_on_log_axis_with_zero_first() {
    let sweep = build_spec(json!({"shared": {"cp": 1}, "lambda": [100, 0, 0.01, 1]}));
    let parsed = Model::train(&Table::simulate(40, 1), sweep).parse_plot(Plot::Lambda);
    let training = &parsed.panels[0].marks[1].points;
    let [zero, small, one, large] = [0, 1, 2, 3].map(|index| training[index][0]);
    assert!(0.0 < zero && zero < small);
    assert_abs_diff_eq!(one - small, large - one, epsilon = 0.2);
    assert!(parsed.has_text("0") && parsed.has_text("λ (log scale)"));
}

#[test]
fn draws_contours_at_constant_loss_around_exact_minimum() {
    let mut table = Table::default();
    let rows = [(0.0, 4.0), (1.0, 4.0), (2.0, 6.0), (3.0, 10.0)];
    for (x, y) in rows {
        table.push_row("", [x, 0.0, 0.0, 0.0, y]);
    }
    let solver = json!({"method": "gradient_descent", "iterations": 2});
    let model = Model::train(
        &table,
        build_spec(json!({"shared": {"cp": 1}, "solver": solver})),
    );
    let parsed = model.parse_plot(Plot::Descent);
    assert!(parsed.caption.contains("above the minimum"));

    let panel = &parsed.panels[1];
    let minimum = panel.list_values(|mark| mark.stroke == "#1a1a1a");
    assert_abs_diff_eq!(minimum[0][..], [3.0, 2.0][..], epsilon = 0.01);
    let contours = panel.list_values(|mark| mark.is_line() && mark.stroke == "#0072b2");
    assert!(contours.len() > 100);
    for [b, w] in contours {
        let loss: f64 = rows.iter().map(|(x, y)| (y - b - w * x).powi(2)).sum();
        let decades = (loss - 4.0).log10();
        assert_abs_diff_eq!(decades, decades.round(), epsilon = 0.1);
    }
}

#[test]
fn returns_error_for_unsupported_plot() {
    let table = build_two_line_table();
    let model = Model::train(&table, build_spec(json!({"group_by": ["species"]})));
    let errors = Plot::ALL.map(|plot| model.render_plot(plot).err());
    let expected = [
        Some(PlotError::NoNumericInput),
        None,
        Some(PlotError::SinglePreset),
        Some(PlotError::SingleLambda),
        Some(PlotError::NoDescent),
        Some(PlotError::NoPrior),
    ];
    assert_eq!(errors, expected);
    assert_eq!(
        train_with_all_plots(&table)
            .unwrap()
            .parse_all_plots()
            .len(),
        5
    );
}

#[test]
fn parses_plot_names() {
    for plot in Plot::ALL {
        assert_eq!(plot.to_string().parse(), Ok(plot));
    }
    assert!("pie".parse::<Plot>().is_err());
}

#[test]
fn connects_fitted_values_without_regression_model() {
    let model = Model {
        fit: None,
        ..Model::train(&build_two_line_table(), build_species_spec())
    };
    let panel = &model.parse_plot(Plot::Fit).panels[0];
    let curve = panel.list_values(|mark| mark.is_line() && mark.stroke == "#d55e00");
    let expected = [[10.0, 40.0], [20.0, 70.0], [30.0, 100.0], [40.0, 130.0]];
    assert_abs_diff_eq!(curve.as_flattened(), expected.as_flattened(), epsilon = 0.2);
}

#[test]
fn draws_prior_with_half_levels_merged() {
    let build_bin = |(value, initial, learned)| PriorBin {
        value,
        initial,
        learned,
    };
    let prior = PriorHistograms {
        levels: [(1.0, 0.4, 0.1), (1.5, 0.1, 0.2), (2.0, 0.5, 0.7)]
            .map(build_bin)
            .into(),
        iv_sums: [(44.0, 0.5, 0.2), (45.0, 0.5, 0.8)].map(build_bin).into(),
    };
    let model = Model {
        prior: Some(prior),
        ..Model::train(&build_two_line_table(), build_species_spec())
    };
    let parsed = model.parse_plot(Plot::Prior);
    for (index, color, x, [first, second]) in [
        (0, "#0072b2", 0.5, [30.0, 70.0]),
        (0, "#555555", 0.5, [50.0, 50.0]),
        (1, "#0072b2", 43.5, [20.0, 80.0]),
    ] {
        let outline =
            parsed.panels[index].list_values(|mark| mark.is_line() && mark.stroke == color);
        let expected = [
            [x, first],
            [x + 1.0, first],
            [x + 1.0, second],
            [x + 2.0, second],
        ];
        assert_abs_diff_eq!(
            outline[1..5].as_flattened(),
            expected.as_flattened(),
            epsilon = 0.2
        );
    }
}
