//! Judging keys and pointer against a profile, every ten seconds.

use std::sync::Arc;

use serde::Serialize;

use super::{BehaviourProfile, Verdict};
use crate::behaviour::{Judge, Level, Reading, Risk, Ruling, Sensitivity};
use crate::features::{BehaviourTrack, BehaviourWindow};
use crate::timing::{Micros, Recording, Session, millis};
use crate::{Progress, Result};

#[derive(Clone, Debug)]
pub struct Watched {
    /// The place of its session, or of its stretch between two locks.
    pub session: usize,
    pub end_us: Micros,
    /// Missing where the feature is, or where the enrolment gave it no range.
    pub z_scores: [f64; 12],
    pub ruling: Ruling,
    reading: Reading,
}

/// A window as the command line prints it.
#[derive(Serialize)]
pub struct WatchedRow {
    pub end_ms: f64,
    pub score: f32,
    pub verdict: Level,
    pub state: Risk,
    pub reasons: Vec<&'static str>,
    pub session: usize,
}

impl Watched {
    pub fn row(&self) -> WatchedRow {
        let Ruling { score, level, state, .. } = self.ruling;
        WatchedRow {
            end_ms: millis(self.end_us),
            score,
            verdict: level,
            state,
            reasons: self.ruling.reasons(),
            session: self.session,
        }
    }
}

/// The rulings on keys and pointer so far, over one or more sessions.
pub struct Vigil {
    pub profile: Arc<BehaviourProfile>,
    pub sensitivity: Sensitivity,
    pub is_armed: bool,
    pub windows: Vec<Watched>,
    session: usize,
    track: BehaviourTrack,
    judge: Judge,
}

impl Vigil {
    pub fn new(profile: Arc<BehaviourProfile>, sensitivity: Sensitivity) -> Self {
        let (track, judge) = Default::default();
        Self { profile, sensitivity, is_armed: false, windows: Vec::new(), session: 0, track, judge }
    }

    /// Observes sessions that have ended. Each starts from OK.
    pub fn of(
        profile: Arc<BehaviourProfile>,
        sensitivity: Sensitivity,
        sessions: &[Session],
        progress: &Progress,
    ) -> Result<Self> {
        let mut vigil = Self::new(profile, sensitivity);
        for session in sessions {
            vigil.rule_on(&BehaviourWindow::all(session), progress)?;
            vigil.start_afresh();
        }
        Ok(vigil)
    }

    /// Follows a recording as it grows. Gives the moment before which it needs nothing more of it.
    pub fn catch_up(&mut self, recording: &Recording, now_us: Micros) -> Result<Micros> {
        let windows = self.track.catch_up(recording, now_us);
        self.rule_on(&windows, &Progress::default()).map(|()| self.track.done_until_us())
    }

    fn rule_on(&mut self, windows: &[BehaviourWindow], progress: &Progress) -> Result<()> {
        let BehaviourProfile { model, ranges, .. } = &*self.profile;
        let readings = if windows.is_empty() { Vec::new() } else { model.read(windows, progress)? };
        for (window, reading) in windows.iter().zip(readings) {
            let z_scores =
                std::array::from_fn(|it| ranges[it].map_or(f64::NAN, |range| range.z_score(window.values[it])));
            let ruling = self.judge.rule(&reading, &model.limits, &self.sensitivity, self.is_armed);
            self.windows.push(Watched { session: self.session, end_us: window.span_us.1, z_scores, ruling, reading });
        }
        Ok(())
    }

    /// From OK, and on another recording.
    pub fn start_afresh(&mut self) {
        (self.track, self.judge, self.session) = (BehaviourTrack::default(), Judge::default(), self.session + 1);
    }

    /// Rules again on all that it has seen, as an observer with other settings would have.
    pub fn reconsider(&mut self, sensitivity: Sensitivity) {
        self.sensitivity = sensitivity;
        for session in self.windows.chunk_by_mut(|a, b| a.session == b.session) {
            let mut judge = Judge::default();
            session
                .iter_mut()
                .for_each(|it| it.ruling = judge.rule(&it.reading, &self.profile.model.limits, &sensitivity, false));
        }
    }

    /// Of the recording that it is following.
    pub fn state(&self) -> Risk {
        self.windows.last().filter(|it| it.session == self.session).map_or(Risk::Ok, |it| it.ruling.state)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &[Watched]> {
        self.windows.chunk_by(|a, b| a.session == b.session)
    }

    pub fn locks(&self) -> usize {
        self.windows.iter().filter(|it| it.ruling.locks).count()
    }

    /// By the share of sessions that were locked. One that ends at risk counts half.
    pub fn verdict(&self) -> Option<Verdict> {
        let doubt = |session: &[Watched]| match session[session.len() - 1].ruling.state {
            _ if session.iter().any(|it| it.ruling.locks) => 1.0,
            Risk::Ok => 0.0,
            _ => 0.5,
        };
        crate::stats::mean(&self.sessions().map(doubt).collect::<Vec<_>>()).map(Verdict::of_share)
    }
}
