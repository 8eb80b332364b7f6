//! The API types of a prediction.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::column::ResponseColumn;
use super::echo::RowInput;
use super::projection::{Leagues, Matches, PowerUpView};
use super::warning::describe_warning;
use super::writer::PredictionWriter;
use crate::http::response::number::Number;
use crate::http::response::species::EvolutionConditions;
use crate::pokemon::{EvolutionPrediction, Purification, ValueRange};
use crate::problem::{Locale, Problem, Warning};
use crate::service::model::Predictor;
use crate::service::predict::{Prediction, Source};

/// The result for one row of a batch: `error`, or else the keys of a prediction.
#[derive(Serialize, ToSchema)]
pub struct BatchRow<'a> {
    /// The 1-based position of the row in the request.
    pub(super) row: usize,
    #[serde(flatten)]
    pub(super) result: RowView<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) error: Option<&'a Problem>,
    /// With `echo=true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) input: Option<RowInput<'a>>,
}

/// The prediction for one Pokémon.
#[derive(Serialize, ToSchema)]
#[schema(as = Prediction)]
pub struct RowView<'a> {
    /// The request's `id`: a string, or an integer.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<serde_json::Value>)]
    pub(super) id: Option<&'a RawValue>,
    #[serde(flatten)]
    #[schema(inline, value_type = PredictionView<'a>)]
    pub(super) prediction: Option<ColumnSelection<'a>>,
}

/// Serializes `columns` of `prediction`, or all of it if that is `None`.
pub(super) struct ColumnSelection<'a> {
    pub prediction: &'a PredictionView<'a>,
    pub columns: Option<&'a [ResponseColumn]>,
}

impl Serialize for ColumnSelection<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.columns {
            Some(columns) => serializer
                .collect_map((columns.iter()).map(|it| (&it.name, it.get_value(self.prediction)))),
            None => self.prediction.serialize(serializer),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct PredictionView<'a> {
    /// The id of the model that predicted: `game`, if the default model cannot predict the species.
    #[schema(example = "game")]
    pub model: &'a str,
    /// For a calibrated model: `formula`, or `regression` if the result passes through a corrected step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<&'a str>,
    /// The species' id; null if a fit was given none, or one that the game does not have.
    #[schema(required, example = "pidgey")]
    pub species: Option<&'a str>,
    /// The species' name, in the requested language.
    #[schema(required, example = "Pidgey")]
    pub name: Option<&'a str>,
    /// The id of the ordinary form of the lowest-numbered species that shares its candy.
    #[schema(required, example = "pidgey")]
    pub family: Option<&'a str>,
    /// The current CP; null if the request has IVs that allow several.
    #[schema(value_type = Option<f64>, required, example = 388)]
    pub cp: Option<Number>,
    /// The evolution that the top-level values refer to; null if several are open, or it is not known.
    #[schema(required, example = "pidgeotto")]
    pub evolves_to: Option<&'a str>,
    /// CP after evolving; the expected value if several branches are open. Absent for a fit of another target.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(example = 682)]
    pub predicted_cp: Option<u64>,
    /// The lower bound of the range, over all open branches. An integer, for a CP.
    #[schema(value_type = f64, example = 682)]
    pub low: Number,
    /// The upper bound of the range.
    #[schema(value_type = f64, example = 737)]
    pub high: Number,
    /// A fit's unrounded value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub raw: Option<f64>,
    /// The probability that the range contains the outcome: 1 for a formula, 0.9 for a fit or a corrected
    /// step, and less for too few rows to guarantee that. Null if the fit had no row of the species.
    #[schema(required, example = 1.0)]
    pub coverage: Option<f64>,
    /// The candy needed; the expected value if several branches are open.
    #[schema(value_type = Option<f64>, required, example = 12)]
    pub candy: Option<Number>,
    /// CP gained for each candy spent; null if no candy is needed.
    #[schema(required, example = 24.5)]
    pub cp_per_candy: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matches: Option<Matches>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub purification: Option<Purification>,
    /// Every branch and later stage that the model can predict.
    pub evolutions: Vec<BranchView<'a>>,
    /// Conditions that make this prediction less reliable.
    pub warnings: Vec<Warning>,
}

