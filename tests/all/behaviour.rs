//! Keys and pointer: tables, the twelve features, the state table, and the comparison.

use keylab::Progress;
use keylab::behaviour::{Judge, Level, Limits, Outlook, Reading, Risk, Sensitivity, Standing, Testimony};
use keylab::evaluate::{CompareSettings, Question, compare_pointer};
use keylab::features::BehaviourWindow;
use keylab::timing::PointerKind::{Move, Press, Release, ScrollDown};
use keylab::timing::{BlockKind, Entry, KeyClass, Keystroke, PointerEvent, PointerKind, Probe, Recording, SECOND};

use crate::support::hands::{named, pointer_table, pointing};
use crate::support::{InMemory, Lab, assert_close, assert_says, reference, session};

fn windows(entries: impl IntoIterator<Item = Entry>) -> Vec<BehaviourWindow> {
    let mut recording = Recording::default();
    recording.apply(Entry::BlockBegan { at_us: 0, condition: None, kind: BlockKind::Task });
    entries.into_iter().for_each(|entry| recording.apply(entry));
    BehaviourWindow::all(&session("A", recording))
}

fn pointer(events: &[(i64, PointerKind, f64, f64)]) -> Entry {
    Entry::Pointer(events.iter().map(|&(ms, kind, x, y)| PointerEvent::new(1000 * ms, kind, [x, y])).collect())
}

fn busy(second: i64) -> Entry {
    pointer(&[0, 1, 2, 3, 4].map(|it| (1000 * second + 300 * it, Move, it as f64, 0.0)))
}

#[test]
fn the_eight_features_of_a_window_match_a_hand_computed_case() {
    let keys = [(1000, 80), (1200, 100), (1500, 120), (1600, 100), (4000, 100)].into_iter().enumerate().map(
        |(place, (ms, hold))| {
            let class = if place % 2 == 1 { KeyClass::Correction } else { KeyClass::Alphanumeric };
            Entry::Press(Keystroke {
                press_us: 1000 * ms,
                release_us: Some(1000 * (ms + hold)),
                class: Some(class),
                common_pair: None,
            })
        },
    );
    let events = pointer(&[
        // At 100 Hz: three steps right of 2 px, and one down of 5. Then, after a gap, two left of 1 and 3.
        (0, Move, 0.0, 0.0),
        (30, Move, 6.0, 0.0),
        (40, Move, 6.0, 5.0),
        (200, Move, 100.0, 100.0),
        (210, Move, 99.0, 100.0),
        (220, Move, 96.0, 100.0),
        // Distances of 40, 120 and 280 px are 1, 2 and 3 bits, and take 300, 400 and 700 ms.
        (5000, Press, 0.0, 0.0),
        (5300, Press, 40.0, 0.0),
        (5700, Press, 40.0, 120.0),
        (6400, Press, 320.0, 120.0),
        (6450, Release, 320.0, 120.0),
        (9000, ScrollDown, 0.0, 0.0),
        (9100, ScrollDown, 0.0, 0.0),
        (9300, ScrollDown, 0.0, 0.0),
        (9600, ScrollDown, 0.0, 0.0),
    ]);
    let found = windows(keys.chain([events]));
    let expected = [
        0.5 + 6.0_f64.log2() / 6.0 + 3.0_f64.log2() / 3.0,
        200.0_f64.sqrt(),
        // Flights of 120, 200 and −20 ms; that of 2,300 ms is too long.
        12_400.0_f64.sqrt(),
        200.0,
        (780.0 + 2400.0 + 1000.0 + 700.0 + 2550.0) / 10_000.0,
        // The steps change by 0, 0, 3 and 2 px.
        1.25 / 0.01 / 0.01,
        10.0,
        2.0 / 40.0,
    ];
    assert_eq!(found.len(), 1);
    found[0].values.iter().zip(expected).for_each(|(&found, expected)| assert_close(found, expected, 1e-9));
    assert!(found[0].values[8..].iter().all(|value| value.is_nan()));
}

