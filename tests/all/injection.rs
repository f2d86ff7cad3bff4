//! A person or a script: the features, the alerts, and the comparison.

use std::path::Path;

use keylab::Progress;
use keylab::evaluate::{CompareSettings, Question, compare_injection};
use keylab::features::{Stroke, Texture, cadence};
use keylab::injection::{Alarm, HumanRanges, Scanner, Typist};
use keylab::simulate::{Beat, Family};
use keylab::stats::{mean, median, sample_sd};
use keylab::store::formats;
use keylab::timing::{BlockKind, Entry, IntervalRule, Intervals, KeyClass, Keystroke, Recording, Session, millis};
use rand::prelude::*;
use rand_pcg::Pcg64;

use crate::support::window::Window;
use crate::support::{InMemory, Lab, assert_close, assert_says, reference, session};

/// Each key's interval and hold, in milliseconds.
fn typed(keys: impl IntoIterator<Item = (f64, f64, KeyClass)>) -> Recording {
    let (mut recording, mut press_us) = (Recording::default(), 0);
    recording.apply(Entry::BlockBegan { at_us: 0, condition: None, kind: BlockKind::Task });
    for (interval, hold, class) in keys {
        press_us += (1e3 * interval) as i64;
        let release_us = Some(press_us + (1e3 * hold) as i64);
        recording.apply(Entry::Press(Keystroke { release_us, class: Some(class), ..Keystroke::at(press_us) }));
    }
    recording
}

fn strokes(recording: &Recording) -> Vec<Stroke> {
    Stroke::of(&recording.keys, &Intervals::of(recording, &IntervalRule::UNABRIDGED), 0..recording.keys.len())
}

fn letters(count: usize, interval: f64, hold: f64) -> Vec<(f64, f64, KeyClass)> {
    vec![(interval, hold, KeyClass::Alphanumeric); count]
}

/// A made-up hand: slow to start a word, long on the space bar, and drifting in pace.
fn hand(count: usize, seed: u64) -> Vec<(f64, f64, KeyClass)> {
    let mut rng = Pcg64::seed_from_u64(seed);
    let key = |place: usize| {
        let (interval, hold, class) = match place % 6 {
            0 => (700.0, 100.0, KeyClass::Alphanumeric),
            5 => (170.0, 140.0, KeyClass::Space),
            _ => (150.0, 90.0, KeyClass::Alphanumeric),
        };
        let pace = 1.0 + 0.3 * (place as f64 / 5.0).sin();
        (
            (pace * interval * rng.random_range(0.5..1.5)).round(),
            (pace * hold * rng.random_range(0.7..1.3)).round(),
            class,
        )
    };
    (0..count).map(key).collect()
}

fn table(sessions: &[(String, Recording)]) -> String {
    let rows = sessions.iter().flat_map(|(id, recording)| {
        recording.keys.iter().map(move |key| {
            let release = key.release_us.map(|us| millis(us).to_string()).unwrap_or_default();
            format!("{id},{},{release},{}\n", millis(key.press_us), key.class.map_or("", KeyClass::name))
        })
    });
    format!("participant,press_ms,release_ms,key_class\n{}", rows.collect::<String>())
}

fn real_people() -> Option<Vec<Session>> {
    let read = |path: &Path| {
        formats::read(path, &Default::default(), &Progress::default()).unwrap().into_iter().map(|it| it.0)
    };
    Some(read(&reference("data/klicke.csv")?).chain(read(&reference("data/bbmas.csv")?)).collect())
}

fn numbered<'a>(sessions: impl Iterator<Item = &'a Session>) -> Vec<(String, Recording)> {
    sessions.enumerate().map(|(place, it)| (format!("P{place}"), it.recording.clone())).collect()
}

#[test]
fn the_features_match_numpy_and_scipy() {
    let intervals = [0.0, 120.0, 15.0, 260.0, 640.0, 95.0, 180.0, 18.0, 1250.0, 140.0, 205.0, 88.0, 505.0];
    let holds = [80.0, 95.0, 70.0, 110.0, 60.0, 130.0, 75.0, 90.0, 85.0, 100.0, 65.0, 120.0, 72.0];
    let class = |place: usize| if place % 5 == 4 { KeyClass::Correction } else { KeyClass::Alphanumeric };
    let strokes = strokes(&typed((0..13).map(|it| (intervals[it], holds[it], class(it)))));
    let expected = [
        293.0, 355.512434, 1.213353, 160.0, 15.0, 228.0, 3.251629, 0.166667, -0.281233, 88.615385, 21.600688, 0.243758,
        203.0, 349.788248, 3.412969, 0.153846, 3.0, 1250.0, 1.290976,
    ];
    cadence(&strokes).into_iter().zip(expected).for_each(|(found, expected)| assert_close(found, expected, 1e-6));
    let ties = Texture::of(&strokes).ties;
    for (place, expected) in [(13, -1.385265), (16, -1.240398), (17, 1.575640)] {
        assert_close(ties[place], expected, 1e-6);
    }
}

