//! `POST /predict` and `POST /predict/batch`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use bytes::Bytes;
use futures_util::TryFutureExt;
use serde::Deserialize;
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};

use crate::http::extract::format::{Format, Part, read_data_part};
use crate::http::extract::query_values::{deserialize_columns, select_language};
use crate::http::extract::{
    Authorized, Query, RequestBody, read_prediction_body, select_media_type,
};
use crate::http::limiter::Workload;
use crate::http::response::prediction::schema::{BatchRow, Pokemon, Prediction};
use crate::http::response::prediction::{
    OutputFields, OutputOptions, PredictionRenderer, send_batch,
};
use crate::http::response::projection::ProjectionOptions;
use crate::http::response::sink::ResponseSink;
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::pokemon::Target;
use crate::problem::{Locale, Problem, RowErrorFormatter};
use crate::regression::FitError;
use crate::service::input::{ColumnMapping, SimilarNames};
use crate::service::model::Model;
use crate::service::predict::{
    Batch, BatchOrder, PredictOptions, get_request_schema, predict_object,
};

const JSON_TYPE: HeaderValue = HeaderValue::from_static("application/json");

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(crate) struct PredictQuery {
    /// A model's id or name, such as `game` or `game-2016`. Default: the default model.
    model: Option<String>,
    /// The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
    /// `Accept-Language`, or English.
    lang: Option<String>,
    /// Sorts a batch, best first, with rejected rows last. `rank` is that in the first of `leagues`.
    #[param(inline)]
    sort: Option<BatchOrder>,
    /// Field → header in the file: `cp:Before,species:Mon`, or a JSON object.
    #[serde(default, deserialize_with = "deserialize_columns")]
    #[param(value_type = Option<String>)]
    columns: ColumnMapping,
    /// The `evolves_to` of each row that has none.
    #[param(inline)]
    evolves_to: Option<DefaultTarget>,
    /// Comma-separated top-level keys or added CSV columns. Only they, `row`, `id` and `error` are
    /// returned, so a client must not require the other keys.
    fields: Option<String>,
    /// Adds `input` to each JSON row of a batch.
    echo: Option<bool>,
    /// Comma-separated: `matches` adds the levels and IVs that match, and `hp` each evolution's HP.
    include: Option<String>,
    /// Adds `power_up` to each evolution: its CP at this level, from 1 to 50, and the cost.
    #[param(value_type = Option<f64>)]
    target_level: Option<String>,
    /// Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.
    leagues: Option<String>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum DefaultTarget {
    Strongest,
}

struct RequestOptions {
    predict: PredictOptions,
    output: OutputOptions,
    order: Option<BatchOrder>,
}

impl PredictQuery {
    fn into_options(self, headers: &HeaderMap, has_token: bool) -> Result<RequestOptions, Problem> {
        let offers = [("text/csv", false), ("application/json", true)];
        let parameters = [self.include, self.target_level, self.leagues, self.fields];
        let (fields, projection) = match parameters {
            [None, None, None, None] => (OutputFields::ALL, ProjectionOptions::default()),
            _ => parse_outputs(parameters.map(Option::unwrap_or_default))?,
        };
        if let Some(BatchOrder::Rank) = self.sort {
            projection.check_has_league()?;
        }
        Ok(RequestOptions {
            predict: PredictOptions {
                // A form sends an empty value for an unset field.
                model: self.model.filter(|model| !model.is_empty()),
                columns: self.columns,
                default_target: self
                    .evolves_to
                    .map_or_default(|DefaultTarget::Strongest| Target::Strongest),
                has_token,
                formula_parameter: projection.find_parameter(),
            },
            output: OutputOptions {
                language: select_language(self.lang.as_deref(), headers),
                fields,
                projection,
                echoes_input: self.echo.unwrap_or_default(),
                prefers_json: select_media_type(headers, &offers).unwrap_or_default(),
            },
            order: self.sort,
        })
    }
}

fn parse_outputs(
    [include, target_level, leagues, fields]: [String; 4],
) -> Result<(OutputFields, ProjectionOptions), Problem> {
    let mut projection = ProjectionOptions::from_query(&include, &target_level, &leagues)?;
    let (fields, projected_names) = OutputFields::parse(&fields, &projection.list_headers())?;
    projection
        .select_columns(|header| fields == OutputFields::ALL || projected_names.contains(&header));
    Ok((fields, projection))
}

/// Predict a box
///
/// An invalid row gets its own `error` and affects no other. For CSV, the response is the same rows
/// with added columns, or the JSON array under `Accept: application/json`. A file may also be sent
/// as the `multipart/form-data` part `data`.
// openapi-python-client cannot send an array if multipart is listed as a content type too.
#[utoipa::path(
    post,
    path = "/predict/batch",
    tag = "predictions",
    params(PredictQuery),
    request_body(content(
        (Vec<Pokemon> = "application/json", example = json!([{"species": "Weedle", "cp": 200}, {"species": "妙蛙种子", "cp": 500}])),
        (String = "text/csv", example = "species,cp\nPidgey,388\nEevee,612\n"),
    )),
    responses((
        status = OK,
        description = "One result for each row.",
        content((Vec<BatchRow> = "application/json"), (String = "text/csv")),
        headers(("Evocp-Columns" = String, description = "For CSV: which header was read as what, as a query string such as `cp=CP&species=Name`.")),
    )),
)]
pub(super) async fn predict_batch(
    authorized: Option<Authorized>,
    state: State<Arc<AppState>>,
    query: Query<PredictQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    predict(authorized, state, query, body).await
}

