//! The isolation forest of Liu, Ting and Zhou.

use ndarray::ArrayView2;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::packed::{Column, LANES, Packed};
use super::{Learner, Setting, Training, single_precision};
use crate::simd::vectorised;
use crate::{Result, derive_seed};

const TREES: Setting =
    Setting { name: "trees", meaning: "Trees in the forest.", default: 200.0, least: 1.0, most: 5000.0, whole: true };
const SAMPLE: Setting = Setting {
    name: "sample",
    meaning: "Rows that each tree is grown on.",
    default: 256.0,
    least: 2.0,
    most: 4096.0,
    whole: true,
};

#[derive(Serialize, Deserialize)]
pub struct IsolationForest {
    trees: Vec<Tree>,
    /// The sum of a row's path lengths at which it scores ½.
    typical_path_sum: f64,
}

/// Leaves are numbered from the left, and a row is taken to be in the leftmost leaf below the node that it has
/// reached. Every row meets every split, which vector instructions do faster than rows can each find their way.
#[derive(Serialize, Deserialize)]
struct Tree {
    /// Each comes before those below it, and the left ones before the right.
    splits: Vec<Split>,
    /// For each leaf.
    path_lengths: Vec<f32>,
}

/// A row that is in leaf `from` moves to leaf `to` if it exceeds `value` in `column`.
#[derive(Serialize, Deserialize)]
struct Split {
    column: u32,
    value: f32,
    from: u32,
    to: u32,
}

/// What all trees of a forest are grown with.
struct Growth {
    deepest: u32,
    /// By the number of rows in a leaf.
    mean_paths: Vec<f32>,
}

/// The mean depth of a failed search in a binary search tree of `size` items.
fn mean_path(size: usize) -> f64 {
    let n = size as f64;
    match size {
        0 | 1 => 0.0,
        2 => 1.0,
        _ => 2.0 * ((n - 1.0).ln() + std::f64::consts::EULER_GAMMA) - 2.0 * (n - 1.0) / n,
    }
}

impl Learner for IsolationForest {
    const SETTINGS: &'static [Setting] = &[TREES, SAMPLE];

    fn fit(training: Training<'_>) -> Result<Self> {
        let (count, width) = training.rows.dim();
        let table = single_precision(training.rows);
        let sample = count.min(SAMPLE.value(training.tuning) as usize);
        let growth = Growth {
            deepest: sample.next_power_of_two().ilog2(),
            mean_paths: (0..=sample).map(|size| mean_path(size) as f32).collect(),
        };
        let grow = |index: usize| {
            let mut rng = Pcg64Mcg::seed_from_u64(derive_seed(training.seed, index));
            let drawn = rand::seq::index::sample(&mut rng, count, sample);
            let mut rows: Vec<&[f32]> = drawn.iter().map(|row| &table[row * width..][..width]).collect();
            let mut tree = Tree { splits: Vec::with_capacity(sample), path_lengths: Vec::with_capacity(sample) };
            tree.grow(0, &mut rows, &mut rng, &growth);
            tree
        };
        let trees: Vec<Tree> = (0..TREES.value(training.tuning) as usize).into_par_iter().map(grow).collect();
        Ok(Self { typical_path_sum: trees.len() as f64 * mean_path(sample), trees })
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        let groups = Packed::new(&single_precision(rows), rows.ncols(), 0..rows.nrows());
        vectorised(
            #[inline(always)]
            || {
                for (group, scores) in groups.groups().zip(scores.chunks_mut(LANES)) {
                    let mut sums = [0.0_f32; LANES];
                    for tree in &self.trees {
                        for (sum, &leaf) in sums.iter_mut().zip(&tree.leaves(group)) {
                            *sum += tree.path_lengths[leaf as usize];
                        }
                    }
                    for (score, sum) in scores.iter_mut().zip(sums) {
                        *score = (-f64::from(sum) / self.typical_path_sum).exp2();
                    }
                }
            },
        );
    }
}

impl Tree {
    fn grow(&mut self, depth: u32, rows: &mut [&[f32]], rng: &mut Pcg64Mcg, growth: &Growth) {
        let split = if depth < growth.deepest && rows.len() > 1 { random_split(rows, rng) } else { None };
        let Some((column, value)) = split else {
            return self.path_lengths.push(depth as f32 + growth.mean_paths[rows.len()]);
        };
        let mut left = 0;
        for row in 0..rows.len() {
            let goes_left = rows[row][column] <= value;
            rows.swap(row, left);
            left += usize::from(goes_left);
        }
        let (place, (left, right)) = (self.splits.len(), rows.split_at_mut(left));
        self.splits.push(Split { column: column as u32, value, from: self.path_lengths.len() as u32, to: 0 });
        self.grow(depth + 1, left, rng, growth);
        self.splits[place].to = self.path_lengths.len() as u32;
        self.grow(depth + 1, right, rng, growth);
    }

    #[inline(always)]
    fn leaves(&self, group: &[Column]) -> [u32; LANES] {
        let mut leaves = [0; LANES];
        for &Split { column, value, from, to } in &self.splits {
            let Column(column) = &group[column as usize];
            for lane in 0..LANES {
                leaves[lane] = if (leaves[lane] == from) & (column[lane] > value) { to } else { leaves[lane] };
            }
        }
        leaves
    }
}

/// A random column in which the rows differ, and a random value that parts them.
fn random_split(rows: &[&[f32]], rng: &mut Pcg64Mcg) -> Option<(usize, f32)> {
    let width = rows[0].len();
    let range = |column: usize| {
        let (mut least, mut most) = (f32::MAX, f32::MIN);
        for row in rows {
            least = if row[column] < least { row[column] } else { least };
            most = if row[column] > most { row[column] } else { most };
        }
        (least < most).then_some((column, least, most))
    };
    let (column, least, most) = match range(rng.random_range(0..width)) {
        Some(found) => found,
        None => (0..width).filter_map(range).choose(rng)?,
    };
    let value = least + rng.random::<f32>() * (most - least);
    Some((column, if value < most { value } else { least }))
}
