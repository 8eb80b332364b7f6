//! `POST /train`.

mod calibration;
mod diagnostics;
mod dialects;
mod files;
mod gradient_descent;
mod intervals;
mod rebalances;
mod requests;
mod selection;
mod simulator;
mod sparse_data;
mod specs;
mod statistics;
mod typos;
