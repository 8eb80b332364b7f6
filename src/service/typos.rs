//! Screens the two CPs of each row. A typo agrees with neither the formula nor the rows around it.
//!
//! A row agrees with the formula if it is within 10% of the range, in either version. A group
//! without a formula uses a factor of 3 around its median `cp_new / cp`, and is screened only if
//! most rows share that ratio.
//!
//! A row agrees with its neighbours if two of the eight rows on each side, other than its own
//! reporter's, deviate from the formula as it does, within 5%. Beyond a factor of 2, none of them
//! may agree with the formula. In a group of one or two rows, the other rows suffice.

use crate::pokemon::{Evolution, Game, GameVersion, MIN_CP, SpeciesId};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::regression::{compute_median, sample_indices};
use crate::service::input::{GroupKey, KnownField, LabelledDataset};

/// A row within this factor of the formula, or of a fitted curve, agrees with it.
pub(super) const MODEL_TOLERANCE: f64 = 1.1;
/// The same for two rows.
const ROW_TOLERANCE: f64 = 1.05;
/// The number of rows on each side of a row, in its group, that it is compared with.
const NEIGHBOUR_RADIUS: usize = 8;
/// The number of neighbours that confirm a row, if its group has as many.
const MIN_CONFIRMING_ROWS: usize = 2;
/// Beside rows that agree with the formula, a larger deviation is a repeated typo, not a rebalance.
const MAX_REBALANCE_FACTOR: f64 = 2.0;
/// The tolerance of the median ratio, which is the reference of a group without a formula.
const MEDIAN_TOLERANCE: f64 = 3.0;
const MAX_SAMPLE_ROWS_PER_GROUP: usize = 48;

/// `[cp, cp_new]`.
type CpPair = [f64; 2];

pub(super) enum Finding {
    Typo,
    /// The CPs are those of the evolution into this species, which the row does not name.
    LaterStage(SpeciesId),
}

/// Fails if four in five rows agree with the formula in reverse, and most of them only so.
pub(super) fn check_column_order(screens: &[GroupScreen<'_>]) -> Result<(), Problem> {
    let (mut row_count, mut direct_count, mut swapped_count) = (0, 0, 0);
    for screen in screens.iter().filter(|screen| !screen.branches.is_empty()) {
        for index in sample_indices(screen.pairs.len(), MAX_SAMPLE_ROWS_PER_GROUP) {
            let [cp, cp_new] = screen.pairs[index];
            row_count += 1;
            direct_count += usize::from(screen.is_near_reference([cp, cp_new], MODEL_TOLERANCE));
            swapped_count += usize::from(screen.is_near_reference([cp_new, cp], MODEL_TOLERANCE));
        }
    }
    let looks_swapped = 5 * swapped_count >= 4 * row_count
        && swapped_count > (direct_count + MIN_CONFIRMING_ROWS).max(5 * direct_count / 4);
    (!looks_swapped).ok_or_else(|| {
        let message = message!(swapped_columns: "`cp` and `cp_new` look swapped: the rows agree with the game's \
            formula only in reverse. `cp` is the CP before evolution. Exchange the headers, map \
            them with `columns`, or set `outliers` to `keep`.");
        Problem::new(Code::InvalidRows, message).with_field("cp_new")
    })
}

/// Returns whether two intervals overlap when one is widened by the factor `tolerance`.
fn intervals_overlap(a: [f64; 2], b: [f64; 2], tolerance: f64) -> bool {
    a[0] <= b[1] * tolerance && b[0] <= a[1] * tolerance
}

/// One evolution in one version of the formula.
struct BranchFormula<'g> {
    game: &'g Game,
    version: GameVersion,
    evolution: &'g Evolution,
    /// The minimum and maximum of `cp_new / cp` at a typical CP.
    typical_ratios: [f64; 2],
}

impl<'g> BranchFormula<'g> {
    fn new(game: &'g Game, version: GameVersion, evolution: &'g Evolution) -> Option<Self> {
        let typical_cp = game.compute_max_cp(version, evolution.from)? / 2;
        let typical_ratios = (typical_cp..2 * typical_cp).find_map(|cp| {
            let range = game.estimate_from_cp(version, evolution.from, evolution.to, cp)?;
            Some([range.low, range.high].map(|cp_new| f64::from(cp_new) / f64::from(cp)))
        })?;
        Some(Self {
            game,
            version,
            evolution,
            typical_ratios,
        })
    }

    /// Returns the interval of the factors by which the formula's range would contain `cp_new`.
    fn compute_factors(&self, [cp, cp_new]: CpPair) -> [f64; 2] {
        let &Evolution { from, to, .. } = self.evolution;
        let range = self
            .game
            .estimate_from_cp(self.version, from, to, cp as u32);
        let [low, high] = match range.filter(|_| cp >= f64::from(MIN_CP)) {
            Some(range) => [range.low.into(), range.high.into()],
            None => self.typical_ratios.map(|ratio| ratio * cp),
        };
        [cp_new / high, cp_new / low]
    }

    fn is_near(&self, pair: CpPair, tolerance: f64) -> bool {
        intervals_overlap(self.compute_factors(pair), [1.0; 2], tolerance)
    }
}

