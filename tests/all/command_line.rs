use serde_json::{Value, json};

use crate::support::{Lab, assert_close, assert_says};

#[test]
fn a_simulated_study_is_listed_and_compared_as_json() {
    let lab = Lab::new();
    lab.succeed("simulate study --people 4 --keys 1200");
    let sessions = lab.json("sessions study");
    assert_eq!(sessions.as_array().unwrap().len(), 4);
    assert_eq!(
        [&sessions[0]["keys"], &sessions[0]["simulated"], &sessions[0]["interrupted"]],
        [&json!(1200), &json!(true), &json!(false)]
    );
    assert!(sessions[0]["seconds"].as_f64().unwrap() > 100.0);

    let result = lab.json("compare load study --detectors LOF,forest --set forest.trees=50");
    assert_eq!(
        result["detectors"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>(),
        ["lof", "forest", "mean-iki"]
    );
    for field in [
        "auc",
        "auc_low",
        "auc_high",
        "pooled_auc",
        "average_precision",
        "eer",
        "precision",
        "recall",
        "f1",
        "false_alarm_rate",
    ] {
        assert!((0.0..=1.0).contains(&result["detectors"][2][field].as_f64().unwrap()), "{field}");
    }
    assert_eq!(
        (&result["simulated"], &result["settings"]["tuning"]["forest"]),
        (&json!(true), &json!({"trees": 50.0, "sample": 256.0}))
    );
    assert_says(String::from_utf8(lab.succeed("compare load study").stdout).unwrap(), &["Simulated data", "mean-iki"]);
}

#[test]
fn a_result_is_the_same_on_any_number_of_threads() {
    let lab = Lab::new();
    lab.simulate(4, 1500);
    let on = |threads: &str| {
        serde_json::from_slice::<Value>(
            &lab.command("compare load study --json").env("RAYON_NUM_THREADS", threads).output().unwrap().stdout,
        )
        .unwrap()
    };
    assert_eq!(on("1")["detectors"], on("5")["detectors"]);
}

#[test]
fn an_export_imports_to_the_same_keys_and_the_same_analysis() {
    let (lab, other) = (Lab::new(), Lab::new());
    lab.simulate(3, 1200);
    lab.succeed("export study --format csv --out out/events.csv");
    assert!(other.command("import study").arg(lab.path("out/events.csv")).output().unwrap().status.success());
    assert!(
        lab.sessions().iter().zip(other.sessions()).all(|(ours, theirs)| ours.recording.keys == theirs.recording.keys)
    );
    let (ours, theirs) = (lab.json("compare load study"), other.json("compare load study"));
    assert_eq!((&ours["detectors"], &theirs["simulated"]), (&theirs["detectors"], &json!(true)));
}

#[test]
fn detect_matches_columns_by_name_and_leaves_missing_rows_unscored() {
    let lab = Lab::new();
    lab.write("train.csv", "a,b\n1,10\n3,30\n2,NA\n");
    lab.write("score.csv", "B;A\n20;2\n40;2,5\n;1\n");
    let found = lab.json("detect --train train.csv --score score.csv --detector scaled-manhattan");
    assert_eq!(found["scores"], json!([0.0, 2.5, null]));
    assert!(found["fit_seconds"].is_f64() && found["score_seconds"].is_f64());
}

#[test]
fn detect_reads_what_features_writes() {
    let lab = Lab::new();
    lab.simulate(1, 400);
    lab.succeed("features study --out a.parquet --window 20 --stride 5");
    lab.succeed("features study --out a.csv --window 20 --stride 5");
    let found = lab.json("detect --train a.parquet --score a.csv --detector mean-iki");
    let scores: Vec<f64> = serde_json::from_value(found["scores"].clone()).unwrap();
    assert_eq!((scores.len(), &found["columns"]), (2 * 36, &json!(["mean_iki"])));
    assert_close(scores.iter().map(|score| score * score).sum::<f64>() / 72.0, 1.0, 1e-9);
}

#[test]
fn an_error_is_a_sentence_with_the_next_step_and_writes_nothing() {
    let lab = Lab::new();
    lab.simulate(2, 100);
    lab.write(
        "one.csv",
        format!(
            "participant,condition,press_ms\n{}",
            (0..99).map(|at| format!("A,calm,{}\n", at * 100 + at % 7)).collect::<String>()
        ),
    );
    lab.succeed("import single one.csv");
    lab.write("named.csv", "who,a\nx,1\ny,2\n");
    lab.write("holed.csv", "a,b\n1,\n2,\n");
    lab.write("bare.csv", "1.5,2\n3,4\n5,6\n");
    let before = lab.files();
    for (command, parts) in [
        ("sessions nowhere", &["no project", "Check the path"][..]),
        ("compare load study", &["Nobody could be tested", "50 intervals"]),
        ("compare load study --load lod", &["Did you mean `load`?"]),
        ("compare load study --detectors svn", &["Did you mean `svm`?"]),
        ("compare load study --window 2", &["4 to 5000"]),
        ("compare load study --labels tlx --rest rest", &["does not use"]),
        ("compare load single", &["one class only", "--labels time-block"]),
        ("compare load single --labels tlx", &["No session has a NASA-TLX rating"]),
        ("features study --out f.csv", &["no window", "--window"]),
        ("features study --out f.xlsx", &[".csv or .parquet"]),
        ("features single --set word --out f.csv", &["need key classes"]),
        ("import study missing.csv", &["missing.csv", "Check the path"]),
        ("import one.csv one.csv", &["is a file"]),
        ("simulate other --people 0", &["between 1 and"]),
        ("simulate study --keys 500", &["different simulation", "another seed"]),
        ("detect --train named.csv --score named.csv --detector lof", &["Line 2", "`who`", "--ignore"]),
        ("detect --train bare.csv --score bare.csv --detector lof", &["Add a header"]),
        ("detect --train holed.csv --score holed.csv --detector lof", &["`b`", "is empty", "--ignore"]),
        ("erase study --participant nobody --yes", &["no participant"]),
        ("record study --participant A --protocol pilto", &["Did you mean `pilot`?"]),
    ] {
        assert_says(lab.fail(command), parts);
    }
    assert_eq!(lab.files(), before);
}

#[test]
fn the_commands_and_the_protocol_that_the_manual_shows_work() {
    let lab = Lab::new();
    let commands: Vec<&str> =
        include_str!("../../docs/command-line.md").lines().filter_map(|line| line.strip_prefix("keylab ")).collect();
    let first = Lab::new();
    include_str!("../../README.md")
        .lines()
        .filter_map(|line| line.strip_prefix("keylab "))
        .filter(|line| line.contains(" study"))
        .for_each(|line| _ = first.succeed(line));
    assert!(first.path("report/report.html").exists());
    assert!(commands.len() > 5);
    commands.into_iter().for_each(|command| _ = lab.succeed(command));
    // The content, not the name, says what a file is.
    let rows = (0..60).map(|key| format!("{},a\n", 170 * key + key * key % 50));
    first.write("log.xlsx", format!("t0,taste\n{}", rows.collect::<String>()));
    let imports = include_str!("../../docs/importing.md").lines().filter_map(|it| it.strip_prefix("    keylab "));
    imports.for_each(|command| _ = first.succeed(command));
    assert!(first.path("study/mappings/ours.ron").exists());
    let example = include_str!("../../docs/protocols.md").split("```").nth(1).unwrap().trim_start_matches("ron");
    assert_eq!(keylab::protocol::Protocol::from_ron(example).unwrap().order_count(), 2);
}

#[test]
fn wrong_usage_exits_with_two() {
    for command in [
        "simulte",
        "sessions",
        "compare load study --split leaky",
        "simulate study --people many",
        "erase study --participant A",
    ] {
        assert_eq!(Lab::new().run(command).status.code(), Some(2), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn where_keys_cannot_be_heard_it_says_why_before_it_starts() {
    let lab = Lab::new();
    assert_says(lab.fail("record study --participant A"), &["no display"]);
    assert_says(lab.fail(""), &["window could not be opened"]);
    let on_wayland = lab.command("record study --participant A").env("WAYLAND_DISPLAY", "none").output().unwrap();
    assert_says(String::from_utf8(on_wayland.stderr).unwrap(), &["Wayland", "X11"]);
    assert!(!lab.path("study").exists());
}

#[test]
fn a_name_from_a_file_cannot_steer_the_terminal_and_stays_whole_in_json() {
    let lab = Lab::new();
    lab.write("a.csv", "participant,session,press_ms\nA,x\u{1b}[2J\u{9b}y,1\n");
    lab.succeed("import study a.csv");
    assert_says(String::from_utf8(lab.succeed("sessions study").stdout).unwrap(), &["x\u{fffd}[2J\u{fffd}y"]);
    assert_says(lab.fail("exclude study --participant A --session z --undo"), &["x\u{fffd}[2J\u{fffd}y"]);
    assert_eq!(lab.json("sessions study")[0]["session"], "x\u{1b}[2J\u{9b}y");
}
