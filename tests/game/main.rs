//! The game's tables, names and formula, tested through the library.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod brute_force;
mod calibration;
mod choices;
mod corrections;
mod cutoff;
mod errors;
mod game_master;
mod names;
mod predictions;
mod projection;
mod reference;
mod simulation;
mod support;
mod tables;
