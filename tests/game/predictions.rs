//! Predictions with known results.

use evocp::pokemon::{
    Condition, FormulaPrediction, GameVersion, Gender, RawObservation, Requirement, RequirementKind,
};

use crate::support::{
    GAME, find_species, get_id, observe_cp, observe_exactly, predict_current, try_predict,
};

fn observe_perfect(cp: u32) -> RawObservation {
    observe_exactly(cp, 20.0, [15; 3])
}

/// Returns each descendant with its CP, and asserts that the range is a single value.
fn list_exact_cps(prediction: &FormulaPrediction) -> Vec<(&'static str, u32)> {
    let evolutions = prediction.evolutions.iter();
    assert!(
        evolutions
            .clone()
            .all(|it| it.cp.low == it.cp.estimate && it.cp.estimate == it.cp.high)
    );
    evolutions
        .map(|it| (get_id(it.evolution.to), it.cp.estimate))
        .collect()
}

#[test]
fn predicts_exact_cp_from_level_and_ivs() {
    let cases = [
        ("Pidgey", observe_perfect(388), ("pidgeotto", 682)),
        ("Nidoran♀", observe_perfect(466), ("nidorina", 748)),
        ("Nidoran♂", observe_perfect(491), ("nidorino", 796)),
        ("flabebe", observe_perfect(607), ("floette", 875)),
        ("Meowth", observe_perfect(427), ("persian", 965)),
        (
            "Alolan Meowth",
            observe_perfect(455),
            ("persian-alola", 1012),
        ),
        ("Meowth (Galar)", observe_perfect(591), ("perrserker", 1363)),
        (
            "Starly",
            RawObservation {
                hp: Some(42.0),
                ..observe_exactly(96, 6.0, [0, 8, 11])
            },
            ("staravia", 185),
        ),
    ];
    for (name, observation, expected) in cases {
        assert_eq!(
            list_exact_cps(&predict_current(name, observation))[0],
            expected,
            "{name}"
        );
    }
    assert_eq!(
        list_exact_cps(&predict_current(
            "Slakoth",
            observe_exactly(1133, 50.0, [15; 3])
        ))[1],
        ("slaking", 5010)
    );
}

#[test]
fn predicts_full_range_from_cp_alone() {
    let minimum_cp = RawObservation {
        hp: Some(10.0),
        ..observe_cp(10)
    };
    let cases = [
        ("Pidgey", observe_cp(388), (682, 737)),
        ("Squirtle", observe_cp(612), (966, 1017)),
        ("Bulbasaur", observe_cp(14), (21, 23)),
        ("Magikarp", minimum_cp, (41, 47)),
    ];
    for (name, observation, range) in cases {
        let prediction = predict_current(name, observation);
        assert_eq!((prediction.cp.low, prediction.cp.high), range, "{name}");
    }
}

#[test]
fn sums_costs_for_later_stage_target() {
    let prediction = try_predict(
        GameVersion::Current,
        "Pidgey",
        Some("Pidgeot"),
        observe_perfect(388),
    )
    .unwrap();
    assert_eq!(
        (prediction.evolves_to, prediction.cp.estimate),
        (Some(find_species("pidgeot")), 1216)
    );
    assert_eq!(prediction.candy, 62.0);
    assert_eq!(
        list_exact_cps(&prediction),
        [("pidgeotto", 682), ("pidgeot", 1216)]
    );

    let last = GAME[find_species("porygon")]
        .list_descendants(GameVersion::Current)
        .last()
        .unwrap();
    assert_eq!((last.stage, last.candy), (2, 125));
    let items = ["upgrade", "sinnoh-stone"]
        .map(|id| Requirement::new(RequirementKind::Item, Some(id), Some(1)));
    assert_eq!(last.requirements, items);
}

#[test]
fn aggregates_several_branches() {
    let prediction = predict_current("Eevee", observe_perfect(612));
    let expected = [
        ("vaporeon", 1779),
        ("jolteon", 1650),
        ("flareon", 1730),
        ("espeon", 1811),
        ("umbreon", 1221),
        ("leafeon", 1682),
        ("glaceon", 1786),
        ("sylveon", 1753),
    ];
    assert_eq!(list_exact_cps(&prediction), expected);
    assert_eq!((prediction.evolves_to, prediction.candy), (None, 25.0));
    assert_eq!(
        (
            prediction.cp.low,
            prediction.cp.estimate,
            prediction.cp.high
        ),
        (1221, 1720, 1811)
    );
}

#[test]
fn selects_tyrogue_branch_by_highest_iv() {
    let prediction = predict_current("Tyrogue", observe_exactly(246, 20.0, [15, 3, 3]));
    assert_eq!(list_exact_cps(&prediction), [("hitmonlee", 1368)]);
    assert_eq!(prediction.evolves_to, Some(find_species("hitmonlee")));

    let tied = predict_current("Tyrogue", observe_exactly(10, 1.0, [9, 2, 9]));
    let branches: Vec<_> = tied
        .evolutions
        .iter()
        .map(|it| get_id(it.evolution.to))
        .collect();
    assert_eq!(branches, ["hitmonlee", "hitmontop"]);
}

#[test]
fn selects_branch_by_gender() {
    let burmy = |gender| {
        predict_current(
            "Burmy Sandy",
            RawObservation {
                gender,
                ..observe_cp(200)
            },
        )
        .evolves_to
        .map(get_id)
    };
    assert_eq!(burmy(Some(Gender::Female)), Some("wormadam-sandy"));
    assert_eq!(burmy(Some(Gender::Male)), Some("mothim"));
    assert_eq!(burmy(None), None);

    let gallade = *predict_current("Ralts", observe_cp(200))
        .evolutions
        .last()
        .unwrap();
    assert_eq!(gallade.evolution.condition, Some(Condition::Male));
}

#[test]
fn accepts_either_rounding_at_half_level() {
    for cp in [1500, 1501] {
        assert!(
            try_predict(
                GameVersion::Current,
                "Pawniard",
                None,
                observe_exactly(cp, 49.5, [4, 15, 14])
            )
            .is_ok()
        );
    }
    assert!(
        try_predict(
            GameVersion::Current,
            "Pawniard",
            None,
            observe_exactly(1502, 49.5, [4, 15, 14])
        )
        .is_err()
    );
}

#[test]
fn applies_stardust_factors() {
    let is_match = |stardust: u32, [lucky, shadow, purified]: [bool; 3]| {
        let observation = RawObservation {
            stardust: Some(stardust.into()),
            lucky,
            shadow,
            purified,
            ..observe_perfect(388)
        };
        try_predict(GameVersion::Current, "Pidgey", None, observation).is_ok()
    };
    let prices = [
        ([false, false, false], 2500..=2500),
        ([true, false, false], 1250..=1250),
        ([false, true, false], 2999..=3001),
        ([false, false, true], 2249..=2251),
        ([true, false, true], 1124..=1126),
    ];
    for (flags, accepted) in prices {
        for stardust in accepted.start() - 1..=accepted.end() + 1 {
            assert_eq!(
                is_match(stardust, flags),
                accepted.contains(&stardust),
                "{stardust} {flags:?}"
            );
        }
    }
}

#[test]
fn uses_2016_evolutions_in_2016() {
    assert_eq!(
        try_predict(GameVersion::July2016, "Eevee", None, observe_cp(500))
            .unwrap()
            .evolutions
            .len(),
        3
    );
    assert_eq!(
        try_predict(GameVersion::July2016, "Zubat", None, observe_cp(200))
            .unwrap()
            .candy,
        50.0
    );
    assert_eq!(predict_current("Zubat", observe_cp(200)).candy, 25.0);
}
