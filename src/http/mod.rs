//! The HTTP API.

pub(crate) mod extract;
pub mod fairness;
mod middleware;
mod negotiation;
pub(crate) mod response;
mod routes;
mod state;
mod stream;

pub(crate) use self::middleware::apply_middleware;
pub use self::routes::{build_routes, monitor_drift};
pub use self::state::AppState;
