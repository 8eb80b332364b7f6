//! Model selection by validation error.

/// A validation MAE within this factor of the minimum counts as a tie.
const TIE_RATIO: f64 = 1.01;
/// An MAE below this fraction of `max_abs_target` is rounding error, and counts as a tie.
const ROUNDING_TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Default)]
pub struct CandidateScore {
    /// `None` if no row could be held out.
    pub validation_mae: Option<f64>,
    pub weight_count: usize,
    /// The fraction of groups that have several weights and no more distinct rows than weights.
    pub interpolating_fraction: f64,
    pub max_abs_target: f64,
}

/// Returns the index of the candidate with the fewest weights among those within 1% of the minimum
/// MAE, or `None` if there is no candidate. The lower MAE breaks a tie.
pub fn select_candidate(candidates: &[CandidateScore]) -> Option<usize> {
    let get_mae = |index: usize| {
        let candidate = candidates[index];
        candidate
            .validation_mae
            .unwrap_or(f64::INFINITY)
            .max(ROUNDING_TOLERANCE * candidate.max_abs_target)
    };
    let min_mae = (0..candidates.len()).map(get_mae).reduce(f64::min)?;
    (0..candidates.len())
        .filter(|&index| get_mae(index) <= TIE_RATIO * min_mae)
        .min_by(|&a, &b| {
            candidates[a]
                .weight_count
                .cmp(&candidates[b].weight_count)
                .then(get_mae(a).total_cmp(&get_mae(b)))
        })
}
