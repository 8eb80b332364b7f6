//! Black-box tests of the built binary, through its command line and over HTTP.

// Test helpers fail a test by panicking.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod access;
mod evaluate;
mod files;
mod harness;
mod inference;
mod lifecycle;
mod messages;
mod models;
mod observability;
mod observations;
mod openapi;
mod operations;
mod page;
mod plan;
mod plan_league;
mod plots;
mod predict;
mod protocol;
mod reference;
mod settings;
mod simulate;
mod species;
mod token;
mod train;
mod transfer;
