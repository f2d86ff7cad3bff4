//! Plots: a session's timeline, and a comparison's curves.

mod axes;
mod curves;
mod series;
mod session;
mod strip;
mod timeline;

pub use curves::{CurveKind, curve_plot, line_sample};
pub use session::SessionTimeline;
pub use strip::{Segment, Strip};
pub use timeline::{Timeline, TimelineOptions};
