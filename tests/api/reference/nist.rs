//! The linear problems of NIST's Statistical Reference Datasets.

use crate::harness::*;

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_certified_coefficients_to_twelve_digits() {
    let (app, sets) = (
        TestApp::start_default(),
        read_reference_array("nist/certified.json"),
    );
    assert_eq!(sets.len(), 11);
    for set in sets {
        let model = app
            .post_training(
                "",
                &read_reference(&format!("nist/{}", as_str(&set["data"]))),
                &set["spec"],
            )
            .assert_json(201);
        let error = |(term, certified): (&String, _)| {
            (as_f64(get_coefficient(&model, None, term)) / as_f64(certified) - 1.0).abs()
        };
        let max_relative_error = set["certified"]
            .as_object()
            .unwrap()
            .iter()
            .map(error)
            .fold(1e-16, f64::max);
        println!("{}: {:.1} digits", set["data"], -max_relative_error.log10());
        assert!(max_relative_error <= 1e-12);
    }
}
