//! What a result supports, and what a reader must know before quoting it.

use std::collections::HashSet;

use super::bench::Bench;
use super::{CompareSettings, DetectorResult, Difference, Person, PersonResult, Ranking, Split};
use crate::detect::Detector;
use crate::label::{Label, Strategy};
use crate::stats::mean;
use crate::words::{capitalised, count, figure, list};

const CONFOUND: &str = "time is confounded with the label";
/// How far from chance order alone must take the AUC to be worth a note.
const CONFOUNDED: f64 = 0.1;
/// Below this many, an interval that takes in chance says more of the study than of the detector.
const FEW_PEOPLE: usize = 6;

pub(super) fn conclusion(bench: &Bench<'_>, first: &DetectorResult, differences: &[Difference]) -> String {
    let (strategy, split) = (bench.settings.labelling.strategy, bench.split);
    let (name, auc) = (&first.name, figure(first.auc, 2));
    let classes = format!("{} from {}", strategy.class_name(Label::Load), strategy.class_name(Label::Rest));
    let tested = count(first.participants.len(), "person");
    let whom = match split {
        Split::People => format!("in {tested} it was not trained on"),
        Split::Personal => format!("in the unseen typing of {tested}"),
        Split::Sessions | Split::Saved => format!("in unseen sessions of {tested}"),
    };
    match (first.auc, first.auc_low.zip(first.auc_high)) {
        (None, _) => format!("{name} had too little to train on, so it has no result."),
        (_, None) => format!(
            "{name} reaches an AUC of {auc} for one person. One person gives no interval, so this may be chance."
        ),
        (Some(mean), Some((low, high))) if mean > 0.5 && low <= 0.5 && first.participants.len() < FEW_PEOPLE => {
            format!(
                "{name} reaches an AUC of {auc} {whom}, 95% interval {low:.2} to {high:.2}. So few people cannot tell that from chance."
            )
        }
        (_, Some((low, high))) => {
            let verdict = match (low > 0.5, high < 0.5) {
                (true, _) => "better than chance",
                (_, true) => "worse than chance",
                _ => "no better than chance",
            };
            let against = differences.iter().find(|it| it.first == *name && it.second == CompareSettings::YARDSTICK);
            let beside = match against.filter(|_| low > 0.5) {
                _ if low > 0.5 && may_see_drift(bench, first) => {
                    " Drift between blocks could explain that: see the null check."
                }
                Some(pair) if pair.p.is_none_or(|p| p >= 0.05) => {
                    " Corrected for all the comparisons made, it does not clearly differ from the mean interval alone."
                }
                Some(pair) if pair.difference > 0.0 => " It beats the mean interval alone.",
                Some(_) => " The mean interval alone does better.",
                None => "",
            };
            format!("{name} tells {classes} {verdict} {whom}: AUC {auc}, 95% interval {low:.2} to {high:.2}.{beside}")
        }
    }
}

/// A detector that flags any change finds rest normal merely for lying nearer to the baseline or the training.
/// One that learns from the load blocks that it is tested on learns whatever else sets those blocks apart.
fn may_see_drift(bench: &Bench<'_>, result: &DetectorResult) -> bool {
    let Ok(detector) = Detector::named(&result.name) else { return false };
    let flags_any_change = !detector.supervised && detector.ranks_by_training;
    match bench.split {
        Split::Personal => flags_any_change || bench.split.trains_on_load(detector),
        _ => flags_any_change && bench.people.iter().any(|it| it.rests_beside_baseline),
    }
}

