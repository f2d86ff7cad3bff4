//! A reported number is never inflated.

use std::collections::HashSet;

use keylab::Progress;
use keylab::detect::DETECTORS;
use keylab::evaluate::{CompareSettings, Comparison, Person, Pick, Split, compare_load};
use keylab::features::{FeatureSet, Windowing};
use keylab::label::{Labelling, Strategy};
use keylab::simulate::{Effect, Simulation};
use keylab::timing::{BlockKind, KeyClass};
use proptest::prelude::{any, prop_assert, proptest};
use rand::prelude::*;
use rand_pcg::Pcg64;

use crate::curves::area;
use crate::support::{InMemory, assert_close, assert_says, recording, seeded, session, uneven};

pub fn settings(strategy: Strategy, split: Split) -> CompareSettings {
    let labelling =
        Labelling { strategy, rest: vec!["rest".into()], load: vec!["load".into()], ..Labelling::default() };
    CompareSettings { labelling, split: Some(split), ..CompareSettings::default() }
}

pub fn compare(study: &InMemory, settings: &CompareSettings) -> Comparison {
    compare_load(study, settings, &Progress::default()).unwrap()
}

fn keys_of(people: &[Person], picks: &[Pick]) -> HashSet<(usize, usize, usize)> {
    let samples = picks
        .iter()
        .flat_map(|pick| pick.samples.iter().map(|&sample| (pick.person, people[pick.person].samples[sample])));
    samples
        .flat_map(|(person, sample)| (sample.first_key..=sample.last_key).map(move |key| (person, sample.session, key)))
        .collect()
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn no_keystroke_is_both_trained_on_and_tested_on(
        seed in any::<u64>(), split in 0..3_usize, strategy in 0..4_usize, supervised in any::<bool>(), size in 4..40_usize, stride in 1..9_usize, share in 0.3..=0.5,
    ) {
        let mut settings = CompareSettings { baseline: 20, windowing: Windowing { size, stride, ..Windowing::default() }, ..settings(Strategy::ALL[strategy], Split::ALL[split]) };
        settings.labelling.time_block_share = share;
        let study = InMemory::simulated(Simulation { people: 3, keys: 900, sessions: 2, seed, ..Simulation::default() });
        let people: Vec<Person> = study.0.iter().map(|sessions| Person::prepare(sessions, &settings, &[FeatureSet::Rhythm]).unwrap()).collect();
        let folds = Split::ALL[split].folds(&people, supervised, seed);
        prop_assert!(folds.len() >= 3);
        for fold in folds {
            let (train, test) = (keys_of(&people, fold.train()), keys_of(&people, fold.test()));
            prop_assert!(!train.is_empty() && !test.is_empty() && train.is_disjoint(&test));
        }
    }
}

#[test]
fn noise_gives_chance_under_every_split_and_labelling() {
    for (split, strategy) in Split::ALL.into_iter().flat_map(|split| Strategy::ALL.map(|strategy| (split, strategy))) {
        for baseline in [0, 150] {
            let seed = 100 * split as u64 + 10 * strategy as u64 + baseline as u64;
            let sessions = if split == Split::Sessions { 2 } else { 1 };
            let study =
                InMemory::simulated(Simulation { people: 250, keys: 4000, sessions, effect: Effect::None, seed });
            let mut settings = CompareSettings {
                baseline,
                windowing: Windowing { stride: 10, ..Windowing::default() },
                ..settings(strategy, split)
            };
            settings.tuning.insert("forest".into(), [("trees".to_owned(), 20.0)].into());
            if split == Split::People {
                settings.windowing.stride = 50;
            }
            for detector in compare(&study, &settings).result.detectors {
                let auc = detector.auc.unwrap();
                assert!(
                    (0.47..=0.53).contains(&auc),
                    "{} gives {auc} on noise: {split:?}, {strategy:?}, baseline {baseline}",
                    detector.name
                );
            }
        }
    }
}

#[test]
fn thresholds_keep_their_promise_on_unseen_people() {
    let study =
        InMemory::simulated(Simulation { people: 60, keys: 1600, effect: Effect::None, ..Simulation::default() });
    let settings = CompareSettings {
        detectors: DETECTORS.iter().map(|it| it.name.to_owned()).collect(),
        baseline: 0,
        ..settings(Strategy::Condition, Split::People)
    };
    for detector in
        compare(&study, &CompareSettings { windowing: Windowing { stride: 4, ..Windowing::default() }, ..settings })
            .result
            .detectors
    {
        assert!(
            (0.005..=0.08).contains(&detector.false_alarm_rate.unwrap()),
            "{}: {:?}",
            detector.name,
            detector.false_alarm_rate
        );
    }
}

