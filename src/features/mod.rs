//! Windows of intervals, and the numbers that describe each.
//!
//! It knows no labels. Every window is computed afresh from its own intervals, so a live view and a
//! saved session agree exactly and nothing drifts. A missing value is NaN.

mod behaviour;
mod cadence;
mod dynamics;
mod gestures;
mod pause;
mod probes;
mod rhythm;
mod shift;
mod strokes;
mod texture;
mod track;
mod windows;
mod word;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::timing::{Intervals, Keystroke};
pub use behaviour::{BehaviourTrack, BehaviourWindow};
pub use cadence::{cadence, ratio};
pub use dynamics::{dynamics, words_per_minute};
pub use gestures::Gesture;
pub use shift::Shift;
pub use strokes::Stroke;
pub use texture::Texture;
pub use track::Track;
pub use windows::{Window, Windowing};

/// One column of a feature set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    pub name: &'static str,
    pub title: &'static str,
    pub unit: &'static str,
    pub meaning: &'static str,
}

impl Feature {
    const LOG_UNIT: &str = "ln ms";

    const fn named(name: &'static str, unit: &'static str) -> Self {
        Self { name, title: name, unit, meaning: "" }
    }

    const fn logarithmic(name: &'static str, title: &'static str, meaning: &'static str) -> Self {
        Self { name, title, unit: Self::LOG_UNIT, meaning }
    }

    /// Whether a difference in it is the logarithm of a ratio of times.
    pub fn is_logarithmic(&self) -> bool {
        self.unit == Self::LOG_UNIT
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum FeatureSet {
    Rhythm,
    Word,
    Pause,
    WordPause,
    Dynamics,
    Cadence,
}

/// What a feature set is given: the keys of a session, its kept intervals, and some windows on them.
#[derive(Clone, Copy)]
struct Batch<'a> {
    keys: &'a [Keystroke],
    intervals: &'a Intervals,
    windows: &'a [Window],
}

impl Batch<'_> {
    /// The intervals from the first window's start to the last one's end.
    fn covered(&self) -> std::ops::Range<usize> {
        let ends = self.windows.first().zip(self.windows.last());
        ends.map_or(0..0, |(first, last)| first.intervals().start..last.intervals().end)
    }
}

struct Definition {
    name: &'static str,
    features: &'static [Feature],
    needs_classes: bool,
    /// Writes one row for each window of the batch.
    describe: fn(Batch<'_>, &mut [f64]),
}

const WINDOWS_PER_TASK: usize = 2048;

impl FeatureSet {
    pub const ALL: &[Self] = &[Self::Rhythm, Self::Word, Self::Pause, Self::WordPause, Self::Dynamics, Self::Cadence];

    /// Those that describe a window of intervals.
    pub fn for_load() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|set| !set.has_windows_of_keys())
    }

    fn definition(self) -> &'static Definition {
        match self {
            Self::Rhythm => &rhythm::DEFINITION,
            Self::Word => &word::DEFINITION,
            Self::Pause => &pause::PRESS_TIMES,
            Self::WordPause => &pause::WITH_CLASSES,
            Self::Dynamics => &dynamics::DEFINITION,
            Self::Cadence => &cadence::DEFINITION,
        }
    }

    pub fn name(self) -> &'static str {
        self.definition().name
    }

    pub fn features(self) -> &'static [Feature] {
        self.definition().features
    }

    /// Such windows run on across blocks. The others are of intervals.
    pub fn has_windows_of_keys(self) -> bool {
        matches!(self, Self::Dynamics | Self::Cadence)
    }

    pub fn needs_classes(self) -> bool {
        self.definition().needs_classes
    }

    /// Whether all its features are logarithms of times.
    pub fn is_logarithmic(self) -> bool {
        self.features().iter().all(Feature::is_logarithmic)
    }

    /// One row for each window. The windows are in time order.
    pub fn compute(self, keys: &[Keystroke], intervals: &Intervals, windows: &[Window]) -> Array2<f64> {
        let (width, describe) = (self.features().len(), self.definition().describe);
        let mut values = vec![0.0; windows.len() * width];
        values
            .par_chunks_mut(WINDOWS_PER_TASK * width)
            .zip(windows.par_chunks(WINDOWS_PER_TASK))
            .for_each(|(rows, windows)| describe(Batch { keys, intervals, windows }, rows));
        Array2::from_shape_vec((windows.len(), width), values).expect("there is one row for each window")
    }
}
