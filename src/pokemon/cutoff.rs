//! The CPs before evolving that decide whether the result is within a league's cap.

use super::evolution::Evolution;
use super::formula::{Ivs, MIN_CP, StrengthTable};
use super::game::Game;
use super::ids::GameVersion;
use super::league::League;

/// CPs before evolving. Each is null if there is no such CP, or the league has no cap.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, utoipa::ToSchema)]
pub struct Cutoffs {
    /// The highest CP at or below which every Pokémon stays within the cap.
    #[schema(required, example = 512)]
    pub safe_cp: Option<u32>,
    /// The highest CP at which any Pokémon stays within the cap.
    #[schema(required, example = 572)]
    pub max_cp: Option<u32>,
}

impl Game {
    /// `evolution` is one of the current game.
    pub fn compute_cutoffs(&self, evolution: &Evolution, league: League) -> Cutoffs {
        let stats = self[evolution.from].get_stats(GameVersion::Current);
        let (Some(stats), Some(cap)) = (stats, league.get_cap()) else {
            return Cutoffs::default();
        };
        let strengths = StrengthTable::new(stats);
        let (mut max_cp, mut min_exceeding_cp) = (None, u32::MAX);
        for ivs in Ivs::iter_all().filter(|&ivs| evolution.allows_ivs(ivs)) {
            let [before, after] = [&strengths, &evolution.strengths].map(|it| it.get_strength(ivs));
            let level_count = (self.levels).partition_point(|it| it.compute_cp(after) <= cap);
            let (within, exceeding) = self.levels.split_at(level_count);
            max_cp = max_cp.max(within.last().map(|level| level.compute_cp(before)));
            if let Some(level) = exceeding.first() {
                min_exceeding_cp = min_exceeding_cp.min(level.compute_cp(before));
            }
        }
        let safe_cp = max_cp.min(Some(min_exceeding_cp - 1));
        Cutoffs {
            safe_cp: safe_cp.filter(|&cp| cp >= MIN_CP),
            max_cp,
        }
    }
}
