//! `POST /plan`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use serde::Deserialize;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use crate::dataset::RowSource;
use crate::dataset::{FileLayout, HeaderMode};
use crate::http::extract::format::{Part, parse_json};
use crate::http::extract::query_values::{
    deserialize_columns, parse_league_rules, select_language,
};
use crate::http::extract::{Authorized, Query, RequestBody, read_body_parts, scope};
use crate::http::response::plan::PlanView;
use crate::http::response::prediction::schema::Pokemon;
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::pokemon::{RequirementKind, Target};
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
    /// For a league goal: the highest level to power up to, as for `/predict`.
    #[param(value_type = Option<f64>)]
    max_level: Option<String>,
    /// For a league goal: the lowest IV that a rank counts, as for `/predict`.
    #[param(value_type = Option<u8>)]
    iv_floor: Option<String>,
}

/// A box, the budget to spend on it, and the goal.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct PlanRequest<'a> {
    /// Up to 20,000 rows, as for `/predict`. A row's `evolves_to` is its only option.
    #[serde(borrow, rename = "box")]
    #[schema(required = true, value_type = Vec<Pokemon>)]
    rows: Option<&'a RawValue>,
    /// The name of any member of a family → its candy, up to 100,000. If it names any family,
    /// only those are planned.
    #[schema(example = json!({"pidgey": 70}))]
    candy: Option<BTreeMap<String, u32>>,
    goal: Option<Goal>,
    /// For a league goal: the stardust that all families share. Default: no limit.
    stardust: Option<u32>,
    /// For a league goal: XL candy by family, as `candy`. Default: none.
    xl_candy: Option<BTreeMap<String, u32>>,
    /// The 1-based numbers of the rows to leave out.
    exclude: Option<BTreeSet<usize>>,
    /// The types of requirement that no step may have.
    avoid: Option<BTreeSet<RequirementKind>>,
}

/// A box as a file.
#[derive(ToSchema)]
#[expect(dead_code, reason = "only for the OpenAPI document")]
pub(super) struct MultipartPlan {
    /// Any file that `/predict` reads, such as an export of Poke Genie or Calcy IV.
    #[schema(format = Binary, content_media_type = "text/csv")]
    data: String,
    /// A JSON object with the keys of the JSON request, except `box`.
    #[schema(example = r#"{"candy": {"pidgey": 70}}"#)]
    plan: Option<String>,
}

/// Plan which Pokémon to evolve with a stock of candy
///
/// Selects, in each family, at most one evolution for each Pokémon. Branches that the player cannot
/// choose between count as one, at their expected CP. A league goal also plans power-ups.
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
    authorized: Option<Authorized<scope::Train>>,
    State(state): State<Arc<AppState>>,
    Query(query): Query<PlanQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let mut options = PredictOptions {
        model: query.model.filter(|model| !model.is_empty()),
        columns: query.columns,
        hides_small_groups: authorized.is_none(),
        // A default regression that lacks some of a row's evolutions then falls back to `game`.
        default_target: Target::Strongest,
        ..PredictOptions::default()
    };
    options.formula.league_rules =
        parse_league_rules(query.max_level.as_deref(), query.iv_floor.as_deref())?;
    let language = select_language(query.lang.as_deref(), body.get_headers());
    let ([file, request], admission) = read_body_parts(&state, body, ["data", "plan"]).await?;
    let model = state
        .service
        .registry
        .find_model(options.get_model_reference())
        .await?;
    if !model.get_loaded()?.predictor.predicts_cp() {
        let message = message!(wrong_target: "A plan requires a model whose target is `cp_new`.");
        return Err(Problem::new(Code::InvalidParameter, message).with_field("model"));
    }
    stream_response(&state, admission, move |checkpoint, sink| {
        let locale = Locale {
            game: &model.context.game,
            language,
        };
        // A body that is not an object, such as CSV, is reported as having no `box`.
        let request = request.filter(|part| file.is_some() || part.is_json_object());
        let json = request.as_ref().map_or("{}".into(), Part::decode_text);
        let request: PlanRequest<'_> = parse_json(&json, Code::InvalidValue, "plan")?;
        let goal = request.goal.unwrap_or_default();
        let league_inputs = [
            ("stardust", Code::InvalidValue, request.stardust.is_some()),
            ("xl_candy", Code::InvalidValue, request.xl_candy.is_some()),
            (
                "max_level",
                Code::InvalidParameter,
                query.max_level.is_some(),
            ),
            ("iv_floor", Code::InvalidParameter, query.iv_floor.is_some()),
        ];
        if let Some(league) = goal.get_league() {
            options.leagues = vec![league];
            options.formula.includes_current = true;
        } else if let Some((field, code, _)) = league_inputs.into_iter().find(|it| it.2) {
            let message = message!(league_goal_only: "`{field}` applies only if `goal` is \
                    `little`, `great`, `ultra` or `master`.", field);
            return Err(Problem::new(code, message).with_field(field));
        }
        let plan_options = PlanOptions {
            goal,
            stocks: resolve_stocks(locale, "candy", &request.candy.unwrap_or_default())?,
            xl_stocks: resolve_stocks(locale, "xl_candy", &request.xl_candy.unwrap_or_default())?,
            stardust: request.stardust,
            excluded_rows: request.exclude.unwrap_or_default(),
            avoided_requirements: request.avoid.unwrap_or_default(),
        };
        let source = select_rows(file.as_ref(), request.rows)?.with_layout(FileLayout {
            header: query.header,
            sheet: query.sheet,
        });
        let request = PredictRequest::read_rows(model.clone(), options, source)?;
        let plan = plan_evolutions(locale, &request, &plan_options, checkpoint)?;
        let formatter = request.build_formatter(language);
        let body = serde_json::to_vec(&PlanView::new(&plan, &request, &formatter))
            .map_err(Problem::log_internal)?;
        sink.send([(CONTENT_TYPE, "application/json")], [body.into()]);
        Ok(())
    })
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
