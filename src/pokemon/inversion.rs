//! Inverts the CP formula: finds every level and set of IVs that match an observation.

use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};
use std::slice;

use itertools::Itertools;
use smallvec::SmallVec;

use super::cp_index::BranchEstimate;
use super::evolution::Evolution;
use super::formula::{BaseStats, Candidate, CpRange, Ivs, Level, LevelData, MAX_IV, MIN_CP, Stat};
use super::ids::SpeciesId;
use super::observation::{Observation, count_stars};
use super::predict::Formula;
use super::prior::Prior;
use super::projection_range::{ValueRange, WeightedValues};
use super::species::Species;

const PURIFICATION_IV_BONUS: u8 = 2;

/// The forms, levels and IVs that match an observation, after any purification.
#[derive(Debug, Clone)]
pub(super) struct CandidateSet<'g> {
    prior: &'g Prior,
    /// The CP of every candidate, if it is known.
    cp: Option<u32>,
    /// As observed, which is what the prior applies to.
    ivs: Vec<Ivs>,
    iv_bonus: u8,
    groups: Vec<LevelGroup<'g>>,
}

/// The candidates of one form at one level.
#[derive(Debug, Clone)]
pub(super) struct LevelGroup<'g> {
    /// The level without the best buddy boost.
    pub level: Level,
    /// The level at which the game displays CP and HP.
    pub displayed: &'g LevelData,
    /// The level before purification.
    observed_level: Level,
    stats: BaseStats,
    form: SpeciesId,
    /// A non-empty range in [`CandidateSet::ivs`].
    range: Range<usize>,
}

impl<'g> Formula<'g> {
    /// Returns the displayed levels that the version and the observed bounds allow.
    pub(super) fn select_levels(&self, observation: &Observation) -> &'g [LevelData] {
        let boost = observation.count_boost_steps();
        let first = observation.level_min.to_index() + boost;
        let last = observation
            .level_max
            .min(self.version.get_max_level())
            .to_index()
            + boost;
        self.game
            .levels
            .get(first..=last.min(Level::MAX.to_index()))
            .unwrap_or_default()
    }

    /// Returns an empty set if `species` is not in the version.
    pub(super) fn find_candidates(
        &self,
        species: SpeciesId,
        observation: &Observation,
    ) -> CandidateSet<'g> {
        let mut candidates = CandidateSet {
            prior: self.prior,
            cp: observation.cp,
            ivs: Vec::new(),
            iv_bonus: 0,
            groups: Vec::new(),
        };
        for form in self.game.select_forms(species, observation) {
            self.append_matches(form, observation, &mut candidates);
        }
        for (stat, iv) in Stat::ALL.into_iter().zip(observation.ivs) {
            if let Some(iv) = iv {
                candidates.retain_candidates(|_| move |ivs| ivs.get_iv(stat) == iv);
            }
        }
        if let min_iv @ 1.. = observation.get_min_iv() {
            candidates.retain_candidates(|_| move |ivs| ivs.get_min() >= min_iv);
        }
        if let Some(stars) = observation.stars {
            candidates.retain_candidates(|_| move |ivs| count_stars(ivs) == stars);
        }
        if observation.purify {
            (candidates.cp, candidates.iv_bonus) = (None, PURIFICATION_IV_BONUS);
            for group in &mut candidates.groups {
                group.level = group.level.max(Level::MIN_PURIFIED);
                group.displayed =
                    &self.game.levels[group.level.to_index() + observation.count_boost_steps()];
            }
        }
        candidates
    }

    /// Appends the candidates of `form` that match the observed CP, HP, stardust and level.
    fn append_matches(
        &self,
        form: &Species,
        observation: &Observation,
        candidates: &mut CandidateSet<'g>,
    ) {
        let Some(data) = form.get_version_data(self.version) else {
            return;
        };
        let index = data.get_iv_index();
        let get_strengths = |level: &LevelData| {
            (observation.cp).map_or(0.0..f64::INFINITY, |cp| level.get_strength_range(cp))
        };
        let levels = self.select_levels(observation);
        let start = levels.partition_point(|it| get_strengths(it).start > index.max_strength);
        let end = levels.partition_point(|it| get_strengths(it).end > index.min_strength);
        let exact_ivs = observation.get_exact_ivs();

        // Collecting the buckets before filtering lets the cache misses on a cold index overlap.
        let mut buckets = SmallVec::<_, 32>::new();
        for displayed in levels.get(start..end).unwrap_or_default() {
            let unboosted =
                &self.game.levels[displayed.level.to_index() - observation.count_boost_steps()];
            if observation.matches_stardust(unboosted.power_up)
                && let stamina_mask @ 1.. = compute_stamina_mask(observation, data.stats, displayed)
            {
                let bucket = match &exact_ivs {
                    Some(ivs) => slice::from_ref(ivs),
                    None => index.select_buckets(get_strengths(displayed)),
                };
                buckets.push((unboosted.level, displayed, bucket, stamina_mask));
            }
        }
        let CandidateSet { ivs, groups, .. } = candidates;
        let mut length = ivs.len();
        ivs.resize(
            length + buckets.iter().map(|it| it.2.len()).sum::<usize>(),
            Ivs::MIN,
        );
        groups.reserve(buckets.len());
        for (level, displayed, bucket, stamina_mask) in buckets {
            let (Range { start, end }, offset) = (get_strengths(displayed), length);
            // Branchless, because the results are unpredictable.
            for &candidate in bucket {
                let strength = index.strengths.get_strength(candidate);
                ivs[length] = candidate;
                let has_hp = stamina_mask >> candidate.get_iv(Stat::Stamina) & 1 == 1;
                length += usize::from((start <= strength) & (strength < end) & has_hp);
            }
            if length > offset {
                groups.push(LevelGroup {
                    level,
                    displayed,
                    observed_level: level,
                    stats: data.stats,
                    form: form.index,
                    range: offset..length,
                });
            }
        }
        ivs.truncate(length);
    }
}