/// Predict CP after evolution
///
/// For one Pokémon. This route also accepts any body of `/predict/batch`.
#[utoipa::path(
    post,
    path = "/predict",
    tag = "predictions",
    params(PredictQuery),
    request_body(content((Pokemon = "application/json", examples(
        ("alone" = (summary = "From CP alone", value = json!({"species": "Pidgey", "cp": 388}))),
        ("clues" = (summary = "With optional inputs", value = json!({"species": "Eevee", "cp": 612, "stardust": 2500, "stars": 4}))),
    )))),
    responses((status = OK, description = "The prediction.", body = Prediction)),
)]
pub(crate) async fn predict(
    authorized: Option<Authorized>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<PredictQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let options = query.into_options(body.get_headers(), authorized.is_some())?;
    let format = Format::from_content_type(body.get_content_type());
    let (bytes, mut admission) = read_prediction_body(&state, body).await?;
    let read_part = read_data_part(format, bytes).map_ok(|part| (part.is_json_object(), part));
    let (is_object, part) = admission.run_step(read_part).await?;
    // A projection may have to build rank tables, which is too slow for an async thread.
    let has_projection = options.output.projection.find_parameter().is_some();
    if is_object && admission.is_tiny && !has_projection {
        let mut response = Response::new(render_object(&state, &part, &options).await?.into());
        response.headers_mut().insert(CONTENT_TYPE, JSON_TYPE);
        return Ok(response);
    }
    // Boxed to keep the future of a single prediction small.
    Box::pin(async move {
        let model = match is_object {
            true => None,
            false => Some(
                state
                    .service
                    .registry
                    .find_model(options.predict.get_model_reference())
                    .await?,
            ),
        };
        let workload = match has_projection && !is_object {
            true => Workload::Heavy,
            false => Workload::Light,
        };
        stream_response(
            state,
            admission,
            workload,
            move |state, is_cancelled, sink| match model {
                Some(model) => send_rows(state, &model, &part, &options, is_cancelled, sink),
                None => {
                    let json = Handle::current().block_on(render_object(state, &part, &options))?;
                    sink.send([(CONTENT_TYPE, JSON_TYPE)], [Bytes::from(json)]);
                    Ok(())
                }
            },
        )
        .await
    })
    .await
}

async fn render_object(
    state: &AppState,
    part: &Part,
    options: &RequestOptions,
) -> Result<Vec<u8>, Problem> {
    let (context, json) = (&*state.service.context, part.decode_text());
    let result = predict_object(
        context,
        &state.service.registry,
        &json,
        &options.predict,
        |model, row, result| {
            let locale = Locale {
                game: &context.game,
                language: options.output.language,
            };
            let formatter = match context.limits.suggestions {
                0 => RowErrorFormatter::with_similar_names(locale, SimilarNames::default()),
                _ => RowErrorFormatter::new(locale),
            };
            options
                .output
                .projection
                .check_model(model, &context.game)?;
            let id = row.get_id().unwrap_or_default();
            let prediction = result.map_err(|error| formatter.describe(error).with_id(id))?;
            Ok(
                PredictionRenderer::new(&options.output, &formatter, model, &state.json_fragments)
                    .render_json(id, prediction),
            )
        },
    );
    result.await?
}

fn send_rows(
    state: &AppState,
    model: &Model,
    part: &Part,
    options: &RequestOptions,
    is_cancelled: &AtomicBool,
    sink: ResponseSink<'_>,
) -> Result<(), Problem> {
    let context = &*state.service.context;
    let projection = &options.output.projection;
    projection.check_model(model, &context.game)?;
    let schema = get_request_schema(context, model, &options.predict.columns)?;
    let records = part.to_row_source().read_records(&schema.schema)?;
    let batch = Batch::new(context, model, &options.predict, &records, &schema)?;
    let rows = batch
        .sort_rows(
            options.order,
            projection.leagues.first().copied(),
            is_cancelled,
        )
        .ok_or(FitError::Cancelled)?;
    let locale = Locale {
        game: &context.game,
        language: options.output.language,
    };
    let formatter = RowErrorFormatter::with_similar_names(locale, batch.find_similar_names());
    send_batch(
        sink,
        &batch,
        &rows,
        &PredictionRenderer::new(&options.output, &formatter, model, &state.json_fragments),
    );
    Ok(())
}
