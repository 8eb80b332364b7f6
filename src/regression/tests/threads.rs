use crate::regression::Spec;

use super::fixtures::{TestCase, build_linear_spec};

#[test]
fn result_is_independent_of_thread_count() {
    let spec = Spec {
        shared: [("c".to_owned(), 2)].into(),
        ..build_linear_spec()
    };
    let case = TestCase::generate_random(spec, 0.1, &[170_000, 900, 3], 5);
    let results = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        let (summary, errors) = pool.install(|| case.fit(|t| (t.train, t.validation)));
        (summary.model, summary.coefficients, errors)
    });
    assert_eq!(results[0], results[1]);
    assert_eq!(results[0], results[2]);
}
