//! The middleware stack: request ids, compression, metrics and logs, CORS, and problem documents.
//!
//! Each `Router::layer` boxes the service and its future, so there is only one, for `MatchedPath`.

use std::any::Any;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use axum::extract::{MatchedPath, Request};
use axum::handler::Handler;
use axum::http::{HeaderName, HeaderValue, Method, header};
use axum::middleware::map_response;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Router};
use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};
use tower::{Layer, ServiceExt, service_fn};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};
use utoipa::openapi::OpenApi;
use uuid::Uuid;

use super::encoding::{encode_response, needs_encoding};
use super::fallback::ensure_problem;
use super::observer::{Observer, RequestSpan};
use crate::config::CorsOrigin;
use crate::http::fairness::Client;
use crate::http::response::compression::Coding;
use crate::http::response::sink::COLUMNS_HEADER;
use crate::problem::Problem;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const MAX_REQUEST_ID_LENGTH: usize = 128;
const PREFLIGHT_MAX_AGE: Duration = Duration::from_hours(2);

/// A POST route whose handler is called without the router.
struct FastRoute {
    path: &'static str,
    call_handler: Box<dyn Fn(Request) -> BoxFuture<'static, Response> + Send + Sync>,
}

pub struct Application {
    router: Router,
    fast_route: Option<FastRoute>,
    observer: Observer,
    cors: CorsLayer,
}

impl Application {
    pub fn new(router: Router, document: OpenApi, origins: &[CorsOrigin]) -> Self {
        let catch_panic = CatchPanicLayer::custom(respond_to_panic);
        Self {
            router: router.route_layer((map_response(expose_route), catch_panic)),
            fast_route: None,
            observer: Observer::new(document),
            cors: build_cors_layer(origins),
        }
    }

    /// Serves `POST path`, which the router must also have, by calling `handler` directly. The
    /// router and its layers would cost a single prediction a seventh of its instructions.
    #[must_use]
    pub fn with_fast_route<T, S: Clone + Send + Sync + 'static>(
        mut self,
        path: &'static str,
        handler: impl Handler<T, S, Future = BoxFuture<'static, Response>>,
        state: S,
    ) -> Self {
        let call_handler = Box::new(move |request| handler.clone().call(request, state.clone()));
        self.fast_route = Some(FastRoute { path, call_handler });
        self
    }

    pub async fn handle_request(&self, mut request: Request, client: Client) -> Response {
        let request_id = get_or_generate_request_id(&request);
        let span = RequestSpan::new(&request);
        let is_cacheable = matches!(*request.method(), Method::GET | Method::HEAD);
        if request.method() == Method::HEAD {
            // The router would drop the body, from which the other headers of a GET follow.
            // Hyper drops it instead.
            *request.method_mut() = Method::GET;
        }
        let is_cross_origin = request.headers().contains_key(header::ORIGIN);
        let coding = Coding::from_request(request.headers());
        request.extensions_mut().insert(client.clone());

        let fast_route = (self.fast_route.as_ref())
            .filter(|route| request.method() == Method::POST && request.uri().path() == route.path);
        let call_router = |request| self.router.clone().oneshot(request).map_ok(ensure_problem);
        // The other paths are boxed to keep the future of the fast route small.
        let Ok(mut response) = match fast_route {
            _ if is_cross_origin => {
                Box::pin(self.cors.layer(service_fn(call_router)).oneshot(request)).await
            }
            None => Box::pin(call_router(request)).await,
            Some(route) => {
                let handle = AssertUnwindSafe((route.call_handler)(request)).catch_unwind();
                Ok(handle.await.unwrap_or_else(respond_to_panic))
            }
        };
        let matched_path = response.extensions().get().map(MatchedPath::as_str);
        let route = matched_path.or(fast_route.map(|route| route.path));
        self.observer
            .record_response(&span, route, &response, &request_id);
        if needs_encoding(&response) {
            response = Box::pin(encode_response(response, &client, coding)).await;
        }

        let headers = response.headers_mut();
        headers.insert(REQUEST_ID, request_id);
        if is_cacheable {
            headers.insert(
                header::X_CONTENT_TYPE_OPTIONS,
                HeaderValue::from_static("nosniff"),
            );
            headers.append(header::VARY, header::ACCEPT_ENCODING.into());
            if !is_cross_origin {
                // This response has no CORS headers, so a cache must not reuse it for a web app.
                headers.append(header::VARY, header::ORIGIN.into());
            }
        }
        response
    }
}

/// The panic hook has logged the cause.
fn respond_to_panic(_: Box<dyn Any + Send>) -> Response {
    Problem::new_internal().into_response()
}

/// Adds the route to the response's extensions, for the metrics.
async fn expose_route<B>(
    route: MatchedPath,
    response: Response<B>,
) -> (Extension<MatchedPath>, Response<B>) {
    (Extension(route), response)
}

/// Keeps the id from a proxy or the client if it is safe to log.
fn get_or_generate_request_id(request: &Request) -> HeaderValue {
    if let Some(id) = request.headers().get(REQUEST_ID)
        && (1..=MAX_REQUEST_ID_LENGTH).contains(&id.len())
        && id.as_bytes().iter().all(u8::is_ascii_graphic)
    {
        return id.clone();
    }
    let mut buffer = Uuid::encode_buffer();
    let id = Uuid::new_v4().simple().encode_lower(&mut buffer);
    HeaderValue::from_str(id).unwrap_or(HeaderValue::from_static("unknown"))
}

fn build_cors_layer(origins: &[CorsOrigin]) -> CorsLayer {
    let exact_origins: Option<Vec<HeaderValue>> = origins
        .iter()
        .map(|origin| match origin {
            CorsOrigin::Any => None,
            CorsOrigin::Exact(origin) => Some(origin.clone()),
        })
        .collect();
    CorsLayer::new()
        .allow_origin(exact_origins.map_or_else(AllowOrigin::any, AllowOrigin::list))
        .allow_methods([Method::GET, Method::POST, Method::DELETE])
        // A wildcard would not cover `Authorization`.
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([
            header::ALLOW,
            COLUMNS_HEADER,
            header::ETAG,
            header::LOCATION,
            REQUEST_ID,
            header::RETRY_AFTER,
            header::WWW_AUTHENTICATE,
        ])
        .max_age(PREFLIGHT_MAX_AGE)
}
