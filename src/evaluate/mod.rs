//! Judging detectors: splits, thresholds, curves and their uncertainty.
//!
//! It knows no files, and asks for one person's data at a time. Invariant: no keystroke lies both in a
//! test window and in one used for fitting, scaling or a threshold. [`Fold`] cannot be built otherwise.

mod curves;
mod fold;
mod load;
mod notes;
mod person;
mod result;
mod scoring;
mod settings;
mod split;
mod summary;
mod uncertainty;

pub use curves::{Curve, Decisions, Ranking};
pub use fold::{Fold, Pick};
pub use load::{Comparison, Study, compare_load};
pub use person::{Person, Sample};
pub use result::{Curves, DetectorResult, Difference, LeftOut, LoadResult, PersonResult};
pub use scoring::Scored;
pub use settings::LoadSettings;
pub use split::Split;
pub use uncertainty::{Estimate, holm};
