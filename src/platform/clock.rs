//! A monotonic clock that all processes share, which `Instant` is not. It runs on through sleep, so
//! that sleep shows as a gap, and setting the date does not move it.

use crate::timing::Micros;

pub fn now_us() -> Micros {
    now_ns() / 1000
}

/// The smallest step that the clock is seen to take.
pub fn clock_step_ns() -> i64 {
    let step = || {
        let start = now_ns();
        std::iter::repeat_with(|| now_ns() - start).find(|&passed| passed > 0).unwrap_or(0)
    };
    (0..5).map(|_| step()).min().unwrap_or(0)
}

#[cfg(unix)]
fn now_ns() -> i64 {
    use rustix::time::{ClockId, clock_gettime};
    // Linux stops CLOCK_MONOTONIC during suspend. macOS does not.
    #[cfg(target_os = "linux")]
    let time = clock_gettime(ClockId::Boottime);
    #[cfg(not(target_os = "linux"))]
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

#[cfg(windows)]
fn now_ns() -> i64 {
    use windows_sys::Win32::System::Performance::{QueryPerformanceCounter, QueryPerformanceFrequency};
    let (mut ticks, mut ticks_per_second) = (0, 1);
    // SAFETY: each call writes one i64 through a valid pointer, and neither fails on a supported Windows.
    unsafe {
        QueryPerformanceCounter(&raw mut ticks);
        QueryPerformanceFrequency(&raw mut ticks_per_second);
    }
    (i128::from(ticks) * 1_000_000_000 / i128::from(ticks_per_second)) as i64
}