/// Returns one bit for each stamina IV, set if it gives the observed HP at `level`.
fn compute_stamina_mask(observation: &Observation, stats: BaseStats, level: &LevelData) -> u16 {
    let Some(hp) = observation.hp else {
        return u16::MAX;
    };
    if !(level.compute_hp(stats, 0)..=level.compute_hp(stats, MAX_IV)).contains(&hp) {
        return 0;
    }
    (0..=MAX_IV).fold(0, |mask, iv| {
        mask | u16::from(level.compute_hp(stats, iv) == hp) << iv
    })
}

impl<'g> CandidateSet<'g> {
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn len(&self) -> usize {
        self.ivs.len()
    }

    /// Yields each group with its IVs and their prior weights.
    pub fn iter_by_level(
        &self,
    ) -> impl Iterator<Item = (&LevelGroup<'g>, impl Iterator<Item = (Ivs, u64)>)> {
        self.groups.iter().map(move |group| {
            let (bonus, prior) = (self.iv_bonus, self.prior);
            let level_weight = prior.get_level_weight(group.observed_level);
            let weigh = move |ivs: &Ivs| {
                (
                    ivs.add_bonus(bonus),
                    level_weight * prior.get_iv_weight(*ivs),
                )
            };
            (group, self.ivs[group.range.clone()].iter().map(weigh))
        })
    }

    pub fn iter_candidates(&self) -> impl Iterator<Item = (Candidate<'g>, u64)> {
        self.iter_by_level().flat_map(|(group, all_ivs)| {
            all_ivs.map(|(ivs, weight)| {
                let candidate = Candidate {
                    level: group.level,
                    displayed: group.displayed,
                    ivs,
                    stats: group.stats,
                };
                (candidate, weight)
            })
        })
    }

