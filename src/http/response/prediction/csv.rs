//! Writes a prediction as the added cells of a CSV row.

use std::fmt::Write;

use smallvec::SmallVec;

use super::fields::{OutputField as Field, OutputFields};
use super::renderer::PredictionRenderer;
use super::warning::describe_warning;
use crate::dataset::{CsvWriter, OutputCell};
use crate::pokemon::{CpRange, EvolutionPrediction};
use crate::problem::Problem;
use crate::service::predict::{Batch, Prediction, Summary};

/// The added columns between `row` and `error`.
const COLUMNS: [(&str, Field); 9] = [
    ("predicted_by", Field::Model),
    ("evolves_to", Field::EvolvesTo),
    ("predicted_cp", Field::PredictedCp),
    ("low", Field::Low),
    ("high", Field::High),
    ("candy", Field::Candy),
    ("cp_per_candy", Field::CpPerCandy),
    ("evolutions", Field::Evolutions),
    ("warnings", Field::Warnings),
];

pub struct CsvRenderer<'a> {
    renderer: &'a PredictionRenderer<'a>,
    pub writer: CsvWriter<'a>,
    fields: Vec<Field>,
    /// The position in `fields` of the projections' columns.
    projection_index: usize,
    column_count: usize,
}

impl<'a> CsvRenderer<'a> {
    /// Returns `None` if the request was JSON.
    pub fn new(renderer: &'a PredictionRenderer<'a>, batch: &Batch<'a>) -> Option<Self> {
        let requested = renderer.options.fields;
        let columns = COLUMNS.map(|column| match column {
            (_, Field::PredictedCp) if !batch.predictor.predicts_cp() => ("raw", Field::Raw),
            column => column,
        });
        // By default the model has a column only if it can differ between rows.
        let has_model_column = requested != OutputFields::ALL || batch.has_fallback;
        let (headers, fields): (Vec<_>, Vec<_>) = columns
            .into_iter()
            .filter(|&(_, field)| {
                requested.contains(field) && (field != Field::Model || has_model_column)
            })
            .unzip();
        let projected = Vec::from_iter(renderer.options.projection.iter_headers());
        // A resubmitted response is recognized by its adjacent columns, so `warnings` stays next to `error`.
        let projection_index = fields
            .iter()
            .take_while(|&&field| field != Field::Warnings)
            .count();
        let (leading, trailing) = headers.split_at(projection_index);
        let headers = [&["row"], leading, &projected, trailing, &["error"]].concat();
        Some(Self {
            renderer,
            writer: batch.records.build_csv_writer(&headers)?,
            fields,
            projection_index,
            column_count: headers.len(),
        })
    }

    pub fn write_error(&self, output: &mut String, index: usize, problem: &Problem) {
        let mut cells = vec![OutputCell::Empty; self.column_count];
        cells[0] = OutputCell::Integer(index as i64 + 1);
        cells[self.column_count - 1] = OutputCell::Text(problem.get_detail());
        self.writer.write_row(output, index, &cells);
    }

    /// `prediction` is `None` if the fields need only the summary.
    pub fn write_result(
        &self,
        output: &mut String,
        index: usize,
        summary: &Summary,
        prediction: Option<&Prediction<'_>>,
    ) {
        let PredictionRenderer {
            formatter, model, ..
        } = self.renderer;
        let evolutions =
            prediction.map_or_default(|prediction| self.describe_evolutions(prediction));
        let warnings = prediction
            .iter()
            .flat_map(|prediction| &prediction.warnings);
        let warnings =
            Vec::from_iter(warnings.map(|warning| describe_warning(warning, formatter).detail))
                .join(" ");
        let mut cells = SmallVec::<_, 16>::new();
        cells.push(OutputCell::Integer(index as i64 + 1));
        let to_cell = |field: &Field| match field {
            Field::Model => OutputCell::Text(summary.source.get_model_id(model)),
            Field::EvolvesTo => summary.evolves_to.map_or(OutputCell::Empty, |species| {
                OutputCell::Text(&formatter.locale.game[species].id)
            }),
            Field::PredictedCp | Field::Raw => Some(summary.estimate.get_value()).into(),
            Field::Low => Some(summary.estimate.to_interval().low).into(),
            Field::High => Some(summary.estimate.to_interval().high).into(),
            Field::Candy => summary.candy.into(),
            Field::CpPerCandy => summary.compute_cp_per_candy().into(),
            Field::Evolutions => OutputCell::Text(&evolutions),
            Field::Warnings => OutputCell::Text(&warnings),
            _ => OutputCell::Empty,
        };
        let (leading, trailing) = self.fields.split_at(self.projection_index);
        cells.extend(leading.iter().map(to_cell));
        if let Some(prediction) = prediction {
            self.renderer.options.projection.append_cells(
                &mut cells,
                formatter.locale.game,
                prediction,
            );
        }
        cells.resize(self.column_count - trailing.len() - 1, OutputCell::Empty);
        cells.extend(trailing.iter().map(to_cell));
        cells.push(OutputCell::Empty);
        self.writer.write_row(output, index, &cells);
    }

    fn describe_evolutions(&self, prediction: &Prediction<'_>) -> String {
        let mut text = String::with_capacity(64 * prediction.evolutions.len());
        for &EvolutionPrediction {
            evolution,
            candy,
            cp,
            ..
        } in &prediction.evolutions
        {
            let CpRange {
                estimate,
                low,
                high,
            } = cp;
            let separator = if text.is_empty() { "" } else { " | " };
            let name = self.renderer.formatter.locale.name_species(evolution.to);
            // Writing to a `String` cannot fail.
            _ = match low == high {
                true => write!(text, "{separator}{name} {estimate} for {candy} candy"),
                false => write!(
                    text,
                    "{separator}{name} {estimate} ({low} to {high}) for {candy} candy"
                ),
            };
        }
        text
    }
}
