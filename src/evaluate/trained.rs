//! A load detector trained on a whole study, to be used on other typing.

use serde::{Deserialize, Serialize};

use super::bench::Bench;

use super::{CompareSettings, Design, Fitted, Pick, Split, Study};
use crate::detect::Detector;
use crate::error::refusal;
use crate::features::Windowing;
use crate::label::Label;
use crate::timing::{Fingerprints, ParticipantId, Recording};
use crate::words::count;
use crate::{Progress, Result};

#[derive(Serialize, Deserialize)]
pub struct TrainedDetector {
    /// Those that it was trained with.
    pub settings: CompareSettings,
    /// The name of the study that it was trained on.
    pub study: String,
    pub simulated: bool,
    pub participants: Vec<ParticipantId>,
    pub fitted: Fitted,
    /// Trained on the same typing, so that it can stand beside the detector anywhere.
    yardstick: Fitted,
    trained_on: Fingerprints,
}

/// Fits a detector and the yardstick on all labelled typing, with thresholds from inner folds.
pub fn train(
    study: &impl Study,
    study_name: &str,
    settings: &CompareSettings,
    detector: &'static Detector,
    progress: &Progress,
) -> Result<TrainedDetector> {
    let settings = CompareSettings { detectors: vec![detector.name.to_owned()], ..settings.clone() };
    progress.begin("Computing features", study.people());
    let bench = Bench::new(study, Design::from(&settings).resolved(study)?, None, None, progress)?;
    progress.begin("Training", 2);
    let fit = |detector: &'static Detector| {
        let trains = |sample: &super::Sample| detector.supervised || sample.label == Label::Rest;
        let picks: Vec<Pick> = (0..bench.people.len()).map(|person| Pick::of(&bench.people, person, trains)).collect();
        let fitted = bench.trial(detector).fit_with_thresholds(&picks)?;
        progress.step()?;
        fitted.filter(|fitted| fitted.held_out.threshold(settings.false_alarm_rate).is_some()).ok_or_else(|| {
            refusal!(
                "There is too little labelled typing to train `{}` and set its threshold. Add more.",
                detector.name
            )
        })
    };
    let (fitted, yardstick) = (fit(detector)?, fit(Detector::named(CompareSettings::YARDSTICK)?)?);

    let mut trained_on = Fingerprints::default();
    let mut people = bench.people.iter().peekable();
    for sessions in (0..study.people()).map(|person| study.sessions(person)) {
        if let Some(person) = people.next_if(|person| sessions.first().is_some_and(|it| it.participant == person.id)) {
            for samples in person.samples.chunk_by(|a, b| a.session == b.session) {
                sessions.get(samples[0].session).into_iter().for_each(|session| trained_on.add(&session.recording));
            }
        }
        progress.check()?;
    }
    let participants = bench.people.iter().map(|person| person.id.clone()).collect();
    let (settings, simulated) = (bench.settings, study.is_simulated());
    Ok(TrainedDetector {
        settings,
        study: study_name.to_owned(),
        simulated,
        participants,
        fitted,
        yardstick,
        trained_on,
    })
}

impl TrainedDetector {
    pub fn detector(&self) -> &'static Detector {
        self.fitted.model.detector()
    }

    /// What it learnt from.
    pub fn description(&self) -> String {
        let (labelling, people) = (&self.settings.labelling, count(self.participants.len(), "person"));
        let [rest, load] = [Label::Rest, Label::Load].map(|label| labelling.strategy.class_name(label));
        let simulated = if self.simulated { " (simulated)" } else { "" };
        format!(
            "{}, trained on {people} of {}{simulated} to tell {load} from {rest} ({})",
            self.detector().name,
            self.study,
            labelling.in_words()
        )
    }

    /// Whether the recording shares typing with those that it was trained on.
    pub fn was_trained_on(&self, recording: &Recording) -> bool {
        self.trained_on.recognise(recording)
    }

    pub(super) fn fitted(&self, detector: &Detector) -> Option<&Fitted> {
        [&self.fitted, &self.yardstick].into_iter().find(|fitted| fitted.model.detector().name == detector.name)
    }

    /// A project's labels, stride and false-alarm rate, with everything that the model depends on put back.
    pub fn applied_with(&self, settings: &CompareSettings) -> CompareSettings {
        CompareSettings {
            split: Some(Split::Saved),
            baseline: self.settings.baseline,
            windowing: Windowing { stride: settings.windowing.stride, ..self.settings.windowing },
            detectors: vec![self.detector().name.to_owned()],
            tuning: self.settings.tuning.clone(),
            ..settings.clone()
        }
    }
}
