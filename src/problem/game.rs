//! Converts the game's errors to problems.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::code::Code;
use super::document::{Problem, Suggestion};
use crate::pokemon::{
    Condition, Conflict, Evolution, Game, GameVersion, Language, Level, NameError, Observation,
    ObservationError, PredictionError, SpeciesId,
};
use crate::problem::message::{List, Message, Quoted, message};

const MAX_SUGGESTIONS: usize = 20;
const CURRENT_MODEL: &str = GameVersion::Current.get_model_id();

impl From<ObservationError> for Problem {
    fn from(error: ObservationError) -> Self {
        let (field, message) = match error {
            ObservationError::OutOfRange { field, allowed } => (
                field,
                message!(integer_range: "`{field}` must be an integer from {min} to {max}.",
                    field, min = allowed.start(), max = allowed.end()),
            ),
            ObservationError::MissingCp => (
                "cp",
                message!(missing_cp: "`cp` is required, unless all three IVs are given."),
            ),
            ObservationError::NotShadow => (
                "purify",
                message!(not_shadow: "Only a shadow Pokémon can be purified. Set `shadow`, or omit \
                    `purify` and any `Purified` in `evolves_to`."),
            ),
            ObservationError::InvalidLevel => (
                "level",
                message!(invalid_level: "`level` must be from {min} to {max}, in steps of 0.5.",
                    min = Level::MIN, max = Level::MAX),
            ),
            ObservationError::LevelsReversed { min, max } => (
                "level",
                message!(levels_reversed: "`level_min` ({min}) exceeds `level_max` ({max}).", min, max),
            ),
            ObservationError::IncompatibleWithShadow { flag } => (
                flag,
                message!(incompatible_with_shadow: "A shadow Pokémon cannot be {field}. \
                    Omit `shadow` or `{field}`.", field = flag),
            ),
        };
        Self::new(Code::InvalidValue, message).with_field(field)
    }
}

/// Names species in one language.
#[derive(Clone, Copy)]
pub struct Locale<'a> {
    pub game: &'a Game,
    pub language: Language,
}

