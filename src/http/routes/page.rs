//! The page at `/`, the API viewer at `/docs`, and their files, which are compiled into the binary.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_SECURITY_POLICY, REFERRER_POLICY};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use bytes::Bytes;
use include_dir::{Dir, File, include_dir};
use utoipa_swagger_ui::Config;

use crate::http::extract::Path;
use crate::http::response::cache::StaticBody;
use crate::problem::message::message;
use crate::problem::{Code, Problem};

/// Plots are fetched with the token and shown as blobs. Trusted Types forbid turning text into markup.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' blob:; connect-src 'self'; manifest-src 'self'; base-uri 'none'; \
    form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";
/// Swagger UI has its icons as data URLs, and renders Markdown.
const VIEWER_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
const HTML: &str = "text/html; charset=utf-8";
const VIEWER_FILES: [&str; 2] = ["swagger-ui-bundle.js", "swagger-ui.css"];
const TOOL_CONFIGURATIONS: [&str; 2] = ["biome.json", "tsconfig.json"];

static WEB_DIRECTORY: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");
static PAGE: LazyLock<StaticBody> =
    LazyLock::new(|| StaticBody::new(HTML, include_str!("../../../web/index.html")));
static VIEWER: LazyLock<StaticBody> =
    LazyLock::new(|| StaticBody::new(HTML, include_str!("../../../web/docs.html")));
/// By path under `/assets/`.
static ASSETS: LazyLock<HashMap<String, StaticBody>> = LazyLock::new(load_assets);

pub(super) fn build_router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    LazyLock::force(&ASSETS);
    Router::new()
        .route(
            "/",
            get(async |headers| respond_with_html(&headers, &PAGE, PAGE_POLICY)),
        )
        .route(
            "/docs",
            get(async |headers| respond_with_html(&headers, &VIEWER, VIEWER_POLICY)),
        )
        .route("/assets/{*file}", get(get_asset))
}

fn respond_with_html(
    request_headers: &HeaderMap,
    body: &StaticBody,
    policy: &'static str,
) -> Response {
    let headers = [
        (CONTENT_SECURITY_POLICY, policy),
        (REFERRER_POLICY, "no-referrer"),
    ];
    (headers, body.respond(request_headers)).into_response()
}

async fn get_asset(Path(path): Path<String>, headers: HeaderMap) -> Result<Response, Problem> {
    let asset = ASSETS.get(&path).ok_or_else(|| {
        let message = message!("No such asset. Reload the page, in case the service was upgraded.");
        Problem::new(Code::RouteNotFound, message)
    })?;
    Ok(asset.respond(&headers))
}

fn load_assets() -> HashMap<String, StaticBody> {
    let page_files = list_files(&WEB_DIRECTORY).into_iter().map(|file| {
        (
            file.path().display().to_string(),
            Bytes::from_static(file.contents()),
        )
    });
    let viewer_files = VIEWER_FILES.into_iter().filter_map(|name| {
        let file = utoipa_swagger_ui::serve(name, Arc::new(Config::default())).ok()??;
        Some((name.to_owned(), Bytes::from_owner(file.bytes)))
    });
    let sample = include_str!("../../../data/simulated-sample.csv");
    page_files
        .chain(viewer_files)
        .chain([("simulated-sample.csv".to_owned(), sample.into())])
        .filter(|(path, _)| !TOOL_CONFIGURATIONS.contains(&path.as_str()))
        .filter_map(|(path, bytes)| {
            let body = StaticBody::new(get_content_type(&path)?, bytes);
            Some((path, body))
        })
        .collect()
}

fn list_files(directory: &Dir<'static>) -> Vec<&'static File<'static>> {
    directory
        .files()
        .chain(directory.dirs().flat_map(list_files))
        .collect()
}

/// Returns `None` for a file that is not served as an asset.
fn get_content_type(path: &str) -> Option<&'static str> {
    Some(match path.rsplit_once('.')?.1 {
        "css" => "text/css; charset=utf-8",
        "csv" => "text/csv; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "json" => "application/json",
        "png" => "image/png",
        "svg" => "image/svg+xml",
        "webmanifest" => "application/manifest+json",
        _ => return None,
    })
}