#[test]
fn the_four_probe_features_match_a_hand_computed_case_and_fade() {
    let probe = |at_ms: i64, turn_ms: i64| {
        // It goes on to the old place, turns, overshoots by 30 px, and comes back at 1000, 200, 100 and 0 px/s.
        let path = [
            (-100, 0.0, -20.0),
            (0, 0.0, 20.0),
            (100, 0.0, 150.0),
            (120, 0.0, 130.0),
            (145, 0.0, 125.0),
            (195, 0.0, 125.0),
        ];
        let path = [(0, [-100.0, -20.0])].into_iter().chain(path.map(|(ms, x, y)| (1000 * (turn_ms + ms), [x, y])));
        Entry::Probe(Probe { at_us: 1000 * at_ms, from: [0.0, 0.0], to: [0.0, 120.0], path: path.collect() })
    };
    let found = windows(
        [busy(0), probe(2000, 400), busy(10), probe(12_000, 340), probe(14_000, 300)]
            .into_iter()
            .chain((2..60).map(|it| busy(10 * it))),
    );
    let [arm, mrc, hrr, sor] = found[0].values[8..] else { panic!() };
    assert_eq!((arm.round(), hrr.is_nan()), (400.0, true));
    assert_close(sor, 0.25, 1e-12);
    // Speeds of 1000, 200 and 0 over the fastest, 1300, at 0, 25 and 75 ms: Sxy = −35 / 1300, Sxx = 0.0029167.
    assert_close(mrc, -35.0 / 1300.0 / (0.00875 / 3.0), 1e-9);
    assert_close(found[1].values[8], (0.49 * 400.0 + 0.7 * 340.0 + 300.0) / 2.19, 1e-9);
    assert_close(found[1].values[10], 50.0, 1e-9);
    // A weight of 0.657 falls under 0.1 in the 37th window without a probe.
    assert_eq!(found.iter().position(|window| window.values[8].is_nan()), Some(38));
    assert!(found[2].evidence()[8].is_nan() && !found[1].evidence()[8].is_nan());
}

#[test]
fn idle_time_and_gaps_give_no_window() {
    let nudge = pointer(&(0..50).map(|it| (25_000 + 10 * it, Move, it as f64, 1.0)).collect::<Vec<_>>());
    let gap = [Entry::GapBegan(45 * SECOND, keylab::timing::GapCause::Pause), Entry::GapEnded(46 * SECOND)];
    let found = windows([busy(1), nudge, busy(41), busy(86_400 * 365)].into_iter().chain(gap));
    assert_eq!(found.iter().map(|it| it.span_us.0 / SECOND).collect::<Vec<_>>(), [0, 86_400 * 365]);
}

#[test]
fn every_cell_of_the_state_table() {
    let states = |levels: &str, is_armed: bool| {
        let level = |letter| [Level::Clean, Level::Suspicious, Level::Anomalous]["csa".find(letter).unwrap()];
        let after = levels.chars().scan(Standing::default(), |standing, letter| {
            *standing = standing.after(level(letter), is_armed);
            Some(&standing.state.title()[..1])
        });
        after.collect::<String>()
    };
    let cells = [
        ("cc", "OO"),
        ("s", "R"),
        ("a", "L"),
        ("scc", "RRO"),
        ("scscsc", "RRRRRR"),
        ("sss", "RRL"),
        ("sscss", "RRRRR"),
        ("sa", "RL"),
        ("assa", "LLLL"),
        ("acsc", "LLLL"),
    ];
    for (levels, expected) in cells {
        assert_eq!([states(levels, false), states(levels, true)], [expected; 2], "{levels}");
    }
    assert_eq!([states("accs", false), states("accs", true)], ["LLOR", "LLLL"]);
}

const LIMITS: Limits = Limits { excess: [0.1; 17], evidence: 40.0 };

fn reading(voices: &[usize], excess: f32) -> Reading {
    Reading {
        excess: std::array::from_fn(|it| if voices.contains(&it) { excess } else { f32::NAN }),
        testimony: Testimony::default(),
    }
}

#[test]
fn votes_follow_the_smoothing_the_sliders_and_the_lock_threshold() {
    let level = |reading: Reading, sensitivity: Sensitivity| {
        Judge::default().rule(&reading, &LIMITS, &sensitivity, false).level
    };
    let (usual, keen_on_typing) =
        (Sensitivity::default(), Sensitivity { channels: [1.0, 2.0, 1.0, 1.0], lock_votes: 2 });
    // One window counts for 0.3 of a feature's score, and for all of a forest's.
    assert_eq!([0.33, 0.34].map(|it| level(reading(&[0], it), usual)), [Level::Clean, Level::Suspicious]);
    assert_eq!(level(reading(&[12, 13, 14, 15, 16], 0.11), usual), Level::Suspicious);
    assert_eq!(
        [&[0, 3][..], &[0, 3, 5]].map(|it| level(reading(it, 0.4), usual)),
        [Level::Suspicious, Level::Anomalous]
    );
    assert_eq!([[1, 2], [0, 3]].map(|it| level(reading(&it, 0.2), keen_on_typing)), [Level::Anomalous, Level::Clean]);

    let mut judge = Judge::default();
    let ruled = [reading(&[0], 9.0), reading(&[], 0.0)].map(|it| judge.rule(&it, &LIMITS, &usual, false).level);
    assert_eq!(ruled, [Level::Suspicious, Level::Clean], "a missing feature never votes");
    let (mut judge, foreign) = (
        Judge::default(),
        Reading { testimony: Testimony { weight: 11.0, odds: 22.0, gestures: 4 }, ..reading(&[], 0.0) },
    );
    assert_eq!(
        [foreign; 4].map(|it| judge.rule(&it, &LIMITS, &usual, true).state),
        [Risk::Ok, Risk::Ok, Risk::Risk, Risk::Lock]
    );
}

