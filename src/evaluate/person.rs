//! One person's labelled windows, standardised by their baseline.

use std::collections::BTreeMap;

use ndarray::{Array2, Axis};

use super::LoadSettings;
use super::fold::Footprint;
use crate::features::{FeatureSet, Window, Windowing};
use crate::label::Label;
use crate::learn::Scaler;
use crate::timing::{BlockKind, Intervals, Micros, ParticipantId, Session};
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
    /// Sessions whose labelled typing was dropped for want of a baseline.
    pub(super) uncalibrated: Vec<String>,
}

/// One session's windows at stride 1, less the constant ones, which no detector can score.
struct Cut<'a> {
    session: &'a Session,
    intervals: Intervals,
    windows: Vec<(Window, Option<Label>)>,
}

/// Windows, each with the index of its session.
type Baseline = Vec<(usize, Window)>;

impl Person {
    /// Fails with the reason why nothing of this person can be used. `sessions` is not empty.
    pub fn prepare(sessions: &[Session], settings: &LoadSettings, sets: &[FeatureSet]) -> Result<Self, String> {
        let cuts: Vec<Cut<'_>> = sessions.iter().map(|session| Cut::new(session, sessions, settings)).collect();
        if cuts.iter().all(|cut| cut.windows.is_empty()) {
            return Err(format!("no block with {} intervals that vary", settings.windowing.size));
        }
        if !cuts.iter().any(Cut::has_labels) {
            return Err("no labelled window".to_owned());
        }
        let mut person = Self {
            id: sessions[0].participant.clone(),
            sessions: sessions.iter().map(|session| session.name.clone()).collect(),
            sittings: (0..sessions.len())
                .map(|last| sessions[..=last].iter().rposition(|it| !it.resumed).unwrap_or(0))
                .collect(),
            samples: Vec::new(),
            rows: sets.iter().map(|&set| (set, Array2::zeros((0, set.features().len())))).collect(),
            uncalibrated: Vec::new(),
        };
        for (index, baseline) in baselines(&cuts, settings).into_iter().enumerate() {
            match baseline {
                Some(baseline) => person.add_session(&cuts, index, &baseline, settings.windowing.stride),
                None if cuts[index].has_labels() => person.uncalibrated.push(sessions[index].name.clone()),
                None => {}
            }
        }
        if person.samples.is_empty() {
            return Err(format!(
                "too little rest typing to spare a baseline of {}",
                count(settings.baseline, "window")
            ));
        }
        Ok(person)
    }

    fn add_session(&mut self, cuts: &[Cut<'_>], session: usize, baseline: &Baseline, stride: usize) {
        let (cut, keys) = (&cuts[session], &cuts[session].session.recording.keys);
        let spent =
            Footprint::new(baseline.iter().map(|(session, window)| (*session, window.first_key, window.last_key)));
        let mut windows = Vec::new();
        for &(window @ Window { first_key, last_key, .. }, label) in &cut.windows {
            if let Some(label) = label
                && window.position % stride == 0
                && !spent.touches(session, first_key, last_key)
            {
                let (start_us, end_us) = window.span_us(keys);
                self.samples.push(Sample { session, first_key, last_key, start_us, end_us, label });
                windows.push(window);
            }
        }
        for (&set, all_rows) in &mut self.rows {
            let mut rows = cut.compute(set, &windows);
            if !baseline.is_empty() {
                let mut calm = Array2::zeros((0, rows.ncols()));
                for part in baseline.chunk_by(|a, b| a.0 == b.0) {
                    let windows: Vec<Window> = part.iter().map(|(_, window)| *window).collect();
                    append(&mut calm, &cuts[part[0].0].compute(set, &windows));
                }
                rows = Scaler::fit(calm.view()).apply(rows);
            }
            append(all_rows, &rows);
        }
    }

    pub fn has(&self, label: Label) -> bool {
        self.samples.iter().any(|sample| sample.label == label)
    }
}

fn append(rows: &mut Array2<f64>, more: &Array2<f64>) {
    rows.append(Axis(0), more.view()).expect("rows of one feature set have one width");
}

impl<'a> Cut<'a> {
    fn new(session: &'a Session, person: &[Session], settings: &LoadSettings) -> Self {
        let intervals = Intervals::of(&session.recording, &settings.windowing.intervals);
        let windows = Windowing { stride: 1, ..settings.windowing }.windows(&intervals);
        let labels = settings.labelling.label(&session.recording, &windows, person);
        let windows = windows.into_iter().zip(labels).filter(|(window, _)| !window.is_constant(&intervals)).collect();
        Self { session, intervals, windows }
    }

    fn has_labels(&self) -> bool {
        self.windows.iter().any(|(_, label)| label.is_some())
    }

    fn compute(&self, set: FeatureSet, windows: &[Window]) -> Array2<f64> {
        set.compute(&self.session.recording.keys, &self.intervals, windows)
    }

    fn windows_where(
        &self,
        session: usize,
        wanted: fn(BlockKind, Option<Label>) -> bool,
    ) -> impl Iterator<Item = (usize, Window)> {
        let blocks = &self.session.recording.marks.blocks;
        self.windows
            .iter()
            .filter(move |(window, label)| wanted(blocks[window.block].kind, *label))
            .map(move |(window, _)| (session, *window))
    }
}

/// Each session's baseline: empty where baselines are off, and missing where there is too little typing.
fn baselines(cuts: &[Cut<'_>], settings: &LoadSettings) -> Vec<Option<Baseline>> {
    let wanted = settings.baseline;
    if wanted == 0 {
        return vec![Some(Vec::new()); cuts.len()];
    }
    let mut calibration: Baseline = Vec::new();
    let calibrate = |(session, cut): (usize, &Cut<'_>)| {
        if !cut.session.resumed {
            calibration.clear();
        }
        calibration.extend(cut.windows_where(session, |kind, _| kind == BlockKind::Calibration));
        // A slow typist may not fill the count in a timed step, and the step is still the better baseline.
        (calibration.len() >= (wanted / 3).max(2)).then(|| calibration.clone())
    };
    let calibrated: Vec<Option<Baseline>> = cuts.iter().enumerate().map(calibrate).collect();

    let full = |baseline: Baseline| (baseline.len() == wanted).then_some(baseline);
    let others = cuts.iter().enumerate().filter(|(session, _)| calibrated[*session].is_none());
    let rest = others.flat_map(|(session, cut)| cut.windows_where(session, |_, label| label == Some(Label::Rest)));
    let first_rest = full(rest.take(wanted).collect());
    let fallback = |session: usize| match settings.labelling.strategy.instrument() {
        Some(_) => full(cuts[session].windows_where(session, |kind, _| kind.is_analysed()).take(wanted).collect()),
        None => first_rest.clone(),
    };
    calibrated.into_iter().enumerate().map(|(session, own)| own.or_else(|| fallback(session))).collect()
}