#[test]
fn a_constant_series_gives_zeros_and_a_missing_column_gives_nothing() {
    let mut recording = typed(letters(30, 33.3, 5.0));
    let found = cadence(&strokes(&recording));
    assert_eq!([1, 2, 6, 8, 10, 11, 18].map(|it| found[it]), [0.0; 7]);
    recording.keys.iter_mut().for_each(|key| *key = Keystroke::at(key.press_us));
    let missing: Vec<usize> = (0..19).filter(|&it| cadence(&strokes(&recording))[it].is_nan()).collect();
    assert_eq!(missing, [9, 10, 11, 12, 13, 15]);
}

#[test]
fn each_family_has_the_timing_that_it_is_named_for() {
    let person = vec![Beat { interval_ms: 300.0, hold_ms: 70.0, class: KeyClass::Space }; 40_000];
    // The SDs are those of each distribution, and pauses add 3% of 1.25 s to the mean.
    let expected = [
        (100.0, 0.0, 5.0),
        (100.0, 28.9, 5.0),
        (100.0, 25.0, 5.0),
        (113.3, 60.4, 90.0),
        (150.8, 233.9, 90.0),
        (100.0, 0.0, 70.0),
    ];
    for (family, (centre, sd, hold)) in Family::ALL.into_iter().zip(expected) {
        let beats = family.inject(&person, 100.0, &mut Pcg64::seed_from_u64(1));
        let (intervals, mut holds): (Vec<f64>, Vec<f64>) = beats.iter().map(|it| (it.interval_ms, it.hold_ms)).unzip();
        assert_close(mean(&intervals).unwrap(), centre, 0.02 * centre);
        assert_close(sample_sd(&intervals).unwrap(), sd, 0.04 * sd + 1e-6);
        assert_close(median(&mut holds).unwrap(), hold, 1.0);
        let corrections = beats.iter().filter(|it| it.class == KeyClass::Correction).count() as f64;
        assert_close(corrections / 40_000.0, if family == Family::Pausing { 0.04 } else { 0.0 }, 0.004);
    }
}

#[test]
fn a_burst_amid_typing_is_flagged_by_its_twentieth_key_and_alike_live() {
    for (burst, reason) in [(letters(20, 8.0, 4.0), "Keys come fast"), (letters(20, 180.0, 90.0), "The rhythm is even")]
    {
        let mut keys = [hand(230, 1), burst, hand(150, 2)].concat();
        keys[230].0 = 2000.0;
        let whole = typed(keys.clone());
        let mut live = Scanner::new(Alarm::built_in());
        for end in 1..=keys.len() {
            let so_far = typed(keys[..end].to_vec());
            live.catch_up(&so_far, so_far.keys[end - 1].press_us).unwrap();
            assert!((231..250).contains(&end) || live.alerts.len() == usize::from(end >= 250), "at key {end}");
        }
        assert_eq!(live.alerts, Scanner::by_built_in_ranges(&whole).alerts);
        let alert = &live.alerts[0];
        assert!(alert.start_ms <= millis(whole.keys[231].press_us) && (20..32).contains(&alert.keys));
        assert_eq!(alert.reasons.iter().filter(|it| it.contains("(people: ")).count(), 3);
        assert_says(alert.reasons.concat(), &[reason]);
    }
}

#[test]
fn overlapping_keys_a_long_hold_and_a_paste_raise_no_alert() {
    let rolled = [
        (190.0, 110.0, KeyClass::Alphanumeric),
        (6.0, 120.0, KeyClass::Alphanumeric),
        (14.0, 95.0, KeyClass::Alphanumeric),
    ]
    .repeat(8);
    let paste = [(400.0, 260.0, KeyClass::Modifier), (90.0, 80.0, KeyClass::Alphanumeric)].to_vec();
    let keys =
        [hand(60, 1), rolled, hand(60, 2), letters(1, 300.0, 4000.0), letters(1, 4200.0, 90.0), paste, hand(160, 3)];
    let scanner = Scanner::by_built_in_ranges(&typed(keys.concat()));
    assert_eq!((scanner.windows, scanner.alerts), (3, Vec::new()));
}

