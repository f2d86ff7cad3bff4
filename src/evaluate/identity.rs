//! The identity comparison: enrol each person on their first keys, and test on later keys of theirs and of others.
//!
//! People are dealt into folds. A fold's people are tested against one another, with a cohort drawn from
//! the other folds, so a model never learns from anyone whom it is tested on, as owner or as impostor.

use std::sync::Arc;

use ndarray::{Array2, Axis, s};
use rayon::prelude::*;

use super::roster::{FOLDS, Roster, can_test};
use super::{
    CompareResult, CompareSettings, Comparison, DetectorResult, Estimate, HeldOut, KeysSeen, Person, Pick, Sample,
    Scored, Split, Study, summary,
};
use crate::error::require;
use crate::identity::{Cohort, KeyWindow, Kind, Lesson, Reader, Typing, Verifier};
use crate::label::Label;
use crate::stats::spread;
use crate::words::{count, figure, grouped, interval};
use crate::{Progress, Result};

/// A larger fold is tested in groups of about this many, so that time grows with the people and not their square.
const GROUP: usize = 30;
const MOST_TEST_WINDOWS: usize = 200;
const MOST_ENROL_KEYS: usize = 1_000_000;
const KEYS_SEEN: [usize; 4] = [25, 50, 100, 200];
/// The share of an enrolment that the model which sets its threshold is fitted on.
pub const TRAINING_SHARE: f64 = 0.8;

struct Benchmark<'a, S> {
    study: &'a S,
    roster: &'a Roster,
    settings: &'a CompareSettings,
    enrol_keys: usize,
    progress: &'a Progress,
}

/// The owners, and each model's result and scores.
type Outcome = (Vec<Person>, Vec<DetectorResult>, Vec<Vec<Scored>>);

/// One owner's test windows, with each model's scores for them.
type Tested = (Person, Vec<(Vec<f64>, HeldOut)>);

/// Enrols each person on their first `enrol_keys`, and tests on later windows of theirs and of others.
pub fn compare_identity(
    study: &impl Study,
    settings: &CompareSettings,
    enrol_keys: usize,
    progress: &Progress,
) -> Result<Comparison> {
    settings.resolved()?;
    let mut settings = settings.clone();
    let size = settings.windowing.size;
    let stride = settings.windowing.stride;
    require!(enrol_keys <= MOST_ENROL_KEYS, "An enrolment has at most {} keys.", grouped(MOST_ENROL_KEYS));
    require!(
        enrol_keys >= size.saturating_add(stride).saturating_mul(2),
        "An enrolment of {enrol_keys} keys is too short for windows of {size} at a stride of {stride}. Enrol on more keys, or shorten one of those."
    );
    let roster = Roster::new(study, &settings, enrol_keys, progress)?;
    let has_cohort = roster.has_cohort;
    let mut notes = Vec::new();
    if settings.detectors.is_empty() {
        settings.detectors = settings.detectors_for(has_cohort);
        notes.extend((!has_cohort).then(|| "There are too few people to learn from some and test on others, so the default is habits, which needs no cohort.".to_owned()));
    }
    settings = CompareSettings { split: Some(Split::People), ..settings.resolved()? };
    let kinds = settings.detectors.iter().map(|name| Kind::named(name)).collect::<Result<Vec<_>>>()?;
    let benchmark = Benchmark { study, roster: &roster, settings: &settings, enrol_keys, progress };
    let tested: usize = roster.folds.iter().map(Vec::len).sum();

    progress.begin("Enrolling and testing", tested);
    let (people, results, scores) = benchmark.run(&kinds, size, true)?;
    // The slow network is left out of the sweep, and so are all but the first three.
    let swept: Vec<Kind> = kinds.iter().copied().filter(|kind| !matches!(kind, Kind::Lstm)).take(3).collect();
    let mut sizes: Vec<usize> = KEYS_SEEN.into_iter().filter(|&other| 4 * other <= enrol_keys).chain([size]).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let mut keys_seen = Vec::new();
    for keys in sizes {
        progress.begin("Trying other windows", tested);
        let others = (keys != size && !swept.is_empty()).then(|| benchmark.run(&swept, keys, false)).transpose();
        // Too few people may have typed enough for long windows.
        let others = others.or_else(|error| progress.check().and(if keys > size { Ok(None) } else { Err(error) }))?;
        let here = if keys == size { &results[..] } else { others.as_ref().map_or(&[][..], |it| &it.1) };
        let here = here.iter().filter(|result| swept.iter().any(|kind| kind.name() == result.name));
        keys_seen.extend(here.filter_map(|it| Some(KeysSeen { detector: it.name.clone(), keys, eer: it.mean_eer()? })));
    }

    notes.push(format!(
        "Each person was enrolled on their first {}, and tested on their later typing and on that of the other people in their fold.",
        count(enrol_keys, "key")
    ));
    notes.push("The threshold of cohort comes from other people's later typing, where there is enough. Any other comes from the end of the enrolment, and cannot promise its rate, as typing drifts afterwards. The false alarms shown are those achieved. The equal error rate needs no threshold.".to_owned());
    notes.push("Most test windows are impostors', which makes precision, average precision and F1 look good for any model. Quote the equal error rate or the AUC.".to_owned());
    let same_sitting = roster.tested_where_enrolled;
    notes.extend((same_sitting > 0).then(|| format!(
        "For {}, enrolment and test come from one session, so one day and one keyboard. Errors will be higher on another day, and where people used different keyboards, those helped to tell them apart.",
        count(same_sitting, "person")
    )));
    let result = CompareResult {
        simulated: study.is_simulated(),
        split: Split::People,
        conclusion: conclusion(&results[0], size),
        notes,
        left_out: roster.left_out.clone(),
        differences: summary::differences(&results),
        detectors: results,
        checks: Vec::new(),
        locking: Vec::new(),
        race: None,
        keys_seen,
    };
    Ok(Comparison { settings, result, people, scores })
}

