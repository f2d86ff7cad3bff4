//! What a result supports, and what a reader must know before quoting it.

use std::collections::HashSet;

use super::{DetectorResult, LoadSettings, Person, Split};
use crate::detect::Detector;
use crate::label::{Label, Strategy};
use crate::words::{count, figure, list};

pub(super) fn conclusion(first: &DetectorResult, strategy: Strategy, split: Split) -> String {
    let (name, auc) = (&first.name, figure(first.auc, 2));
    let classes = format!("{} from {}", strategy.class_name(Label::Load), strategy.class_name(Label::Rest));
    let tested = count(first.participants.len(), "person");
    let whom = match split {
        Split::People => format!("in {tested} it was not trained on"),
        Split::Personal => format!("in the unseen typing of {tested}"),
        Split::Sessions => format!("in unseen sessions of {tested}"),
    };
    match (first.auc, first.auc_low.zip(first.auc_high)) {
        (None, _) => format!("{name} had too little to train on, so it has no result."),
        (_, None) => format!(
            "{name} reaches an AUC of {auc} for one person. One person gives no interval, so this may be chance."
        ),
        (_, Some((low, high))) => {
            let verdict = match (low > 0.5, high < 0.5) {
                (true, _) => "better than chance",
                (_, true) => "worse than chance",
                _ => "no better than chance",
            };
            format!("{name} tells {classes} {verdict} {whom}: AUC {auc}, 95% interval {low:.2} to {high:.2}.")
        }
    }
}

pub(super) fn cautions(
    people: &[Person],
    results: &[DetectorResult],
    settings: &LoadSettings,
    split: Split,
) -> Vec<String> {
    let mut notes = Vec::new();
    if settings.labelling.strategy == Strategy::TimeBlock {
        notes.push(
            "These are pseudo-labels: late typing is only assumed to be fatigued. Time is confounded with the label, so practice would look the same."
                .to_owned(),
        );
    } else if let Some((earlier, later)) = fixed_order(people, results) {
        let name = |label: Label| settings.labelling.strategy.class_name(label);
        notes.push(format!(
            "For everyone, {} follows {}, so time is confounded with the label: practice or fatigue could explain part of this result.",
            name(later),
            name(earlier)
        ));
    }
    if settings.baseline > 0 {
        notes.push(format!(
            "The result needs calibration: each person is standardised by their calibration step, or else by about {} of their own typing. That baseline is never tested.",
            count(settings.baseline + settings.windowing.size, "key")
        ));
    }
    if split != Split::People {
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
    let most_people = results.iter().map(|result| result.participants.len()).max().unwrap_or(0);
    for result in results {
        let name = &result.name;
        if split == Split::Personal && Detector::named(name).is_ok_and(|detector| detector.supervised) {
            notes.push(format!(
                "{name} also trains on the first 75% of each person's load typing, and so is tested on fewer windows."
            ));
        }
        let mut note_missing = |people: usize, what: &str| {
            notes.extend(
                (people > 0)
                    .then(|| format!("{name} has no {what} for {}, left out of its mean.", count(people, "person"))),
            );
        };
        let without_threshold = result.participants.iter().filter(|person| person.f1.is_none()).count();
        let without_precision = result.participants.iter().filter(|person| person.precision.is_none()).count();
        note_missing(most_people - result.participants.len(), "result (too little to train on)");
        note_missing(without_threshold, "threshold (too little rest typing to hold out)");
        note_missing(without_precision - without_threshold, "precision (no alarm was raised)");
    }
    notes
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
