//! The HTTP API. It is the only layer that words errors and serializes responses.

pub mod extract;
pub mod fairness;
pub mod limiter;
mod middleware;
mod negotiation;
pub mod response;
pub mod routes;
mod state;
mod stream;

pub use self::middleware::{Application, count_error};
pub use self::state::AppState;
