//! The training use case: reads labelled rows, selects a candidate spec and fits it.

mod baseline;
mod calibration;
mod corrections;
mod data_warnings;
mod diagnostics;
mod fit;
mod formula_row;
mod groups;
mod implicit_terms;
mod outlier;
mod report;
mod selector;
mod trainer;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use itertools::Itertools;

use self::groups::list_required_columns;
use self::implicit_terms::resolve_candidates;
use self::outlier::fit_without_outliers;
use self::trainer::{Trainer, add_test_set_context};
use super::context::ServiceContext;
use super::history::RowHistory;
use super::input::{CP_NEW, KnownField, LabelledDataset, RowSchema, get_numeric_kind};
use super::model::{Predictor, TrainedModel};
use crate::config::presets::CandidateSpec;
use crate::config::{Presets, SpecRequest};
use crate::dataset::{Field, FieldKind, RowSource};
use crate::problem::Problem;

pub struct TrainingRequest<'a> {
    pub data: RowSource<'a>,
    /// `data` is the stored observations, not one upload.
    pub is_stored: bool,
    pub test: Option<RowSource<'a>>,
    pub spec: SpecRequest,
    /// The default model, if the fit is to be compared with it. It must belong to the context.
    pub default_predictor: Option<&'a Predictor>,
}

pub struct Training {
    /// Not yet stored.
    pub model: TrainedModel,
    /// False if the request has no `default_predictor`.
    pub beats_default: bool,
}

/// Blocks until the model is fitted or `is_cancelled` is set.
///
/// # Errors
/// If the spec is invalid, the rows are unreadable, or no candidate can be fitted to them.
pub fn train_model(
    context: &ServiceContext,
    presets: &Presets,
    request: TrainingRequest<'_>,
    is_cancelled: &AtomicBool,
) -> Result<Training, Problem> {
    let start = Instant::now();
    let result = read_and_fit(context, presets, request, is_cancelled);
    let outcome = if result.is_ok() { "fitted" } else { "refused" };
    metrics::counter!("evocp_trainings_total", "outcome" => outcome).increment(1);
    metrics::histogram!("evocp_training_duration_seconds").record(start.elapsed());
    result
}

fn read_and_fit(
    context: &ServiceContext,
    presets: &Presets,
    TrainingRequest {
        mut data,
        is_stored,
        test,
        spec,
        default_predictor,
    }: TrainingRequest<'_>,
    is_cancelled: &AtomicBool,
) -> Result<Training, Problem> {
    let candidates = resolve_candidates(context, presets, spec, &mut data)?;
    let schema = build_schema(context, &candidates, default_predictor)?;
    let dataset = LabelledDataset::read(data, &schema)?;
    let test_schema = context
        .schemas
        .build_test_schema(&schema, dataset.list_unit_columns());
    let test_set = test
        .map(|rows| LabelledDataset::read(rows, &test_schema))
        .transpose();
    let test_set = test_set.map_err(add_test_set_context)?;
    let predicts_cp = candidates
        .iter()
        .all(|it| it.validated.get_spec().target == CP_NEW);
    let is_counted = match dataset.get_texts(KnownField::Reporter) {
        Some(_) if predicts_cp => RowHistory::new(&context.game, &dataset)?.is_counted,
        _ => vec![true; dataset.table.get_row_count()],
    };
    context.fitting_pool.install(|| {
        let trainer = Trainer {
            game: &context.game,
            max_group_count: context.limits.groups.get(),
            dataset: &dataset,
            is_stored,
            test_set: test_set.as_ref(),
            default_predictor,
            is_cancelled,
            is_counted,
            outliers: Vec::new(),
            later_stages: BTreeMap::new(),
            last_groups: RefCell::default(),
        };
        fit_without_outliers(trainer, &candidates)
    })
}

/// Returns a schema with the columns of all candidates and of `default_predictor`. Those that every
/// candidate needs are required.
fn build_schema(
    context: &ServiceContext,
    candidates: &[CandidateSpec],
    default_predictor: Option<&Predictor>,
) -> Result<RowSchema, Problem> {
    let specs = || candidates.iter().map(|candidate| &candidate.validated);
    let mut fields = Vec::new();
    for validated in specs() {
        for name in list_required_columns(validated) {
            let is_text = validated
                .get_spec()
                .group_by
                .iter()
                .any(|group| group == name);
            fields.push(Field {
                name: name.to_owned(),
                kind: if is_text {
                    FieldKind::Text
                } else {
                    get_numeric_kind(name)
                },
                is_required: specs().all(|other| list_required_columns(other).contains(&name)),
            });
        }
    }
    let default_fields = default_predictor
        .map_or_default(Predictor::list_fields)
        .to_fields();
    fields.extend(
        default_fields
            .into_iter()
            .map(|it| Field::new_optional(it.name, it.kind)),
    );
    let fields = fields.into_iter().unique_by(|it| it.name.clone()).collect();
    let columns = specs()
        .flat_map(|validated| validated.get_spec().columns.clone())
        .collect();
    let has_formula = specs().any(|validated| validated.get_spec().base.is_some());
    let known_fields = match has_formula || default_predictor.is_some() {
        true => KnownField::ALL,
        false => &[
            &KnownField::IDENTITY[..],
            &KnownField::MEASUREMENTS,
            &[KnownField::ObservedAt, KnownField::Reporter],
        ]
        .concat(),
    };
    context
        .schemas
        .build_upload_schema(fields, known_fields, BTreeMap::new(), &columns)
}
