//! A figure as data: two axes, and marks on them.

use super::Ink;
use crate::evaluate::Estimate;
use crate::stats::extremes;
use crate::words::minus;

#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The stem of its files.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub x: Axis,
    pub y: Axis,
    /// Later marks lie on top.
    pub marks: Vec<Mark>,
    /// Height over width, in print.
    pub aspect: f64,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub title: String,
    pub range: (f64, f64),
    pub ticks: Vec<(f64, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    /// Its entry in the legend, unless empty.
    pub key: String,
    pub ink: Ink,
    pub shape: Shape,
}

/// Widths and radii are in pixels on screen, of which a printed point holds about one and a half.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Line {
        points: Vec<[f64; 2]>,
        width: f32,
    },
    /// Each x with a low and a high y.
    Band(Vec<[f64; 3]>),
    Points {
        points: Vec<[f64; 2]>,
        radius: f32,
    },
    Segments {
        ends: Vec<[[f64; 2]; 2]>,
        width: f32,
    },
    /// The middle and the height of each.
    Bars {
        tops: Vec<[f64; 2]>,
        width: f64,
    },
}

/// Round numbers: at least one, and about `count`.
pub fn round_ticks(span: (f64, f64), count: f64) -> Vec<f64> {
    let step = round_step(span, count);
    ((span.0 / step).ceil() as i64..=(span.1 / step).floor() as i64).map(|steps| steps as f64 * step).collect()
}

fn round_step(span: (f64, f64), count: f64) -> f64 {
    let least = (span.1 - span.0) / count;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}

impl Axis {
    /// Takes in all the values, with a margin.
    pub fn over(title: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let (least, most) = extremes(values).unwrap_or((0.0, 1.0));
        let margin =
            if most - least > 1e-9 * most.abs() { 0.04 * (most - least) } else { (0.1 * most.abs()).max(0.01) };
        let range = (least - margin, most + margin);
        let decimals = (-round_step(range, 7.0).log10().floor()).max(0.0) as usize;
        let ticks = round_ticks(range, 7.0).into_iter().map(|tick| (tick, minus(format!("{tick:.decimals$}"))));
        Self { title: title.into(), range, ticks: ticks.collect() }
    }

    /// From 0 to 1.
    pub fn unit(title: &str) -> Self {
        Self { range: (-0.02, 1.02), ..Self::over(title, [0.0, 1.0]) }
    }

    /// From 0 up, for bars.
    pub fn upward(title: &str, values: impl IntoIterator<Item = f64>) -> Self {
        let axis = Self::over(title, values.into_iter().chain([0.0]));
        Self { range: (0.0, axis.range.1), ..axis }
    }

    /// Names at 0, 1, 2 and so on.
    pub fn columns(names: impl IntoIterator<Item = String>) -> Self {
        let ticks: Vec<_> = names.into_iter().enumerate().map(|(place, name)| (place as f64, name)).collect();
        Self { title: String::new(), range: (-0.6, ticks.len() as f64 - 0.4), ticks }
    }

    /// Names at 0, −1, −2 and so on, so that the first is on top.
    pub fn rows(names: impl IntoIterator<Item = String>) -> Self {
        let Self { title, range, ticks } = Self::columns(names);
        Self { title, range: (-range.1, -range.0), ticks: ticks.into_iter().map(|(at, name)| (-at, name)).collect() }
    }

    /// With at most three ticks, for a small plot.
    pub fn sparse(self) -> Self {
        let step = self.ticks.len().div_ceil(3).max(1);
        Self { ticks: self.ticks.into_iter().step_by(step).collect(), ..self }
    }

    /// What a position means, in words. Where the ticks are not the positions' own numbers, it is the nearest tick.
    pub fn reading(&self, value: f64) -> Option<String> {
        let nearest = self.ticks.iter().min_by(|a, b| (a.0 - value).abs().total_cmp(&(b.0 - value).abs()))?;
        let decimals = (2.0 - (self.range.1 - self.range.0).log10()).clamp(0.0, 6.0).ceil() as usize;
        let is_number =
            |(at, name): &(f64, String)| name.replace('−', "-").parse().is_ok_and(|it: f64| (it - at).abs() < 1e-6);
        let value = if !self.title.is_empty() && self.ticks.iter().all(is_number) {
            minus(format!("{value:.decimals$}"))
        } else {
            nearest.1.clone()
        };
        Some(if self.title.is_empty() { value } else { format!("{}: {value}", self.title) })
    }

