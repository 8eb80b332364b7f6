//! Tests of the plots, parsed as XML. `cargo test --lib plot:: -- --include-ignored` also writes a
//! gallery for visual inspection to `target/tmp/plots`.

mod content;
mod fixtures;
mod gallery;
mod parser;
mod robustness;
