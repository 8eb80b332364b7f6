//! A fitted model: prediction and prediction intervals.

use ndarray::{Array2, ArrayView1, s};
use serde::{Deserialize, Serialize};

use crate::regression::conformal::{Calibration, ErrorScale};
use crate::regression::design::{ActiveTerms, CONSTANT, Design, Polynomial, Scale};
use crate::regression::error::InvalidModel;
use crate::regression::validation::FitLimits;

/// With this many rows for each term, a curve through every distinct input reveals only averages.
const MIN_AVERAGED_ROWS: usize = 10;

/// Weights in the centred basis, with calibrated intervals. Its serialised form is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RegressionModel {
    inputs: Vec<String>,
    groups: Vec<GroupModel>,
    shared: Vec<FittedPolynomial>,
    growth: ErrorScale,
    coverage: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct GroupModel {
    constant: f64,
    own: Vec<FittedPolynomial>,
    is_multiplier: bool,
    margin: f64,
    /// The number of distinct training rows. Absent in storage format 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rows: Option<usize>,
    /// The number of distinct input vectors, if the group has so few rows that it matters.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    distinct_inputs: Option<usize>,
}

/// A polynomial in one input, without its constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct FittedPolynomial {
    input: usize,
    scale: Scale,
    weights: Vec<f64>,
}

/// A prediction with the interval `value ± margin`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PredictionInterval {
    pub value: f64,
    pub margin: f64,
}

/// The range of one input in the training rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputRange {
    /// The index in [`RegressionModel::get_inputs`].
    pub input: usize,
    pub low: f64,
    pub high: f64,
}

/// Returns the nearest multiple of half the leading decimal place that is at least `value`: 24 gives
/// 25, 579 gives 600, and −24 gives −20.
fn round_up_coarsely(value: f64) -> f64 {
    let exponent = value.abs().log10().floor() - 1.0;
    let steps = 5.0 * (value / 10_f64.powf(exponent) / 5.0).ceil();
    // Parsing decimal text gives 0.3 where 30 × 0.01 does not.
    format!("{steps}e{exponent}")
        .parse()
        .unwrap_or(value)
        .max(value)
}

impl FittedPolynomial {
    fn is_valid(&self, input_count: usize) -> bool {
        let Scale {
            low,
            high,
            unit,
            reach,
            rows,
            ..
        } = self.scale;
        self.input < input_count
            && low <= high
            && unit.is_normal()
            && unit > 0.0
            && reach >= 0.0
            && rows > 0
    }

    fn new((polynomial, scale): (&Polynomial, Scale), weights: ArrayView1<'_, f64>) -> Self {
        let weights = weights.slice(s![polynomial.terms.clone()]).to_vec();
        Self {
            input: polynomial.input,
            scale,
            weights,
        }
    }

    fn evaluate(&self, inputs: &[f64]) -> Option<f64> {
        let z = (inputs.get(self.input)? - self.scale.centre) / self.scale.unit;
        Some(
            self.weights
                .iter()
                .rev()
                .fold(0.0, |higher, weight| (higher + weight) * z),
        )
    }

    /// Returns the relative variance that extrapolation adds, or 0 within the training range.
    /// `leverage` maps the distance from the centre, in units of `reach`, to an error multiplier.
    fn compute_extrapolation_variance(&self, inputs: &[f64], leverage: impl Fn(f64) -> f64) -> f64 {
        let Scale {
            centre,
            reach,
            rows,
            ..
        } = self.scale;
        let distance = inputs.get(self.input).map_or(0.0, |x| (x - centre).abs());
        if distance <= reach || reach == 0.0 {
            return 0.0;
        }
        (leverage(distance / reach).powi(2) - 1.0) / rows as f64
    }

    fn compute_degree(&self) -> i32 {
        let highest = self.weights.iter().rposition(|&weight| weight != 0.0);
        highest.map_or(0, |index| index as i32 + 1)
    }
}

impl RegressionModel {
    pub(super) fn new(
        Design { partition, basis }: &Design<'_>,
        active_terms: &[ActiveTerms],
        weights: &Array2<f64>,
        calibration: &Calibration,
    ) -> Self {
        let terms = &basis.terms;
        let build_group = |(group, active): (usize, &ActiveTerms)| {
            let own = basis.list_polynomials(group).take(terms.per_group.len());
            GroupModel {
                constant: weights[[group, CONSTANT]],
                own: own
                    .map(|own| FittedPolynomial::new(own, weights.row(group)))
                    .collect(),
                is_multiplier: active.is_multiplier,
                margin: calibration.factors[group],
                rows: Some(partition.groups[group].distinct_count),
                distinct_inputs: (!terms.inputs.is_empty()
                    && partition.groups[group].distinct_count < MIN_AVERAGED_ROWS * terms.count)
                    .then(|| partition.count_distinct_inputs(group)),
            }
        };
        let shared_weights = weights.row(ActiveTerms::find_group_with_shared_terms(active_terms));
        let shared = terms.shared.iter().zip(basis.shared.iter().copied());
        Self {
            inputs: terms.inputs.clone(),
            groups: active_terms.iter().enumerate().map(build_group).collect(),
            shared: shared
                .map(|shared| FittedPolynomial::new(shared, shared_weights))
                .collect(),
            growth: calibration.growth,
            coverage: calibration.coverage,
        }
    }

    /// The numeric columns that a prediction needs, in order.
    pub fn get_inputs(&self) -> &[String] {
        &self.inputs
    }

    /// The nominal coverage of the intervals, from 0 to 1.
    pub fn get_coverage(&self) -> f64 {
        self.coverage
    }