    /// Returns the range of `get_value` over the candidates, with `values` as the buffer.
    pub fn compute_range(
        &self,
        values: &mut WeightedValues,
        get_value: impl Fn(Candidate<'g>) -> u32,
    ) -> Option<ValueRange> {
        values.compute_range(
            self.iter_candidates()
                .map(|(it, weight)| (get_value(it), weight)),
        )
    }

    /// Returns the minimum and maximum of `get_value` over the candidates for which it is `Some`.
    pub fn find_range<T: Ord + Copy>(
        &self,
        get_value: impl Fn(Candidate<'g>) -> Option<T>,
    ) -> Option<RangeInclusive<T>> {
        let values = self
            .iter_candidates()
            .filter_map(|(candidate, _)| get_value(candidate));
        let (low, high) = values.minmax().into_option()?;
        Some(low..=high)
    }

    /// Returns the candidates whose form and IVs allow `evolution`.
    pub fn filter_by_evolution(&self, evolution: &Evolution) -> Cow<'_, Self> {
        let has_form = |group: &LevelGroup| group.form == evolution.from;
        if evolution.get_highest_stat().is_none() && self.groups.iter().all(has_form) {
            return Cow::Borrowed(self);
        }
        let mut candidates = self.clone();
        candidates.retain_candidates(|group| {
            let has_form = has_form(group);
            move |ivs| has_form && evolution.allows_ivs(ivs.add_bonus(self.iv_bonus))
        });
        Cow::Owned(candidates)
    }

    /// Returns `None` if no candidate allows `evolution`.
    pub fn estimate_branch(&self, evolution: &Evolution) -> Option<BranchEstimate> {
        let allowed = self.filter_by_evolution(evolution);
        let cp = match self
            .cp
            .filter(|_| evolution.is_current() && !allowed.is_empty())
        {
            Some(cp) => CpRange {
                estimate: cp,
                low: cp,
                high: cp,
            },
            None => allowed.estimate_cp(evolution)?,
        };
        let probability = match evolution.get_highest_stat() {
            // The game picks one of the tied stats at random.
            Some(_) => {
                allowed.sum_weights(|ivs| f64::from(ivs.count_maxima()).recip())
                    / self.sum_weights(|_| 1.0)
            }
            None => 1.0,
        };
        let likelihood = (probability * f64::from(u16::MAX)).ceil() as u16;
        Some(BranchEstimate { cp, likelihood })
    }

    fn sum_weights(&self, get_factor: impl Fn(Ivs) -> f64) -> f64 {
        self.iter_candidates()
            .map(|(candidate, weight)| weight as f64 * get_factor(candidate.ivs))
            .sum()
    }

    /// Returns `None` if the set is empty.
    fn estimate_cp(&self, evolution: &Evolution) -> Option<CpRange> {
        let bounds = self.compute_cp_bounds(evolution);
        let mut weight_by_cp = vec![0; bounds.len()];
        let (mut low, mut high) = (u32::MAX, 0);
        for (&LevelGroup { displayed, .. }, all_ivs) in self.iter_by_level() {
            // Positive floats have the same order as their bits, which compare faster.
            let (mut min_bits, mut max_bits) = (u64::MAX, 0);
            for (ivs, weight) in all_ivs {
                let strength = evolution.strengths.get_strength(ivs);
                min_bits = min_bits.min(strength.to_bits());
                max_bits = max_bits.max(strength.to_bits());
                weight_by_cp[(displayed.compute_cp(strength) - bounds.start) as usize] += weight;
            }
            low = low.min(displayed.compute_min_cp(f64::from_bits(min_bits)));
            high = high.max(displayed.compute_max_cp(f64::from_bits(max_bits)));
        }
        let weights = weight_by_cp
            .get((low - bounds.start) as usize..=high.checked_sub(bounds.start)? as usize)?;
        Some(CpRange {
            estimate: low + find_median_index(weights)? as u32,
            low,
            high,
        })
    }

    /// Returns a range that contains every candidate's CP after `evolution`.
    fn compute_cp_bounds(&self, evolution: &Evolution) -> Range<u32> {
        let Some(cp) = self.cp else {
            let strength = evolution.strengths.get_strength(Ivs::MAX);
            let max_cps = self
                .groups
                .iter()
                .map(|it| it.displayed.compute_max_cp(strength));
            return 0..max_cps.max().unwrap_or(0) + 1;
        };
        let (min_ratio, max_ratio) = evolution.ratio_bounds;
        let start = if cp <= MIN_CP {
            0.0
        } else {
            f64::from(cp - 1) * min_ratio - 1.0
        };
        let end = f64::from(cp + 2) * max_ratio + 1.0;
        start as u32..(end as u32).max(MIN_CP) + 1
    }

    /// Retains the candidates that satisfy their group's predicate. The inner loop is branchless,
    /// because the results are unpredictable.
    fn retain_candidates<Predicate: Fn(Ivs) -> bool>(
        &mut self,
        build_predicate: impl Fn(&LevelGroup<'g>) -> Predicate,
    ) {
        let all = self.ivs.as_mut_slice();
        let mut retained_count = 0;
        for group in &mut self.groups {
            let (predicate, start) = (build_predicate(group), retained_count);
            for index in group.range.clone() {
                let ivs = all[index];
                all[retained_count] = ivs;
                retained_count += usize::from(predicate(ivs));
            }
            group.range = start..retained_count;
        }
        self.ivs.truncate(retained_count);
        self.groups.retain(|group| !group.range.is_empty());
    }
}

/// Returns the first index at which the cumulative weight reaches half of the total.
fn find_median_index(weights: &[u64]) -> Option<usize> {
    let half = weights.iter().sum::<u64>().div_ceil(2);
    let mut cumulative = 0;
    weights.iter().position(|weight| {
        cumulative += weight;
        cumulative >= half
    })
}
