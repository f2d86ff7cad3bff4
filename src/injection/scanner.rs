//! Alerts on a recording, saved or still growing: bursts key by key, and whole windows.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::burst::{BURST_KEYS, burst_score};
use super::{FALSE_ALARM_RATE, ScriptDetector, View, WINDOW_KEYS};
use crate::features::Stroke;
use crate::stats::quantile;
use crate::timing::{IntervalRule, Intervals, Micros, Recording, millis};
use crate::words::{clock, count};
use crate::{Progress, Result};

/// Bounds the memory that a long recording takes.
const KEYS_AT_ONCE: usize = 200_000;

/// A detector with its thresholds, and what it learnt from in words.
pub struct Alarm {
    detector: ScriptDetector,
    /// In the order of [`View::ALL`].
    thresholds: [f64; 4],
    pub source: String,
}

impl Alarm {
    pub fn new(detector: ScriptDetector, source: String) -> Self {
        let threshold =
            |view: View| quantile(&mut detector.held_out(view).to_vec(), 1.0 - FALSE_ALARM_RATE).unwrap_or(f64::NAN);
        Self { thresholds: View::ALL.map(threshold), detector, source }
    }

    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Alarm>> =
            LazyLock::new(|| Arc::new(Alarm::new(ScriptDetector::built_in(), "the built-in human ranges".to_owned())));
        Arc::clone(&BUILT_IN)
    }

    /// By how much each window lies above its threshold.
    fn margins(&self, windows: &[&[Stroke]], progress: &Progress) -> Result<Vec<f64>> {
        let threshold = |window: &[Stroke]| {
            View::ALL.iter().position(|view| *view == View::of(window)).map_or(f64::NAN, |place| self.thresholds[place])
        };
        let mut margins = self.detector.score(windows, progress)?;
        for (margin, window) in margins.iter_mut().zip(windows) {
            *margin -= threshold(window);
            // People who were recorded with less must not blind it to what the built-in ranges see.
            if self.detector.judges_as(View::of(window)) != Some(View::of(window)) {
                *margin = margin.max(Self::built_in().margins(&[window], progress)?[0]);
            }
        }
        Ok(margins)
    }
}

/// Keys in a row that look scripted.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Alert {
    pub start_ms: f64,
    pub end_ms: f64,
    pub keys: usize,
    /// By how much its worst part lay above the threshold.
    pub score: f64,
    /// Of that part.
    pub reasons: Vec<String>,
    #[serde(skip)]
    own: Range<usize>,
}

impl Alert {
    pub fn heading(&self) -> String {
        format!(
            "{} from {} to {}, score {:.2}",
            count(self.keys, "key"),
            clock(self.start_ms / 1e3),
            clock(self.end_ms / 1e3),
            self.score.max(0.01)
        )
    }
}

/// The alerts of one recording so far. After keys are erased, start a new one.
pub struct Scanner {
    /// It can be replaced as the recording goes on.
    pub alarm: Arc<Alarm>,
    pub alerts: Vec<Alert>,
    pub windows: usize,
    pub flagged: usize,
    intervals: Intervals,
    keys_seen: usize,
    /// The last key of the latest burst.
    burst_key: Option<usize>,
}

impl Scanner {
    pub fn new(alarm: Arc<Alarm>) -> Self {
        Self {
            alarm,
            alerts: Vec::new(),
            windows: 0,
            flagged: 0,
            intervals: Intervals::default(),
            keys_seen: 0,
            burst_key: None,
        }
    }

    /// Of a recording that has ended.
    pub fn of(alarm: Arc<Alarm>, recording: &Recording, progress: &Progress) -> Result<Self> {
        let mut scanner = Self::new(alarm);
        scanner.scan(recording, recording.keys.len(), progress).map(|()| scanner)
    }

    pub fn by_built_in_ranges(recording: &Recording) -> Self {
        Self::of(Alarm::built_in(), recording, &Progress::default()).expect("only a cancel stops the ranges")
    }

    pub fn keys(&self) -> usize {
        self.keys_seen
    }

    /// Follows a recording as it grows, up to the first key that may yet be released at `now_us`.
    pub fn catch_up(&mut self, recording: &Recording, now_us: Micros) -> Result<()> {
        self.scan(recording, Stroke::settled(&recording.keys, self.keys_seen, now_us), &Progress::default())
    }

    fn scan(&mut self, recording: &Recording, until: usize, progress: &Progress) -> Result<()> {
        while self.keys_seen < until {
            self.intervals.catch_up(recording, &IntervalRule::UNABRIDGED);
            let new = self.keys_seen..until.min(self.keys_seen + KEYS_AT_ONCE);
            let first = new.start.saturating_sub(WINDOW_KEYS);
            let strokes = Stroke::of(&recording.keys, &self.intervals, first..new.end);
            let window = |end: usize, size: usize| Stroke::alone(&strokes[end - size - first..end - first]);
            let whole: Vec<Vec<Stroke>> = (new.start + 1..=new.end)
                .filter(|end| end % WINDOW_KEYS == 0)
                .map(|end| window(end, WINDOW_KEYS))
                .collect();
            let mut margins =
                self.alarm.margins(&whole.iter().map(Vec::as_slice).collect::<Vec<_>>(), progress)?.into_iter();
            for end in (new.start + 1).max(BURST_KEYS)..=new.end {
                if let Some(score) = burst_score(&strokes[end - BURST_KEYS - first..end - first]) {
                    self.burst_key = Some(end - 1);
                    self.raise(recording, end, score, &window(end, BURST_KEYS));
                }
                if end % WINDOW_KEYS == 0 {
                    let (margin, has_burst) =
                        (margins.next().filter(|&it| it > 0.0), self.burst_key >= Some(end - WINDOW_KEYS));
                    (self.windows, self.flagged) =
                        (self.windows + 1, self.flagged + usize::from(margin.is_some() || has_burst));
                    // A burst says more exactly where it was.
                    margin
                        .filter(|_| !has_burst)
                        .into_iter()
                        .for_each(|score| self.raise(recording, end, score, &window(end, WINDOW_KEYS)));
                }
            }
            self.keys_seen = new.end;
        }
        Ok(())
    }

    /// Joins an alert that these keys touch.
    fn raise(&mut self, recording: &Recording, end: usize, score: f64, strokes: &[Stroke]) {
        let earlier = self.alerts.pop_if(|last| last.own.end + strokes.len() >= end);
        let own = earlier.as_ref().map_or(end, |it| it.own.start).min(end - strokes.len())..end;
        let (score, reasons) = earlier.filter(|it| it.score >= score).map_or_else(
            || (score, self.alarm.detector.ranges(View::of(strokes)).reasons(strokes)),
            |it| (it.score, it.reasons),
        );
        let [start_ms, end_ms] = [own.start, end - 1].map(|key| millis(recording.keys[key].press_us));
        self.alerts.push(Alert { start_ms, end_ms, keys: own.len(), score, reasons, own });
    }

    /// How many keys look scripted, where that is more than the odd window which any person has.
    pub fn suspect_keys(&self) -> Option<usize> {
        let is_suspect = self.burst_key.is_some()
            || (self.flagged >= 2 && 5 * self.flagged >= self.windows)
            || (self.flagged > 0 && self.flagged == self.windows);
        is_suspect.then(|| self.alerts.iter().map(|alert| alert.keys).sum())
    }
}
