//! Finds the rows whose two CPs agree neither with the formula nor with the other rows of their
//! group. The expectations come from a bounded sample of each group.

use rayon::prelude::*;
use smallvec::SmallVec;

use super::formula_row::iter_branches;
use super::groups::RowGroups;
use super::outlier::{Outlier, OutlierReason};
use crate::pokemon::{Game, GameVersion, MIN_CP, SpeciesId};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::regression::{MIN_TREND_POINTS, RobustTrend};
use crate::service::input::GroupKey;

const CHUNK_ROWS: usize = 16_384;
const MAX_SAMPLE_ROWS_PER_GROUP: usize = 48;
/// Minimum fraction of a group's rows that confirms the formula, or a rebalance.
pub(super) const MIN_SUPPORT_FRACTION: f64 = 0.2;
/// A ratio `cp_new / cp` within this factor of the formula's agrees with it.
const FORMULA_TOLERANCE: f64 = 1.1;
/// A ratio that is this factor from the formula's is no plausible rebalance.
const MAX_REBALANCE_FACTOR: f64 = 2.0;
/// The relative distance from a trend that is accepted where the formula is confirmed, where it is
/// not, and where the rows may be of several species.
const TREND_TOLERANCES: [f64; 3] = [0.15, 0.5, 3.0];
/// Rows without a species whose median relative error is above this mix several species, and a
/// Magikarp among them cannot be told from an extra zero.
const MAX_SINGLE_SPECIES_ERROR: f64 = 0.05;
/// Minimum fraction of rows that must agree with the formula when the two CPs are exchanged.
const MIN_SWAPPED_FRACTION: f64 = 0.8;

/// `[cp, cp_new]`.
type CpPair = [f64; 2];

/// Returns the outliers in ascending order of row. Fails if the two columns are swapped throughout.
pub(super) fn find_typos(
    game: &Game,
    groups: &RowGroups,
    [cps, new_cps]: [&[f64]; 2],
) -> Result<Vec<Outlier>, Problem> {
    let samples = groups.sample_rows(MAX_SAMPLE_ROWS_PER_GROUP);
    let build_detector = |(key, rows): (&GroupKey, &Vec<usize>)| {
        TypoDetector::new(
            game,
            groups.is_by_species().then_some(key),
            rows.iter().map(|&row| [cps[row], new_cps[row]]).collect(),
        )
    };
    let detectors: Vec<_> = groups
        .keys
        .par_iter()
        .zip(&samples)
        .map(build_detector)
        .collect();
    check_column_order(&detectors)?;
    let classify_row = |(row, &group): (usize, &u32)| {
        let reason = detectors
            .get(group as usize)?
            .classify_pair([cps[row], new_cps[row]])?;
        Some(Outlier { row, reason })
    };
    let classify_chunk = |(chunk, group_by_row): (usize, &[u32])| {
        Vec::from_iter(
            (chunk * CHUNK_ROWS..)
                .zip(group_by_row)
                .filter_map(classify_row),
        )
    };
    Ok(groups
        .group_by_row
        .par_chunks(CHUNK_ROWS)
        .enumerate()
        .flat_map_iter(classify_chunk)
        .collect())
}

fn check_column_order(detectors: &[TypoDetector<'_>]) -> Result<(), Problem> {
    let (mut row_count, mut swapped_count, mut swapped_only_count, mut direct_only_count) =
        (0, 0, 0, 0);
    for detector in detectors {
        let Some(formula) = &detector.formula else {
            continue;
        };
        for &[cp, cp_new] in &detector.sample {
            let [is_direct, is_swapped] =
                [[cp, cp_new], [cp_new, cp]].map(|pair| formula.is_near(pair, FORMULA_TOLERANCE));
            row_count += 1_u32;
            swapped_count += u32::from(is_swapped);
            swapped_only_count += usize::from(is_swapped && !is_direct);
            direct_only_count += usize::from(is_direct && !is_swapped);
        }
    }
    let looks_swapped = f64::from(swapped_count) >= MIN_SWAPPED_FRACTION * f64::from(row_count)
        && swapped_only_count >= MIN_TREND_POINTS.max(2 * direct_only_count);
    (!looks_swapped).ok_or_else(|| {
        let message = message!(swapped_columns: "`cp` and `cp_new` look swapped: the rows agree with the game's \
            formula only in reverse. `cp` is the CP before evolution. Exchange the headers, map \
            them with `columns`, or set `outliers` to `keep`.");
        Problem::new(Code::InvalidRows, message).with_field("cp_new")
    })
}

/// What either version of the formula gives for one species and branch.
struct FormulaRatios<'g> {
    game: &'g Game,
    species: SpeciesId,
    target: Option<SpeciesId>,
    /// The minimum and maximum of `cp_new / cp` at a typical CP, for each version and branch.
    ranges: SmallVec<[f64; 2], 2>,
}

impl<'g> FormulaRatios<'g> {
    /// Returns `None` if neither version has this evolution.
    fn new(game: &'g Game, key: &GroupKey) -> Option<Self> {
        let species = key.find_species(game)?.index;
        let target = key
            .branch
            .as_deref()
            .map(|id| game.resolve_species(id, None, None));
        let target = target.transpose().ok()?;
        let mut ranges = SmallVec::new();
        for version in GameVersion::ALL {
            let typical_cp = game.compute_max_cp(version, species).unwrap_or_default() / 2;
            ranges.extend(
                iter_branches(game, version, species, target).filter_map(|to| {
                    (typical_cp..2 * typical_cp).find_map(|cp| {
                        let range = game.estimate_from_cp(version, species, to, cp)?;
                        Some(
                            [range.low, range.high].map(|cp_new| f64::from(cp_new) / f64::from(cp)),
                        )
                    })
                }),
            );
        }
        (!ranges.is_empty()).then_some(Self {
            game,
            species,
            target,
            ranges,
        })
    }

