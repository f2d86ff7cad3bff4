//! A fitted detector: the scaling and the handling of missing values that all of them share.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::Detector;
use crate::error::require;
use crate::learn::{Learner, Scaler, Training, one_after_another};
use crate::words::count;
use crate::{Progress, Result};

const ROWS_PER_TASK: usize = 256;
const MOST_COLUMNS: usize = 2000;
/// Squares of larger values overflow.
const LARGEST_VALUE: f64 = 1e150;

/// A [`Learner`] of any type.
pub(super) trait Scorer: Send + Sync {
    fn score_into(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]);
    fn to_ron(&self) -> ron::Result<String>;
}

impl<L: Learner> Scorer for L {
    fn score_into(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        self.score(rows, scores);
    }

    fn to_ron(&self) -> ron::Result<String> {
        ron::to_string(self)
    }
}

/// A fitted [`Detector`], which takes rows in their own units.
pub struct Model {
    detector: &'static Detector,
    scaler: Scaler,
    scorer: Box<dyn Scorer>,
}

#[derive(Serialize, Deserialize)]
struct SavedModel {
    detector: String,
    scaler: Scaler,
    learner: String,
    /// A learner with parts missing could not be scored safely.
    learner_crc: u32,
}

impl Model {
    pub(super) fn fit(detector: &'static Detector, training: Training<'_>) -> Result<Self> {
        let Training { rows, positive, .. } = training;
        require!(positive.len() == rows.nrows(), "There must be one label for each training row.");
        require!(
            (1..=MOST_COLUMNS).contains(&rows.ncols()),
            "A detector takes 1 to {MOST_COLUMNS} columns, not {}.",
            rows.ncols()
        );
        let (table, width) = (one_after_another(rows), rows.ncols());
        let usable: Vec<usize> =
            taken(detector, &table, width).filter(|&row| detector.supervised || !positive[row]).collect();
        require!(
            usable.len() >= 2,
            "`{}` needs at least 2 complete training rows, and has {}. Give it more data.",
            detector.name,
            count(usable.len(), "row")
        );
        let positive: Vec<bool> = usable.iter().map(|&row| positive[row]).collect();
        require!(
            positive.contains(&false) && (positive.contains(&true) || !detector.needs_positives),
            "`{}` learns from both classes, and its training rows hold only one. Give it rows of both, or choose another detector.",
            detector.name
        );
        let rows = take_rows(&table, width, &usable);
        require!(
            !rows.fold(false, |any, value| any | (value.abs() >= LARGEST_VALUE)),
            "A training value exceeds {LARGEST_VALUE:e}. Rescale its column."
        );
        let (tuning, scaler) = (detector.resolve(training.tuning)?, Scaler::fit(rows.view()));
        let rows = standardise(&scaler, rows);
        let scaled = Training {
            rows: rows.view(),
            positive: &positive,
            tuning: &tuning,
            seed: training.seed,
            progress: training.progress,
        };
        Ok(Self { detector, scorer: (detector.fit)(scaled)?, scaler })
    }

    /// One score for each row, higher where it is more anomalous, and NaN for a row that it does not take.
    pub fn score(&self, rows: ArrayView2<'_, f64>, progress: &Progress) -> Result<Vec<f64>> {
        let width = self.scaler.width();
        require!(rows.ncols() == width, "The model was fitted on {}, not {}.", count(width, "column"), rows.ncols());
        let mut scores = vec![f64::NAN; rows.nrows()];
        scores.par_chunks_mut(ROWS_PER_TASK).enumerate().try_for_each(|(task, scores)| {
            let rows = rows.slice_axis(Axis(0), (task * ROWS_PER_TASK..task * ROWS_PER_TASK + scores.len()).into());
            let table = one_after_another(rows);
            let complete: Vec<usize> = taken(self.detector, &table, width).collect();
            let mut found = vec![0.0; complete.len()];
            self.scorer.score_into(standardise(&self.scaler, take_rows(&table, width, &complete)).view(), &mut found);
            for (row, score) in complete.into_iter().zip(found) {
                scores[row] = score;
            }
            progress.check()
        })?;
        Ok(scores)
    }

    pub fn detector(&self) -> &'static Detector {
        self.detector
    }

    /// How far each value lies from the mean of the training rows, in their standard deviations.
    pub fn standard_scores(&self, rows: Array2<f64>) -> Array2<f64> {
        standardise(&self.scaler, rows)
    }
}

/// A saved model names its own detector.
impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let learner = self.scorer.to_ron().map_err(ser::Error::custom)?;
        let (detector, learner_crc) = (self.detector.name.to_owned(), crc32fast::hash(learner.as_bytes()));
        SavedModel { detector, scaler: self.scaler.clone(), learner, learner_crc }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = SavedModel::deserialize(deserializer)?;
        if crc32fast::hash(saved.learner.as_bytes()) != saved.learner_crc {
            return Err(de::Error::custom("the model has been changed"));
        }
        let detector = Detector::named(&saved.detector).map_err(de::Error::custom)?;
        Ok(Self { detector, scaler: saved.scaler, scorer: (detector.load)(&saved.learner).map_err(de::Error::custom)? })
    }
}

/// A missing value becomes the training mean, which is evidence of nothing.
fn standardise(scaler: &Scaler, rows: Array2<f64>) -> Array2<f64> {
    scaler.apply(rows).mapv_into(|value| if value.is_nan() { 0.0 } else { value })
}

fn take_rows(table: &[f64], width: usize, chosen: &[usize]) -> Array2<f64> {
    let mut values = Vec::with_capacity(chosen.len() * width);
    chosen.iter().for_each(|row| values.extend_from_slice(&table[row * width..][..width]));
    Array2::from_shape_vec((chosen.len(), width), values).expect("each row is as wide")
}

/// The places of the rows that the detector takes.
fn taken(detector: &Detector, table: &[f64], width: usize) -> impl Iterator<Item = usize> {
    table.chunks_exact(width).enumerate().filter(|(_, row)| detector.takes(aview1(row))).map(|(place, _)| place)
}
