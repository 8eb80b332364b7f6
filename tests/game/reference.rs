//! Checks against data that the project does not contain. Run with `--ignored --nocapture` to see
//! the accuracy metrics.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use evocp::pokemon::{Condition, GameVersion, Gender, PredictionError, RawObservation, Target};

use crate::support::{
    GAME, Scan, compute_exact_cp, find_species, get_base_stats, get_id, load_prior_with,
    observe_cp, observe_exactly, round_cp, try_predict,
};

struct Row(HashMap<String, String>);

impl Row {
    fn get_text(&self, column: &str) -> &str {
        &self.0[column]
    }

    fn parse_number(&self, column: &str) -> Option<f64> {
        self.get_text(column).parse().ok()
    }

    fn get_number(&self, column: &str) -> f64 {
        self.parse_number(column).unwrap()
    }

    fn get_stats(&self) -> [u16; 3] {
        ["attack", "defense", "stamina"].map(|stat| self.get_number(stat) as u16)
    }
}

fn read_rows(file: &str) -> Vec<Row> {
    let directory =
        std::env::var_os("EVOCP_TEST_REFERENCE").expect("EVOCP_TEST_REFERENCE is not set");
    let reader = csv::Reader::from_path(Path::new(&directory).join(file)).unwrap();
    reader
        .into_deserialize()
        .map(|row| Row(row.unwrap()))
        .collect()
}

