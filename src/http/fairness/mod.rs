//! Shares CPU time and memory among clients.
//!
//! The limits are work-conserving: one address may use an idle server, and under contention each
//! address gets an equal share. A client that waits for the network holds buffers, not a thread.

mod address;
mod buffers;
mod client;
mod job;
mod queue;
mod scheduler;

pub use self::address::ClientAddress;
pub use self::buffers::Reservation;
pub use self::client::{Client, Peer, SharedResources};
pub use self::job::{Job, Permit};
pub use self::queue::{JobQueue, build_busy_problem, yield_to_other_tasks};
