//! The API document. `openapi.yaml` is a copy of it, which a test keeps current.

mod normalize;
mod overrides;

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme};
use utoipa::openapi::{
    Content, Object, OpenApi, PathItem, Ref, RefOr, Required, Response, ResponseBuilder, Type,
};

use self::normalize::{normalize_components, remove_null};
use self::overrides::apply_overrides;
use crate::http::state::AppState;
use crate::problem::{Code, Problem, Suggestion, Warning};

const INTRODUCTION: &str = "\
Predicts a Pokémon GO creature's Combat Power (CP) after evolution, by the game's formula or by a \
regression fitted to your own evolutions.

Start with `POST /predict`, which needs no token and no training. Routes that change models or tables, or \
could reveal uploaded rows, need the bearer token that `evocp token` prints.

Every error is `application/problem+json`; the schemas `Code` and `Warning` list the codes. \
Later releases may add keys to responses, and values to any string that lists its current ones as \
`examples`. Large responses are compressed under `Accept-Encoding`, and a request's body may be \
compressed with gzip or deflate. `/v2` serves the Open Inference Protocol, which has its own specification.";

#[derive(utoipa::OpenApi)]
#[openapi(
    components(schemas(Problem, Code, Suggestion, Warning)),
    tags(
        (name = "predictions", description = "CP after evolution, for one Pokémon or a box."),
        (name = "species", description = "Names, base stats and evolutions."),
        (name = "tables", description = "The game tables in use, and their replacement by a game master."),
        (name = "models", description = "Train, compare, activate and delete fits."),
        (name = "observations", description = "Evolutions that players reported, to train and evaluate on."),
        (name = "service", description = "Health, and this document."),
    ),
)]
struct BaseDocument;

/// Returns the document before any route is added.
pub(super) fn build_base_document() -> OpenApi {
    let mut document = BaseDocument::openapi();
    document.info.description = Some(INTRODUCTION.to_owned());
    let bearer = HttpBuilder::new()
        .scheme(HttpAuthScheme::Bearer)
        .description(Some(
            "The value of `EVOCP_TOKEN`, or else a secret from the token file. `evocp token` prints one. \
             An operation's `security` names the scope that it requires: `observe`, `train`, or \
             `admin`, which includes the others.",
        ));
    let components = document.components.get_or_insert_default();
    components.add_security_scheme("token", SecurityScheme::Http(bearer.build()));
    document
}

/// Adds what several routes share, and adapts the schemas to generators, once all routes are
/// registered.
pub(super) fn complete_document(document: &mut OpenApi) {
    // The router captures only whole segments, so `.svg` is part of the route's last parameter.
    const PLOT_ROUTE: &str = "/models/{ref}/plots/{plot}";
    if let Some(item) = document.paths.paths.remove(PLOT_ROUTE) {
        document
            .paths
            .paths
            .insert(format!("{PLOT_ROUTE}.svg"), item);
    }
    for operation in document.paths.paths.values_mut().flat_map(iter_operations) {
        describe_caching(operation);
        if operation.operation_id.as_deref() == Some("predict") {
            // It would remove keys that `Prediction` requires.
            let is_fields =
                |it: &RefOr<Parameter>| matches!(it, RefOr::T(it) if it.name == "fields");
            operation
                .parameters
                .get_or_insert_default()
                .retain(|it| !is_fields(it));
        }
        for parameter in operation.parameters.iter_mut().flatten() {
            if let RefOr::T(parameter) = parameter {
                parameter.schema.iter_mut().for_each(remove_null);
            }
        }
        let responses = &mut operation.responses.responses;
        if operation.security.is_some() {
            responses.insert(
                "401".to_owned(),
                build_problem_response("The token is missing or wrong."),
            );
            responses.insert(
                "403".to_owned(),
                build_problem_response("The token lacks the required scope."),
            );
        }
        responses.insert(
            "default".to_owned(),
            build_problem_response("An error; its `code` says which."),
        );
    }
    let schemas = &mut document.components.get_or_insert_default().schemas;
    apply_overrides(schemas);
    normalize_components(schemas);
}

fn describe_caching(operation: &mut Operation) {
    let responses = &mut operation.responses.responses;
    let Some(tag) = responses.values_mut().find_map(|response| match response {
        RefOr::T(response) => response.headers.get_mut("ETag"),
        RefOr::Ref(_) => None,
    }) else {
        return;
    };
    if let RefOr::T(tag) = tag {
        tag.description = Some("Changes whenever the response does.".to_owned());
    }
    let unchanged = Response::new("The response still has the tag sent in `If-None-Match`.");
    responses.insert("304".to_owned(), unchanged.into());
    let condition = ParameterBuilder::new()
        .name("If-None-Match")
        .parameter_in(ParameterIn::Header)
        .required(Required::False)
        .description(Some("The `ETag` of a cached response."))
        .schema(Some(Object::with_type(Type::String)));
    let parameters = operation.parameters.get_or_insert_default();
    parameters.push(condition.build().into());
}

fn build_problem_response(description: &str) -> RefOr<Response> {
    let content = Content::new(Some(Ref::from_schema_name("Problem")));
    ResponseBuilder::new()
        .description(description)
        .content(Problem::MEDIA_TYPE, content)
        .into()
}

fn iter_operations(item: &mut PathItem) -> impl Iterator<Item = &mut Operation> {
    [
        &mut item.get,
        &mut item.post,
        &mut item.put,
        &mut item.delete,
    ]
    .into_iter()
    .flatten()
}

/// Get this document
#[utoipa::path(
    get,
    path = "/openapi.json",
    operation_id = "openapi",
    tag = "service",
    responses((status = OK, description = "The OpenAPI document.", body = Object)),
)]
pub(super) async fn get_openapi(
    State(state): State<Arc<AppState>>,
    headers: HeaderMap,
) -> impl IntoResponse {
    state.openapi_json.respond(&headers)
}
