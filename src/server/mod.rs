//! Sockets, connection limits, timeouts and shutdown.

mod accept;
mod connection;
mod healthcheck;
mod registry;
mod signal;
mod socket;
mod state;
#[cfg(test)]
mod tests;
mod throughput;

pub use self::accept::{bind_listener, serve_connections};
pub use self::healthcheck::{check_health, write_address_file};
pub use self::signal::listen_for_shutdown;
