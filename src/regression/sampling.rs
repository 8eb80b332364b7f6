//! Deterministic sampling of rows.

/// Returns at most `max_count` ascending indices below `count`: all of them if possible, and else
/// one from each of equal strata. Its offset is hashed, so periodic data does not alias.
pub fn sample_indices(count: usize, max_count: usize) -> impl Iterator<Item = usize> + Clone {
    let sample_count = count.min(max_count);
    (0..sample_count).map(move |stratum| {
        let [start, end] = [stratum, stratum + 1].map(|bound| bound * count / sample_count);
        start + (hash_integer(stratum as u64) % (end - start) as u64) as usize
    })
}

/// Returns a hash that is the same in every release and on every platform.
pub fn hash_integer(value: u64) -> u64 {
    let mix = |state: u64| (state ^ state >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    mix(mix(value)) >> 32
}
