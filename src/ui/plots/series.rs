//! A long series reduced to a minimum and a maximum per pixel, and never joined across a break.

use std::ops::Range;

/// Points that one summary covers.
const BLOCK: usize = 32;

#[derive(Clone, Debug, Default)]
pub struct Series {
    xs: Vec<f64>,
    ys: Vec<f32>,
    /// The least and greatest of each block, so that a wide view need not visit every point.
    blocks: Vec<(f32, f32)>,
    /// The first `x` of each block. Stepping through these misses the cache far less than searching `xs` does.
    block_starts: Vec<f64>,
    /// The points that start a new line.
    breaks: Vec<usize>,
}

impl Series {
    /// `x` never falls. A missing `y` is left out.
    pub fn push(&mut self, x: f64, y: f64, joined: bool) {
        let y = y as f32;
        if !joined || !y.is_finite() {
            self.breaks.push(self.xs.len());
        }
        if y.is_finite() {
            match self.blocks.get_mut(self.xs.len() / BLOCK) {
                Some((least, most)) => (*least, *most) = (least.min(y), most.max(y)),
                None => {
                    self.blocks.push((y, y));
                    self.block_starts.push(x);
                }
            }
            self.xs.push(x);
            self.ys.push(y);
        }
    }

    pub fn newest(&self) -> Option<[f64; 2]> {
        Some([*self.xs.last()?, f64::from(*self.ys.last()?)])
    }

    /// The point nearest to `x`, if a line passes there.
    pub fn nearest(&self, x: f64) -> Option<[f64; 2]> {
        let next = self.xs.partition_point(|&other| other <= x);
        let (before, after) = (self.xs.get(next.checked_sub(1)?)?, self.xs.get(next)?);
        let nearest = if x - before < after - x { next - 1 } else { next };
        self.breaks.binary_search(&next).is_err().then(|| [self.xs[nearest], f64::from(self.ys[nearest])])
    }

    /// The lines that draw the span from `from` to `to` on this many pixels.
    pub fn lines(&self, (from, to): (f64, f64), pixels: usize) -> Vec<Vec<[f64; 2]>> {
        // One point beyond each edge carries the line out of view.
        let mut next = self.xs.partition_point(|&x| x < from).saturating_sub(1);
        let end = (self.xs.partition_point(|&x| x <= to) + 1).min(self.xs.len());
        let pixel = (to - from) / pixels.max(1) as f64;
        let mut lines: Vec<Vec<[f64; 2]>> = Vec::new();
        let mut breaks = self.breaks[self.breaks.partition_point(|&start| start < next)..].iter().peekable();
        while next < end {
            // Columns lie on a fixed grid, so that a scrolling trace does not shimmer.
            let x = self.xs[next];
            let column_end = ((x / pixel).floor() + 1.0) * pixel;
            let stop = self.first_from(next, column_end).clamp(next + 1, end);
            let (least, most) = self.extremes(next..stop);
            if std::iter::from_fn(|| breaks.next_if(|&&start| start < stop)).count() > 0 || lines.is_empty() {
                lines.push(Vec::new());
            }
            if let Some(line) = lines.last_mut() {
                let (first, second) = if self.ys[next] <= self.ys[stop - 1] { (least, most) } else { (most, least) };
                line.push([x, f64::from(first)]);
                line.extend((least < most).then_some([x, f64::from(second)]));
            }
            next = stop;
        }
        // A point beyond the edge that joins nothing in view would only stretch the scale.
        lines.retain(|line| line[0][0] <= to && line[line.len() - 1][0] >= from);
        lines
    }

    /// The first point from `next` on that is not before `x`.
    fn first_from(&self, next: usize, x: f64) -> usize {
        let later_blocks = self.block_starts[next / BLOCK + 1..].iter().take_while(|&&start| start < x);
        let block = next / BLOCK + later_blocks.count();
        let inside = (block * BLOCK).max(next)..((block + 1) * BLOCK).min(self.xs.len());
        inside.start + self.xs[inside].iter().filter(|&&other| other < x).count()
    }

    fn extremes(&self, Range { start, end }: Range<usize>) -> (f32, f32) {
        let first_whole = start.next_multiple_of(BLOCK).min(end);
        let last_whole = (end / BLOCK * BLOCK).max(first_whole);
        let loose = self.ys[start..first_whole].iter().chain(&self.ys[last_whole..end]).map(|&y| (y, y));
        let whole = self.blocks[first_whole / BLOCK..last_whole / BLOCK].iter().copied();
        loose.chain(whole).fold((f32::MAX, f32::MIN), |(least, most), (low, high)| (least.min(low), most.max(high)))
    }
}

#[cfg(test)]
mod tests {
    use super::Series;

    #[test]
    fn one_long_pause_among_a_million_intervals_stays_visible() {
        let mut series = Series::default();
        (0..1_000_000).for_each(|at| series.push(f64::from(at), if at == 765_432 { 9000.0 } else { 150.0 }, true));
        let points = series.lines((0.0, 1e6), 1000).concat();
        assert!(points.len() <= 2002);
        assert_eq!(points.iter().filter(|point| point[1] == 9000.0).count(), 1);
    }

    #[test]
    fn each_column_holds_the_extremes_of_its_own_points() {
        let mut series = Series::default();
        (0..1000).for_each(|at| series.push(f64::from(at), f64::from(at), true));
        let expected = (0..10).flat_map(|column| [0, 99].map(|it| [100 * column, 100 * column + it].map(f64::from)));
        assert_eq!(series.lines((0.0, 1000.0), 10).concat(), expected.collect::<Vec<_>>());
    }

    #[test]
    fn a_line_is_not_joined_across_a_break() {
        let mut series = Series::default();
        for (x, joined) in [(0.0, false), (1.0, true), (50.0, false), (51.0, true)] {
            series.push(x, x, joined);
        }
        assert_eq!(series.lines((0.0, 60.0), 600), [vec![[0.0, 0.0], [1.0, 1.0]], vec![[50.0, 50.0], [51.0, 51.0]]]);
        assert_eq!([0.7, 20.0, 55.0].map(|x| series.nearest(x)), [Some([1.0, 1.0]), None, None]);
    }
}
