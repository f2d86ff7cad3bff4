//! Telling a person's timing from a script's.
//!
//! It does not know how it is judged. Invariant: a script that it learns from has the clock and the missing
//! columns of a person's window, so that neither is ever evidence.

mod burst;
mod detector;
mod fitted;
mod kind;
mod lessons;
mod ranges;
mod reader;
mod scanner;
mod view;

pub use burst::BURST_KEYS;
pub use detector::{Schooling, ScriptDetector};
pub use kind::ScriptKind;
pub use lessons::{Typist, Window};
pub use ranges::HumanRanges;
pub use scanner::{Alarm, Alert, Scanner};
pub use view::View;

/// Keys in a window, unless the user says otherwise.
pub const WINDOW_KEYS: usize = 100;
/// Half the 1% that should hold on people whom a detector has never seen.
pub const FALSE_ALARM_RATE: f64 = 0.005;