#[test]
fn scan_works_in_an_empty_project_and_imports_nothing() {
    let lab = Lab::new();
    lab.succeed("privacy study press-times");
    lab.write(
        "both.csv",
        table(&[("bot".to_owned(), typed(letters(250, 120.0, 5.0))), ("hand".to_owned(), typed(hand(300, 1)))]),
    );
    let files = lab.files();
    let found = lab.json("scan study both.csv");
    let counts = |it: usize| ["windows", "flagged"].map(|key| found[it][key].as_u64().unwrap());
    assert_eq!((counts(0), counts(1), &found[0]["participant"]), ([2, 2], [3, 0], &"bot".into()));
    assert_eq!([&found[0]["alerts"][0]["start_ms"], &found[0]["alerts"][0]["end_ms"]], [120.0, 30_000.0]);
    assert_eq!(lab.files(), files);

    lab.succeed("import study both.csv");
    let sessions = lab.json("sessions study").to_string();
    assert_eq!(sessions.matches("looks scripted").count(), 1);
    assert_says(lab.fail("compare injection study --detectors texture"), &["nine"]);
    assert_says(lab.fail("compare injection study --window 10"), &["20 to 1,000 keys"]);
    assert_says(lab.fail("compare injection study --detectors textur"), &["texture"]);
}

#[test]
fn the_panes_alert_flag_compare_and_report() {
    let lab = Lab::new();
    let mut people: Vec<_> = (0..9).map(|it| (format!("P{it}"), typed(hand(400, it)))).collect();
    people[0].1 = typed([hand(300, 0), letters(40, 10.0, 4.0)].concat());
    lab.write("people.csv", table(&people));
    lab.succeed("import study people.csv");
    let mut window = Window::on_project(&lab);
    window.click("Sessions");
    assert!(window.shows("looks scripted"));
    window.wait_for("Looks scripted: 4");

    let files = lab.files().len();
    for label in ["Guard", "Scripts", "Start watching"] {
        window.click(label);
    }
    window.type_keys(&"typed by a tool ".repeat(2));
    window.wait_for("Looks scripted: 32 keys");
    window.click("Stop watching");
    assert!(window.shows("(people: ") && window.shows("alerts: 1") && lab.files().len() == files);
    window.click("Scan a file…");
    window.fill("File", lab.path("people.csv").to_str().unwrap());
    window.click("Scan");
    assert!(window.shows("1 of 9 sessions look scripted") && window.shows("the built-in human ranges"));

    for label in ["Compare", "Injection", "Run comparison"] {
        window.click(label);
    }
    assert!(window.shows("of simulated scripts") && window.shows("Family against speed: texture"));
    window.click("Sweep");
    assert!(window.shows("The cost of evading texture") && window.shows("Families left out of training"));
    lab.succeed("report study --out report");
    assert_says(
        std::fs::read_to_string(lab.path("report/report.md")).unwrap(),
        &[
            "figures/roc.svg",
            "figures/sweep-texture.svg",
            "figures/evasion-cost-texture.svg",
            "figures/left-out.svg",
            "replay",
            "keylab compare injection study",
        ],
    );

    window.click("Record");
    window.fill("Participant", "P1");
    window.click("Start recording");
    window.type_keys(&"typed by a tool ".repeat(2));
    window.wait_for("Looks scripted: ");
}

#[test]
fn a_person_recorded_in_two_ways_has_each_window_judged_by_its_own_threshold() {
    let person = |index: u64| {
        let mut bare = typed(hand(300, 100 + index));
        bare.keys.iter_mut().for_each(|key| key.release_us = None);
        [bare, typed(hand(300, index))].map(|it| session(&format!("P{index}"), it)).to_vec()
    };
    let settings =
        CompareSettings { detectors: vec!["svm".into()], ..CompareSettings::default().asking(Question::Injection) };
    let study = InMemory((0..9).map(person).collect());
    let result = compare_injection(&study, &settings, &Progress::default()).unwrap().result;
    let in_sweep = result.race.unwrap().sweep.into_iter().filter(|it| it.family != "replay");
    let (caught, windows) = in_sweep.fold((0, 0), |sums, it| (sums.0 + it.caught, sums.1 + it.windows));
    let hits: usize = result.detectors[0].participants.iter().map(|it| it.decisions.hits).sum();
    assert_eq!((hits, windows), (caught, 9 * 45 * 20));
}

