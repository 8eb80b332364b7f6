//! Counts predicted and rejected rows for the metrics.

use super::prediction::Source;
use crate::service::model::Model;
use crate::telemetry::count_predicted_rows;

/// Publishes its counts when it is dropped.
pub struct OutcomeCounter<'a> {
    model: &'a Model,
    predicted_count: u64,
    fallback_count: u64,
    rejected_count: u64,
}

impl<'a> OutcomeCounter<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self {
            model,
            predicted_count: 0,
            fallback_count: 0,
            rejected_count: 0,
        }
    }

    /// `None` is a rejected row.
    pub fn count_row(&mut self, source: Option<Source>) {
        *match source {
            None => &mut self.rejected_count,
            Some(Source::Fallback) => &mut self.fallback_count,
            Some(_) => &mut self.predicted_count,
        } += 1;
    }
}

impl Drop for OutcomeCounter<'_> {
    fn drop(&mut self) {
        count_predicted_rows(&self.model.id, self.predicted_count, self.rejected_count);
        if self.fallback_count > 0 {
            count_predicted_rows(
                Source::Fallback.get_model_id(self.model),
                self.fallback_count,
                0,
            );
        }
    }
}
