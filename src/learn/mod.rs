//! Numeric learners on `ndarray` views, one to a file.
//!
//! A learner does not know what a column means. Its rows are finite and standardised, a higher score
//! is more anomalous, and the same seed gives the same model on any number of threads.

mod boosted;
mod distance;
mod first_column;
mod forest;
mod kernel;
mod kmeans;
mod lof;
mod logistic;
pub mod lstm;
mod neighbours;
mod packed;
mod scaler;
mod sieve;
mod slowing;
mod svm;
mod svm_solver;

use std::borrow::Cow;
use std::collections::BTreeMap;

use ndarray::ArrayView2;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{refusal, require};
use crate::words::list;
use crate::{Progress, Result};
pub use boosted::Boosted;
pub use distance::{Mahalanobis, NearestMahalanobis, OutlierCount, ScaledManhattan};
pub use first_column::FirstColumn;
pub use forest::IsolationForest;
pub use kmeans::NearestCentre;
pub use lof::LocalOutlierFactor;
pub use logistic::Logistic;
pub use scaler::Scaler;
pub use slowing::Slowing;
pub use svm::OneClassSvm;

/// A number that the analyst may change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setting {
    pub name: &'static str,
    pub meaning: &'static str,
    pub default: f64,
    pub least: f64,
    pub most: f64,
    pub whole: bool,
}

/// Values by [`Setting::name`]. A setting that is absent has its default.
pub type Tuning = BTreeMap<String, f64>;

impl Setting {
    pub fn value(&self, tuning: &Tuning) -> f64 {
        tuning.get(self.name).copied().unwrap_or(self.default)
    }
}

/// What a learner is fitted on: at least two rows of at least one column.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    pub rows: ArrayView2<'a, f64>,
    /// Which rows are of the class to detect. All false unless the learner is supervised.
    pub positive: &'a [bool],
    pub tuning: &'a Tuning,
    pub seed: u64,
    pub progress: &'a Progress,
}

pub trait Learner: Serialize + DeserializeOwned + Send + Sync + 'static {
    const SETTINGS: &'static [Setting] = &[];
    /// Whether it learns from both classes, and not from normal rows alone.
    const SUPERVISED: bool = false;
    /// Whether it cannot be fitted without positive rows.
    const NEEDS_POSITIVES: bool = Self::SUPERVISED;
    /// Whether a row with some values missing is still used. It gets the training mean in their place.
    const TAKES_MISSING: bool = false;
    /// More overlapping windows than this no longer change it.
    const ENOUGH_ROWS: usize = usize::MAX;
    /// Whether training can change the order of its scores.
    const RANKS_BY_TRAINING: bool = true;

    fn fit(training: Training<'_>) -> Result<Self>;

    /// Writes one score for each row. A row's score depends on that row alone.
    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]);
}

/// The rows as one slice, over which loops run several times as fast as over a view.
pub(crate) fn one_after_another(rows: ArrayView2<'_, f64>) -> Cow<'_, [f64]> {
    rows.to_slice().map_or_else(|| rows.iter().copied().collect(), Cow::Borrowed)
}

/// The rows one after another, in the single precision that the vector loops use.
fn single_precision(rows: ArrayView2<'_, f64>) -> Vec<f32> {
    one_after_another(rows).iter().map(|&value| value as f32).collect()
}

/// The value of every setting of `owner`, defaults included, once those given have been checked.
pub fn resolve_tuning(owner: &str, settings: &[Setting], tuning: &Tuning) -> Result<Tuning> {
    for (name, value) in tuning {
        let known = || list(settings.iter().map(|setting| setting.name));
        let setting = settings.iter().find(|setting| setting.name == name);
        let Setting { least, most, whole, .. } =
            setting.ok_or_else(|| refusal!("`{}` has no setting `{name}`. It has {}.", owner, known()))?;
        require!(
            (least..=most).contains(&value) && (!whole || value.fract() == 0.0),
            "`{}.{name}` must be a {}number from {least} to {most}, not {value}.",
            owner,
            if *whole { "whole " } else { "" }
        );
    }
    Ok(settings.iter().map(|setting| (setting.name.to_owned(), setting.value(tuning))).collect())
}
