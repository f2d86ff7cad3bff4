//! The null check, feature importance, window lengths, thresholds and ratings.

use keylab::Progress;
use keylab::detect::Detector;
use keylab::evaluate::{Checks, CompareSettings, Split, check_load, compare_load};
use keylab::features::Windowing;
use keylab::label::Strategy;
use keylab::simulate::{Effect, Simulation};
use keylab::stats::{correlation, mean, sample_sd};
use keylab::timing::Keystroke;

use crate::honesty::{compare, settings, typist};
use crate::support::{InMemory, assert_close, assert_says};

fn quick(strategy: Strategy) -> CompareSettings {
    CompareSettings { windowing: Windowing { stride: 10, ..Windowing::default() }, ..settings(strategy, Split::People) }
}

fn check(study: &impl keylab::evaluate::Study, settings: &CompareSettings, detector: &str, shuffles: usize) -> Checks {
    check_load(study, settings, Detector::named(detector).unwrap(), shuffles, &Progress::default()).unwrap()
}

#[test]
fn the_null_check_tells_an_effect_from_chance_and_its_width_is_that_of_real_noise() {
    let study = Simulation { people: 8, keys: 2400, ..Simulation::default() };
    let found = check(&study, &quick(Strategy::Condition), "word-pauses", 99).null;
    assert_eq!((found.p, found.aucs.len()), (0.01, 99));

    for strategy in [Strategy::Condition, Strategy::Tlx, Strategy::TimeBlock] {
        let noise = |seed| Simulation { effect: Effect::None, seed, ..study };
        let settings = CompareSettings { detectors: vec!["mean-iki".into()], ..quick(strategy) };
        let real = |seed| {
            compare_load(&noise(seed), &settings, &Progress::default()).unwrap().result.detectors[0].auc.unwrap()
        };
        let across_studies = sample_sd(&(0..60).map(real).collect::<Vec<_>>()).unwrap();
        let nulls: Vec<_> = (0..10).map(|seed| check(&noise(seed), &settings, "mean-iki", 39).null).collect();
        let across_shuffles = mean(&nulls.iter().filter_map(|null| sample_sd(&null.aucs)).collect::<Vec<_>>()).unwrap();
        assert_close(across_shuffles / across_studies, 1.0, 0.3);
        assert_close(mean(&nulls.iter().map(|null| null.p).collect::<Vec<_>>()).unwrap(), 0.5, 0.25);
    }
}

#[test]
fn two_blocks_of_one_person_can_never_be_significant() {
    let study = InMemory(vec![typist("A", 1, &[("rest", 900), ("load", 900)])]);
    let checks = check(&study, &settings(Strategy::Condition, Split::Personal), "mean-iki", 199);
    assert_close(checks.null.p, 0.5, 0.1);
}

#[test]
fn importance_finds_the_one_feature_in_use_and_longer_windows_do_better() {
    let (study, settings) = (Simulation { people: 6, keys: 2400, ..Simulation::default() }, quick(Strategy::Condition));
    let checks = check(&study, &settings, "mean-iki", 19);
    let auc = compare_load(&study, &settings, &Progress::default())
        .unwrap()
        .result
        .detector("mean-iki")
        .unwrap()
        .auc
        .unwrap();
    assert_close(checks.importance[0].drop.mean, auc - 0.5, 0.04);
    assert!(checks.importance[1..].iter().all(|it| it.drop.mean == 0.0));
    let at = |size: usize| checks.window_lengths.iter().find(|it| it.intervals == size).unwrap().auc.mean;
    assert!(at(10) < at(30) && at(30) < at(100) && at(50) == auc);
}

#[test]
fn each_place_of_the_threshold_slider_is_what_a_run_at_that_rate_gives() {
    let study = InMemory::simulated(Simulation { people: 5, keys: 1600, ..Simulation::default() });
    let usual = compare(&study, &quick(Strategy::Condition)).result;
    let lenient = compare(&study, &CompareSettings { false_alarm_rate: 0.2, ..quick(Strategy::Condition) }).result;
    for (usual, lenient) in usual.detectors.iter().zip(&lenient.detectors) {
        let point = usual.operating_points.iter().find(|point| point.nominal == 0.2).unwrap();
        assert_eq!((point.recall, point.false_alarm_rate), (lenient.recall, lenient.false_alarm_rate));
        assert_eq!(
            point.decisions.hits + point.decisions.misses,
            usual.participants.iter().map(|it| it.load_windows).sum::<usize>()
        );
        assert!(usual.operating_points.is_sorted_by_key(|point| (point.decisions.false_alarms, point.decisions.hits)));
    }
}

