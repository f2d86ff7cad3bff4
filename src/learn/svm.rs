//! The one-class support vector machine of Schölkopf et al., with a Gaussian kernel.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use super::kernel::KernelSum;
use super::{Learner, Setting, Training, one_after_another, svm_solver};
use crate::Result;
use crate::simd::vectorised;

const NU: Setting = Setting {
    name: "nu",
    meaning: "The share of training rows allowed outside the boundary.",
    default: 0.05,
    least: 0.001,
    most: 0.9,
    whole: false,
};

/// Scores −ln(Σ αK / Σ α), which keeps far points in order where the decision function is flat.
#[derive(Serialize, Deserialize)]
pub struct OneClassSvm {
    /// Multiplies every value, so that exp(−γ d²) becomes 2^(−d²).
    stretch: f64,
    support: KernelSum,
}

impl Learner for OneClassSvm {
    const SETTINGS: &'static [Setting] = &[NU];

    fn fit(training: Training<'_>) -> Result<Self> {
        let (count, width) = training.rows.dim();
        let mean = training.rows.sum() / training.rows.len() as f64;
        let variance = training.rows.fold(0.0, |sum, value| sum + (value - mean).powi(2)) / training.rows.len() as f64;
        let gamma = if variance > 1e-12 { 1.0 / (width as f64 * variance) } else { 1.0 };
        let stretch = (gamma * std::f64::consts::LOG2_E).sqrt();

        let table = stretched(training.rows, stretch);
        let total = NU.value(training.tuning) * count as f64;
        let alphas = svm_solver::solve(&table, width, total, training.progress)?;
        let terms: Vec<_> = alphas.iter().map(|alpha| alpha / total).enumerate().filter(|term| term.1 > 0.0).collect();
        Ok(Self { stretch, support: KernelSum::new(&table, width, &terms) })
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let table = stretched(rows, self.stretch);
        vectorised(
            #[inline(always)]
            || {
                for (point, score) in table.chunks_exact(rows.ncols()).zip(scores) {
                    *score = -self.support.log_at(point);
                }
            },
        );
    }
}

fn stretched(rows: ArrayView2<'_, f64>, stretch: f64) -> Vec<f32> {
    one_after_another(rows).iter().map(|value| (value * stretch) as f32).collect()
}
