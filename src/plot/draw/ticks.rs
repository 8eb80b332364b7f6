//! Chooses round values for an axis's ticks.

use super::extent::Extent;

/// Returns the multiples of the smallest step (1, 2 or 5 times a power of ten) that gives at most
/// `max(max_count, 3)` ticks.
pub fn choose_linear_ticks(extent: Extent, max_count: usize) -> Vec<f64> {
    let min_exponent = (extent.get_radius() / 20.0).log10().floor() as i32;
    let exponents = (0..4).map(|offset| min_exponent.saturating_add(offset));
    let mut steps = exponents.flat_map(|exponent| [1, 2, 5].map(|digit| (digit, exponent)));
    let list_multiples = |(digit, exponent): (i64, i32)| {
        let step = build_decimal(digit, exponent);
        let (first, last) = ((extent.low / step).ceil(), (extent.high / step).floor());
        (step > 0.0 && last - first < max_count.max(3) as f64).then(|| {
            (first as i64..=last as i64)
                .map(|multiple| build_decimal(multiple * digit, exponent))
                .collect()
        })
    };
    steps.find_map(list_multiples).unwrap_or_default()
}

/// Returns at most `max_count` values whose logarithms are in `exponents`: powers of ten, with
/// intermediate values if there are few decades.
pub fn choose_log_ticks(exponents: Extent, max_count: usize) -> Vec<f64> {
    let decades = exponents.low.floor() as i32..=exponents.high.ceil() as i32;
    let list_ticks = |(digits, stride): (&[i64], i32)| {
        (decades.clone().filter(|exponent| exponent % stride == 0))
            .flat_map(|exponent| {
                digits
                    .iter()
                    .map(move |&digit| build_decimal(digit, exponent))
            })
            .filter(|value| exponents.contains_value(value.log10()))
            .collect::<Vec<_>>()
    };
    let subdivisions: [(&[i64], i32); 2] = [(&[1, 2, 5], 1), (&[1, 3], 1)];
    let powers = [1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500].map(|stride| (&[1][..], stride));
    (subdivisions.into_iter().chain(powers).map(list_ticks))
        .find(|ticks| ticks.len() <= max_count)
        .unwrap_or_default()
}

/// Parses, because `mantissa * 10^exponent` has a rounding error that would show in the label.
fn build_decimal(mantissa: i64, exponent: i32) -> f64 {
    format!("{mantissa}e{exponent}").parse().unwrap_or(f64::NAN)
}
