//! Logistic regression with balanced classes and an L2 penalty, by Newton's method.

use linfa_linalg::cholesky::SolveC;
use ndarray::{Array1, Array2, ArrayView2, Axis, s};
use serde::{Deserialize, Serialize};

use super::{Learner, Setting, Training};
use crate::Result;
use crate::error::refusal;

const PENALTY: Setting = Setting {
    name: "penalty",
    meaning: "The strength of the L2 penalty, which is 1 / C.",
    default: 1.0,
    least: 0.001,
    most: 1e6,
    whole: false,
};

const MOST_STEPS: usize = 100;

/// Scores the log odds of the class to detect.
#[derive(Serialize, Deserialize)]
pub struct Logistic {
    slopes: Vec<f64>,
    intercept: f64,
}

impl Learner for Logistic {
    const SETTINGS: &'static [Setting] = &[PENALTY];
    const SUPERVISED: bool = true;

    fn fit(training: Training<'_>) -> Result<Self> {
        let (count, width) = training.rows.dim();
        let mut design = Array2::ones((count, width + 1));
        design.slice_mut(s![.., ..width]).assign(&training.rows);
        let positives = training.positive.iter().filter(|&&positive| positive).count();
        let class_size = |positive: bool| if positive { positives } else { count - positives };
        let weights: Array1<f64> =
            training.positive.iter().map(|&class| count as f64 / (2 * class_size(class)) as f64).collect();
        let targets: Array1<f64> = training.positive.iter().map(|&positive| f64::from(u8::from(positive))).collect();
        let mut penalties = Array1::from_elem(width + 1, PENALTY.value(training.tuning));
        // The intercept is free, but for a trace that keeps the system solvable on separable rows.
        penalties[width] = 1e-9;

        let mut coefficients = Array1::<f64>::zeros(width + 1);
        for _ in 0..MOST_STEPS {
            training.progress.check()?;
            let chances = design.dot(&coefficients).mapv_into(|odds| 1.0 / (1.0 + (-odds).exp()));
            let gradient = ((&chances - &targets) * &weights).dot(&design) + &penalties * &coefficients;
            let curvatures = (chances.mapv(|chance| chance * (1.0 - chance)) * &weights).insert_axis(Axis(1));
            let mut hessian = design.t().dot(&(&design * &curvatures)) + Array2::from_diag(&penalties);
            let step = hessian
                .solvec(&gradient.clone().insert_axis(Axis(1)))
                .map_err(|error| refusal!("Logistic regression failed: {error}. Raise its penalty."))?
                .remove_axis(Axis(1));
            coefficients -= &step;
            if step.dot(&gradient) < 1e-10 * count as f64 {
                break;
            }
        }
        Ok(Self { slopes: coefficients.slice(s![..width]).to_vec(), intercept: coefficients[width] })
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        for (score, row) in scores.iter_mut().zip(rows.rows()) {
            *score = self.intercept + row.iter().zip(&self.slopes).map(|(value, slope)| value * slope).sum::<f64>();
        }
    }
}
