//! Vector instructions chosen at run time, so that one binary serves every processor.

/// Runs `work` compiled for the widest vectors at hand. That reaches only code inlined into it, so the
/// closure and what it calls must be `#[inline(always)]`. No fused multiply-add is used, which keeps
/// results the same on every path.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// The same on any processor, as the order of its sums is fixed.
#[inline(always)]
pub(crate) fn dot(first: &[f32], second: &[f32]) -> f32 {
    const LANES: usize = 16;
    let ((first, first_rest), (second, second_rest)) = (first.as_chunks::<LANES>(), second.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (first, second) in first.iter().zip(second) {
        (0..LANES).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    sums.iter().sum::<f32>() + first_rest.iter().zip(second_rest).map(|(a, b)| a * b).sum::<f32>()
}
