//! `POST /plan`.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use futures_util::stream;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::dataset::RowSource;
use crate::dataset::{FileLayout, HeaderMode};
use crate::http::extract::format::{
    Format, Part, build_missing_data_problem, parse_json, read_parts,
};
use crate::http::extract::query_values::{deserialize_columns, select_language};
use crate::http::extract::{Authorized, Query, RequestBody, read_prediction_body};
use crate::http::limiter::Workload;
use crate::http::response::plan::PlanView;
use crate::http::response::prediction::schema::Pokemon;
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::pokemon::Target;
use crate::problem::message::message;
use crate::problem::{Code, Locale, Problem};
use crate::service::input::ColumnMapping;

use crate::service::plan::{Goal, PlanOptions, plan_evolutions, resolve_stocks};
use crate::service::predict::{PredictOptions, PredictRequest};

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanQuery {
    /// A model's id or name. Default: the default model.
    model: Option<String>,
    /// The language of names, as for `/predict`.
    lang: Option<String>,
    /// Field → header in the file: `cp:Before,species:Mon`, or a JSON object.
    #[serde(default, deserialize_with = "deserialize_columns")]
    #[param(value_type = Option<String>)]
    columns: ColumnMapping,
    /// The name of a workbook's sheet. Default: the first that has the required columns.
    sheet: Option<String>,
    /// With `false`, every line is a row, and `columns` maps positions: `species:#1,cp:#2`.
    #[serde(default)]
    #[param(value_type = Option<bool>)]
    header: HeaderMode,
}

/// A box, the candy to spend on it, and the goal.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanRequest<'a> {
    /// Up to 20,000 rows, as for `/predict`. A row's `evolves_to` is its only option.
    #[serde(borrow, rename = "box")]
    #[schema(required = true, value_type = Vec<Pokemon>)]
    rows: Option<&'a RawValue>,
    /// The name of any member of a family → its candy, up to 100,000. Other families have none.
    #[schema(example = json!({"pidgey": 70}))]
    candy: Option<BTreeMap<String, u32>>,
    goal: Option<Goal>,
}

/// A box as a file.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only for the OpenAPI document")]
pub(super) struct MultipartPlan {
    /// Any file that `/predict` reads, such as an export of Poke Genie or Calcy IV.
    #[schema(format = Binary, content_media_type = "text/csv")]
    data: String,
    /// A JSON object with `candy` and `goal`.
    #[schema(example = r#"{"candy": {"pidgey": 70}}"#)]
    plan: Option<String>,
}

/// Plan which Pokémon to evolve with a stock of candy
///
/// Selects, in each family, at most one evolution for each Pokémon. Branches that the player cannot
/// choose between count as one, at their expected CP.
#[utoipa::path(
    post,
    path = "/plan",
    tag = "predictions",
    params(PlanQuery),
    request_body(content(
        (PlanRequest = "application/json", example = json!({
            "box": [{"species": "Pidgey", "cp": 388}, {"species": "Pidgey", "cp": 210}],
            "candy": {"pidgey": 70},
            "goal": "strongest",
        })),
        (MultipartPlan = "multipart/form-data"),
    )),
    responses((status = OK, description = "The plan for each family.", body = PlanView)),
)]
pub(super) async fn create_plan(
    authorized: Option<Authorized>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<PlanQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let options = PredictOptions {
        model: query.model.filter(|model| !model.is_empty()),
        columns: query.columns,
        hides_small_groups: authorized.is_none(),
        // A default regression that lacks some of a row's evolutions then falls back to `game`.
        default_target: Target::Strongest,
        ..PredictOptions::default()
    };
    let language = select_language(query.lang.as_deref(), body.get_headers());
    let format = Format::from_content_type(body.get_content_type());
    let (bytes, mut admission) = read_prediction_body(&state, body).await?;
    let (file, request) = match format.boundary.clone() {
        Some(boundary) => {
            let parts = async move {
                read_parts(stream::iter([Ok(bytes)]), &boundary, ["data", "plan"]).await
            };
            let [data, plan] = admission.run_step(parts).await?;
            (Some(data.ok_or_else(build_missing_data_problem)?), plan)
        }
        None => (None, Some(Part { format, bytes })),
    };
    let model = state
        .service
        .registry
        .find_model(options.get_model_reference())
        .await?;
    if !model.get_loaded()?.predictor.predicts_cp() {
        let message = message!(wrong_target: "A plan requires a model whose target is `cp_new`.");
        return Err(Problem::new(Code::InvalidParameter, message).with_field("model"));
    }
    stream_response(
        state,
        admission,
        Workload::Heavy,
        move |_, is_cancelled, sink| {
            let locale = Locale {
                game: &model.context.game,
                language,
            };
            // A body that is not an object, such as CSV, is reported as having no `box`.
            let request = request.filter(|part| file.is_some() || part.is_json_object());
            let json = request.as_ref().map_or("{}".into(), Part::decode_text);
            let request: PlanRequest<'_> = parse_json(&json, Code::InvalidValue, "plan")?;
            let plan_options = PlanOptions {
                stocks: resolve_stocks(locale, &request.candy.unwrap_or_default())?,
                goal: request.goal.unwrap_or_default(),
            };
            let source = select_rows(file.as_ref(), request.rows)?.with_layout(FileLayout {
                header: query.header,
                sheet: query.sheet,
            });
            let request = PredictRequest::read_rows(model.clone(), options, source)?;
            let plan = plan_evolutions(locale.game, &request, &plan_options, is_cancelled)?;
            let formatter = request.build_formatter(language);
            let body = serde_json::to_vec(&PlanView::new(&plan, &request, &formatter))
                .map_err(Problem::log_internal)?;
            sink.send([(CONTENT_TYPE, "application/json")], [body.into()]);
            Ok(())
        },
    )
    .await
}

/// Fails unless exactly one of the part `data` and the key `box` is present.
fn select_rows<'a>(
    file: Option<&'a Part>,
    rows: Option<&'a RawValue>,
) -> Result<RowSource<'a>, Problem> {
    let (code, message) = match (file, rows) {
        (Some(file), None) => return Ok(file.to_row_source()),
        (None, Some(rows)) => return Ok(RowSource::Json(Cow::Borrowed(rows.get()))),
        (None, None) => (
            Code::MissingInput,
            message!(no_box: "The request has no `box`. Send the rows \
            under that key, or a file as the multipart part `data`."),
        ),
        (Some(_), Some(_)) => (
            Code::InvalidValue,
            message!(two_boxes: "The request has both `box` and `data`. Send one."),
        ),
    };
    Err(Problem::new(code, message).with_field("box"))
}