#[test]
fn the_bound_on_false_locks_is_poissons() {
    let (calm, wild) = (reading(&[0], 0.0), reading(&[0, 1, 2], 1.0));
    let outlook = |owner: Vec<Reading>| {
        Outlook::of(&[owner], &[vec![calm, calm, wild], vec![calm]], &LIMITS, &Sensitivity::default())
    };
    let (none, two) = (outlook(vec![calm; 720]), outlook([vec![calm; 358], vec![wild; 2]].concat()));
    // scipy.stats.chi2.ppf(0.95, 2 k + 2) / 2 / hours
    assert_close(none.most_locks_per_hour().unwrap(), 1.497866, 1e-4);
    assert_close(two.most_locks_per_hour().unwrap(), 6.295794, 1e-4);
    assert_eq!((two.false_locks, two.impostor_sessions, two.median_seconds_to_catch()), (2, 2, Some(30.0)));
}

#[test]
fn a_pointer_table_imports_as_people_save_it_and_comes_back_from_an_export() {
    let (lab, sessions) =
        (Lab::new(), [named("007", "a", pointing(0, 30, 1, "enrol")), named("007", "b", pointing(1, 30, 2, "owner"))]);
    let clean = pointer_table(&sessions);
    let untidy = clean
        .replace(',', ";")
        .replace("time_ms;event;x;y", "Time (ms);Event;X;Y")
        .replace("move", "Move")
        .replace('\n', "\r\n");
    lab.write("untidy.csv", format!("\u{feff}Mouse log\r\n\r\n{untidy}"));
    lab.write("clean.csv", &clean);
    lab.succeed("import study untidy.csv");
    let events = |all: &[keylab::timing::Session]| {
        all.iter()
            .map(|it| (it.recording.pointer.clone(), it.recording.marks.blocks[0].condition.clone()))
            .collect::<Vec<_>>()
    };
    assert_eq!(events(&lab.sessions()), events(&sessions));
    assert_says(String::from_utf8(lab.succeed("import study clean.csv").stderr).unwrap(), &["Nothing was added"]);
    lab.succeed("export study --format csv --out back.csv");
    assert_eq!(std::fs::read_to_string(lab.path("back.csv")).unwrap(), clean);
    lab.succeed("features study --set behaviour --out features.csv");
    assert_says(
        std::fs::read_to_string(lab.path("features.csv")).unwrap(),
        &["end_ms,SE,KDV,DFT,HHE,PAR,MJA,SWV,ECR,ARM,MRC,HRR,SOR\n007,a,"],
    );

    for (table, cause) in [
        (clean.replacen("press", "hover", 1), "none of move, press"),
        (clean.replace("time_ms", "time_s"), "another unit"),
        (clean.replace("007,b,", "007,a,"), "goes back in time"),
        (clean.replace("time_ms", "time"), "no `time_ms` column"),
    ] {
        lab.write("bad.csv", table);
        assert_says(lab.fail("import study bad.csv"), &[cause]);
    }
    lab.write("far.csv", "participant,time_ms,event,x,y,condition\nB,0,move,5,5,owner\nB,9,move,65535,65535,owner\nB,20,scroll_up,0,0,owner\n");
    lab.write("keys.csv", "participant,press_ms\nB,5\nB,150\n");
    lab.succeed("import study far.csv keys.csv");
    let both = lab.sessions().pop().unwrap().recording;
    assert_eq!(both.marks.blocks[0].condition.as_deref(), Some("owner"));
    assert_eq!(
        (both.keys.len(), both.pointer.iter().map(|it| it.position).collect()),
        (2, vec![Some([5, 5]), None, None])
    );
}

fn compare(study: &InMemory) -> keylab::evaluate::Comparison {
    compare_pointer(study, &CompareSettings::default().asking(Question::Pointer), &Progress::default()).unwrap()
}

#[test]
fn nothing_is_fitted_on_a_session_that_is_there_to_be_tested() {
    let account = |person: u64| {
        let parts =
            [(person, 600, "enrol"), (person, 90, "owner"), (person, 90, "owner"), ((person + 1) % 3, 90, "impostor")];
        let sessions = parts.into_iter().zip(0..).map(|((who, seconds, part), place)| {
            named(&format!("P{person}"), &place.to_string(), pointing(who, seconds, 10 * person + place, part))
        });
        sessions.collect()
    };
    let mut study = InMemory((0..3).map(account).collect());
    let before = compare(&study);
    assert_eq!(
        (before.result.detectors[0].name.as_str(), before.result.detectors[0].pooled_auc),
        ("gestures", Some(1.0))
    );
    let outlook = &before.result.locking[0].outlook;
    assert_eq!((outlook.false_locks, outlook.seconds_to_catch.len()), (0, 3));

    study.0.iter_mut().for_each(|sessions| sessions[1].recording = pointing(7, 300, 99, "owner"));
    for (before, after) in before.scores.concat().iter().zip(compare(&study).scores.concat()) {
        assert_eq!((&before.scores[1..], &before.held_out), (&after.scores[1..], &after.held_out));
        assert_ne!(before.scores[0], after.scores[0]);
    }
}

