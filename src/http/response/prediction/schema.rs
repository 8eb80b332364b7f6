//! The OpenAPI schemas of `/predict`. They are never constructed: rows are read by a model's own
//! fields, and predictions are written directly.

#![expect(dead_code, reason = "only for the OpenAPI document")]

use utoipa::ToSchema;

use super::echo::RowInput;
use crate::http::response::projection::schema::{IntegerRange, Leagues, Matches, PowerUp};
use crate::http::response::species::EvolutionView;
use crate::http::response::warning::Warning;
use crate::pokemon::Gender;
use crate::problem::Problem;

/// One Pokémon. The built-in models need `species` and `cp`, and each optional input narrows their
/// range. A fit needs its `inputs`, which may be any other key. Other keys are ignored, null is
/// the same as absent, and a number may be sent as text.
#[derive(ToSchema)]
pub struct Pokemon {
    /// A name in any supported language, or an id such as `meowth-alola`.
    #[schema(example = "Pidgey")]
    species: String,
    /// The form, such as `Alola`, if the name does not say it.
    form: Option<String>,
    /// The current CP.
    #[schema(example = 388, minimum = 10, maximum = 10_000)]
    cp: u32,
    /// The branch or later stage that the top-level values refer to, or `strongest`.
    evolves_to: Option<String>,
    /// Full HP.
    #[schema(minimum = 10, maximum = 1000)]
    hp: Option<u32>,
    /// The cost of the next power-up, as the game shows it.
    #[schema(minimum = 1, maximum = 100_000)]
    stardust: Option<u32>,
    /// In steps of 0.5.
    #[schema(minimum = 1, maximum = 51)]
    level: Option<f64>,
    /// The minimum level, if `level` is not known.
    #[schema(minimum = 1, maximum = 51)]
    level_min: Option<f64>,
    /// The maximum level.
    #[schema(minimum = 1, maximum = 51)]
    level_max: Option<f64>,
    /// The appraisal's attack bar.
    #[schema(maximum = 15)]
    attack_iv: Option<u8>,
    /// The appraisal's defense bar.
    #[schema(maximum = 15)]
    defense_iv: Option<u8>,
    /// The appraisal's HP bar.
    #[schema(maximum = 15)]
    stamina_iv: Option<u8>,
    /// The appraisal's stars, for IV sums of 0–22, 23–29, 30–36, 37–44 and 45.
    #[schema(maximum = 4)]
    stars: Option<u8>,
    /// Each IV is 12 or more, and a power-up costs half.
    lucky: Option<bool>,
    /// A power-up costs 1.2 times as much.
    shadow: Option<bool>,
    /// Evolutions and power-ups cost less.
    purified: Option<bool>,
    /// A trade evolution costs no candy. `lucky` implies it.
    traded: Option<bool>,
    /// CP and HP are displayed one level higher, and so are the results; `level` and `stardust` are not.
    best_buddy: Option<bool>,
    /// A string or an integer, which the result or the error repeats.
    id: Option<serde_json::Value>,
    /// Disambiguates Nidoran, and selects the branches that depend on gender.
    #[schema(inline)]
    gender: Option<Gender>,
    /// In kilograms, for a fit that uses it.
    weight: Option<f64>,
    /// In metres, for a fit that uses it.
    height: Option<f64>,
    /// In a single object: acts as `?model=`.
    model: Option<String>,
}

/// The result for one row of a batch: `error`, or else the keys of a prediction.
#[derive(ToSchema)]
pub struct BatchRow<'a> {
    #[serde(flatten)]
    prediction: Prediction<'a>,
    error: Option<Problem>,
    /// With `echo=true`.
    input: Option<RowInput>,
}

/// The prediction for one Pokémon.
#[derive(ToSchema)]
pub struct Prediction<'a> {
    /// In a batch: the 1-based position of the row in the request.
    #[schema(nullable = false)]
    row: Option<usize>,
    /// The request's `id`: a string, or an integer.
    id: Option<serde_json::Value>,
    /// The id of the model that predicted: `game`, if the default model cannot predict the species.
    #[schema(example = "game")]
    model: &'a str,
    /// For a calibrated model: `formula` or `regression`.
    #[schema(nullable = false)]
    source: Option<&'a str>,
    /// The species' id; null if a fit was given none, or one that the game does not have.
    #[schema(required, example = "pidgey")]
    species: Option<&'a str>,
    /// The species' name, in the requested language.
    #[schema(required, example = "Pidgey")]
    name: Option<&'a str>,
    /// The id of the ordinary form of the lowest-numbered species that shares its candy.
    #[schema(required, example = "pidgey")]
    family: Option<&'a str>,
    /// The current CP.
    #[schema(required, example = 388)]
    cp: Option<f64>,
    /// The evolution that the top-level values refer to; null if several are open, or it is not known.
    #[schema(required, example = "pidgeotto")]
    evolves_to: Option<&'a str>,
    /// CP after evolving; the expected value if several branches are open. Absent for a fit of another target.
    #[schema(nullable = false, example = 682)]
    predicted_cp: Option<u64>,
    /// The lower bound of the range, over all open branches. An integer, for a CP.
    #[schema(example = 682)]
    low: f64,
    /// The upper bound of the range.
    #[schema(example = 737)]
    high: f64,
    /// A fit's unrounded value.
    #[schema(nullable = false)]
    raw: Option<f64>,
    /// The probability that the range contains the outcome: 1 for a formula, 0.9 for a fit, and less for a
    /// fit of too few rows to guarantee that. Null if the fit had no row of the species.
    #[schema(required, example = 1.0)]
    coverage: Option<f64>,
    /// The candy needed; the expected value if several branches are open.
    #[schema(required, example = 12)]
    candy: Option<f64>,
    /// CP gained for each candy spent; null if no candy is needed.
    #[schema(required, example = 24.5)]
    cp_per_candy: Option<f64>,
    /// Every branch and later stage that the model can predict.
    evolutions: Vec<EvolutionPrediction<'a>>,
    #[schema(nullable = false)]
    matches: Option<Matches>,
    /// Conditions that make this prediction less reliable.
    warnings: Vec<Warning>,
}

/// The CP after one evolution.
#[derive(ToSchema)]
pub struct EvolutionPrediction<'a> {
    #[serde(flatten)]
    #[schema(inline)]
    evolution: EvolutionView<'a>,
    /// The estimated CP.
    #[schema(example = 682)]
    predicted_cp: u64,
    /// The lower bound of the range.
    #[schema(example = 682)]
    low: u64,
    /// The upper bound of the range.
    #[schema(example = 737)]
    high: u64,
    /// CP gained for each candy spent; null if no candy is needed.
    #[schema(required, example = 24.5)]
    cp_per_candy: Option<f64>,
    #[schema(nullable = false)]
    hp: Option<IntegerRange>,
    #[schema(nullable = false)]
    power_up: Option<PowerUp>,
    #[schema(nullable = false)]
    leagues: Option<Leagues>,
}
