//! Converts a request's results to API types, for every response format.

use serde_json::value::RawValue;

use super::column::ResponseColumn;
use super::view::{ColumnSelection, PredictionView, RowView};
use crate::pokemon::Language;
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::input::RowErrorFormatter;
use crate::service::predict::{Batch, Detail, OutcomeCounter, PredictRequest};

/// How a response is written.
#[derive(Default)]
pub struct OutputOptions {
    pub language: Language,
    /// The selection of the query parameter `fields`.
    pub columns: Option<Vec<ResponseColumn>>,
    /// Adds `input` to each JSON row of a batch.
    pub echoes_input: bool,
    /// JSON is preferred to the format of the request.
    pub prefers_json: bool,
}

impl OutputOptions {
    pub fn get_detail(&self) -> Detail {
        self.columns
            .as_ref()
            .map_or(Detail::AllBranches, |columns| {
                (columns.iter().map(|it| it.detail)).fold(Detail::Summary, Detail::max)
            })
    }
}

pub struct PredictionWriter<'a> {
    pub(super) request: &'a PredictRequest,
    pub(super) options: &'a OutputOptions,
    pub(super) batch: Batch<'a>,
    pub(super) formatter: RowErrorFormatter<'a>,
}

impl<'a> PredictionWriter<'a> {
    /// Fails as [`Batch::for_request`] does.
    pub fn new(request: &'a PredictRequest, options: &'a OutputOptions) -> Result<Self, Problem> {
        Ok(Self {
            request,
            options,
            batch: Batch::for_request(&request.model.context.game, request)?,
            formatter: request.build_formatter(options.language),
        })
    }

    /// Predicts each of `rows` as the iterator advances, and counts the outcomes.
    pub fn iter_results(
        &self,
        rows: impl IntoIterator<Item = usize>,
        detail: Detail,
    ) -> impl Iterator<Item = (usize, Result<PredictionView<'a>, Problem>)> {
        let mut counter = OutcomeCounter::new(&self.request.model);
        rows.into_iter().map(move |index| {
            let result = self.batch.predict_row(index, detail);
            counter.count_row(result.as_ref().ok().map(|it| it.summary.source));
            let table = &self.request.table;
            match &result {
                Ok(prediction) => (index, Ok(PredictionView::new(prediction, self))),
                Err(error) => (
                    index,
                    Err(self.formatter.describe_batch_row(error, table, index)),
                ),
            }
        })
    }

    pub(super) fn build_row_view<'v>(
        &'v self,
        index: usize,
        prediction: Option<&'v PredictionView<'v>>,
    ) -> RowView<'v> {
        let columns = self.options.columns.as_deref();
        RowView {
            id: self.request.get_id(index),
            prediction: prediction.map(|prediction| ColumnSelection {
                prediction,
                columns,
            }),
        }
    }

    /// Returns the response to a single JSON object. Fails if its row is rejected.
    pub fn render_object(&self) -> Result<Vec<u8>, Problem> {
        let mut results = self.iter_results([0], self.options.get_detail());
        let (index, result) = results.next().ok_or_else(Problem::new_internal)?;
        let prediction = result.map_err(|mut problem| {
            if problem.get_code() == Code::MissingInput
                && let Some(row) = self.request.get_row(index)
                && row.record.iter_unmatched_keys().any(|key| key == "data")
            {
                let message = message!(wrapped_in_data: "This route does not read `data`. Send one \
                    Pokémon as an object, or several as an array.");
                problem = Problem::new(Code::MissingInput, message).with_field("data");
            }
            problem.with_id(self.request.get_id(index).map(RawValue::get))
        })?;
        serde_json::to_vec(&self.build_row_view(index, Some(&prediction)))
            .map_err(Problem::log_internal)
    }
}
