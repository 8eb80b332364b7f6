//! Compares the inversion with a brute-force enumeration of levels and IVs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use evocp::pokemon::{
    Condition, Evolution, Formula, GameVersion, Gender, Observation, RawObservation, SpeciesId,
    Target,
};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde::Deserialize;

use crate::support::{
    GAME, compute_exact_cp, find_species, get_base_stats, load_prior, observe_cp, round_cp,
};

#[derive(Debug, Deserialize)]
pub struct Level {
    pub level: f64,
    pub multiplier: f64,
    stardust: Option<f64>,
}

pub static LEVELS: LazyLock<Vec<Level>> = LazyLock::new(|| {
    let table = csv::Reader::from_reader(&include_bytes!("../../data/levels.csv")[..]);
    table.into_deserialize().map(Result::unwrap).collect()
});

/// The displayed level, and the IVs.
pub type Candidate = (&'static Level, [u8; 3]);

/// Returns the level without the best buddy boost, or `None` if the boost cannot reach `displayed`.
pub fn find_unboosted(displayed: &Level, is_best_buddy: bool) -> Option<&'static Level> {
    let index = (displayed.level * 2.0 - 2.0) as usize;
    LEVELS.get(index.checked_sub(2 * usize::from(is_best_buddy))?)
}

pub fn list_levels(version: GameVersion) -> &'static [Level] {
    &LEVELS[..if version == GameVersion::Current {
        101
    } else {
        79
    }]
}

/// The lowest and highest CP that the game may display.
fn compute_cp_bounds(stats: [u16; 3], (row, ivs): Candidate) -> (u32, u32) {
    let tolerance = if row.level.fract() == 0.0 { 0.0 } else { 0.001 };
    let exact = compute_exact_cp(stats, ivs, row.multiplier);
    (round_cp(exact - tolerance), round_cp(exact + tolerance))
}

pub fn compute_hp(stats: [u16; 3], (row, ivs): Candidate) -> f64 {
    round_cp(f64::from(stats[2] + u16::from(ivs[2])) * row.multiplier).into()
}

fn count_stars(ivs: [u8; 3]) -> f64 {
    let sum: u8 = ivs.iter().sum();
    [23, 30, 37, 45]
        .iter()
        .filter(|&&needed| sum >= needed)
        .count() as f64
}

pub fn compute_stardust(row: &Level, observation: &RawObservation) -> Option<f64> {
    let factors = [
        (observation.lucky, 0.5),
        (observation.shadow, 1.2),
        (observation.purified, 0.9),
    ];
    let factor: f32 = factors
        .iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, by)| by)
        .product();
    row.stardust
        .map(|base| (base as f32 * factor).ceil().into())
}

fn matches_observation(
    observation: &RawObservation,
    stats: [u16; 3],
    candidate @ (row, ivs): Candidate,
) -> bool {
    let Some(row) = find_unboosted(row, observation.best_buddy) else {
        return false;
    };
    let (low, high) = compute_cp_bounds(stats, candidate);
    let tolerance = if observation.shadow || observation.purified {
        1.0
    } else {
        0.0
    };
    observation
        .cp
        .is_none_or(|cp| (low..=high).contains(&(cp as u32)))
        && observation
            .hp
            .is_none_or(|given| given == compute_hp(stats, candidate))
        && observation.level_min.is_none_or(|min| min <= row.level)
        && observation.level_max.is_none_or(|max| row.level <= max)
        && observation.stardust.is_none_or(|given| {
            compute_stardust(row, observation)
                .is_some_and(|price| (price - given).abs() <= tolerance)
        })
        && observation
            .stars
            .is_none_or(|given| given == count_stars(ivs))
        && (0..3).all(|i| observation.ivs[i].is_none_or(|given| given == f64::from(ivs[i])))
        && ivs.iter().all(|&iv| !observation.lucky || iv >= 12)
}

pub fn meets_condition(evolution: &Evolution, gender: Option<Gender>, ivs: [u8; 3]) -> bool {
    let leads = |stat: usize| ivs.iter().all(|&iv| iv <= ivs[stat]);
    match evolution.condition {
        None => true,
        Some(Condition::Male) => gender != Some(Gender::Female),
        Some(Condition::Female) => gender != Some(Gender::Male),
        Some(Condition::HighestIvAttack) => leads(0),
        Some(Condition::HighestIvDefense) => leads(1),
        Some(Condition::HighestIvStamina) => leads(2),
    }
}

