//! The local outlier factor of Breunig et al., for rows that it was not fitted on.

use std::collections::HashMap;

use ndarray::ArrayView2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::neighbours::{NeighbourIndex, Search};
use super::{Learner, Setting, Training, one_after_another, single_precision};
use crate::Result;
use crate::simd::vectorised;

const NEIGHBOURS: Setting = Setting {
    name: "neighbours",
    meaning: "Neighbours whose density a row is compared with.",
    default: 20.0,
    least: 1.0,
    most: 200.0,
    whole: true,
};

/// Standardised rows closer than this are copies of each other.
const SAME_PLACE: f64 = 1e-5;
const ROWS_PER_TASK: usize = 256;
const POINTS_AT_ONCE: usize = 128;
const ANY_DISTANCE: f32 = -1.0;

#[derive(Serialize, Deserialize)]
pub struct LocalOutlierFactor {
    index: NeighbourIndex,
    /// The search runs in single precision, and the distances that it finds are measured again here.
    table: Vec<f64>,
    width: usize,
    neighbours: usize,
    /// Each training row's distance to its last neighbour.
    radii: Vec<f64>,
    densities: Vec<f64>,
}

/// A training row and the distance to it.
type Neighbour = (usize, f64);

impl Learner for LocalOutlierFactor {
    const SETTINGS: &'static [Setting] = &[NEIGHBOURS];

    fn fit(training: Training<'_>) -> Result<Self> {
        let (count, width) = training.rows.dim();
        let k = (NEIGHBOURS.value(training.tuning) as usize).min(count - 1);
        let mut model = Self {
            index: NeighbourIndex::new(&single_precision(training.rows), width),
            table: one_after_another(training.rows).into_owned(),
            width,
            neighbours: k,
            radii: Vec::new(),
            densities: Vec::new(),
        };
        // Each row finds itself, or a copy, first.
        let mut found = vec![(0, 0.0); count * (k + 1)];
        let tasks = model.table.par_chunks(ROWS_PER_TASK * width).zip(found.par_chunks_mut(ROWS_PER_TASK * (k + 1)));
        tasks.try_for_each(|(points, found)| {
            model.find(points, ANY_DISTANCE, found);
            training.progress.check()
        })?;
        model.radii = found.chunks_exact(k + 1).map(|nearest| nearest[k].1).collect();
        model.widen_among_copies();
        model.densities = found.chunks_exact(k + 1).map(|nearest| model.density(&nearest[1..])).collect();
        Ok(model)
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let mut found = vec![(0, 0.0); scores.len() * self.neighbours];
        self.find(&one_after_another(rows), ANY_DISTANCE, &mut found);
        for (score, nearest) in scores.iter_mut().zip(found.chunks_exact(self.neighbours)) {
            let around = nearest.iter().map(|&(row, _)| self.densities[row]).sum::<f64>() / nearest.len() as f64;
            *score = around / self.density(nearest);
        }
    }
}

/// Four sums run side by side, as each addition waits for the one before it.
#[inline(always)]
fn distance(from: &[f64], to: &[f64]) -> f64 {
    let ((from, from_rest), (to, to_rest)) = (from.as_chunks::<4>(), to.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (from, to) in from.iter().zip(to) {
        (0..4).for_each(|lane| sums[lane] += (from[lane] - to[lane]).powi(2));
    }
    let rest: f64 = from_rest.iter().zip(to_rest).map(|(from, to)| (from - to).powi(2)).sum();
    (sums.iter().sum::<f64>() + rest).sqrt()
}

impl LocalOutlierFactor {
    /// Fills an equal share of `found` with the nearest training rows of each point.
    fn find(&self, points: &[f64], beyond: f32, found: &mut [Neighbour]) {
        let Some(count) = found.len().checked_div(points.len() / self.width) else { return };
        let mut searches: Vec<Search> =
            std::iter::repeat_with(Search::default).take(POINTS_AT_ONCE.min(points.len() / self.width)).collect();
        let mut rounded = Vec::new();
        vectorised(
            #[inline(always)]
            || {
                for (points, found) in
                    points.chunks(POINTS_AT_ONCE * self.width).zip(found.chunks_mut(POINTS_AT_ONCE * count))
                {
                    let searches = &mut searches[..points.len() / self.width];
                    rounded.clear();
                    rounded.extend(points.iter().map(|&value| value as f32));
                    self.index.search(&rounded, count, beyond, searches);
                    for ((point, found), search) in
                        points.chunks_exact(self.width).zip(found.chunks_exact_mut(count)).zip(&*searches)
                    {
                        for (slot, row) in found.iter_mut().zip(self.index.found(search, count)) {
                            *slot = (row, distance(self.row(row), point));
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn row(&self, row: usize) -> &[f64] {
        &self.table[row * self.width..][..self.width]
    }

    /// A row whose neighbours are all its copies would have infinite density, and coarse clocks make
    /// such rows. Its radius becomes the distance to the nearest row that differs.
    fn widen_among_copies(&mut self) {
        let mut known: HashMap<Vec<i64>, f64> = HashMap::new();
        for row in 0..self.radii.len() {
            if self.radii[row] < SAME_PLACE {
                let place = self.row(row).iter().map(|value| (value / SAME_PLACE).round() as i64).collect();
                self.radii[row] = *known.entry(place).or_insert_with(|| {
                    let mut nearest = [(row, 1.0)];
                    self.find(self.row(row), (10.0 * SAME_PLACE).powi(2) as f32, &mut nearest);
                    nearest[0].1
                });
            }
        }
    }

    fn density(&self, nearest: &[Neighbour]) -> f64 {
        let reach: f64 = nearest.iter().map(|&(row, distance)| distance.max(self.radii[row])).sum();
        1.0 / (reach / nearest.len() as f64 + 1e-10)
    }
}
