//! A recording is never lost.

use std::fs;

use keylab::protocol::{Input, Protocol};
use keylab::store::{JournalRecord, Project, replay};
use keylab::timing::{GapCause, IntervalRule, Intervals, Keystroke, Privacy, SECOND};
use keylab::workflow::{Recorder, RunPlan, Saved};

use crate::protocols::template;
use crate::runs::RATING;
use crate::support::{Lab, assert_says, files_under, id};

fn begin(project: &Project, who: &str, protocol: Protocol) -> Recorder {
    let mut recorder =
        Recorder::begin(project, RunPlan::new(&project.catalogue().unwrap(), id(who), protocol, Privacy::default()))
            .unwrap();
    recorder.handle(0, None, Input::Focus(true));
    recorder
}

fn type_keys(recorder: &mut Recorder, keys: std::ops::Range<i64>) {
    keys.for_each(|key| recorder.handle(100_000 * key, None, Input::Press(Keystroke::at(100_000 * key))));
}

fn with_keys(project: &Project, who: &str, keys: i64) -> Recorder {
    let mut recorder = begin(project, who, Protocol::free_typing("rest"));
    type_keys(&mut recorder, 0..keys);
    recorder
}

fn journal(lab: &Lab) -> std::path::PathBuf {
    files_under(&lab.path("study")).into_iter().find(|path| path.ends_with("journal")).unwrap()
}

#[test]
fn a_run_that_dies_opens_with_its_keys_ratings_and_answers_and_can_resume() {
    let lab = Lab::new();
    let project = lab.project();
    let steps =
        "Copy(condition: \"a\", seconds: 3, subtraction: (mode: Spoken)), Tlx, Copy(condition: \"b\", seconds: 60)";
    let mut recorder = begin(&project, "P1", Protocol::from_ron(&format!("(name: \"x\", steps: [{steps}])")).unwrap());
    [Input::Continue, Input::Said(None)].into_iter().for_each(|input| recorder.handle(0, None, input));
    type_keys(&mut recorder, 0..40);
    [Input::Totals(None), RATING, Input::Continue]
        .into_iter()
        .for_each(|input| recorder.handle(4 * SECOND, None, input));
    type_keys(&mut recorder, 40..51);
    drop(recorder);

    let catalogue = project.catalogue().unwrap();
    assert_says(catalogue.news.concat(), &["interrupted", "41 keys"]);
    let file = &catalogue.sessions[0].file;
    assert_eq!((file.interrupted, file.marks.prompts.len(), file.marks.answers.len()), (true, 1, 1));
    assert_eq!(project.catalogue().unwrap().sessions[0].file, *file);
    let resumed = RunPlan::resume(&catalogue, &id("p1"), Privacy::CommonPairs).unwrap();
    assert_eq!((resumed.start.step, resumed.start.elapsed_us, resumed.privacy), (2, SECOND, Privacy::PressTimes));
}

#[test]
fn a_journal_cut_at_any_byte_gives_all_its_whole_records() {
    let lab = Lab::new();
    let _recorder = with_keys(&lab.project(), "P1", 12);
    let bytes = fs::read(journal(&lab)).unwrap();
    for length in 0..=bytes.len() {
        let whole_presses = String::from_utf8_lossy(&bytes[..length]).matches("common_pair:None)))").count();
        assert_eq!(replay(&bytes[..length], "x").1.keys.len(), whole_presses, "cut at {length}");
    }
}

#[test]
fn a_damaged_record_costs_itself_and_makes_no_false_interval() {
    let lab = Lab::new();
    let _recorder = with_keys(&lab.project(), "P1", 12);
    let damaged = fs::read_to_string(journal(&lab)).unwrap().replace("press_us:500000,", "press_us:530000,");
    let (_, recording) = replay(damaged.as_bytes(), "x");
    assert_eq!((recording.keys.len(), recording.marks.gaps.last().unwrap().cause), (11, GapCause::Damage));
    assert_eq!(Intervals::of(&recording, &IntervalRule::default()).lengths_us, [100_000.0; 9]);
}

