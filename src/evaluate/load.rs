//! The load comparison: can a detector tell load from rest in typing that it has never seen?

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rayon::prelude::*;

use super::scoring::{FEWEST_TRAINING_WINDOWS, MOST_TRAINING_WINDOWS, Trial, window_count};
use super::{DetectorResult, Estimate, Fold, LeftOut, LoadResult, LoadSettings, Person, Scored, Split, notes, summary};
use crate::detect::Detector;
use crate::error::{refusal, require};
use crate::features::FeatureSet;
use crate::label::Label;
use crate::timing::{ParticipantId, Session};
use crate::words::{count, grouped, list};
use crate::{Error, Progress, Result};

/// A study with more windows than this is strided to fit.
const MOST_WINDOWS: usize = 1_500_000;

/// The people to compare on, one at a time.
pub trait Study: Sync {
    fn people(&self) -> usize;
    /// One person's sessions, oldest first.
    fn sessions(&self, person: usize) -> Vec<Session>;
    /// The keys of everyone together.
    fn keys(&self) -> usize;
    fn is_simulated(&self) -> bool;
}

pub struct Comparison {
    /// The settings as they were really used.
    pub settings: LoadSettings,
    pub result: LoadResult,
    pub people: Vec<Person>,
    /// For each detector, its scores in order of person.
    pub scores: Vec<Vec<Scored>>,
}

pub fn compare_load(study: &impl Study, settings: &LoadSettings, progress: &Progress) -> Result<Comparison> {
    let mut settings = settings.resolved()?;
    let detectors = settings.detectors.iter().map(|name| Detector::named(name)).collect::<Result<Vec<_>>>()?;
    let mut size_notes = Vec::new();
    let stride = study.keys().div_ceil(MOST_WINDOWS);
    if stride > settings.windowing.stride {
        settings.windowing.stride = stride;
        size_notes.push(format!("The study is large, so it was trained and tested on one window in {stride}."));
    }

    let (people, mut left_out) = prepare(study, &settings, &detectors, progress)?;
    let split = *settings.split.get_or_insert(if people.len() > 1 { Split::People } else { Split::Personal });
    require!(
        split != Split::People || people.len() != 1,
        "Splitting by people needs two people with labelled typing, and only {} has any. Add people, or split personally (--split personal).",
        people[0].id
    );
    let kinds: BTreeSet<bool> = detectors.iter().map(|detector| detector.supervised).collect();
    let folds: BTreeMap<bool, Vec<Fold>> =
        kinds.into_iter().map(|kind| (kind, split.folds(&people, kind, settings.seed))).collect();
    if folds.values().flatten().any(|fold| window_count(fold.train()) > MOST_TRAINING_WINDOWS) {
        size_notes.push(format!(
            "Each model was fitted on at most {} windows, evenly spread.",
            grouped(MOST_TRAINING_WINDOWS)
        ));
    }

    progress.begin("Training and testing", detectors.iter().map(|detector| folds[&detector.supervised].len()).sum());
    let run = |&detector: &&'static Detector| -> Result<Vec<Scored>> {
        let trial = Trial { people: &people, detector, settings: &settings, progress };
        let run_fold = |fold: &Fold| trial.run(fold).and_then(|scored| progress.step().map(|()| scored));
        let mut scored = folds[&detector.supervised].par_iter().map(run_fold).collect::<Result<Vec<_>>>()?.concat();
        scored.sort_by_key(|part| part.pick.person);
        Ok(scored)
    };
    let scores = detectors.par_iter().map(run).collect::<Result<Vec<_>>>()?;

    progress.begin("Drawing the curves", detectors.len());
    let variance_factor = |detector: &&Detector| match split {
        Split::People if detector.ranks_by_training => {
            Estimate::shared_training_factor(folds[&detector.supervised].len())
        }
        _ => 1.0,
    };
    let factors: Vec<f64> = detectors.iter().map(variance_factor).collect();
    let summarise = |((detector, scored), &factor): ((&&Detector, &Vec<Scored>), &f64)| {
        progress.step().map(|()| summary::summarise(detector.name, &people, scored, factor))
    };
    let results = detectors.par_iter().zip(&scores).zip(&factors).map(summarise).collect::<Result<Vec<_>>>()?;

    left_out.extend(untested(&people, &results, &settings, split));
    left_out.sort_by(|a, b| a.id.cmp(&b.id));
    if results.iter().all(|result| result.auc.is_none()) {
        return Err(nobody_tested(&left_out));
    }
    let result = LoadResult {
        simulated: study.is_simulated(),
        split,
        conclusion: notes::conclusion(&results[0], settings.labelling.strategy, split),
        notes: [notes::cautions(&people, &results, &settings, split), size_notes].concat(),
        left_out,
        differences: summary::differences(&results, &factors),
        detectors: results,
    };
    Ok(Comparison { settings, result, people, scores })
}

