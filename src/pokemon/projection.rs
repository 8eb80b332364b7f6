//! Projects the levels and IVs that match an observation onto an evolution: its HP, its power-ups
//! and its rank in a league.

use std::cell::OnceCell;
use std::hash::Hash;
use std::sync::Arc;
use std::{mem, ptr};

use super::bounded_cache::BoundedCache;
use super::choice::{Branch, Choice, list_choices};
use super::evolution::Evolution;
use super::formula::{Ivs, Level, MAX_IV, PowerUpCost, Stat};
use super::ids::{GameVersion, SpeciesId};
use super::inversion::CandidateSet;
use super::league::{League, LeagueEntry, RankKey, RankTable, compute_stat_product};
use super::observation::Observation;
use super::power_up::CostRanges;
use super::predict::Formula;
use super::projection_range::{ValueRange, WeightedValues};

/// The limit of each [`ProjectionCache`]. Together they take under 50 MB.
pub(super) const MAX_CACHED_PROJECTIONS: usize = 100_000;

/// Projections by version, species, CP and parameters `P`. A CP alone has hundreds of matches, so a
/// projection costs ten times its prediction.
pub(super) type ProjectionCache<P, V> = BoundedCache<(GameVersion, SpeciesId, u32, P), Option<V>>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MatchSummary {
    pub count: usize,
    /// Without the best buddy boost.
    pub level: ValueRange<f64>,
    /// Attack, defense and stamina.
    pub ivs: [ValueRange; 3],
    pub iv_percent: ValueRange<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PowerUp {
    /// The target, limited to the game version's maximum.
    pub level: Level,
    /// A match above `level` keeps its level.
    pub cp: ValueRange,
    pub cost: CostRanges,
}

/// The matches of one observation, found on first use.
struct LazyMatches<'g> {
    species: SpeciesId,
    observation: Observation,
    candidates: OnceCell<CandidateSet<'g>>,
}

impl<'g> LazyMatches<'g> {
    fn get_candidates(&self, formula: Formula<'g>) -> &CandidateSet<'g> {
        (self.candidates).get_or_init(|| formula.find_candidates(self.species, &self.observation))
    }
}

/// Projects the matches of one observation. Each method returns `None` if no match applies.
pub struct Projector<'g> {
    formula: Formula<'g>,
    matches: LazyMatches<'g>,
    /// The number of half levels by which the displayed level exceeds the actual one.
    boost: usize,
    max_level: Level,
    values: [WeightedValues; 2],
    /// The total weight of each pair of current and final level.
    transitions: Vec<(Level, Level, u64)>,
}

impl<'g> Projector<'g> {
    pub fn new(formula: Formula<'g>, species: SpeciesId, observation: &Observation) -> Self {
        Self {
            formula,
            matches: LazyMatches {
                species,
                observation: *observation,
                candidates: OnceCell::new(),
            },
            boost: observation.count_boost_steps(),
            max_level: formula.version.get_max_level().min(Level::MAX_POWER_UP),
            values: Default::default(),
            transitions: Vec::new(),
        }
    }

    pub fn summarize_matches(&mut self) -> Option<MatchSummary> {
        self.get_or_compute(
            &self.formula.game.match_summaries,
            (),
            Self::compute_summary,
        )
    }

    pub fn project_hp(&mut self, evolution: &Evolution) -> Option<ValueRange> {
        self.get_or_compute(&self.formula.game.hp_ranges, evolution.to, |projector| {
            let candidates = (projector.matches.get_candidates(projector.formula))
                .filter_by_evolution(evolution);
            candidates.compute_range(&mut projector.values[0], |it| {
                it.compute_hp(evolution.stats)
            })
        })
    }

    pub fn project_power_up(&mut self, evolution: &Evolution, target: Level) -> Option<PowerUp> {
        let level = target.min(self.max_level);
        self.get_or_compute(&self.formula.game.power_ups, (evolution.to, level), |it| {
            it.compute_power_up(evolution, level)
        })
    }

