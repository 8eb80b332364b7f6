//! Finds the IVs within a range of strength without scanning all 4,096.
//!
//! The sets of IVs are sorted by strength on a species' first request, so each level within reach
//! of a CP is one slice. The indexes of all species take 6 MB.

use std::ops::Range;

use super::formula::{BaseStats, Ivs, StrengthTable};

const BUCKET_COUNT: usize = 1024;

/// One species' IVs, sorted into equal-width buckets of strength. Its size is 10 kB.
#[derive(Debug)]
pub(super) struct IvIndex {
    pub strengths: StrengthTable,
    pub min_strength: f64,
    pub max_strength: f64,
    buckets_per_strength: f64,
    /// The offset of each bucket in `ivs`, followed by the length.
    starts: Box<[u16; BUCKET_COUNT + 1]>,
    ivs: Box<[Ivs; Ivs::COUNT]>,
}

impl IvIndex {
    pub fn new(stats: BaseStats) -> Self {
        let strengths = StrengthTable::new(stats);
        let (min_strength, max_strength) = (
            strengths.get_strength(Ivs::MIN),
            strengths.get_strength(Ivs::MAX),
        );
        let mut index = Self {
            strengths: strengths.clone(),
            min_strength,
            max_strength,
            buckets_per_strength: BUCKET_COUNT as f64 / (max_strength - min_strength),
            starts: Box::new([0; _]),
            ivs: Box::new([Ivs::MIN; _]),
        };

        // Counting sort: compute each bucket's end offset, then fill it in reverse.
        for ivs in Ivs::iter_all() {
            index.starts[index.get_bucket(strengths.get_strength(ivs))] += 1;
        }
        for bucket in 0..BUCKET_COUNT {
            index.starts[bucket + 1] += index.starts[bucket];
        }
        for ivs in Ivs::iter_all() {
            let start = &mut index.starts[index.get_bucket(strengths.get_strength(ivs))];
            *start -= 1;
            index.ivs[usize::from(*start)] = ivs;
        }
        index
    }

    /// Returns the buckets that overlap `strengths`: a superset of the IVs in that range.
    pub fn select_buckets(&self, strengths: Range<f64>) -> &[Ivs] {
        let start = self.starts[self.get_bucket(strengths.start)];
        let end = self.starts[self.get_bucket(strengths.end) + 1];
        &self.ivs[usize::from(start)..usize::from(end)]
    }

    fn get_bucket(&self, strength: f64) -> usize {
        let bucket = ((strength - self.min_strength) * self.buckets_per_strength) as u32;
        (bucket as usize).min(BUCKET_COUNT - 1)
    }
}