#[test]
fn a_live_journal_is_never_taken_for_an_orphan() {
    let lab = Lab::new();
    let mut recorder = with_keys(&lab.project(), "P1", 10);
    assert_eq!(lab.json("sessions study"), serde_json::json!([]));
    assert_says(lab.fail("erase study --participant P1 --yes"), &["being recorded"]);
    type_keys(&mut recorder, 10..20);
    assert!(matches!(recorder.finish(3 * SECOND).unwrap(), Saved::Session { keys: 20, .. }));
    assert_eq!(lab.json("sessions study")[0]["interrupted"], false);
}

#[test]
fn a_journal_from_another_station_is_read_and_left_alone() {
    let lab = Lab::new();
    drop(with_keys(&lab.project(), "P1", 10));
    let text = fs::read_to_string(journal(&lab)).unwrap();
    let (header, rest) = text.split_once('\n').unwrap();
    let header: JournalRecord = ron::from_str(&header[9..].replace(&keylab::platform::station(), "elsewhere")).unwrap();
    fs::write(journal(&lab), header.to_line() + rest).unwrap();
    let before = lab.files();
    assert_eq!(lab.sessions()[0].recording.keys.len(), 10);
    assert_eq!(lab.files(), before);
}

#[test]
fn an_id_typed_again_in_any_case_adds_a_session_to_the_same_person() {
    let lab = Lab::new();
    for (who, keys) in [("P1", 5), ("p1", 6), (" P1 ", 7)] {
        with_keys(&lab.project(), who, keys).finish(SECOND).unwrap();
    }
    assert_eq!(
        lab.sessions().iter().map(|it| (it.participant.to_string(), it.recording.keys.len())).collect::<Vec<_>>(),
        [5, 6, 7].map(|keys| ("P1".to_owned(), keys))
    );
}

#[test]
fn sessions_keep_their_order_when_the_date_was_set_back_between_them() {
    let lab = Lab::new();
    [5, 6].into_iter().for_each(|keys| _ = with_keys(&lab.project(), "P1", keys).finish(SECOND).unwrap());
    let first = lab.project().catalogue().unwrap().sessions[0].folder.join("session.ron");
    fs::write(&first, fs::read_to_string(&first).unwrap().replace("\"20", "\"30")).unwrap();
    assert_eq!(lab.sessions().iter().map(|it| it.recording.keys.len()).collect::<Vec<_>>(), [5, 6]);
}

#[cfg(unix)]
#[test]
fn a_project_deleted_under_a_recording_shows_at_once_and_loses_nothing() {
    let lab = Lab::new();
    let mut recorder = with_keys(&lab.project(), "P1", 10);
    fs::remove_dir_all(lab.path("study")).unwrap();
    recorder.handle(2 * SECOND, None, Input::Tick);
    assert_says(recorder.write_problem().unwrap(), &["journal"]);
    type_keys(&mut recorder, 20..30);
    recorder.finish(3 * SECOND).unwrap();
    assert_eq!(lab.json("sessions study")[0]["keys"], 20);
}

#[cfg(unix)]
#[test]
fn a_project_moved_under_a_recording_takes_it_along_and_starts_no_other() {
    let lab = Lab::new();
    let project = lab.project();
    let mut recorder = with_keys(&project, "P1", 10);
    let plan = RunPlan::new(&project.catalogue().unwrap(), id("P2"), Protocol::free_typing("a"), Privacy::default());
    fs::rename(lab.path("study"), lab.path("moved")).unwrap();
    assert_says(Recorder::begin(&project, plan).err().unwrap(), &["no longer at"]);
    type_keys(&mut recorder, 10..20);
    recorder.finish(3 * SECOND).unwrap();
    drop(recorder);
    assert_eq!(lab.json("sessions moved")[0]["keys"], 20);
}

#[test]
fn refusing_consent_leaves_no_trace_of_the_person() {
    let lab = Lab::new();
    let project = lab.project();
    let before = lab.files();
    let mut recorder = begin(&project, "P1", template("pilot"));
    recorder.handle(0, None, Input::Decline);
    assert_eq!((recorder.finish(0).unwrap(), lab.files()), (Saved::Nothing, before));
}