#[test]
fn a_real_effect_is_found_and_each_mean_curve_has_its_printed_area() {
    let result = compare(
        &InMemory::simulated(Simulation { people: 8, keys: 2000, ..Simulation::default() }),
        &settings(Strategy::Condition, Split::People),
    )
    .result;
    assert_says(&result.conclusion, &["word-pauses tells load from rest better than chance in 8 people"]);
    assert!(!result.notes.iter().any(|note| note.contains("confounded")));
    for detector in &result.detectors {
        let curves = detector.curves.as_ref().unwrap();
        assert_close(area(&curves.roc), detector.auc.unwrap(), 1e-6);
        assert_close(area(&curves.precision_recall), detector.average_precision.unwrap(), 1e-6);
    }
    // With 8 folds, t(7) = 2.364624, and a fitted detector's variance grows by 1 + 8/7.
    for (detector, factor) in result.detectors.iter().skip(2).zip([1.0, 1.0 + 8.0 / 7.0_f64]) {
        assert_close(
            detector.auc.unwrap() - detector.auc_low.unwrap(),
            2.364624 * detector.auc_sd.unwrap() * (factor / 8.0).sqrt(),
            1e-6,
        );
    }
    assert_close(
        result.differences[0].difference,
        result.detectors[0].auc.unwrap() - result.detectors[1].auc.unwrap(),
        1e-12,
    );
}

pub fn typist(name: &str, seed: usize, blocks: &[(&str, usize)]) -> Vec<keylab::timing::Session> {
    let intervals: Vec<Vec<f64>> = blocks
        .iter()
        .enumerate()
        .map(|(at, (condition, keys))| uneven(*keys, if *condition == "load" { 200.0 } else { 150.0 }, 10 * seed + at))
        .collect();
    vec![session(
        name,
        recording(
            &blocks.iter().zip(&intervals).map(|(block, intervals)| (block.0, &intervals[..])).collect::<Vec<_>>(),
        ),
    )]
}

#[test]
fn the_result_says_who_was_left_out_and_that_order_is_confounded() {
    let both = [("rest", 400), ("load", 200)];
    let study = InMemory(vec![
        typist("A", 1, &both),
        typist("B", 2, &both),
        typist("C", 3, &[("rest", 400)]),
        typist("D", 4, &[("rest", 100), ("load", 200)]),
        typist("E", 5, &[("rest", 9)]),
    ]);
    let result = compare(&study, &settings(Strategy::Condition, Split::People)).result;
    assert_eq!(result.detectors[0].participants.len(), 2);
    for (absent, (id, reason)) in
        result.left_out.iter().zip([("C", "no load window"), ("D", "baseline of 150"), ("E", "50 intervals")])
    {
        assert_eq!(absent.id.as_str(), id);
        assert_says(&absent.reason, &[reason]);
    }
    assert_says(result.notes.join(" "), &["load follows rest, so time is confounded", "about 200 keys"]);
}

#[test]
fn the_baseline_and_all_that_touches_it_is_never_tested() {
    let study = InMemory(vec![typist("A", 1, &[("rest", 400), ("load", 200)])]);
    for stride in [1, 10] {
        let settings = CompareSettings {
            windowing: Windowing { stride, ..Windowing::default() },
            ..settings(Strategy::Condition, Split::Personal)
        };
        assert_eq!(Person::prepare(&study.0[0], &settings, &[]).unwrap().samples[0].first_key, 200);
    }
}

#[test]
fn a_calibration_step_is_the_baseline_and_holds_when_a_run_is_resumed() {
    let mut sessions =
        [typist("A", 1, &[("calibration", 150), ("rest", 100)]), typist("A", 2, &[("load", 100)])].concat();
    sessions[0].recording.marks.blocks[0].kind = BlockKind::Calibration;
    let samples = |sessions: &[_]| {
        Person::prepare(sessions, &settings(Strategy::Condition, Split::People), &[]).unwrap().samples.len()
    };
    assert_eq!(samples(&sessions), 51);
    sessions[1].resumed = true;
    assert_eq!(samples(&sessions), 102);
}