/// The rows of one group, with what the formula expects of them.
pub(super) struct GroupScreen<'g> {
    dataset: &'g LabelledDataset<'g>,
    /// In chronological order.
    rows: &'g [usize],
    /// One for each row.
    pairs: Vec<CpPair>,

    /// The named evolution, or else each first-stage one; the current version is first.
    branches: Vec<BranchFormula<'g>>,
    later_stages: Vec<BranchFormula<'g>>,
    /// The ratios `cp_new / cp` that need no confirmation. Empty if nothing is known of the group.
    reference_ratios: Vec<[f64; 2]>,
}

impl<'g> GroupScreen<'g> {
    /// `species_key` is `None` unless the groups are by species.
    pub fn new(
        game: &'g Game,
        dataset: &'g LabelledDataset<'g>,
        species_key: Option<&GroupKey>,
        rows: &'g [usize],
    ) -> Self {
        let [cps, new_cps] = dataset.get_cps();
        let pairs = Vec::from_iter(rows.iter().map(|&row| [cps[row], new_cps[row]]));
        let (mut branches, mut later_stages) = (Vec::new(), Vec::new());
        if let Some(key) = species_key
            && let Some(species) = key.find_species(game)
        {
            for version in GameVersion::ALL {
                let build_formula = |evolution| BranchFormula::new(game, version, evolution);
                let evolutions = key.list_branches(game, version, species);
                branches.extend(evolutions.iter().filter_map(build_formula));
                let descendants = species.list_descendants(version).iter();
                later_stages.extend(
                    descendants
                        .filter(|it| it.stage > 1)
                        .filter_map(build_formula),
                );
            }
        }
        let reference_ratios = match branches.is_empty() {
            true => Vec::from_iter(find_common_ratios(&pairs)),
            false => branches.iter().map(|it| it.typical_ratios).collect(),
        };
        Self {
            dataset,
            rows,
            pairs,
            branches,
            later_stages,
            reference_ratios,
        }
    }

    fn is_near_reference(&self, [cp, cp_new]: CpPair, tolerance: f64) -> bool {
        (self.reference_ratios.iter())
            .any(|&ratios| intervals_overlap([cp_new / cp; 2], ratios, tolerance))
    }

    /// Rounding puts low CPs far from the typical ratios.
    fn is_near_formula(&self, pair: CpPair, tolerance: f64) -> bool {
        self.is_near_reference(pair, tolerance)
            || self
                .branches
                .iter()
                .any(|branch| branch.is_near(pair, tolerance))
    }

    /// Returns `None` for a row to keep as it is. `index` is an index into `rows`.
    pub fn classify_row(&self, index: usize) -> Option<Finding> {
        let pair = self.pairs[index];
        if self.reference_ratios.is_empty() || self.is_near_formula(pair, MODEL_TOLERANCE) {
            return None;
        }
        let compute_factors = |pair: CpPair| match self.branches.first() {
            Some(branch) => branch.compute_factors(pair),
            None => [pair[1] / pair[0]; 2],
        };
        // A reporter does not confirm its own rows.
        let get_reporter = |index: usize| self.dataset.get_reporter(self.rows[index]);
        let reporter = get_reporter(index);
        let is_independent = |&other: &usize| reporter.is_none() || get_reporter(other) != reporter;
        let before = (0..index)
            .rev()
            .filter(is_independent)
            .take(NEIGHBOUR_RADIUS);
        let after = (index + 1..self.pairs.len())
            .filter(is_independent)
            .take(NEIGHBOUR_RADIUS);
        let mut neighbours = before.chain(after).map(|other| self.pairs[other]);
        let factors = compute_factors(pair);
        let confirming = (neighbours.clone())
            .filter(|&other| intervals_overlap(compute_factors(other), factors, ROW_TOLERANCE));
        // The range of a later stage can contain some rows of a rebalance, but rarely all.
        let later_stage = self.later_stages.iter().find(|stage| {
            stage.is_near(pair, 1.0) && confirming.clone().all(|other| stage.is_near(other, 1.01))
        });
        if let Some(stage) = later_stage {
            let targets = self.dataset.get_texts(KnownField::EvolvesTo);
            return Some(match targets.and_then(|it| it.get(self.rows[index])) {
                Some(_) => Finding::Typo,
                None => Finding::LaterStage(stage.evolution.to),
            });
        }
        let confirming_count = confirming.take(MIN_CONFIRMING_ROWS).count();
        let is_confirmed = match self.is_near_formula(pair, MAX_REBALANCE_FACTOR) {
            true => confirming_count >= MIN_CONFIRMING_ROWS.min(neighbours.count()),
            false => {
                confirming_count >= MIN_CONFIRMING_ROWS
                    && !neighbours.any(|other| self.is_near_formula(other, MODEL_TOLERANCE))
            }
        };
        (!is_confirmed).then_some(Finding::Typo)
    }
}

/// Returns the accepted ratios around the median, if most of three or more `pairs` share it.
/// Otherwise they may mix species, and a Magikarp cannot be told from an extra zero.
fn find_common_ratios(pairs: &[CpPair]) -> Option<[f64; 2]> {
    let ratios = || pairs.iter().map(|[cp, cp_new]| cp_new / cp);
    let median = compute_median(ratios());
    let is_near_median = |&ratio: &f64| intervals_overlap([ratio; 2], [median; 2], ROW_TOLERANCE);
    (pairs.len() > MIN_CONFIRMING_ROWS && 2 * ratios().filter(is_near_median).count() > pairs.len())
        .then_some([median / MEDIAN_TOLERANCE, median * MEDIAN_TOLERANCE])
}
