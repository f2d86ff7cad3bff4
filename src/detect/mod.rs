//! Detectors: a feature set and a learner under one name.
//!
//! A detector does not know how it is judged. To add one, write its learner and add a line to
//! [`DETECTORS`]; the shared test suite then covers it.

mod model;

use ndarray::ArrayView1;

use crate::Result;
use crate::error::refusal;
use crate::features::FeatureSet::{self, Pause, Rhythm, Word, WordPause};
use crate::learn::{self, Learner, Setting, Training, Tuning};
use crate::words::no_such;
pub use model::Model;
use model::Scorer;

pub static DETECTORS: [Detector; 13] = [
    Detector::of::<learn::Slowing>(
        "word-pauses",
        WordPause,
        "A learnt, weighted sum of the slowing between words, inside them and in pauses.",
    ),
    Detector::of::<learn::Slowing>(
        "pauses",
        Pause,
        "The same from press times alone: the slowing, and how steadily pauses come.",
    ),
    Detector::of::<learn::FirstColumn>(
        "mean-iki",
        Rhythm,
        "The mean interval alone: the yardstick that a detector must beat.",
    ),
    Detector::of::<learn::IsolationForest>(
        "forest",
        Rhythm,
        "Isolation forest: odd windows take few random cuts to isolate.",
    ),
    Detector::of::<learn::OneClassSvm>("svm", Rhythm, "One-class SVM: how far a window lies outside normal typing."),
    Detector::of::<learn::LocalOutlierFactor>(
        "lof",
        Rhythm,
        "Local outlier factor: how sparse it is around a window, beside its neighbours.",
    ),
    Detector::of::<learn::NearestCentre>("kmeans", Rhythm, "The distance to the nearest cluster of normal typing."),
    Detector::of::<learn::Logistic>("logistic", Rhythm, "Logistic regression, which learns from both rest and load."),
    Detector::of::<learn::Slowing>(
        "words",
        Word,
        "A learnt, weighted sum of the word features: intervals in words and at their edges.",
    ),
    Detector::of::<learn::ScaledManhattan>(
        "scaled-manhattan",
        Rhythm,
        "The summed distance from the mean, in mean absolute deviations.",
    ),
    Detector::of::<learn::Mahalanobis>(
        "mahalanobis",
        Rhythm,
        "The distance from the mean, allowing for correlated features.",
    ),
    Detector::of::<learn::NearestMahalanobis>(
        "nearest-mahalanobis",
        Rhythm,
        "The Mahalanobis distance to the nearest training window.",
    ),
    Detector::of::<learn::OutlierCount>(
        "outlier-count",
        Rhythm,
        "How many features lie more than 1.96 SD from their mean.",
    ),
];

/// One entry of [`DETECTORS`], which can be fitted to give a [`Model`].
pub struct Detector {
    pub name: &'static str,
    pub summary: &'static str,
    pub features: FeatureSet,
    pub settings: &'static [Setting],
    /// Whether it learns from both classes.
    pub supervised: bool,
    /// Whether it cannot be fitted on normal rows alone.
    pub needs_positives: bool,
    /// Whether a row with some values missing is still used.
    pub takes_missing: bool,
    /// More overlapping windows than this no longer change it.
    pub enough_rows: usize,
    /// Whether training can change the order of its scores.
    pub ranks_by_training: bool,
    fit: fn(Training<'_>) -> Result<Box<dyn Scorer>>,
    load: fn(&str) -> ron::error::SpannedResult<Box<dyn Scorer>>,
}

impl Detector {
    const fn of<L: Learner>(name: &'static str, features: FeatureSet, summary: &'static str) -> Self {
        Self {
            name,
            summary,
            features,
            settings: L::SETTINGS,
            supervised: L::SUPERVISED,
            needs_positives: L::NEEDS_POSITIVES,
            takes_missing: L::TAKES_MISSING,
            enough_rows: L::ENOUGH_ROWS,
            ranks_by_training: L::RANKS_BY_TRAINING,
            fit: |training| Ok(Box::new(L::fit(training)?)),
            load: |text| Ok(Box::new(ron::from_str::<L>(text)?)),
        }
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        DETECTORS
            .iter()
            .find(|detector| detector.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| refusal!("{}", no_such("detector", name, DETECTORS.iter().map(|it| it.name))))
    }

    /// The value of every setting, defaults included, once those given have been checked.
    pub fn resolve(&self, tuning: &Tuning) -> Result<Tuning> {
        learn::resolve_tuning(self.name, self.settings, tuning)
    }

    /// Whether it can be fitted on this row, and can score it.
    pub fn takes(&self, row: ArrayView1<'_, f64>) -> bool {
        let present = row.fold(0, |present, value| present + usize::from(value.is_finite()));
        if self.takes_missing { present > 0 } else { present == row.len() }
    }

    /// Fits on rows in their own units. Rows that it does not take are left out, and so are positive rows
    /// unless the detector is supervised.
    pub fn fit(&'static self, training: Training<'_>) -> Result<Model> {
        Model::fit(self, training)
    }
}
