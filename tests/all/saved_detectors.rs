//! Saved detectors: on another project, and as the live gauge.

use std::sync::Arc;

use keylab::Progress;
use keylab::detect::Detector;
use keylab::evaluate::{Design, Split, TrainedDetector, compare_load, train};
use keylab::guard::Gauge;
use keylab::label::Strategy;
use keylab::simulate::Simulation;
use keylab::timing::{BlockKind, Entry, Keystroke, Recording, Session};

use crate::honesty::settings;
use crate::support::{InMemory, Lab, assert_says, recording, session, uneven};

fn trained(name: &str) -> Arc<TrainedDetector> {
    let (study, settings) =
        (Simulation { people: 4, keys: 1600, ..Simulation::default() }, settings(Strategy::Condition, Split::People));
    Arc::new(train(&study, "pilot", &settings, Detector::named(name).unwrap(), &Progress::default()).unwrap())
}

/// Feeds the session to a gauge key by key, and gives every reading that was ever on show.
fn watch(trained: &Arc<TrainedDetector>, sessions: &[Session]) -> (Gauge, Vec<keylab::guard::Reading>) {
    let (mut gauge, mut live, mut shown) =
        (Gauge::new(Arc::clone(trained), &Default::default(), sessions.to_vec()), Recording::default(), Vec::new());
    let whole = &sessions.last().unwrap().recording;
    for block in &whole.marks.blocks {
        live.apply(Entry::BlockBegan { at_us: block.start_us, condition: block.condition.clone(), kind: block.kind });
        for &key in &whole.keys[block.keys.clone()] {
            live.apply(Entry::Press(key));
            gauge.catch_up(&live).unwrap();
            shown.extend(gauge.readings().last().copied().filter(|&newest| shown.last() != Some(&newest)));
        }
    }
    (gauge, shown)
}

#[test]
fn live_scores_equal_those_of_the_saved_session_and_of_an_analysis() {
    let other = Simulation { seed: 7, keys: 2000, ..Simulation::default() };
    let mut calibrated = other.person(1).unwrap();
    calibrated[0].recording.marks.blocks[0].kind = BlockKind::Calibration;
    let mut odd_start = other.person(2).unwrap();
    odd_start[0].recording.marks.blocks[0].condition = Some("other".into());
    let mut short_calibration = other.person(3).unwrap();
    let blocks = &mut short_calibration[0].recording.marks.blocks;
    blocks.insert(0, keylab::timing::Block { kind: BlockKind::Calibration, keys: 0..70, ..blocks[0].clone() });
    blocks[1].keys.start = 70;
    let two_days = Simulation { sessions: 2, ..other }.person(0).unwrap();
    for trained in ["word-pauses", "lof"].map(trained) {
        for (sessions, expected) in [
            (other.person(0).unwrap(), 1600),
            (other.person(1).unwrap(), 1150),
            (calibrated.clone(), 1350),
            (two_days.clone(), 900),
            (odd_start.clone(), 700),
            (short_calibration.clone(), 1150),
        ] {
            let (_, shown) = watch(&trained, &sessions);
            let mut later = Gauge::new(Arc::clone(&trained), &Default::default(), sessions.clone());
            later.catch_up(&sessions.last().unwrap().recording).unwrap();
            assert_eq!((shown.len(), &shown[..]), (expected, later.readings()));

            let design = Design { settings: &settings(Strategy::Condition, Split::People), saved: Some(&trained) };
            let analysed = compare_load(&InMemory(vec![sessions]), design, &Progress::default())
                .unwrap()
                .scores
                .remove(0)
                .remove(0)
                .scores;
            assert!(analysed.ends_with(&shown.iter().map(|it| it.score).collect::<Vec<_>>()));
        }
    }
}

#[test]
fn the_gauge_waits_for_its_baseline_rises_under_load_and_says_why() {
    let (trained, calm) = (trained("pauses"), uneven(400, 150.0, 1));
    let (waiting, _) = watch(&trained, &[session("A", recording(&[("rest", &calm[..124])]))]);
    assert_eq!((waiting.awaited_baseline(), waiting.readings().len()), (Some(0.5), 0));
    let (resting, _) = watch(&trained, &[session("A", recording(&[("rest", &calm)]))]);
    assert!(resting.readings().iter().all(|it| it.level < Gauge::ALARM_LEVEL) && resting.reasons().is_empty());
    let slow: Vec<f64> = calm.iter().map(|ms| 2.0 * ms).collect();
    let (loaded, _) = watch(&trained, &[session("A", recording(&[("rest", &calm), ("load", &slow)]))]);
    assert!((75.0..=100.0).contains(&loaded.readings().last().unwrap().level));
    assert_says(loaded.reasons().join("\n"), &["Pauses 2.0× longer than baseline"]);
}