    pub fn project_league(&mut self, evolution: &Evolution, league: League) -> Option<LeagueEntry> {
        let parameters = (evolution.to, league, self.formula.options.league_rules);
        self.get_or_compute(&self.formula.game.league_entries, parameters, |it| {
            it.compute_league_entry(evolution, league)
        })
    }

    /// Uses `cache` if the observation has only a CP, with the default prior and no corrections.
    fn get_or_compute<P: Eq + Hash, V: Clone>(
        &mut self,
        cache: &ProjectionCache<P, V>,
        parameters: P,
        compute: impl FnOnce(&mut Self) -> Option<V>,
    ) -> Option<V> {
        let (formula, observation) = (self.formula, &self.matches.observation);
        let is_default =
            ptr::eq(formula.prior, &formula.game.prior) && formula.corrections.is_none();
        match observation.cp {
            Some(cp) if is_default && *observation == Observation::from_cp(cp) => {
                let key = (formula.version, self.matches.species, cp, parameters);
                cache.get_or_compute(key, || compute(self))
            }
            _ => compute(self),
        }
    }

    fn compute_summary(&mut self) -> Option<MatchSummary> {
        let (candidates, values) = (
            self.matches.get_candidates(self.formula),
            &mut self.values[0],
        );
        let [attack, defense, stamina] =
            Stat::ALL.map(|stat| candidates.compute_range(values, |it| it.ivs.get_iv(stat).into()));
        let level = candidates.compute_range(values, |it| it.level.to_index() as u32)?;
        let iv_sum = candidates.compute_range(values, |it| it.ivs.get_sum().into())?;
        Some(MatchSummary {
            count: candidates.len(),
            level: self.convert_levels(level),
            ivs: [attack?, defense?, stamina?],
            iv_percent: iv_sum.map(|sum| f64::from(100 * sum) / f64::from(3 * MAX_IV)),
        })
    }

    fn compute_power_up(&mut self, evolution: &Evolution, level: Level) -> Option<PowerUp> {
        let strengths = evolution.strengths.scale_by(self.get_factor(evolution));
        self.transitions.clear();
        for (group, all_ivs) in self
            .matches
            .get_candidates(self.formula)
            .filter_by_evolution(evolution)
            .iter_by_level()
        {
            let displayed =
                &self.formula.game.levels[level.max(group.level).to_index() + self.boost];
            let mut total_weight = 0;
            for (ivs, weight) in all_ivs {
                self.values[0].push(displayed.compute_cp(strengths.get_strength(ivs)), weight);
                total_weight += weight;
            }
            self.transitions.push((group.level, level, total_weight));
        }
        Some(PowerUp {
            level,
            cp: self.values[0].drain_range()?,
            cost: self.compute_costs()?,
        })
    }

