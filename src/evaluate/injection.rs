//! The injection comparison: frozen detectors meet unseen people, and scripts that type those people's keys.

use rand::prelude::*;
use rand_pcg::Pcg64;
use rayon::prelude::*;

use super::race::{Judged, Trial, catches, judge, trials};
use super::{
    CompareResult, CompareSettings, Comparison, Estimate, LeftOut, Person, Pick, Race, Ranking, Sample, Scored, Split,
    Study, summary,
};
use crate::error::require;
use crate::injection::{BURST_KEYS, Schooling, ScriptDetector, ScriptKind, Typist, View};
use crate::label::Label;
use crate::simulate::Family;
use crate::stats::spread;
use crate::words::{count, percent};
use crate::{Progress, Result};

const FOLDS: usize = 3;
/// More people than this change no figure by much.
const MOST_PEOPLE: usize = 600;
/// Windows of each family at each speed, shared among the people.
const WINDOWS_PER_CELL: usize = 700;
const MOST_WINDOWS_PER_CELL_AND_PERSON: usize = 20;

/// Tests each detector on people whom it did not learn from, and on simulated scripts of every family and speed.
pub fn compare_injection(study: &impl Study, settings: &CompareSettings, progress: &Progress) -> Result<Comparison> {
    settings.resolved()?;
    let (size, stride, seed) = (settings.windowing.size, settings.windowing.stride, settings.seed);
    require!(
        (BURST_KEYS..=1000).contains(&size),
        "A window for injection holds {BURST_KEYS} to 1,000 keys, not {size}."
    );
    let chosen: Vec<usize> = spread(study.people(), MOST_PEOPLE).collect();
    progress.begin("Reading", chosen.len());
    let read = chosen
        .par_iter()
        .map(|&it| progress.step().map(|()| Typist::of(study.sessions(it), size, stride)))
        .collect::<Result<Vec<_>>>()?;
    let (typists, too_short): (Vec<Typist>, Vec<_>) = read.into_iter().flatten().partition(|it| !it.windows.is_empty());
    require!(!typists.is_empty(), "Nobody has {size} keys in a row. Add longer typing, or use a smaller --window.");
    let can_learn = typists.len() - typists.len().div_ceil(FOLDS) >= ScriptDetector::FEWEST_PEOPLE;
    let settings = CompareSettings {
        detectors: settings.detectors_for(can_learn),
        split: Some(Split::People),
        ..settings.clone()
    }
    .resolved()?;
    let kinds = settings.detectors.iter().map(|name| ScriptKind::named(name)).collect::<Result<Vec<_>>>()?;
    require!(
        can_learn || kinds.iter().all(|kind| matches!(kind, ScriptKind::Ranges)),
        "Learning from some people and testing on others needs nine of them. Add people, or use `ranges`, which is built in."
    );

    let mut order: Vec<usize> = (0..typists.len()).collect();
    order.shuffle(&mut Pcg64::seed_from_u64(seed));
    let fold_of = |person: usize| order[person] % FOLDS;
    let per_cell = WINDOWS_PER_CELL.div_ceil(typists.len()).min(MOST_WINDOWS_PER_CELL_AND_PERSON);
    let all: Vec<Trial> =
        typists.par_iter().enumerate().flat_map_iter(|(person, it)| trials(person, it, per_cell, seed)).collect();
    let views: Vec<View> =
        View::ALL.into_iter().filter(|&view| all.iter().any(|it| View::of(&it.strokes) == view)).collect();
    let left_out_families = if kinds[0].is_supervised() { &Family::DETECTABLE[..] } else { &[] };
    progress.begin("Training and testing", FOLDS * (kinds.len() + left_out_families.len()));
    // Each trial's outcome under its own fold's detector.
    let run = |kind: ScriptKind, without: Option<Family>| -> Result<Vec<Judged<'_>>> {
        let run_fold = |fold: usize| {
            let people: Vec<&Typist> =
                typists.iter().enumerate().filter(|it| fold_of(it.0) != fold).map(|it| it.1).collect();
            let detector = ScriptDetector::fit(
                kind,
                Schooling {
                    people: &people,
                    views: &views,
                    without,
                    tuning: &settings.tuning[kind.name()],
                    seed,
                    progress,
                },
            )?;
            let is_asked = |trial: &&Trial| {
                fold_of(trial.person) == fold && (without.is_none() || trial.cell.map(|it| it.0) == without)
            };
            let own: Vec<&Trial> = all.iter().filter(is_asked).collect();
            let judged = judge(&detector, &own, progress)?;
            progress.step().map(|()| judged)
        };
        let mut judged = (0..FOLDS).into_par_iter().map(run_fold).collect::<Result<Vec<_>>>()?.concat();
        judged.sort_by_key(|it| it.trial.person);
        Ok(judged)
    };

    let is_counted = |trial: &Trial| trial.cell.is_none_or(|it| it.0 != Family::Replay);
    let people: Vec<Person> = all
        .chunk_by(|a, b| a.person == b.person)
        .map(|own| person(&typists[own[0].person], own.iter().filter(|it| is_counted(it))))
        .collect();
    let (mut detectors, mut scores, mut race) =
        (Vec::new(), Vec::new(), Race { sweep: Vec::new(), unseen: Vec::new(), rocs: Vec::new() });
    for &kind in &kinds {
        let mut judged = run(kind, None)?;
        race.sweep.extend(catches(kind.name(), &judged, settings.false_alarm_rate));
        judged.retain(|it| is_counted(it.trial));
        let ranking = Ranking::new(judged.iter().map(|it| (it.score, it.trial.cell.is_some())));
        race.rocs.push(ranking.map(|it| it.logarithmic_roc()).unwrap_or_default());
        let scored = judged.chunk_by(|a, b| a.trial.person == b.trial.person).flat_map(by_model);
        let factor = if matches!(kind, ScriptKind::Ranges | ScriptKind::Speed) {
            1.0
        } else {
            Estimate::shared_training_factor(FOLDS)
        };
        let (result, scored) =
            summary::summarise(kind.name(), &people, scored.collect(), settings.false_alarm_rate, factor);
        detectors.push(result);
        scores.push(scored);
    }
    for &family in left_out_families {
        race.unseen.extend(catches(kinds[0].name(), &run(kinds[0], Some(family))?, settings.false_alarm_rate));
    }
    let result = CompareResult {
        simulated: study.is_simulated(),
        split: Split::People,
        conclusion: conclusion(&detectors[0], &race, size),
        notes: notes(&kinds, can_learn, &views, (study.people() > MOST_PEOPLE).then_some(MOST_PEOPLE)),
        left_out: too_short
            .into_iter()
            .map(|it| LeftOut { id: it.id, reason: format!("no {size} keys in a row") })
            .collect(),
        differences: summary::differences(&detectors),
        detectors,
        checks: Vec::new(),
        keys_seen: Vec::new(),
        locking: Vec::new(),
        race: Some(race),
    };
    Ok(Comparison { settings, result, people, scores })
}

