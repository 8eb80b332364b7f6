use std::collections::BTreeMap;

use crate::regression::design::MAX_LEAVE_ONE_OUT_ROWS;
use approx::assert_relative_eq;
use proptest::prelude::*;

use super::dense::DenseFit;
use super::fixtures::{TestCase, build_linear_spec, build_seeded_config, generate_cases};

#[track_caller]
fn assert_close(actual: f64, dense: f64) {
    assert_relative_eq!(actual, dense, epsilon = 1e-6, max_relative = 1e-6);
}

/// Checks weights, predictions and errors against dense refits, and returns the rows of each fold.
fn assert_matches_dense_fit(case: &TestCase) -> Vec<Vec<usize>> {
    let (summary, (train, validation)) = case.fit(|result| (result.train, result.validation));
    let all: Vec<_> = (0..case.target.len()).collect();
    let dense = DenseFit::new(case, &all);
    assert_eq!(summary.coefficients.len(), dense.weights.len());
    for (actual, (term, weight)) in summary.coefficients.iter().zip(&dense.weights) {
        assert_eq!(
            (actual.group, &actual.term),
            (term.group.map(|g| g as usize), &term.format_name())
        );
        assert_close(actual.value, *weight);
    }

    let mut folds = BTreeMap::<usize, Vec<usize>>::new();
    for row in &summary.sample {
        folds.entry(row.fold).or_default().push(row.row);
    }
    let refit = |held_out: &Vec<usize>| {
        let rest: Vec<_> = all
            .iter()
            .copied()
            .filter(|row| !held_out.contains(row))
            .collect();
        DenseFit::new(case, &rest)
    };
    let refits: BTreeMap<_, _> = folds
        .iter()
        .map(|(fold, rows)| (fold, refit(rows)))
        .collect();
    let (mut residuals, mut held_out_residuals) = (Vec::new(), Vec::new());
    for row in &summary.sample {
        let inputs: Vec<_> = summary
            .model
            .get_inputs()
            .iter()
            .map(|n| case.get_column(n)[row.row])
            .collect();
        let fitted = dense.predict(row.row).unwrap();
        assert_close(
            summary
                .model
                .predict_interval(row.group, &inputs)
                .unwrap()
                .value,
            fitted,
        );
        residuals.push((fitted - case.target[row.row]).abs());
        let held_out = refits[&row.fold].predict(row.row);
        assert_eq!(row.held_out.is_some(), held_out.is_some());
        if let Some((actual, dense)) = row.held_out.zip(held_out) {
            assert_close(actual, dense);
            held_out_residuals.push((dense - case.target[row.row]).abs());
        }
    }
    assert_eq!(residuals.len(), all.len());
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    assert_close(train.mae, mean(&residuals));
    assert_close(validation.unwrap().mae, mean(&held_out_residuals));
    let squared = mean(
        &residuals
            .iter()
            .map(|residual| residual * residual)
            .collect::<Vec<_>>(),
    );
    assert_close(
        train.r2.unwrap(),
        1.0 - squared / ndarray::aview1(&case.target).var(0.0),
    );
    folds.into_values().collect()
}

proptest! {
    #![proptest_config(build_seeded_config(40))]

    #[test]
    fn leave_one_out_matches_dense_refit(case in generate_cases(10..16)) {
        prop_assert!(assert_matches_dense_fit(&case).iter().all(|fold| fold.len() == 1));
    }

    #[test]
    fn k_fold_matches_dense_refit(
        case in generate_cases(MAX_LEAVE_ONE_OUT_ROWS + 1..MAX_LEAVE_ONE_OUT_ROWS + 40)
    ) {
        let folds = assert_matches_dense_fit(&case);
        prop_assert_eq!(folds.len(), 5);
        prop_assert!(folds.iter().all(|fold| fold.len().abs_diff(case.target.len() / 5) <= 1));
    }
}

#[test]
fn distributes_periodic_rows_over_all_folds() {
    for fold in assert_matches_dense_fit(&TestCase::generate_random(
        build_linear_spec(),
        0.0,
        &[1500],
        1,
    )) {
        let multiple_count = fold.iter().filter(|row| *row % 5 == 0).count();
        assert!(
            (40..80).contains(&multiple_count),
            "{multiple_count} of {}",
            fold.len()
        );
    }
}

#[test]
fn solves_ill_conditioned_data_in_double_double() {
    let spec = crate::regression::Spec {
        shared: [("b".to_owned(), 1)].into(),
        ..build_linear_spec()
    };
    let mut case = TestCase::generate_random(spec, 0.0, &[400], 2);
    for row in 0..400 {
        let (a, b) = (case.columns[0][row], &mut case.columns[1][row]);
        *b = a + *b * 1e-7;
        case.target[row] = 3.0 * a - 2.0 * *b + 1.0;
    }
    let (summary, ()) = case.fit(|_| ());
    for (weight, expected) in summary.coefficients.iter().zip([1.0, 3.0, -2.0]) {
        assert_close(weight.value, expected);
    }
}
