//! Random regression problems.

use std::sync::atomic::AtomicBool;

use crate::regression::{
    FitLimits, FitSummary, GridSearch, Lambda, LambdaResult, OutlierPolicy, Solver, Spec,
    TrainingData, ValidatedSpec,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub const COLUMNS: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Debug)]
pub struct TestCase {
    pub spec: Spec,
    pub lambda: f64,
    pub groups: Vec<u32>,
    pub columns: [Vec<f64>; 3],
    pub target: Vec<f64>,
}

pub fn build_seeded_config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2016);
    ProptestConfig {
        cases,
        rng_seed,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// One group has `large` rows. Up to four more have 1 to 6, and so may have to drop terms.
pub fn generate_cases(large: std::ops::Range<usize>) -> impl Strategy<Value = TestCase> {
    let sizes = (large, prop::collection::vec(1..7_usize, 0..5));
    let degrees = (1..4_u32, 0..2_u32, 0..3_u32);
    let lambda = prop::sample::select(vec![0.0, 0.01, 1.0, 300.0]);
    (sizes, degrees, lambda, any::<[bool; 2]>(), any::<u64>()).prop_map(
        |((large, small), (a, b, c), lambda, [intercept, standardize], seed)| {
            let degrees = |pairs: &[(&str, u32)]| {
                pairs
                    .iter()
                    .filter(|pair| pair.1 > 0)
                    .map(|&(n, d)| (n.to_owned(), d))
                    .collect()
            };
            let spec = Spec {
                per_group: degrees(&[("a", a)]),
                shared: degrees(&[("b", b), ("c", c)]),
                intercept,
                standardize,
                ..build_linear_spec()
            };
            TestCase::generate_random(spec, lambda, &[vec![large], small].concat(), seed)
        },
    )
}

pub fn build_linear_spec() -> Spec {
    Spec {
        target: "y".to_owned(),
        group_by: vec!["group".to_owned()],
        per_group: [("a".to_owned(), 1)].into(),
        shared: [].into(),
        intercept: true,
        lambda: Lambda::Fixed(0.0),
        standardize: true,
        solver: Solver::Exact {},
        columns: [].into(),
        base: None,
        outliers: OutlierPolicy::Keep,
    }
}

impl TestCase {
    pub fn generate_random(spec: Spec, lambda: f64, sizes: &[usize], seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut groups: Vec<u32> = (0..)
            .zip(sizes)
            .flat_map(|(g, &size)| vec![g; size])
            .collect();
        rand::seq::SliceRandom::shuffle(groups.as_mut_slice(), &mut rng);
        let mut column = |low, high| groups.iter().map(|_| rng.random_range(low..high)).collect();
        let columns: [Vec<f64>; 3] = [column(0.5, 6.0), column(-2.0, 2.0), column(1.0, 3.0)];
        let noise: Vec<f64> = column(-1.0, 1.0);
        let target = (0..groups.len())
            .map(|i| f64::from(groups[i] + 1) * columns[0][i] + columns[2][i].powi(2) + noise[i])
            .collect();
        Self {
            spec: Spec {
                lambda: Lambda::Fixed(lambda),
                ..spec
            },
            lambda,
            groups,
            columns,
            target,
        }
    }

    pub fn get_column(&self, name: &str) -> &[f64] {
        &self.columns[COLUMNS.iter().position(|column| *column == name).unwrap()]
    }

    /// Returns the summary of the fit, and what `inspect` extracts from the best result.
    pub fn fit<R>(&self, inspect: impl FnOnce(&LambdaResult) -> R) -> (FitSummary, R) {
        let validated = ValidatedSpec::new(self.spec.clone(), FitLimits::UNLIMITED).unwrap();
        let inputs = validated
            .get_inputs()
            .iter()
            .map(|name| self.get_column(name))
            .collect();
        let data = TrainingData {
            inputs,
            target: &self.target,
            groups: &self.groups,
        };
        let cancelled = AtomicBool::new(false);
        let search = GridSearch::run(&validated, &data, &cancelled).unwrap();
        (search.finish().unwrap(), inspect(search.get_best_result()))
    }
}