#[test]
fn scores_follow_ratings_within_people_only_where_there_is_an_effect() {
    assert_close(
        correlation(&[(1.0, 2.0), (2.0, 1.0), (4.0, 5.0), (8.0, 6.0), (3.0, 7.0)]).unwrap(),
        0.6220000585102473,
        1e-12,
    );
    for (effect, expected) in [(Effect::Load, 0.9), (Effect::None, 0.0)] {
        let study = InMemory::simulated(Simulation { people: 40, keys: 2400, effect, ..Simulation::default() });
        let settings = CompareSettings { detectors: vec!["pauses".into()], ..quick(Strategy::Tlx) };
        let r = compare(&study, &settings).result.detectors[0].rating_correlation.unwrap();
        assert_eq!(r.count, 40);
        assert_close(r.mean, expected, 0.17);
    }
}

#[test]
fn intervals_on_noise_seldom_exclude_chance() {
    let names = ["word-pauses", "pauses", "mean-iki", "kmeans", "logistic", "words"];
    let settings = CompareSettings { detectors: names.map(String::from).into(), ..quick(Strategy::Condition) };
    let mut misled = [0; 6];
    for seed in 1..=200 {
        let study = Simulation { people: 8, keys: 1200, effect: Effect::None, seed, sessions: 1 };
        let result = compare_load(&study, &settings, &Progress::default()).unwrap().result;
        let excludes =
            |place: usize| result.detectors[place].auc_low > Some(0.5) || result.detectors[place].auc_high < Some(0.5);
        (0..6).for_each(|place| misled[place] += usize::from(excludes(place)));
        assert_eq!(result.conclusion.contains("no better than chance"), !excludes(0));
    }
    assert!(misled.iter().all(|&studies| studies <= 16), "{misled:?}");
}

#[test]
fn the_default_follows_the_data_and_copes_with_typing_that_has_no_words() {
    let mut study = InMemory::simulated(Simulation { people: 5, keys: 1600, ..Simulation::default() });
    let strip = |person: &mut Vec<keylab::timing::Session>| {
        person[0].recording.keys.iter_mut().for_each(|key| *key = Keystroke::at(key.press_us))
    };
    strip(&mut study.0[0]);
    let mixed = compare(&study, &quick(Strategy::Condition)).result;
    assert_eq!((mixed.detectors[0].name.as_str(), mixed.detectors[0].participants.len()), ("word-pauses", 5));
    assert!(mixed.detectors[0].participants[0].auc > 0.7);
    assert_says(mixed.notes.join(" "), &["have no result", "1 under words"]);

    study.0.iter_mut().for_each(strip);
    let result = compare(&study, &quick(Strategy::Condition)).result;
    assert_eq!(
        result.detectors.iter().map(|it| &it.name).collect::<Vec<_>>(),
        ["pauses", "mean-iki", "forest", "svm", "lof", "kmeans", "logistic"]
    );
    let asked = CompareSettings { detectors: vec!["word-pauses".into()], ..quick(Strategy::Condition) };
    assert_says(compare_load(&study, &asked, &Progress::default()).err().unwrap(), &["needs key classes", "`pauses`"]);
}

#[test]
fn a_wrong_name_is_answered_with_every_detector() {
    assert_says(Detector::named("?").err().unwrap(), &keylab::detect::DETECTORS.each_ref().map(|it| it.name));
}

#[test]
fn sessions_of_one_class_each_give_chance_on_noise() {
    let person = |index: usize| {
        let mut sessions = Simulation { sessions: 3, keys: 2400, effect: Effect::None, ..Simulation::default() }
            .person(index)
            .unwrap();
        for (session, condition) in sessions.iter_mut().zip(["rest", "rest", "load"]) {
            session.recording.marks.blocks.iter_mut().for_each(|block| block.condition = Some(condition.into()));
        }
        sessions
    };
    let settings = CompareSettings { split: Some(Split::Sessions), ..quick(Strategy::Condition) };
    for detector in compare(&InMemory((0..150).map(person).collect()), &settings).result.detectors {
        assert!(detector.auc.is_none_or(|auc| (0.46..0.54).contains(&auc)), "{}: {:?}", detector.name, detector.auc);
    }
}