#[test]
fn typing_that_it_was_trained_on_is_recognised_in_any_part_and_on_any_clock() {
    let (trained, own) =
        (trained("pauses"), Simulation { keys: 1600, ..Simulation::default() }.person(2).unwrap().remove(0).recording);
    for start in [0, 1, 333, 1500] {
        let keys: Vec<Keystroke> = own.keys[start..start + 80].iter().map(|key| key.shifted(123_456)).collect();
        assert!(trained.was_trained_on(&Recording { keys, ..Recording::default() }), "{start}");
    }
    assert!(!trained.was_trained_on(&Simulation::default().person(4).unwrap()[0].recording));
    let with_held_key = |seed| recording(&[("rest", &[vec![33.0; 200], uneven(200, 150.0, seed)].concat())]);
    let mut prints = keylab::timing::Fingerprints::default();
    prints.add(&with_held_key(1));
    assert!(!prints.recognise(&with_held_key(2)));
}

#[test]
fn a_saved_detector_is_tested_on_another_project_but_never_on_its_own_sessions() {
    let lab = Lab::new();
    lab.simulate(4, 1600);
    assert_says(lab.fail("train study"), &["no analysis yet"]);
    lab.succeed("compare load study --window 30 --detectors word-pauses");
    lab.succeed("train study --name first");
    assert_says(
        lab.fail("compare load study --saved first"),
        &["was trained on sim42-01/1", "Apply it to other sessions"],
    );

    lab.succeed("export study --format csv --out events.csv");
    lab.write("events.csv", std::fs::read_to_string(lab.path("events.csv")).unwrap().replace("sim42", "renamed"));
    lab.succeed("import other events.csv");
    assert_says(lab.fail("compare load other --saved study/detectors/first.ron"), &["was trained on renamed-01/1"]);
    assert!(!lab.path("other/detectors/first.ron").exists());
    lab.succeed("simulate other --people 5 --keys 1600 --seed 9");
    let applied = lab.json("compare load other --saved study/detectors/first.ron");
    assert_says(
        &applied["notes"],
        &[
            "trained on 4 people of study (simulated) to tell load from rest",
            "Not tested, as the detector was trained on them: renamed-01/1",
        ],
    );
    let first = &applied["detectors"][0];
    assert!(first["auc"].as_f64() > Some(0.8) && first["participants"].as_array().unwrap().len() == 5);
    assert_eq!(
        (&applied["settings"]["windowing"]["size"], &applied["detectors"][1]["name"]),
        (&30.into(), &"mean-iki".into())
    );

    assert_says(
        String::from_utf8(lab.succeed("erase study --participant sim42-01 --yes").stderr).unwrap(),
        &["1 saved detector"],
    );
    lab.succeed("simulate other --people 1 --keys 300 --seed 42 --effect none --sessions 100");
    lab.succeed("erase other --participant sim42-01 --yes");
    let again = lab.json(&format!("compare load other --again {}", applied["analysis"].as_str().unwrap()));
    assert_eq!(again["detectors"], applied["detectors"]);
    lab.succeed("report other --out report");
    assert_eq!(lab.json("gauge other --participant renamed-01")["trained_on"], true);

    let text = std::fs::read_to_string(lab.path("other/detectors/first.ron")).unwrap();
    lab.write("changed.ron", text.replacen("dim:(6)", "dim:(5)", 1));
    assert_says(lab.fail("compare load other --saved changed.ron"), &["changed.ron is damaged"]);
}

#[test]
fn erasing_reaches_a_detector_whose_session_is_too_damaged_to_list() {
    let lab = Lab::new();
    lab.simulate(3, 900);
    lab.succeed("compare load study --detectors pauses");
    lab.succeed("train study");
    lab.write("study/participants/sim42-02/1/session.ron", "(");
    assert_eq!(lab.project().detector_names().unwrap(), ["pauses"]);
    lab.succeed("erase study --participant sim42-02 --yes");
    assert_eq!(lab.project().detector_names().unwrap(), [""; 0]);
}
