//! Invalid observations, and predictions that fail.

use evocp::pokemon::GameVersion::{Current, July2016};
use evocp::pokemon::{
    Condition, Conflict, Gender, ObservationError, PredictionError, RawObservation, Stat,
};

use crate::support::{find_species, observe_cp, observe_exactly, try_predict};

fn observe_with(cp: u32, edit: impl FnOnce(&mut RawObservation)) -> RawObservation {
    let mut observation = observe_cp(cp);
    edit(&mut observation);
    observation
}

#[test]
fn rejects_value_out_of_range_with_field_name() {
    let cases = [
        (observe_cp(9), "cp"),
        (observe_with(388, |it| it.cp = Some(1e308)), "cp"),
        (observe_with(388, |it| it.cp = Some(-5.0)), "cp"),
        (observe_with(388, |it| it.cp = Some(f64::NAN)), "cp"),
        (observe_with(388, |it| it.cp = Some(388.5)), "cp"),
        (observe_with(388, |it| it.hp = Some(9.0)), "hp"),
        (observe_with(388, |it| it.stardust = Some(0.0)), "stardust"),
        (observe_with(388, |it| it.stars = Some(5.0)), "stars"),
        (observe_exactly(388, 20.0, [15, 16, 15]), "defense_iv"),
    ];
    for (observation, expected) in cases {
        let error = observation.validate().unwrap_err();
        assert!(
            matches!(error, ObservationError::OutOfRange { field, .. } if field == expected),
            "{observation:?}: {error:?}"
        );
    }
}

#[test]
fn rejects_invalid_levels() {
    for level in [0.5, 20.25, 51.5] {
        let result = observe_exactly(388, level, [15; 3]).validate();
        assert_eq!(result, Err(ObservationError::InvalidLevel), "{level}");
    }
    let reversed = observe_with(388, |it| {
        (it.level_min, it.level_max) = (Some(21.0), Some(20.0))
    });
    assert!(matches!(
        reversed.validate(),
        Err(ObservationError::LevelsReversed { .. })
    ));
}

#[test]
fn rejects_flags_incompatible_with_shadow() {
    let cases = [
        (observe_with(388, |it| it.lucky = true), "lucky"),
        (observe_with(388, |it| it.purified = true), "purified"),
        (observe_with(388, |it| it.traded = true), "traded"),
    ];
    for (mut observation, flag) in cases {
        observation.shadow = true;
        assert_eq!(
            observation.validate(),
            Err(ObservationError::IncompatibleWithShadow { flag })
        );
    }
}

#[test]
fn rejects_final_form() {
    let cases = [
        (Current, "Pidgeot", None, false),
        (Current, "Corsola", Some("corsola-galar"), false),
        (July2016, "Onix", None, true),
    ];
    for (version, name, evolving_form, evolves_in_current_version) in cases {
        let expected = PredictionError::FinalForm {
            species: find_species(name),
            evolving_form: evolving_form.map(find_species),
            evolves_in_current_version,
        };
        assert_eq!(
            try_predict(version, name, None, observe_cp(500)),
            Err(expected)
        );
    }
    let male = observe_with(200, |it| it.gender = Some(Gender::Male));
    let expected = PredictionError::FinalForGender {
        species: find_species("Combee"),
        target: find_species("Vespiquen"),
        condition: Condition::Female,
    };
    assert_eq!(try_predict(Current, "Combee", None, male), Err(expected));
}

#[test]
fn rejects_target_that_is_not_a_descendant() {
    let expected = PredictionError::NotADescendant {
        species: find_species("Pidgey"),
        target: find_species("Raichu"),
        descendants: ["Pidgeotto", "Pidgeot"].map(find_species).into(),
    };
    assert_eq!(
        try_predict(Current, "Pidgey", Some("Raichu"), observe_cp(388)),
        Err(expected)
    );
}

#[test]
fn rejects_target_whose_condition_is_not_met() {
    let female = observe_with(200, |it| it.gender = Some(Gender::Female));
    let high_attack = observe_exactly(246, 20.0, [15, 3, 3]);
    let cases = [
        ("Ralts", "Gallade", female, Condition::Male),
        (
            "Tyrogue",
            "Hitmontop",
            high_attack,
            Condition::HighestIvStamina,
        ),
    ];
    for (name, target, observation, condition) in cases {
        let expected = PredictionError::ConditionNotMet {
            species: find_species(name),
            target: find_species(target),
            condition,
        };
        assert_eq!(
            try_predict(Current, name, Some(target), observation),
            Err(expected)
        );
    }
}

#[test]
fn rejects_species_absent_from_2016() {
    for name in ["Starly", "Alolan Meowth"] {
        let species = find_species(name);
        let result = try_predict(July2016, name, None, observe_cp(96));
        assert_eq!(result, Err(PredictionError::NotInVersion { species }));
    }
}

#[test]
fn reports_first_conflicting_input_with_allowed_range() {
    let stardust = Conflict::Stardust(Some(2500..=4500));
    let lucky = observe_with(388, |it| (it.lucky, it.ivs[0]) = (true, Some(3.0)));
    let cases = [
        (
            Current,
            "Pidgey",
            observe_cp(900),
            Conflict::CpOutOfRange(10..=778),
        ),
        (
            Current,
            "Pidgey",
            observe_exactly(390, 20.0, [15; 3]),
            Conflict::CpOutOfRange(388..=388),
        ),
        (
            Current,
            "Pidgey",
            observe_with(384, |it| it.hp = Some(56.0)),
            Conflict::Hp(74..=90),
        ),
        (
            Current,
            "Pidgey",
            observe_with(388, |it| it.stardust = Some(200.0)),
            stardust.clone(),
        ),
        (
            Current,
            "Pidgey",
            observe_with(388, |it| it.stardust = Some(2600.0)),
            stardust,
        ),
        (
            Current,
            "Pidgey",
            observe_with(389, |it| it.stars = Some(4.0)),
            Conflict::Stars(0..=3),
        ),
        (
            Current,
            "Pidgey",
            lucky,
            Conflict::Iv(Stat::Attack, 12..=15),
        ),
        (Current, "Rhydon", observe_cp(60), Conflict::CpUnreachable),
        (
            July2016,
            "Pidgey",
            observe_exactly(700, 45.0, [9; 3]),
            Conflict::LevelTooHigh,
        ),
    ];
    for (version, name, observation, expected) in cases {
        match try_predict(version, name, None, observation) {
            Err(PredictionError::NoMatch { conflict, .. }) => assert_eq!(conflict, expected),
            other => panic!("{observation:?}: {other:?}"),
        }
    }
}

#[test]
fn reports_matching_form_and_version() {
    let cases = [
        (
            "Pidgey",
            observe_with(384, |it| it.hp = Some(56.0)),
            (None, Some(July2016)),
        ),
        (
            "Meowth",
            observe_exactly(591, 20.0, [15; 3]),
            (Some(find_species("meowth-galar")), None),
        ),
    ];
    for (name, observation, expected) in cases {
        match try_predict(Current, name, None, observation) {
            Err(PredictionError::NoMatch {
                matching_form,
                matching_version,
                ..
            }) => {
                assert_eq!((matching_form, matching_version), expected);
            }
            other => panic!("{name}: {other:?}"),
        }
    }
}
