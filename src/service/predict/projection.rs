//! Adds the requested matches, HP, power-ups and leagues to a prediction by the formula.
//!
//! A Pokémon at or above `target_level` keeps its CP, at no cost. Cost factors are rounded for each
//! power-up, as in the game. With `best_buddy`, levels and costs are unboosted, while CP, HP,
//! eligibility and ranks include the boost.
//!
//! A league's ranges cover only the eligible matches. With `max_level` below 50, a Pokémon above it
//! is not eligible. A Pokémon below `iv_floor` is compared with the sets of IVs at or above it, so
//! its `stat_product_percent` can exceed 100.

use super::options::{Detail, PredictOptions};
use super::prediction::Prediction;
use crate::pokemon::{League, LeagueEntry, PowerUp, Projector, ValueRange};

/// The requested projections of one evolution.
#[derive(Default)]
pub struct Projection {
    pub hp: Option<ValueRange>,
    pub power_up: Option<PowerUp>,
    /// An entry is `None` if no match is within the league's cap.
    pub leagues: Vec<(League, Option<LeagueEntry>)>,
}

impl Prediction<'_> {
    pub(super) fn add_projections(&mut self, options: &PredictOptions, detail: Detail) {
        let (Some((formula, observation)), Some(species), Some(_)) = (
            &self.formula_input,
            self.summary.species,
            options.find_projection_parameter(),
        ) else {
            return;
        };
        let mut projector = Projector::new(*formula, species, observation);
        if options.includes_matches {
            self.matches = projector.summarize_matches().map(Box::new);
        }
        let project_branch = |index: usize| {
            if detail != Detail::AllBranches && !self.is_open_branch(index) {
                return Projection::default();
            }
            let evolution = self.evolutions[index].evolution;
            Projection {
                hp: (options.includes_hp)
                    .then(|| projector.project_hp(evolution))
                    .flatten(),
                power_up: (options.target_level)
                    .and_then(|level| projector.project_power_up(evolution, level)),
                leagues: (options.leagues.iter())
                    .filter(|_| formula.game[evolution.to].mega.is_none())
                    .map(|&league| (league, projector.project_league(evolution, league)))
                    .collect(),
            }
        };
        self.projections = (0..self.evolutions.len()).map(project_branch).collect();
    }
}
