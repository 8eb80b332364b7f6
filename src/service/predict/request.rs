//! Reads a request's rows by the schema of its model.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::options::PredictOptions;
use crate::dataset::{RowSource, Table};
use crate::pokemon::{GameVersion, Language};
use crate::problem::{Locale, Problem, describe_cell_error};
use crate::service::Service;
use crate::service::input::RowErrorFormatter;
use crate::service::input::{KnownField, Row, RowSchema, find_similar_names};
use crate::service::model::{DEFAULT_REFERENCE, Model};

/// `options` selected `model`, and `table` were read with `schema`.
pub struct PredictRequest {
    pub model: Arc<Model>,
    pub options: PredictOptions,
    pub schema: Arc<RowSchema>,
    pub table: Table,
}

impl PredictRequest {
    /// Fails if the model is corrupt, if `columns` maps an unknown field, or if `source` is invalid.
    pub fn read_rows(
        model: Arc<Model>,
        options: PredictOptions,
        source: RowSource<'_>,
    ) -> Result<Self, Problem> {
        let schema = build_schema(&model, &options)?;
        Ok(Self {
            table: source.read_batch(&schema.schema)?,
            model,
            options,
            schema,
        })
    }

    /// Reads a JSON object as one row. Unless `options` names the model, its `model` field may.
    pub async fn read_object(
        service: &Service,
        mut options: PredictOptions,
        json: &str,
    ) -> Result<Self, Problem> {
        let read = |model: Arc<Model>, options| {
            let schema = build_schema(&model, &options)?;
            Ok::<_, Problem>(Self {
                table: Table::from_json_object(json, &schema.schema)?,
                model,
                options,
                schema,
            })
        };
        let registry = &service.registry;
        if options.model.is_none() {
            // An object that names its model must not depend on the default being readable.
            let default = registry.find_model(DEFAULT_REFERENCE).await.ok();
            let default = default.filter(|model| model.get_loaded().is_ok());
            let is_readable = default.is_some();
            let model = match default {
                Some(model) => model,
                None => {
                    registry
                        .find_model(GameVersion::Current.get_model_id())
                        .await?
                }
            };
            let request = read(model, options)?;
            let reference = request.read_model_field()?;
            if is_readable && reference.is_none() {
                return Ok(request);
            }
            options = PredictOptions {
                model: reference,
                ..request.options
            };
        }
        let model = registry.find_model(options.get_model_reference()).await?;
        read(model, options)
    }

    fn read_model_field(&self) -> Result<Option<String>, Problem> {
        let (record, field) = (self.table.get_record(0)?, KnownField::Model);
        let text = (self.schema.get_index(field))
            .map_or(Ok(None), |index| record.get_text(index))
            .map_err(|error| describe_cell_error(field.as_str(), &error))?;
        Ok(text.map(str::to_owned))
    }

    /// Returns `None` if the row is invalid as a whole.
    pub fn get_row(&self, index: usize) -> Option<Row<'_>> {
        Some(Row {
            record: self.table.get_record(index).ok()?,
            schema: &self.schema,
        })
    }

    /// Returns the row's `id`, if it has a valid one.
    pub fn get_id(&self, index: usize) -> Option<&RawValue> {
        serde_json::from_str(self.get_row(index)?.get_id().ok()??).ok()
    }

    pub fn build_formatter(&self, language: Language) -> RowErrorFormatter<'_> {
        let context = &self.model.context;
        let (game, table) = (&*context.game, &self.table);
        let names = find_similar_names(table, &self.schema, game, context.limits.suggestions);
        RowErrorFormatter::with_similar_names(Locale { game, language }, names)
    }
}

fn build_schema(model: &Model, options: &PredictOptions) -> Result<Arc<RowSchema>, Problem> {
    let loaded = model.get_loaded()?;
    if options.columns.is_empty() {
        return Ok(loaded.request_schema.clone());
    }
    let fields = loaded.predictor.list_fields();
    Ok(Arc::new(
        model
            .context
            .schemas
            .build_request_schema(&fields, &options.columns)?,
    ))
}
