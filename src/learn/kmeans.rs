//! The distance to the nearest of k centres.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_clustering::KMeans;
use ndarray::{Array2, ArrayView2, Axis};
use rand_xoshiro::Xoshiro256Plus;
use rand_xoshiro::rand_core::SeedableRng;
use serde::{Deserialize, Serialize};

use super::{Learner, Setting, Training};
use crate::Result;
use crate::error::refusal;
use crate::stats::spread;

const CENTRES: Setting =
    Setting { name: "centres", meaning: "Clusters of normal rows.", default: 4.0, least: 1.0, most: 64.0, whole: true };

/// More rows than this for each centre no longer move it.
const ROWS_PER_CENTRE: usize = 256;

#[derive(Serialize, Deserialize)]
pub struct NearestCentre {
    centres: Array2<f64>,
}

impl Learner for NearestCentre {
    const SETTINGS: &'static [Setting] = &[CENTRES];

    fn fit(training: Training<'_>) -> Result<Self> {
        let wanted = CENTRES.value(training.tuning) as usize;
        let sample: Vec<usize> = spread(training.rows.nrows(), wanted * ROWS_PER_CENTRE).collect();
        let rows = training.rows.select(Axis(0), &sample);
        let mut distinct = Vec::new();
        for row in rows.rows() {
            if distinct.len() < wanted && !distinct.contains(&row) {
                distinct.push(row);
            }
        }
        let model = KMeans::params_with_rng(distinct.len(), Xoshiro256Plus::seed_from_u64(training.seed))
            .n_runs(1)
            .tolerance(1e-2)
            .fit(&DatasetBase::from(rows.view()))
            .map_err(|error| refusal!("k-means failed: {error}. Try fewer centres."))?;
        Ok(Self { centres: model.centroids().clone() })
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        for (score, row) in scores.iter_mut().zip(rows.rows()) {
            let centres = self.centres.rows().into_iter();
            let squares = centres.map(|centre| centre.iter().zip(row).map(|(a, b)| (a - b) * (a - b)).sum());
            *score = squares.fold(f64::INFINITY, f64::min).sqrt();
        }
    }
}
