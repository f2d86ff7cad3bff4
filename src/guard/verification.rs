//! Judging typing against a profile, window by window and as a whole.

use std::sync::Arc;

use serde::Serialize;

use super::Profile;
use crate::features::{Stroke, words_per_minute};
use crate::identity::{KeyWindow, Typing};
use crate::stats::mean;
use crate::timing::{IntervalRule, Intervals, Micros, Recording, millis};
use crate::{Progress, Result};

/// The shares of anomalous windows below which a session is legitimate, and above which it is an impostor's.
const LEGITIMATE_SHARE: f64 = 0.25;
const IMPOSTOR_SHARE: f64 = 0.60;
/// Bounds the memory that a long replay takes.
const WINDOWS_AT_ONCE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Legitimate,
    Uncertain,
    /// Of a window.
    Anomaly,
    /// Of a session.
    Impostor,
}

impl Verdict {
    /// Of a session, by the share of it that was anomalous.
    pub(super) fn of_share(share: f64) -> Self {
        match share {
            _ if share < LEGITIMATE_SHARE => Self::Legitimate,
            _ if share > IMPOSTOR_SHARE => Self::Impostor,
            _ => Self::Uncertain,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Legitimate => "legitimate",
            Self::Uncertain => "uncertain",
            Self::Anomaly => "anomaly",
            Self::Impostor => "impostor",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Judged {
    pub end_ms: f64,
    pub score: f64,
    pub verdict: Verdict,
    /// Its fingerprint on the profile's plane.
    #[serde(skip)]
    pub point: [f64; 2],
}

/// The verdicts on one stretch of typing so far.
pub struct Verification {
    pub profile: Arc<Profile>,
    pub windows: Vec<Judged>,
    /// Of the recording that is being followed, with their sum.
    intervals: Intervals,
    total_us: f64,
    keys: usize,
    mean_interval_ms: Option<f64>,
}

impl Verification {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self {
            profile,
            windows: Vec::new(),
            intervals: Intervals::default(),
            total_us: 0.0,
            keys: 0,
            mean_interval_ms: None,
        }
    }

    /// Judges typing that has ended.
    pub fn of(profile: Arc<Profile>, typing: &Typing, progress: &Progress) -> Result<Self> {
        let intervals = Stroke::present(typing.strokes(), |it| it.interval);
        let mut verification = Self { keys: typing.keys(), mean_interval_ms: mean(&intervals), ..Self::new(profile) };
        let starts: Vec<usize> = typing.starts(0..usize::MAX, Profile::WINDOW, Profile::STRIDE).collect();
        for some in starts.chunks(WINDOWS_AT_ONCE) {
            progress.check()?;
            verification.judge(&some.iter().map(|&first| typing.window(first, Profile::WINDOW)).collect::<Vec<_>>())?;
        }
        Ok(verification)
    }

    /// Follows a recording as it grows, and judges the windows whose holds are all known at `now_us`.
    pub fn catch_up(&mut self, recording: &Recording, now_us: Micros) -> Result<()> {
        let (keys, next_key) = (&recording.keys, Profile::STRIDE * self.windows.len());
        if std::mem::replace(&mut self.keys, keys.len()) != keys.len() {
            let known = self.intervals.lengths_us.len();
            self.intervals.catch_up(recording, &IntervalRule::default());
            let lengths_us = &self.intervals.lengths_us;
            self.total_us += lengths_us[known..].iter().sum::<f64>();
            self.mean_interval_ms = (!lengths_us.is_empty()).then(|| self.total_us / lengths_us.len() as f64 / 1e3);
        }
        let settled = Stroke::settled(keys, next_key, now_us);
        let window = |first: usize| {
            let own = first..first + Profile::WINDOW;
            let span_us = (keys[first].press_us, keys[own.end - 1].press_us);
            KeyWindow { first, session: 0, span_us, strokes: Stroke::of(keys, &self.intervals, own.clone()), keys: own }
        };
        let starts = (next_key..(settled + 1).saturating_sub(Profile::WINDOW)).step_by(Profile::STRIDE);
        self.judge(&starts.map(window).collect::<Vec<_>>())
    }

    fn judge(&mut self, windows: &[KeyWindow]) -> Result<()> {
        if windows.is_empty() {
            return Ok(());
        }
        let Profile { bands, reader, verifier, plane, .. } = &*self.profile;
        let rows = reader.read(windows);
        let scores = verifier.score(rows.view(), &Progress::default())?;
        let points = plane.place(verifier.fingerprints(rows.view()).view());
        self.windows.extend(windows.iter().zip(scores).zip(points).map(|((window, score), point)| {
            let verdict = match score {
                _ if score <= bands.legitimate => Verdict::Legitimate,
                _ if score <= bands.anomaly => Verdict::Uncertain,
                _ => Verdict::Anomaly,
            };
            Judged { end_ms: millis(window.span_us.1), score, verdict, point }
        }));
        Ok(())
    }

    pub fn keys(&self) -> usize {
        self.keys
    }

    pub fn words_per_minute(&self) -> Option<f64> {
        self.mean_interval_ms.filter(|&ms| ms > 0.0).map(words_per_minute)
    }

    pub fn anomalous_share(&self) -> Option<f64> {
        let anomalies = self.windows.iter().filter(|window| window.verdict == Verdict::Anomaly).count();
        crate::stats::share(anomalies, self.windows.len() - anomalies)
    }

    /// The only place where evidence is gathered over windows. There is none before the first window.
    pub fn verdict(&self) -> Option<Verdict> {
        self.anomalous_share().map(Verdict::of_share)
    }
}
