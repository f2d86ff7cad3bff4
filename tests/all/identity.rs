//! Telling who is typing: features, the benchmark, profiles and verdicts.

use std::sync::Arc;

use eframe::egui::Role;
use keylab::Progress;
use keylab::evaluate::{CompareSettings, Question, compare_identity};
use keylab::features::{FeatureSet, Track, Windowing};
use keylab::guard::{Enrolment, Profile, Verdict, Verification};
use keylab::identity::{Cohort, Kind, Typing};
use keylab::simulate::{Effect, Simulation};
use keylab::timing::{Entry, KeyClass, Recording, Session};

use crate::support::window::Window;
use crate::support::{InMemory, Lab, assert_close, assert_says, recording, reference};

fn person(index: usize, keys: usize) -> Vec<Session> {
    Simulation { keys, effect: Effect::None, ..Simulation::default() }.person(index).unwrap()
}

fn settings(detectors: &[&str]) -> CompareSettings {
    let usual = CompareSettings::default().asking(Question::Identity { enrol_keys: 600 });
    CompareSettings { detectors: detectors.iter().map(|&name| name.into()).collect(), ..usual }
}

fn profile(kind: Option<Kind>, others: usize) -> Profile {
    let others: Vec<Typing> = (1..=others).map(|index| Typing::of(person(index, 900))).collect();
    let (typing, now) = (&Typing::of(person(0, 500)), jiff::Timestamp::UNIX_EPOCH);
    Profile::train(
        Enrolment { typing, kind, others: &others, simulated: true, station: None, now },
        &Progress::default(),
        &|_| {},
    )
    .unwrap()
}

fn judge(profile: &Arc<Profile>, recording: &Recording) -> Verification {
    Verification::of(
        Arc::clone(profile),
        &Typing::of(vec![crate::support::session("A", recording.clone())]),
        &Progress::default(),
    )
    .unwrap()
}

/// Writes some of one simulated person's keys as an event table.
fn write_part(lab: &Lab, name: &str, index: usize, keys: std::ops::Range<usize>) {
    let row = |key: &keylab::timing::Keystroke| {
        format!("X,{},{},{}\n", key.press_us, key.release_us.unwrap(), key.class.unwrap().name())
    };
    let rows: String = person(index, 3000)[0].recording.keys[keys].iter().map(row).collect();
    lab.write(name, format!("participant,press_us,release_us,key_class,simulated\n{}", rows.replace('\n', ",true\n")));
}

#[test]
fn the_dynamics_features_match_numpy_and_scipy() {
    let mut typed = recording(&[("rest", &[120.0, 150.0, 90.0, 200.0, 110.0, 480.0, 130.0])]);
    for ((key, hold_ms), class) in
        typed.keys.iter_mut().zip([90, 160, 80, 100, -1, 70, 95, 140]).zip([0, 0, 2, 0, 1, 3, 0, 0])
    {
        (key.release_us, key.class) =
            ((hold_ms > 0).then_some(key.press_us + 1000 * hold_ms), Some(KeyClass::ALL[class]));
    }
    let found = Track::of(&typed, FeatureSet::Dynamics, Windowing { size: 8, ..Windowing::default() }).values;
    let expected = [
        105.000000,
        30.355042,
        0.746974,
        -0.879304,
        97.500000,
        143.345445,
        1.605251,
        0.837581,
        95.833333,
        144.522682,
        1.583524,
        0.802805,
        182.857143,
        125.551843,
        1.777284,
        1.555114,
        79.857143,
        46.041685,
        0.225303,
        -1.725070,
        117.000000,
        27.856777,
        0.522093,
        -1.489525,
        f64::NAN,
        f64::NAN,
        f64::NAN,
        f64::NAN,
        75.000000,
        5.000000,
        0.000000,
        -2.000000,
        1.270233,
        2.077320,
        1.693086,
        1.018510,
        0.625000,
        0.125000,
        0.250000,
        65.625000,
        0.285714,
        0.166667,
        0.125000,
    ];
    assert_eq!(found.len(), 43);
    for (&found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < 1e-6 || (found.is_nan() && expected.is_nan()), "{found} is not {expected}");
    }
}

