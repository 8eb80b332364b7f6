//! Scores a model on labelled rows.

mod breakdown;
mod drift;
mod evaluation;
mod evaluator;

use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

pub(super) use self::drift::DriftDetector;
use self::evaluation::{ComparedModel, Comparison};
pub use self::evaluation::{Evaluation, Residual};
pub(super) use self::evaluator::{Evaluator, Score};
use super::context::ServiceContext;
use super::history::RowHistory;
use super::input::{
    CP_NEW, ColumnMapping, KnownField, LabelledDataset, ModelFields, get_numeric_kind,
};
use super::model::{DEFAULT_REFERENCE, Model, Predictor};
use crate::dataset::{Field, RowSource};
use crate::problem::message::{Message, Quoted, message};
use crate::problem::{Code, Problem};

/// A model, and the id or name that the request has for it.
#[derive(Clone, Copy)]
pub struct RequestedModel<'a> {
    pub model: &'a Model,
    pub reference: &'a str,
}

pub struct EvaluationRequest<'a> {
    pub evaluated: RequestedModel<'a>,
    pub compared: Option<RequestedModel<'a>>,
    pub columns: ColumnMapping,
    pub has_residuals: bool,
    pub is_by_evolution: bool,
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
) -> Result<Evaluation, Problem> {
    let model = request.evaluated.model;
    let predictor = &model.get_loaded()?.predictor;
    let compared = (request.compared.map(|compared| compared.model.get_loaded()))
        .transpose()?
        .map(|loaded| &loaded.predictor);
    let fields = match compared {
        Some(compared) => merge_fields(predictor, compared)
            .map_err(|message| Problem::new(Code::InvalidValue, message).with_field("compare"))?,
        None => predictor.list_fields(),
    };
    // A regression ignores the formula's optional inputs, and its datasets can be large.
    let is_plain_regression = |RequestedModel { model, reference }| {
        let loaded = model.get_loaded();
        reference != DEFAULT_REFERENCE
            && loaded.is_ok_and(|it| it.predictor.as_regression().is_some())
    };
    let known_fields = match !request.is_by_evolution
        && is_plain_regression(request.evaluated)
        && request.compared.is_none_or(is_plain_regression)
    {
        true => &[&KnownField::IDENTITY[..], &[KnownField::Cp]].concat(),
        false => KnownField::ALL,
    };
    let (mut schema_fields, target) = (fields.to_fields(), predictor.get_target());
    for field in &mut schema_fields {
        // A breakdown also covers the rows that the model cannot predict.
        field.is_required = !request.is_by_evolution
            || matches!(field.name.parse(), Ok(KnownField::Species | KnownField::Cp));
    }
    schema_fields.push(Field::new_required(target, get_numeric_kind(target)));
    let schema = context.schemas.build_upload_schema(
        schema_fields,
        known_fields,
        fields.columns,
        &request.columns,
    )?;
    let dataset = &LabelledDataset::read(source, &schema)?;
    let (row_count, limit) = (
        dataset.table.get_row_count(),
        context.limits.prediction_rows.get(),
    );
    if request.has_residuals && row_count > limit {
        let message = message!(
            too_many_residuals: "The data has {row_count} rows; `residuals` is limited to \
            {limit} (`limits.prediction_rows`). Split the file.",
            row_count, limit,
        );
        return Err(Problem::new(Code::TooLarge, message).with_field("residuals"));
    }
    context.fitting_pool.install(|| {
        let build_evaluator = |predictor, reference| {
            let evaluator = Evaluator::new(&context.game, predictor, dataset, "data")?;
            Ok::<_, Problem>(match reference {
                DEFAULT_REFERENCE => evaluator.with_fallback(),
                _ => evaluator,
            })
        };
        let evaluator = build_evaluator(predictor, request.evaluated.reference)?;
        let (score, groups, unknown_species) = if request.is_by_evolution {
            let history = RowHistory::new(&context.game, dataset)?;
            let (score, groups) = evaluator.score_evolutions(&history, is_cancelled)?;
            (
                score,
                Some(groups),
                Some(evaluator.list_unknown_species(&history)),
            )
        } else {
            (
                evaluator
                    .compute_score(is_cancelled)?
                    .require_rows("data")?,
                None,
                None,
            )
        };
        let comparison = request.compared.zip(compared).map(|(compared, predictor)| {
            let other = build_evaluator(predictor, compared.reference)?;
            compare_models([model, compared.model], [&evaluator, &other], is_cancelled)
        });
        let residuals = (0..row_count)
            .into_par_iter()
            .map(|row| evaluator.compute_residual(model, row));
        Ok(Evaluation {
            model: model.id.to_string(),
            rows: score.rows,
            errors: score.metrics,
            coverage: score.coverage,
            headers: dataset.list_headers(),
            sheet: dataset.table.sheet.clone(),
            warnings: score.warnings,
            comparison: comparison.transpose()?,
            groups,
            unknown_species,
            residuals: request.has_residuals.then(|| residuals.collect()),
        })
    })
}

fn compare_models(
    models: [&Model; 2],
    [first, second]: [&Evaluator<'_>; 2],
    is_cancelled: &AtomicBool,
) -> Result<Comparison, Problem> {
    let rows = Vec::from_iter(0..first.dataset.table.get_row_count());
    let totals = [
        first.accumulate_totals(&rows, |row| second.can_score_row(row), is_cancelled)?,
        second.accumulate_totals(&rows, |row| first.can_score_row(row), is_cancelled)?,
    ];
    let models = models
        .iter()
        .zip(&totals)
        .map(|(model, totals)| ComparedModel {
            model: model.id.to_string(),
            errors: totals.accumulator.compute_metrics(),
            coverage: totals.compute_coverage(),
        });
    Ok(Comparison {
        rows: totals[0].accumulator.get_row_count(),
        models: models.collect(),
    })
}

/// Returns the fields of both models. Fails if they differ in target, or in the type or the header
/// (and so possibly the unit) of a field other than the game's.
fn merge_fields(first: &Predictor, second: &Predictor) -> Result<ModelFields, Message> {
    if first.get_target() != second.get_target() {
        return Err(message!(
            different_targets: "This model predicts {target}, and the compared one {other_target}.",
            target = Quoted(first.get_target()), other_target = Quoted(second.get_target()),
        ));
    }
    let (mut fields, other) = (first.list_fields(), second.list_fields());
    let is_known = |name: &str| name == CP_NEW || name.parse::<KnownField>().is_ok();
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
        return Err(message!(
            conflicting_field: "The two models read {field} with different types, headers or \
            units. Evaluate them separately.",
            field = Quoted(name),
        ));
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