#[test]
fn a_rehearsal_stays_out_of_analyses_and_takes_no_number() {
    let lab = Lab::new();
    let project = lab.project();
    Recorder::begin(
        &project,
        RunPlan::rehearsal(&project.catalogue().unwrap(), &template("pilot"), 1, Privacy::default()),
    )
    .unwrap()
    .finish(0)
    .unwrap();
    let catalogue = project.catalogue().unwrap();
    assert_eq!((catalogue.sessions.len(), catalogue.study_sessions().count(), catalogue.free_number()), (1, 0, 1));
}

#[test]
fn a_replacement_inherits_the_number_of_whoever_was_erased() {
    let lab = Lab::new();
    let (project, pilot) = (lab.project(), template("pilot"));
    let run = |who: &str| {
        let plan = RunPlan::new(&project.catalogue().unwrap(), id(who), pilot.clone(), Privacy::default());
        let number = plan.number;
        Recorder::begin(&project, plan.numbered(number)).unwrap().finish(0).unwrap();
        number
    };
    assert_eq!(["A", "B", "C", "b"].map(run), [1, 2, 3, 2]);
    keylab::workflow::erase_participant(&project, &id("B")).unwrap();
    let in_field = RunPlan::new(&project.catalogue().unwrap(), id("F"), template("everyday"), Privacy::default());
    project.save_participant(&in_field.numbered(2).participant).unwrap();
    assert_eq!(run("D"), 2);
    let tally = keylab::workflow::order_tally(&project.catalogue().unwrap(), &pilot);
    assert_eq!(
        tally,
        [("baseline → load".to_owned(), vec![id("A"), id("C")]), ("load → baseline".to_owned(), vec![id("D")])]
    );
}

#[test]
fn erased_typing_leaves_the_disk_at_once() {
    let lab = Lab::new();
    let mut recorder = with_keys(&lab.project(), "P1", 100);
    assert_eq!(recorder.erase_latest(10 * SECOND, 3_900_000).unwrap().unwrap().keys, 40);
    let text = fs::read_to_string(journal(&lab)).unwrap();
    assert!(text.contains("press_us:5900000") && !text.contains("press_us:6000000"));
    assert_eq!(lab.project().catalogue().unwrap().recording_now.len(), 1);
    type_keys(&mut recorder, 100..110);
    drop(recorder);
    let recording = &lab.sessions()[0].recording;
    assert_eq!(
        (recording.keys.len(), Intervals::of(recording, &IntervalRule::default()).lengths_us),
        (70, vec![100_000.0; 68])
    );
}

