//! Limits on the size and the cost of a request.

use std::num::{NonZeroU16, NonZeroU32, NonZeroU64, NonZeroUsize};

use serde::Deserialize;

use super::values::Seconds;
use crate::{dataset, regression};

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    pub memory_bytes: Option<NonZeroU64>,
    pub upload_bytes: NonZeroUsize,
    pub upload_rows: NonZeroUsize,
    pub upload_cells: NonZeroUsize,
    pub spec_bytes: NonZeroUsize,
    pub prediction_bytes: NonZeroUsize,
    pub prediction_rows: NonZeroUsize,
    pub suggestions: usize,
    pub columns: NonZeroUsize,
    pub cell_bytes: NonZeroUsize,
    pub row_bytes: NonZeroUsize,
    pub degree: NonZeroU32,
    pub terms: NonZeroUsize,
    pub groups: NonZeroUsize,
    pub lambdas: NonZeroUsize,
    pub sums: NonZeroUsize,
    pub descent_work: NonZeroU64,
    pub trainings: NonZeroU16,
    pub batch_seconds: Seconds,
    pub buffer_bytes: NonZeroUsize,
    pub models: NonZeroU32,
    pub model_cache_bytes: NonZeroUsize,
    pub import_bytes: NonZeroUsize,
    pub observations: NonZeroU32,
    pub observation_bytes: NonZeroUsize,
    pub observation_days: Option<NonZeroU16>,
    pub database_seconds: Seconds,
}

impl Limits {
    /// Jobs get half of the memory. The rest is for the process, connections, buffers and caches.
    pub fn get_job_memory_bytes(&self) -> usize {
        let memory_bytes = self.memory_bytes.map_or(4 << 30, NonZeroU64::get);
        usize::try_from(memory_bytes / 2).unwrap_or(usize::MAX / 2)
    }

    /// Returns the memory of a training that reaches the limits.
    pub fn estimate_training_bytes(&self) -> usize {
        let row_bytes = self.upload_rows.get().saturating_mul(110);
        row_bytes.saturating_add(self.sums.get().saturating_mul(16))
    }

    /// A training or an evaluation fails on an invalid cell, and lists the first 100.
    pub fn to_upload_limits(&self) -> dataset::ReadLimits {
        dataset::ReadLimits {
            rows: self.upload_rows.get(),
            bytes: self.upload_bytes.get(),
            cell_errors: 100,
            ..self.to_prediction_limits()
        }
    }

    pub fn to_prediction_limits(&self) -> dataset::ReadLimits {
        dataset::ReadLimits {
            bytes: self.prediction_bytes.get(),
            rows: self.prediction_rows.get(),
            columns: self.columns.get(),
            cells: self.upload_cells.get(),
            cell_bytes: self.cell_bytes.get(),
            row_bytes: self.row_bytes.get(),
            cell_errors: self.prediction_rows.get(),
        }
    }

    pub fn to_fit_limits(&self) -> regression::FitLimits {
        regression::FitLimits {
            max_degree: self.degree,
            max_terms: self.terms,
            max_lambdas: self.lambdas,
            max_sums: self.sums,
            max_descent_work: self.descent_work,
        }
    }
}
