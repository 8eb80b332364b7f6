//! The rules that select among evolutions.

use evocp::pokemon::GameVersion::Current;
use evocp::pokemon::{
    CpRange, EvolutionPrediction, FormulaPrediction, Gender, RawObservation, Target, list_choices,
    select_evolve_button, select_strongest,
};

use crate::support::{GAME, find_species, get_id, observe_cp, observe_exactly, predict_current};

fn predict_strongest(name: &str, observation: RawObservation) -> FormulaPrediction<'static> {
    let observation = observation.validate().unwrap();
    GAME.get_formula(Current)
        .predict(find_species(name), Target::Strongest, &observation)
        .unwrap()
}

/// Returns each choice as the ids of its branches, separated by `|`.
fn list_choice_ids(name: &str, observation: RawObservation) -> Vec<String> {
    let branches = predict_current(name, observation).evolutions;
    let choices = list_choices(&branches).map(|choice| {
        let ids = choice
            .iter_indices()
            .map(|index| get_id(branches[index].evolution.to));
        ids.collect::<Vec<_>>().join("|")
    });
    choices.collect()
}

#[test]
fn groups_branches_that_player_cannot_choose_between() {
    let cases: [(_, &[_]); 6] = [
        (
            "Eevee",
            &[
                "vaporeon|jolteon|flareon",
                "espeon",
                "umbreon",
                "leafeon",
                "glaceon",
                "sylveon",
            ],
        ),
        ("Wurmple", &["silcoon|cascoon", "beautifly|dustox"]),
        ("Tyrogue", &["hitmonlee|hitmonchan|hitmontop"]),
        ("Burmy Plant", &["wormadam|mothim"]),
        ("Ralts", &["kirlia", "gardevoir", "gallade"]),
        ("Kubfu", &["urshifu", "urshifu-rapid-strike"]),
    ];
    for (name, expected) in cases {
        assert_eq!(list_choice_ids(name, observe_cp(200)), expected);
    }
}

#[test]
fn selects_strongest_choice_at_any_stage() {
    let male = RawObservation {
        gender: Some(Gender::Male),
        ..observe_cp(200)
    };
    let cases = [
        ("Pidgey", observe_cp(388), "pidgeot"),
        ("Eevee", observe_exactly(612, 20.0, [15; 3]), "espeon"),
        // Gallade has the same stats, and requires an item.
        ("Ralts", male, "gardevoir"),
    ];
    for (name, observation, expected) in cases {
        assert_eq!(
            predict_strongest(name, observation).evolves_to.map(get_id),
            Some(expected)
        );
    }
}

#[test]
fn scores_random_branches_by_expected_cp() {
    let prediction = predict_strongest("Wurmple", observe_cp(200));
    let [beautifly, dustox] = [2, 3].map(|index| prediction.evolutions[index].cp);
    assert_eq!((prediction.evolves_to, prediction.candy), (None, 62.0));
    assert_eq!(
        prediction.cp.estimate,
        (beautifly.estimate + dustox.estimate).div_ceil(2)
    );
    assert_eq!(
        (prediction.cp.low, prediction.cp.high),
        (dustox.low, beautifly.high)
    );
}

/// Returns every descendant with a CP that no test reads.
fn list_branches(name: &str) -> Vec<EvolutionPrediction<'static>> {
    let cp = CpRange {
        estimate: 10,
        low: 10,
        high: 10,
    };
    let evolutions = GAME[find_species(name)].list_descendants(Current).iter();
    evolutions
        .map(|it| EvolutionPrediction::new(it, 0, cp))
        .collect()
}

#[test]
fn applies_same_rules_to_other_estimates() {
    let branches = list_branches("Eevee");
    // Vaporeon is the best branch, but the mean of the three random ones is below Umbreon.
    let estimates = [900.0, 300.0, 300.0, 100.0, 600.0, 100.0, 100.0, 100.0];

    let strongest = select_strongest(&branches, |index| estimates[index]).unwrap();
    assert_eq!(strongest.get_single_index(), Some(4));
    let button = select_evolve_button(&branches).unwrap();
    assert_eq!(button.compute_mean(|index| estimates[index]), 500.0);
    assert_eq!(button.iter_indices().count(), 8);
}

#[test]
fn weights_evolve_button_by_chance() {
    let choice = select_evolve_button(&list_branches("Tandemaus")).unwrap();
    assert!((choice.compute_mean(|index| [100.0, 200.0][index]) - 101.0).abs() < 1e-4);
}
