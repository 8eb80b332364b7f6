//! `POST /predict` and `POST /predict/batch`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::Response;
use bytes::Bytes;
use serde::Deserialize;
use tokio::runtime::Handle;
use utoipa::{IntoParams, ToSchema};

use crate::dataset::{FileLayout, HeaderMode};
use crate::http::extract::format::Part;
use crate::http::extract::query_values::{
    deserialize_columns, parse_league_rules, parse_level, select_language,
};
use crate::http::extract::{
    Authorized, Query, RequestBody, read_data_part, scope, select_media_type,
};
use crate::http::response::prediction::schema::Pokemon;
use crate::http::response::prediction::{
    BatchRow, OutputOptions, PredictionWriter, ResponseColumn, RowView, parse_list,
};
use crate::http::state::AppState;
use crate::http::stream::stream_response;
use crate::pokemon::{FormulaOptions, League, Level, Target};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::service::input::ColumnMapping;
use crate::service::predict::{BatchOrder, PredictOptions, PredictRequest};

const JSON_TYPE: HeaderValue = HeaderValue::from_static("application/json");

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(crate) struct PredictQuery {
    /// A model's id or name, such as `game` or `game-2016`. Default: the default model.
    model: Option<String>,
    /// The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
    /// `Accept-Language`, or English.
    lang: Option<String>,
    /// Sorts a batch, best first, with rejected rows last. `rank` is that in the first of `leagues`,
    /// with the rows that reach its cap first.
    #[param(inline)]
    sort: Option<BatchOrder>,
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
    /// The `evolves_to` of each row that has none.
    #[param(inline)]
    evolves_to: Option<DefaultTarget>,
    /// Comma-separated top-level keys or added CSV columns. Only they, `row`, `id` and `error` are
    /// returned, so a client must not require the other keys.
    fields: Option<String>,
    /// Adds `input` to each JSON row of a batch.
    echo: Option<bool>,
    /// Comma-separated: `matches` adds the levels and IVs that match, `hp` each evolution's HP,
    /// `current` the Pokémon as it is, and `mega` the Mega and Primal forms.
    include: Option<String>,
    /// Adds `power_up` to each evolution: its CP at this level, from 1 to 50, and the cost.
    #[param(value_type = Option<f64>)]
    target_level: Option<String>,
    /// Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.
    leagues: Option<String>,
    /// The level, from 40 to 50, at which league entries stop. Default: 50.
    #[param(value_type = Option<f64>)]
    max_level: Option<String>,
    /// A rank counts only the sets of IVs that are all at least this, from 0 to 15. Default: 0.
    #[param(value_type = Option<u8>)]
    iv_floor: Option<String>,
    /// The results of every shadow row are those after purifying.
    purify: Option<bool>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum DefaultTarget {
    Strongest,
    BestRank,
}

impl PredictQuery {
    /// An empty parameter, which a form sends for an unset field, is the same as an absent one.
    fn into_options(self, headers: &HeaderMap) -> Result<(PredictOptions, OutputOptions), Problem> {
        let [include, leagues, fields] =
            [self.include, self.leagues, self.fields].map(Option::unwrap_or_default);
        let included = parse_list(
            "include",
            &include,
            &["matches", "hp", "current", "mega"],
            |name| name,
        )?;
        let leagues = parse_list("leagues", &leagues, &League::ALL, League::as_str)?;
        let get_first_league = |field, value: &str| {
            leagues.first().copied().ok_or_else(|| {
                let message = message!(no_league: "`{parameter}={value}` requires a league, as in `leagues=great`.",
                    parameter = field, value);
                Problem::new(Code::InvalidParameter, message).with_field(field)
            })
        };
        if matches!(self.sort, Some(BatchOrder::Rank)) {
            get_first_league("sort", "rank")?;
        }
        for (field, value) in [("max_level", &self.max_level), ("iv_floor", &self.iv_floor)] {
            if let Some(value) = value.as_deref().filter(|value| !value.is_empty()) {
                get_first_league(field, value)?;
            }
        }
        let options = PredictOptions {
            model: self.model.filter(|model| !model.is_empty()),
            columns: self.columns,
            default_target: match self.evolves_to {
                None => Target::EvolveButton,
                Some(DefaultTarget::Strongest) => Target::Strongest,
                Some(DefaultTarget::BestRank) => {
                    Target::BestRank(get_first_league("evolves_to", "best_rank")?)
                }
            },
            order: self.sort,
            includes_matches: included.contains(&"matches"),
            includes_hp: included.contains(&"hp"),
            formula: FormulaOptions {
                includes_current: included.contains(&"current"),
                includes_mega: included.contains(&"mega"),
                league_rules: parse_league_rules(
                    self.max_level.as_deref(),
                    self.iv_floor.as_deref(),
                )?,
            },
            purifies: self.purify.unwrap_or_default(),
            target_level: parse_level("target_level", self.target_level.as_deref(), Level::MIN)?,
            leagues,
            ..PredictOptions::default()
        };
        let offers = [("text/csv", false), ("application/json", true)];
        let output = OutputOptions {
            language: select_language(self.lang.as_deref(), headers),
            columns: ResponseColumn::parse_fields(&fields, &options)?,
            echoes_input: self.echo.unwrap_or_default(),
            prefers_json: select_media_type(headers, &offers).unwrap_or_default(),
        };
        Ok((options, output))
    }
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
        headers(("Evocp-Columns" = String, description = "For CSV: which header was read as what, as a query string such as `cp=CP&species=Name`."), ("Evocp-Sheet" = String, description = "For a workbook: the percent-encoded name of the sheet that was read.")),
    )),
)]
pub(super) async fn predict_batch(
    authorized: Option<Authorized<scope::Train>>,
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
    responses((status = OK, description = "The prediction.", body = RowView)),
)]
pub(crate) async fn predict(
    authorized: Option<Authorized<scope::Train>>,
    State(state): State<Arc<AppState>>,
    Query(mut query): Query<PredictQuery>,
    body: RequestBody,
) -> Result<Response, Problem> {
    let layout = FileLayout {
        header: query.header,
        sheet: query.sheet.take(),
    };
    let (mut options, output) = query.into_options(body.get_headers())?;
    options.hides_small_groups = authorized.is_none();
    let (part, admission) = read_data_part(&state, body).await?;
    // A projection may have to build rank tables, which is too slow for an async thread.
    if admission.is_tiny() && options.find_projection_parameter().is_none() && part.is_json_object()
    {
        let mut response =
            Response::new(render_object(&state, &part, options, &output).await?.into());
        response.headers_mut().insert(CONTENT_TYPE, JSON_TYPE);
        return Ok(response);
    }
    let job_state = state.clone();
    let response = stream_response(&state, admission, move |checkpoint, sink| {
        let runtime = Handle::current();
        if part.is_json_object() {
            let json = runtime.block_on(render_object(&job_state, &part, options, &output))?;
            sink.send([(CONTENT_TYPE, JSON_TYPE)], [Bytes::from(json)]);
            return Ok(());
        }
        let registry = &job_state.service.registry;
        let model = runtime.block_on(registry.find_model(options.get_model_reference()))?;
        let source = part.to_row_source().with_layout(layout);
        let request = PredictRequest::read_rows(model, options, source)?;
        PredictionWriter::new(&request, &output)?.send_batch(sink, checkpoint)
    });
    // Boxed to keep the future of a single prediction small.
    Box::pin(response).await
}

async fn render_object(
    state: &AppState,
    part: &Part,
    options: PredictOptions,
    output: &OutputOptions,
) -> Result<Vec<u8>, Problem> {
    let request = PredictRequest::read_object(&state.service, options, &part.decode_text()).await?;
    PredictionWriter::new(&request, output)?.render_object()
}
