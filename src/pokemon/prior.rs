//! The prior distribution of levels and IVs.
//!
//! Its form follows how the game distributes Pokémon. The box from which its default weights were
//! estimated showed no excess at level 25.

use std::array;

use serde::{Deserialize, Serialize};

use super::cp_index::CpIndex;
use super::formula::{IV_VALUES, Ivs, Level, MAX_IV};

/// Weights are integers up to this value, so their sums do not depend on the order of addition.
const MAX_WEIGHT: f64 = (1 << 20) as f64;

/// A positive weight for every level and set of IVs, which are independent of each other. It
/// deserializes from the `[prior]` settings. It indexes its estimates, so use an instance with one
/// [`Game`](super::Game) only; a clone starts with an empty index.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "PriorSettings")]
pub struct Prior {
    weights: PriorWeights,
    /// The product of the weights of the lowest IV and of the sum, indexed by [`Ivs::to_index`].
    by_ivs: Box<[u32; Ivs::COUNT]>,
    pub(super) cp_index: CpIndex,
}

/// The serializable form of a [`Prior`]. Each weight is from 1 to 2^20.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriorWeights {
    /// For the levels 1 to 51, in steps of 0.5.
    levels: Vec<u32>,
    /// For the lowest IV, 0 to 15.
    min_ivs: Vec<u32>,
    /// For the sum of the IVs, 0 to 45. A set of IVs has the product of its two weights.
    iv_sums: Vec<u32>,
}

impl Prior {
    fn new(weights: PriorWeights) -> Self {
        let by_ivs = array::from_fn(Ivs::from_index).map(|ivs| {
            f64::from(weights.min_ivs[usize::from(ivs.get_min())])
                * f64::from(weights.iv_sums[usize::from(ivs.get_sum())])
        });
        Self {
            weights,
            by_ivs: Box::new(quantize_weights(by_ivs)),
            cp_index: CpIndex::default(),
        }
    }

    pub fn to_weights(&self) -> PriorWeights {
        self.weights.clone()
    }

    /// In the order of [`Level::list_all`].
    pub fn compute_level_probabilities(&self) -> [f64; Level::COUNT] {
        normalize_weights(array::from_fn(|index| self.weights.levels[index].into()))
    }

    /// Indexed by the sum.
    pub fn compute_iv_sum_probabilities(&self) -> [f64; Ivs::SUM_COUNT] {
        let mut weights = [0.0; Ivs::SUM_COUNT];
        for ivs in Ivs::iter_all() {
            weights[usize::from(ivs.get_sum())] += self.get_iv_weight(ivs) as f64;
        }
        normalize_weights(weights)
    }

    /// Returns this prior with other `level_weights`, and each IV sum's weight times its factor.
    pub(super) fn reweight(
        &self,
        level_weights: [f64; Level::COUNT],
        sum_factors: [f64; Ivs::SUM_COUNT],
    ) -> Self {
        let sum_weights =
            array::from_fn(|sum| f64::from(self.weights.iv_sums[sum]) * sum_factors[sum]);
        Self::new(PriorWeights {
            levels: quantize_weights(level_weights).into(),
            min_ivs: self.weights.min_ivs.clone(),
            iv_sums: quantize_weights::<{ Ivs::SUM_COUNT }>(sum_weights).into(),
        })
    }

    pub(super) fn get_level_weight(&self, level: Level) -> u64 {
        self.weights.levels[level.to_index()].into()
    }

    pub(super) fn get_iv_weight(&self, ivs: Ivs) -> u64 {
        self.by_ivs[ivs.to_index()].into()
    }
}

impl TryFrom<PriorWeights> for Prior {
    type Error = &'static str;

    fn try_from(weights: PriorWeights) -> Result<Self, Self::Error> {
        let lists = [&weights.levels, &weights.min_ivs, &weights.iv_sums];
        if !(lists.into_iter().flatten())
            .all(|&weight| (1.0..=MAX_WEIGHT).contains(&f64::from(weight)))
        {
            Err("each weight of a prior must be from 1 to 1048576")
        } else if lists.map(Vec::len) != [Level::COUNT, IV_VALUES, Ivs::SUM_COUNT] {
            Err("a prior must have 101 `levels`, 16 `min_ivs` and 46 `iv_sums`")
        } else {
            Ok(Self::new(weights))
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PriorSettings {
    highest_wild_level: f64,
    other_level_weight: f64,
    reward_levels: Vec<f64>,
    reward_level_weight: f64,
    iv_floors: Vec<IvFloor>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IvFloor {
    floor: u8,
    share: f64,
}

impl PriorSettings {
    fn validate_ranges(&self) -> Result<(), &'static str> {
        let is_level = |number: &f64| Level::new(*number).is_some();
        let is_weight = |weight: f64| weight > 0.0 && weight <= 1000.0;
        let floors = &self.iv_floors;
        if !is_level(&self.highest_wild_level) {
            Err("`highest_wild_level` must be a level from 1 to 51")
        } else if !self.reward_levels.iter().all(is_level) {
            Err("each of `reward_levels` must be a level from 1 to 51")
        } else if !is_weight(self.other_level_weight) {
            Err("`other_level_weight` must be above 0 and at most 1000")
        } else if !is_weight(self.reward_level_weight) {
            Err("`reward_level_weight` must be above 0 and at most 1000")
        } else if !floors
            .iter()
            .all(|iv| iv.floor <= MAX_IV && is_weight(iv.share))
        {
            Err(
                "each of `iv_floors` needs a `floor` of 0 to 15, and a `share` above 0 and at most 1000",
            )
        } else if !floors.iter().any(|iv| iv.floor == 0) {
            Err("`iv_floors` needs a `floor` of 0, or low IVs could never occur")
        } else {
            Ok(())
        }
    }

    fn compute_level_weight(&self, level: Level) -> f64 {
        if self.reward_levels.contains(&level.to_f64()) {
            self.reward_level_weight
        } else if level.is_integer() && level.to_f64() <= self.highest_wild_level {
            1.0
        } else {
            self.other_level_weight
        }
    }

    /// Each floor's share is distributed uniformly over the sets of IVs at or above it.
    fn compute_iv_weight(&self, min_iv: usize) -> f64 {
        let floors = self
            .iv_floors
            .iter()
            .filter(|iv| usize::from(iv.floor) <= min_iv);
        floors
            .map(|iv| iv.share / f64::from(MAX_IV + 1 - iv.floor).powi(3))
            .sum()
    }
}

impl TryFrom<PriorSettings> for Prior {
    type Error = &'static str;

    fn try_from(settings: PriorSettings) -> Result<Self, Self::Error> {
        settings.validate_ranges()?;
        let levels = Level::list_all().map(|level| settings.compute_level_weight(level));
        let min_ivs: [_; IV_VALUES] = array::from_fn(|iv| settings.compute_iv_weight(iv));
        Ok(Self::new(PriorWeights {
            levels: quantize_weights(levels).into(),
            min_ivs: quantize_weights(min_ivs).into(),
            iv_sums: vec![1; Ivs::SUM_COUNT],
        }))
    }
}

fn normalize_weights<const N: usize>(weights: [f64; N]) -> [f64; N] {
    let total: f64 = weights.iter().sum();
    weights.map(|weight| weight / total)
}

fn quantize_weights<const N: usize>(weights: [f64; N]) -> [u32; N] {
    let max_weight = weights.into_iter().fold(0.0, f64::max);
    weights.map(|weight| ((weight / max_weight * MAX_WEIGHT).round() as u32).max(1))
}
