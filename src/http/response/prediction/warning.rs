//! Words a prediction's warnings.

use crate::problem::message::{List, Quoted, message};
use crate::problem::{Warning, WarningCode};
use crate::service::input::{KnownField, RowErrorFormatter};
use crate::service::predict::PredictionWarning;

pub fn describe_warning(
    warning: &PredictionWarning<'_>,
    formatter: &RowErrorFormatter<'_>,
) -> Warning {
    let name_species = |species| formatter.locale.name_species(species);
    let evolves_to = KnownField::EvolvesTo.as_str();
    let (code, field, message) = match warning {
        PredictionWarning::IgnoredInput(input) => return Warning::clone(input),
        PredictionWarning::IgnoredModel(reference) => (
            WarningCode::IgnoredField,
            KnownField::Model.as_str(),
            message!(model: "`model` is {value}, but was ignored: `?model=` takes precedence, and a batch uses only `?model=`.",
                value = Quoted(reference)),
        ),
        PredictionWarning::UnusedInputs(fields) => {
            let message = message!("The regression that predicted this row does not use {fields}. `?model=game` does.",
                fields = List::with_and(fields.iter().map(|field| Quoted(field.as_str()))));
            return Warning::new(WarningCode::InputsIgnored, message);
        }
        PredictionWarning::SpeciesNotTrained(species) => (
            WarningCode::SpeciesNotTrained,
            KnownField::Species.as_str(),
            message!("This model had no training row of {name}, so the prediction is unreliable. Use `?model=game`.", name = name_species(*species)),
        ),
        PredictionWarning::ImpossibleCp(species) => (
            WarningCode::ImpossibleCp,
            KnownField::Cp.as_str(),
            message!(typical_ratio: "No {name} has this CP in the game tables, so the prediction uses the typical ratio of its evolution. Check `cp`.", name = name_species(*species)),
        ),
        PredictionWarning::EventOnly(evolution) => (WarningCode::EventOnly, evolves_to, formatter.locale.describe_event_evolution(evolution)),
        PredictionWarning::UnknownSpecies(name) => {
            (WarningCode::UnknownSpecies, name.field.as_str(), formatter.describe_name(name).into_message())
        }
        PredictionWarning::PooledBranches(species) => (
            WarningCode::UnknownBranch,
            evolves_to,
            message!(pooled: "{name} has several evolutions, and this model does not distinguish them. Train by species \
                with an `evolves_to` column, or use `?model=game`.", name = name_species(*species)),
        ),
        PredictionWarning::MissingBranches(species) => (
            WarningCode::UnknownBranch,
            evolves_to,
            message!(partial: "{name} has several evolutions, and this model was trained on only some. Set `evolves_to`, \
                or use `?model=game`.", name = name_species(*species)),
        ),
        PredictionWarning::OutsideTrainingRange { input, low, high, evolution } => (
            WarningCode::OutsideTrainingRange,
            *input,
            message!("`{field}` is outside the training range, {low} to {high}, so the prediction is unreliable.", field = input, low, high)
                .with_sentence(evolution.map(|species| message!("This applies to {name}.", name = name_species(species)))),
        ),
        PredictionWarning::UncertainRange => {
            let message = message!("This model has too few rows for a 90% range; `coverage` is the probability that it guarantees.");
            return Warning::new(WarningCode::UncertainRange, message);
        }
    };
    Warning::new(code, message).with_field(field)
}
