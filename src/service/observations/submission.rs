//! Validates submitted rows, and converts them to records.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use strum::IntoStaticStr;
use utoipa::ToSchema;

use super::line::{format_line, iter_columns, normalize_text};
use crate::dataset::Table;
use crate::pokemon::{CP_RANGE, Game, Language};
use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Locale, Problem};
use crate::service::input::{
    CP_NEW, KnownField, Row, RowError, RowErrorFormatter, RowSchema, check_cp,
    has_unreliable_lucky, parse_time, read_observation, resolve_identity,
};
use crate::service::model::{Model, Predictor};
use crate::service::predict::Batch;
use crate::store::ObservationRecord;

/// How the default model predicted an observation.
#[derive(Clone, Copy, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(super) enum PredictionOutcome {
    InRange,
    OutOfRange,
    Unpredicted,
}

/// A row that was not stored.
#[derive(Serialize, ToSchema)]
pub struct ObservationRowError {
    /// The 1-based position of the row.
    #[schema(example = 1)]
    row: usize,
    error: Problem,
}

#[derive(Default)]
pub struct Submission {
    pub(super) records: Vec<ObservationRecord>,
    /// One for each record.
    pub(super) outcomes: Vec<PredictionOutcome>,
    pub(super) errors: Vec<ObservationRowError>,
}

impl Submission {
    /// `rows` were read with `schema`, which has the context of `model`.
    pub fn new(rows: &Table, schema: &RowSchema, model: &Model) -> Self {
        let (game, limits) = (&*model.context.game, &model.context.limits);
        let reader = RecordReader {
            formatter: RowErrorFormatter::new(Locale {
                game,
                language: Language::English,
            }),
            indices: (iter_columns().map(|name| schema.schema.find_field(name))).collect(),
            now: Timestamp::now(),
            max_line_bytes: limits.observation_bytes.get(),
        };
        let has_inputs = |predictor: &&Predictor| {
            let fields = predictor.list_fields();
            let mut names = fields.numeric_names.iter().chain(&fields.text_names);
            names.all(|name| schema.schema.find_field(name).is_some())
        };
        let predictor = model.get_loaded().ok().map(|loaded| &loaded.predictor);
        let batch = (predictor.filter(has_inputs))
            .map(|it| Batch::for_default_evaluation(game, it, rows, schema));
        let mut submission = Self::default();
        for index in 0..rows.get_row_count() {
            let record = rows.get_record(index).map_err(Problem::from);
            match record.and_then(|record| reader.read_record(Row { record, schema })) {
                Ok((record, cp_new)) => {
                    let summary = batch.as_ref().and_then(|it| it.summarize_row(index).ok());
                    let outcome = match summary.map(|it| it.estimate.to_interval()) {
                        Some(it) if (it.low..=it.high).contains(&cp_new) => {
                            PredictionOutcome::InRange
                        }
                        Some(_) => PredictionOutcome::OutOfRange,
                        None => PredictionOutcome::Unpredicted,
                    };
                    submission.records.push(record);
                    submission.outcomes.push(outcome);
                }
                Err(error) => submission.errors.push(ObservationRowError {
                    row: index + 1,
                    error: error.with_line(rows.find_line(index)),
                }),
            }
        }
        submission
    }
}

struct RecordReader<'a> {
    formatter: RowErrorFormatter<'a>,
    /// The schema's index of each stored column.
    indices: Vec<Option<usize>>,
    now: Timestamp,
    max_line_bytes: usize,
}

