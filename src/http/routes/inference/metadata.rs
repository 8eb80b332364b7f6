//! Server and model metadata.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde_json::{Value, json};
use utoipa::PartialSchema;

use super::output::Output;
use super::reference::VersionedReference;
use super::tensor::DataType;
use crate::dataset::{Field, FieldKind};
use crate::http::extract::Path;
use crate::http::response::prediction::schema::Pokemon;
use crate::http::state::AppState;
use crate::problem::Problem;

/// A variable row count.
const COLUMN_SHAPE: [i8; 1] = [-1];

pub(super) async fn get_server_metadata() -> Json<Value> {
    Json(json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "extensions": ["binary_tensor_data"],
    }))
}

pub(super) async fn get_model_readiness(
    State(state): State<Arc<AppState>>,
    Path(reference): Path<VersionedReference>,
) -> Result<Json<Value>, Problem> {
    let model = reference.find_model(&state.service.registry).await?;
    model.get_loaded()?;
    Ok(Json(json!({"name": reference.name, "ready": true})))
}

pub(super) async fn get_model_metadata(
    State(state): State<Arc<AppState>>,
    Path(reference): Path<VersionedReference>,
) -> Result<Json<Value>, Problem> {
    let model = reference.find_model(&state.service.registry).await?;
    let loaded = model.get_loaded()?;
    let outputs = Output::list_all(&loaded.predictor).iter().map(
        |output| json!({"name": output, "datatype": output.get_data_type(), "shape": COLUMN_SHAPE}),
    );
    Ok(Json(json!({
        "name": reference.name,
        "versions": [model.id],
        "platform": env!("CARGO_PKG_NAME"),
        "inputs": list_inputs(loaded.request_schema.schema.get_fields()),
        "outputs": Value::from_iter(outputs),
    })))
}

/// Returns the model's required fields, and then the other documented ones.
fn list_inputs(fields: &[Field]) -> Vec<Value> {
    let required = fields.iter().filter(|field| field.is_required);
    // `optional` is a key of Triton's model configuration.
    let describe_input = |name: &str, data_type: DataType| {
        let is_optional = required.clone().all(|field| field.name != name);
        json!({"name": name, "datatype": data_type, "shape": COLUMN_SHAPE, "optional": is_optional})
    };
    let mut inputs = Vec::from_iter(required.clone().map(|field| {
        let data_type = match field.kind {
            FieldKind::Integer { .. } => DataType::Int64,
            FieldKind::Number | FieldKind::Decimal => DataType::Fp64,
            _ => DataType::Bytes,
        };
        describe_input(&field.name, data_type)
    }));
    let schema = json!(Pokemon::schema());
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        // The type of an optional field is listed with `null`.
        let data_type = match property["type"]
            .get(0)
            .unwrap_or(&property["type"])
            .as_str()
        {
            Some("boolean") => DataType::Bool,
            Some("integer") => DataType::Int64,
            Some("number") => DataType::Fp64,
            _ => DataType::Bytes,
        };
        let is_listed = inputs.iter().any(|input| input["name"] == **name);
        if !is_listed && !matches!(name.as_str(), "id" | "model") {
            inputs.push(describe_input(name, data_type));
        }
    }
    inputs
}
