//! A window as the row of numbers that a detector of scripts works on.

use ndarray::Array3;

use super::{HumanRanges, ScriptKind, Window};
use crate::features::{Stroke, Texture, cadence};
use crate::learn::lstm::{Autoencoder, Lesson};
use crate::stats::spread;
use crate::{Progress, Result};

const LSTM_WINDOWS: usize = 96;
const LSTM_EPOCHS: usize = 40;

pub(super) const COLUMNS: usize = 58;
/// Columns that a reader does not fill are NaN.
pub(super) type Row = [f32; COLUMNS];
/// The places in a row of texture of the ranges' own score, which the cadence follows, and of the longest pauses.
pub(super) const RANGES_SCORE: usize = 38;
const LONGEST_PAUSES: usize = 0;

fn row(values: impl IntoIterator<Item = f64>) -> Row {
    let mut values = values.into_iter();
    std::array::from_fn(|_| values.next().map_or(f32::NAN, |value| value as f32))
}

/// A row of texture with nothing that shows long pauses.
pub(super) fn without_pauses(row: &Row) -> Row {
    std::array::from_fn(|place| if place == LONGEST_PAUSES || place > RANGES_SCORE { f32::NAN } else { row[place] })
}

pub(super) enum Reader {
    /// The score of the built-in ranges, and nothing else.
    Ranges,
    Texture(Box<HumanRanges>),
    Cadence,
    Sequence(Box<Autoencoder>),
}

fn sequences(windows: &[&[Stroke]]) -> Array3<f32> {
    // Seconds as logarithms, about 0 at a usual pace. A missing interval is a usual one.
    let scaled = |ms: f64| if ms.is_nan() { 0.0 } else { ((ms + 10.0) / 200.0).ln().min(4.0) as f32 };
    Array3::from_shape_fn((windows.len(), windows[0].len(), 1), |(window, key, _)| {
        scaled(windows[window][key].interval)
    })
}

impl Reader {
    /// `windows` are people's, and there is at least one.
    pub(super) fn fit(kind: ScriptKind, windows: &[&Window], seed: u64, progress: &Progress) -> Result<Self> {
        let strokes = |place: usize| &windows[place].keys.strokes[..];
        Ok(match kind {
            ScriptKind::Ranges => Self::Ranges,
            ScriptKind::Texture => Self::Texture(Box::new(HumanRanges::of((0..windows.len()).map(strokes)))),
            ScriptKind::Speed | ScriptKind::Trees | ScriptKind::OneClass(_) => Self::Cadence,
            ScriptKind::Lstm => {
                let some = sequences(&spread(windows.len(), LSTM_WINDOWS).map(strokes).collect::<Vec<_>>());
                let lesson =
                    Lesson { sequences: some.view(), channel_weights: &[1.0], epochs: LSTM_EPOCHS, seed, progress };
                Self::Sequence(Box::new(Autoencoder::fit(lesson, |_| {})?))
            }
        })
    }

    pub(super) fn read(&self, strokes: &[Stroke]) -> Row {
        match self {
            Self::Ranges => row([HumanRanges::built_in().score(strokes, &Texture::of(strokes))]),
            Self::Texture(ranges) => {
                let texture = Texture::of(strokes);
                let summaries = texture
                    .strengths()
                    .into_iter()
                    .chain([ranges.looseness(&texture), ranges.score(strokes, &texture)]);
                row(texture.shape.into_iter().chain(texture.ties).chain(summaries).chain(cadence(strokes)))
            }
            Self::Cadence => row(cadence(strokes)),
            Self::Sequence(network) => {
                let recalled = network.read(sequences(&[strokes]).view())[0];
                row(recalled.fingerprint.into_iter().chain([recalled.error]).map(f64::from))
            }
        }
    }
}
