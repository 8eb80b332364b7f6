//! Operational guarantees: limits, crashes, replicas and upgrades.
//!
//! The long tests are short by default. `docs/architecture.md` says how to run them in full.

// They send signals, and read a server's memory from /proc.
#![cfg(target_os = "linux")]

mod caching;
mod configuration;
mod crashes;
mod failures;
mod fairness;
mod growth;
mod hosting;
mod limits;
mod memory;
mod monitoring;
mod privacy;
mod replicas;
mod soak;
mod storage;
mod support;
mod tables;
mod upgrades;
mod work;
mod year;