pub(super) fn cautions(bench: &Bench<'_>, results: &[DetectorResult]) -> Vec<String> {
    let (Bench { people, settings, .. }, split) = (bench, bench.split);
    let mut notes = Vec::new();
    if let Some(saved) = bench.saved {
        notes.push(format!("The saved detector is {}.", saved.description()));
        if !bench.refused.is_empty() {
            notes.push(format!("Not tested, as the detector was trained on them: {}.", list(&bench.refused)));
        }
        let familiar: Vec<_> = people.iter().map(|it| &it.id).filter(|id| saved.participants.contains(id)).collect();
        if !familiar.is_empty() {
            notes.push(format!(
                "The detector was trained on other typing under these ids, so it may not be new to them: {}.",
                list(familiar)
            ));
        }
    }
    if settings.labelling.strategy == Strategy::TimeBlock {
        notes.push(format!(
            "These are pseudo-labels: late typing is only assumed to be fatigued. {}, so practice would look the same.",
            capitalised(CONFOUND)
        ));
    } else if let Some((earlier, later)) = fixed_order(people, results) {
        let name = |label: Label| settings.labelling.strategy.class_name(label);
        notes.push(format!(
            "For everyone, {} follows {}, so {CONFOUND}: practice or fatigue could explain part of this result.",
            name(later),
            name(earlier)
        ));
    } else if let Some(auc) = time_alone(people).filter(|auc| (auc - 0.5).abs() >= CONFOUNDED) {
        let (load, when) =
            (settings.labelling.strategy.class_name(Label::Load), if auc > 0.5 { "later" } else { "earlier" });
        notes.push(format!(
            "On the whole {load} comes {when}, so {CONFOUND}: order alone gives an AUC of {:.2}.",
            auc.max(1.0 - auc)
        ));
    }
    let drifting: Vec<_> = results.iter().filter(|result| may_see_drift(bench, result)).map(|it| &it.name).collect();
    if !drifting.is_empty() {
        notes.push(format!("Rest is tested in a block or session that also gave the baseline or the training. Ordinary drift between those then raises the AUC of detectors that flag any change: {}. Judge them by their null checks, or use a calibration step and the split by people.", list(drifting)));
    }
    if settings.baseline > 0 {
        notes.push(format!(
            "The result needs calibration: each person is standardised by their calibration step, or else by about {} of their own typing. That baseline is never tested.",
            count(settings.baseline + settings.windowing.size, "key")
        ));
    }
    if settings.baseline > 0 && settings.labelling.strategy.instrument().is_some() {
        notes.push("Under labels from ratings, a session with no calibration step takes its first windows as the baseline, even if they were typed under load.".to_owned());
    }
    if matches!(split, Split::Personal | Split::Sessions) {
        notes.push(
            "One person's typing is too little to promise a false-alarm rate. The rate shown is the one achieved."
                .to_owned(),
        );
    }
    let uncalibrated: Vec<_> =
        people.iter().flat_map(|it| it.uncalibrated.iter().map(move |name| format!("{}/{name}", it.id))).collect();
    if !uncalibrated.is_empty() {
        notes.push(format!("Sessions left out, as they are too short for a baseline: {}.", list(uncalibrated)));
    }
    let supervised: Vec<_> = results
        .iter()
        .map(|it| &it.name)
        .filter(|name| Detector::named(name).is_ok_and(|it| split.trains_on_load(it)))
        .collect();
    if split == Split::Personal && !supervised.is_empty() {
        notes.push(format!(
            "Trained on the first 75% of each person's load typing too, and so tested on fewer windows: {}.",
            list(supervised)
        ));
    }
    let most_people = results.iter().map(|result| result.participants.len()).max().unwrap_or(0);
    let lacking = |it: &DetectorResult, figure: fn(&PersonResult) -> Option<f64>| {
        it.participants.iter().filter(|person| figure(person).is_none()).count()
    };
    type Count<'a> = &'a dyn Fn(&DetectorResult) -> usize;
    let gaps: [(&str, Count<'_>); 3] = [
        ("result, as the detector had too little that it can use", &|it| most_people - it.participants.len()),
        ("threshold, as too little rest typing could be held out", &|it| lacking(it, |person| person.f1)),
        ("precision, as they raised no alarm", &|it| {
            lacking(it, |person| person.precision) - lacking(it, |person| person.f1)
        }),
    ];
    for (what, people) in gaps {
        let named: Vec<_> =
            results.iter().filter(|it| people(it) > 0).map(|it| format!("{} under {}", people(it), it.name)).collect();
        notes.extend(
            (!named.is_empty()).then(|| format!("Some people have no {what}. The mean leaves out {}.", list(named))),
        );
    }
    notes
}

/// The mean AUC of a score that only counts a person's windows.
fn time_alone(people: &[Person]) -> Option<f64> {
    let auc = |person: &Person| {
        let places = person.samples.iter().enumerate().map(|(place, it)| (place as f64, it.label == Label::Load));
        Ranking::new(places).map(|ranking| ranking.auc())
    };
    mean(&people.iter().filter_map(auc).collect::<Vec<_>>())
}

/// The order of the two classes, if every tested person typed all of one before any of the other,
/// in each of their sessions or across them.
fn fixed_order(people: &[Person], results: &[DetectorResult]) -> Option<(Label, Label)> {
    let tested: HashSet<_> = results.iter().flat_map(|result| &result.participants).map(|person| &person.id).collect();
    let keeps_order = |person: &Person, earlier: Label| {
        let turns = || person.samples.array_windows().filter(|[from, to]| from.label != to.label);
        let within_sessions = || turns().filter(|[from, to]| from.session == to.session);
        turns().all(|[from, _]| from.label == earlier)
            || (within_sessions().next().is_some() && within_sessions().all(|[from, _]| from.label == earlier))
    };
    [(Label::Rest, Label::Load), (Label::Load, Label::Rest)].into_iter().find(|(earlier, _)| {
        people.iter().filter(|person| tested.contains(&person.id)).all(|person| keeps_order(person, *earlier))
    })
}

impl super::CompareResult {
    /// The notes that must stand beside the conclusion.
    pub fn confounds(&self) -> impl Iterator<Item = &String> {
        self.notes.iter().filter(|note| note.to_lowercase().contains(CONFOUND))
    }
}
