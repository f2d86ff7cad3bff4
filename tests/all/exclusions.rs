//! Quality flags, and setting typing aside.

use keylab::simulate::Simulation;
use keylab::timing::{Answer, AnswerKind, Entry, Flag, Gap, GapCause, Keystroke, clock_step_us};

use crate::support::{Lab, assert_close, assert_says, recording, uneven};

#[test]
fn a_coarse_clock_is_found_through_jitter_and_a_fine_one_is_not() {
    for person in 0..20 {
        let keys = Simulation::default().person(person).unwrap().remove(0).recording.keys;
        let on_grid = |step_us: f64, jitter_us: i64| -> Vec<Keystroke> {
            let stamp = |key: &Keystroke| {
                ((key.press_us as f64 / step_us).ceil() * step_us) as i64 + key.press_us % (jitter_us + 1)
            };
            keys.iter().map(|key| Keystroke::at(stamp(key) / 1000 * 1000)).collect()
        };
        assert_eq!(
            [clock_step_us(&keys), clock_step_us(&on_grid(1000.0, 0)), clock_step_us(&on_grid(2000.0, 0))],
            [None; 3]
        );
        for (step_us, jitter_us) in [(4000.0, 0), (8000.0, 1500), (15_625.0, 2000), (100_000.0, 0)] {
            assert_close(clock_step_us(&on_grid(step_us, jitter_us)).unwrap() as f64, step_us, 0.03 * step_us);
        }
    }
}

#[test]
fn flags_name_few_keys_gaps_and_poor_subtraction_but_not_forms_or_copying() {
    let mut typed = recording(&[("load", &uneven(450, 200.0, 1))]);
    let flags = |typed: &keylab::timing::Recording| Flag::raise(typed.keys.len(), None, &typed.marks);
    let answer = |kind, at_us, correct| Answer { kind, asked_us: None, at_us, expected: 1, given: None, correct };
    typed.marks.gaps.push(Gap { start_us: 0, end_us: 9, cause: GapCause::Prompt });
    typed.marks.answers = vec![answer(AnswerKind::Copied, 10, false)];
    assert_eq!(flags(&typed), []);
    typed.marks.gaps.push(Gap { start_us: 10, end_us: 30, cause: GapCause::LostFocus });
    typed.marks.answers = (0..5).map(|at| answer(AnswerKind::Typed, at, at < 3)).collect();
    assert_eq!(flags(&typed), [Flag::Gaps(1, 20), Flag::PoorSubtraction(0.6)]);
    typed.apply(Entry::Erased(typed.keys[399].press_us, i64::MAX / 2));
    assert_eq!(flags(&typed)[0], Flag::FewKeys(399));
}

#[test]
fn an_exclusion_takes_effect_everywhere_leaves_the_recording_alone_and_can_be_undone() {
    let lab = Lab::new();
    let project = lab.simulate(4, 2000);
    let recordings = || {
        lab.files()
            .into_iter()
            .filter(|(path, _)| path.ends_with("keys.parquet") || path.ends_with("session.ron"))
            .collect::<Vec<_>>()
    };
    let compare = || lab.json("compare load study --detectors pauses");
    let (files, before) = (recordings(), compare());

    lab.succeed("exclude study --participant SIM42-01 --reason asleep");
    lab.succeed("exclude study --participant sim42-02 --from 0:10 --to 75 --reason phone");
    assert_eq!(lab.json("analyses study")[0]["stale"], true);
    assert_says(lab.fail("check study"), &["exclusions have changed"]);
    let after = compare();
    assert_eq!(after["left_out"], serde_json::json!([{"id": "sim42-01", "reason": "excluded"}]));
    assert_says(&after["notes"], &["excluded 1 session and 1 span"]);
    let analysis = project.find_analysis(None).unwrap().unwrap();
    let scores = project.load_scores(&analysis, "mean-iki", Some(&"sim42-02".parse().unwrap())).unwrap();

    assert!(scores.len() > 500 && scores.iter().all(|row| row.span_us.0 > 75_000_000));
    lab.succeed("features study --out features.csv");
    assert!(!std::fs::read_to_string(lab.path("features.csv")).unwrap().contains("sim42-01"));
    assert_eq!((lab.json("sessions study")[0]["excluded"].as_bool(), recordings()), (Some(true), files));

    lab.succeed("exclude study --participant sim42-01 --undo");
    lab.succeed("exclude study --participant sim42-02 --undo --from 20 --to 30");
    assert_eq!(
        (&lab.json("analyses study")[0]["stale"], &compare()["detectors"]),
        (&false.into(), &before["detectors"])
    );
}

#[test]
fn a_wrong_exclusion_is_refused_with_its_cause() {
    let lab = Lab::new();
    lab.succeed("simulate study --people 2 --keys 600 --sessions 2");
    for (options, cause) in [
        ("--participant sim42-03 --reason x", "no participant `sim42-03`"),
        ("--participant sim42-01 --reason x", "Theirs are 1 and 2"),
        ("--participant sim42-01 --session 1 --reason=", "Give a reason"),
        ("--participant sim42-01 --session 1 --from 9 --to 3 --reason x", "end after it starts"),
        ("--participant sim42-01 --session 1 --from 1:00:00 --to 2:00:00 --reason x", "holds none of it"),
        ("--participant sim42-01 --session 1 --undo", "no such exclusion"),
    ] {
        assert_says(lab.fail(&format!("exclude study {options}")), &[cause]);
    }
    lab.write("study/participants/sim42-01/1/exclusions.ron", "[(span_us");
    assert_eq!(lab.json("sessions study").as_array().unwrap().len(), 3);
}

#[test]
fn very_fast_keys_are_no_sign_of_a_coarse_clock() {
    let intervals: Vec<f64> = (0..200).map(|at| 5.0 + f64::from(at * at % 127) / 10.0).collect();
    assert_eq!(clock_step_us(&recording(&[("script", &intervals)]).keys), None);
}

#[test]
fn a_comparison_names_the_flagged_sessions_that_it_drew_on() {
    let lab = Lab::new();
    lab.simulate(3, 900);
    let notes = || lab.json("compare load study --detectors pauses")["notes"].to_string();
    assert!(!notes().contains("Flagged"));
    lab.succeed("simulate study --people 1 --keys 300 --seed 7");
    assert_says(notes(), &["Flagged, and not excluded", "few keys (sim7-01/1)"]);
}
