//! Reductions that the compiler can vectorise.
//!
//! Each reduction uses a fixed number of lanes, so its result does not depend on the vector width.

pub(super) const LANES: usize = 16;

/// Runs `kernel` compiled for the widest vectors of this processor. Only inlined code is affected,
/// so `kernel` and its callees need `#[inline(always)]`.
#[inline(always)]
pub(super) fn dispatch_simd<R>(kernel: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(kernel)
}

/// Applies `map` to each pair of values and combines the results with `reduce`.
#[inline(always)]
pub(super) fn fold_pairs<T: Copy>(
    (left, right): (&[T], &[T]),
    identity: T,
    map: impl Fn(T, T) -> T,
    reduce: impl Fn(T, T) -> T,
) -> T {
    let ((left, left_rest), (right, right_rest)) =
        (left.as_chunks::<LANES>(), right.as_chunks::<LANES>());
    let mut result = identity;
    if !left.is_empty() {
        let mut lanes = [identity; LANES];
        for (left, right) in left.iter().zip(right) {
            for lane in 0..LANES {
                lanes[lane] = reduce(lanes[lane], map(left[lane], right[lane]));
            }
        }
        // Without `black_box`, the compiler shuffles the lanes inside the loop.
        result = reduce_lanes(std::hint::black_box(lanes), &reduce);
    }
    left_rest
        .iter()
        .zip(right_rest)
        .fold(result, |result, (&left, &right)| {
            reduce(result, map(left, right))
        })
}

#[inline(always)]
fn reduce_lanes<T: Copy>(mut lanes: [T; LANES], reduce: impl Fn(T, T) -> T) -> T {
    for half in [LANES / 2, LANES / 4, LANES / 8, LANES / 16] {
        for lane in 0..half {
            lanes[lane] = reduce(lanes[lane], lanes[lane + half]);
        }
    }
    lanes[0]
}

#[inline(always)]
pub(super) fn sum_pairs<T: ndarray::LinalgScalar>(
    left: &[T],
    right: &[T],
    map: impl Fn(T, T) -> T,
) -> T {
    fold_pairs((left, right), T::zero(), map, |a, b| a + b)
}