impl RecordReader<'_> {
    /// Also returns the row's `cp_new`.
    fn read_record(&self, row: Row<'_>) -> Result<(ObservationRecord, f64), Problem> {
        let describe = |error| self.formatter.describe(&error);
        let read_column =
            |index: &Option<usize>| index.map_or(Ok(String::new()), |it| read_cell(row, it));
        let cells: Result<Vec<_>, _> = self.indices.iter().map(read_column).collect();
        let mut cells = cells.map_err(describe)?;
        for (name, cell) in iter_columns().zip(&cells) {
            check_cell(name, cell)?;
        }
        let game = self.formatter.locale.game;
        let identity = resolve_identity(row, game).map_err(describe)?;
        read_observation(row, &identity).map_err(describe)?;
        let observed_at = self.read_time(&cells[1])?;
        cells[1] = format!("{observed_at:.0}");
        let line = format_line(&cells);
        if line.len() > self.max_line_bytes {
            let message = message!(observation_bytes: "The row has more than {max} bytes \
                (`limits.observation_bytes`). Shorten its text.", max = self.max_line_bytes);
            return Err(Problem::new(Code::TooLarge, message));
        }
        let get_text = |index: usize| Some(cells[index].clone()).filter(|it| !it.is_empty());
        let species = identity.get_species(game).map(|it| it.id.to_string());
        let record = ObservationRecord {
            observed_at,
            id: get_text(0),
            reporter: get_text(2),
            species: species.unwrap_or_else(|| to_species_key(game, &cells[3])),
            line,
            column_mask: (cells.iter().rev())
                .fold(0, |mask, it| mask << 1 | i64::from(!it.is_empty())),
        };
        Ok((record, cells[5].parse().unwrap_or_default()))
    }

    /// A future time becomes the present, or else its row would outrank newer ones.
    fn read_time(&self, text: &str) -> Result<Timestamp, Problem> {
        let time = if text.is_empty() {
            Some(self.now)
        } else {
            parse_time(text)
        };
        let time = time.ok_or_else(|| {
            let message = message!(invalid_observed_at: "`observed_at` is {value}. Use a date or a \
                timestamp, such as 2026-05-31 or 2026-05-31T18:30:00Z.", value = Quoted(text));
            Problem::new(Code::InvalidValue, message).with_field("observed_at")
        })?;
        Ok(time.min(self.now).max(Timestamp::UNIX_EPOCH))
    }
}

/// Returns the id of the species `name`, or `name` in lower case if it is unknown.
pub fn to_species_key(game: &Game, name: &str) -> String {
    let species = game.resolve_species(name, None, None);
    species.map_or_else(|_| name.to_lowercase(), |id| game[id].id.to_string())
}

/// Returns the cell as text that is read the same under its field's own name.
fn read_cell(row: Row<'_>, index: usize) -> Result<String, RowError> {
    let is_field = |field| row.schema.get_index(field) == Some(index);
    let cell = match row.get_text_at(index)? {
        None => (row.get_number_at(index)?).map_or_default(|number| number.to_string()),
        Some(_) if is_field(KnownField::Lucky) && has_unreliable_lucky(row) => String::new(),
        Some(literal) if is_field(KnownField::Id) => match serde_json::from_str(literal) {
            Ok(Value::String(text)) => text,
            _ => literal.to_owned(),
        },
        Some(text) => text.to_owned(),
    };
    Ok(normalize_text(&cell).to_owned())
}

fn check_cell(field: &str, cell: &str) -> Result<(), Problem> {
    let (code, message) = match field {
        "species" | "cp" | CP_NEW if cell.is_empty() => (
            Code::MissingInput,
            message!(observation_field: "An observation requires `{field}`.", field),
        ),
        CP_NEW if !cell.parse().is_ok_and(|cp| check_cp(cp).is_ok()) => (
            Code::InvalidValue,
            message!(integer_range: "`{field}` must be an integer from {min} to {max}.",
                field, min = *CP_RANGE.start(), max = *CP_RANGE.end()),
        ),
        _ if cell.contains(char::is_control) => (
            Code::InvalidValue,
            message!(control_character: "`{field}` has a line break or another control character.", field),
        ),
        _ => return Ok(()),
    };
    Err(Problem::new(code, message).with_field(field))
}