impl<'a> PredictionView<'a> {
    pub(super) fn new(prediction: &Prediction<'a>, writer: &PredictionWriter<'a>) -> Self {
        let (summary, locale) = (&prediction.summary, writer.formatter.locale);
        let (game, interval) = (locale.game, summary.estimate.to_interval());
        let get_id = |species| &*game[species].id;
        Self {
            model: summary.source.get_model_id(&writer.request.model),
            source: match (writer.batch.get_predictor(), summary.source) {
                (Predictor::Calibrated(_), Source::Formula) => Some("formula"),
                (Predictor::Calibrated(_), Source::Regression) => Some("regression"),
                _ => None,
            },
            species: summary.species.map(get_id),
            name: summary.species.map(|it| locale.name_species(it)),
            family: summary.species.map(|it| get_id(game[it].family)),
            cp: summary.cp.map(Number),
            evolves_to: summary.evolves_to.map(get_id),
            predicted_cp: summary.estimate.get_cp().map(u64::from),
            low: Number(interval.low),
            high: Number(interval.high),
            raw: summary.estimate.get_raw(),
            coverage: summary.coverage,
            candy: summary.candy.map(Number),
            cp_per_candy: summary.compute_cp_per_candy(),
            matches: prediction.matches.as_deref().map(Matches::from),
            purification: prediction.purification,
            evolutions: (0..prediction.evolutions.len())
                .map(|index| BranchView::new(prediction, index, locale))
                .collect(),
            warnings: (prediction.warnings.iter())
                .map(|warning| describe_warning(warning, &writer.formatter))
                .collect(),
        }
    }
}

/// The CP after one evolution.
#[derive(Serialize, ToSchema)]
#[schema(as = EvolutionPrediction)]
pub struct BranchView<'a> {
    /// The descendant's id.
    #[schema(example = "pidgeotto")]
    pub species: &'a str,
    /// Its name in the requested language.
    #[schema(example = "Pidgeotto")]
    pub name: &'a str,
    /// The number of evolution steps; 0 for the Pokémon as it is.
    #[schema(example = 1)]
    stage: u8,
    /// The estimated CP.
    #[schema(example = 682)]
    pub predicted_cp: u64,
    /// The lower bound of the range.
    #[schema(example = 682)]
    pub low: u64,
    /// The upper bound of the range.
    #[schema(example = 737)]
    pub high: u64,
    /// The total candy cost of those steps.
    #[schema(example = 12)]
    pub candy: u32,
    /// CP gained for each candy spent; null if no candy is needed.
    #[schema(required, example = 24.5)]
    cp_per_candy: Option<f64>,
    /// For a Mega or Primal form: the cost of the first Mega Evolution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mega_energy: Option<u32>,
    #[serde(flatten)]
    #[schema(inline)]
    conditions: EvolutionConditions<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hp: Option<ValueRange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub power_up: Option<PowerUpView>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leagues: Option<Box<Leagues>>,
    /// The top-level values refer to this branch.
    #[serde(skip)]
    pub is_open: bool,
}

impl<'a> BranchView<'a> {
    fn new(prediction: &Prediction<'a>, index: usize, locale: Locale<'a>) -> Self {
        let EvolutionPrediction {
            evolution,
            candy,
            cp,
            ..
        } = prediction.evolutions[index];
        let projection = prediction.projections.get(index);
        Self {
            species: &locale.game[evolution.to].id,
            name: locale.name_species(evolution.to),
            stage: evolution.stage,
            predicted_cp: cp.estimate.into(),
            low: cp.low.into(),
            high: cp.high.into(),
            candy,
            cp_per_candy: (prediction.summary).compute_gain_per_candy(cp.estimate, candy.into()),
            mega_energy: evolution.mega_energy,
            conditions: EvolutionConditions::new(evolution),
            hp: projection.and_then(|it| it.hp),
            power_up: projection.and_then(|it| Some(it.power_up?.into())),
            leagues: (projection.filter(|it| !it.leagues.is_empty()))
                .map(|it| Box::new(Leagues::new(&it.leagues))),
            is_open: prediction.is_open_branch(index),
        }
    }
}