#[test]
fn people_who_type_alike_give_chance() {
    // One typist's keys, cut into sixteen people.
    let keys = person(0, 32_000).remove(0).recording.keys;
    let cut = |(index, keys): (usize, &[keylab::timing::Keystroke])| {
        let mut own = Recording::default();
        keys.iter().for_each(|&key| own.apply(Entry::Press(key)));
        vec![crate::support::session(&index.to_string(), own)]
    };
    let study = InMemory(keys.chunks(2000).enumerate().map(cut).collect());
    let result = compare_identity(&study, &settings(&[]), 600, &Progress::default()).unwrap().result;
    assert_eq!((result.detectors[0].name.as_str(), result.detectors.len()), ("cohort", 7));
    result.detectors.iter().for_each(|detector| assert_close(detector.auc.unwrap(), 0.5, 0.06));
}

#[test]
fn no_score_depends_on_the_typing_of_another_person_who_is_tested_with_it() {
    let mut study = InMemory((0..10).map(|index| person(index, 1200)).collect());
    let run = |study: &InMemory| compare_identity(study, &settings(&["cohort"]), 600, &Progress::default()).unwrap();
    let before = run(&study);
    let impostor: usize = before.people[0].sessions[1]["sim42-".len()..][..2].parse().unwrap();
    study.0[impostor - 1][0].recording.keys[..600]
        .iter_mut()
        .for_each(|key| key.release_us = Some(key.press_us + 300_000));
    let after = run(&study);
    assert_eq!(before.scores[0][0], after.scores[0][0]);
    assert_ne!(before.scores[0][impostor - 1], after.scores[0][impostor - 1]);
    assert!(before.people[0].samples.iter().all(|sample| sample.first_key >= 600));
    assert!(before.people[0].samples.array_windows().all(|[a, b]| a.session != b.session || a.last_key < b.first_key));
}

#[test]
fn every_kind_scores_the_same_live_and_after_saving_and_can_reach_every_verdict() {
    let later = person(20, 400).remove(0).recording;
    for kind in Kind::all() {
        let trained = profile(Some(kind), 6);
        let reloaded: Arc<Profile> = Arc::new(ron::from_str(&ron::to_string(&trained).unwrap()).unwrap());
        let (trained, mut live, mut typed) = (Arc::new(trained), Verification::new(reloaded), Recording::default());
        let mut entries: Vec<(i64, Entry)> = Vec::new();
        for key in &later.keys {
            let (press_us, release_us) = (key.press_us, key.release_us.unwrap());
            entries.push((press_us, Entry::Press(keylab::timing::Keystroke { release_us: None, ..*key })));
            entries.push((release_us, Entry::Release { press_us, release_us }));
        }
        entries.sort_by_key(|(at_us, _)| *at_us);
        for (at_us, entry) in entries {
            typed.apply(entry);
            live.catch_up(&typed, at_us).unwrap();
        }
        assert_eq!((live.windows.len(), &live.windows), (15, &judge(&trained, &later).windows), "{}", kind.name());

        let (own, bands) = (judge(&trained, &person(0, 500)[0].recording), trained.bands);
        assert!(
            bands.legitimate < bands.anomaly && own.windows.iter().any(|it| it.verdict == Verdict::Legitimate),
            "{}",
            kind.name()
        );
        assert_eq!(trained.losses.last() < trained.losses.first(), kind.name() == "lstm");
    }
}

#[test]
fn without_a_cohort_the_default_falls_back_and_says_so() {
    let (alone, among) = (profile(None, 0).facts, profile(None, 5).facts);
    assert_eq!((alone.kind.as_str(), among.kind.as_str(), among.cohort.len()), ("habits", "cohort", 5));
    assert_says(alone.remarks.join(" "), &["needs no cohort"]);
    let few = compare_identity(
        &InMemory((0..3).map(|it| person(it, 900)).collect()),
        &settings(&[]),
        600,
        &Progress::default(),
    )
    .unwrap()
    .result;
    assert_eq!(few.detectors[0].name, "habits");
    assert_says(few.notes.join(" "), &["too few people"]);
}

