//! The kinds of identity model, by name.

use super::sequence::EPOCHS;
use crate::Result;
use crate::detect::Detector;
use crate::error::refusal;
use crate::learn::{Setting, Tuning, resolve_tuning};
use crate::words::no_such;

/// The detectors of [`crate::detect`] that serve here, on the dynamics features.
const ON_DYNAMICS: [&str; 5] = ["svm", "scaled-manhattan", "mahalanobis", "nearest-mahalanobis", "outlier-count"];
/// An enrolment has few windows, so the SVM leaves more of them outside than it does for load.
const SVM_NU: f64 = 0.10;

#[derive(Clone, Copy)]
pub enum Kind {
    Cohort,
    Habits,
    Lstm,
    Dynamics(&'static Detector),
}

impl Kind {
    pub fn all() -> impl Iterator<Item = Self> {
        let on_dynamics = ON_DYNAMICS.into_iter().filter_map(|name| Detector::named(name).ok().map(Self::Dynamics));
        [Self::Cohort, Self::Habits, Self::Lstm].into_iter().chain(on_dynamics)
    }

    pub fn named(name: &str) -> Result<Self> {
        Self::all()
            .find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| refusal!("{}", no_such("identity model", name, Self::all().map(Self::name))))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Cohort => "cohort",
            Self::Habits => "habits",
            Self::Lstm => "lstm",
            Self::Dynamics(detector) => detector.name,
        }
    }

    pub fn summary(self) -> &'static str {
        match self {
            Self::Cohort => "Histograms of holds, intervals and flights, weighed by what tells other people apart.",
            Self::Habits => "The distance from the person's own histograms of holds, intervals and flights.",
            Self::Lstm => "An LSTM autoencoder of the keys in order. It trains for seconds on each person.",
            Self::Dynamics(detector) => detector.summary,
        }
    }

    pub fn settings(self) -> &'static [Setting] {
        match self {
            Self::Cohort | Self::Habits => &[],
            Self::Lstm => &[EPOCHS],
            Self::Dynamics(detector) => detector.settings,
        }
    }

    /// The value of every setting, defaults included, once those given have been checked.
    pub fn resolve(self, tuning: &Tuning) -> Result<Tuning> {
        let usual = (self.name() == "svm").then(|| ("nu".to_owned(), SVM_NU));
        resolve_tuning(self.name(), self.settings(), &usual.into_iter().chain(tuning.clone()).collect())
    }
}
