//! Judging detectors: splits, thresholds, curves and their uncertainty.
//!
//! It knows no files, and asks for one person's data at a time. Invariant: no keystroke lies both in a
//! test window and in one used for fitting, scaling or a threshold. [`Fold`] cannot be built otherwise.

mod bench;
mod checks;
mod curves;
mod cut;
mod fold;
mod identity;
mod injection;
mod load;
mod memo;
mod notes;
mod null;
mod person;
mod pointer;
mod race;
mod result;
mod roster;
mod scoring;
mod settings;
mod split;
mod summary;
mod trained;
mod uncertainty;

pub use bench::{Design, Study};
pub use checks::{Checks, Importance, WindowLength, check_load};
pub use curves::{Curve, Decisions, Ranking};
pub(crate) use cut::{Baseline, Cut};
pub use fold::{Fold, Pick};
pub use identity::{TRAINING_SHARE, compare_identity};
pub use injection::compare_injection;
pub use load::{Comparison, compare_load, compare_load_again};
pub use memo::{Recall, ScoreMemo};
pub use null::NullCheck;
pub use person::{Person, Sample};
pub use pointer::compare_pointer;
pub use race::{Catch, Race, SWEEP_MS};
pub use result::{
    CompareResult, Curves, DetectorResult, Difference, KeysSeen, LeftOut, Locking, OperatingPoint, PersonResult,
};
pub use scoring::{Fitted, HeldOut, Scored};
pub use settings::{CompareSettings, Question};
pub use split::Split;
pub use summary::paired_difference;
pub use trained::{TrainedDetector, train};
pub use uncertainty::{Estimate, holm};