#[test]
fn the_default_the_interval_and_the_notes_follow_who_can_really_be_tested() {
    // People with 400 keys can teach a cohort, and cannot be tested.
    let run = |tested: Vec<Vec<Session>>| {
        let study = InMemory(tested.into_iter().chain((10..16).map(|it| person(it, 400))).collect());
        compare_identity(&study, &settings(&[]), 600, &Progress::default()).unwrap().result
    };
    let in_sessions = |sessions: usize, keys: usize| {
        let simulation = Simulation { keys, sessions, effect: Effect::None, ..Simulation::default() };
        run((0..3).map(|it| simulation.person(it).unwrap()).collect())
    };
    // The enrolment ends inside the second of three sessions, or with the first of two.
    let (inside, apart) = (in_sessions(3, 1200), in_sessions(2, 1200));
    assert_says(inside.notes.join(" "), &["For 3 people, enrolment and test come from one session"]);
    assert!(!apart.notes.join(" ").contains("one session"));
    assert_eq!(apart.detectors[0].name, "cohort");
    // Five people make two folds.
    assert_eq!(run((0..5).map(|it| person(it, 900)).collect()).detectors[0].variance_factor, 3.0);
}

#[test]
fn each_owner_weighs_alike_in_the_threshold_of_a_cohort() {
    let later_windows = [2, 20, 20, 0, 0, 0, 0, 0, 0, 0, 0];
    let people: Vec<Typing> =
        later_windows.into_iter().enumerate().map(|(it, windows)| Typing::of(person(it, 600 + 50 * windows))).collect();
    let scores = |people: &[Typing]| {
        Cohort::later_scores(&people.iter().collect::<Vec<_>>(), 50, 600, &Progress::default()).unwrap()
    };
    let all = scores(&people).unwrap();
    assert_eq!((all.len(), all[..20].chunk_by(|a, b| a == b).count()), (60, 2));
    assert_eq!(scores(&people[2..]), None);
}

#[test]
fn a_file_enrols_and_replays_and_erasing_a_teacher_takes_the_profile() {
    let lab = Lab::new();
    lab.succeed("simulate study --people 12 --keys 2000 --effect none --seed 5");
    write_part(&lab, "short.csv", 0, 0..200);
    write_part(&lab, "enrol.csv", 0, 0..1500);
    write_part(&lab, "own.csv", 0, 1500..3000);
    write_part(&lab, "other.csv", 3, 1500..3000);
    assert_says(lab.fail("enroll study --participant A --replay short.csv"), &["200 keys, which is too little"]);
    assert_says(lab.fail("enroll study --participant A"), &["holds-and-classes"]);
    assert_says(lab.fail("score study --participant A --replay own.csv"), &["has no profile"]);
    assert_eq!(lab.sessions().len(), 12);

    lab.succeed("enroll study --participant A --replay enrol.csv");
    let score = |file: &str| lab.json(&format!("score study --participant a --replay {file}"));
    let own = score("own.csv");
    assert_eq!(
        (&own["verdict"], &score("other.csv")["verdict"], &own["model"]),
        (&"legitimate".into(), &"impostor".into(), &"cohort".into())
    );
    assert_says(&score("enrol.csv")["notes"], &["no test of the profile"]);
    let lines = String::from_utf8(lab.succeed("score study --participant A --replay own.csv --follow").stdout).unwrap();
    assert_eq!(
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<serde_json::Value>>(),
        *own["windows"].as_array().unwrap()
    );

    lab.succeed("enroll study --participant A --again --model svm");
    assert_eq!(score("own.csv")["model"], "svm");
    lab.succeed("enroll study --participant A --again");
    assert_eq!(score("own.csv")["windows"], own["windows"]);
    lab.succeed("erase study --participant sim5-01 --yes");
    assert_eq!((score("own.csv")["model"].as_str(), lab.sessions().len()), (Some("svm"), 12));
}

#[test]
fn a_session_for_each_sentence_counts_as_a_block_for_each_does() {
    let lab = Lab::new();
    let table = |column: &str| {
        let rows = (0..12).flat_map(|index| {
            let keys = person(index, 700).remove(0).recording.keys.into_iter().enumerate();
            keys.map(move |(place, key)| {
                let (release_us, class) = (key.release_us.unwrap(), key.class.unwrap().name());
                format!("P{index},{:02},{},{release_us},{class}\n", place / 40, key.press_us)
            })
        });
        format!("participant,{column},press_us,release_us,key_class\n{}", rows.collect::<String>())
    };
    let [by_block, by_session] = ["block", "session"].map(|column| {
        lab.write("events.csv", table(column));
        lab.succeed(&format!("import {column} events.csv"));
        lab.succeed(&format!("enroll {column} --participant P0 --again"));
        let result = lab.json(&format!("compare identity {column} --enrol-keys 400 --detectors cohort"));
        (result["detectors"].clone(), lab.json(&format!("score {column} --participant P0 --replay events.csv")))
    });
    assert_eq!(by_block.0[0]["participants"].as_array().unwrap().len(), 12);
    assert_eq!((&by_block.0, &by_block.1["anomalous_share"]), (&by_session.0, &by_session.1["anomalous_share"]));
    assert_eq!(by_session.1["windows"].as_array().unwrap().len(), 27);

    let own: Vec<String> =
        table("block").lines().filter(|it| it.starts_with("P3,") || it.starts_with("part")).map(String::from).collect();
    lab.write("other.csv", own.join("\n"));
    assert_says(lab.fail("enroll block --participant P0 --replay other.csv"), &["P3, who is another person"]);
    assert_says(&lab.json("score block --participant P0 --replay other.csv")["notes"], &["learnt from this person"]);
    assert_says(lab.fail("compare identity block --enrol-keys 400 --stride 200"), &["a stride of 200"]);
    assert_says(lab.fail("compare identity block --enrol-keys 18446744073709551615"), &["at most 1,000,000"]);
}

