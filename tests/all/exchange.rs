//! Merging projects, labelling old studies from tables, and exports.

use eframe::egui::accesskit::Role;
use keylab::store::Project;
use keylab::timing::{Instrument, Session};

use crate::support::window::Window;
use crate::support::{Lab, assert_says, files_under};

fn told(lab: &Lab, line: &str) -> String {
    String::from_utf8(lab.succeed(line).stderr).unwrap()
}

/// A key every 200 ms for a minute, with `step` more for every second one.
fn minute(id: &str, step: usize) -> String {
    (0..300).map(|at| format!("{id},{}\n", 200 * at + step * (at % 2))).collect()
}

fn sessions_of(lab: &Lab, project: &str) -> Vec<Session> {
    Project::open(&lab.path(project))
        .unwrap()
        .catalogue()
        .unwrap()
        .sessions
        .iter()
        .map(|it| it.load().unwrap())
        .collect()
}

fn two_labs() -> Lab {
    let lab = Lab::new();
    lab.write("a.csv", format!("participant,press_ms\n{}{}", minute("P1", 1), minute("P2", 2)));
    lab.write("b.csv", format!("participant,press_ms\n{}{}{}", minute("p1", 3), minute("P2", 4), minute("P3", 5)));
    lab.succeed("import study a.csv");
    lab.succeed("import other b.csv");
    lab
}

#[test]
fn projects_merge_whole_and_an_id_on_both_sides_is_asked_about() {
    let lab = two_labs();
    lab.succeed("simulate other --people 1 --keys 500");
    lab.succeed("exclude other --participant P3 --from 5 --to 9 --reason sneezed");
    let before = lab.files();
    assert_says(lab.fail("import study other"), &["p1 and P2", "--same"]);
    assert_eq!(lab.files(), before);
    let pack = Project::open(&lab.path("other")).unwrap().pack().unwrap();
    std::fs::rename(pack, lab.path("pack.zip")).unwrap();
    assert_says(told(&lab, "import study pack.zip --same P1 --different P2"), &["4 sessions", "now P2-2"]);
    let (merged, other) = (lab.sessions(), sessions_of(&lab, "other"));
    assert_eq!(
        merged.iter().map(|it| it.participant.as_str()).collect::<Vec<_>>(),
        ["P1", "P1", "P2", "P2-2", "P3", "sim42-01"]
    );
    assert_eq!(merged[4..], other[2..]);
    assert_eq!(lab.json("sessions study")[5]["simulated"], true);
    assert_says(told(&lab, "import study other"), &["Nothing was added"]);
    assert_eq!(lab.sessions(), merged);
    assert_says(lab.fail("import study study"), &["the project itself"]);
}

#[test]
fn the_window_asks_who_is_who_and_exports_for_sharing() {
    let lab = two_labs();
    let mut window = Window::on_project(&lab);
    window.click("Import…");
    window.fill("File or folder", lab.path("other").to_str().unwrap());
    window.click("Import");
    window.press(Role::RadioButton, "p1: The same person");
    assert!(!window.can_click("Import"));
    window.press(Role::RadioButton, "P2: Another person");
    window.click("Import");
    window.wait_for("now P2-2");
    window.click("Export…");
    window.click("BIDS");
    window.press(Role::CheckBox, "For sharing: replace the ids, and drop dates and notes");
    window.click("Export");
    window.wait_for("Wrote 1,500 presses");
    assert!(lab.path("study-bids/sub-S004/ses-1/beh/sub-S004_ses-1_task-typing_events.tsv").exists());
}

