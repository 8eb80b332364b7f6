//! The HTTP API.

pub mod extract;
pub mod fairness;
pub mod limiter;
mod middleware;
mod negotiation;
pub mod response;
pub mod routes;
mod state;
mod stream;

pub use self::middleware::apply_middleware;
pub(crate) use self::middleware::count_error;
pub use self::state::AppState;
