//! Ruling out far points in many columns, at half the cost of measuring them.
//!
//! |p − q|² = |p|² + |q|² − 2 p·q needs no subtraction for each column, but loses digits where p and q are
//! close. So it serves only as a lower bound, and the points that pass are measured properly.

use serde::{Deserialize, Serialize};

use super::packed::{Column, LANES, Lanes};

/// A little under each point's squared length.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Sieve(Vec<Lanes>);

/// A point whose neighbours are sought.
pub(super) struct Probe<'a> {
    pub point: &'a [f32],
    doubled: Vec<f32>,
    length: f32,
}

/// Short by more than the sums of so many columns can be off.
fn squared_length(point: &[f32]) -> f32 {
    let margin = 2.0 * (point.len() + 4) as f64 * f64::from(f32::EPSILON);
    (point.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>() * (1.0 - margin)) as f32
}

impl<'a> Probe<'a> {
    pub(super) fn new(point: &'a [f32]) -> Self {
        Self { point, doubled: point.iter().map(|value| -2.0 * value).collect(), length: squared_length(point) }
    }

    /// The bound of any point within the squared distance `reach` lies below this.
    #[inline(always)]
    pub(super) fn limit(&self, reach: f32) -> f32 {
        reach - self.length
    }

    /// To one point of a group.
    #[inline(always)]
    pub(super) fn squared_distance(&self, group: &[Column], lane: usize) -> f32 {
        group.iter().zip(self.point).map(|(Column(column), value)| (column[lane % LANES] - value).powi(2)).sum()
    }
}

impl Sieve {
    pub(super) fn new<'a>(points: impl ExactSizeIterator<Item = &'a [f32]>) -> Self {
        let mut lengths = vec![[f32::INFINITY; LANES]; points.len().div_ceil(LANES)];
        lengths.as_flattened_mut().iter_mut().zip(points).for_each(|(slot, point)| *slot = squared_length(point));
        Self(lengths)
    }

    /// For the points of one group, whose columns are given. Two probes share each fetch of a column.
    #[inline(always)]
    pub(super) fn bounds(&self, group: usize, columns: &[Column], [first, second]: [&Probe<'_>; 2]) -> [Lanes; 2] {
        let (mut to_first, mut to_second) = (self.0[group], self.0[group]);
        for ((Column(column), &first), &second) in columns.iter().zip(&first.doubled).zip(&second.doubled) {
            for lane in 0..LANES {
                to_first[lane] += column[lane] * first;
                to_second[lane] += column[lane] * second;
            }
        }
        [to_first, to_second]
    }
}
