//! Bearer token authentication.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use axum::extract::{FromRequestParts, OptionalFromRequestParts};
use axum::http::request::Parts;
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};

use self::scope::RequiredScope;
use crate::config::{Scope, Token};
use crate::http::state::AppState;
use crate::problem::message::{Message, message};
use crate::problem::{Code, Problem};

/// The type arguments of [`Authorized`].
pub mod scope {
    use crate::config::Scope;

    pub trait RequiredScope {
        const SCOPE: Scope;
    }

    pub struct Observe;
    pub struct Train;
    pub struct Admin;

    impl RequiredScope for Observe {
        const SCOPE: Scope = Scope::Observe;
    }

    impl RequiredScope for Train {
        const SCOPE: Scope = Scope::Train;
    }

    impl RequiredScope for Admin {
        const SCOPE: Scope = Scope::Admin;
    }
}

/// A request extension, through which a protected route passes its token to the request log.
pub type TokenSlot = Arc<OnceLock<Arc<Token>>>;

/// Proof that the request's token has the scope `S`. Make it a handler's first argument, so that it
/// rejects before other extractors run, and give the route `security(("token" = ["SCOPE"]))`.
pub struct Authorized<S = scope::Admin>(Arc<Token>, PhantomData<S>);

impl<S> Authorized<S> {
    /// Fails with 403 if the token lacks `scope`.
    pub fn require_scope(&self, scope: Scope) -> Result<(), Problem> {
        if self.0.has_scope(scope) {
            return Ok(());
        }
        let scope = scope.to_string();
        let message = message!(
            "This request requires a token with the scope `{scope}`.",
            scope
        );
        Err(Problem::new(Code::InsufficientScope, message))
    }
}

impl<S: RequiredScope> FromRequestParts<Arc<AppState>> for Authorized<S> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &Arc<AppState>) -> Result<Self, Problem> {
        let header = parts.headers.typed_get::<Authorization<Bearer>>();
        let header = header.ok_or_else(|| {
            build_problem(message!(missing_token: "This request requires the token."))
        })?;
        let token = state.tokens.find_token(header.token()).await;
        let token =
            token.ok_or_else(|| build_problem(message!(invalid_token: "The token is invalid.")))?;
        if let Some(slot) = parts.extensions.get::<TokenSlot>() {
            slot.get_or_init(|| token.clone());
        }
        let authorized = Self(token, PhantomData);
        authorized.require_scope(S::SCOPE)?;
        Ok(authorized)
    }
}

/// For a public route that reveals more with the scope. Any other token counts as none.
impl<S: RequiredScope> OptionalFromRequestParts<Arc<AppState>> for Authorized<S> {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        state: &Arc<AppState>,
    ) -> Result<Option<Self>, Infallible> {
        let Some(header) = parts.headers.typed_get::<Authorization<Bearer>>() else {
            return Ok(None);
        };
        let token = state.tokens.find_token(header.token()).await;
        let authorized = token.map(|token| Self(token, PhantomData));
        Ok(authorized.filter(|it| it.0.has_scope(S::SCOPE)))
    }
}

fn build_problem(cause: Message) -> Problem {
    let remedy = message!(
        "Send the header `Authorization: Bearer TOKEN`, with the value of EVOCP_TOKEN or else a \
         secret from the service's token file (evocp.token by default)."
    );
    Problem::new(Code::Unauthorized, cause.with_sentence(remedy))
}
