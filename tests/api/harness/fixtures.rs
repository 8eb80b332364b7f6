//! Input data shared by the tests.

use std::path::Path;

use serde_json::{Value, json};

use super::app::TestEnvironment;

/// Synthetic rows: `cp_new` is about 1.9 × `cp` for Pidgey and 1.1 × `cp` for Weedle.
pub const TRAINING_CSV: &str = "species,cp,cp_new
Pidgey,100,191
Pidgey,150,283
Pidgey,200,382
Pidgey,250,473
Pidgey,300,572
Pidgey,400,759
Weedle,50,56
Weedle,80,87
Weedle,120,133
Weedle,160,175
Weedle,200,221
Weedle,240,263
";

/// Returns the output of `evocp simulate`.
pub fn simulate_csv(row_count: usize, species_count: usize, seed: u64) -> String {
    let command = format!("simulate --rows {row_count} --species {species_count} --seed {seed}");
    let output = TestEnvironment::new().run_command(&command.split(' ').collect::<Vec<_>>());
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Returns a request for a Pokémon at level 20 with IVs 15/15/15.
pub fn build_max_iv_request(species: &str, cp: u32) -> Value {
    json!({"species": species, "cp": cp, "level": 20, "attack_iv": 15, "defense_iv": 15, "stamina_iv": 15})
}

/// Reads a file under the directory `EVOCP_TEST_REFERENCE`.
pub fn read_reference(file: &str) -> String {
    let directory = std::env::var("EVOCP_TEST_REFERENCE").expect("EVOCP_TEST_REFERENCE is set");
    std::fs::read_to_string(Path::new(&directory).join(file)).unwrap()
}

pub fn read_reference_array(file: &str) -> Vec<serde_json::Value> {
    serde_json::from_str(&read_reference(file)).unwrap()
}