#[test]
fn a_shuffled_or_mangled_journal_gives_keys_in_order_and_no_panic() {
    use rand::prelude::*;
    let lab = Lab::new();
    let _recorder = with_keys(&lab.project(), "P1", 30);
    let text = fs::read(journal(&lab)).unwrap();
    for seed in 0..500 {
        let (mut rng, mut lines) =
            (StdRng::seed_from_u64(seed), text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
        for _ in 0..rng.random_range(0..4) {
            let (from, to) = (rng.random_range(0..lines.len()), rng.random_range(0..lines.len()));
            if rng.random() { lines.swap(from, to) } else { lines[to] = lines[from] }
        }
        let mut bytes = lines.concat();
        (0..rng.random_range(0..4)).for_each(|_| *bytes.choose_mut(&mut rng).unwrap() = rng.random());
        let (file, recording) = replay(&bytes, "x");
        assert!(recording.keys.is_sorted_by_key(|key| key.press_us), "seed {seed}");
        assert_eq!(
            recording.marks.blocks.iter().map(|block| block.keys.len()).sum::<usize>(),
            file.keys,
            "seed {seed}"
        );
    }
}

#[test]
fn a_resumed_run_keeps_its_link_through_every_export() {
    let lab = Lab::new();
    let project = lab.project();
    // The fifth resumes a run without keys, which must not tie it to the third.
    for (resumed, keys) in [(false, 5), (true, 0), (true, 6), (false, 0), (true, 7)] {
        let plan =
            RunPlan::new(&project.catalogue().unwrap(), id("P1"), Protocol::free_typing("a"), Privacy::default());
        let mut recorder = Recorder::begin(&project, RunPlan { resumed, ..plan }).unwrap();
        recorder.handle(0, None, Input::Focus(true));
        type_keys(&mut recorder, 0..keys);
    }
    for format in ["csv", "tidy", "parquet", "bids"] {
        lab.succeed(&format!("export study --format {format} --out out-{format}"));
        lab.succeed(&format!("import {format} out-{format}"));
        let catalogue = Project::open(&lab.path(format)).unwrap().catalogue().unwrap();
        let links: Vec<_> = catalogue.sessions.iter().map(|it| (it.file.keys, it.load().unwrap().resumed)).collect();
        assert_eq!(links, [(5, false), (6, true), (7, false)], "{format}");
    }
}

#[test]
fn recovery_reads_windows_line_ends_and_destroys_no_line_that_it_cannot_read() {
    let recover = |change: fn(String) -> String| {
        let lab = Lab::new();
        drop(with_keys(&lab.project(), "P1", 12));
        let (path, text) = (journal(&lab), change(fs::read_to_string(journal(&lab)).unwrap()));
        fs::write(&path, &text).unwrap();
        let keys = lab.sessions()[0].recording.keys.len();
        let is_kept = fs::read_to_string(path.with_extension("damaged")).is_ok_and(|kept| kept == text);
        keylab::workflow::erase_latest_typing(&lab.project(), &id("P1"), 60 * SECOND, None).unwrap();
        assert!(!path.exists() && !path.with_extension("damaged").exists());
        (keys, is_kept)
    };
    assert_eq!(recover(|text| text.replace('\n', "\r\n")), (12, false));
    assert_eq!(recover(|text| text + "0badc0de Entry(Pre"), (12, false));
    assert_eq!(recover(|text| text.replace("press_us:500000,", "press_us: 500000,")), (11, true));
}

/// One to three of its numbers are replaced by extreme ones.
fn with_odd_numbers(text: &str, seed: u64) -> String {
    use rand::prelude::*;
    let (mut rng, mut text) = (StdRng::seed_from_u64(seed), text.to_owned());
    for _ in 0..rng.random_range(1..4) {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let Some(start) = text.match_indices(is_digit).map(|it| it.0).choose(&mut rng) else { break };
        let start = text[..start].trim_end_matches(is_digit).len();
        let end = text.len() - text[start..].trim_start_matches(is_digit).len();
        text.replace_range(
            start..end,
            ["0", "1", "-1", "65536", "4294967295", "99999999999999"].choose(&mut rng).unwrap(),
        );
    }
    text
}

#[test]
fn a_journal_of_absurd_values_with_right_checksums_still_gives_a_whole_session() {
    let lab = Lab::new();
    let _recorder = with_keys(&lab.project(), "P1", 30);
    let text = fs::read_to_string(journal(&lab)).unwrap();
    let records: String = text.split_inclusive('\n').map(|line| &line[9..]).collect();
    for seed in 0..500 {
        let line = |record: &str| format!("{:08x} {record}\n", crc32fast::hash(record.as_bytes()));
        let (file, recording) =
            replay(with_odd_numbers(&records, seed).lines().map(line).collect::<String>().as_bytes(), "x");
        assert!(file.keys >= 27 && recording.keys.is_sorted_by_key(|key| key.press_us), "seed {seed}");
        assert_eq!(recording.marks.blocks.iter().map(|it| it.keys.len()).sum::<usize>(), file.keys, "seed {seed}");
    }
}

#[test]
fn a_protocol_file_of_absurd_values_or_bytes_is_fit_to_run_or_says_why_not() {
    let lab = Lab::new();
    for (template, seed) in Protocol::templates().iter().cycle().zip(0..600) {
        let mut bytes = with_odd_numbers(&template.to_ron(), seed).into_bytes();
        if seed % 3 == 0 {
            let place = 7919 * seed as usize % bytes.len();
            bytes[place] = seed as u8;
        }
        match keylab::store::ProtocolFile::read(&lab.write("p.ron", bytes)).checked() {
            Ok(protocol) => assert!(!protocol.plan(u32::MAX).is_empty() && protocol.order_count() > 0, "seed {seed}"),
            Err(error) => assert_says(error, &["p.ron cannot run until it is corrected. "]),
        }
    }
}
