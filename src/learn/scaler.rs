//! Standardising columns.

use ndarray::{Array2, ArrayView2, Zip, aview1};
use serde::{Deserialize, Serialize};

use super::one_after_another;
use crate::simd::vectorised;

/// Further out than this, squared distances would overflow single precision.
const FARTHEST: f64 = 1e15;

/// Each column's mean and population standard deviation. Missing values are left out of both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    means: Vec<f64>,
    sds: Vec<f64>,
}

impl Scaler {
    pub fn fit(rows: ArrayView2<'_, f64>) -> Self {
        let table = one_after_another(rows);
        let (counts, sums) = column_sums(&table, &vec![0.0; rows.ncols()], |value| value);
        let means: Vec<f64> = sums.iter().zip(&counts).map(|(sum, count)| sum / count).collect();
        let (_, squares) = column_sums(&table, &means, |deviation| deviation * deviation);
        let sd = |((squares, count), mean): ((f64, f64), &f64)| {
            let sd = (squares / count).sqrt();
            // Rounding in the mean gives a constant column a tiny spread, which must count as none.
            if sd > mean.abs() * count * f64::EPSILON { sd } else { 1.0 }
        };
        let sds = squares.into_iter().zip(counts).zip(&means).map(sd).collect();
        Self { means, sds }
    }

    /// Subtracts the means, and leaves the spread as it is.
    pub fn centring_only(mut self) -> Self {
        self.sds.fill(1.0);
        self
    }

    pub fn means(&self) -> &[f64] {
        &self.means
    }

    pub fn width(&self) -> usize {
        self.means.len()
    }

    pub fn apply(&self, mut rows: Array2<f64>) -> Array2<f64> {
        let (means, sds) = (aview1(&self.means), aview1(&self.sds));
        Zip::from(&mut rows)
            .and_broadcast(means)
            .and_broadcast(sds)
            .for_each(|value, mean, sd| *value = ((*value - mean) / sd).clamp(-FARTHEST, FARTHEST));
        rows
    }
}

/// For each column, how many values are present, and the sum of `term` over their distances from its origin.
fn column_sums(table: &[f64], origins: &[f64], term: impl Fn(f64) -> f64) -> (Vec<f64>, Vec<f64>) {
    let (mut counts, mut sums) = (vec![0.0; origins.len()], vec![0.0; origins.len()]);
    vectorised(
        #[inline(always)]
        || {
            for row in table.chunks_exact(origins.len().max(1)) {
                for (((count, sum), origin), value) in counts.iter_mut().zip(&mut sums).zip(origins).zip(row) {
                    *count += if value.is_finite() { 1.0 } else { 0.0 };
                    *sum += if value.is_finite() { term(value - origin) } else { 0.0 };
                }
            }
        },
    );
    (counts, sums)
}
