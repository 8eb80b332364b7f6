//! Predicts the rows of a table, resolving each distinct combination of text cells once. An invalid
//! row affects no other.

use rayon::prelude::*;

use super::options::{BatchOrder, Detail, PredictOptions};
use super::prediction::{Prediction, PredictionWarning, Source, Summary};
use super::request::PredictRequest;
use super::resolved_row::ResolvedRow;
use super::row_predictor::RowPredictor;
use crate::dataset::Table;
use crate::pokemon::{Game, LeagueEntry, Target};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::input::{
    KnownField, Row, RowClasses, RowError, RowSchema, find_ignored_columns,
};
use crate::service::model::{DEFAULT_REFERENCE, Model, Predictor};

/// Rows of further classes are resolved one by one, which bounds the cache at about 2 MB.
const MAX_CACHED_CLASSES: usize = 4096;
/// Fewer rows are not worth another thread.
const MIN_PARALLEL_ROWS: usize = 256;
/// The rows whose sort keys are computed between two checkpoints.
const SORT_CHUNK_ROWS: usize = 2048;

/// Long work calls it between chunks. It may wait while other jobs run, and fails if the request was
/// cancelled.
pub type Checkpoint<'a> = &'a dyn Fn() -> Result<(), Problem>;

pub struct Batch<'a> {
    predictor: RowPredictor<'a>,
    table: &'a Table,
    schema: &'a RowSchema,
    class_by_row: Vec<u32>,
    /// `None` for a class that fails to resolve.
    resolved_by_class: Vec<Option<ResolvedRow<'a>>>,
    /// The model that a row's `model` field is compared with.
    model: Option<&'a Model>,
    /// They apply to every row.
    header_warnings: Vec<PredictionWarning<'a>>,
}

impl<'a> Batch<'a> {
    /// Every group is used, and nothing falls back to `game`.
    pub fn for_evaluation(
        game: &'a Game,
        predictor: &'a Predictor,
        table: &'a Table,
        schema: &'a RowSchema,
    ) -> Self {
        Self::resolve_classes(RowPredictor::new(game, predictor, schema), table, schema)
    }

    /// Predicts as a request for the default model does, with the fallback to `game`.
    pub fn for_default_evaluation(
        game: &'a Game,
        predictor: &'a Predictor,
        table: &'a Table,
        schema: &'a RowSchema,
    ) -> Self {
        let mut predictor = RowPredictor::new(game, predictor, schema);
        predictor.enable_fallback();
        Self::resolve_classes(predictor, table, schema)
    }

    /// Fails if the model is corrupt, or has no formula for a requested projection.
    pub fn for_request(game: &'a Game, request: &'a PredictRequest) -> Result<Self, Problem> {
        let PredictRequest {
            model,
            options,
            schema,
            table,
        } = request;
        let mut predictor = RowPredictor::new(game, &model.get_loaded()?.predictor, schema);
        predictor.options = options.clone();
        if options.get_model_reference() == DEFAULT_REFERENCE {
            predictor.enable_fallback();
        }
        if let Some(parameter) = options.find_projection_parameter()
            && predictor.predictor.as_regression().is_some()
            && !predictor.has_fallback
        {
            let message = message!(no_formula: "`{parameter}` requires levels and IVs, which a \
                regression does not know. Use `?model=game`, or a calibrated model.", parameter);
            return Err(Problem::new(Code::InvalidParameter, message).with_field(parameter));
        }
        let ignored_columns = find_ignored_columns(table, schema).into_iter();
        Ok(Self {
            model: Some(model),
            header_warnings: ignored_columns
                .map(PredictionWarning::IgnoredInput)
                .collect(),
            ..Self::resolve_classes(predictor, table, schema)
        })
    }

    fn resolve_classes(
        predictor: RowPredictor<'a>,
        table: &'a Table,
        schema: &'a RowSchema,
    ) -> Self {
        let indices = predictor.list_resolved_fields(schema);
        // An invalid cell has the code of an empty one, so its row must stay out of every class.
        let has_invalid_cell = indices
            .iter()
            .filter_map(|&index| table.get_column(index))
            .any(|column| column.get_error_count() > 0);
        let is_valid = |row| {
            let record = table.get_record(row);
            record.is_ok_and(|record| indices.iter().all(|&index| record.get_text(index).is_ok()))
        };
        let classes = RowClasses::new(table, indices.iter().copied(), |row| {
            !has_invalid_cell || is_valid(row)
        });
        let resolve_row = |&index: &usize| {
            let record = table.get_record(index).ok()?;
            predictor.resolve_row(Row { record, schema }).ok()
        };
        let first_rows = classes.first_rows.iter().take(MAX_CACHED_CLASSES);
        Self {
            resolved_by_class: first_rows.map(resolve_row).collect(),
            class_by_row: classes.class_by_row,
            predictor,
            table,
            schema,
            model: None,
            header_warnings: Vec::new(),
        }
    }