#[test]
fn spans_and_ratings_label_an_old_study_once() {
    let spans = [
        "participant,condition,start_ms,end_ms\nP1,rest,0,20000\nP1,load,20000,50000\nP9,rest,0,5\n",
        "Subject;Condition;Start;End\np1;rest;0:00;0:20\np1;load;0:20;0:50\n",
        "id,condition,from,to\nP1,load,20,50\nP1,rest,0,20\n",
    ];
    for spans in spans {
        let lab = two_labs();
        lab.write("spans.csv", spans);
        lab.write("tlx.csv", "participant,condition,Mental Demand,Physical Demand,Temporal Demand,Performance,Effort,Frustration\nP1,Rest,1,1,1,1,1,1\nP1,load,21,11,11,11,11,1\n");
        assert_says(lab.fail("import study spans.csv tlx.csv"), &["--tlx-scale"]);
        assert_says(told(&lab, "import study tlx.csv spans.csv --tlx-scale 1,21"), &["2 conditions and 2 ratings"]);
        let labelled = lab.sessions();
        let blocks = labelled[0].recording.marks.blocks.iter().map(|it| (it.condition.as_deref(), it.keys.clone()));
        assert_eq!(blocks.collect::<Vec<_>>(), [(Some("rest"), 0..100), (Some("load"), 100..251), (None, 251..300)]);
        let rated = keylab::label::rated_spans(&labelled[..1], 0, Instrument::Tlx);
        assert_eq!(
            rated.iter().map(|it| (it.start_us / 1_000_000, it.rating.score())).collect::<Vec<_>>(),
            [(0, 0.0), (20, 50.0)]
        );
        assert_says(told(&lab, "import study tlx.csv spans.csv a.csv --tlx-scale 1,21"), &["Nothing was added"]);
        assert_eq!(lab.sessions(), labelled);

        for (rows, cause) in [
            ("condition,start_s,end_s\nP1,load,5,9", "already `rest`"),
            ("condition,start_s,end_s\nP2,load,500,900", "matches no typing"),
            ("condition,tlx\nP1,rest,60", "another rating"),
            ("tlx\nP2,140", "0 to 100"),
            ("tlx\nP7,40", "no typing of P7"),
        ] {
            lab.write("bad.csv", format!("participant,{rows}\n"));
            assert_says(lab.fail("import study bad.csv"), &[cause]);
        }
        assert_eq!(lab.sessions(), labelled);
    }
}

#[test]
fn every_export_comes_back_as_the_same_events_and_the_same_analysis() {
    let lab = Lab::new();
    lab.simulate(3, 1500);
    lab.succeed("exclude study --participant sim42-02 --from 70 --to 90 --reason interrupted");
    let analyse = |project: &str, labels: &str| {
        lab.json(&format!("compare load {project} --labels {labels} --detectors pauses"))["detectors"].clone()
    };
    let keys = |project: &str| sessions_of(&lab, project).into_iter().map(|it| it.recording.keys).collect::<Vec<_>>();
    let before = [analyse("study", "condition"), analyse("study", "tlx")];
    for format in ["tidy", "parquet", "bids"] {
        lab.succeed(&format!("export study --format {format} --out out-{format}"));
        lab.succeed(&format!("import {format} out-{format}"));
        assert_eq!(keys(format), keys("study"));
        let aucs = |it: &serde_json::Value| {
            (it[0]["auc"].clone(), it[0]["pooled_auc"].clone(), it[0]["operating_points"].clone())
        };
        assert_eq!(
            [aucs(&analyse(format, "condition")), aucs(&analyse(format, "tlx"))],
            before.each_ref().map(aucs),
            "{format}"
        );
        assert_eq!(lab.json(&format!("sessions {format}"))[0]["simulated"], true);
        assert_says(lab.fail(&format!("export study --format {format} --out out-{format}")), &["not empty"]);
    }
    let dictionary = std::fs::read_to_string(lab.path("out-tidy/data-dictionary.csv")).unwrap();
    for table in ["events", "ratings", "blocks", "sessions", "features", "labels", "scores"] {
        let text = std::fs::read_to_string(lab.path(&format!("out-tidy/{table}.csv"))).unwrap();
        for column in text.lines().next().unwrap().split(',') {
            assert!(
                dictionary.lines().any(|line| line.starts_with(&format!("{table},{column},")) && !line.ends_with(',')),
                "{table}.{column}"
            );
        }
    }
}

