//! The load comparison: can a detector tell load from rest in typing that it has never seen?

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;

use super::bench::Bench;
use super::scoring::{FEWEST_TRAINING_WINDOWS, MOST_TRAINING_WINDOWS, window_count};
use super::{
    CompareResult, CompareSettings, Design, DetectorResult, Fold, LeftOut, Person, Recall, Scored, Split, Study, notes,
    summary,
};
use crate::detect::Detector;
use crate::error::{refusal, require};
use crate::label::Label;
use crate::timing::ParticipantId;
use crate::words::{count, grouped, list};
use crate::{Error, Progress, Result};

/// A result, with the windows and scores behind it.
pub struct Comparison {
    /// The settings as they were really used.
    pub settings: CompareSettings,
    pub result: CompareResult,
    pub people: Vec<Person>,
    /// For each detector, the scores of the people in its result, in their order.
    pub scores: Vec<Vec<Scored>>,
}

/// Trains and tests each detector under the design's split. It fails if nobody can be tested.
pub fn compare_load<'a>(study: &impl Study, design: impl Into<Design<'a>>, progress: &Progress) -> Result<Comparison> {
    compare_load_again(study, design.into(), None, progress)
}

/// The same result, for which no detector is trained whose scores can be recalled.
pub fn compare_load_again(
    study: &impl Study,
    design: Design<'_>,
    recall: Option<Recall<'_>>,
    progress: &Progress,
) -> Result<Comparison> {
    let settings = design.resolved(study)?;
    let detectors = settings.chosen()?;
    progress.begin("Computing features", study.people());
    let bench = Bench::new(study, settings, design.saved, None, progress)?;
    require!(
        bench.split != Split::People || bench.people.len() != 1,
        "Splitting by people needs two people with labelled typing, and only {} has any. Add people, or split personally (--split personal).",
        bench.people[0].id
    );
    let mut folds: BTreeMap<bool, Vec<Fold>> = BTreeMap::new();
    for detector in &detectors {
        folds.entry(bench.split.trains_on_load(detector)).or_insert_with(|| bench.folds(detector));
    }
    let folds_of = |detector: &Detector| &folds[&bench.split.trains_on_load(detector)];

    progress.begin("Training and testing", detectors.iter().map(|detector| folds_of(detector).len()).sum());
    let run = |&detector: &&'static Detector| -> Result<(DetectorResult, Vec<Scored>)> {
        let (trial, folds) = (bench.trial(detector), folds_of(detector));
        let train_and_test = || bench.across_folds(folds, |fold| trial.run(fold));
        let scored = match recall.filter(|_| design.saved.is_none()) {
            Some(recall) => recall.scores(detector, &bench.settings, train_and_test)?,
            None => train_and_test()?,
        };
        Ok(summary::summarise(
            detector.name,
            &bench.people,
            scored,
            bench.settings.false_alarm_rate,
            bench.variance_factor(detector, folds),
        ))
    };
    let (results, scores): (Vec<_>, Vec<_>) =
        detectors.par_iter().map(run).collect::<Result<Vec<_>>>()?.into_iter().unzip();

    let mut left_out = [&bench.left_out[..], &untested(&bench, &results)].concat();
    left_out.sort_by(|a, b| a.id.cmp(&b.id));
    if results.iter().all(|result| result.auc.is_none()) {
        return Err(nobody_tested(&bench, &left_out));
    }
    let mut notes = notes::cautions(&bench, &results);
    let stride = bench.settings.windowing.stride;
    if stride > design.settings.windowing.stride {
        notes.push(format!("The study is large, so it was trained and tested on one window in {stride}."));
    }
    if folds.values().flatten().any(|fold| window_count(fold.train()) > MOST_TRAINING_WINDOWS) {
        notes.push(format!(
            "Each model was fitted on at most {} windows, evenly spread.",
            grouped(MOST_TRAINING_WINDOWS)
        ));
    }
    let differences = summary::differences(&results);
    let result = CompareResult {
        simulated: study.is_simulated(),
        split: bench.split,
        conclusion: notes::conclusion(&bench, &results[0], &differences),
        notes,
        left_out,
        differences,
        detectors: results,
        checks: Vec::new(),
        race: None,
        keys_seen: Vec::new(),
        locking: Vec::new(),
    };
    Ok(Comparison { settings: bench.settings, result, people: bench.people, scores })
}

fn untested(Bench { people, settings, split, .. }: &Bench<'_>, results: &[DetectorResult]) -> Vec<LeftOut> {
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
        Split::Sessions => {
            format!("no second session with {} typing to train on, beside those that are tested", name(Label::Rest))
        }
        Split::Saved => "no window that the detector can score".to_owned(),
    };
    let absent = people.iter().filter(|person| !tested.contains(&person.id));
    absent.map(|person| LeftOut { id: person.id.clone(), reason: reason(person) }).collect()
}

fn nobody_tested(bench: &Bench<'_>, left_out: &[LeftOut]) -> Error {
    if bench.people.is_empty() && !bench.refused.is_empty() {
        return refusal!(
            "The detector was trained on {}, so it cannot be tested there. Apply it to other sessions.",
            list(&bench.refused)
        );
    }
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
