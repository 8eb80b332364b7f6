//! The game's tables, species names and CP formula. Pure and synchronous. `docs/game.md` describes
//! the method.

mod bounded_cache;
mod calibration;
mod choice;
mod correction;
mod cp_index;
mod cutoff;
mod diagnosis;
mod error;
mod evolution;
mod formula;
mod game;
mod game_master;
mod ids;
mod inversion;
mod iv_index;
mod language;
mod league;
mod names;
mod observation;
mod power_up;
mod predict;
mod prior;
mod projection;
mod projection_range;
mod requirement;
mod simulate;
mod species;
mod tables;

pub use calibration::Evidence;
pub use choice::{Branch, Choice, Target, list_choices, select_evolve_button, select_strongest};
pub use correction::{Correction, CorrectionIndex, Corrections, FACTOR_RANGE, Scaling};
pub use cutoff::Cutoffs;
pub use error::{Conflict, PredictionError};
pub use evolution::{CandyDiscounts, Condition, Evolution, EvolutionStep, Gender};
pub use formula::{BaseStats, CpRange, Level, MIN_CP, Stat};
pub use game::Game;
pub use game_master::{
    GameMasterError, GameMasterTables, MAX_GAME_MASTER_BYTES, SkippedEntry, read_game_master,
};
pub use ids::{GameVersion, SpeciesId};
pub use language::Language;
pub use league::{League, LeagueEntry, LeagueRules};
pub use names::index::Variant;
pub use names::resolve::{NameError, ParsedName};
pub use names::search::SearchMatch;
pub use observation::{CP_RANGE, Observation, ObservationError, RawObservation};
pub use power_up::CostRanges;
pub use predict::{
    EvolutionPrediction, EvolutionPredictions, Formula, FormulaOptions, FormulaPrediction,
};
pub use prior::{Prior, PriorWeights};
pub use projection::{MatchSummary, PowerUp, Projector};
pub use projection_range::ValueRange;
pub use requirement::{Requirement, RequirementKind};
pub use simulate::{SimulationError, SimulationOptions, simulate_evolutions};
pub use species::{Mega, Purification, Species};
pub use tables::{BUILT_IN_TABLES_DATE, TableChange, TableError, TableFiles};
