//! Extractors for path and query parameters.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};

/// The query's parameters. Give `T` `#[serde(deny_unknown_fields)]`, so that a misspelt one is
/// rejected by name.
pub struct Query<T>(pub T);

/// The query of a route that takes none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoParameters {}

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let pairs = form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs))
            .map(Self)
            .map_err(|error| {
                let cause = error.inner().to_string();
                let Some(name) = error.path().iter().next().map(ToString::to_string) else {
                    let message = message!("Invalid query: {cause}.", cause);
                    return Problem::new(Code::InvalidParameter, message);
                };
                let message = message!(
                    "Query parameter {field}: {cause}.",
                    field = Quoted(&name),
                    cause
                );
                Problem::new(Code::InvalidParameter, message).with_field(name)
            })
    }
}

/// The `{segments}` of the path, percent-decoded.
pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        match axum::extract::Path::from_request_parts(parts, state).await {
            Ok(axum::extract::Path(segments)) => Ok(Self(segments)),
            Err(rejection) => {
                let message = message!(invalid_path: "{cause}", cause = rejection.body_text());
                Err(Problem::new(Code::BadRequest, message))
            }
        }
    }
}
