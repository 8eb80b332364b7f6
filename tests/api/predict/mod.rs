//! `POST /predict`.

mod batches;
mod corrections;
mod default_model;
mod exports;
mod fields;
mod forms;
mod formula;
mod game_rules;
mod names;
mod projection;
mod qualifiers;
mod regression;
mod requests;
mod resubmission;
mod strongest;