#[test]
fn every_test_of_sessions_holds_both_classes_and_a_resumed_run_is_not_an_unseen_session() {
    let settings = CompareSettings { baseline: 0, ..settings(Strategy::Condition, Split::Sessions) };
    let tests = |kinds: &str, resumed: Option<usize>| {
        let blocks = |kind: char| {
            [("rest", 109), ("load", 109)].into_iter().filter(move |it| kind == 'b' || it.0.starts_with(kind))
        };
        let mut sessions: Vec<_> =
            kinds.chars().flat_map(|kind| typist("A", 1, &blocks(kind).collect::<Vec<_>>())).collect();
        resumed.into_iter().for_each(|place| sessions[place].resumed = true);
        let people = [Person::prepare(&sessions, &settings, &[]).unwrap()];
        let describe = |fold: &keylab::evaluate::Fold| {
            let tested: Vec<usize> = fold.test()[0].samples.iter().map(|&it| people[0].samples[it].session).collect();
            tested.chunk_by(|a, b| a == b).map(|run| format!("{}:{}", run[0], run.len())).collect::<Vec<_>>().join("+")
        };
        Split::Sessions.folds(&people, false, 1).iter().map(describe).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(tests("rrl", None), "0:60+2:30 1:60+2:30");
    assert_eq!(tests("rrl", Some(1)), "0:60+1:60+2:60");
    assert_eq!(tests("rlrll", None), "0:60+1:60 2:30+3:60 2:30+4:60");
    assert_eq!(tests("brb", None), "0:120 2:120");
    assert_eq!(tests("bblll", None), "0:120+2:60+4:60 1:120+3:60");
}

#[test]
fn a_score_depends_on_no_other_test_window() {
    let mut study = InMemory::simulated(Simulation { people: 3, keys: 1200, ..Simulation::default() });
    let first_scores = |study: &InMemory| -> Vec<_> {
        compare(study, &settings(Strategy::Condition, Split::People))
            .scores
            .iter()
            .map(|scored| (scored[0].scores[..500].to_vec(), scored[0].held_out.clone()))
            .collect()
    };
    let before = first_scores(&study);
    study.0[0][0].recording.keys[1100..].iter_mut().zip(0..).for_each(|(key, delay)| key.press_us += 900_000 * delay);
    assert_eq!(first_scores(&study), before);
}

#[test]
fn one_person_gets_no_interval_and_the_reason() {
    let study = InMemory::simulated(Simulation { people: 1, ..Simulation::default() });
    let result =
        compare(&study, &CompareSettings { split: None, ..settings(Strategy::Condition, Split::People) }).result;
    assert_eq!((result.split, result.detectors[0].auc_low), (Split::Personal, None));
    assert_says(result.conclusion, &["One person gives no interval"]);
    let refusal =
        |split| compare_load(&study, &settings(Strategy::Condition, split), &Progress::default()).err().unwrap();
    assert_says(refusal(Split::People), &["needs two people", "--split personal"]);
    assert_says(refusal(Split::Sessions), &["no second session"]);
}

#[test]
fn above_thirty_people_there_are_ten_folds_that_test_everyone_once() {
    let (study, settings) = (
        InMemory::simulated(Simulation { people: 31, keys: 800, ..Simulation::default() }),
        settings(Strategy::Condition, Split::People),
    );
    let people: Vec<Person> =
        study.0.iter().map(|sessions| Person::prepare(sessions, &settings, &[]).unwrap()).collect();
    assert_eq!(Split::People.folds(&people[..30], false, 1).len(), 30);
    let folds = Split::People.folds(&people, false, 1);
    let mut tested: Vec<usize> = folds.iter().flat_map(|fold| fold.test().iter().map(|pick| pick.person)).collect();
    tested.sort_unstable();
    assert_eq!((folds.len(), tested), (10, (0..31).collect()));
}

#[test]
fn an_order_that_favours_one_class_is_named_and_a_balanced_one_is_not() {
    let notes = |order: &[&str]| {
        let blocks: Vec<_> = order.iter().map(|&condition| (condition, 400)).collect();
        let study = InMemory(vec![typist("A", 1, &blocks), typist("B", 2, &blocks)]);
        compare(&study, &CompareSettings { baseline: 0, ..settings(Strategy::Condition, Split::People) })
            .result
            .notes
            .join(" ")
    };
    assert_says(notes(&["rest", "load", "rest", "load"]), &["load comes later", "order alone gives an AUC of 0.75"]);
    assert!(!notes(&["rest", "load", "load", "rest"]).contains("confounded"));
}

#[test]
fn two_perfect_people_prove_little_and_drift_is_named_for_detectors_that_would_see_it() {
    let both = [("rest", 400), ("load", 200)];
    let study = InMemory(
        ["A", "B", "C", "D", "E", "F"].into_iter().zip(1..).map(|(id, seed)| typist(id, seed, &both)).collect(),
    );
    let settings = CompareSettings {
        detectors: vec!["mean-iki".into(), "lof".into()],
        ..settings(Strategy::Condition, Split::People)
    };
    let few = compare(&InMemory(study.0[..2].to_vec()), &settings).result;
    assert_eq!(few.detectors[0].auc, Some(1.0));
    assert_close(few.detectors[0].auc_low.unwrap(), 0.025_f64.sqrt(), 1e-12);
    assert_says(few.notes.join(" "), &["flag any change: lof."]);

    let mut result = compare(&study, &settings).result;
    for (p, is_doubted) in [(0.2, true), (0.01, false)] {
        let null = keylab::evaluate::NullCheck { shuffles: 99, aucs: Vec::new(), p };
        result.add_checks(keylab::evaluate::Checks {
            detector: "mean-iki".into(),
            null,
            importance: Vec::new(),
            window_lengths: Vec::new(),
        });
        assert_eq!(result.conclusion.contains("The null check does not bear this out"), is_doubted);
    }
}

#[test]
fn the_default_does_not_learn_the_drift_between_a_persons_own_blocks() {
    // Each block has a pace of its own inside words and another between them, whatever its label.
    let mut study =
        InMemory::simulated(Simulation { people: 200, keys: 1900, effect: Effect::None, ..Simulation::default() });
    let mut rng = Pcg64::seed_from_u64(1);
    for recording in study.0.iter_mut().map(|sessions| &mut sessions[0].recording) {
        let typed = recording.keys.clone();
        for block in &recording.marks.blocks {
            let paces = [(); 2].map(|()| rng.random_range(0.75..1.0));
            for key in block.keys.start + 1..block.keys.end {
                let pace = paces[usize::from(typed[key].class == Some(KeyClass::Space))];
                let interval_us = pace * (typed[key].press_us - typed[key - 1].press_us) as f64;
                recording.keys[key].press_us = recording.keys[key - 1].press_us + interval_us as i64;
            }
        }
    }
    let settings = CompareSettings {
        detectors: ["word-pauses", "words", "logistic"].map(String::from).into(),
        windowing: Windowing { stride: 5, ..Windowing::default() },
        ..settings(Strategy::Condition, Split::Personal)
    };
    let result = compare(&study, &settings).result;
    result.detectors[..2].iter().for_each(|detector| assert_close(detector.auc.unwrap(), 0.5, 0.05));
    assert!(result.detectors[2].auc_low > Some(0.5));
    assert_says(result.notes.join(" "), &["flag any change: logistic.", "fewer windows: logistic."]);
}

#[test]
fn drift_is_named_where_rest_shares_a_session_with_the_baseline_and_load_does_not() {
    let is_named = |sessions: &[&[(&str, usize)]]| {
        let person = |(id, seed): (&str, usize)| sessions.iter().flat_map(|blocks| typist(id, seed, blocks)).collect();
        let settings =
            CompareSettings { detectors: vec!["lof".into()], ..settings(Strategy::Condition, Split::People) };
        let notes = compare(&InMemory([("A", 1), ("B", 2)].map(person).into()), &settings).result.notes;
        notes.join(" ").contains("flag any change: lof.")
    };
    // The first block is used up by the baseline.
    assert!(is_named(&[&[("rest", 200), ("rest", 200)], &[("load", 200)]]));
    assert!(!is_named(&[&[("rest", 200), ("rest", 200), ("load", 200)]]));
}

#[test]
fn a_trimmed_copy_of_a_session_is_left_out() {
    let lab = crate::support::Lab::new();
    lab.simulate(3, 1200);
    lab.succeed("export study --format csv --out events.csv");
    let table = std::fs::read_to_string(lab.path("events.csv")).unwrap();
    let part = table.lines().take(1).chain(table.lines().skip(100).take(900)).collect::<Vec<_>>().join("\n");
    lab.write("events.csv", part.replace("sim42-01", "again"));
    lab.succeed("import study events.csv");
    assert_says(
        &lab.json("compare load study --detectors mean-iki")["notes"],
        &["copies of other sessions: again/1 (of sim42-01/1)"],
    );
}
