//! Adds the requested matches, HP, power-ups and leagues to a prediction by the formula.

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