fn prepare(
    study: &impl Study,
    settings: &LoadSettings,
    detectors: &[&Detector],
    progress: &Progress,
) -> Result<(Vec<Person>, Vec<LeftOut>)> {
    let sets: Vec<FeatureSet> =
        detectors.iter().map(|detector| detector.features).collect::<BTreeSet<_>>().into_iter().collect();
    progress.begin("Computing features", study.people());
    let prepare_one = |person: usize| {
        let sessions = study.sessions(person);
        let prepared = sessions.first().map(|first| {
            Person::prepare(&sessions, settings, &sets)
                .map_err(|reason| LeftOut { id: first.participant.clone(), reason })
        });
        progress.step().map(|()| prepared)
    };
    let (mut people, mut left_out) = (Vec::new(), Vec::new());
    for prepared in
        (0..study.people()).into_par_iter().map(prepare_one).collect::<Result<Vec<_>>>()?.into_iter().flatten()
    {
        match prepared {
            Ok(person) => people.push(person),
            Err(absent) => left_out.push(absent),
        }
    }
    Ok((people, left_out))
}

fn untested(people: &[Person], results: &[DetectorResult], settings: &LoadSettings, split: Split) -> Vec<LeftOut> {
    let tested: HashSet<_> = results.iter().flat_map(|result| &result.participants).map(|person| &person.id).collect();
    let name = |label: Label| settings.labelling.strategy.class_name(label);
    let reason = |person: &Person| match split {
        _ if !person.has(Label::Load) => format!("one class only, no {} window", name(Label::Load)),
        _ if !person.has(Label::Rest) && settings.baseline > 0 => {
            format!("one class only, no {} window beyond the baseline", name(Label::Rest))
        }
        _ if !person.has(Label::Rest) => format!("one class only, no {} window", name(Label::Rest)),
        Split::People => {
            format!("fewer than {FEWEST_TRAINING_WINDOWS} {} windows of other people to train on", name(Label::Rest))
        }
        Split::Personal => {
            format!("too little {} typing to train on some and test on the remainder", name(Label::Rest))
        }
        Split::Sessions => format!("no second session with {} typing to train on", name(Label::Rest)),
    };
    let absent = people.iter().filter(|person| !tested.contains(&person.id));
    absent.map(|person| LeftOut { id: person.id.clone(), reason: reason(person) }).collect()
}

fn nobody_tested(left_out: &[LeftOut]) -> Error {
    let mut by_reason: BTreeMap<&str, Vec<&ParticipantId>> = BTreeMap::new();
    for absent in left_out {
        by_reason.entry(&absent.reason).or_default().push(&absent.id);
    }
    let who = |ids: Vec<&ParticipantId>| if ids.len() > 3 { count(ids.len(), "person") } else { list(ids) };
    let reasons: Vec<String> = by_reason.into_iter().map(|(reason, ids)| format!("{}: {reason}", who(ids))).collect();
    let reasons = if reasons.is_empty() { "no session could be read".to_owned() } else { reasons.join("; ") };
    refusal!(
        "Nobody could be tested ({reasons}). Add typing of both classes, or try other labels, a shorter baseline or window, or another split."
    )
}