/// The default prior, as the docs state it.
pub fn compute_prior_weight((row, ivs): Candidate) -> f64 {
    let of_level = match row.level {
        15.0 | 20.0 => 7.0,
        level if level <= 35.0 && level.fract() == 0.0 => 1.0,
        _ => 0.003,
    };
    let floors = [(0, 47.0), (4, 14.0), (10, 40.0)]
        .into_iter()
        .filter(|(floor, _)| ivs.iter().all(|iv| iv >= floor));
    of_level
        * floors
            .map(|(floor, share)| share / f64::from(16 - floor).powi(3))
            .sum::<f64>()
}

pub fn list_candidates(
    version: GameVersion,
    species: SpeciesId,
    observation: &RawObservation,
) -> Vec<Candidate> {
    let stats = get_base_stats(version, species);
    let mut candidates = Vec::new();
    let spans_cp = |row: &&'static Level| {
        observation.cp.is_none_or(|cp| {
            (compute_cp_bounds(stats, (row, [0; 3])).0..=compute_cp_bounds(stats, (row, [15; 3])).1)
                .contains(&(cp as u32))
        })
    };
    let level_count = list_levels(version).len() + 2 * usize::from(observation.best_buddy);
    for row in LEVELS.iter().take(level_count).filter(spans_cp) {
        for n in 0..4096_u16 {
            let candidate = (row, [(n / 256) as u8, (n / 16 % 16) as u8, (n % 16) as u8]);
            if matches_observation(observation, stats, candidate) {
                candidates.push(candidate);
            }
        }
    }
    candidates
}

fn assert_matches_brute_force(
    version: GameVersion,
    species: SpeciesId,
    observation: RawObservation,
) {
    let candidates = list_candidates(version, species, &observation);
    let result = GAME.get_formula(version).predict(
        species,
        Target::EvolveButton,
        &observation.validate().unwrap(),
    );
    let mut predictions = result
        .iter()
        .flat_map(|prediction| prediction.evolutions.iter());
    for evolution in GAME[species].list_descendants(version) {
        let stats = get_base_stats(version, evolution.to);
        let (mut low, mut high, mut weights) = (u32::MAX, 0, BTreeMap::new());
        for &candidate @ (row, ivs) in candidates
            .iter()
            .filter(|(_, ivs)| meets_condition(evolution, observation.gender, *ivs))
        {
            let span = compute_cp_bounds(stats, candidate);
            (low, high) = (low.min(span.0), high.max(span.1));
            *weights
                .entry(round_cp(compute_exact_cp(stats, ivs, row.multiplier)))
                .or_insert(0.0) +=
                compute_prior_weight((find_unboosted(row, observation.best_buddy).unwrap(), ivs));
        }
        if weights.is_empty() {
            continue;
        }
        let predicted = predictions.next().expect("a possible evolution is missing");
        assert_eq!(
            (predicted.evolution.to, predicted.cp.low, predicted.cp.high),
            (evolution.to, low, high)
        );
        // The library rounds its weights, which can change the median in a near tie.
        let total: f64 = weights.values().sum();
        let below: f64 = weights
            .range(..predicted.cp.estimate)
            .map(|(_, weight)| weight)
            .sum();
        assert!(
            below / total <= 0.5001 && (below + weights[&predicted.cp.estimate]) / total >= 0.4999
        );
    }
    assert_eq!(predictions.next(), None);

    // Tyrogue: each branch's probability is the weight of its IVs, with ties split evenly.
    if let Ok(prediction) = &result
        && &*GAME[species].id == "tyrogue"
    {
        let (mut weighted_sum, mut total_weight) = (0.0, 0.0);
        for &(row, ivs) in &candidates {
            let weight =
                compute_prior_weight((find_unboosted(row, observation.best_buddy).unwrap(), ivs));
            let open = prediction
                .evolutions
                .iter()
                .filter(|it| meets_condition(it.evolution, None, ivs));
            let estimates: Vec<f64> = open.map(|it| it.cp.estimate.into()).collect();
            weighted_sum += weight * estimates.iter().sum::<f64>() / estimates.len() as f64;
            total_weight += weight;
        }
        assert!((f64::from(prediction.cp.estimate) - weighted_sum / total_weight).abs() <= 0.55);
    }
}