/// One person's scores, in a part for each view's models, as those have scales and thresholds of their own.
fn by_model(own: &[Judged<'_>]) -> impl Iterator<Item = Scored> {
    View::ALL.into_iter().filter_map(|view| {
        let samples: Vec<usize> = (0..own.len()).filter(|&place| own[place].view == Some(view)).collect();
        let Judged { trial, held_out, .. } = &own[*samples.first()?];
        // A window that gets no score raises no alarm.
        let scores = samples.iter().map(|&place| own[place].score.max(f64::MIN)).collect();
        Some(Scored { pick: Pick { person: trial.person, samples }, scores, held_out: held_out.clone() })
    })
}

/// A script's window stands under a session named for its family and speed.
fn person<'a>(typist: &Typist, trials: impl Iterator<Item = &'a Trial>) -> Person {
    let mut sessions = typist.sessions.clone();
    let sample = |trial: &Trial| {
        let keys = &typist.windows[trial.source].keys;
        let name = trial.cell.map(|(family, ms)| format!("simulated {} at {ms} ms", family.name()));
        sessions.extend(name.clone().filter(|name| sessions.last() != Some(name)));
        let (session, label) =
            if name.is_some() { (sessions.len() - 1, Label::Load) } else { (keys.session, Label::Rest) };
        Sample::of_keys(keys, session, label)
    };
    let samples = trials.map(sample).collect();
    Person::of_samples(typist.id.clone(), sessions, samples)
}

fn conclusion(first: &super::DetectorResult, race: &Race, size: usize) -> String {
    let own = race.sweep.iter().filter(|it| it.detector == first.name && it.family != Family::Replay.name());
    let worst = own.min_by(|a, b| a.rate().total_cmp(&b.rate()));
    let weakest = worst.filter(|it| it.caught < it.windows).map(|it| {
        format!(
            " Its weakest point is {} at {} ms, with {} caught.",
            it.family,
            it.interval_ms,
            percent(Some(it.rate()))
        )
    });
    format!(
        "In windows of {size} keys, {} catches {} of simulated scripts and flags {} of the typing of {}.{}",
        first.name,
        percent(first.recall),
        percent(first.false_alarm_rate),
        count(first.participants.len(), "person"),
        weakest.unwrap_or_default()
    )
}

fn notes(kinds: &[ScriptKind], can_learn: bool, views: &[View], sampled: Option<usize>) -> Vec<String> {
    let notes = [
        (
            true,
            "Every script is simulated. Most of the sweep is far faster than people, which makes the AUC and the overall recall look good: read the sweep.",
        ),
        (
            true,
            "A replay of a person's timing at their own pace passes for them. It is in the sweep as the limit, and in no other figure.",
        ),
        (
            true,
            "Everyone in the project counts as a person. A scripted participant among them raises the thresholds: look for the flag in Sessions, and exclude them.",
        ),
        (
            views.iter().any(|view| *view != View::ALL[0]),
            "Some typing has no holds or no key classes. It is judged on what it has, and slow, jittered scripts are then caught far less often.",
        ),
        (
            kinds.iter().any(|kind| matches!(kind, ScriptKind::Ranges)),
            "The figures of ranges come from half the people of KLiCKe and BB-MAS, so on those data it has met some of its test.",
        ),
        (
            !can_learn,
            "There are too few people to learn from some and test on others, so the default is ranges, which is built in.",
        ),
    ];
    let sampled =
        sampled.map(|people| format!("The study is large, so {} were taken, evenly spread.", count(people, "person")));
    notes.into_iter().filter(|it| it.0).map(|it| it.1.to_owned()).chain(sampled).collect()
}
