//! Scores a model on labelled rows.

mod scorer;

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use self::scorer::BoundModel;
pub use self::scorer::{Comparison, EvaluationError, Score, ScoreWarnings, Scorer};
use super::context::ServiceContext;
use super::input::{
    CP_NEW, ColumnMapping, KnownField, LabelledDataset, ModelFields, RowError, resolve_identity,
};
use super::model::Predictor;
use super::predict::Interval;
use crate::dataset::RowSource;

pub struct EvaluationRequest<'a> {
    pub predictor: &'a Predictor,
    pub compared: Option<&'a Predictor>,
    pub columns: ColumnMapping,
    pub has_residuals: bool,
}

pub struct EvaluationResult {
    pub score: Score,
    /// The fraction of the used rows whose target is within the predicted range.
    pub coverage: f64,
    /// The header that was read as each field.
    pub headers: ColumnMapping,
    pub comparison: Option<Comparison>,
    pub residuals: Option<Vec<Residual>>,
}

/// One row's target and prediction.
pub struct Residual {
    pub line: u64,
    /// The id of a real species, or else the name in the row.
    pub species: Option<String>,
    pub outcome: Result<(f64, Interval), RowError>,
}

/// Blocks until it is done or `is_cancelled` is set.
///
/// # Errors
/// If the rows are invalid, the model predicts none, or the two models cannot be compared.
pub fn evaluate_model(
    context: &ServiceContext,
    request: &EvaluationRequest<'_>,
    source: RowSource<'_>,
    is_cancelled: &AtomicBool,
) -> Result<EvaluationResult, EvaluationError> {
    let &EvaluationRequest {
        predictor,
        compared,
        ..
    } = request;
    let fields = match compared {
        Some(compared) => merge_fields(predictor, compared)?,
        None => predictor.list_fields(),
    };
    // A regression ignores the formula's optional inputs, and its datasets can be large.
    let known_fields = match [predictor]
        .into_iter()
        .chain(compared)
        .all(|model| model.as_regression().is_some())
    {
        true => &[&KnownField::IDENTITY[..], &[KnownField::Cp]].concat(),
        false => KnownField::ALL,
    };
    let schema = context.schemas.build_evaluation_schema(
        &fields,
        predictor.get_target(),
        known_fields,
        &request.columns,
    )?;
    let dataset = &LabelledDataset::read(source, &schema)?;
    let (row_count, limit) = (
        dataset.table.get_row_count(),
        context.limits.prediction_rows.get(),
    );
    if request.has_residuals && row_count > limit {
        return Err(EvaluationError::TooManyResiduals { row_count, limit });
    }
    let scorer = Scorer {
        dataset,
        game: &context.game,
        is_cancelled,
    };
    context.fitting_pool.install(|| {
        let model = scorer.bind_model(predictor)?;
        let compared = compared
            .map(|compared| scorer.bind_model(compared))
            .transpose()?;
        let compute_residuals = || {
            (0..row_count)
                .into_par_iter()
                .map(|row| compute_residual(&scorer, &model, row))
                .collect()
        };
        let (score, coverage) = scorer.score_rows(&model)?;
        Ok(EvaluationResult {
            score,
            coverage,
            headers: dataset.list_headers(),
            comparison: compared
                .map(|compared| scorer.compare_models([&model, &compared]))
                .transpose()?,
            residuals: request.has_residuals.then(compute_residuals),
        })
    })
}

/// Returns the fields of both models. Fails if they differ in target, or in the type or the header
/// (and so possibly the unit) of a field other than the game's.
fn merge_fields(first: &Predictor, second: &Predictor) -> Result<ModelFields, EvaluationError> {
    if first.get_target() != second.get_target() {
        return Err(EvaluationError::DifferentTargets(
            [first, second].map(|model| model.get_target().to_owned()),
        ));
    }
    let (mut fields, other) = (first.list_fields(), second.list_fields());
    let is_known =
        |name: &str| name == CP_NEW || KnownField::ALL.iter().any(|field| field.as_str() == name);
    let other_numbers = other
        .numeric_names
        .iter()
        .map(String::as_str)
        .chain([second.get_target()]);
    let is_conflicting = |&name: &&str| {
        let is_shared =
            name == first.get_target() || fields.numeric_names.iter().any(|own| own == name);
        fields.text_names.iter().any(|own| own == name)
            || (is_shared && !is_known(name) && fields.columns.get(name) != other.columns.get(name))
    };
    let numeric_group = other
        .text_names
        .iter()
        .find(|name| fields.numeric_names.contains(name));
    if let Some(name) = other_numbers
        .filter(is_conflicting)
        .chain(numeric_group.map(String::as_str))
        .next()
    {
        return Err(EvaluationError::ConflictingField(name.to_owned()));
    }
    for (names, mut added) in [
        (&mut fields.numeric_names, other.numeric_names),
        (&mut fields.text_names, other.text_names),
    ] {
        added.retain(|name| !names.contains(name));
        names.extend(added);
    }
    fields.columns = other.columns.into_iter().chain(fields.columns).collect();
    Ok(fields)
}

fn compute_residual(
    &Scorer { dataset, game, .. }: &Scorer<'_>,
    model: &BoundModel<'_>,
    index: usize,
) -> Residual {
    let name = dataset
        .get_row(index)
        .ok()
        .and_then(|row| resolve_identity(row, game).ok()?.species);
    let outcome = model
        .predictor
        .compute_estimate(index)
        .and_then(|estimate| {
            let actual = dataset
                .get_numbers(model.target)
                .get(index)
                .filter(|value| !value.is_nan());
            let actual = actual.ok_or_else(|| RowError::MissingField(model.target.to_owned()))?;
            Ok((*actual, estimate.to_interval()))
        });
    Residual {
        line: dataset.get_line(index),
        species: name.map(|name| name.result.map_or(name.text, |id| &game[id].id).to_owned()),
        outcome,
    }
}
