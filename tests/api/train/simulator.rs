//! Simulates evolutions from the tables, independently of the service's code and prior.

use std::ops::RangeInclusive;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::Value;

use crate::harness::*;

pub const HEADER: &str = "species,evolves_to,cp,cp_new\n";

pub struct Simulator {
    pub rng: ChaCha8Rng,
    /// The range of each IV.
    pub ivs: RangeInclusive<u8>,
    species: Vec<Value>,
    multipliers: Vec<f64>,
}

impl Simulator {
    pub fn new(seed: u64) -> Self {
        let levels = parse_csv(include_str!("../../../data/levels.csv"));
        Self {
            rng: ChaCha8Rng::seed_from_u64(seed),
            ivs: 0..=15,
            species: parse_csv(include_str!("../../../data/species.csv")),
            multipliers: (levels.iter().step_by(2).take(35))
                .map(|row| as_f64(&row["multiplier"]))
                .collect(),
        }
    }

    /// Returns CSV rows at the levels 1 to 35, with each CP after evolution times `factor`.
    pub fn simulate_rows(
        &mut self,
        [from, to]: [&str; 2],
        row_count: usize,
        factor: f64,
    ) -> String {
        let stats = [from, to].map(|id| {
            let species = self.species.iter().find(|row| row["id"] == id).unwrap();
            ["attack", "defense", "stamina"].map(|stat| as_f64(&species[stat]))
        });
        let simulate_row = |_| {
            let multiplier = self.multipliers[self.rng.random_range(0..self.multipliers.len())];
            let ivs = [(); 3].map(|()| f64::from(self.rng.random_range(self.ivs.clone())));
            let [cp, cp_new] = stats.map(|[attack, defense, stamina]| {
                (attack + ivs[0])
                    * ((defense + ivs[1]) * (stamina + ivs[2])).sqrt()
                    * multiplier
                    * multiplier
                    / 10.0
            });
            let [cp, cp_new] = [cp, cp_new * factor].map(|cp| (cp as u32).max(10));
            format!("{from},{to},{cp},{cp_new}\n")
        };
        (0..row_count).map(simulate_row).collect()
    }

    /// Rebalances a species.
    pub fn set_attack(&mut self, id: &str, attack: u64) {
        let species = self.species.iter_mut().find(|row| row["id"] == id);
        species.unwrap()["attack"] = attack.to_string().into();
    }

    /// Returns a factor of 10% to 30% in either direction.
    pub fn sample_factor(&mut self) -> f64 {
        1.0 + self.rng.random_range(0.1..0.3) * [-1.0, 1.0][self.rng.random_range(0..2)]
    }
}

/// Returns the three species of each family that is one chain without forms.
pub fn list_chains() -> Vec<[String; 3]> {
    let steps = parse_csv(include_str!("../../../data/evolutions.csv"));
    let find_only_target = |from: &Value| {
        let mut targets = steps.iter().filter(|step| step["from"] == *from);
        targets
            .next()
            .filter(|_| targets.next().is_none())
            .map(|step| &step["to"])
    };
    let chains = steps.iter().filter_map(|step| {
        let middle = find_only_target(&step["from"])?;
        Some([&step["from"], middle, find_only_target(middle)?].map(|id| as_str(id).to_owned()))
    });
    chains
        .filter(|chain| !chain.concat().contains('-'))
        .collect()
}

pub const REPORTED_HEADER: &str = "species,evolves_to,cp,cp_new,reporter\n";

/// Appends the column `reporter`, whose values are `prefix` and each index below `reporter_count` in turn.
pub fn assign_reporters(rows: &str, prefix: &str, reporter_count: usize) -> String {
    let rows = rows.lines().zip((0..reporter_count).cycle());
    String::from_iter(rows.map(|(row, index)| format!("{row},{prefix}{index}\n")))
}
