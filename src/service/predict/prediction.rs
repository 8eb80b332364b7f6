//! The result for one row.

use super::projection::Projection;
use crate::pokemon::{
    CandyDiscounts, Choice, CpRange, Evolution, EvolutionPredictions, Formula, GameVersion,
    MatchSummary, Observation, Purification, SpeciesId,
};
use crate::service::input::{IgnoredInput, KnownField, UnresolvedName};
use crate::service::model::Model;

pub struct Prediction<'a> {
    pub summary: Summary,
    pub evolutions: EvolutionPredictions<'a>,
    /// The branches in `evolutions` that `summary` refers to; `None` if the branch is unknown.
    pub choice: Option<Choice>,
    pub discounts: CandyDiscounts,
    /// `None` if a regression predicted the row.
    pub(super) formula_input: Option<(Formula<'a>, Observation)>,
    /// The cost of purifying, if the results are those after it.
    pub purification: Option<Purification>,
    pub matches: Option<Box<MatchSummary>>,
    /// One for each of `evolutions`; empty if none is requested, or if a regression predicted the row.
    pub projections: Vec<Projection>,
    pub warnings: Vec<PredictionWarning<'a>>,
}

impl Prediction<'_> {
    /// Returns whether `summary` refers to the evolution at `index`.
    pub fn is_open_branch(&self, index: usize) -> bool {
        (self.choice.iter().flat_map(Choice::iter_indices)).any(|open| open == index)
    }
}

impl From<Summary> for Prediction<'_> {
    fn from(summary: Summary) -> Self {
        Self {
            summary,
            evolutions: EvolutionPredictions::new(),
            choice: None,
            discounts: CandyDiscounts::default(),
            formula_input: None,
            purification: None,
            matches: None,
            projections: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// The top-level values of a prediction, which cost no allocation.
#[derive(Clone, Copy)]
pub struct Summary {
    pub source: Source,
    pub species: Option<SpeciesId>,
    pub cp: Option<f64>,
    /// `None` if several branches are open, or if the branch is unknown.
    pub evolves_to: Option<SpeciesId>,
    pub estimate: Estimate,
    /// The probability that the range contains the outcome; `None` if it is unknown.
    pub coverage: Option<f64>,
    pub candy: Option<f64>,
}

impl Summary {
    pub fn compute_cp_per_candy(&self) -> Option<f64> {
        self.compute_gain_per_candy(self.estimate.get_cp()?, self.candy?)
    }

    /// Returns CP gained per candy, to one decimal; `None` if `candy` is 0.
    pub fn compute_gain_per_candy(&self, predicted_cp: u32, candy: f64) -> Option<f64> {
        let tenths = (f64::from(predicted_cp) - self.cp?) / candy * 10.0;
        tenths
            .is_finite()
            .then(|| (tenths + 0.5_f64.copysign(tenths)) as i64 as f64 / 10.0)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Formula,
    /// A regression, or the formula through a corrected step.
    Regression,
    /// `game`, in place of a default model that cannot predict the species.
    Fallback,
}

impl Source {
    pub fn get_model_id(self, requested_model: &Model) -> &str {
        match self {
            Self::Fallback => GameVersion::Current.get_model_id(),
            Self::Formula | Self::Regression => &requested_model.id,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    pub value: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug)]
pub enum Estimate {
    Formula(CpRange),
    CpRegression {
        cp: CpRange,
        raw: f64,
    },
    /// A regression whose target is not a CP.
    OtherRegression(Interval),
}

impl Estimate {
    pub fn get_cp(self) -> Option<u32> {
        match self {
            Self::Formula(cp) | Self::CpRegression { cp, .. } => Some(cp.estimate),
            Self::OtherRegression(_) => None,
        }
    }

    /// Returns a regression's unrounded value.
    pub fn get_raw(self) -> Option<f64> {
        (!matches!(self, Self::Formula(_))).then(|| self.to_interval().value)
    }

    /// Returns the predicted CP, or the value of another target.
    pub fn get_value(self) -> f64 {
        self.get_cp()
            .map_or_else(|| self.to_interval().value, f64::from)
    }

    /// The interval's value is unrounded.
    pub fn to_interval(self) -> Interval {
        let with_value = |cp: CpRange, value| Interval {
            low: cp.low.into(),
            value,
            high: cp.high.into(),
        };
        match self {
            Self::Formula(cp) => with_value(cp, cp.estimate.into()),
            Self::CpRegression { cp, raw } => with_value(cp, raw),
            Self::OtherRegression(interval) => interval,
        }
    }
}

#[derive(Clone, Debug)]
pub enum PredictionWarning<'a> {
    IgnoredInput(IgnoredInput),
    /// The row's `model` field names another model than the one that predicted.
    IgnoredModel(&'a str),
    /// Optional inputs of the formula, which a regression does not have.
    UnusedInputs(Vec<KnownField>),
    /// The name was matched as plain text.
    UnknownSpecies(UnresolvedName),
    /// A regression without species groups had no training row of the species.
    SpeciesNotTrained(SpeciesId),
    /// The species has several branches, and the training rows did not distinguish them.
    PooledBranches(SpeciesId),
    /// The training rows had only some of the evolutions that the target ranges over.
    MissingBranches(SpeciesId),
    /// No level and IVs give the CP, and a corrected step was predicted by its typical ratio.
    ImpossibleCp(SpeciesId),
    EventOnly(&'a Evolution),
    /// `evolution` is set if only that listed evolution is affected.
    OutsideTrainingRange {
        input: &'a str,
        low: f64,
        high: f64,
        evolution: Option<SpeciesId>,
    },
    UncertainRange,
}