#[test]
fn a_test_session_that_is_part_of_an_enrolment_is_left_out_and_a_mixed_one_is_parted() {
    let (lab, enrolled) = (Lab::new(), pointing(0, 700, 1, "enrol"));
    let (mut copy, mut mixed) =
        (pointing(0, 600, 1, "owner"), pointer_table(&[named("A", "mixed", pointing(0, 200, 2, "owner"))]));
    copy.pointer.drain(..3);
    let later = pointing(2, 100, 3, "").pointer.into_iter().map(|it| it.shifted(210 * SECOND));
    mixed.extend(later.map(|it| {
        format!(
            "A,mixed,impostor,{},{},{},{}\n",
            it.at_us / 1000,
            it.kind.name(),
            it.position.unwrap()[0],
            it.position.unwrap()[1]
        )
    }));
    lab.write("a.csv", pointer_table(&[named("A", "first", enrolled), named("A", "copy", copy)]));
    lab.write("mixed.csv", mixed);
    lab.succeed("import study a.csv mixed.csv");
    let result = lab.json("compare identity study --signal pointer");
    let person = &result["detectors"][0]["participants"][0];
    assert_eq!([&person["rest_windows"], &person["load_windows"]], [1, 1]);
    assert_says(&result["notes"], &["A/copy (of A/first)", "default is ensemble"]);
}

#[test]
fn people_who_point_alike_give_chance_and_impostors_teach_nothing() {
    let mut study =
        InMemory((0..8).map(|it| vec![named(&format!("P{it}"), "1", pointing(0, 3000, it, "work"))]).collect());
    let before = compare(&study);
    before.result.detectors.iter().for_each(|detector| assert_close(detector.auc.unwrap(), 0.5, 0.15));
    assert!(before.result.locking.iter().all(|it| it.outlook.false_locks <= 1));

    let impostor: usize = before.people[0].sessions.last().unwrap()[1..2].parse().unwrap();
    let early = study.0[impostor][0].recording.pointer.iter_mut().filter(|it| it.at_us < 1000 * SECOND);
    early.for_each(|event| event.position = event.position.map(|[x, y]| [3 * x, y]));
    assert_eq!(before.scores[0][0], compare(&study).scores[0][0]);
}

#[test]
fn the_default_keeps_its_measured_figures_on_real_sessions() {
    let (Some(path), lab) = (reference("data/balabit.parquet"), Lab::new()) else { return };
    keylab::workflow::import(&lab.path("study"), &[path], &Progress::default()).unwrap();
    let result = lab.json("compare identity study --signal pointer");
    let (auc, outlook) =
        (|it: usize| result["detectors"][it]["pooled_auc"].as_f64().unwrap(), &result["locking"][0]["outlook"]);
    assert!(auc(0) >= 0.95 && auc(1) < auc(0));
    assert!(outlook["false_locks"].as_u64().unwrap() <= 2);
    // The aim is half. These sessions must never be tuned on, so the 48% that it reaches is what is held.
    let caught = outlook["seconds_to_catch"].as_array().unwrap().len() as f64;
    assert!(caught / outlook["impostor_sessions"].as_f64().unwrap() >= 0.47);
}

#[test]
fn one_person_who_cannot_be_enrolled_is_left_out_and_the_others_are_tested() {
    let account = |person: u64| {
        let parts = [(person, 600, "enrol"), (person, 90, "owner"), ((person + 1) % 3, 90, "impostor")];
        let recordings = parts.map(|(who, seconds, part)| pointing(who, seconds, 10 * person + seconds as u64, part));
        recordings
            .into_iter()
            .zip(0..)
            .map(|(it, place)| named(&format!("P{person}"), &place.to_string(), it))
            .collect()
    };
    let mut study = InMemory((0..3).map(account).collect());
    // They type throughout, and use the pointer only at the start.
    let typed = keylab::simulate::Simulation::default().person(0).unwrap().remove(0).recording;
    study.0[0][0].recording = Recording { pointer: pointing(0, 120, 7, "enrol").pointer, ..typed };
    let result = compare(&study).result;
    assert_eq!((result.left_out.len(), result.detectors[0].participants.len()), (1, 2));
    assert_says(&result.left_out[0].reason, &["only a small part of the enrolment"]);
}
