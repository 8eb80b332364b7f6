//! The OpenAPI schema of a request's row. It is never constructed: a row is read by its model's fields.

#![expect(dead_code, reason = "only for the OpenAPI document")]

use utoipa::ToSchema;

use crate::pokemon::Gender;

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
    /// The current CP. Optional if all three IVs are given.
    #[schema(example = 388, minimum = 10, maximum = 10_000)]
    cp: Option<u32>,
    /// The branch or later stage that the top-level values refer to, a Mega form, `strongest` or
    /// `best_rank`.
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
    /// For a shadow Pokémon: the results are those after purifying.
    purify: Option<bool>,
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
