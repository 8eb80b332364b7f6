//! Shares CPU time and memory among clients.
//!
//! The limits are work-conserving: one address may use an idle server, and under contention each
//! address gets an equal share. A job starts when its body has arrived, so a slow sender holds only
//! buffers. A slow reader keeps its job's memory for at most 0.5 s while other jobs wait.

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