    pub fn get_predictor(&self) -> &'a Predictor {
        self.predictor.predictor
    }

    /// Returns whether `game` may predict some rows in place of the requested model.
    pub fn has_fallback(&self) -> bool {
        self.predictor.has_fallback
    }

    pub fn summarize_row(&self, index: usize) -> Result<Summary, RowError> {
        self.visit_row(index, ResolvedRow::summarize)
    }

    pub fn predict_row(&self, index: usize, detail: Detail) -> Result<Prediction<'a>, RowError> {
        if detail == Detail::Summary {
            return self.summarize_row(index).map(Prediction::from);
        }
        self.visit_row(index, |resolved, row| {
            let mut prediction = resolved.predict(row)?;
            if let (Some(model), Ok(Some(reference))) =
                (self.model, row.get_text(KnownField::Model))
                && !model.matches_reference(reference)
            {
                let warning = PredictionWarning::IgnoredModel(reference);
                prediction.warnings.push(warning);
            }
            prediction.warnings.extend_from_slice(&self.header_warnings);
            prediction.add_projections(&self.predictor.options, detail);
            Ok(prediction)
        })
    }

    /// Returns the row's prediction for the Evolve button, unless it fails or falls back to `game`.
    pub fn predict_without_fallback(&self, index: usize) -> Option<Prediction<'a>> {
        let row = Row {
            record: self.table.get_record(index).ok()?,
            schema: self.schema,
        };
        let resolved = self
            .predictor
            .resolve_row_with(row, Target::EvolveButton)
            .ok()?;
        (resolved.predict(row).ok()).filter(|it| it.summary.source != Source::Fallback)
    }

    fn visit_row<T>(
        &self,
        index: usize,
        visit: impl FnOnce(&ResolvedRow<'a>, Row<'a>) -> Result<T, RowError>,
    ) -> Result<T, RowError> {
        let row = Row {
            record: self.table.get_record(index)?,
            schema: self.schema,
        };
        match self
            .resolved_by_class
            .get(self.class_by_row[index] as usize)
        {
            Some(Some(resolved)) => visit(resolved, row),
            _ => visit(&self.predictor.resolve_row(row)?, row),
        }
    }

    /// Returns the row indices in the requested order. The sort is stable.
    pub fn sort_rows(&self, checkpoint: Checkpoint<'_>) -> Result<Vec<usize>, Problem> {
        let mut rows = Vec::from_iter(0..self.table.get_row_count());
        let Some(order) = self.predictor.options.order else {
            return Ok(rows);
        };
        let first_league = PredictOptions {
            leagues: Vec::from_iter(self.predictor.options.leagues.first().copied()),
            ..PredictOptions::default()
        };
        let compute_key = |row| {
            Ok::<_, RowError>(match order {
                BatchOrder::CpPerCandy => self.summarize_row(row)?.compute_cp_per_candy(),
                BatchOrder::PredictedCp => Some(self.summarize_row(row)?.estimate.get_value()),
                BatchOrder::Rank => {
                    let mut prediction = self.visit_row(row, ResolvedRow::predict)?;
                    prediction.add_projections(&first_league, Detail::OpenBranches);
                    let entries = prediction.projections.iter().flat_map(|it| &it.leagues);
                    let keys = entries.map(|(_, entry)| LeagueEntry::get_sort_key(entry.as_ref()));
                    keys.min().map(|key| -f64::from(key))
                }
            })
        };
        let mut keys = Vec::with_capacity(rows.len());
        for chunk in rows.chunks(SORT_CHUNK_ROWS) {
            checkpoint()?;
            let results = chunk
                .par_iter()
                .with_min_len(MIN_PARALLEL_ROWS)
                .map(|&row| compute_key(row));
            keys.par_extend(
                results.map(|it| it.map_or(f64::NEG_INFINITY, |key| key.unwrap_or(f64::MIN))),
            );
        }
        rows.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
        Ok(rows)
    }
}
