//! From scores to each person's result, the means over people, and paired differences.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{
    Curve, Curves, Decisions, DetectorResult, Difference, Estimate, Person, PersonResult, Ranking, Scored, holm,
};
use crate::label::Label;
use crate::stats::{mean, sample_sd};

/// `scored` is in order of person.
pub(super) fn summarise(name: &str, people: &[Person], scored: &[Scored], variance_factor: f64) -> DetectorResult {
    let each = scored.par_chunk_by(|a, b| a.pick.person == b.pick.person).filter_map(|parts| {
        let person = &people[parts[0].pick.person];
        let ranking = Ranking::new(parts.iter().flat_map(|part| labelled(person, part)))?;
        Some(((judge(person, parts, &ranking), parts), (ranking.roc(), ranking.precision_recall())))
    });
    type Columns<A, B> = (Vec<A>, Vec<B>);
    let ((participants, counted), (rocs, precisions)): (Columns<PersonResult, &[Scored]>, Columns<Curve, Curve>) =
        each.unzip();

    let defined = |figure: fn(&PersonResult) -> Option<f64>| participants.iter().filter_map(figure).collect::<Vec<_>>();
    let auc = Estimate::of(&defined(|person| Some(person.auc)), variance_factor);
    let (eers, f1s) = (defined(|person| Some(person.eer)), defined(|person| person.f1));
    let load_shares =
        defined(|person| Some(person.load_windows as f64 / (person.rest_windows + person.load_windows) as f64));
    let pooled = counted.into_iter().flatten().flat_map(|part| labelled(&people[part.pick.person], part));
    DetectorResult {
        name: name.to_owned(),
        auc: auc.map(|auc| auc.mean),
        auc_sd: auc.and_then(|auc| auc.sd),
        auc_low: auc.and_then(|auc| auc.low).map(|low| low.max(0.0)),
        auc_high: auc.and_then(|auc| auc.high).map(|high| high.min(1.0)),
        pooled_auc: Ranking::new(pooled).map(|ranking| ranking.auc()),
        average_precision: mean(&defined(|person| Some(person.average_precision))),
        eer: mean(&eers),
        eer_sd: sample_sd(&eers),
        precision: mean(&defined(|person| person.precision)),
        recall: mean(&defined(|person| person.recall)),
        f1: mean(&f1s),
        f1_sd: sample_sd(&f1s),
        false_alarm_rate: mean(&defined(|person| person.false_alarm_rate)),
        curves: mean(&load_shares).map(|chance_precision| {
            let (roc, roc_band) = Curve::average(&rocs, variance_factor);
            Curves { roc, roc_band, precision_recall: Curve::average(&precisions, variance_factor).0, chance_precision }
        }),
        participants,
    }
}

fn labelled<'a>(person: &'a Person, part: &'a Scored) -> impl Iterator<Item = (f64, bool)> + 'a {
    let positive = part.pick.samples.iter().map(|&sample| person.samples[sample].label == Label::Load);
    part.scores.iter().copied().zip(positive).filter(|(score, _)| !score.is_nan())
}

fn judge(person: &Person, parts: &[Scored], ranking: &Ranking) -> PersonResult {
    // Counting only the parts that have a threshold could leave one class, and a precision of 1.
    let parts = if parts.iter().all(|part| part.threshold.is_some()) { parts } else { &[] };
    let decisions = Decisions::count(parts.iter().flat_map(|part| {
        labelled(person, part).filter_map(|(score, positive)| Some((score > part.threshold?, positive)))
    }));
    let (rest_windows, load_windows) = ranking.totals();
    PersonResult {
        id: person.id.clone(),
        auc: ranking.auc(),
        average_precision: ranking.average_precision(),
        eer: ranking.equal_error_rate(),
        precision: decisions.precision(),
        recall: decisions.recall(),
        f1: decisions.f1(),
        false_alarm_rate: decisions.false_alarm_rate(),
        rest_windows,
        load_windows,
        decisions,
    }
}

/// Every pair of detectors. Each comes with its variance factor, and a pair takes the larger.
pub(super) fn differences(detectors: &[DetectorResult], variance_factors: &[f64]) -> Vec<Difference> {
    let mut differences = Vec::new();
    for (place, first) in detectors.iter().enumerate() {
        let aucs: HashMap<_, _> = first.participants.iter().map(|person| (&person.id, person.auc)).collect();
        for (second, factor) in detectors.iter().zip(variance_factors).skip(place + 1) {
            let paired: Vec<f64> =
                second.participants.iter().filter_map(|person| Some(aucs.get(&person.id)? - person.auc)).collect();
            differences.extend(Estimate::of(&paired, factor.max(variance_factors[place])).map(|estimate| Difference {
                first: first.name.clone(),
                second: second.name.clone(),
                difference: estimate.mean,
                low: estimate.low,
                high: estimate.high,
                p: estimate.p_value(),
            }));
        }
    }
    let corrected = holm(&differences.iter().map(|pair| pair.p).collect::<Vec<_>>());
    differences.into_iter().zip(corrected).map(|(pair, p)| Difference { p, ..pair }).collect()
}
