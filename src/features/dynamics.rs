//! The 43 dynamics features: four moments of nine series, and seven shares and rates.

use super::{Batch, Definition, Feature, Stroke};
use crate::timing::KeyClass;

pub(super) const DEFINITION: Definition =
    Definition { name: "dynamics", features: &FEATURES, needs_classes: true, describe };

macro_rules! features {
    ($($series:literal in $unit:literal),*; $($name:literal),*) => {
        [
            $(
                Feature::named(concat!($series, "_mean"), $unit),
                Feature::named(concat!($series, "_sd"), $unit),
                Feature::named(concat!($series, "_skewness"), ""),
                Feature::named(concat!($series, "_kurtosis"), ""),
            )*
            $(Feature::named($name, ""),)*
        ]
    };
}

const FEATURES: [Feature; 43] = features!(
    "hold" in "ms", "flight" in "ms", "signed_flight" in "ms", "interval" in "ms", "weighted_interval" in "ms",
    "hold_alphanumeric" in "ms", "hold_symbol" in "ms", "hold_special" in "ms", "flight_over_hold" in "";
    "share_alphanumeric", "share_symbol", "share_special", "words_per_minute", "share_paired", "share_overlapping",
    "share_corrections"
);

fn describe(batch: Batch<'_>, rows: &mut [f64]) {
    for (window, row) in batch.windows.iter().zip(rows.chunks_mut(FEATURES.len())) {
        row.copy_from_slice(&dynamics(&Stroke::of(batch.keys, batch.intervals, window.keys())));
    }
}

/// One row of the `dynamics` set.
pub fn dynamics(strokes: &[Stroke]) -> Vec<f64> {
    let hold_in = |class: usize| move |it: &Stroke| if it.folded_class() == class { it.hold } else { f64::NAN };
    let series: [&dyn Fn(&Stroke) -> f64; 9] = [
        &|it| it.hold,
        &|it| if it.flight < 0.0 { 0.0 } else { it.flight },
        &|it| it.flight,
        &|it| it.interval,
        &|it| it.interval * it.pair_weight(),
        &hold_in(0),
        &hold_in(1),
        &hold_in(2),
        &|it| it.flight / (it.interval - it.flight),
    ];
    let mut row: Vec<f64> = series.iter().flat_map(|value| moments(strokes.iter().map(value))).collect();
    let count = |wanted: &dyn Fn(&Stroke) -> bool| strokes.iter().filter(|it| wanted(it)).count() as f64;
    let (all, mean_interval) = (strokes.len() as f64, moments(strokes.iter().map(|it| it.interval))[0]);
    row.extend([0, 1, 2].map(|class| count(&|it| it.folded_class() == class) / all));
    row.extend([
        if mean_interval > 0.0 { words_per_minute(mean_interval) } else { f64::NAN },
        count(&|it| it.is_paired) / count(&|it| !it.interval.is_nan()),
        count(&|it| it.flight < 0.0) / count(&|it| !it.flight.is_nan()),
        count(&|it| it.class == KeyClass::Correction) / all,
    ]);
    row
}

/// A word is five keys.
pub fn words_per_minute(mean_interval_ms: f64) -> f64 {
    12_000.0 / mean_interval_ms
}

/// The mean, the population SD, g1 and g2 of the values that are not missing.
fn moments(values: impl Iterator<Item = f64>) -> [f64; 4] {
    let values: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let [m2, m3, m4] =
        [2, 3, 4].map(|power| values.iter().map(|value| (value - mean).powi(power)).sum::<f64>() / count);
    // Rounding in the mean gives equal values a tiny spread, and with it a shape that they do not have.
    let shaped = if m2 > 1e-18 * mean * mean { m2 } else { f64::NAN };
    [mean, m2.sqrt(), m3 / shaped.powf(1.5), m4 / (shaped * shaped) - 3.0]
}
