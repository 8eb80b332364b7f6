//! Tests whether the latest outcomes of one evolution step contradict their predictions. Pure.
//!
//! Counting back from the latest outcome, one beyond its range on a given side scores 1, and any
//! other −0.2. A source's vote is its score, clamped to that range. Among the suffixes whose votes
//! add up to 3, the best score marks the change.
//!
//! The factor is the median of the sources' ratios of outcome to estimate since the change. If
//! later outcomes contradict that factor too, they decide. Three sources must have an outcome that
//! is outside the range and within 5% of the scaled range.
//!
//! The corrected range contains almost all outcomes within that 5%, and for a request with optional
//! inputs, every factor that they allow. Its nominal coverage of 0.9 is a lower bound from 15 rows
//! on, and about 98% in simulation.
//!
//! So one reporter casts at most one of the three votes, or subtracts 0.2, and is one value in the
//! median.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use crate::regression::compute_median;

/// The number of distinct sources that a contradiction takes. Fewer would also reveal their rows.
pub const MIN_SOURCE_COUNT: usize = 3;
/// The score of an outcome beyond its range.
const OUTSIDE_SCORE: i64 = 5;
/// The score of any other outcome. It is small, since a wide range hides most rows of a rebalance.
const INSIDE_SCORE: i64 = -1;
/// An outcome agrees with a factor if it is within this fraction of the range times the factor.
const FACTOR_TOLERANCE: f64 = 0.05;
/// The fraction of the outcomes that may be beyond each end of a corrected range.
const TAIL_FRACTION: f64 = 0.03;

/// Outcomes of one source are not independent evidence.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Reporter(u32),
    /// Rows without a reporter share a source if they have this CP before evolution.
    Cp(u32),
}

impl Source {
    pub fn new(reporter: Option<u32>, cp: f64) -> Self {
        reporter.map_or(Self::Cp(cp as u32), Self::Reporter)
    }
}

/// An observed CP after evolution, and its prediction.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub source: Source,
    pub actual: f64,
    pub estimate: f64,
    pub low: f64,
    pub high: f64,
}

impl Outcome {
    /// Returns whether `actual` is below, and above, the range times `low` and `high`, rounded.
    fn compare_to_range(&self, [low, high]: [f64; 2]) -> [bool; 2] {
        [
            self.actual < (self.low * low).round(),
            self.actual > (self.high * high).round(),
        ]
    }

    pub fn is_inside(&self, multipliers: [f64; 2]) -> bool {
        self.compare_to_range(multipliers) == [false; 2]
    }

    fn get_ratio(&self) -> f64 {
        self.actual / self.estimate
    }
}

/// The multipliers by which the predictions fit the outcomes from the index `start`.
#[derive(Clone, Copy, Debug)]
pub struct Contradiction {
    pub start: usize,
    pub factor: f64,
    pub bounds: FactorBounds,
}

/// The uncertainty of a factor, as the lowest and highest multiplier of each part of a prediction.
#[derive(Clone, Copy, Debug)]
pub struct FactorBounds {
    pub range: [f64; 2],
    /// It does not depend on the prior, so it also holds where level and IVs make the range a point.
    pub estimate: [f64; 2],
}

/// `outcomes` must be in chronological order. After several changes, the last one decides.
pub fn find_contradiction(outcomes: &[Outcome]) -> Option<Contradiction> {
    let mut start = find_outside_suffix(outcomes, [1.0; 2])?;
    loop {
        let latest = &outcomes[start..];
        let factor = estimate_factor(latest.iter())?;
        // Differences between consecutive rows measure the noise, whatever changes they span.
        let differences = latest
            .array_windows()
            .map(|[a, b]| (a.get_ratio() - b.get_ratio()).abs());
        let noise = compute_median(differences).min(FACTOR_TOLERANCE * factor);
        let tolerated = [factor - noise, factor + noise];
        if let Some(offset @ 1..) = find_outside_suffix(latest, tolerated) {
            start += offset;
            continue;
        }
        let tolerated = [1.0 - FACTOR_TOLERANCE, 1.0 + FACTOR_TOLERANCE].map(|it| it * factor);
        let agreeing = Vec::from_iter(latest.iter().copied().filter(|it| it.is_inside(tolerated)));
        let contradicting = agreeing.iter().filter(|it| !it.is_inside([1.0; 2]));
        return (count_sources(contradicting) >= MIN_SOURCE_COUNT).then(|| Contradiction {
            start,
            factor,
            bounds: estimate_bounds(&agreeing, factor),
        });
    }
}

/// Returns the start of the suffix with the best score on one side of the ranges times `bounds`,
/// among those with enough votes. A source's vote is its score, limited to that of one outcome.
fn find_outside_suffix(outcomes: &[Outcome], bounds: [f64; 2]) -> Option<usize> {
    let to_vote = |score: i64| score.clamp(INSIDE_SCORE, OUTSIDE_SCORE);
    let find_on_side = |side: usize| {
        let (mut score, mut votes, mut best) = (0, 0, None);
        let mut score_by_source = HashMap::default();
        for (index, outcome) in outcomes.iter().enumerate().rev() {
            let is_outside = outcome.compare_to_range(bounds)[side];
            let increment = if is_outside {
                OUTSIDE_SCORE
            } else {
                INSIDE_SCORE
            };
            let source_score = score_by_source.entry(outcome.source).or_insert(0);
            votes += to_vote(*source_score + increment) - to_vote(*source_score);
            *source_score += increment;
            score += increment;
            if votes >= MIN_SOURCE_COUNT as i64 * OUTSIDE_SCORE {
                best = best.max(Some((score, Reverse(index))));
            }
        }
        best.map(|(_, Reverse(index))| index)
    };
    find_on_side(0).max(find_on_side(1))
}

/// Returns the median over the sources of each one's median ratio, or `None` without outcomes.
pub fn estimate_factor<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Option<f64> {
    let mut ratios_by_source = HashMap::<_, Vec<_>>::default();
    outcomes.for_each(|it| {
        ratios_by_source
            .entry(it.source)
            .or_default()
            .push(it.get_ratio())
    });
    (!ratios_by_source.is_empty()).then(|| {
        compute_median(
            ratios_by_source
                .into_values()
                .map(|ratios| compute_median(ratios.into_iter())),
        )
    })
}

/// Returns the multipliers with which the ranges contain almost all `outcomes`, and the interval of
/// the factors that they allow. Both include `factor`.
/// `outcomes` must not be empty.
pub fn estimate_bounds(outcomes: &[Outcome], factor: f64) -> FactorBounds {
    let find_tail = |get_value: fn(&Outcome) -> f64| {
        let mut values = Vec::from_iter(outcomes.iter().map(get_value));
        let rank = (TAIL_FRACTION * values.len() as f64) as usize;
        *values.select_nth_unstable_by(rank, f64::total_cmp).1
    };
    let max_allowed = find_tail(|it| it.actual / it.low);
    let min_allowed = -find_tail(|it| -it.actual / it.high);
    let range = [max_allowed.min(factor), min_allowed.max(factor)];
    FactorBounds {
        range,
        estimate: [range[0].min(min_allowed), range[1].max(max_allowed)],
    }
}

pub fn count_sources<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> usize {
    HashSet::from_iter(outcomes.map(|it| it.source)).len()
}