    fn compute_league_entry(
        &mut self,
        evolution: &Evolution,
        league: League,
    ) -> Option<LeagueEntry> {
        let Formula {
            game,
            version,
            options,
            ..
        } = self.formula;
        let (levels, rules, boost) = (game.levels.as_slice(), options.league_rules, self.boost);
        let max_level = self.max_level.min(rules.max_level);
        let max_index = max_level.to_index() + boost;
        let factor = self.get_factor(evolution);
        let strengths = evolution.strengths.scale_by(factor);
        let key = RankKey {
            stats: evolution.stats,
            factor_bits: factor.to_bits(),
            league,
            max_index,
            iv_floor: rules.iv_floor,
        };
        let table =
            (game.rank_tables).get_or_compute(key, || Arc::new(RankTable::new(levels, key)));
        let get_displayed_index = |ivs| (table.count_levels(ivs) - 1).min(max_index);
        let [cps, ranks] = &mut self.values;
        let (mut weight_by_level, mut total_weight) = ([0; Level::COUNT], 0);
        self.transitions.clear();
        for (group, all_ivs) in self
            .matches
            .get_candidates(self.formula)
            .filter_by_evolution(evolution)
            .iter_by_level()
        {
            let is_within_level = group.level.min(Level::MAX_POWER_UP) <= max_level;
            let (mut first_index, mut last_index) = (usize::MAX, 0);
            for (ivs, weight) in all_ivs {
                total_weight += weight;
                if is_within_level && table.count_levels(ivs) > group.displayed.level.to_index() {
                    let index = get_displayed_index(ivs);
                    cps.push(
                        levels[index].compute_cp(strengths.get_strength(ivs)),
                        weight,
                    );
                    // The low bits keep the IVs, for the stat product.
                    ranks.push(
                        table.get_position(ivs) * Ivs::COUNT as u32 + ivs.to_index() as u32,
                        weight,
                    );
                    weight_by_level[index] += weight;
                    (first_index, last_index) = (first_index.min(index), last_index.max(index));
                }
            }
            for index in first_index..last_index + 1 {
                if let weight @ 1.. = mem::take(&mut weight_by_level[index]) {
                    self.transitions
                        .push((group.level, levels[index - boost].level, weight));
                }
            }
        }
        let cp = cps.drain_range()?;
        let ranked_ivs = ranks
            .drain_range()?
            .map(|key| Ivs::from_index(key as usize));
        let percent = ranked_ivs.map(|ivs| {
            let product =
                compute_stat_product(evolution.stats, ivs, &levels[get_displayed_index(ivs)]);
            100.0 * (product / table.max_stat_product)
        });
        let final_levels = self
            .transitions
            .iter()
            .map(|&(_, to, weight)| (to.to_index() as u32, weight));
        let eligible_weight: u64 = final_levels.clone().map(|(_, weight)| weight).sum();
        let level = self.values[0].compute_range(final_levels)?;
        Some(LeagueEntry {
            probability: eligible_weight as f64 / total_weight as f64,
            level: self.convert_levels(level),
            cp,
            rank: ranked_ivs.map(|ivs| table.compute_rank(ivs)),
            stat_product_percent: ValueRange {
                low: percent.high,
                high: percent.low,
                ..percent
            },
            cost: self.compute_costs()?,
            reaches_cap: league
                .get_cap()
                .is_none_or(|cap| cp.estimate >= cap * 9 / 10),
            is_dominated: league.get_cap().is_none()
                && !(game[evolution.to].list_descendants(version)).is_empty(),
        })
    }

    /// Returns the choice among `branches` whose entries have the lowest expected sort key. An entry
    /// that is dominated or probably ineligible counts as none. A tie goes to the earlier branch.
    pub(super) fn select_best_rank(
        &mut self,
        branches: &[impl Branch],
        league: League,
    ) -> Option<Choice> {
        let keys = Vec::from_iter(branches.iter().map(|branch| {
            let evolution = branch.get_evolution();
            let entry = evolution
                .mega_energy
                .is_none()
                .then(|| self.project_league(evolution, league));
            let entry = (entry.flatten()).filter(|it| it.probability >= 0.5 && !it.is_dominated);
            f64::from(LeagueEntry::get_sort_key(entry.as_ref()))
        }));
        let compute_key = |choice: &Choice| choice.compute_mean(|index| keys[index]);
        list_choices(branches).min_by(|a, b| compute_key(a).total_cmp(&compute_key(b)))
    }

    fn get_factor(&self, evolution: &Evolution) -> f64 {
        let correction = self.formula.find_correction(evolution);
        correction.map_or(1.0, |it| it.scaling.factor)
    }

    fn compute_costs(&mut self) -> Option<CostRanges> {
        let table = self.formula.game.get_cost_table(&self.matches.observation);
        let mut compute_range = |get_part: fn(PowerUpCost) -> u32| {
            let transitions = self.transitions.iter();
            self.values[0].compute_range(
                transitions
                    .map(|&(from, to, weight)| (get_part(table.compute_cost(from, to)), weight)),
            )
        };
        Some(CostRanges {
            stardust: compute_range(|it| it.stardust)?,
            candy: compute_range(|it| it.candy)?,
            xl_candy: compute_range(|it| it.xl_candy)?,
        })
    }

    fn convert_levels(&self, indices: ValueRange) -> ValueRange<f64> {
        indices.map(|index| self.formula.game.levels[index as usize].level.to_f64())
    }
}
