//! Predicts a Pokémon GO creature's Combat Power after evolution, by the game's formula or by a
//! regression fitted to uploaded evolutions. `docs/architecture.md` maps the modules.

pub mod app;
pub mod config;
pub mod dataset;
pub mod http;
pub mod plot;
pub mod pokemon;
pub mod problem;
mod regression;
pub mod server;
pub mod service;
pub mod store;
pub mod telemetry;
