//! `POST /train`.

mod calibration;
mod diagnostics;
mod dialects;
mod drift;
mod files;
mod gradient_descent;
mod intervals;
mod promotion;
mod rebalances;
mod reporters;
mod requests;
mod selection;
pub mod simulator;
mod sparse_data;
mod specs;
mod statistics;
mod typos;
