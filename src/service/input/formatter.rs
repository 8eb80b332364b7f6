//! Words the errors of a request's rows.

use super::error::{RowError, UnresolvedName};
use super::field::KnownField;
use super::identity::SimilarNames;
use super::ignored::IgnoredInput;
use crate::dataset::Records;
use crate::pokemon::{NameError, ObservationError, SpeciesId};
use crate::problem::message::{List, Quoted, message, truncate_text};
use crate::problem::{Code, Locale, Problem, Warning, WarningCode, describe_cell_error};
use crate::service::model::MIN_PUBLIC_GROUP_ROWS;
impl From<&IgnoredInput> for Warning {
    fn from(input: &IgnoredInput) -> Self {
        let (field, message) = match input {
            IgnoredInput::Misspelt { key, field } => (
                key.as_str(),
                message!(misspelt: "{key} was ignored. Did you mean `{suggestion}`?", key = Quoted(key), suggestion = field),
            ),
            IgnoredInput::Superseded { key, field, header } => (
                key.as_str(),
                message!(superseded: "{key} was ignored, since `{field}` is read from {header}. Choose with `columns`.",
                    key = Quoted(key), field, header = Quoted(header)),
            ),
            IgnoredInput::QueryParameter(name) => (
                *name,
                message!(query_parameter: "`{key}` was ignored, since it is not a field of a row. Send it in the query of `/predict`.",
                    key = *name),
            ),
            IgnoredInput::ContradictedFlag(field) => (
                field.as_str(),
                message!(contradicted_flag: "`{field}` is false, but was ignored, since the species name sets it to true. \
                    Correct one of them.", field = field.as_str()),
            ),
            IgnoredInput::UnknownQualifier { field, text } => (
                field.as_str(),
                message!(unknown_qualifier: "{value} was ignored, since it is not a known form. \
                    If it is a costume, the Pokémon may not evolve.", value = Quoted(text)),
            ),
            IgnoredInput::InapplicableShadow(text) => (
                KnownField::EvolvesTo.as_str(),
                message!(inapplicable_shadow: "`Shadow` in {value} was ignored, since the result is not a \
                    shadow Pokémon. Check `shadow` and `purify`.", value = Quoted(text)),
            ),
            IgnoredInput::InvalidId => (
                KnownField::Id.as_str(),
                message!(invalid_id: "`id` was ignored, since it is too long, or neither a string nor an integer."),
            ),
            IgnoredInput::MissingIv(field) => (
                field.as_str(),
                message!(missing_iv: "Two IVs were found, but not `{field}`. Rename its column, or map it with `columns`.",
                    field = field.as_str()),
            ),
            IgnoredInput::UnreliableLucky => (
                KnownField::Lucky.as_str(),
                message!(unreliable_lucky: "`Lucky` was ignored, since Calcy IV set it for Pokémon that are not lucky. \
                    To use it, rename it to `Lucky?`."),
            ),
        };
        Self::new(WarningCode::IgnoredField, message).with_field(truncate_text(field).to_string())
    }
}

/// Explains how to disable `field`, if it is an optional input of the formula.
fn suggest_disabling(problem: Problem, field: &str) -> Problem {
    use KnownField::{Cp, Height, Species, Weight};
    if let Ok(Species | Cp | Height | Weight) | Err(_) = field.parse() {
        return problem;
    }
    let hint = message!(
        "If the column means something else, disable it with `?columns={disable}`.",
        disable = format!("{field}:")
    );
    Problem::new(
        problem.get_code(),
        problem.into_message().with_sentence(hint),
    )
    .with_field(field)
}

pub struct RowErrorFormatter<'a> {
    pub locale: Locale<'a>,
    /// `None` searches for each unknown name, which is too slow for a batch.
    similar_names: Option<SimilarNames<'a>>,
}

impl<'a> RowErrorFormatter<'a> {
    pub fn new(locale: Locale<'a>) -> Self {
        Self {
            locale,
            similar_names: None,
        }
    }

    pub fn with_similar_names(locale: Locale<'a>, similar_names: SimilarNames<'a>) -> Self {
        Self {
            locale,
            similar_names: Some(similar_names),
        }
    }

