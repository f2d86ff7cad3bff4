//! The load gauge: a trained detector's score against the person's baseline, smoothed and put into words.

use std::sync::Arc;

use ndarray::{Array1, Array2, Axis, s};
use serde::Serialize;

use crate::evaluate::{Baseline, CompareSettings, Cut, TrainedDetector};
use crate::features::{Feature, Track, Window, Windowing};
use crate::label::{Label, Labelling, Strategy};
use crate::learn::Scaler;
use crate::timing::{BlockKind, Micros, Recording, Session};
use crate::{Progress, Result};

/// The weight of the newest window, which lets about twenty keys tell.
const SMOOTHING: f64 = 0.05;
const MOST_REASONS: usize = 3;
/// A smaller change than this ratio, or than one SD, is not worth a word.
const NOTABLE_RATIO: f64 = 1.15;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reading {
    pub span_us: (Micros, Micros),
    /// The detector's score for this window alone.
    pub score: f64,
    /// The smoothed score: 0 for usual rest typing, [`Gauge::ALARM_LEVEL`] at the threshold, and toward 100 beyond.
    pub level: f64,
}

/// Follows one session, live or saved, with a trained load detector.
pub struct Gauge {
    trained: Arc<TrainedDetector>,
    /// It says which conditions are rest.
    labelling: Labelling,
    /// The person's sessions up to the one being judged, which is the last.
    sessions: Vec<Session>,
    track: Track,
    /// The kinds of the blocks when the baseline was last looked for.
    looked: Option<Vec<BlockKind>>,
    baseline: Option<(Baseline, Option<Scaler>)>,
    baseline_share: f64,
    windows_seen: usize,
    readings: Vec<Reading>,
    smoothed: Option<(f64, Array1<f64>)>,
}

impl Gauge {
    pub const ALARM_LEVEL: f64 = 50.0;

    /// `sessions` ends with the one to judge, whose keys come through [`Self::catch_up`].
    /// The conditions that `labelling` calls rest can give the baseline, beside those that the detector knows.
    pub fn new(trained: Arc<TrainedDetector>, labelling: &Labelling, sessions: Vec<Session>) -> Self {
        let mut known = trained.settings.labelling.with_usual_conditions();
        labelling.rest.iter().for_each(|name| known.assign(name, Some(Label::Rest)));
        let windowing = Windowing { stride: 1, ..trained.settings.windowing };
        Self {
            track: Track::of(&Recording::default(), trained.detector().features, windowing),
            trained,
            labelling: known,
            sessions,
            looked: None,
            baseline: None,
            baseline_share: 0.0,
            windows_seen: 0,
            readings: Vec::new(),
            smoothed: None,
        }
    }

    /// Starts again, as after keys were erased.
    pub fn reset(&mut self) {
        *self = Self::new(Arc::clone(&self.trained), &self.labelling, std::mem::take(&mut self.sessions));
    }

    pub fn trained(&self) -> &TrainedDetector {
        &self.trained
    }

    /// One for each window past the baseline.
    pub fn readings(&self) -> &[Reading] {
        &self.readings
    }

    /// How much of the baseline is in, until all of it is.
    pub fn awaited_baseline(&self) -> Option<f64> {
        self.baseline.is_none().then_some(self.baseline_share)
    }

    pub fn catch_up(&mut self, recording: &Recording) -> Result<()> {
        self.track.catch_up(recording);
        self.look_for_baseline(recording);
        let Some((baseline, scaler)) = &self.baseline else { return Ok(()) };
        let first = std::mem::replace(&mut self.windows_seen, self.track.windows.len());
        let values = self.track.values.slice(s![first.., ..]);
        let scores =
            self.trained.fitted.model.score(relative(scaler, values.to_owned()).view(), &Progress::default())?;
        let place = self.sessions.len().saturating_sub(1);
        for ((window, values), score) in self.track.windows[first..].iter().zip(values.rows()).zip(scores) {
            if !score.is_nan()
                && recording.marks.blocks[window.block].kind.is_analysed()
                && !baseline.is_not_past(place, window)
                && !window.is_constant(&self.track.intervals)
            {
                let (smooth_score, smooth_values) = self.smoothed.get_or_insert_with(|| (score, values.to_owned()));
                smooth(smooth_score, score);
                smooth_values.zip_mut_with(&values, |so_far, &value| smooth(so_far, value));
                let level = level(&self.trained, *smooth_score);
                self.readings.push(Reading { span_us: window.span_us(&recording.keys), score, level });
            }
        }
        Ok(())
    }

