//! The API types of a species and its evolutions.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::pokemon::{
    Cutoffs, Evolution, GameVersion, League, Requirement, RequirementKind, SpeciesId,
};
use crate::problem::Locale;

/// One form of one species, in the current game.
#[derive(Serialize, ToSchema)]
pub struct SpeciesView<'a> {
    /// The same in every language; valid as `species` in a prediction.
    #[schema(example = "pidgey")]
    id: &'a str,
    /// The Pokédex number, which forms share.
    #[schema(example = 16)]
    dex: u16,
    /// The name in the requested language, including the form.
    #[schema(example = "Pidgey")]
    name: &'a str,
    /// Such as `alola`; null for the default form.
    #[schema(required)]
    form: Option<&'a str>,
    /// The id of the ordinary form of the lowest-numbered species that shares its candy.
    #[schema(example = "pidgey")]
    family: &'a str,
    /// One or two type ids.
    #[schema(value_type = Vec<String>, example = json!(["normal", "flying"]))]
    types: &'a [Box<str>],
    /// Base attack.
    #[schema(example = 85)]
    attack: u32,
    /// Base defense.
    #[schema(example = 73)]
    defense: u32,
    /// Base stamina.
    #[schema(example = 120)]
    stamina: u32,
    /// Every branch and later stage; empty for a final form.
    evolutions: Vec<EvolutionView<'a>>,
    /// In a search: the name that matched, if it is in another language than `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub matched_name: Option<&'a str>,
}

impl<'a> SpeciesView<'a> {
    /// Returns `None` if the species is not in the current game.
    pub fn new(locale: Locale<'a>, id: SpeciesId, leagues: &[League]) -> Option<Self> {
        let species = &locale.game[id];
        let stats = species.get_stats(GameVersion::Current)?;
        let evolutions = species.list_descendants(GameVersion::Current).iter();
        Some(Self {
            id: &species.id,
            dex: species.dex,
            name: locale.name_species(id),
            form: species.form.as_deref(),
            family: &locale.game[species.family].id,
            types: &species.types,
            matched_name: None,
            attack: stats.attack.into(),
            defense: stats.defense.into(),
            stamina: stats.stamina.into(),
            evolutions: evolutions
                .map(|evolution| EvolutionView::new(locale, evolution, leagues))
                .collect(),
        })
    }
}

/// The path to one descendant.
#[derive(Debug, Serialize, ToSchema)]
pub struct EvolutionView<'a> {
    /// The descendant's id.
    #[schema(example = "pidgeotto")]
    pub species: &'a str,
    /// Its name in the requested language.
    #[schema(example = "Pidgeotto")]
    pub name: &'a str,
    /// The number of evolution steps, from 1.
    #[schema(example = 1)]
    pub stage: u8,
    /// The total candy cost of those steps.
    #[schema(example = 12)]
    pub candy: u32,
    #[serde(flatten)]
    #[schema(inline)]
    pub conditions: EvolutionConditions<'a>,
    /// The cut-offs of each requested league.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schema(required = false)]
    pub leagues: BTreeMap<&'static str, Cutoffs>,
}

/// What decides an evolution, besides candy.
#[derive(Debug, Serialize, ToSchema)]
pub struct EvolutionConditions<'a> {
    /// The required items, such as `sinnoh-stone`; several are separated by commas.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub item: Option<String>,
    /// A required property: `male`, `female`, or `highest-iv-` plus `attack`, `defense` or `stamina`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub condition: Option<&'static str>,
    /// What those steps require besides candy, in order. Absent if nothing.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    #[schema(required = false)]
    pub requirements: &'a [Requirement],
    /// The probability of this descendant, if the game picks it at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub chance: Option<f64>,
}

impl<'a> EvolutionView<'a> {
    fn new(locale: Locale<'a>, evolution: &'a Evolution, leagues: &[League]) -> Self {
        Self {
            species: &locale.game[evolution.to].id,
            name: locale.name_species(evolution.to),
            stage: evolution.stage,
            candy: evolution.candy,
            conditions: EvolutionConditions::new(evolution),
            leagues: (leagues.iter())
                .map(|&it| (it.as_str(), locale.game.compute_cutoffs(evolution, it)))
                .collect(),
        }
    }
}

impl<'a> EvolutionConditions<'a> {
    pub fn new(evolution: &'a Evolution) -> Self {
        let items = (evolution.requirements.iter())
            .filter(|it| it.kind == RequirementKind::Item)
            .filter_map(|it| it.value.clone());
        Self {
            item: items.reduce(|list, item| format!("{list}, {item}")),
            condition: evolution.condition.map(|condition| condition.as_str()),
            requirements: &evolution.requirements,
            chance: evolution.chance,
        }
    }
}