    pub fn describe(&self, error: &RowError) -> Problem {
        let locale = self.locale;
        let name_all = |species: &[SpeciesId]| {
            Vec::from_iter(species.iter().map(|&id| locale.name_species(id)))
        };
        match error {
            RowError::Read(error) => Problem::from(&**error),
            RowError::InvalidCell { field, error } => {
                suggest_disabling(describe_cell_error(field, error), field)
            }
            RowError::InvalidWord {
                field,
                value,
                expected,
            } => {
                let message = message!(invalid_word: "`{field}` is {value}; it must be {expected}.",
                    field = field.as_str(), value = Quoted(value), expected = List::with_or(*expected));
                suggest_disabling(
                    Problem::new(Code::InvalidValue, message).with_field(field.as_str()),
                    field.as_str(),
                )
            }
            RowError::MissingField(field) => Problem::new(
                Code::MissingInput,
                message!("This model requires `{field}`.", field),
            )
            .with_field(field),
            RowError::EarlierScan => {
                let message = message!(earlier_scan: "This row is an earlier scan of a Pokémon that the export lists \
                    again: Calcy IV marks it in `Ancestor?`.");
                Problem::new(Code::InvalidValue, message).with_field(KnownField::Ancestor.as_str())
            }
            RowError::NoLeague => {
                let message =
                    message!(no_league: "`best_rank` requires a league, as in `?leagues=great`.");
                Problem::new(Code::InvalidValue, message).with_field(KnownField::EvolvesTo.as_str())
            }
            RowError::Name(name) => self.describe_name(name),
            RowError::Observation(error @ ObservationError::OutOfRange { field, .. }) => {
                suggest_disabling(error.clone().into(), field)
            }
            RowError::Observation(error) => error.clone().into(),
            RowError::Prediction(error) => locale.describe_prediction_error(error),
            RowError::SpeciesNotInModel {
                species,
                trained_species,
            } => {
                let message = message!(species: "This model was not trained on {name}, only on {trained}. \
                    Use `?model=game` for other species.",
                    name = locale.name_species(*species), trained = List::with_and(name_all(trained_species)));
                Problem::new(
                    Code::NotInModel,
                    message.with_param("species", &locale.game[*species].id),
                )
                .with_field(KnownField::Species.as_str())
            }
            RowError::GroupNotInModel { group_by } => {
                let message = message!(group: "No training row of this model had this {fields}. Check the spelling.",
                    fields = List::with_and(group_by.iter().map(|name| Quoted(name))));
                group_by
                    .last()
                    .into_iter()
                    .fold(Problem::new(Code::NotInModel, message), Problem::with_field)
            }
            RowError::BranchNotInModel {
                is_requested,
                trained_branches,
            } => {
                let remedy = match (is_requested, trained_branches.is_empty()) {
                    (true, true) => message!("Omit `evolves_to`, or use `?model=game`."),
                    (true, false) => message!(
                        "Request {branches}, or use `?model=game`.",
                        branches = List::with_or(name_all(trained_branches))
                    ),
                    (false, _) => {
                        message!("Set `evolves_to` as in its training rows, or use `?model=game`.")
                    }
                };
                let message = message!(branch: "This model was not trained on that evolution of this species.");
                Problem::new(Code::NotInModel, message.with_sentence(remedy))
                    .with_field(KnownField::EvolvesTo.as_str())
                    .with_suggestions(locale.list_suggestions(trained_branches.iter().copied()))
            }
            RowError::SmallGroup => {
                let message = message!(small_group: "This model has fewer than {min} distinct rows for this request, or no \
                    more than it has weights, so the prediction would reveal them. Send the token, or use `?model=game`.", min = MIN_PUBLIC_GROUP_ROWS);
                Problem::new(Code::Unauthorized, message)
            }
            RowError::AboveMaxCp { species, max_cp } => {
                let message = message!(above_max_cp: "The CP of {name} is at most {max}.", name = locale.name_species(*species), max = max_cp);
                Problem::new(
                    Code::ImpossibleClues,
                    message.with_param("species", &locale.game[*species].id),
                )
                .with_field(KnownField::Cp.as_str())
            }
            RowError::UnknownEvolution => {
                let message = message!(unknown_evolution: "This model does not know which evolution the row takes, \
                    so its cost is unknown. Use `?model=game`.");
                Problem::new(Code::NotInModel, message).with_field(KnownField::Species.as_str())
            }
            RowError::Overflow { input } => {
                let message = message!(overflow: "`{field}` is so far outside the training range that the prediction overflows.", field = input);
                Problem::new(Code::InvalidValue, message).with_field(input)
            }
        }
    }

    /// Words the error of the row at `index`, with its line number if `records` has lines.
    #[cold]
    pub fn describe_batch_row(&self, error: &RowError, records: &Records, index: usize) -> Problem {
        let problem = records
            .get(index)
            .err()
            .map_or_else(|| self.describe(error), Problem::from);
        problem.with_line(records.get_line(index))
    }

    pub fn describe_name(&self, UnresolvedName { field, text, error }: &UnresolvedName) -> Problem {
        let similar = match (&self.similar_names, error) {
            (Some(similar_names), _) => similar_names
                .get(text.as_str())
                .cloned()
                .unwrap_or_default(),
            (None, NameError::Unknown) => self.locale.game.suggest_species(text),
            (None, _) => Vec::new(),
        };
        self.locale
            .describe_name_error(field.as_str(), text, error, &similar)
    }
}