    fn is_near(&self, [cp, cp_new]: CpPair, factor: f64) -> bool {
        cp > 0.0
            && (self.ranges.iter())
                .any(|[low, high]| low * cp <= cp_new * factor && cp_new <= high * cp * factor)
    }

    /// Returns whether some level and IVs give `pair`. Rounding puts low CPs far from the ratio.
    fn is_possible(&self, pair: CpPair) -> bool {
        GameVersion::ALL.into_iter().any(|version| {
            iter_branches(self.game, version, self.species, self.target)
                .any(|to| self.is_in_range(version, to, pair))
        })
    }

    /// Returns a descendant, at any stage, for which `pair` is possible.
    fn find_matching_descendant(&self, pair: CpPair) -> Option<SpeciesId> {
        GameVersion::ALL.into_iter().find_map(|version| {
            let mut descendants = self.game[self.species]
                .list_descendants(version)
                .iter()
                .map(|evolution| evolution.to);
            descendants.find(|&to| self.is_in_range(version, to, pair))
        })
    }

    fn is_in_range(&self, version: GameVersion, to: SpeciesId, [cp, cp_new]: CpPair) -> bool {
        let range = self
            .game
            .estimate_from_cp(version, self.species, to, cp as u32);
        range.is_some_and(|range| (range.low..=range.high).contains(&(cp_new as u32)))
    }
}

/// The expectations for one group.
struct TypoDetector<'g> {
    formula: Option<FormulaRatios<'g>>,
    /// Rows above the minimum CP, which stands for any lower value.
    sample: Vec<CpPair>,
    confirms_formula: bool,
    /// The trend of the sample, and that of its rows that contradict the formula if they are many.
    trends: SmallVec<RobustTrend, 2>,
    trend_tolerance: f64,
}

impl<'g> TypoDetector<'g> {
    /// `species_key` is `None` unless the groups are by species.
    fn new(game: &'g Game, species_key: Option<&GroupKey>, mut sample: Vec<CpPair>) -> Self {
        let has_species = species_key.is_some();
        let formula = species_key.and_then(|key| FormulaRatios::new(game, key));
        sample.retain(|&[cp, _]| cp > f64::from(MIN_CP));
        let is_near_formula = |pair: &CpPair| {
            formula
                .as_ref()
                .is_some_and(|formula| formula.is_near(*pair, FORMULA_TOLERANCE))
        };
        let (agreeing, contradicting): (Vec<CpPair>, Vec<_>) =
            sample.iter().copied().partition(is_near_formula);
        let is_supported = |rows: &[CpPair]| {
            !rows.is_empty() && rows.len() as f64 >= MIN_SUPPORT_FRACTION * sample.len() as f64
        };
        let confirms_formula = is_supported(&agreeing);
        let is_homogeneous =
            |trend: &RobustTrend| trend.get_median_relative_error() <= MAX_SINGLE_SPECIES_ERROR;
        let mut trends = SmallVec::from_iter(
            RobustTrend::fit(&sample).filter(|trend| has_species || is_homogeneous(trend)),
        );
        if confirms_formula && is_supported(&contradicting) {
            trends.extend(RobustTrend::fit(&contradicting));
        }
        let [confirmed, unconfirmed, pooled] = TREND_TOLERANCES;
        let trend_tolerance = match (confirms_formula, has_species) {
            (true, _) => confirmed,
            (false, true) => unconfirmed,
            (false, false) => pooled,
        };
        Self {
            formula,
            sample,
            confirms_formula,
            trends,
            trend_tolerance,
        }
    }

    /// Returns `None` for a row to keep.
    fn classify_pair(&self, pair: CpPair) -> Option<OutlierReason> {
        match &self.formula {
            Some(formula) if formula.is_near(pair, FORMULA_TOLERANCE) => None,
            _ => self.classify_unexpected_pair(pair),
        }
    }

    fn classify_unexpected_pair(&self, pair: CpPair) -> Option<OutlierReason> {
        let follows_trend = || {
            self.trends
                .iter()
                .any(|trend| trend.contains(pair, self.trend_tolerance))
        };
        let Some(formula) = &self.formula else {
            return (!self.trends.is_empty() && !follows_trend())
                .then_some(OutlierReason::ContradictsGroup);
        };
        let is_plausible = formula.is_near(pair, MAX_REBALANCE_FACTOR);
        if pair[0] == f64::from(MIN_CP) && self.trends.is_empty() {
            return (self.sample.is_empty() || !is_plausible).then_some(OutlierReason::MinimumCp);
        }
        let is_accepted = match self.trends.is_empty() {
            true => is_plausible,
            false => follows_trend(),
        };
        if (is_accepted && !self.confirms_formula) || formula.is_possible(pair) {
            return None;
        }
        match formula.find_matching_descendant(pair) {
            Some(evolves_to) if self.confirms_formula => {
                Some(OutlierReason::OtherEvolution(evolves_to))
            }
            _ => (!(is_accepted && is_plausible)).then_some(OutlierReason::ContradictsFormula),
        }
    }
}
