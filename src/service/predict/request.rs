//! Selects a request's model and schema, and predicts a single JSON object.

use std::sync::Arc;

use super::counter::OutcomeCounter;
use super::options::PredictOptions;
use super::prediction::Prediction;
use super::row_predictor::RowPredictor;
use crate::dataset::{CellError, JsonObject};
use crate::service::context::ServiceContext;
use crate::service::input::{ColumnMapping, InputError, KnownField, Row, RowError, RowSchema};
use crate::service::model::{Model, ModelError, ModelRegistry};

/// A failure of the whole request.
#[derive(Debug)]
pub enum RequestError {
    Model(ModelError),
    Input(InputError),
    InvalidModelField(CellError),
}

impl From<ModelError> for RequestError {
    fn from(error: ModelError) -> Self {
        Self::Model(error)
    }
}

impl From<InputError> for RequestError {
    fn from(error: InputError) -> Self {
        Self::Input(error)
    }
}

/// Fails if the model is corrupt, or if `columns` maps an unknown field.
pub fn get_request_schema(
    context: &ServiceContext,
    model: &Model,
    columns: &ColumnMapping,
) -> Result<Arc<RowSchema>, RequestError> {
    let loaded = model.get_loaded()?;
    Ok(match columns.is_empty() {
        true => loaded.request_schema.clone(),
        false => Arc::new(
            context
                .schemas
                .build_request_schema(&loaded.predictor.list_fields(), columns)?,
        ),
    })
}

/// Passes the model, the object in `json` and its result to `render`. Unless `options` names the
/// model, the object's `model` field may.
pub async fn predict_object<T>(
    context: &ServiceContext,
    registry: &ModelRegistry,
    json: &str,
    options: &PredictOptions,
    render: impl FnOnce(&Model, Row<'_>, Result<&Prediction<'_>, &RowError>) -> T,
) -> Result<T, RequestError> {
    let predict_row = |model: &Model, reference: &str, row: Row<'_>| {
        let policy = options.to_policy(reference);
        let predictor = RowPredictor::new(
            &context.game,
            &model.get_loaded()?.predictor,
            policy,
            row.schema,
        );
        let mut result = predictor
            .resolve_row(row)
            .and_then(|resolved| resolved.predict(model, row));
        if matches!(result, Err(RowError::MissingField(_)))
            && row.record.iter_unmatched_keys().any(|key| key == "data")
        {
            result = Err(RowError::WrappedInData);
        }
        OutcomeCounter::new(model).count_row(
            result
                .as_ref()
                .ok()
                .map(|prediction| prediction.summary.source),
        );
        Ok(render(model, row, result.as_ref()))
    };
    let (mut reference, named_in_body) = (options.get_model_reference(), &mut String::new());
    let mut model = registry.find_model(reference).await;
    if options.model.is_none() {
        // An object that names its model must not depend on the default being readable.
        let default = model
            .as_ref()
            .ok()
            .filter(|model| model.get_loaded().is_ok());
        let schema = get_request_schema(
            context,
            default.unwrap_or(registry.get_game_model()),
            &options.columns,
        )?;
        {
            let object = JsonObject::parse(json, &schema.schema).map_err(InputError::from)?;
            let row = Row {
                record: object.as_record(),
                schema: &schema,
            };
            let model_index = schema.get_index(KnownField::Model);
            let text = model_index.map_or(Ok(None), |index| row.record.get_text(index));
            match text.map_err(RequestError::InvalidModelField)? {
                Some(text) => named_in_body.push_str(text),
                None => return predict_row(&*model?, reference, row),
            }
        }
        reference = named_in_body;
        model = registry.find_model(reference).await;
    }
    let model = model?;
    let schema = get_request_schema(context, &model, &options.columns)?;
    let object = JsonObject::parse(json, &schema.schema).map_err(InputError::from)?;
    predict_row(
        &model,
        reference,
        Row {
            record: object.as_record(),
            schema: &schema,
        },
    )
}
