//! Exact nearest neighbours in any number of columns.
//!
//! Points are halved along their widest column into leaves of [`LANES`], and leaves are gathered
//! into branches of [`LANES`]. One vector pass then measures a whole leaf, or all boxes of a branch.

use std::hint::black_box;

use serde::{Deserialize, Serialize};

use super::packed::{Column, LANES, Lanes, Packed, squared_distances};
use super::sieve::{Probe, Sieve};

const FEW_COLUMNS: usize = 16;
const FIRST_LEAVES: usize = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct NeighbourIndex {
    points: Packed,
    /// The row of the table that stands at each place.
    rows: Vec<u32>,
    /// The boxes around the leaves, then those around the branches.
    leaves: Boxes,
    branches: Boxes,
    /// For more than a few columns.
    sieve: Option<Sieve>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Boxes {
    lows: Packed,
    highs: Packed,
}

/// The state of a search, reused from one query to the next.
#[derive(Default)]
pub(super) struct Search {
    /// Keys of the points found, nearest first.
    best: Vec<i64>,
    spare: Vec<i64>,
    branch_order: Vec<i64>,
    /// The leaves that have been measured whole, where a sieve will follow.
    seen: Vec<usize>,
    to_branches: Lanes,
}

/// Orders by squared distance and then by index, as one integer.
#[inline(always)]
fn key(squared_distance: f32, index: usize) -> i64 {
    i64::from(squared_distance.to_bits()) << 32 | index as i64
}

#[inline(always)]
fn distance_of(key: i64) -> f32 {
    f32::from_bits((key >> 32) as u32)
}

#[inline(always)]
fn index_of(key: i64) -> usize {
    key as u32 as usize
}

impl NeighbourIndex {
    pub(super) fn new(table: &[f32], width: usize) -> Self {
        let mut rows: Vec<u32> = (0..(table.len() / width) as u32).collect();
        arrange(table, width, &mut rows);
        let point = |&row: &u32| &table[row as usize * width..][..width];
        Self {
            points: Packed::new(table, width, rows.iter().map(|&row| row as usize)),
            leaves: Boxes::around(table, width, rows.chunks(LANES)),
            branches: Boxes::around(table, width, rows.chunks(LANES * LANES)),
            sieve: (width > FEW_COLUMNS).then(|| Sieve::new(rows.iter().map(point))),
            rows,
        }
    }

    /// Fills each search with the `count` points nearest to its own, among those whose squared distance exceeds `beyond`.
    #[inline(always)]
    pub(super) fn search(&self, points: &[f32], count: usize, beyond: f32, searches: &mut [Search]) {
        let width = points.len() / searches.len();
        searches.iter_mut().for_each(|search| search.reset(count));
        let points = points.chunks_exact(width);
        let most_leaves = if self.sieve.is_some() { FIRST_LEAVES + count / LANES } else { usize::MAX };
        for (point, search) in points.clone().zip(searches.iter_mut()) {
            self.search_nearest_first(point, count, beyond, most_leaves, search);
        }
        if let Some(sieve) = &self.sieve {
            self.sift(sieve, &points.map(Probe::new).collect::<Vec<_>>(), count, beyond, searches);
        }
    }

    /// Small boxes rule out little in many columns, so each leaf is fetched once for all the probes. Each search
    /// goes on from its nearest leaves, whose reach spares it most candidates.
    #[inline(always)]
    fn sift(&self, sieve: &Sieve, probes: &[Probe<'_>], count: usize, beyond: f32, searches: &mut [Search]) {
        let leaves = self.rows.len().div_ceil(LANES);
        let mut limits: Vec<f32> = probes.iter().zip(&*searches).map(|it| it.0.limit(it.1.reach(count))).collect();
        for branch in 0..leaves.div_ceil(LANES) {
            if branch % LANES == 0 {
                for (probe, search) in probes.iter().zip(searches.iter_mut()) {
                    search.to_branches = self.branches.squared_distances(branch / LANES, probe.point);
                }
            }
            let in_reach = |&place: &usize| searches[place].to_branches[branch % LANES] < searches[place].reach(count);
            let waiting: Vec<usize> = (0..probes.len()).filter(in_reach).collect();
            for leaf in branch * LANES..leaves.min((branch + 1) * LANES) {
                let group = self.points.group(leaf);
                for pair in waiting.chunks(2) {
                    let bounds =
                        black_box(sieve.bounds(leaf, group, [&probes[pair[0]], &probes[pair[pair.len() - 1]]]));
                    for (&place, bounds) in pair.iter().zip(&bounds) {
                        for lane in lanes_below(bounds, limits[place]) {
                            let (probe, search) = (&probes[place], &mut searches[place]);
                            if search.seen.contains(&leaf) {
                                break;
                            }
                            let distance = probe.squared_distance(group, lane);
                            if distance > beyond {
                                search.offer(key(distance, leaf * LANES + lane));
                                limits[place] = probe.limit(search.reach(count));
                            }
                        }
                    }
                }
            }
        }
    }

    /// The rows that a search has found, nearest first.
    #[inline(always)]
    pub(super) fn found<'a>(&'a self, search: &'a Search, count: usize) -> impl Iterator<Item = usize> {
        let found = search.best[1..=count].iter().take_while(|&&key| distance_of(key).is_finite());
        found.map(|&key| self.rows[index_of(key)] as usize)
    }

    #[inline(always)]
    fn search_nearest_first(&self, point: &[f32], count: usize, beyond: f32, most_leaves: usize, search: &mut Search) {
        let mut order = std::mem::take(&mut search.branch_order);
        for group in 0..self.rows.len().div_ceil(LANES.pow(3)) {
            let distances = self.branches.squared_distances(group, point);
            let branches = (group * LANES..self.rows.len().div_ceil(LANES * LANES)).zip(distances);
            order.extend(branches.map(|(branch, distance)| key(distance, branch)));
        }
        order.sort_unstable();
        for branch in order.drain(..) {
            if distance_of(branch) >= search.reach(count) || search.seen.len() == most_leaves {
                break;
            }
            self.search_branch(index_of(branch), point, count, beyond, most_leaves, search);
        }
        search.branch_order = order;
    }

    #[inline(always)]
    fn search_branch(
        &self,
        branch: usize,
        point: &[f32],
        count: usize,
        beyond: f32,
        most_leaves: usize,
        search: &mut Search,
    ) {
        // The lane rides in the lowest bits, which rounds a box's distance down and so stays safe.
        const LANE_BITS: u32 = LANES as u32 - 1;
        let distances = self.leaves.squared_distances(branch, point);
        let mut waiting: [u32; LANES] =
            std::array::from_fn(|lane| distances[lane].to_bits() & !LANE_BITS | lane as u32);
        loop {
            let next = waiting.iter().fold(u32::MAX, |least, &leaf| least.min(leaf));
            if next & !LANE_BITS >= search.reach(count).to_bits() || search.seen.len() == most_leaves {
                return;
            }
            for leaf in &mut waiting {
                *leaf = if *leaf == next { u32::MAX } else { *leaf };
            }
            self.search_leaf(branch * LANES + (next & LANE_BITS) as usize, point, count, beyond, search);
        }
    }

    #[inline(always)]
    fn search_leaf(&self, leaf: usize, point: &[f32], count: usize, beyond: f32, search: &mut Search) {
        search.seen.extend(self.sieve.is_some().then_some(leaf));
        let distances = black_box(squared_distances(self.points.group(leaf), point));
        for lane in lanes_below(&distances, search.reach(count)) {
            if distances[lane % LANES] > beyond {
                search.offer(key(distances[lane % LANES], leaf * LANES + lane));
            }
        }
    }
}

/// `values` must come through [`black_box`]. Otherwise the compiler splits the vectors that make them to suit the
/// bits here, at half the speed.
#[inline(always)]
fn lanes_below(values: &Lanes, limit: f32) -> impl Iterator<Item = usize> + use<> {
    let mut below = 0_u32;
    if values.iter().map(|&value| u32::from(value < limit)).fold(0, |any, is_below| any | is_below) != 0 {
        for (lane, &value) in values.iter().enumerate() {
            below |= u32::from(value < limit) << lane;
        }
    }
    std::iter::from_fn(move || {
        let lane = (below != 0).then(|| below.trailing_zeros() as usize);
        below &= below.wrapping_sub(1);
        lane
    })
}

impl Search {
    /// Slot 0 is a floor that no key undercuts, so that every later slot has one before it.
    fn reset(&mut self, count: usize) {
        for keys in [&mut self.best, &mut self.spare] {
            keys.clear();
            keys.resize(1 + count.next_multiple_of(4), key(f32::INFINITY, 0));
            keys[0] = i64::MIN;
        }
        self.branch_order.clear();
        self.seen.clear();
    }

    #[inline(always)]
    fn reach(&self, count: usize) -> f32 {
        distance_of(self.best[count])
    }

    /// Inserts in order without a branch: each slot keeps its key, takes the new one, or takes its neighbour's.
    #[inline(always)]
    fn offer(&mut self, key: i64) {
        for (slot, pair) in self.spare[1..].iter_mut().zip(self.best.array_windows::<2>()) {
            *slot = key.max(pair[0]).min(pair[1]);
        }
        std::mem::swap(&mut self.best, &mut self.spare);
    }
}

impl Boxes {
    fn around(table: &[f32], width: usize, groups: std::slice::Chunks<'_, u32>) -> Self {
        let count = groups.len();
        let (lows, highs): (Vec<_>, Vec<_>) = groups.map(|rows| bounds(table, width, rows.iter())).unzip();
        Self {
            lows: Packed::new(&lows.concat(), width, 0..count),
            highs: Packed::new(&highs.concat(), width, 0..count),
        }
    }

    #[inline(always)]
    fn squared_distances(&self, group: usize, point: &[f32]) -> Lanes {
        let mut sums = [0.0; LANES];
        for ((Column(lows), Column(highs)), &value) in
            self.lows.group(group).iter().zip(self.highs.group(group)).zip(point)
        {
            for lane in 0..LANES {
                let nearest = if value < highs[lane] { value } else { highs[lane] };
                let nearest = if nearest > lows[lane] { nearest } else { lows[lane] };
                sums[lane] += (nearest - value) * (nearest - value);
            }
        }
        sums
    }
}

fn bounds<'a>(table: &[f32], width: usize, rows: impl Iterator<Item = &'a u32>) -> (Vec<f32>, Vec<f32>) {
    let (mut lows, mut highs) = (vec![f32::MAX; width], vec![f32::MIN; width]);
    for &row in rows {
        for ((low, high), &value) in lows.iter_mut().zip(&mut highs).zip(&table[row as usize * width..][..width]) {
            (*low, *high) = (low.min(value), high.max(value));
        }
    }
    (lows, highs)
}