/// Returns an observation of `candidate` with the inputs that the bit mask `given` selects.
pub fn observe_candidate(
    stats: [u16; 3],
    candidate @ (row, ivs): Candidate,
    given: u16,
    kind: u8,
) -> RawObservation {
    let is_given = |bit: usize| given >> bit & 1 == 1;
    let (lucky, shadow, purified) = (matches!(kind, 0 | 1), kind == 2, matches!(kind, 1 | 3));
    let unboosted = find_unboosted(row, true).filter(|_| is_given(10) && is_given(11));
    let row = unboosted.unwrap_or(row);
    let flags = RawObservation {
        best_buddy: unboosted.is_some(),
        lucky,
        shadow,
        purified,
        ..observe_cp(compute_cp_bounds(stats, candidate).0)
    };
    RawObservation {
        hp: is_given(0).then(|| compute_hp(stats, candidate)),
        stardust: compute_stardust(row, &flags).filter(|_| is_given(1)),
        level_min: is_given(2).then_some(row.level),
        level_max: is_given(3).then_some(row.level),
        ivs: [0, 1, 2].map(|i| is_given(4 + i).then_some(ivs[i].into())),
        stars: is_given(7).then(|| count_stars(ivs)),
        gender: is_given(8).then_some(if is_given(9) {
            Gender::Male
        } else {
            Gender::Female
        }),
        ..flags
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(2016),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_brute_force_for_any_inputs(
        version in prop_oneof![3 => Just(GameVersion::Current), 1 => Just(GameVersion::July2016)],
        (species_index, level) in any::<(Index, Index)>(),
        with_conditions in prop::bool::weighted(0.2),
        ivs in prop::array::uniform3(0..=15_u8),
        given in any::<u16>(),
        kind in 0..8_u8,
        cp_offset in prop_oneof![4 => Just(0.0), 1 => Just(1.0)],
    ) {
        let is_relevant = |evolution: &Evolution| {
            evolution.condition.is_some() || !with_conditions || version != GameVersion::Current
        };
        let pool: Vec<_> = GAME.list_species().iter().filter(|it| it.list_descendants(version).iter().any(is_relevant)).collect();
        let species = species_index.get(&pool).index;
        let ivs = if kind < 2 { ivs.map(|iv| 12 + iv % 4) } else { ivs };
        let mut observation = observe_candidate(get_base_stats(version, species), (level.get(list_levels(version)), ivs), given, kind);
        observation.cp = observation.cp.map(|cp| cp + cp_offset);
        assert_matches_brute_force(version, species, observation);
    }
}

/// The prediction with a new prior is computed, and the repeated ones are read from the CP index.
#[test]
fn reads_computed_prediction_from_cp_index() {
    let (prior, target) = (load_prior(), Target::EvolveButton);
    for version in GameVersion::ALL {
        for species in GAME.list_evolving_species(version).map(|it| it.index) {
            let max_cp = GAME.compute_max_cp(version, species).unwrap();
            for cp in [max_cp / 40, max_cp / 2, max_cp, max_cp + 1] {
                let observation = Observation::from_cp(cp);
                let expected = (Formula {
                    prior: &prior,
                    ..GAME.get_formula(version)
                })
                .predict(species, target, &observation);
                assert!(cp < max_cp || expected.is_ok() == (cp == max_cp));
                for _ in 0..2 {
                    assert_eq!(
                        GAME.get_formula(version)
                            .predict(species, target, &observation),
                        expected
                    );
                }
                for branch in expected.iter().flat_map(|it| &it.evolutions) {
                    let range = GAME.estimate_from_cp(
                        version,
                        species,
                        branch.evolution.to,
                        observation.cp.unwrap(),
                    );
                    assert_eq!(range, Some(branch.cp));
                }
            }
        }
    }
}

#[test]
fn matches_brute_force_at_minimum_cp_with_hp() {
    for hp in [10.0, 13.0, 19.0, 20.0, 13.0] {
        let observation = RawObservation {
            hp: Some(hp),
            ..observe_cp(10)
        };
        assert_matches_brute_force(GameVersion::Current, find_species("magikarp"), observation);
    }
}

#[test]
fn matches_brute_force_at_cp_boundaries() {
    let edges = [
        ("magikarp", [10, 11, 313, 314]),
        ("tyrogue", [10, 13, 246, 563]),
        ("rhydon", [36, 46, 3179, 3637]),
        ("pawniard", [21, 1500, 1501, 1700]),
    ];
    for (name, cps) in edges {
        for cp in cps {
            assert_matches_brute_force(GameVersion::Current, find_species(name), observe_cp(cp));
        }
    }
}
