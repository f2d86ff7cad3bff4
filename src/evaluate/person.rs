//! One person's labelled windows, standardised by their baseline.

use std::collections::{BTreeMap, BTreeSet};

use ndarray::Array2;

use super::CompareSettings;
use super::cut::{Baseline, Cut, append};
use super::fold::Footprint;
use crate::features::{FeatureSet, Window};
use crate::identity::KeyWindow;
use crate::label::{Label, RatedSpan, rated_spans};
use crate::timing::{Micros, ParticipantId, Session};
use crate::words::count;

/// A labelled window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// An index into [`Person::sessions`].
    pub session: usize,
    pub first_key: usize,
    pub last_key: usize,
    pub start_us: Micros,
    pub end_us: Micros,
    pub label: Label,
}

impl Sample {
    pub(super) fn of_keys(window: &KeyWindow, session: usize, label: Label) -> Self {
        let (start_us, end_us) = window.span_us;
        Self { session, first_key: window.keys.start, last_key: window.keys.end - 1, start_us, end_us, label }
    }
}

/// One person's windows, as a comparison trains and tests on them.
#[derive(Clone, Debug)]
pub struct Person {
    pub id: ParticipantId,
    pub sessions: Vec<String>,
    /// For each session, the first of its sitting. A resumed run is one sitting with what it resumes.
    pub(super) sittings: Vec<usize>,
    /// In time order.
    pub samples: Vec<Sample>,
    /// For each feature set, one row for each sample.
    pub(super) rows: BTreeMap<FeatureSet, Array2<f64>>,
    /// Each session's ratings, of the kind that goes with the labels.
    pub(super) ratings: Vec<Vec<RatedSpan>>,
    /// Whether rest is tested in the block that gave the baseline, or in its session while load is in another.
    pub(super) rests_beside_baseline: bool,
    /// Sessions whose labelled typing was dropped for want of a baseline.
    pub(super) uncalibrated: Vec<String>,
}

impl Person {
    /// Fails with the reason why nothing of this person can be used. `sessions` is not empty.
    pub fn prepare(sessions: &[Session], settings: &CompareSettings, sets: &[FeatureSet]) -> Result<Self, String> {
        Self::from_cuts(sessions, &Cut::all(sessions, settings), settings, sets, &[])
    }

    /// The sessions at the places in `barred` give no sample, though they may give a baseline.
    pub(super) fn from_cuts(
        sessions: &[Session],
        cuts: &[Cut<'_>],
        settings: &CompareSettings,
        sets: &[FeatureSet],
        barred: &[usize],
    ) -> Result<Self, String> {
        let open = || cuts.iter().enumerate().filter(|(place, _)| !barred.contains(place)).map(|(_, cut)| cut);
        let obstacles = [
            (sessions.iter().all(Session::is_excluded), "excluded".to_owned()),
            (open().all(|cut| cut.session.is_excluded()), "the detector was trained on their typing".to_owned()),
            (
                open().all(|cut| cut.windows().next().is_none()),
                format!("no block with {} intervals that vary", settings.windowing.size),
            ),
            (!open().any(Cut::has_labels), "no labelled window".to_owned()),
        ];
        if let Some((_, reason)) = obstacles.into_iter().find(|(applies, _)| *applies) {
            return Err(reason);
        }
        let instrument = settings.labelling.strategy.related_ratings().0;
        let mut person = Self {
            id: sessions[0].participant.clone(),
            sessions: sessions.iter().map(|session| session.name.clone()).collect(),
            sittings: (0..sessions.len())
                .map(|last| sessions[..=last].iter().rposition(|it| !it.resumed).unwrap_or(0))
                .collect(),
            samples: Vec::new(),
            rows: sets.iter().map(|&set| (set, Array2::zeros((0, set.features().len())))).collect(),
            ratings: (0..sessions.len()).map(|place| rated_spans(sessions, place, instrument)).collect(),
            rests_beside_baseline: false,
            uncalibrated: Vec::new(),
        };
        let baselines = Baseline::of_each(cuts, settings);
        for (place, baseline) in baselines.iter().enumerate() {
            match baseline {
                _ if barred.contains(&place) => {}
                Some(baseline) => person.add_session(cuts, place, baseline, settings.windowing.stride),
                None if cuts[place].has_labels() => person.uncalibrated.push(sessions[place].name.clone()),
                None => {}
            }
        }
        if person.samples.is_empty() {
            return Err(format!(
                "too little rest typing to spare a baseline of {}",
                count(settings.baseline, "window")
            ));
        }
        let [resting, loaded] = [Label::Rest, Label::Load].map(|label| {
            person.samples.iter().filter(|it| it.label == label).map(|it| it.session).collect::<BTreeSet<_>>()
        });
        person.rests_beside_baseline |= loaded.into_iter().any(|session| {
            let source = baselines[session].as_ref().and_then(|baseline| baseline.0.last());
            source.is_some_and(|(source, _)| *source != session && resting.contains(source))
        });
        Ok(person)
    }

    fn add_session(&mut self, cuts: &[Cut<'_>], session: usize, baseline: &Baseline, stride: usize) {
        let (cut, keys) = (&cuts[session], &cuts[session].session.recording.keys);
        let spent =
            Footprint::new(baseline.0.iter().map(|(session, window)| (*session, window.first_key, window.last_key)));
        let mut windows = Vec::new();
        for (window @ Window { first_key, last_key, .. }, label) in cut.windows() {
            if let Some(label) = label
                && window.position % stride == 0
                && !spent.touches(session, first_key, last_key)
            {
                let (start_us, end_us) = window.span_us(keys);
                self.samples.push(Sample { session, first_key, last_key, start_us, end_us, label });
                let shares_block = |(place, last): &(usize, Window)| (*place, last.block) == (session, window.block);
                self.rests_beside_baseline |= label == Label::Rest && baseline.0.last().is_some_and(shares_block);
                windows.push(window);
            }
        }
        for (&set, all_rows) in &mut self.rows {
            let mut rows = cut.compute(set, &windows);
            if let Some(scaler) = baseline.scaler(cuts, set) {
                rows = scaler.apply(rows);
            }
            append(all_rows, &rows);
        }
    }

    /// For a question that has windows to judge, and neither features nor ratings here.
    pub(super) fn of_samples(id: ParticipantId, sessions: Vec<String>, samples: Vec<Sample>) -> Self {
        let (sittings, ratings) = ((0..sessions.len()).collect(), vec![Vec::new(); sessions.len()]);
        Self {
            id,
            sessions,
            sittings,
            samples,
            rows: BTreeMap::new(),
            ratings,
            rests_beside_baseline: false,
            uncalibrated: Vec::new(),
        }
    }

    pub fn has(&self, label: Label) -> bool {
        self.samples.iter().any(|sample| sample.label == label)
    }
}