/// Orders rows so that each leaf and each branch is a compact box.
fn arrange(table: &[f32], width: usize, rows: &mut [u32]) {
    if rows.len() <= LANES {
        return;
    }
    // A sample finds the widest column, and overlooks the odd far point as it should.
    let (lows, highs) = bounds(table, width, rows.iter().step_by(rows.len() / LANES));
    let widest = (0..width).max_by(|&a, &b| (highs[a] - lows[a]).total_cmp(&(highs[b] - lows[b]))).unwrap_or(0);
    let unit = if rows.len() > LANES * LANES { LANES * LANES } else { LANES };
    let middle = rows.len().div_ceil(unit) / 2 * unit;
    let value = |row: &u32| table[*row as usize * width + widest];
    rows.select_nth_unstable_by(middle, |a, b| value(a).total_cmp(&value(b)));
    let (left, right) = rows.split_at_mut(middle);
    arrange(table, width, left);
    arrange(table, width, right);
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::{NeighbourIndex, Search};

    /// Tight clusters far from the origin are where dot products lose their digits, and copies make ties.
    #[test]
    fn wide_rows_get_the_same_neighbours_as_measuring_every_one() {
        let (width, count, mut rng) = (43, 21, StdRng::seed_from_u64(1));
        for (offset, levels) in [(0.0, 1000), (3000.0, 1000), (1e15, 1000), (5.0, 1)] {
            let value = |place: usize| offset * (place / width % 3) as f32 + rng.random_range(0..levels) as f32 / 500.0;
            let values: Vec<f32> = (0..2537 * width).map(value).collect();
            let (table, points) = values.split_at(2500 * width);
            let (index, mut searches) = (NeighbourIndex::new(table, width), [(); 37].map(|()| Search::default()));
            for beyond in [-1.0, 1e-8] {
                index.search(points, count, beyond, &mut searches);
                for (point, search) in points.chunks(width).zip(&searches) {
                    let distance =
                        |row: usize| table[row * width..].iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
                    let mut expected: Vec<f32> = (0..2500).map(distance).filter(|&it| it > beyond).collect();
                    expected.sort_by(f32::total_cmp);
                    assert_eq!(index.found(search, count).map(distance).collect::<Vec<_>>(), expected[..count]);
                }
            }
        }
    }
}