    /// For marks at the logarithms of values from the first tick to the last.
    pub fn logarithmic(title: &str, ticks: impl IntoIterator<Item = (f64, impl ToString)>) -> Self {
        let ticks: Vec<_> = ticks.into_iter().map(|(value, name)| (value.ln(), name.to_string())).collect();
        Self { ticks: ticks.clone(), ..Self::over(title, ticks.iter().flat_map(|tick| [tick.0 - 0.06, tick.0 + 0.06])) }
    }
}

impl Chart {
    pub fn new(name: impl Into<String>, title: impl Into<String>, x: Axis, y: Axis, marks: Vec<Mark>) -> Self {
        let (name, title) = (name.into(), title.into());
        Self { name, title, caption: String::new(), x, y, marks, aspect: 0.68, simulated: false }
    }

    /// As tall as its rows need.
    pub fn fitted_to_rows(self) -> Self {
        Self { aspect: (0.085 * self.y.ticks.len() as f64).clamp(0.2, 1.6), ..self }
    }

    /// A guide from bottom to top, beneath the marks.
    pub fn with_guide_at_x(mut self, x: f64) -> Self {
        self.marks.insert(0, Mark::line("", Ink::GUIDE, vec![[x, self.y.range.0], [x, self.y.range.1]], 1.0));
        self
    }

    pub fn with_guide_at_y(mut self, y: f64) -> Self {
        self.marks.insert(0, Mark::line("", Ink::GUIDE, vec![[self.x.range.0, y], [self.x.range.1, y]], 1.0));
        self
    }

    /// In the order in which they should be read, which is from the top mark down.
    pub fn legend(&self) -> impl Iterator<Item = &Mark> {
        self.marks.iter().rev().filter(|mark| !mark.key.is_empty())
    }
}

impl Mark {
    pub fn new(ink: Ink, shape: Shape) -> Self {
        Self { key: String::new(), ink, shape }
    }

    pub fn line(key: impl Into<String>, ink: Ink, points: Vec<[f64; 2]>, width: f32) -> Self {
        Self { key: key.into(), ink, shape: Shape::Line { points, width } }
    }

    pub fn points(key: impl Into<String>, ink: Ink, points: Vec<[f64; 2]>, radius: f32) -> Self {
        Self { key: key.into(), ink, shape: Shape::Points { points, radius } }
    }

    /// Means with their intervals. `place` turns a position and a value into a point.
    pub fn estimates(key: &str, ink: Ink, estimates: &[(f64, Estimate)], place: fn(f64, f64) -> [f64; 2]) -> [Self; 2] {
        let ends = estimates.iter().filter_map(|(at, it)| Some([place(*at, it.low?), place(*at, it.high?)]));
        let means = estimates.iter().map(|(at, it)| place(*at, it.mean));
        [
            Self::new(ink.solid(), Shape::Segments { ends: ends.collect(), width: 1.8 }),
            Self::points(key, ink, means.collect(), 4.2),
        ]
    }

    /// Every point that it covers.
    pub fn extent(&self) -> Vec<[f64; 2]> {
        match &self.shape {
            Shape::Line { points, .. } | Shape::Points { points, .. } | Shape::Bars { tops: points, .. } => {
                points.clone()
            }
            Shape::Band(slices) => slices.iter().flat_map(|&[x, low, high]| [[x, low], [x, high]]).collect(),
            Shape::Segments { ends, .. } => ends.as_flattened().to_vec(),
        }
    }
}

/// A value at a position along the x axis.
pub(super) fn upright(at: f64, value: f64) -> [f64; 2] {
    [at, value]
}

/// A value in one of [`Axis::rows`].
pub(super) fn in_row(row: f64, value: f64) -> [f64; 2] {
    [value, -row]
}

/// The xs (0) or ys (1) of all the marks.
pub(super) fn coordinates(marks: &[Mark], which: usize) -> Vec<f64> {
    marks.iter().flat_map(Mark::extent).map(|point| point[which]).collect()
}

/// A fixed offset from −0.5 to 0.5, which keeps people's dots from hiding one another.
pub(super) fn scatter(place: usize) -> f64 {
    (place as f64 * 0.618_034).fract() - 0.5
}