impl<'a> Locale<'a> {
    pub fn name_species(self, species: SpeciesId) -> &'a str {
        self.game[species].get_name(self.language)
    }

    /// Returns at most [`MAX_SUGGESTIONS`] suggestions.
    pub fn list_suggestions(self, species: impl IntoIterator<Item = SpeciesId>) -> Vec<Suggestion> {
        let suggestions = species.into_iter().map(|id| Suggestion {
            id: self.game[id].id.to_string(),
            name: self.name_species(id).to_owned(),
        });
        suggestions.take(MAX_SUGGESTIONS).collect()
    }

    /// `text` is the value of `field`. `similar` is suggested if the name is unknown.
    pub fn describe_name_error(
        self,
        field: &str,
        text: &str,
        error: &NameError,
        similar: &[SpeciesId],
    ) -> Problem {
        let value = Quoted(text);
        let (code, message, suggested) = match *error {
            NameError::Unknown => {
                let message = message!("No species is named {value}.", value);
                let hint = match similar.first() {
                    Some(&best) => message!(
                        "Did you mean {suggestion}?",
                        suggestion = self.name_species(best)
                    ),
                    None => message!("GET /species?q= searches the names."),
                };
                (
                    Code::UnknownSpecies,
                    message.with_sentence(hint),
                    similar.to_vec(),
                )
            }
            NameError::ConflictingGender => {
                let message = message!(conflicting_gender: "The gender in {value} or its form differs from `gender`.", value);
                return Problem::new(Code::InvalidValue, message).with_field("gender");
            }
            NameError::Ambiguous { female, male } => (
                Code::AmbiguousSpecies,
                message!(
                    "{value} matches {female} and {male}. Name one of them, or set `gender`.",
                    value,
                    female = self.name_species(female),
                    male = self.name_species(male)
                ),
                vec![female, male],
            ),
            NameError::UnknownForm { species, .. } => {
                let megas = self.game.list_megas(species);
                let forms = Vec::from_iter(self.game.list_forms(species).iter().chain(megas));
                (
                    Code::UnknownForm,
                    message!(
                        "{value}: {name} has no such form. Use {forms}.",
                        value,
                        name = self.name_species(species),
                        forms = List::with_or(forms.iter().map(|form| Quoted(&form.id)))
                    )
                    .with_param("species", &self.game[species].id),
                    forms.iter().map(|form| form.index).collect(),
                )
            }
        };
        Problem::new(code, message)
            .with_field(field)
            .with_suggestions(self.list_suggestions(suggested))
    }

    /// Returns the warning for an event-only `evolution`.
    pub fn describe_event_evolution(self, evolution: &Evolution) -> Message {
        message!(
            "{name} evolves into {evolves_to_name} only during events that enable it.",
            name = self.name_species(evolution.from),
            evolves_to_name = self.name_species(evolution.to)
        )
        .with_param("species", &self.game[evolution.from].id)
        .with_param("evolves_to", &self.game[evolution.to].id)
    }

    fn describe_condition(self, target: SpeciesId, condition: Condition) -> Message {
        let evolves_to_name = self.name_species(target);
        let message = match condition.get_highest_stat() {
            Some(stat) => message!(
                "It evolves into {evolves_to_name} only if `{iv}` is its highest IV.",
                evolves_to_name,
                iv = stat.get_field_name()
            ),
            None => message!(
                "It evolves into {evolves_to_name} only if it is {gender}.",
                evolves_to_name,
                gender = condition.as_str()
            ),
        };
        message
            .with_param("evolves_to", &self.game[target].id)
            .with_param("condition", condition)
    }

    /// Returns the species that the client may have meant.
    fn list_alternatives(self, error: &PredictionError) -> Vec<SpeciesId> {
        match *error {
            PredictionError::FinalForm {
                species,
                evolving_form,
                evolves_in_current_version: false,
            } => evolving_form
                .into_iter()
                .chain(self.game.list_ancestors(species))
                .collect(),
            PredictionError::NotADescendant {
                ref descendants, ..
            } => descendants.clone(),
            PredictionError::NoMatch { matching_form, .. } => Vec::from_iter(matching_form),
            _ => Vec::new(),
        }
    }

    pub fn describe_prediction_error(self, error: &PredictionError) -> Problem {
        let get_name = |species| self.name_species(species);
        let (code, field, species, message) = match *error {
            PredictionError::NotInVersion { species } => (
                Code::NotInModel,
                "species",
                species,
                message!(not_in_version: "{name} was not in the game of July 2016. Use `?model={model}`.",
                    name = get_name(species), model = CURRENT_MODEL),
            ),
            PredictionError::FinalForm { species, evolving_form, evolves_in_current_version } => {
                let name = get_name(species);
                let message = if evolves_in_current_version {
                    message!(final_in_version: "{name} did not evolve in the game of July 2016. \
                        It does now: use `?model={model}`.", name, model = CURRENT_MODEL)
                } else {
                    let hint = evolving_form.map(|form| {
                        message!("{form_name} does: for that form, use `{form}`.",
                            form_name = get_name(form), form = self.game[form].id)
                    });
                    message!(no_evolution: "{name} does not evolve.", name)
                        .with_sentence(hint)
                        .with_sentence(message!("To get its own values from `/predict`, add `?include=current`."))
                };
                (Code::FinalForm, "species", species, message)
            }
            PredictionError::FinalForGender { species, target, condition } => (
                Code::FinalForm,
                "gender",
                species,
                message!(gender: "This {name} does not evolve.", name = get_name(species))
                    .with_sentence(self.describe_condition(target, condition)),
            ),
            PredictionError::ShadowMega { species } => (
                Code::ImpossibleEvolution,
                "evolves_to",
                species,
                message!(shadow_mega: "A shadow {name} cannot Mega Evolve. Set `purify`.", name = get_name(species)),
            ),
            PredictionError::NotADescendant { species, target, ref descendants } => (
                Code::ImpossibleEvolution,
                "evolves_to",
                species,
                message!(not_a_descendant: "{name} does not evolve into {evolves_to_name}. It evolves into {descendants}.",
                    name = get_name(species), evolves_to_name = get_name(target),
                    descendants = List::with_or(descendants.iter().copied().map(get_name)))
                .with_param("evolves_to", &self.game[target].id),
            ),
            PredictionError::ConditionNotMet { species, target, condition } => (
                Code::ImpossibleEvolution,
                "evolves_to",
                species,
                message!(condition_not_met: "This {name} cannot take that branch.", name = get_name(species))
                    .with_sentence(self.describe_condition(target, condition))
                    .with_sentence(message!("Omit `evolves_to` to list its evolutions.")),
            ),
            PredictionError::NoMatch {
                species,
                version,
                ref observation,
                ref conflict,
                matching_form,
                matching_version,
                matching_flag,
            } => {
                let form_hint = matching_form.map(|form| {
                    message!("{form_name} matches: for that form, use `{form}`.",
                        form_name = get_name(form), form = self.game[form].id)
                });
                let flag_hint = matching_flag.map(|would_fit| {
                    message!("The inputs would match with `{would_fit}` set.", would_fit)
                });
                let version_hint = matching_version.map(|version| {
                    message!("The inputs match another game version: use `?model={would_fit}`, \
                        or a model trained on its data.", would_fit = version.get_model_id())
                });
                let (name, model) = (get_name(species), version.get_model_id());
                let message = match observation.cp {
                    Some(cp) => message!("No {name} of CP {cp} matches in model `{model}`.", name, cp, model),
                    None => message!("No {name} with these IVs matches in model `{model}`.", name, model),
                };
                let message = message
                    .with_sentence(describe_conflict(conflict, version, observation))
                    .with_sentence(flag_hint)
                    .with_sentence(form_hint)
                    .with_sentence(version_hint);
                (Code::ImpossibleClues, conflict.get_field_name(), species, message)
            }
        };
        Problem::new(code, message.with_param("species", &self.game[species].id))
            .with_field(field)
            .with_suggestions(self.list_suggestions(self.list_alternatives(error)))
    }
}

