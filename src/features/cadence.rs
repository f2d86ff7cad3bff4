//! The 19 cadence features of a window of keys. A zero denominator gives 0, as a constant series is the very thing sought.

use super::{Batch, Definition, Feature, Stroke};
use crate::stats::{entropy_bits, mean, sample_sd, sorted_quantile};
use crate::timing::KeyClass;

pub(super) const DEFINITION: Definition =
    Definition { name: "cadence", features: &FEATURES, needs_classes: false, describe };

const FEATURES: [Feature; 19] = [
    Feature::named("iki_mean_ms", "ms"),
    Feature::named("iki_std_ms", "ms"),
    Feature::named("iki_cv", ""),
    Feature::named("iki_median_ms", "ms"),
    Feature::named("iki_min_ms", "ms"),
    Feature::named("iki_iqr_ms", "ms"),
    Feature::named("iki_entropy", "bits"),
    Feature::named("frac_iki_sub20ms", ""),
    Feature::named("iki_autocorr_lag1", ""),
    Feature::named("dwell_mean_ms", "ms"),
    Feature::named("dwell_std_ms", "ms"),
    Feature::named("dwell_cv", ""),
    Feature::named("flight_mean_ms", "ms"),
    Feature::named("flight_std_ms", "ms"),
    Feature::named("typing_speed_cps", "1/s"),
    Feature::named("correction_rate", ""),
    Feature::named("pause_count", ""),
    Feature::named("longest_pause_ms", "ms"),
    Feature::named("digraph_var_ratio", ""),
];

fn describe(batch: Batch<'_>, rows: &mut [f64]) {
    for (window, row) in batch.windows.iter().zip(rows.as_chunks_mut().0) {
        *row = cadence(&Stroke::of(batch.keys, batch.intervals, window.keys()));
    }
}

/// A zero denominator gives 0.
pub fn ratio(above: Option<f64>, below: Option<f64>) -> Option<f64> {
    above.zip(below).map(|(above, below)| if below == 0.0 { 0.0 } else { above / below })
}

/// One row of the `cadence` set.
pub fn cadence(strokes: &[Stroke]) -> [f64; 19] {
    let [intervals, holds, flights] = [|it: &Stroke| it.interval, |it: &Stroke| it.hold, |it: &Stroke| it.flight]
        .map(|timing| Stroke::present(strokes, timing));
    let mut sorted = intervals.clone();
    sorted.sort_unstable_by(f64::total_cmp);
    // Rounding in the mean would give equal values a tiny spread.
    let spread =
        |values: &[f64]| sample_sd(values).map(|sd| if values.iter().all(|it| *it == values[0]) { 0.0 } else { sd });
    let (centre, sd, at) = (mean(&intervals), spread(&intervals), |share: f64| sorted_quantile(&sorted, share));
    let how_many = |is: fn(f64) -> bool| centre.map(|_| intervals.iter().filter(|&&ms| is(ms)).count() as f64);
    let mut bins = [0; 51];
    intervals.iter().for_each(|ms| bins[((ms / 20.0) as usize).min(50)] += 1);
    let lagged = centre.map(|centre| intervals.array_windows().map(|[a, b]| (a - centre) * (b - centre)).sum());
    let triples: Vec<f64> = intervals.windows(3).filter_map(sample_sd).map(|sd| sd * sd).collect();
    let corrections = strokes.iter().filter(|it| it.class == KeyClass::Correction).count();
    let values = [
        centre,
        sd,
        ratio(sd, centre),
        at(0.5),
        at(0.0),
        at(0.75).zip(at(0.25)).map(|(high, low)| high - low),
        entropy_bits(&bins),
        ratio(how_many(|ms| ms < 20.0), Some(intervals.len() as f64)),
        ratio(lagged, sd.map(|sd| sd * sd * (intervals.len() - 1) as f64)),
        mean(&holds),
        spread(&holds),
        ratio(spread(&holds), mean(&holds)),
        mean(&flights),
        spread(&flights),
        ratio(Some(1000.0), centre),
        Stroke::have_classes(strokes).then(|| corrections as f64 / strokes.len() as f64),
        how_many(|ms| ms > 500.0),
        at(1.0),
        ratio(mean(&triples), sd.map(|sd| sd * sd)),
    ];
    values.map(|value| value.unwrap_or(f64::NAN))
}
