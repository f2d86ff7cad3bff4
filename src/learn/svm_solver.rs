//! Minimises ½ αᵀKα with 0 ≤ α ≤ 1 and a fixed Σ α.
//!
//! Most rows lie deep inside the data and never carry weight. So each round optimises only the rows
//! that do, and those with the lowest gradient, by pairwise steps with second-order selection (Fan,
//! Chen and Lin, 2005). It stops when the optimality conditions hold for every row.

use std::collections::VecDeque;

use rayon::prelude::*;

use super::kernel::{KernelSum, kernel_row};
use super::packed::{LANES, Lanes, Packed};
use crate::simd::vectorised;
use crate::stats::spread;
use crate::{Progress, Result};

const TOLERANCE: f64 = 1e-3;
const MOST_ROUNDS: usize = 200;
const DENSITY_SAMPLE: usize = 128;
const CACHE_BYTES: usize = 128 << 20;
const ROWS_PER_TASK: usize = 512;

pub(super) fn solve(table: &[f32], width: usize, total: f64, progress: &Progress) -> Result<Vec<f64>> {
    let count = table.len() / width;
    let mut alphas = starting_point(table, width, total, progress)?;
    let mut gradient = vec![0.0; count];
    let weighted: Vec<_> = alphas.iter().copied().enumerate().filter(|term| term.1 > 0.0).collect();
    add_kernels(table, width, &weighted, &mut gradient, progress)?;

    for _ in 0..MOST_ROUNDS {
        let terms = || alphas.iter().zip(&gradient);
        let lowest = terms().filter(|term| *term.0 < 1.0).fold(f64::INFINITY, |least, term| least.min(*term.1));
        let highest = terms().filter(|term| *term.0 > 0.0).fold(f64::NEG_INFINITY, |most, term| most.max(*term.1));
        if highest - lowest < TOLERANCE {
            break;
        }
        let (mut active, idle): (Vec<usize>, Vec<usize>) = (0..count).partition(|&row| alphas[row] > 0.0);
        active.extend(lowest_of(idle, &gradient, active.len().max(8 * LANES)));

        let mut part = Part::new(table, width, &active, &alphas, &gradient);
        // A rough answer will do while the active rows are still being found.
        let tolerance = ((highest - lowest) * 0.003).max(TOLERANCE / 2.0);
        vectorised(
            #[inline(always)]
            || part.optimise(tolerance, progress),
        )?;
        let moves = active.iter().zip(&part.alphas).map(|(&row, alpha)| (row, alpha - alphas[row]));
        let moves: Vec<_> = moves.filter(|term| term.1 != 0.0).collect();
        add_kernels(table, width, &moves, &mut gradient, progress)?;
        for (place, &row) in active.iter().enumerate() {
            (alphas[row], gradient[row]) = (part.alphas[place], part.gradient[place]);
        }
    }
    Ok(alphas)
}

/// Puts all the weight on the rows where the data is thinnest, which is close to where it ends up.
fn starting_point(table: &[f32], width: usize, total: f64, progress: &Progress) -> Result<Vec<f64>> {
    let count = table.len() / width;
    let sample: Vec<_> = spread(count, DENSITY_SAMPLE).map(|row| (row, 1.0)).collect();
    let mut density = vec![0.0; count];
    add_kernels(table, width, &sample, &mut density, progress)?;
    let mut alphas = vec![0.0; count];
    for (rank, row) in lowest_of((0..count).collect(), &density, total.ceil() as usize).into_iter().enumerate() {
        alphas[row] = (total - rank as f64).min(1.0);
    }
    Ok(alphas)
}

fn lowest_of(mut rows: Vec<usize>, values: &[f64], limit: usize) -> Vec<usize> {
    if rows.len() > limit {
        rows.select_nth_unstable_by(limit, |&a, &b| values[a].total_cmp(&values[b]).then(a.cmp(&b)));
        rows.truncate(limit);
    }
    rows
}

fn add_kernels(
    table: &[f32],
    width: usize,
    terms: &[(usize, f64)],
    sums: &mut [f64],
    progress: &Progress,
) -> Result<()> {
    let kernels = KernelSum::new(table, width, terms);
    table.par_chunks(ROWS_PER_TASK * width).zip(sums.par_chunks_mut(ROWS_PER_TASK)).try_for_each(|(points, sums)| {
        vectorised(
            #[inline(always)]
            || {
                for (point, sum) in points.chunks_exact(width).zip(sums) {
                    *sum += kernels.at(point, 0.0);
                }
            },
        );
        progress.check()
    })
}

/// The problem on the active rows alone. Its vectors are padded to whole groups of lanes.
struct Part<'a> {
    alphas: Vec<f64>,
    gradient: Vec<f64>,
    /// 0 where α may rise, else infinite. Adding it masks a row without a branch.
    cannot_rise: Vec<f32>,
    cannot_fall: Vec<f32>,
    kernels: RowCache<'a>,
}

