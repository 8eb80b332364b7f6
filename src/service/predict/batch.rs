//! Predicts many rows. An invalid row affects no other.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use serde::Deserialize;
use utoipa::ToSchema;

use super::options::PredictOptions;
use super::prediction::{Prediction, PredictionWarning, Summary};
use super::row_predictor::RowPredictor;
use super::table_predictor::TablePredictor;
use crate::dataset::Records;
use crate::pokemon::{GameVersion, League};
use crate::service::context::ServiceContext;
use crate::service::input::{
    KnownField, Row, RowError, RowSchema, SimilarNames, find_ignored_columns, find_similar_names,
};
use crate::service::model::{Model, ModelError, Predictor};

/// Fewer rows are not worth another thread.
const MIN_PARALLEL_ROWS: usize = 1024;

/// The sort key of a batch: best first, with rejected rows last.
#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum BatchOrder {
    CpPerCandy,
    PredictedCp,
    Rank,
}

pub struct Batch<'a> {
    pub records: &'a Records,
    pub model: &'a Model,
    pub predictor: &'a Predictor,
    /// `game` may predict some rows in place of `model`.
    pub has_fallback: bool,
    context: &'a ServiceContext,
    schema: &'a RowSchema,
    has_ids: bool,
    table_predictor: TablePredictor<'a>,
    /// They apply to every row.
    header_warnings: Vec<PredictionWarning<'a>>,
}

impl<'a> Batch<'a> {
    /// `options` selected `model`, and `records` were read with `schema`. Fails if the model is corrupt.
    pub fn new(
        context: &'a ServiceContext,
        model: &'a Model,
        options: &PredictOptions,
        records: &'a Records,
        schema: &'a RowSchema,
    ) -> Result<Self, ModelError> {
        let predictor = &model.get_loaded()?.predictor;
        let policy = options.to_policy(options.get_model_reference());
        let row_predictor = RowPredictor::new(&context.game, predictor, policy, schema);
        Ok(Self {
            records,
            model,
            predictor,
            has_fallback: policy.has_fallback
                && !matches!(predictor, Predictor::Formula(GameVersion::Current))
                && predictor.predicts_cp(),
            context,
            schema,
            has_ids: schema
                .get_index(KnownField::Id)
                .and_then(|index| records.get_table().get_column(index))
                .is_some(),
            table_predictor: TablePredictor::resolve_classes(
                row_predictor,
                records.get_table(),
                schema,
            ),
            header_warnings: find_ignored_columns(records, schema)
                .into_iter()
                .map(PredictionWarning::IgnoredInput)
                .collect(),
        })
    }

    /// Returns `None` if the row has the wrong shape.
    pub fn get_row(&self, index: usize) -> Option<Row<'a>> {
        Some(Row {
            record: self.records.get(index).ok()?,
            schema: self.schema,
        })
    }

    /// Returns the row's `id` as a JSON literal, if it has a valid one.
    pub fn get_id(&self, index: usize) -> Option<&'a str> {
        self.has_ids.then(|| self.get_row(index))??.get_id().ok()?
    }

    pub fn predict_row(&self, index: usize) -> Result<Prediction<'a>, RowError> {
        let mut result = self.table_predictor.predict(self.model, index);
        if let Ok(prediction) = &mut result {
            prediction.warnings.extend_from_slice(&self.header_warnings);
        }
        result
    }

    #[inline(always)]
    pub fn summarize_row(&self, index: usize) -> Result<Summary, RowError> {
        self.table_predictor.summarize(index)
    }

    pub fn find_similar_names(&self) -> SimilarNames<'a> {
        find_similar_names(
            self.records.get_table(),
            self.schema,
            &self.context.game,
            self.context.limits.suggestions,
        )
    }

    /// Returns the best estimated rank among the row's open branches, if any is eligible.
    fn compute_rank(&self, index: usize, league: League) -> Option<u32> {
        let prediction = self.predict_row(index).ok()?;
        let mut projector = prediction.build_projector(&self.context.game)?;
        let (_, entry) = projector.find_best_ranked(prediction.iter_open_branches(), league)?;
        Some(entry.rank.estimate)
    }

    /// Returns the row indices in `order`, or `None` if cancelled. The sort is stable.
    pub fn sort_rows(
        &self,
        order: Option<BatchOrder>,
        league: Option<League>,
        is_cancelled: &AtomicBool,
    ) -> Option<Vec<usize>> {
        let mut rows = Vec::from_iter(0..self.records.len());
        let Some(order) = order else {
            return Some(rows);
        };
        let compute_key = |row| {
            self.summarize_row(row)
                .map_or(f64::NEG_INFINITY, |summary| match order {
                    BatchOrder::CpPerCandy => summary.compute_cp_per_candy().unwrap_or(f64::MIN),
                    BatchOrder::PredictedCp => summary.estimate.get_value(),
                    BatchOrder::Rank => league
                        .and_then(|league| self.compute_rank(row, league))
                        .map_or(f64::MIN, |rank| -f64::from(rank)),
                })
        };
        let keys = rows.par_iter().with_min_len(MIN_PARALLEL_ROWS);
        let keys: Vec<_> = keys
            .map(|&row| (!is_cancelled.load(Ordering::Relaxed)).then(|| compute_key(row)))
            .collect::<Option<_>>()?;
        rows.sort_by(|&a, &b| keys[b].total_cmp(&keys[a]));
        Some(rows)
    }
}