    /// Returns `None` if `group` or an input does not exist, or if the result overflows.
    pub fn predict_interval(&self, group: usize, inputs: &[f64]) -> Option<PredictionInterval> {
        let group_model = self.groups.get(group)?;
        let value = self
            .iter_polynomials(group_model)
            .try_fold(group_model.constant, |sum, polynomial| {
                Some(sum + polynomial.evaluate(inputs)?)
            })?;
        let growth = self.growth.evaluate(value);
        let extrapolation = |polynomial: &FittedPolynomial| {
            polynomial.compute_extrapolation_variance(inputs, |ratio| {
                match polynomial.compute_degree() {
                    // A multiplier scales the error at the edge of its training range. `growth` already
                    // includes the part that is proportional to the value.
                    1 if group_model.constant == 0.0 => {
                        ratio * self.growth.evaluate(value / ratio) / growth
                    }
                    degree => ratio.powi(degree),
                }
            })
        };
        let extrapolation: f64 = self.iter_polynomials(group_model).map(extrapolation).sum();
        let margin = group_model.margin * growth * (1.0 + extrapolation).sqrt();
        (value.abs() + margin)
            .is_finite()
            .then_some(PredictionInterval { value, margin })
    }

    /// Returns the training range of each polynomial of `group`: over the group's rows for a
    /// per-group polynomial, and over all rows for a shared one.
    pub fn list_input_ranges(&self, group: usize) -> impl Iterator<Item = InputRange> {
        let polynomials = self
            .groups
            .get(group)
            .into_iter()
            .flat_map(|group_model| self.iter_polynomials(group_model));
        polynomials.map(|polynomial| InputRange {
            input: polynomial.input,
            low: polynomial.scale.low,
            high: polynomial.scale.high,
        })
    }

    /// Returns the training ranges of `group` that `inputs` is outside of. They are rounded outwards
    /// before the comparison, so neither they nor their presence reveals a training row.
    pub fn iter_exceeded_ranges(
        &self,
        group: usize,
        inputs: &[f64],
    ) -> impl Iterator<Item = InputRange> {
        let is_exceeded = |range: &InputRange| {
            inputs
                .get(range.input)
                .is_some_and(|value| !(range.low..=range.high).contains(value))
        };
        let round_outwards = |range: InputRange| InputRange {
            low: -round_up_coarsely(-range.low),
            high: round_up_coarsely(range.high),
            ..range
        };
        self.list_input_ranges(group)
            .filter(is_exceeded)
            .map(round_outwards)
            .filter(is_exceeded)
    }

    pub fn get_group_count(&self) -> usize {
        self.groups.len()
    }

    /// Returns the number of distinct training rows of `group`, if it is known.
    pub fn count_distinct_rows(&self, group: usize) -> Option<usize> {
        let group_model = self.groups.get(group)?;
        let shared = self.shared.first().filter(|_| self.groups.len() == 1);
        group_model
            .rows
            .or_else(|| Some(group_model.own.first().or(shared)?.scale.rows))
    }

    /// Returns whether the curve of `group` can pass through all its rows: if its own weights are as
    /// many as its distinct inputs, or the shared weights make up the difference in all groups.
    pub fn is_interpolating(&self, group: usize) -> bool {
        let count_weights = |polynomials: &[FittedPolynomial]| {
            polynomials
                .iter()
                .flat_map(|polynomial| &polynomial.weights)
                .filter(|&&weight| weight != 0.0)
                .count()
        };
        let count_surplus_inputs = |group: usize| {
            let model = self.groups.get(group)?;
            let weight_count = count_weights(&model.own) + usize::from(model.constant != 0.0);
            Some(
                model
                    .distinct_inputs
                    .or_else(|| self.count_distinct_rows(group))?
                    .saturating_sub(weight_count),
            )
        };
        let mut surpluses = (0..self.groups.len()).map(count_surplus_inputs);
        count_surplus_inputs(group) == Some(0)
            || surpluses
                .try_fold(count_weights(&self.shared), |left, surplus| {
                    left.checked_sub(surplus?)
                })
                .is_some()
    }

    /// Checks a deserialized model, and returns its first invalid field.
    pub fn validate(&self, limits: &FitLimits) -> Result<(), InvalidModel> {
        let check = InvalidModel::check;
        let is_valid_group = |group: &GroupModel| {
            let polynomials = || group.own.iter().chain(&self.shared);
            let degrees = || polynomials().map(|polynomial| polynomial.weights.len());
            polynomials().all(|polynomial| polynomial.is_valid(self.inputs.len()))
                && degrees().all(|degree| (1..=limits.max_degree.get() as usize).contains(&degree))
                && degrees().sum::<usize>() <= limits.max_terms.get()
        };
        check(
            self.inputs.len() <= limits.max_terms.get(),
            "inputs",
            "at most `limits.terms` names",
        )?;
        check(!self.groups.is_empty(), "groups", "at least one group")?;
        check(
            self.groups.iter().all(is_valid_group),
            "groups",
            "polynomials of existing inputs, with valid scales, within `limits.degree` and `limits.terms`",
        )?;
        check(
            self.groups.iter().all(|group| group.margin >= 0.0),
            "groups",
            "margins of 0 or more",
        )?;
        check(
            self.growth.is_valid(),
            "growth",
            "a positive constant and a slope of 0 or more",
        )?;
        check(
            (0.0..=1.0).contains(&self.coverage),
            "coverage",
            "a number from 0 to 1",
        )
    }

    fn iter_polynomials<'a>(
        &'a self,
        group_model: &'a GroupModel,
    ) -> impl Iterator<Item = &'a FittedPolynomial> {
        group_model.own.iter().chain(if group_model.is_multiplier {
            &[]
        } else {
            self.shared.as_slice()
        })
    }
}
