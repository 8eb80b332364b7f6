//! Checks against data that the project does not contain. `--ignored --nocapture` prints the metrics.

mod game;
mod lecture;
mod nist;
mod training;
mod workbooks;