#[test]
fn the_sequence_model_learns_from_raw_intervals() {
    let lab = Lab::new();
    lab.write("people.csv", table(&(0..9).map(|it| (format!("P{it}"), typed(hand(200, it)))).collect::<Vec<_>>()));
    lab.succeed("import study people.csv");
    let result = lab.json("compare injection study --detectors speed,lstm --window 60");
    let auc = |it: usize| result["detectors"][it]["pooled_auc"].as_f64().unwrap();
    assert!(auc(1) > 0.9, "{}", auc(1));
}

#[test]
fn the_built_in_ranges_are_those_of_every_second_real_person() {
    let Some(people) = real_people() else { return };
    let typists: Vec<Typist> = people.into_iter().step_by(2).filter_map(|it| Typist::of(vec![it], 100, 100)).collect();
    let found = HumanRanges::of(typists.iter().flat_map(|it| &it.windows).map(|it| &it.keys.strokes[..]));
    let given = HumanRanges::built_in();
    for (found, given) in found.signs.as_flattened().iter().zip(given.signs.as_flattened()) {
        assert_close(*found, *given, 0.05 * given);
    }
    for (found, given) in found.ties.iter().zip(given.ties) {
        assert_close(found.0, given.0, 0.06);
        assert_close(found.1, given.1, 0.06);
    }
}

#[test]
fn the_default_meets_its_targets_on_real_people() {
    let (Some(people), lab) = (real_people(), Lab::new()) else { return };
    lab.write("all.csv", table(&numbered(people.iter())));
    lab.succeed("import study all.csv");
    let result = lab.json("compare injection study --detectors texture,speed");
    assert!(result["detectors"][0]["false_alarm_rate"].as_f64().unwrap() <= 0.01);
    let rates = |part: &str, wanted: &dyn Fn(&serde_json::Value) -> bool| -> Vec<f64> {
        let catches = result["race"][part].as_array().unwrap().iter().filter(|it| wanted(it));
        catches.map(|it| it["caught"].as_f64().unwrap() / it["windows"].as_f64().unwrap()).collect()
    };
    let (seen, unseen) =
        (rates("sweep", &|it| it["detector"] == "texture" && it["family"] != "replay"), rates("unseen", &|_| true));
    assert_eq!((seen.len(), unseen.len()), (45, 45));
    // A cell of 700 windows is uncertain by about half a percent.
    assert!(seen.iter().all(|&it| it >= 0.985) && unseen.iter().all(|&it| it >= 0.95), "{seen:?} {unseen:?}");
    assert_eq!(
        rates("sweep", &|it| it["detector"] == "speed" && it["interval_ms"] == 180 && it["family"] != "replay"),
        [0.0; 5]
    );
    assert!(
        rates("sweep", &|it| it["detector"] == "texture" && it["family"] == "replay" && it["interval_ms"] == 180)[0]
            < 0.03
    );
}

#[test]
fn a_missing_column_or_a_coarse_clock_is_no_evidence_against_real_people() {
    let (Some(people), lab) = (real_people(), Lab::new()) else { return };
    lab.write("known.csv", table(&numbered(people.iter().step_by(2))));
    lab.succeed("import study known.csv");
    lab.succeed("privacy empty press-times");
    type Change = fn(Keystroke) -> Keystroke;
    let changes: [(&str, Change); 4] = [
        ("presses", |key| Keystroke::at(key.press_us)),
        ("classes", |key| Keystroke { release_us: None, ..key }),
        ("holds", |key| Keystroke { class: None, ..key }),
        ("coarse", |key| Keystroke {
            press_us: key.press_us / 33_000 * 33_000,
            release_us: key.release_us.map(|us| us / 33_000 * 33_000),
            ..key
        }),
    ];
    for (name, change) in changes {
        let mut others = numbered(people.iter().skip(1).step_by(2));
        others.iter_mut().flat_map(|it| &mut it.1.keys).for_each(|key| *key = change(*key));
        lab.write("others.csv", table(&others));
        for project in ["study", "empty"] {
            let found = lab.json(&format!("scan {project} others.csv"));
            let total = |key: &str| found.as_array().unwrap().iter().map(|it| it[key].as_f64().unwrap()).sum::<f64>();
            assert!(total("flagged") / total("windows") <= 0.01, "{name} in {project}");
        }
    }
}
