//! The median, which tolerates outliers.

/// Returns the upper median, or 0 if there is no value.
pub fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    match values.len() {
        0 => 0.0,
        count => *values.select_nth_unstable_by(count / 2, f64::total_cmp).1,
    }
}
