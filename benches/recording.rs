//! Measures recording with real key events on a private X server: timing error, lost presses, kills,
//! idle cost, and frame time late in a long recording.
//!
//!     make bench-recording [ARGS="first-frame error-terminal error-window error-without-hook error-under-load presses kills idle frames"]

#[cfg(target_os = "linux")]
#[path = "../tests/all/support/display.rs"]
mod display;
#[cfg(target_os = "linux")]
#[path = "recording/measures.rs"]
mod measures;

fn main() {
    #[cfg(target_os = "linux")]
    measures::run();
    #[cfg(not(target_os = "linux"))]
    eprintln!("This benchmark needs Linux and Xvfb.");
}
