//! Plots: a session's timeline, and the charts that reports also print.

mod axes;
pub mod behaviour;
mod chart;
mod row;
mod score_trace;
mod series;
mod session;
mod steering;
mod strip;
mod timeline;
mod window_detail;

pub use chart::{chart_card, chart_plot, ink_sample};
pub use score_trace::ScoreTrace;
pub use session::{SessionOptions, SessionTimeline};
pub use strip::{Segment, Strip};
pub use timeline::{FeatureChoice, Timeline, TimelineOptions};