fn conclusion(first: &DetectorResult, size: usize) -> String {
    let (eer, people) = (first.mean_eer(), count(first.participants.len(), "person"));
    let verdict = if first.auc_low > Some(0.5) { "better than chance" } else { "no better than chance" };
    format!(
        "{} tells owners from impostors {verdict} in {size} keys, for {people}: equal error rate {}, 95% interval {}.",
        first.name,
        figure(first.eer, 3),
        interval(eer.and_then(|it| it.low), eer.and_then(|it| it.high), 3)
    )
}

impl<S: Study> Benchmark<'_, S> {
    fn read(&self, people: &[usize]) -> Vec<Typing> {
        people.par_iter().map(|&person| Typing::of(self.study.sessions(person))).collect()
    }

    /// The cohort of a fold, and what its people score later on where a threshold is wanted.
    fn cohort(
        &self,
        fold: &[usize],
        size: usize,
        with_thresholds: bool,
    ) -> Result<(Option<Arc<Cohort>>, Option<HeldOut>)> {
        let others = self.roster.teachers.iter().copied().filter(|person| !fold.contains(person));
        let typing = self.read(&others.take(Cohort::MOST_PEOPLE).collect::<Vec<_>>());
        let usable: Vec<&Typing> = typing.iter().filter(|person| Cohort::can_learn_from(person, size)).collect();
        let fit = || Cohort::fit(&usable, size, self.enrol_keys, self.progress).map(Arc::new);
        let later = with_thresholds.then(|| Cohort::later_scores(&usable, size, self.enrol_keys, self.progress));
        Ok((
            (usable.len() >= Cohort::FEWEST_PEOPLE).then(fit).transpose()?,
            later.transpose()?.flatten().map(HeldOut::new),
        ))
    }

    fn run(&self, kinds: &[Kind], size: usize, with_thresholds: bool) -> Result<Outcome> {
        let run_fold = |fold: &Vec<usize>| -> Result<Vec<Tested>> {
            let wants_cohort = kinds.iter().any(|kind| matches!(kind, Kind::Cohort));
            let (cohort, later) =
                if wants_cohort { self.cohort(fold, size, with_thresholds)? } else { Default::default() };
            let readers = kinds
                .iter()
                .map(|&kind| Ok((kind, Reader::new(kind, cohort.as_ref())?)))
                .collect::<Result<Vec<_>>>()?;
            let groups = fold.len().div_ceil(GROUP);
            let test = |group: usize| {
                let members: Vec<usize> = fold.iter().copied().skip(group).step_by(groups).collect();
                self.test_group(&self.read(&members), &readers, size, with_thresholds, later.as_ref())
            };
            Ok((0..groups).map(test).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        };
        let by_fold = self.roster.folds.par_iter().map(run_fold).collect::<Result<Vec<_>>>()?;
        let mut tested: Vec<Tested> = by_fold.into_iter().flatten().collect();
        tested.sort_by(|a, b| a.0.id.cmp(&b.0.id));
        let (people, mut by_person): (Vec<Person>, Vec<_>) = tested.into_iter().unzip();
        // Owners share their impostors and their cohort, so their errors are not independent.
        let folds = Some(self.roster.folds.len()).filter(|&folds| folds > 1).unwrap_or(people.len().min(FOLDS));
        let factor = Estimate::shared_training_factor(folds);
        let summarise = |(place, kind): (usize, &Kind)| {
            let scored = by_person.iter_mut().enumerate().map(|(person, own)| {
                let (scores, held_out) = std::mem::take(&mut own[place]);
                Scored { pick: Pick { person, samples: (0..scores.len()).collect() }, scores, held_out }
            });
            summary::summarise(kind.name(), &people, scored.collect(), self.settings.false_alarm_rate, factor)
        };
        let (results, scores) = kinds.iter().enumerate().map(summarise).unzip();
        Ok((people, results, scores))
    }

    /// `later_scores` set the threshold of `cohort`. Any other comes from the enrolment.
    fn test_group(
        &self,
        group: &[Typing],
        readers: &[(Kind, Reader)],
        size: usize,
        with_thresholds: bool,
        later_scores: Option<&HeldOut>,
    ) -> Result<Vec<Tested>> {
        let later = |typing: &Typing| {
            let all: Vec<usize> = typing.starts(self.enrol_keys..usize::MAX, size, size).collect();
            spread(all.len(), MOST_TEST_WINDOWS).map(|place| typing.window(all[place], size)).collect::<Vec<_>>()
        };
        let tests: Vec<Vec<KeyWindow>> = group.par_iter().map(later).collect();
        // Models that read alike share one reading.
        let read_all = |windows: &[KeyWindow]| {
            let mut readings: Vec<Arc<Array2<f32>>> = Vec::new();
            for (_, reader) in readers {
                let earlier = readers[..readings.len()]
                    .iter()
                    .position(|it| std::mem::discriminant(&it.1) == std::mem::discriminant(reader));
                readings
                    .push(earlier.map_or_else(|| Arc::new(reader.read(windows)), |place| Arc::clone(&readings[place])));
            }
            readings
        };
        let readings = read_all(&tests.concat());
        let test = |owner: usize| -> Result<Option<Tested>> {
            let stride = self.settings.windowing.stride;
            // The roster has seen to this for the chosen window, but not for the others of the sweep.
            if !can_test(&group[owner], self.enrol_keys, size, stride) {
                return Ok(None);
            }
            let enrolled = group[owner].windows(0..self.enrol_keys, size, stride);
            let own = read_all(&enrolled);
            let score = |(place, (kind, _)): (usize, &(Kind, Reader))| {
                let (rows, tested) = (&own[place], &readings[place]);
                let fit = |windows: usize| {
                    let rows = rows.slice(s![..windows, ..]);
                    let (tuning, seed) = (&self.settings.tuning[kind.name()], self.settings.seed);
                    Verifier::fit(*kind, &Lesson { rows, tuning, seed, progress: self.progress, on_epoch: &|_| {} })
                };
                let (training, calibrating) = divide(&enrolled);
                let held_out = if let (Kind::Cohort, Some(later)) = (kind, later_scores) {
                    later.clone()
                } else if with_thresholds && training >= Verifier::FEWEST_WINDOWS {
                    HeldOut::new(fit(training)?.score(rows.slice_axis(Axis(0), (calibrating..).into()), self.progress)?)
                } else {
                    HeldOut::default()
                };
                Ok((fit(rows.nrows())?.score(tested.view(), self.progress)?, held_out))
            };
            let scores = readers.iter().enumerate().map(score).collect::<Result<_>>()?;
            self.progress.step().map(|()| Some((facing(group, &tests, owner), scores)))
        };
        Ok((0..group.len()).into_par_iter().map(test).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}

/// How many of an enrolment's windows train the model for its threshold, and the first that shares no key with those.
fn divide(windows: &[KeyWindow]) -> (usize, usize) {
    let calibrating = (TRAINING_SHARE * windows.len() as f64) as usize;
    let first = &windows[calibrating];
    (windows.partition_point(|it| it.first + it.strokes.len() <= first.first), calibrating)
}

/// The group's test windows as one owner meets them. The owner's sessions come first, under their own names.
fn facing(group: &[Typing], tests: &[Vec<KeyWindow>], owner: usize) -> Person {
    let mut sessions: Vec<String> = group[owner].sessions.iter().map(|session| session.name.clone()).collect();
    let mut samples = Vec::new();
    for (typist, windows) in tests.iter().enumerate() {
        let (first, label) = if typist == owner { (0, Label::Rest) } else { (sessions.len(), Label::Load) };
        sessions.extend(
            group[typist]
                .sessions
                .iter()
                .filter(|_| typist != owner)
                .map(|it| format!("{}/{}", it.participant, it.name)),
        );
        samples.extend(windows.iter().map(|it| Sample::of_keys(it, first + it.session, label)));
    }
    Person::of_samples(group[owner].sessions[0].participant.clone(), sessions, samples)
}
