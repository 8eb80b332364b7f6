//! Learning a prior from observed evolutions.

use evocp::pokemon::GameVersion::Current;
use evocp::pokemon::{
    Evidence, Game, Level, Observation, Prior, PriorWeights, SimulationOptions, simulate_evolutions,
};
use serde_json::json;

use crate::support::{GAME, Scan, find_species, load_prior_with};

/// A player whose Pokémon are mostly raid rewards of level 25.
const RAID_PRIOR: &str = "reward_levels = [25]
    reward_level_weight = 100
    iv_floors = [{ floor = 0, share = 1 }, { floor = 12, share = 9 }]";

fn simulate_scans(prior: Prior, row_count: u64, seed: u64) -> Vec<Scan> {
    let mut csv = Vec::new();
    simulate_evolutions(
        &Game::load(None, prior).unwrap(),
        SimulationOptions {
            row_count,
            species_count: None,
            seed,
        },
        &mut csv,
    )
    .unwrap();
    let records = csv::Reader::from_reader(&csv[..]).into_records();
    let scans = records.map(Result::unwrap).map(|record| {
        let species = find_species(&record[0]);
        Scan {
            species,
            target: GAME[species].list_evolutions(Current)[0].to,
            observation: Observation::from_cp(record[1].parse().unwrap()),
            cp_new: record[5].parse().unwrap(),
        }
    });
    scans.collect()
}

fn learn_raid_prior() -> Prior {
    let scans = simulate_scans(load_prior_with(RAID_PRIOR), 300, 1);
    let rows: Vec<_> = scans
        .iter()
        .map(|scan| scan.find_evidence().unwrap())
        .collect();
    GAME.get_prior().learn_from(rows.iter())
}

#[test]
fn approaches_error_of_true_prior() {
    let (true_prior, learned) = (load_prior_with(RAID_PRIOR), learn_raid_prior());
    let held_out = simulate_scans(true_prior.clone(), 500, 2);
    let [initial_mae, learned_mae, true_mae] =
        [GAME.get_prior(), &learned, &true_prior].map(|prior| Scan::compute_mae(&held_out, prior));
    assert!(
        learned_mae - true_mae < 0.25 * (initial_mae - true_mae),
        "{initial_mae} {learned_mae} {true_mae}"
    );
    let levels = Level::list_all()
        .into_iter()
        .zip(learned.compute_level_probabilities());
    assert_eq!(
        levels
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .unwrap()
            .0
            .to_f64(),
        25.0
    );
}

#[test]
fn keeps_prior_without_rows() {
    let learned = GAME.get_prior().learn_from(Vec::<Evidence>::new().iter());
    let [before, after] = [GAME.get_prior(), &learned].map(Prior::compute_iv_sum_probabilities);
    assert!(before.iter().zip(&after).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn finds_no_evidence_for_impossible_result() {
    let [pidgey, pidgeotto, raichu] = ["pidgey", "pidgeotto", "raichu"].map(find_species);
    let cases = [
        (pidgeotto, 682, true),
        (pidgeotto, 681, false),
        (pidgeotto, 738, false),
        (raichu, 682, false),
    ];
    for (target, cp_new, expected) in cases {
        let evidence = GAME.get_formula(Current).find_evidence(
            pidgey,
            target,
            &Observation::from_cp(388),
            cp_new,
        );
        assert_eq!(evidence.is_some(), expected, "{cp_new}");
    }
}

#[test]
fn round_trips_weights_and_rejects_invalid_ones() {
    let prior = learn_raid_prior();
    let parse_prior = |json| Prior::try_from(serde_json::from_value::<PriorWeights>(json).unwrap());
    let stored = json!(prior.to_weights());
    assert_eq!(
        parse_prior(stored.clone()).unwrap().to_weights(),
        prior.to_weights()
    );
    for (pointer, value) in [
        ("/levels/3", json!(0)),
        ("/iv_sums/0", json!(u32::MAX)),
        ("/min_ivs", json!([1])),
    ] {
        let mut invalid = stored.clone();
        *invalid.pointer_mut(pointer).unwrap() = value;
        assert!(parse_prior(invalid).is_err(), "{pointer}");
    }
}