fn compute_mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_reference_stats() {
    let (mut unknown, tables) = (
        Vec::new(),
        [
            ("game/species.csv", GameVersion::Current),
            ("game/species-2016.csv", GameVersion::July2016),
        ],
    );
    for (file, version) in tables {
        for row in read_rows(file) {
            match GAME.resolve_species(row.get_text("id"), None, None) {
                Ok(species) => assert_eq!(
                    get_base_stats(version, species),
                    row.get_stats(),
                    "{}",
                    get_id(species)
                ),
                Err(_) => unknown.push(row.get_text("id").to_owned()),
            }
        }
    }
    // The game's bookkeeping for a Zygarde that changes form; neither evolves.
    assert_eq!(
        unknown,
        [
            "zygarde-complete-ten-percent",
            "zygarde-complete-fifty-percent"
        ]
    );
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_reference_evolutions() {
    let (all, levels) = (read_rows("game/species.csv"), read_rows("game/levels.csv"));
    let stats = |id: &str| {
        all.iter()
            .find(|row| row.get_text("id") == id)
            .unwrap()
            .get_stats()
    };
    let evolutions = read_rows("game/evolutions.csv");
    for row in &evolutions {
        let (from, to) = (row.get_text("from"), row.get_text("to"));
        // The reference predates the lower cost of Type: Null.
        let candy = if from == "type-null" {
            50.0
        } else {
            row.get_number("candy")
        };
        for level in &levels {
            let compute_cp = |id| {
                round_cp(compute_exact_cp(
                    stats(id),
                    [13; 3],
                    level.get_number("multiplier"),
                ))
            };
            let observation = observe_exactly(compute_cp(from), level.get_number("level"), [13; 3]);
            let prediction =
                try_predict(GameVersion::Current, from, Some(to), observation).unwrap();
            assert_eq!(
                (prediction.cp.estimate, prediction.candy),
                (compute_cp(to), candy),
                "{to}"
            );
        }
        let actual = GAME[find_species(from)]
            .list_evolutions(GameVersion::Current)
            .iter()
            .find(|it| get_id(it.to) == to)
            .unwrap();
        assert_eq!(
            actual.condition.map_or("", Condition::as_str),
            row.get_text("condition")
        );
    }
    let actual: usize = GAME
        .list_species()
        .iter()
        .map(|it| it.list_evolutions(GameVersion::Current).len())
        .sum();
    // The reference lacks the evolution of Hisuian Sliggoo.
    assert_eq!((actual, evolutions.len()), (515, 514));
}

/// Returns the scans with the CP and the given optional `inputs`.
fn read_scans(inputs: &[&str]) -> Vec<Scan> {
    let to_scan = |row: &Row| {
        let get_input = |column| {
            row.parse_number(column)
                .filter(|_| inputs.contains(&column))
        };
        let observation = RawObservation {
            hp: get_input("hp"),
            stardust: get_input("stardust"),
            ..observe_cp(row.get_number("cp") as u32)
        };
        Scan {
            species: find_species(row.get_text("species")),
            target: find_species(row.get_text("evolves_to")),
            observation: observation.validate().unwrap(),
            cp_new: row.get_number("cp_new") as u32,
        }
    };
    read_rows("scans/scans.csv").iter().map(to_scan).collect()
}

/// Returns the maximum-likelihood `[prior]` settings for the known levels and IVs of `rows`.
fn fit_prior_settings(rows: &[&Row]) -> String {
    // Each class of levels gets its number of rows divided by its number of levels.
    let mut counts = [0.0; 3];
    for level in rows.iter().map(|row| row.get_number("level")) {
        let is_wild = level <= 35.0 && level.fract() == 0.0;
        counts[if level == 15.0 || level == 20.0 {
            0
        } else {
            2 - usize::from(is_wild)
        }] += 1.0;
    }
    let [reward, wild, other] = [counts[0] / 2.0, counts[1] / 33.0, counts[2] / 66.0];

    // The shares of the IV floors are mixture weights, fitted by expectation-maximisation.
    let floors: [f64; 3] = [0.0, 4.0, 10.0];
    let get_min_iv = |row: &&Row| {
        ["attack_iv", "defense_iv", "stamina_iv"]
            .map(|iv| row.get_number(iv))
            .into_iter()
            .fold(15.0, f64::min)
    };
    let min_ivs: Vec<f64> = rows.iter().map(get_min_iv).collect();
    let mut shares = [1.0; 3];
    for _ in 0..200 {
        let mut next = [0.0; 3];
        for &min_iv in &min_ivs {
            let densities = [0, 1, 2]
                .map(|i| f64::from(min_iv >= floors[i]) * shares[i] / (16.0 - floors[i]).powi(3));
            let total: f64 = densities.iter().sum();
            next = [0, 1, 2].map(|i| next[i] + densities[i] / total);
        }
        shares = next.map(|count| 100.0 * count / rows.len() as f64);
    }
    let floors =
        [0, 1, 2].map(|i| format!("{{ floor = {}, share = {:.0} }}", floors[i], shares[i]));
    format!(
        "other_level_weight = {:.3}\nreward_level_weight = {:.0}\niv_floors = [{}]",
        other / wild,
        reward / wild,
        floors.join(", ")
    )
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn cross_validates_default_prior_on_real_scans() {
    const FOLD_COUNT: usize = 5;
    let rows = read_rows("scans/scans.csv");
    let settings = fit_prior_settings(&Vec::from_iter(&rows));
    assert!(
        load_prior_with(&settings).to_weights() == GAME.get_prior().to_weights(),
        "{settings}"
    );

    // Contiguous folds, because neighbouring rows are often of one species.
    let get_fold = |index: usize| index * FOLD_COUNT / rows.len();
    let priors: [_; FOLD_COUNT] = std::array::from_fn(|fold| {
        let training = rows
            .iter()
            .enumerate()
            .filter(|(index, _)| get_fold(*index) != fold);
        load_prior_with(&fit_prior_settings(&Vec::from_iter(
            training.map(|(_, row)| row),
        )))
    });
    for (inputs, max_mae) in [(&[][..], 11.5), (&["hp"], 7.0), (&["hp", "stardust"], 2.5)] {
        let scans = read_scans(inputs);
        let errors = scans
            .iter()
            .enumerate()
            .map(|(index, &scan)| Scan::compute_mae(&[scan], &priors[get_fold(index)]));
        let mae = compute_mean(&Vec::from_iter(errors));
        println!("CP and {inputs:?}: cross-validated mean absolute error {mae:.2}");
        assert!(mae <= max_mae);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn learns_prior_from_real_scans() {
    // The defaults of 0.1.0, which were not fitted to these scans.
    let initial = load_prior_with(
        "other_level_weight = 0.05
        reward_levels = [15, 20, 25]
        reward_level_weight = 3
        iv_floors = [{ floor = 0, share = 60 }, { floor = 4, share = 25 }, { floor = 10, share = 15 }]",
    );
    let scans = read_scans(&[]);
    let held_out = Vec::from_iter(scans.iter().copied().skip(1).step_by(2));
    let rows = Vec::from_iter(
        scans
            .iter()
            .step_by(2)
            .map(|scan| scan.find_evidence().unwrap()),
    );
    println!(
        "initial prior: {:.2}",
        Scan::compute_mae(&held_out, &initial)
    );
    for (step, row_count, max_mae) in [(1, 507, 9.5), (5, 100, 10.5)] {
        let learned = initial.learn_from(rows.iter().step_by(step).take(row_count));
        let mae = Scan::compute_mae(&held_out, &learned);
        println!("{row_count} rows: held-out mean absolute error {mae:.2}");
        assert!(mae <= max_mae);
    }
}

/// The baseline: one multiplier for each species, the ratio of the two CPs at some fixed IVs.
#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn has_lower_error_than_fixed_multiplier() {
    let scans = read_rows("scans/scans.csv");
    let compute_mae = |predict: &dyn Fn(&Row) -> f64| {
        let errors = scans
            .iter()
            .map(|scan| (predict(scan) - scan.get_number("cp_new")).abs());
        compute_mean(&errors.collect::<Vec<_>>())
    };
    let formula = compute_mae(&|scan| {
        let observation = observe_cp(scan.get_number("cp") as u32);
        let prediction = try_predict(
            GameVersion::Current,
            scan.get_text("species"),
            Some(scan.get_text("evolves_to")),
            observation,
        );
        prediction.unwrap().cp.estimate.into()
    });
    for iv in 0..=15 {
        let baseline = compute_mae(&|scan| {
            let strength = |column| {
                compute_exact_cp(
                    get_base_stats(GameVersion::Current, find_species(scan.get_text(column))),
                    [iv; 3],
                    1.0,
                )
            };
            (scan.get_number("cp") * strength("evolves_to") / strength("species")).round()
        });
        println!("a multiplier for IVs of {iv}: mean absolute error {baseline:.2}");
        assert!(formula < baseline);
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn predicts_observed_2016_evolutions() {
    let mut errors = Vec::new();
    for row in read_rows("lecture/pokemon.csv") {
        // One row's note names the wrong branch, so the branch is derived from the new attack's type.
        let branch = match row.get_text("attack_weak_type_new") {
            _ if row.get_text("species") != "Eevee" => None,
            "Water" => Some("vaporeon"),
            "Electric" => Some("jolteon"),
            _ => Some("flareon"),
        };
        let observation = RawObservation {
            hp: row.parse_number("hp"),
            stardust: row.parse_number("power_up_stardust"),
            ..observe_cp(row.get_number("cp") as u32)
        };
        if let Ok(prediction) = try_predict(
            GameVersion::July2016,
            row.get_text("species"),
            branch,
            observation,
        ) {
            errors.push((f64::from(prediction.cp.estimate) - row.get_number("cp_new")).abs());
        }
    }
    println!(
        "July 2016: {} predicted, mean absolute error {:.2}",
        errors.len(),
        compute_mean(&errors)
    );
    assert!(errors.len() >= 74 && compute_mean(&errors) <= 2.5);
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_every_row_of_real_export() {
    let mut errors = BTreeSet::new();
    for row in read_rows("scans/poke-genie-export.csv") {
        let gender = [("♂", Gender::Male), ("♀", Gender::Female)]
            .into_iter()
            .find(|it| it.0 == row.get_text("Gender"))
            .map(|it| it.1);
        let species = GAME
            .resolve_species(row.get_text("Name"), Some(row.get_text("Form")), gender)
            .unwrap();
        assert_eq!(f64::from(GAME[species].dex), row.get_number("Pokemon"));
        let observation = RawObservation {
            hp: row.parse_number("HP"),
            level_min: row.parse_number("Level Min"),
            level_max: row.parse_number("Level Max"),
            ivs: ["Atk IV", "Def IV", "Sta IV"].map(|column| row.parse_number(column)),
            lucky: row.get_text("Lucky") == "1",
            shadow: row.get_text("Shadow/Purified") == "1",
            gender,
            ..observe_cp(row.get_number("CP") as u32)
        };
        if let Err(error) = GAME.get_formula(GameVersion::Current).predict(
            species,
            Target::EvolveButton,
            &observation.validate().unwrap(),
        ) && !matches!(
            error,
            PredictionError::FinalForm { .. } | PredictionError::FinalForGender { .. }
        ) {
            errors.insert(format!("{}: {error:?}", row.get_text("Index")));
        }
    }
    assert!(errors.is_empty(), "{errors:#?}");
}
