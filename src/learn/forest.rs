//! The isolation forest of Liu, Ting and Zhou.

use ndarray::ArrayView2;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Learner, Setting, Training, single_precision};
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

/// Rows that descend a tree side by side, so that the processor never waits on one of them.
const ABREAST: usize = 8;
/// Rows that pass through a tree while it is in the cache.
const BATCH: usize = 256;

#[derive(Serialize, Deserialize)]
pub struct IsolationForest {
    depth: u32,
    trees: Vec<Tree>,
    /// The sum of a row's path lengths at which it scores ½.
    typical_path_sum: f64,
}

/// A complete binary tree: node 1 is the root, and node i has children 2i and 2i + 1. A branch that
/// ends early carries on to the left, so every descent takes the same steps and needs no test.
#[derive(Serialize, Deserialize)]
struct Tree {
    /// The column and the value above which a row goes right.
    splits: Vec<(u32, f32)>,
    path_lengths: Vec<f32>,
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
        let depth = sample.next_power_of_two().ilog2();
        let mean_paths: Vec<f32> = (0..=sample).map(|size| mean_path(size) as f32).collect();
        let grow = |index: usize| {
            let mut rng = Pcg64Mcg::seed_from_u64(derive_seed(training.seed, index));
            let drawn = rand::seq::index::sample(&mut rng, count, sample);
            let mut rows: Vec<&[f32]> = drawn.iter().map(|row| &table[row * width..][..width]).collect();
            let mut tree = Tree { splits: vec![(0, f32::MAX); 1 << depth], path_lengths: vec![0.0; 1 << depth] };
            tree.grow(1, &mut rows, &mut rng, &mean_paths);
            tree
        };
        let trees: Vec<Tree> = (0..TREES.value(training.tuning) as usize).into_par_iter().map(grow).collect();
        Ok(Self { depth, typical_path_sum: trees.len() as f64 * mean_path(sample), trees })
    }

    fn score(&self, rows: ArrayView2<'_, f64>, scores: &mut [f64]) {
        // A power of two lets a mask stand in for a bounds check.
        let columns = rows.ncols().next_power_of_two();
        let mut groups = vec![[0.0_f32; ABREAST]; BATCH / ABREAST * columns];
        for (batch, scores) in rows.axis_chunks_iter(ndarray::Axis(0), BATCH).zip(scores.chunks_mut(BATCH)) {
            for ((row, column), &value) in batch.indexed_iter() {
                groups[row / ABREAST * columns + column][row % ABREAST] = value as f32;
            }
            let mut sums = [[0.0; ABREAST]; BATCH / ABREAST];
            for tree in &self.trees {
                for (group, sums) in groups.chunks_exact(columns).zip(&mut sums[..scores.len().div_ceil(ABREAST)]) {
                    tree.add_path_lengths(self.depth, group, sums);
                }
            }
            for (score, &sum) in scores.iter_mut().zip(sums.as_flattened()) {
                *score = (-f64::from(sum) / self.typical_path_sum).exp2();
            }
        }
    }
}

impl Tree {
    fn grow(&mut self, node: usize, rows: &mut [&[f32]], rng: &mut Pcg64Mcg, mean_paths: &[f32]) {
        let leaves = self.path_lengths.len();
        let split = if node < leaves && rows.len() > 1 { random_split(rows, rng) } else { None };
        let Some((column, value)) = split else {
            let leftmost_leaf = node << (leaves.ilog2() - node.ilog2());
            self.path_lengths[leftmost_leaf - leaves] = node.ilog2() as f32 + mean_paths[rows.len()];
            return;
        };
        self.splits[node] = (column as u32, value);
        let mut left = 0;
        for row in 0..rows.len() {
            let goes_left = rows[row][column] <= value;
            rows.swap(row, left);
            left += usize::from(goes_left);
        }
        let (left, right) = rows.split_at_mut(left);
        self.grow(2 * node, left, rng, mean_paths);
        self.grow(2 * node + 1, right, rng, mean_paths);
    }

    #[inline(always)]
    fn add_path_lengths(&self, depth: u32, group: &[[f32; ABREAST]], sums: &mut [f32; ABREAST]) {
        assert!(!self.splits.is_empty() && !group.is_empty());
        let (node_mask, column_mask) = (self.splits.len() - 1, group.len() - 1);
        let mut nodes = [1_usize; ABREAST];
        for _ in 0..depth {
            for (lane, node) in nodes.iter_mut().enumerate() {
                let (column, value) = self.splits[*node & node_mask];
                *node = 2 * *node + usize::from(group[column as usize & column_mask][lane] > value);
            }
        }
        for (sum, node) in sums.iter_mut().zip(nodes) {
            *sum += self.path_lengths[node & node_mask];
        }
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
