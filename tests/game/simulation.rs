//! Simulated training data.

use std::collections::HashSet;

use evocp::pokemon::{
    GameVersion, RawObservation, SimulationError, SimulationOptions, simulate_evolutions,
};
use serde::Deserialize;

use crate::support::{GAME, find_species, observe_cp, try_predict};

#[derive(Deserialize)]
struct Row {
    species: String,
    cp: u32,
    hp: f64,
    weight: f64,
    height: f64,
    cp_new: u32,
    evolves_to: Option<String>,
}

fn simulate_csv(
    row_count: u64,
    species_count: Option<usize>,
    seed: u64,
) -> Result<String, SimulationError> {
    let mut bytes = Vec::new();
    simulate_evolutions(
        &GAME,
        SimulationOptions {
            row_count,
            species_count,
            seed,
        },
        &mut bytes,
    )?;
    Ok(String::from_utf8(bytes).unwrap())
}

fn parse_rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn count_evolving_species() -> usize {
    GAME.list_evolving_species(GameVersion::Current).count()
}

#[test]
fn generates_same_rows_for_same_seed() {
    assert_eq!(
        simulate_csv(100, None, 7).unwrap(),
        simulate_csv(100, None, 7).unwrap()
    );
    assert_ne!(
        simulate_csv(100, None, 7).unwrap(),
        simulate_csv(100, None, 8).unwrap()
    );
}

#[test]
fn generates_only_possible_rows() {
    for count in [20, count_evolving_species()] {
        let rows = parse_rows(&simulate_csv(3000, Some(count), 1).unwrap());
        assert_eq!(rows.len(), 3000);
        assert_eq!(
            rows.iter()
                .map(|row| &row.species)
                .collect::<HashSet<_>>()
                .len(),
            count
        );
        for row in rows {
            let observation = RawObservation {
                hp: Some(row.hp),
                ..observe_cp(row.cp)
            };
            let prediction = try_predict(
                GameVersion::Current,
                &row.species,
                row.evolves_to.as_deref(),
                observation,
            )
            .unwrap();
            assert!(
                prediction.evolves_to.is_some(),
                "{} needs its branch",
                row.species
            );
            assert!((prediction.cp.low..=prediction.cp.high).contains(&row.cp_new));
        }
    }
}

#[test]
fn centers_sizes_on_species_mean() {
    let text = simulate_csv(4000, Some(1), 1).unwrap();
    assert!(text.starts_with("species,cp,hp,weight,height,cp_new\npidgey,"));
    let (rows, pidgey) = (parse_rows(&text), &GAME[find_species("pidgey")]);
    let mean = |of: fn(&Row) -> f64| rows.iter().map(of).sum::<f64>() / rows.len() as f64;
    assert!((mean(|row| row.weight) / pidgey.weight - 1.0).abs() < 0.04);
    assert!((mean(|row| row.height) / pidgey.height - 1.0).abs() < 0.02);
    let deviation = (mean(|row| row.height.powi(2)) - mean(|row| row.height).powi(2)).sqrt();
    assert!((deviation / pidgey.height - 0.125).abs() < 0.01);
}

#[test]
fn rejects_species_count_out_of_range() {
    for count in [0, count_evolving_species() + 1] {
        let message = simulate_csv(1, Some(count), 1).unwrap_err().to_string();
        assert!(
            message.contains(&format!("from 1 to {}", count_evolving_species())),
            "{message}"
        );
    }
}