#[test]
fn a_coarser_clock_than_the_enrolments_is_named() {
    let (facts, mut today) = (profile(None, 0), person(0, 400).remove(0).recording);
    assert!(facts.mismatches(&today.keys, None).is_empty());
    today.keys.iter_mut().for_each(|key| key.press_us = key.press_us / 15_625 * 15_625);
    assert_says(facts.mismatches(&today.keys, None).concat(), &["a fine clock", "steps of 15.6 ms"]);
}

#[test]
fn the_panes_compare_identity_enrol_and_score_and_store_nothing_of_scored_typing() {
    let lab = Lab::new();
    lab.simulate(8, 1800);
    let mut window = Window::on_project(&lab);
    for label in ["Compare", "Identity", "Run comparison"] {
        window.click(label);
    }
    assert!(window.shows("tells owners from impostors") && window.shows("DET curves: cohort"));
    window.click("Keys seen");
    assert!(window.shows("Error against the keys seen: cohort"));
    lab.succeed("report study --out report");
    assert_says(
        std::fs::read_to_string(lab.path("report/report.md")).unwrap(),
        &[
            "figures/det.svg",
            "figures/keys-seen.svg",
            "first 1,500 keys",
            "keylab compare identity study --enrol-keys=1500",
        ],
    );

    window.click("Guard");
    window.fill("Person to enrol", "sim42-01");
    assert!(!window.can_click("Enrol by typing (5 minutes)"));
    window.click("Record holds and classes too");
    assert!(window.can_click("Enrol by typing (5 minutes)"));
    window.click("Enrol from their sessions");
    window.wait_for("Profile of sim42-01, by cohort");
    let files = lab.files().len();
    window.click("Start scoring");
    window.type_keys(&"a secret word ".repeat(6));
    window.wait_for("keys: 84");
    assert!(window.shows("● Listening") && window.shows("session verdict: ") && !window.shows("keys to go"));
    window.click("Sessions");
    window.click("Guard");
    assert!(!window.shows("● Listening") && lab.files().len() == files);

    write_part(&lab, "other.csv", 30, 0..600);
    window.click("Replay a file…");
    window.fill("File", lab.path("other.csv").to_str().unwrap());
    window.click("Replay");
    assert!(window.shows("keys: 600"));
    window.press(Role::DisclosureTriangle, "Model: automatic");
    window.pause();
    window.press(Role::RadioButton, "lstm");
    window.click("Train again");
    window.wait_for("Profile of sim42-01, by lstm");
    assert!(window.shows("Training loss"));
}

#[test]
fn the_default_meets_its_error_rates_on_real_essays_and_beats_the_svm_by_far() {
    let (Some(path), lab) = (reference("data/klicke.csv"), Lab::new()) else { return };
    keylab::workflow::import(&lab.path("study"), &[path], &Progress::default()).unwrap();
    let result = lab.json("compare identity study --detectors cohort,svm");
    let eer = |place: usize| result["detectors"][place]["eer"].as_f64().unwrap();
    let at_200 = result["keys_seen"].as_array().unwrap().iter().find(|it| it["keys"] == 200).unwrap();
    assert!(eer(0) <= 0.05 && eer(1) > 0.15 && at_200["eer"]["mean"].as_f64().unwrap() <= 0.02);
    assert!(result["detectors"][0]["false_alarm_rate"].as_f64().unwrap() <= 0.08);
}
