//! Running one detector on one fold: fit, score, and set a threshold.

use ndarray::Array2;

use super::split::inner_folds;
use super::{Fold, LoadSettings, Person, Pick};
use crate::detect::{Detector, Model};
use crate::label::Label;
use crate::learn::{Training, Tuning};
use crate::stats::{quantile, spread};
use crate::{Progress, Result};

/// A model of fewer windows than this says nothing.
pub(super) const FEWEST_TRAINING_WINDOWS: usize = 10;
/// Neighbouring windows are nearly the same, so a larger training set is thinned evenly.
pub(super) const MOST_TRAINING_WINDOWS: usize = 50_000;
const MOST_HELD_OUT_WINDOWS: usize = 700;

/// One detector's scores for some of one person's test windows.
#[derive(Clone, Debug, PartialEq)]
pub struct Scored {
    pub pick: Pick,
    pub scores: Vec<f64>,
    /// A score above it is an alarm. Missing where no rest typing could be held out.
    pub threshold: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub people: &'a [Person],
    pub detector: &'static Detector,
    pub settings: &'a LoadSettings,
    pub progress: &'a Progress,
}

pub(super) fn window_count(picks: &[Pick]) -> usize {
    picks.iter().map(|pick| pick.samples.len()).sum()
}

impl Trial<'_> {
    /// Gives nothing where the fold has too little to train on.
    pub(super) fn run(&self, fold: &Fold) -> Result<Vec<Scored>> {
        let Some(model) = self.fit(fold.train(), MOST_TRAINING_WINDOWS)? else { return Ok(Vec::new()) };
        let threshold = self.threshold(fold.train())?;
        let score = |pick: &Pick| {
            let scores = model.score(self.gather(std::slice::from_ref(pick), usize::MAX).0.view(), self.progress)?;
            Ok(Scored { pick: pick.clone(), scores, threshold })
        };
        fold.test().iter().map(score).collect()
    }

    /// A model scores its own training rows too kindly, so the quantile comes from held-out ones.
    fn threshold(&self, train: &[Pick]) -> Result<Option<f64>> {
        let mut held_out = Vec::new();
        // Inner models are thinned just as the model was: LOF’s scores depend on how densely windows lie.
        let total = window_count(train);
        for inner in inner_folds(self.people, train) {
            let inner_limit = window_count(inner.train()) * total.min(MOST_TRAINING_WINDOWS) / total;
            if let Some(model) = self.fit(inner.train(), inner_limit)? {
                let (rows, _) = self.gather(inner.test(), MOST_HELD_OUT_WINDOWS);
                held_out.extend(model.score(rows.view(), self.progress)?.into_iter().filter(|score| !score.is_nan()));
            }
        }
        Ok(quantile(&mut held_out, 1.0 - self.settings.false_alarm_rate))
    }

    fn fit(&self, picks: &[Pick], limit: usize) -> Result<Option<Model>> {
        let (rows, positive) = self.gather(picks, limit);
        let complete =
            rows.rows().into_iter().zip(&positive).filter(|(row, _)| row.iter().all(|value| value.is_finite()));
        let (load, rest): (Vec<bool>, Vec<bool>) =
            complete.map(|(_, &positive)| positive).partition(|&positive| positive);
        if rest.len() < FEWEST_TRAINING_WINDOWS || (self.detector.supervised && load.len() < FEWEST_TRAINING_WINDOWS) {
            return Ok(None);
        }
        let untuned = Tuning::new();
        let tuning = self.settings.tuning.get(self.detector.name).unwrap_or(&untuned);
        let training = Training {
            rows: rows.view(),
            positive: &positive,
            tuning,
            seed: self.settings.seed,
            progress: self.progress,
        };
        self.detector.fit(training).map(Some)
    }

    /// The rows of at most `limit` of the picked windows, evenly spread, and which of them are load.
    fn gather(&self, picks: &[Pick], limit: usize) -> (Array2<f64>, Vec<bool>) {
        let set = self.detector.features;
        let (mut values, mut positive) = (Vec::new(), Vec::new());
        let mut wanted = spread(window_count(picks), limit).peekable();
        let mut passed = 0;
        for pick in picks {
            let (person, rows) = (&self.people[pick.person], &self.people[pick.person].rows[&set]);
            while let Some(place) = wanted.next_if(|place| place - passed < pick.samples.len()) {
                let sample = pick.samples[place - passed];
                values.extend(rows.row(sample));
                positive.push(person.samples[sample].label == Label::Load);
            }
            passed += pick.samples.len();
        }
        let rows = Array2::from_shape_vec((positive.len(), set.features().len()), values);
        (rows.expect("there is one row for each window"), positive)
    }
}
