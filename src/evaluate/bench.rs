//! A study made ready for detectors: its people, with their features, and the folds that divide them.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::cut::Cut;
use super::scoring::Trial;
use super::{CompareSettings, Estimate, Fold, LeftOut, Person, Scored, Split, TrainedDetector, null};
use crate::detect::Detector;
use crate::error::require;
use crate::features::FeatureSet;
use crate::simulate::Simulation;
use crate::timing::Session;
use crate::{Progress, Result, derive_seed};

/// A study with more windows than this is strided to fit.
const MOST_WINDOWS: usize = 1_500_000;

/// The people to compare on, one at a time.
pub trait Study: Sync {
    fn people(&self) -> usize;
    /// One person's sessions, oldest first.
    fn sessions(&self, person: usize) -> Vec<Session>;
    fn group(&self, _person: usize) -> Option<String> {
        None
    }
    /// The keys of everyone together.
    fn keys(&self) -> usize;
    /// How many of those have a class.
    fn classed_keys(&self) -> usize;
    fn is_simulated(&self) -> bool;

    /// Whether enough keys have a class for the detectors that use them to be the default.
    fn has_classes(&self) -> bool {
        2 * self.classed_keys() >= self.keys()
    }
}

/// A study that is made up as it is read.
impl Study for Simulation {
    fn people(&self) -> usize {
        self.people
    }

    fn sessions(&self, person: usize) -> Vec<Session> {
        self.person(person).unwrap_or_default()
    }

    fn keys(&self) -> usize {
        self.people * self.keys
    }

    fn classed_keys(&self) -> usize {
        self.keys()
    }

    fn is_simulated(&self) -> bool {
        true
    }
}

/// How a load comparison is to be run.
#[derive(Clone, Copy)]
pub struct Design<'a> {
    pub settings: &'a CompareSettings,
    /// A detector to test as it is. It brings its own windows and baseline, and nothing is trained.
    pub saved: Option<&'a TrainedDetector>,
}

impl<'a> From<&'a CompareSettings> for Design<'a> {
    fn from(settings: &'a CompareSettings) -> Self {
        Self { settings, saved: None }
    }
}

pub(super) struct Bench<'a> {
    /// As they are really used.
    pub settings: CompareSettings,
    pub split: Split,
    pub people: Vec<Person>,
    pub left_out: Vec<LeftOut>,
    /// The sessions that the saved detector was trained on.
    pub refused: Vec<String>,
    pub saved: Option<&'a TrainedDetector>,
    progress: &'a Progress,
}

impl Design<'_> {
    /// The settings checked, and fitted to the study and the saved detector.
    pub(super) fn resolved(&self, study: &impl Study) -> Result<CompareSettings> {
        let mut settings = match self.saved {
            Some(saved) => saved.applied_with(self.settings),
            None => CompareSettings {
                saved_detector: None,
                split: self.settings.split.filter(|&split| split != Split::Saved),
                ..self.settings.clone()
            },
        };
        settings.detectors = settings.detectors_for(study.has_classes());
        let mut settings = settings.resolved()?;
        for detector in settings.chosen()? {
            require!(
                !detector.features.needs_classes() || study.classed_keys() > 0,
                "`{}` needs key classes, and no session has them. Use `{}`, which needs press times alone.",
                detector.name,
                CompareSettings::DEFAULT_FOR_PRESS_TIMES
            );
        }
        settings.windowing.stride = settings.windowing.stride.max(study.keys().div_ceil(MOST_WINDOWS));
        Ok(settings)
    }
}

impl<'a> Bench<'a> {
    /// Counts one step for each person. `settings` are resolved. With `shuffle`, that seed deals the labels anew.
    pub fn new(
        study: &impl Study,
        mut settings: CompareSettings,
        saved: Option<&'a TrainedDetector>,
        shuffle: Option<u64>,
        progress: &'a Progress,
    ) -> Result<Self> {
        let sets: Vec<FeatureSet> =
            settings.chosen()?.iter().map(|detector| detector.features).collect::<BTreeSet<_>>().into_iter().collect();
        let prepare = |person: usize| {
            let sessions = study.sessions(person);
            let mut cuts = Cut::all(&sessions, &settings);
            if let Some(seed) = shuffle {
                null::shuffle_labels(&mut cuts, settings.labelling.strategy, derive_seed(seed, person));
            }
            let is_known = |&place: &usize| saved.is_some_and(|saved| saved.was_trained_on(&sessions[place].recording));
            let known: Vec<usize> = (0..sessions.len()).filter(is_known).collect();
            let prepared = sessions.first().map(|first| {
                let id = &first.participant;
                let person = Person::from_cuts(&sessions, &cuts, &settings, &sets, &known);
                let refused: Vec<String> =
                    known.iter().map(|&place| format!("{id}/{}", sessions[place].name)).collect();
                (person.map_err(|reason| LeftOut { id: id.clone(), reason }), refused)
            });
            progress.step().map(|()| prepared)
        };
        let prepared = (0..study.people()).into_par_iter().map(prepare).collect::<Result<Vec<_>>>()?;
        let (mut people, mut left_out, mut refused) = (Vec::new(), Vec::new(), Vec::new());
        for (person, known) in prepared.into_iter().flatten() {
            refused.extend(known);
            match person {
                Ok(person) => people.push(person),
                Err(absent) => left_out.push(absent),
            }
        }
        let split = *settings.split.get_or_insert(if people.len() > 1 { Split::People } else { Split::Personal });
        Ok(Self { settings, split, people, left_out, refused, saved, progress })
    }

    pub fn folds(&self, detector: &Detector) -> Vec<Fold> {
        self.split.folds(&self.people, self.split.trains_on_load(detector), self.settings.seed)
    }

    pub fn trial(&self, detector: &'static Detector) -> Trial<'_> {
        let saved = self.saved.and_then(|saved| saved.fitted(detector));
        Trial { people: &self.people, detector, settings: &self.settings, saved, progress: self.progress }
    }

    /// What `run` gives for every fold, in order of person. Counts one step for each fold.
    pub fn across_folds(
        &self,
        folds: &[Fold],
        run: impl Fn(&Fold) -> Result<Vec<Scored>> + Sync,
    ) -> Result<Vec<Scored>> {
        let run_fold = |fold: &Fold| run(fold).and_then(|scored| self.progress.step().map(|()| scored));
        let mut scored: Vec<Scored> =
            folds.par_iter().map(run_fold).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        scored.sort_by_key(|part| part.pick.person);
        Ok(scored)
    }

    /// How much wider an interval must be, as folds of people share their training people.
    pub fn variance_factor(&self, detector: &Detector, folds: &[Fold]) -> f64 {
        if self.split == Split::People && detector.ranks_by_training {
            Estimate::shared_training_factor(folds.len())
        } else {
            1.0
        }
    }
}