fn describe_conflict(
    conflict: &Conflict,
    version: GameVersion,
    observation: &Observation,
) -> Message {
    let field = conflict.get_field_name();
    match conflict {
        Conflict::CpOutOfRange(range) => describe_range(field, range, observation.cp),
        Conflict::CpUnreachable => message!(cp_unreachable: "No level and IVs produce that CP."),
        Conflict::IvFloor(min_iv) => {
            message!(iv_floor: "Each IV of a {field} Pokémon is at least {min}, and no such IVs \
                produce that CP.", field, min = min_iv)
        }
        Conflict::Hp(range) => describe_range(field, range, observation.hp),
        Conflict::Stardust(Some(range)) => describe_range(field, range, observation.stardust),
        Conflict::Stardust(None) => {
            message!(no_power_up: "The other inputs imply a level that has no power-up.")
        }
        Conflict::Level(range) => describe_range(field, range, Some(observation.level_min)),
        Conflict::LevelTooHigh => {
            let limit = if observation.best_buddy {
                Level::MAX_POWER_UP
            } else {
                Level::MAX
            };
            message!(level_too_high: "The maximum level is {max}.", max = version.get_max_level().min(limit))
        }
        Conflict::Stars(range) => describe_range(field, range, observation.stars),
        Conflict::Iv(stat, range) => describe_range(field, range, observation.ivs[*stat as usize]),
    }
}

/// `range` can have gaps, so it may contain the rejected `value`.
fn describe_range<T: Display + PartialOrd + Serialize>(
    field: &str,
    range: &RangeInclusive<T>,
    value: Option<T>,
) -> Message {
    let (min, max) = (range.start(), range.end());
    match value {
        Some(value) if range.contains(&value) => {
            message!(gap: "The other inputs allow `{field}` from {min} to {max}, but not {value}.",
                field, min, max, value)
        }
        _ if min == max => message!(range: "The other inputs imply `{field}` {min}.", field, min)
            .with_param("max", max),
        _ => {
            message!(range: "The other inputs imply `{field}` from {min} to {max}.", field, min, max)
        }
    }
}
