//! Compares corrected predictions with a brute-force enumeration of a game with scaled CPs.

use evocp::pokemon::{
    Correction, Corrections, Formula, GameVersion::Current, League, Level, Observation, Projector,
    Scaling, Target,
};

use crate::brute_force::{LEVELS, list_candidates};
use crate::support::{
    GAME, compute_exact_cp, find_species, get_base_stats, observe_cp, observe_exactly, round_cp,
};

/// Each step's bounds are 2% from its factor.
fn build_corrections(steps: &[(&str, &str, f64)]) -> Corrections {
    let corrections = steps.iter().map(|&(from, to, factor)| {
        let scaling = Scaling {
            factor,
            low: factor * 0.98,
            high: factor * 1.02,
            spread: [1.0; 2],
            coverage: 0.9,
        };
        Correction::new(
            &GAME,
            Current,
            find_species(from),
            find_species(to),
            scaling,
        )
    });
    Vec::from_iter(corrections).into()
}

fn build_formula(corrections: &Corrections) -> Formula<'_> {
    Formula {
        corrections: Some(corrections.get_index(&GAME, Current)),
        ..GAME.get_formula(Current)
    }
}

#[test]
fn bounds_scaled_outcomes_of_every_match() {
    let corrections = build_corrections(&[
        ("pidgey", "pidgeotto", 1.3),
        ("pidgeotto", "pidgeot", 0.9),
        ("magikarp", "gyarados", 1.3),
        ("caterpie", "metapod", 1.3),
    ]);
    for (from, to, factor, step_count) in [
        ("pidgey", "pidgeotto", 1.3, 1),
        ("pidgey", "pidgeot", 1.3 * 0.9, 2),
        ("pidgeotto", "pidgeot", 0.9, 1),
        ("magikarp", "gyarados", 1.3, 1),
        ("caterpie", "butterfree", 1.3, 1),
    ] {
        let (from, to) = (find_species(from), find_species(to));
        for cp in [10, 21, 90, 150, 200] {
            let candidates = list_candidates(Current, from, &observe_cp(cp));
            let stats = get_base_stats(Current, to);
            let outcomes = (candidates.iter())
                .map(|&(row, ivs)| factor * compute_exact_cp(stats, ivs, row.multiplier));
            let (Some(min), Some(max)) =
                (outcomes.clone().reduce(f64::min), outcomes.reduce(f64::max))
            else {
                continue;
            };
            // Metapod may have changed, and not Caterpie, which leaves Butterfree's CP as it was.
            let min = if to == find_species("butterfree") {
                min / factor
            } else {
                min
            };
            let low = round_cp(min * 0.98_f64.powi(step_count));
            let high = round_cp(max * 1.02_f64.powi(step_count));
            let prediction = build_formula(&corrections)
                .predict(from, Target::Species(to), &Observation::from_cp(cp))
                .unwrap();
            // The formula's bounds are rounded before they are scaled.
            assert!(
                (low - 3..=low).contains(&prediction.cp.low),
                "{low} {prediction:?}"
            );
            assert!(
                (high..=high + 3).contains(&prediction.cp.high),
                "{high} {prediction:?}"
            );
            assert_eq!(prediction.coverage, Some(0.9));
        }
    }
}

#[test]
fn uses_typical_ratio_for_impossible_cp_of_corrected_step_only() {
    let corrections = build_corrections(&[("eevee", "vaporeon", 1.2)]);
    let predict = |formula: Formula<'_>, target, cp| {
        let target = Target::Species(find_species(target));
        let observation = Observation::from_cp(cp);
        Some(
            formula
                .try_predict(find_species("eevee"), target, &observation)?
                .cp,
        )
    };
    let (formula, corrected) = (GAME.get_formula(Current), build_formula(&corrections));
    assert_eq!(predict(formula, "vaporeon", 1500), None);
    assert_eq!(predict(corrected, "jolteon", 1500), None);
    assert_eq!(
        predict(corrected, "jolteon", 500),
        predict(formula, "jolteon", 500)
    );
    let expected = 3.0 * 1.2 * f64::from(predict(formula, "vaporeon", 500).unwrap().estimate);
    let actual = f64::from(predict(corrected, "vaporeon", 1500).unwrap().estimate);
    assert!(
        (actual / expected - 1.0).abs() < 0.02,
        "{actual} {expected}"
    );
}

#[test]
fn scales_power_ups_and_leagues() {
    let (pidgey, pidgeot, ivs) = (find_species("pidgey"), find_species("pidgeot"), [2, 14, 13]);
    let compute_cp = |species, level_index: usize, factor: f64| {
        let stats = get_base_stats(Current, species);
        round_cp(factor * compute_exact_cp(stats, ivs, LEVELS[level_index].multiplier))
    };
    let observation = observe_exactly(compute_cp(pidgey, 18, 1.0), 10.0, ivs);
    let evolution = GAME[pidgey].find_evolution(Current, pidgeot).unwrap();
    for factor in [1.0, 1.3, 0.8] {
        let corrections = build_corrections(&[("pidgey", "pidgeotto", factor)]);
        let formula = build_formula(&corrections);
        let mut projector = Projector::new(formula, pidgey, &observation.validate().unwrap());
        let power_up = projector.project_power_up(evolution, Level::new(40.0).unwrap());
        assert_eq!(
            power_up.unwrap().cp.estimate,
            compute_cp(pidgeot, 78, factor)
        );
        let cps = (0..=98).map(|index| compute_cp(pidgeot, index, factor));
        let entry = projector.project_league(evolution, League::Great).unwrap();
        assert_eq!(Some(entry.cp.estimate), cps.filter(|&cp| cp <= 1500).max());
    }
}
