use crate::regression::spec::{DescentSettings, Solver, Spec};
use approx::assert_relative_eq;

use super::fixtures::{TestCase, build_linear_spec};

fn with_solver(case: &TestCase, solver: Solver) -> TestCase {
    TestCase {
        spec: Spec {
            solver,
            ..case.spec.clone()
        },
        ..case.clone()
    }
}

#[test]
fn converges_to_exact_solution() {
    let variants = [
        (0.0, true, true),
        (2.0, true, true),
        (2.0, false, true),
        (0.5, true, false),
    ];
    for (lambda, standardize, intercept) in variants {
        let spec = Spec {
            shared: [("b".to_owned(), 1)].into(),
            standardize,
            intercept,
            ..build_linear_spec()
        };
        let case = TestCase::generate_random(spec, lambda, &[9, 6, 1], 3);
        let (exact, exact_error) = case.fit(|result| result.validation.unwrap().mae);
        for method in [Solver::GradientDescent, Solver::Adagrad] {
            let case = with_solver(&case, method(DescentSettings::default()));
            let (descended, error) = case.fit(|result| result.validation.unwrap().mae);
            assert!(descended.descent.unwrap().converged, "{:?}", case.spec);
            assert_relative_eq!(error, exact_error, max_relative = 1e-6);
            for (descended, exact) in descended.coefficients.iter().zip(&exact.coefficients) {
                assert_relative_eq!(descended.value, exact.value, epsilon = 1e-6);
            }
        }
    }
}

#[test]
fn matches_row_wise_gradient_descent() {
    let (rate, lambda) = (1e-3, 4.0);
    let case = TestCase::generate_random(
        Spec {
            standardize: false,
            ..build_linear_spec()
        },
        lambda,
        &[12],
        4,
    );
    let (mut b, mut w) = (0.5, -1.0);
    let start = [("intercept".to_owned(), b), ("a".to_owned(), w)].into();
    let residuals = |b: f64, w: f64| {
        let rows = case.columns[0].iter().zip(&case.target);
        rows.map(move |(x, y)| (x, y - b - w * x))
    };
    for _ in 0..50 {
        let gradient_b: f64 = residuals(b, w).map(|(_, residual)| -2.0 * residual).sum();
        let gradient_w = residuals(b, w)
            .map(|(x, residual)| -2.0 * residual * x)
            .sum::<f64>()
            + 2.0 * lambda * w;
        (b, w) = (b - rate * gradient_b, w - rate * gradient_w);
    }
    let settings = DescentSettings {
        learning_rate: Some(rate),
        iterations: Some(50),
        start,
    };
    let (descended, ()) = with_solver(&case, Solver::GradientDescent(settings)).fit(|_| ());
    assert_relative_eq!(descended.coefficients[0].value, b, max_relative = 1e-10);
    assert_relative_eq!(descended.coefficients[1].value, w, max_relative = 1e-10);
    let loss = residuals(b, w)
        .map(|(_, residual)| residual * residual)
        .sum::<f64>()
        + lambda * w * w;
    let descent = descended.descent.unwrap();
    assert!(!descent.converged);
    assert_relative_eq!(
        descent.trace.last().unwrap().loss,
        loss,
        max_relative = 1e-10
    );
}
