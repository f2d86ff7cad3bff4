//! The Gaussian kernel. Points are scaled beforehand so that it is 2^(−squared distance).

use serde::{Deserialize, Serialize};

use super::packed::{LANES, Lanes, Packed, in_lanes, squared_distances};

/// A weighted sum of kernels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct KernelSum {
    centres: Packed,
    weights: Vec<Lanes>,
}

impl KernelSum {
    /// `terms` pairs a row of the table with its weight.
    pub(super) fn new(table: &[f32], width: usize, terms: &[(usize, f64)]) -> Self {
        Self {
            centres: Packed::new(table, width, terms.iter().map(|term| term.0)),
            weights: in_lanes(terms.iter().map(|term| term.1 as f32)),
        }
    }

    /// The sum at `point`, times 2^`shift`.
    #[inline(always)]
    pub(super) fn at(&self, point: &[f32], shift: f32) -> f64 {
        let mut sums = [0.0; LANES];
        for (group, weights) in self.centres.groups().zip(&self.weights) {
            let distances = squared_distances(group, point);
            for lane in 0..LANES {
                sums[lane] += weights[lane] * halved(distances[lane] - shift);
            }
        }
        sums.iter().map(|&sum| f64::from(sum)).sum()
    }

    /// The logarithm of the sum, exact even where the sum itself would underflow.
    #[inline(always)]
    pub(super) fn log_at(&self, point: &[f32]) -> f64 {
        const SAFELY_ABOVE_FLOOR: f64 = 1e-15;
        let sum = self.at(point, 0.0);
        if sum > SAFELY_ABOVE_FLOOR {
            return sum.ln();
        }
        let distances = self.centres.groups().flat_map(|group| squared_distances(group, point));
        let nearest = distances.fold(f32::MAX, f32::min);
        self.at(point, nearest).ln() - f64::from(nearest) * std::f64::consts::LN_2
    }
}

/// Writes the kernel between `point` and every packed point.
#[inline(always)]
pub(super) fn kernel_row(points: &Packed, point: &[f32], row: &mut [Lanes]) {
    for (group, kernels) in points.groups().zip(row) {
        let distances = squared_distances(group, point);
        for lane in 0..LANES {
            kernels[lane] = halved(distances[lane]);
        }
    }
}

/// 2^−x for x ≥ 0, to single precision, in operations that vectorise. It never falls below 2^−90,
/// which keeps its products clear of the slow subnormal range.
#[inline(always)]
fn halved(x: f32) -> f32 {
    // Adding 1.5 × 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The Taylor coefficients (ln 2)^k / k! of 2^f, for |f| ≤ ½.
    const TERMS: [f32; 6] =
        [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2];
    let x = if x < 90.0 { x } else { 90.0 };
    let rounded = ROUNDER - x;
    let fraction = (ROUNDER - rounded) - x;
    let mut power = TERMS[0] * fraction;
    for term in &TERMS[1..] {
        power = (power + term) * fraction;
    }
    f32::from_bits((power + 1.0).to_bits().wrapping_add(rounded.to_bits() << 23))
}