impl<'a> Part<'a> {
    fn new(table: &'a [f32], width: usize, active: &'a [usize], alphas: &[f64], gradient: &[f64]) -> Self {
        let padded = active.len().next_multiple_of(LANES);
        let mut part = Self {
            alphas: vec![0.0; padded],
            gradient: vec![0.0; padded],
            cannot_rise: vec![f32::INFINITY; padded],
            cannot_fall: vec![f32::INFINITY; padded],
            kernels: RowCache::new(table, width, active),
        };
        for (place, &row) in active.iter().enumerate() {
            part.gradient[place] = gradient[row];
            part.set_alpha(place, alphas[row]);
        }
        part
    }

    fn set_alpha(&mut self, place: usize, alpha: f64) {
        self.alphas[place] = alpha;
        self.cannot_rise[place] = if alpha < 1.0 { 0.0 } else { f32::INFINITY };
        self.cannot_fall[place] = if alpha > 0.0 { 0.0 } else { f32::INFINITY };
    }

    #[inline(always)]
    fn optimise(&mut self, tolerance: f64, progress: &Progress) -> Result<()> {
        const FLATTEST: f32 = 1e-9;
        let size = self.alphas.len();
        let mut merits = vec![0.0_f32; size];
        // Gradients are compared relative to the last one chosen, where single precision is ample.
        let mut level = self.gradient[0];
        for _ in 0..100 * size {
            progress.check()?;
            for ((merit, gradient), barred) in merits.iter_mut().zip(&self.gradient).zip(&self.cannot_rise) {
                *merit = (level - gradient) as f32 - barred;
            }
            let rising = position_of_greatest(&merits);
            level = self.gradient[rising];

            self.kernels.fetch(rising);
            let mut violated = false;
            let terms = self.gradient.iter().zip(&self.cannot_fall).zip(self.kernels.row(rising));
            for (merit, ((gradient, barred), kernel)) in merits.iter_mut().zip(terms) {
                let excess = (gradient - level) as f32 - barred;
                let excess = if excess > 0.0 { excess } else { 0.0 };
                violated |= excess >= tolerance as f32;
                *merit = excess * excess / if 1.0 - kernel > FLATTEST { 1.0 - kernel } else { FLATTEST };
            }
            if !violated {
                break;
            }
            let falling = position_of_greatest(&merits);

            self.kernels.fetch(falling);
            self.kernels.fetch(rising);
            let (up, down) = (self.kernels.row(rising), self.kernels.row(falling));
            let curvature = 2.0 * f64::from((1.0 - up[falling]).max(FLATTEST));
            let (room_up, room_down) = (1.0 - self.alphas[rising], self.alphas[falling]);
            let step = ((self.gradient[falling] - level) / curvature).min(room_up).min(room_down);
            for ((gradient, up), down) in self.gradient.iter_mut().zip(up).zip(down) {
                *gradient += step * f64::from(up - down);
            }
            self.set_alpha(rising, if step == room_up { 1.0 } else { self.alphas[rising] + step });
            self.set_alpha(falling, room_down - step);
        }
        Ok(())
    }
}

#[inline(always)]
fn position_of_greatest(values: &[f32]) -> usize {
    let (mut greatest, mut groups) = ([f32::NEG_INFINITY; LANES], [0_u32; LANES]);
    for (group, values) in values.as_chunks::<LANES>().0.iter().enumerate() {
        for lane in 0..LANES {
            let better = values[lane] > greatest[lane];
            greatest[lane] = if better { values[lane] } else { greatest[lane] };
            groups[lane] = if better { group as u32 } else { groups[lane] };
        }
    }
    let lane = (1..LANES).fold(0, |best, lane| if greatest[lane] > greatest[best] { lane } else { best });
    groups[lane] as usize * LANES + lane
}

/// Kernel rows among the active points. The oldest makes way once the budget is spent.
struct RowCache<'a> {
    table: &'a [f32],
    width: usize,
    active: &'a [usize],
    points: Packed,
    rows: Vec<Vec<Lanes>>,
    oldest_first: VecDeque<usize>,
}

impl<'a> RowCache<'a> {
    fn new(table: &'a [f32], width: usize, active: &'a [usize]) -> Self {
        let points = Packed::new(table, width, active.iter().copied());
        Self { table, width, active, points, rows: vec![Vec::new(); active.len()], oldest_first: VecDeque::new() }
    }

    #[inline(always)]
    fn fetch(&mut self, place: usize) {
        if !self.rows[place].is_empty() {
            return;
        }
        let groups = self.active.len().div_ceil(LANES);
        let capacity = (CACHE_BYTES / (groups * size_of::<Lanes>())).max(2);
        let evicted = if self.oldest_first.len() >= capacity { self.oldest_first.pop_front() } else { None };
        let mut row = evicted.map_or_else(|| vec![[0.0; LANES]; groups], |old| std::mem::take(&mut self.rows[old]));
        kernel_row(&self.points, &self.table[self.active[place] * self.width..][..self.width], &mut row);
        self.rows[place] = row;
        self.oldest_first.push_back(place);
    }

    #[inline(always)]
    fn row(&self, place: usize) -> &[f32] {
        self.rows[place].as_flattened()
    }
}
