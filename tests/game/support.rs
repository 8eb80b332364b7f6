//! The built-in game, and test helpers.

use std::sync::LazyLock;

use evocp::pokemon::{
    Evidence, Formula, FormulaPrediction, Game, GameVersion, Observation, PredictionError, Prior,
    RawObservation, SpeciesId, Target,
};

pub static GAME: LazyLock<Game> = LazyLock::new(|| Game::load(None, load_prior()).unwrap());

/// Parses the default `[prior]` settings, with the keys in the TOML text `overrides` replaced.
pub fn parse_prior(overrides: &str) -> Result<Prior, toml::de::Error> {
    let settings: toml::Table = include_str!("../../config/default.toml").parse().unwrap();
    let mut prior = settings["prior"].as_table().unwrap().clone();
    prior.extend(overrides.parse::<toml::Table>().unwrap());
    prior.try_into()
}

pub fn load_prior() -> Prior {
    load_prior_with("")
}

pub fn load_prior_with(overrides: &str) -> Prior {
    parse_prior(overrides).unwrap()
}

/// An evolution in the current game, with its known result.
#[derive(Clone, Copy)]
pub struct Scan {
    pub species: SpeciesId,
    pub target: SpeciesId,
    pub observation: Observation,
    pub cp_new: u32,
}

impl Scan {
    pub fn find_evidence(&self) -> Option<Evidence> {
        GAME.get_formula(GameVersion::Current).find_evidence(
            self.species,
            self.target,
            &self.observation,
            self.cp_new,
        )
    }

    /// Returns the mean absolute error, and asserts that each result is within its predicted range.
    pub fn compute_mae(scans: &[Self], prior: &Prior) -> f64 {
        let errors = scans.iter().map(|scan| {
            let target = Target::Species(scan.target);
            let prediction = (Formula {
                prior,
                ..GAME.get_formula(GameVersion::Current)
            })
            .predict(scan.species, target, &scan.observation);
            let cp = prediction.unwrap().cp;
            assert!((cp.low..=cp.high).contains(&scan.cp_new));
            f64::from(cp.estimate.abs_diff(scan.cp_new))
        });
        errors.sum::<f64>() / scans.len() as f64
    }
}

pub fn find_species(name: &str) -> SpeciesId {
    GAME.resolve_species(name, None, None)
        .unwrap_or_else(|error| panic!("{name}: {error:?}"))
}

pub fn get_id(species: SpeciesId) -> &'static str {
    &GAME[species].id
}

pub fn observe_cp(cp: u32) -> RawObservation {
    RawObservation {
        cp: Some(cp.into()),
        ..RawObservation::default()
    }
}

pub fn observe_exactly(cp: u32, level: f64, ivs: [u8; 3]) -> RawObservation {
    let (level, ivs) = (Some(level), ivs.map(|iv| Some(iv.into())));
    RawObservation {
        level_min: level,
        level_max: level,
        ivs,
        ..observe_cp(cp)
    }
}

pub fn try_predict(
    version: GameVersion,
    name: &str,
    target: Option<&str>,
    observation: RawObservation,
) -> Result<FormulaPrediction<'static>, PredictionError> {
    GAME.get_formula(version).predict(
        find_species(name),
        target.map(find_species).into(),
        &observation.validate().unwrap(),
    )
}

pub fn predict_current(name: &str, observation: RawObservation) -> FormulaPrediction<'static> {
    try_predict(GameVersion::Current, name, None, observation)
        .unwrap_or_else(|error| panic!("{name}: {error:?}"))
}

/// The unrounded formula, implemented independently of the library.
pub fn compute_exact_cp(stats: [u16; 3], ivs: [u8; 3], multiplier: f64) -> f64 {
    let [attack, defense, stamina] = [0, 1, 2].map(|i| f64::from(stats[i]) + f64::from(ivs[i]));
    attack * defense.sqrt() * stamina.sqrt() * multiplier.powi(2) / 10.0
}

pub fn round_cp(exact: f64) -> u32 {
    (exact.floor() as u32).max(10)
}

pub fn get_base_stats(version: GameVersion, species: SpeciesId) -> [u16; 3] {
    let stats = GAME[species].get_stats(version).unwrap();
    [stats.attack, stats.defense, stats.stamina]
}
