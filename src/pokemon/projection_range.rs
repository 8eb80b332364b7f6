//! The weighted median and the extremes of a value, in linear time.

use serde::Serialize;
use utoipa::ToSchema;

const BUCKET_BITS: u32 = 5;

/// A value over all levels and IVs that match the request. All three are equal if those are known.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[schema(as = IntegerRange)]
pub struct ValueRange<T = u32> {
    /// The prior-weighted median.
    #[schema(value_type = u32)]
    pub estimate: T,
    /// The minimum.
    #[schema(value_type = u32)]
    pub low: T,
    /// The maximum.
    #[schema(value_type = u32)]
    pub high: T,
}

impl<T> ValueRange<T> {
    /// `convert` must be monotonic. `low` and `high` are not reordered.
    pub fn map<U>(self, convert: impl Fn(T) -> U) -> ValueRange<U> {
        ValueRange {
            estimate: convert(self.estimate),
            low: convert(self.low),
            high: convert(self.high),
        }
    }
}

/// Values with positive weights. The buffer is reused between ranges.
#[derive(Default)]
pub(super) struct WeightedValues(Vec<(u32, u64)>);

impl WeightedValues {
    pub fn push(&mut self, value: u32, weight: u64) {
        self.0.push((value, weight));
    }

    pub fn compute_range(
        &mut self,
        values: impl IntoIterator<Item = (u32, u64)>,
    ) -> Option<ValueRange> {
        // `extend` would call `next`, which is much slower for a `flat_map`.
        values.into_iter().for_each(|value| self.0.push(value));
        self.drain_range()
    }

    /// Removes all values and returns their range, or `None` if there are none. The estimate is the
    /// lowest value at which the cumulative weight reaches half of the total.
    pub fn drain_range(&mut self) -> Option<ValueRange> {
        let (low, high) = find_extremes(&self.0)?;
        let estimate = select_median(&mut self.0, low, high);
        self.0.clear();
        Some(ValueRange {
            estimate,
            low,
            high,
        })
    }
}

fn find_extremes(values: &[(u32, u64)]) -> Option<(u32, u32)> {
    let pairs = values.iter().map(|&(value, _)| (value, value));
    pairs.reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// A radix selection: narrows `low..=high` to the histogram bucket that holds the median.
fn select_median(mut values: &mut [(u32, u64)], mut low: u32, mut high: u32) -> u32 {
    let mut remaining_weight = None;
    while low < high {
        let shift = (high - low).bit_width().saturating_sub(BUCKET_BITS);
        let get_bucket = |value: u32| ((value - low) >> shift) as usize % (1 << BUCKET_BITS);
        let mut histogram = [0; 1 << BUCKET_BITS];
        for &(value, weight) in &*values {
            histogram[get_bucket(value)] += weight;
        }
        let remaining =
            remaining_weight.get_or_insert_with(|| histogram.iter().sum::<u64>().div_ceil(2));
        let mut bucket = 0;
        while histogram[bucket] < *remaining {
            *remaining -= histogram[bucket];
            bucket += 1;
        }
        if shift == 0 {
            return low + bucket as u32;
        }
        let mut count = 0;
        for index in 0..values.len() {
            let entry = values[index];
            values[count] = entry;
            count += usize::from(get_bucket(entry.0) == bucket);
        }
        values = &mut values[..count];
        (low, high) = find_extremes(values).unwrap_or_default();
    }
    low
}
