//! Bearer token authentication.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{FromRequestParts, OptionalFromRequestParts};
use axum::http::request::Parts;
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};

use crate::http::state::AppState;
use crate::problem::message::{Message, message};
use crate::problem::{Code, Problem};

/// Proof that the request has a valid token. Make it a handler's first argument, so that it
/// rejects before other extractors run, and give the route `security(("token" = []))`.
#[derive(Clone, Copy)]
pub struct Authorized(());

impl Authorized {
    /// Returns the 401 for a request that needs the token and has none.
    pub fn build_missing_problem() -> Problem {
        build_problem(message!(missing_token: "This request requires the token."))
    }
}

impl FromRequestParts<Arc<AppState>> for Authorized {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &Arc<AppState>) -> Result<Self, Problem> {
        let header = parts.headers.typed_get::<Authorization<Bearer>>();
        let header = header.ok_or_else(Self::build_missing_problem)?;
        match state.tokens.verify_token(header.token()).await {
            true => Ok(Self(())),
            false => Err(build_problem(
                message!(invalid_token: "The token is invalid."),
            )),
        }
    }
}

/// For a public route that reveals more with the token. An invalid token counts as none.
impl OptionalFromRequestParts<Arc<AppState>> for Authorized {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        state: &Arc<AppState>,
    ) -> Result<Option<Self>, Infallible> {
        Ok(match parts.headers.typed_get::<Authorization<Bearer>>() {
            Some(header) if state.tokens.verify_token(header.token()).await => Some(Self(())),
            _ => None,
        })
    }
}

fn build_problem(cause: Message) -> Problem {
    let remedy = message!(
        "Send the header `Authorization: Bearer TOKEN`, with the value of EVOCP_TOKEN or else a \
         line of the service's token file (evocp.token by default)."
    );
    Problem::new(Code::Unauthorized, cause.with_sentence(remedy))
}
