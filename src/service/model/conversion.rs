//! Converts the regression of a calibrated model of storage format 2 into corrections.
//!
//! Each group becomes the ratio at the centre of its training range, which keeps the estimates of
//! the default spec.

use super::predictor::{MIN_PUBLIC_GROUP_ROWS, RegressionPredictor};
use crate::pokemon::{Correction, FACTOR_RANGE, Scaling};
use crate::regression::{InputRange, RegressionModel, TARGET_COVERAGE};
use crate::service::input::{Grouping, KnownField};

/// Returns one plain ratio for each group. Fails unless a release can have written `regression`.
pub(super) fn convert_regression(
    regression: RegressionPredictor,
) -> Result<Vec<Correction>, &'static str> {
    let is_compatible = regression.predicts_cp()
        && regression.fit.get_inputs() == [KnownField::Cp.as_str()]
        && Grouping::list_required_columns(&regression.group_by).eq([KnownField::Species.as_str()]);
    let corrections = (regression.groups.into_iter().enumerate()).map(|(group, key)| {
        Some(Correction {
            species: key.values,
            evolves_to: key.branch,
            stats: None,
            scaling: compute_ratio(&regression.fit, group)?,
        })
    });
    (corrections.collect::<Option<_>>().filter(|_| is_compatible)).ok_or(
        "expected `regression` to be a fit of `cp_new` from `cp` by species, with 3 or more rows \
         in each group",
    )
}

/// The factor is the ratio at the centre of the training range, which for a multiplier is its
/// coefficient. The bounds contain the group's intervals there and at both ends.
fn compute_ratio(fit: &RegressionModel, group: usize) -> Option<Scaling> {
    if fit.count_distinct_rows(group)? < MIN_PUBLIC_GROUP_ROWS {
        return None;
    }
    let InputRange { low, high, .. } = fit.list_input_ranges(group).next()?;
    let compute_ratios = |cp: f64| {
        let interval = fit.predict_interval(group, &[cp])?;
        let values = [0.0, -interval.margin, interval.margin].map(|it| interval.value + it);
        Some(values.map(|it| (it / cp).clamp(*FACTOR_RANGE.start(), *FACTOR_RANGE.end())))
    };
    let [centre, first, last] = [low.midpoint(high), low, high].map(compute_ratios);
    let ratios = [centre?, first?, last?];
    Some(Scaling {
        factor: ratios[0][0],
        low: ratios.into_iter().flatten().reduce(f64::min)?,
        high: ratios.into_iter().flatten().reduce(f64::max)?,
        spread: [1.0; 2],
        coverage: fit.get_coverage().min(TARGET_COVERAGE),
    })
}