#[test]
fn an_export_for_sharing_has_no_id_or_date_and_no_id_leaves_its_folder() {
    let lab = Lab::new();
    let rows: String = ["Zoë Smith", "../../up", "=Smith"]
        .iter()
        .flat_map(|id| {
            (0..60).map(move |at| format!("{id},2024-05-06,{}\n", 1_715_000_000_000_u64 + 200 * at + at * at % 50))
        })
        .collect();
    lab.write("a.csv", format!("participant,session,press_ms\n{rows}"));
    lab.succeed("import study a.csv");
    for format in ["tidy", "parquet", "bids"] {
        let count = lab.files().len();
        lab.succeed(&format!("export study --format {format} --out plain/{format}"));
        assert_eq!(lab.files().len() - count, files_under(&lab.path(&format!("plain/{format}"))).len());
        lab.succeed(&format!("export study --format {format} --out shared-{format} --anonymise"));
        lab.succeed(&format!("import {format} shared-{format}"));
        assert!(sessions_of(&lab, format).iter().all(|it| it.participant.as_str().starts_with("S00")
            && it.name == "1"
            && it.recording.keys[0].press_us == 0));
        for path in files_under(&lab.path(&format!("shared-{format}"))) {
            let text = format!("{path:?}{}", String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
            assert!(!["Smith", "2024-", "17150000"].iter().any(|it| text.contains(it)), "{path:?}");
        }
    }
    assert_says(std::fs::read_to_string(lab.path("plain/tidy/sessions.csv")).unwrap(), &["\n'=Smith,"]);
    for format in ["tidy", "parquet", "bids"] {
        lab.succeed(&format!("import back-{format} plain/{format}"));
        assert_eq!(sessions_of(&lab, &format!("back-{format}")), lab.sessions());
    }
}

#[test]
fn many_people_go_out_as_partitions_and_come_back() {
    let lab = Lab::new();
    lab.write(
        "a.csv",
        format!("participant,press_ms\n{}", (0..600).map(|it| format!("P{it},1\nP{it},200\n")).collect::<String>()),
    );
    lab.succeed("import study a.csv");
    lab.succeed("export study --format parquet --out out");
    assert_says(told(&lab, "import back out"), &["1,200 presses", "600 people"]);
}

#[test]
fn every_export_skips_a_damaged_session_with_a_note_and_writes_the_rest() {
    let lab = Lab::new();
    lab.simulate(3, 400);
    let path = "study/participants/sim42-02/1/keys.parquet";
    let mut keys = std::fs::read(lab.path(path)).unwrap();
    keys[900] ^= 1;
    lab.write(path, keys);
    for (format, out) in [("csv", "a.csv"), ("csv", "a.parquet"), ("tidy", "t"), ("parquet", "p"), ("bids", "b")] {
        let notes = told(&lab, &format!("export study --format {format} --out out/{out}"));
        assert_says(notes, &["sim42-02/1 was skipped", "keys.parquet is damaged", "Wrote 800 presses"]);
        assert_says(told(&lab, &format!("import back/{out} out/{out}")), &["800 presses in 2 sessions"]);
    }
    assert_says(told(&lab, "features study --out out/f.csv"), &["sim42-02/1 was skipped", "Wrote 600 windows"]);
    for path in files_under(&lab.path("out")) {
        let text = format!("{path:?}{}", String::from_utf8_lossy(&std::fs::read(&path).unwrap()));
        assert!(!text.contains("sim42-02"), "{path:?}");
    }
}

#[test]
fn no_export_replaces_a_recording() {
    let lab = Lab::new();
    lab.simulate(1, 400);
    let before = lab.files();
    for command in ["features study", "export study --format parquet"] {
        let refusal = lab.fail(&format!("{command} --out study/participants/sim42-01/1/keys.parquet"));
        assert_says(refusal, &["folder of a session"]);
    }
    assert_eq!(lab.files(), before);
}

#[test]
fn conditions_or_ratings_that_come_later_make_an_analysis_stale() {
    let lab = two_labs();
    let inputs = || keylab::workflow::inputs_digest(&lab.project().catalogue().unwrap());
    for table in ["participant,condition\nP1,rest\n", "participant,tlx\nP1,60\n"] {
        let before = inputs();
        lab.write("more.csv", table);
        lab.succeed("import study more.csv");
        assert_ne!(inputs(), before, "{table}");
    }
}
