//! The training use case: reads labelled rows, selects a candidate spec and fits it.

mod baseline;
mod calibration;
mod data_warnings;
mod diagnostics;
mod fit;
mod formula_row;
mod groups;
mod outlier;
mod report;
mod selector;
mod trainer;
mod typos;

use std::cell::RefCell;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use self::groups::list_required_columns;
use self::outlier::Outlier;
use self::selector::select_model;
use self::trainer::{Trainer, add_test_set_context};
use super::context::ServiceContext;
use super::input::{CP_NEW, Grouping, KnownField, LabelledDataset, RowSchema, get_numeric_kind};
use super::model::TrainedModel;
use crate::config::presets::CandidateSpec;
use crate::config::{Presets, SpecRequest};
use crate::dataset::{Field, FieldKind, RowSource};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::regression::{OutlierPolicy, Spec};

pub struct TrainingRequest<'a> {
    pub data: RowSource<'a>,
    pub test: Option<RowSource<'a>>,
    pub spec: SpecRequest,
}

/// Returns the fitted model, not yet stored. Blocks until it is done or `is_cancelled` is set.
///
/// # Errors
/// If the spec is invalid, the rows are unreadable, or no candidate can be fitted to them.
pub fn train_model(
    context: &ServiceContext,
    presets: &Presets,
    request: TrainingRequest<'_>,
    is_cancelled: &AtomicBool,
) -> Result<TrainedModel, Problem> {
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
    TrainingRequest { data, test, spec }: TrainingRequest<'_>,
    is_cancelled: &AtomicBool,
) -> Result<TrainedModel, Problem> {
    let candidates = presets.resolve_candidates(&spec)?;
    let schema = build_schema(context, &candidates)?;
    let has_implicit_inputs =
        !spec.has_terms() && spec.target.is_some_and(|target| target != CP_NEW);
    let dataset = LabelledDataset::read(data, &schema).map_err(|error| match error {
        problem if has_implicit_inputs && problem.get_code() == Code::MissingColumn => problem
            .with_context(message!(
                "The spec has no `shared` or `per_group`, so it uses a preset's inputs."
            )),
        problem => problem,
    })?;
    let test_schema = context
        .schemas
        .build_test_schema(&schema, dataset.list_unit_columns());
    let test_set = test
        .map(|rows| LabelledDataset::read(rows, &test_schema))
        .transpose();
    let test_set = test_set.map_err(add_test_set_context)?;
    context.fitting_pool.install(|| {
        let trainer = Trainer {
            game: &context.game,
            max_group_count: context.limits.groups.get(),
            dataset: &dataset,
            test_set: test_set.as_ref(),
            is_cancelled,
            outliers: Vec::new(),
            last_groups: RefCell::default(),
        };
        fit_without_outliers(trainer, &candidates)
    })
}

/// Drops the typos in `cp` and `cp_new` before the selection. For other columns nothing is known in
/// advance, so it drops the outliers of the selected fit and selects again.
fn fit_without_outliers(
    mut trainer: Trainer<'_>,
    candidates: &[CandidateSpec],
) -> Result<TrainedModel, Problem> {
    let specs = || {
        candidates
            .iter()
            .map(|candidate| candidate.validated.spec())
    };
    let drops_outliers = specs().all(|spec| spec.outliers == OutlierPolicy::Drop);
    let cp = KnownField::Cp.as_str();
    let predicts_from_cp = specs().all(|spec| {
        spec.target == CP_NEW && (spec.per_group.contains_key(cp) || spec.shared.contains_key(cp))
    });
    if drops_outliers && predicts_from_cp {
        trainer.outliers = find_cp_typos(&trainer, specs())?;
    }
    let mut selection = select_model(&trainer, candidates)?;
    if drops_outliers && !predicts_from_cp && !selection.fit.outliers.is_empty() {
        trainer.outliers = selection.fit.outliers;
        selection = select_model(&trainer, candidates)?;
    }
    report::build_model(&trainer, selection)
}

/// Compares rows within the finest groups of any spec, and within species if there is that column.
fn find_cp_typos<'a>(
    trainer: &Trainer<'_>,
    specs: impl Iterator<Item = &'a Spec>,
) -> Result<Vec<Outlier>, Problem> {
    let dataset = trainer.dataset;
    let mut group_by: Vec<_> = specs.flat_map(|spec| spec.group_by.clone()).collect();
    group_by.push(KnownField::Species.as_str().to_owned());
    group_by.retain(|name| {
        dataset
            .get_column(name)
            .is_some_and(|column| column.as_texts().is_some())
    });
    group_by.sort_unstable();
    group_by.dedup();
    let cp_columns = [KnownField::Cp.as_str(), CP_NEW];
    let columns: Vec<_> = Grouping::list_required_columns(&group_by)
        .chain(cp_columns)
        .collect();
    let is_complete = dataset.mark_complete_rows(&columns);
    // A candidate that needs these groups reports the error itself.
    let Ok(groups) = trainer.group_rows_by(&group_by, &is_complete) else {
        return Ok(Vec::new());
    };
    let cps = cp_columns.map(|name| dataset.get_numbers(name));
    typos::find_typos(trainer.game, &groups, cps)
}

/// Returns a schema with the columns of all candidates. Those that every candidate needs are required.
fn build_schema(
    context: &ServiceContext,
    candidates: &[CandidateSpec],
) -> Result<RowSchema, Problem> {
    let specs = || candidates.iter().map(|candidate| &candidate.validated);
    let mut fields = Vec::<Field>::new();
    for validated in specs() {
        for name in list_required_columns(validated) {
            if fields.iter().any(|field| field.name == name) {
                continue;
            }
            let is_required = specs().all(|other| list_required_columns(other).contains(&name));
            let mut field = Field {
                name: name.to_owned(),
                kind: get_numeric_kind(name),
                is_required,
            };
            if Grouping::list_required_columns(&validated.spec().group_by)
                .any(|group| group == name)
            {
                field.kind = FieldKind::Text;
            }
            fields.push(field);
        }
    }
    let columns = specs()
        .flat_map(|validated| validated.spec().columns.clone())
        .collect();
    let known_fields = match specs().any(|validated| validated.spec().base.is_some()) {
        true => KnownField::ALL,
        false => &[&KnownField::IDENTITY[..], &KnownField::MEASUREMENTS].concat(),
    };
    context
        .schemas
        .build_training_schema(fields, known_fields, &columns)
}
