//! Words the errors of a request's rows.

use super::error::{RowError, UnresolvedName};
use super::field::KnownField;
use super::identity::SimilarNames;

use crate::dataset::Table;
use crate::pokemon::{NameError, ObservationError, SpeciesId};
use crate::problem::message::{List, Message, Quoted, message};
use crate::problem::{Code, Locale, Problem, describe_cell_error};
use crate::service::model::MIN_PUBLIC_GROUP_ROWS;

/// Explains how to disable `field`, if it is an optional input of the formula.
fn suggest_disabling(message: Message, field: &str) -> Message {
    use KnownField::{Cp, Height, Species, Weight};
    if let Ok(Species | Cp | Height | Weight) | Err(_) = field.parse() {
        return message;
    }
    let hint = message!(
        "If the column means something else, disable it with `?columns={disable}`.",
        disable = format!("{field}:")
    );
    message.with_sentence(hint)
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
        let mut suggestions = Vec::new();
        let (code, field, message): (_, &str, _) = match error {
            RowError::Read(error) => return Problem::from(&**error),
            RowError::InvalidCell { field, error } => {
                let message = describe_cell_error(field, error).into_message();
                (Code::InvalidValue, field, suggest_disabling(message, field))
            }
            RowError::InvalidWord { field, value, expected } => {
                let field = field.as_str();
                let message = message!(invalid_word: "`{field}` is {value}; it must be {expected}.",
                    field, value = Quoted(value), expected = List::with_or(*expected));
                (Code::InvalidValue, field, suggest_disabling(message, field))
            }
            RowError::MissingField(field) => (
                Code::MissingInput,
                field,
                message!("This model requires `{field}`.", field),
            ),
            RowError::EarlierScan => (
                Code::InvalidValue,
                "ancestor",
                message!(earlier_scan: "This row is an earlier scan of a Pokémon that the export lists \
                    again: Calcy IV marks it in `Ancestor?`."),
            ),
            RowError::NoLeague => (
                Code::InvalidValue,
                "evolves_to",
                message!(no_league: "`best_rank` requires a league, as in `?leagues=great`."),
            ),
            RowError::Name(name) => return self.describe_name(name),
            RowError::Observation(error @ ObservationError::OutOfRange { field, .. }) => {
                let message = Problem::from(error.clone()).into_message();
                (Code::InvalidValue, field, suggest_disabling(message, field))
            }
            RowError::Observation(error) => return error.clone().into(),
            RowError::Prediction(error) => return locale.describe_prediction_error(error),
            RowError::SpeciesNotInModel { species, trained_species } => (
                Code::NotInModel,
                "species",
                message!(species: "This model was not trained on {name}, only on {trained}. \
                    Use `?model=game` for other species.",
                    name = locale.name_species(*species), trained = List::with_and(name_all(trained_species)))
                .with_param("species", &locale.game[*species].id),
            ),
            RowError::GroupNotInModel { group_by } => (
                Code::NotInModel,
                group_by.last().map_or("group_by", String::as_str),
                message!(group: "No training row of this model had this {fields}. Check the spelling.",
                    fields = List::with_and(group_by.iter().map(|name| Quoted(name)))),
            ),
            RowError::BranchNotInModel { is_requested, trained_branches } => {
                let remedy = match (is_requested, trained_branches.is_empty()) {
                    (true, true) => message!("Omit `evolves_to`, or use `?model=game`."),
                    (true, false) => message!(
                        "Request {branches}, or use `?model=game`.",
                        branches = List::with_or(name_all(trained_branches))
                    ),
                    (false, _) => message!("Set `evolves_to` as in its training rows, or use `?model=game`."),
                };
                suggestions = locale.list_suggestions(trained_branches.iter().copied());
                let message = message!(branch: "This model was not trained on that evolution of this species.");
                (Code::NotInModel, "evolves_to", message.with_sentence(remedy))
            }
            RowError::SmallGroup => {
                let message = message!(small_group: "This model has fewer than {min} distinct rows for this request, or no \
                    more than it has weights, so the prediction would reveal them. Send the token, or use `?model=game`.", min = MIN_PUBLIC_GROUP_ROWS);
                return Problem::new(Code::Unauthorized, message);
            }
            RowError::AboveMaxCp { species, max_cp } => (
                Code::ImpossibleClues,
                "cp",
                message!(above_max_cp: "The CP of {name} is at most {max}.", name = locale.name_species(*species), max = max_cp)
                    .with_param("species", &locale.game[*species].id),
            ),
            RowError::UnknownEvolution => (
                Code::NotInModel,
                "species",
                message!(unknown_evolution: "This model does not know which evolution the row takes, \
                    so its cost is unknown. Use `?model=game`."),
            ),
            RowError::UnknownGender => (
                Code::MissingInput,
                "gender",
                message!(unknown_gender: "The evolution of this Pokémon depends on its gender. Set `gender`."),
            ),
            RowError::UnbudgetedPurification => (
                Code::InvalidValue,
                "purify",
                message!(plan_purify: "A plan does not budget purification. Remove `purify`, and \
                    `Purified` from `evolves_to`, or send the values of the purified Pokémon."),
            ),
            RowError::UnbudgetedMega => (
                Code::InvalidValue,
                "evolves_to",
                message!(plan_mega: "A plan does not budget Mega Energy. Set `evolves_to` to the base form."),
            ),
            RowError::Overflow { input } => (
                Code::InvalidValue,
                input,
                message!(overflow: "`{field}` is so far outside the training range that the prediction overflows.", field = input),
            ),
        };
        Problem::new(code, message)
            .with_field(field)
            .with_suggestions(suggestions)
    }

    /// Words the error of the row at `index`, with its line number if `table` has lines.
    #[cold]
    pub fn describe_batch_row(&self, error: &RowError, table: &Table, index: usize) -> Problem {
        self.describe(error).with_line(table.find_line(index))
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
