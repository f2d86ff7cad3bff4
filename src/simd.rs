//! Vector instructions chosen at run time, so that one binary serves every processor.

/// Runs `work` compiled for the widest vectors at hand. That reaches only code inlined into it, so the
/// closure and what it calls must be `#[inline(always)]`. No fused multiply-add is used, which keeps
/// results the same on every path.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