    /// The baseline is the one that an analysis would take. It is looked for only when it can have changed.
    fn look_for_baseline(&mut self, recording: &Recording) {
        let (blocks, wanted) = (&recording.marks.blocks, self.trained.settings.baseline);
        let kinds: Vec<BlockKind> = blocks.iter().map(|block| block.kind).collect();
        if self.baseline.is_some() && self.looked.as_ref() == Some(&kinds) {
            return;
        }
        let (labelling, has_begun) = (self.labelling(recording), kinds.iter().any(|kind| kind.is_analysed()));
        let counts = |window: &&Window| {
            let block = &blocks[window.block];
            let is_rest = || block.condition.as_ref().and_then(|it| labelling.of_condition(it)) == Some(Label::Rest);
            !window.is_constant(&self.track.intervals)
                && ((block.kind == BlockKind::Calibration && !has_begun)
                    || (block.kind.is_analysed() && (labelling.strategy != Strategy::Condition || is_rest())))
        };
        let own = self.track.windows.iter().filter(counts).take(wanted).count();
        self.baseline_share = own as f64 / wanted.max(1) as f64;

        if !has_begun || (self.looked.replace(kinds.clone()) == Some(kinds) && own < wanted) {
            return;
        }
        if let Some(session) = self.sessions.last_mut() {
            session.recording.clone_from(recording);
        }
        let settings = CompareSettings { labelling, ..self.trained.settings.clone() };
        let cuts = Cut::all(&self.sessions, &settings);

        let baseline = Baseline::of_each(&cuts, &settings).pop().flatten();
        if baseline.as_ref() != self.baseline.as_ref().map(|(baseline, _)| baseline) {
            let set = self.trained.detector().features;
            self.baseline = baseline.map(|baseline| (baseline.clone(), baseline.scaler(&cuts, set)));
            (self.windows_seen, self.readings, self.smoothed) = (0, Vec::new(), None);
        }
    }

    /// By condition, unless the session starts without one or the detector learnt from other labels. Its
    /// first windows are then the baseline, as they are where labels come from ratings.
    fn labelling(&self, recording: &Recording) -> Labelling {
        let first = recording.marks.blocks.iter().find(|block| block.kind.is_analysed());
        let by_condition =
            self.labelling.strategy == Strategy::Condition && first.is_some_and(|it| it.condition.is_some());
        self.labelling.by(if by_condition { Strategy::Condition } else { Strategy::Tlx })
    }

    /// The conditions that can give the baseline, where it has to come from one.
    pub fn rest_conditions(&self) -> Option<&[String]> {
        let labelling = self.labelling(&self.sessions.last()?.recording);
        (labelling.strategy == Strategy::Condition).then_some(&self.labelling.rest)
    }

    /// The features that lie furthest from the baseline now, such as "pauses 2.1× longer than baseline".
    pub fn reasons(&self) -> Vec<String> {
        let (Some((_, now)), Some((_, scaler @ Some(calm)))) = (&self.smoothed, &self.baseline) else {
            return Vec::new();
        };
        let both = ndarray::stack![Axis(0), *now, Array1::from(calm.means().to_vec())];
        let standard = self.trained.fitted.model.standard_scores(relative(scaler, both));
        let mut moved: Vec<(usize, f64)> = (&standard.row(0) - &standard.row(1)).into_iter().enumerate().collect();
        moved.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let features = self.trained.detector().features.features();
        let say = |&(column, sds): &(usize, f64)| reason(&features[column], now[column], calm.means()[column], sds);
        moved.iter().filter_map(say).take(MOST_REASONS).collect()
    }
}

fn relative(scaler: &Option<Scaler>, values: Array2<f64>) -> Array2<f64> {
    if let Some(scaler) = scaler { scaler.apply(values) } else { values }
}

fn smooth(so_far: &mut f64, value: f64) {
    if !value.is_nan() {
        *so_far = if so_far.is_nan() { value } else { *so_far + SMOOTHING * (value - *so_far) };
    }
}

/// Each further step of the distance from usual rest typing to the threshold halves what is left of the scale.
fn level(trained: &TrainedDetector, score: f64) -> f64 {
    let at = |rate: f64| trained.fitted.held_out.threshold(rate).unwrap_or(score);
    let (usual, threshold) = (at(0.5), at(trained.settings.false_alarm_rate));
    let steps = (score - usual).max(0.0) / (threshold - usual).max(f64::MIN_POSITIVE);
    100.0 * (1.0 - (1.0 - Gauge::ALARM_LEVEL / 100.0).powf(steps))
}

fn reason(feature: &Feature, now: f64, calm: f64, sds: f64) -> Option<String> {
    let ratio = match feature.unit {
        "ms" => now / calm,
        _ if feature.is_logarithmic() => (now - calm).exp(),
        _ => {
            let way = if now > calm { "higher" } else { "lower" };
            return (sds.abs() >= 1.0).then(|| format!("{} {way} than baseline", feature.title));
        }
    };
    let (times, way) = if ratio >= 1.0 { (ratio, "longer") } else { (1.0 / ratio, "shorter") };
    (times >= NOTABLE_RATIO).then(|| format!("{} {times:.1}× {way} than baseline", feature.title))
}
