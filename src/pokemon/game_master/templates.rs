//! The templates of a game master that the tables need. Parsing skips all others.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{GameMasterError, SkippedEntry};

/// A value of one of the game's enums. A game master has a number where its publisher has no name.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(from = "NameOrNumber")]
pub(super) struct Constant(pub String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name or a number")]
enum NameOrNumber {
    Name(String),
    Number(u32),
}

impl From<NameOrNumber> for Constant {
    fn from(value: NameOrNumber) -> Self {
        match value {
            NameOrNumber::Name(name) => Self(name),
            NameOrNumber::Number(number) => Self(number.to_string()),
        }
    }
}

impl Constant {
    /// Converts `ITEM_SUN_STONE`, with the prefix `ITEM_`, to `sun-stone`.
    pub fn to_id(&self, prefix: &str) -> String {
        self.0
            .trim_start_matches(prefix)
            .to_lowercase()
            .replace('_', "-")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Template<'a> {
    template_id: String,
    #[serde(borrow, default)]
    data: TemplateData<'a>,
}

/// Each value is parsed separately, so that an invalid one does not fail the others.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
struct TemplateData<'a> {
    pokemon_settings: Option<&'a RawValue>,
    form_settings: Option<&'a RawValue>,
    evolution_quest_template: Option<&'a RawValue>,
    pokemon_upgrades: Option<&'a RawValue>,
    player_level: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SettingsKey {
    pokemon_id: Constant,
    #[serde(default)]
    form: Constant,
}

#[derive(Deserialize)]
struct FormSettings {
    pokemon: Constant,
    #[serde(default)]
    forms: Vec<ListedForm>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ListedForm {
    pub form: Constant,
    pub is_costume: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Stats {
    pub base_attack: u16,
    pub base_defense: u16,
    pub base_stamina: u16,
}

/// Also the type of an element of `tempEvoOverrides`, which has the aliases.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct PokemonSettings {
    pub family_id: Constant,
    pub temp_evo_id: Constant,
    pub stats: Stats,
    #[serde(rename = "type", alias = "typeOverride1")]
    pub type1: Constant,
    #[serde(alias = "typeOverride2")]
    pub type2: Constant,
    #[serde(alias = "averageWeightKg")]
    pub pokedex_weight_kg: f64,
    #[serde(alias = "averageHeightM")]
    pub pokedex_height_m: f64,
    pub shadow: ShadowSettings,
    pub evolution_branch: Vec<EvolutionBranch>,
    pub temp_evo_overrides: Vec<PokemonSettings>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ShadowSettings {
    pub purification_stardust_needed: Option<u32>,
    pub purification_candy_needed: Option<u32>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct EvolutionBranch {
    pub evolution: Option<Constant>,
    pub form: Constant,
    pub candy_cost: u16,
    pub candy_cost_purified: Option<u16>,
    pub no_candy_cost_via_trade: bool,
    pub evolution_item_requirement: Constant,
    pub evolution_item_requirement_cost: Option<u32>,
    pub lure_item_requirement: Constant,
    pub km_buddy_distance_requirement: Option<f64>,
    pub must_be_buddy: bool,
    pub only_daytime: bool,
    pub only_nighttime: bool,
    pub only_dusk_period: bool,
    pub only_full_moon: bool,
    pub only_upside_down: bool,
    pub gender_requirement: Constant,
    pub quest_display: Vec<QuestDisplay>,
    pub evolution_likelihood_weight: Option<u32>,
    pub temporary_evolution: Constant,
    pub temporary_evolution_energy_cost: u32,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct QuestDisplay {
    pub quest_requirement_template_id: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct QuestTemplate {
    pub quest_type: Constant,
    pub goals: Vec<QuestGoal>,
}

#[derive(Deserialize)]
pub(super) struct QuestGoal {
    pub target: Option<u32>,
    pub condition: Option<Box<RawValue>>,
}

/// The templates of one Pokédex number.
#[derive(Default)]
pub(super) struct SpeciesTemplates<'a> {
    pub pokemon: Constant,
    pub forms: Vec<ListedForm>,
    /// Each [`PokemonSettings`] by its form, which is empty for those of the species itself.
    pub settings: BTreeMap<String, &'a RawValue>,
}

#[derive(Default)]
pub(super) struct Templates<'a> {
    pub species: BTreeMap<u16, SpeciesTemplates<'a>>,
    pub quests: BTreeMap<String, QuestTemplate>,
    pub upgrades: Option<&'a RawValue>,
    pub player_level: Option<&'a RawValue>,
}

impl<'a> Templates<'a> {
    pub fn parse(json: &'a [u8], skipped: &mut Vec<SkippedEntry>) -> Result<Self, GameMasterError> {
        let list: Vec<Template> = serde_json::from_slice(json).map_err(|error| {
            GameMasterError::Malformed(format!("expected a JSON array of templates: {error}"))
        })?;
        let mut templates = Self::default();
        for template in list {
            if let Err(error) = templates.add_template(&template) {
                skipped.push(SkippedEntry::new(&template.template_id, error));
            }
        }
        Ok(templates)
    }

    fn add_template(&mut self, template: &Template<'a>) -> Result<(), Box<dyn std::error::Error>> {
        let Template { template_id, data } = template;
        // As in `V0001_POKEMON_BULBASAUR` and `FORMS_V0001_POKEMON_BULBASAUR`.
        let dex = template_id
            .split('_')
            .find_map(|part| part.strip_prefix('V')?.parse().ok());
        let dex = dex
            .filter(|&dex| dex > 0)
            .ok_or("`templateId` has no Pokédex number");
        if let Some(settings) = data.pokemon_settings {
            let key: SettingsKey = serde_json::from_str(settings.get())?;
            let species = self.species.entry(dex?).or_default();
            species.pokemon = key.pokemon_id;
            species.settings.insert(key.form.0, settings);
        } else if let Some(settings) = data.form_settings {
            let FormSettings { pokemon, forms } = serde_json::from_str(settings.get())?;
            let species = self.species.entry(dex?).or_default();
            (species.pokemon, species.forms) = (pokemon, forms);
        } else if let Some(quest) = data.evolution_quest_template {
            self.quests
                .insert(template_id.clone(), serde_json::from_str(quest.get())?);
        } else if template_id == "POKEMON_UPGRADE_SETTINGS" {
            self.upgrades = data.pokemon_upgrades;
        } else if template_id == "PLAYER_LEVEL_SETTINGS" {
            self.player_level = data.player_level;
        }
        Ok(())
    }
}
