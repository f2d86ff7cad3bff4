//! Other programs' logs and any table of keys. The files are made up here, but for the samples of real ones.

use std::io::Write;

use keylab::Progress;
use keylab::timing::KeyClass::{self, Alphanumeric, Correction, Modifier, Navigation, Space, Symbol};
use keylab::timing::{IntervalRule, Intervals, Session};
use proptest::prelude::*;

use crate::support::window::Window;
use crate::support::{Lab, assert_says, reference, seeded};

type Key = (i64, Option<i64>, Option<KeyClass>);

/// Each press and hold in milliseconds from the first press, with its class.
fn keys(session: &Session) -> Vec<Key> {
    let (all, ms) = (&session.recording.keys, |us: i64| (us as f64 / 1e3).round() as i64);
    all.iter()
        .map(|it| (ms(it.press_us - all[0].press_us), it.release_us.map(|us| ms(us - it.press_us)), it.class))
        .collect()
}

fn read(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> (Vec<Session>, String) {
    let lab = Lab::new();
    lab.write(name, bytes);
    let told = String::from_utf8(lab.succeed(format!("import study {name} {options}").trim()).stderr).unwrap();
    (lab.sessions(), told)
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let lab = Lab::new();
    lab.write(name, bytes);
    let told = lab.fail(&format!("import study {name}"));
    assert!(!lab.path("study").exists());
    told
}

/// The press, the hold and the key, thirty times.
fn typed() -> Vec<(i64, i64, &'static str)> {
    let key =
        |at: i64| (170 * at + at * at % 41, 60 + at % 7 * 9, ["z", "q", " ", "x", "Backspace", "!"][at as usize % 6]);
    (0..30).map(key).collect()
}

fn expected() -> Vec<Key> {
    let classes = [Alphanumeric, Alphanumeric, Space, Alphanumeric, Correction, Symbol];
    typed().into_iter().zip(classes.into_iter().cycle()).map(|(it, class)| (it.0, Some(it.1), Some(class))).collect()
}

fn rows(header: &str, row: impl Fn(i64, i64, &str) -> String) -> String {
    typed().into_iter().fold(format!("{header}\n"), |all, it| all + &row(it.0, it.1, it.2) + "\n")
}

fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A workbook with a sheet for each text of comma-separated cells.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let cell = |text: &str| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        _ => format!("<c t=\"inlineStr\"><is><t xml:space=\"preserve\">{text}</t></is></c>"),
    };
    let sheet = |text: &str| {
        format!(
            "<worksheet><sheetData>{}</sheetData></worksheet>",
            text.lines()
                .map(|line| format!("<row>{}</row>", line.split(',').map(cell).collect::<String>()))
                .collect::<String>()
        )
    };
    let each = |part: &dyn Fn(usize, &str) -> String| {
        sheets.iter().enumerate().map(|(place, it)| part(place, it.0)).collect::<String>()
    };
    const KIND: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut files = vec![
        (
            "_rels/.rels".to_owned(),
            format!(
                "<Relationships><Relationship Id=\"r\" Type=\"{KIND}/officeDocument\" Target=\"xl/workbook.xml\"/></Relationships>"
            ),
        ),
        (
            "xl/workbook.xml".to_owned(),
            format!(
                "<workbook xmlns:r=\"{KIND}\"><sheets>{}</sheets></workbook>",
                each(&|at, name| format!("<sheet name=\"{name}\" sheetId=\"{at}\" r:id=\"r{at}\"/>"))
            ),
        ),
        (
            "xl/_rels/workbook.xml.rels".to_owned(),
            format!(
                "<Relationships>{}</Relationships>",
                each(&|at, _| format!(
                    "<Relationship Id=\"r{at}\" Type=\"{KIND}/worksheet\" Target=\"worksheets/s{at}.xml\"/>"
                ))
            ),
        ),
    ];
    files.extend(sheets.iter().enumerate().map(|(at, it)| (format!("xl/worksheets/s{at}.xml"), sheet(it.1))));
    zipped(&files.iter().map(|it| (it.0.as_str(), it.1.as_str())).collect::<Vec<_>>())
}

fn idfx(events: &[(i64, i64, &str)]) -> String {
    let event = |(start, end, key): &(i64, i64, &str)| {
        format!(
            "<event type=\"keyboard\"><part type=\"wordlog\"><position>1</position></part><part type=\"winlog\"><startTime>{start}</startTime><endTime>{end}</endTime><key>VK_{key}</key><value>secret&#x8;</value><keyboardstate><key>VK_LSHIFT</key></keyboardstate></part></event>\n"
        )
    };
    format!(
        "\u{feff}<?xml version=\"1.0\"?><log><meta><entry><key>__LogCreationTimeStamp</key><value>1500000000000</value></entry></meta><session><entry><key>Participant</key><value>Zo&#235;</value></entry><entry><key>Session</key><value /></entry></session><event type=\"mouse\"><part><startTime>5</startTime></part></event>{}</log>",
        events.iter().map(event).collect::<String>()
    )
}

#[test]
fn every_layout_unit_and_container_gives_the_same_keys() {
    const EPOCH_MS: i64 = 1_700_000_000_000;
    let by_press = rows("Subject,Key Down,Key Up,Key", |at, hold, key| format!("A,{at},{},{key}", at + hold));
    let by_event = |down: &str, up: &str| {
        rows("user;timestamp;event;key", |at, hold, key| {
            format!("A;{};{down};{key}\nA;{};{up};{key}", EPOCH_MS + at, EPOCH_MS + at + hold)
        })
    };
    let date = |ms: i64, spelling: &str| {
        jiff::Timestamp::from_millisecond(1_700_006_398_000 + ms).unwrap().strftime(spelling).to_string()
    };
    let by_date = |spelling: &str| {
        rows("user\ttime\tdwell (ms)\tkey", |at, hold, key| format!("A\t{}\t{hold}\t{key}", date(at, spelling)))
    };
    let code = |key: &str| {
        ["z", "q", " ", "x", "Backspace", "!"]
            .into_iter()
            .zip([90, 81, 32, 88, 8, 191])
            .find(|it| it.0 == key)
            .unwrap()
            .1
    };
    let object = |at: i64, hold: i64, key: &str| {
        serde_json::json!({"t": 1_000_000 * at, "key": key, "user": "A", "hold_ms": hold, "more": {"a": 1}}).to_string()
    };
    let reversed = |text: String| {
        text.lines()
            .take(1)
            .chain(text.lines().skip(1).collect::<Vec<_>>().into_iter().rev())
            .collect::<Vec<_>>()
            .join("\r\n")
    };
    let variants = [
        by_press.clone(),
        by_event("keydown", "keyup"),
        by_event("0", "1"),
        by_event("keydown", "keyup").replace("event", "phase"),
        by_press.replace(",!", ",\"").replace(',', "\t"),
        by_press.replace(", \n", ",\n"),
        by_event("1", "0"),
        reversed(by_event("Pressed", "Released")),
        by_event("down", "up") + "A;1700000000100;mousemove;\nA;1700000000900;down;Button.left\n",
        rows("user;press time;hold time;key", |at, hold, key| {
            format!("A;{};{};{key}", at as f64 / 1e3, hold as f64 / 1e3).replace('.', ",")
        }),
        rows("user,timestamps,duration,keyCode", |at, hold, key| format!("A,{},{hold},{}", 1000 * at, code(key))),
        rows("user,time,hold,key", |at, hold, key| {
            format!(
                "A,{at},{hold},{}",
                match key {
                    " " => "Key.space".to_owned(),
                    "Backspace" => "Key.backspace".to_owned(),
                    _ => format!("'{key}'"),
                }
            )
        }),
        by_date("%Y-%m-%dT%H:%M:%S%.3fZ"),
        by_date("%Y-%m-%d %H:%M:%S%.6f+02:00"),
        by_date("%d.%m.%Y %H:%M:%S,%3f"),
        by_date("%m/%d/%y %I:%M:%S%.3f %p"),
        by_date("%H:%M:%S%.3f"),
        rows("", object),
        format!("[{}]", rows("", object).trim().replace('\n', ",")),
    ];
    let books = [workbook(&[("Notes", "Typed in spring"), ("Keys", &format!("The study\n{by_press}"))])];
    for bytes in variants.map(String::into_bytes).into_iter().chain(books) {
        let (sessions, told) = read("log.dat", &bytes, "");
        assert_eq!(
            (sessions.len(), sessions[0].participant.as_str(), keys(&sessions[0])),
            (1, "A", expected()),
            "{told}"
        );
        assert!(sessions[0].recording.keys[0].press_us < 1_000_000);
    }
}

#[test]
fn intervals_alone_add_up_and_skipped_keys_make_no_false_interval() {
    let presses = |text: &str| keys(&read("P7.csv", text, "").0[0]).into_iter().map(|it| it.0).collect::<Vec<_>>();
    assert_eq!(presses("Typing, spring\nIKI\n0,120\n0,435\n0,2\n"), [0, 120, 555, 755]);
    assert_eq!(presses("iki_ms,key\n,a\n120,b\n435,c\n"), [0, 120, 555]);
    assert_eq!(presses("flight_ms,hold_ms\n,80\n40,90\n-20,70\n"), [0, 120, 190]);
    assert_says(refusal("a.csv", "flight\n100\n120\n90\n"), &["previous release or the previous press"]);

    let kept =
        |text: &str| Intervals::of(&read("P7.csv", text, "").0[0].recording, &IntervalRule::default()).lengths_us;
    assert_eq!(kept("timestamp_s,iki_ms\n1.0,150\n1.2,200\n4.0,100\n4.3,300\n"), [200e3, 300e3]);
    assert_eq!(
        kept("timestamp,flight_time\n1700000001.0,0.1\n1700000001.25,0.15\n1700000005.0,0.1\n1700000005.5,0.4\n"),
        [250e3, 500e3]
    );
}

#[test]
fn each_corpus_loses_its_clicks_repeats_and_phantoms() {
    let klicke = ",DownEventID,DownTime,UpTime,DownEvent,UpEvent,TextChange\n1,1,10,90,Leftclick,Leftclick,NoChange\n2,2,1000,1000,Shift,Shift,NoChange\n3,3,1100,1190,L,L,secret\n4,4,1250,1330,l,l,l\n5,5,1500,2000,Backspace,Backspace,l\n6,6,2000,2030,Backspace,Backspace,L\n7,7,2030,2050,Backspace,Backspace,\n8,8,2300,2380,\",\",\",\",\",\"\n";
    let (sessions, told) = read("9.csv", klicke, "");
    assert_eq!(
        keys(&sessions[0]),
        [
            (0, None, Some(Modifier)),
            (100, Some(90), Some(Alphanumeric)),
            (250, Some(80), Some(Alphanumeric)),
            (500, Some(550), Some(Correction)),
            (1300, Some(80), Some(Symbol))
        ]
    );
    assert_says(told, &["KLiCKe", "1 click", "2 auto-repeats"]);

    let events = [
        ("x", 1, 0),
        ("$", 0, 100),
        ("4", 1, 190),
        ("", 0, 300),
        ("LEFT", 0, 350),
        ("0", 0, 800),
        ("LEFT", 0, 850),
        ("LEFT", 1, 900),
        ("0", 0, 1000),
        ("0", 1, 1070),
    ];
    let bbmas: String = events
        .iter()
        .enumerate()
        .map(|(id, it)| format!("{id},{},{},{}\n", it.0, it.1, 1_496_755_000_000_i64 + it.2))
        .collect();
    let (sessions, told) = read("12_Desktop_Keyboard.csv", format!("EID,key,direction,time\n{bbmas}"), "");
    assert_eq!(
        keys(&sessions[0]),
        [(0, Some(90), Some(Symbol)), (250, Some(550), Some(Navigation)), (900, Some(70), Some(Alphanumeric))]
    );
    assert_eq!(sessions[0].participant.as_str(), "12");
    assert_says(told, &["BB-MAS", "2 phantom keys", "1 release without a press"]);

    let row = |section: u8, at: i64, code: u8| {
        [
            format!("5\t{section}\t\"Said he\t\"secret caf").as_bytes(),
            b"\xe9",
            format!("\t1\t{}\t{}\t\"\t{code}\r\n", 1_473_000_000_000 + at, 1_473_000_000_080 + at).as_bytes(),
        ]
        .concat()
    };
    let header = b"PARTICIPANT_ID\tTEST_SECTION_ID\tSENTENCE\tUSER_INPUT\tKEYSTROKE_ID\tPRESS_TIME\tRELEASE_TIME\tLETTER\tKEYCODE\r\n".to_vec();
    let (sessions, told) = read(
        "5_keystrokes.txt",
        [header, row(1, 200, 32), row(1, 0, 72), b"5\t1\tbroken\r\n".to_vec(), row(2, 9000, 65), row(2, 9150, 8)]
            .concat(),
        "",
    );
    assert_eq!(
        keys(&sessions[0]).into_iter().map(|it| (it.0, it.2.unwrap())).collect::<Vec<_>>(),
        [(0, Alphanumeric), (200, Space), (9000, Alphanumeric), (9150, Correction)]
    );
    assert_eq!((sessions[0].participant.as_str(), sessions[0].recording.marks.blocks.len()), ("5", 2));
    assert_says(told, &["Aalto", "1 line"]);
}

#[test]
fn inputlog_keeps_its_holds_and_scriptlog_loses_its_invented_ones() {
    let lab = Lab::new();
    lab.write(
        "a.idfx",
        idfx(&[
            (100, 190, "L"),
            (260, 330, "L"),
            (500, 500, "BACK"),
            (1000, 1000, "BACK"),
            (1033, 1050, "BACK"),
            (1300, 1390, "OEM_COMMA"),
        ]),
    );
    lab.succeed("import study a.idfx");
    let session = &lab.sessions()[0];
    assert_eq!(
        keys(session),
        [
            (0, Some(90), Some(Alphanumeric)),
            (160, Some(70), Some(Alphanumeric)),
            (400, Some(550), Some(Correction)),
            (1200, Some(90), Some(Symbol))
        ]
    );
    assert_eq!(session.participant.as_str(), "Zoë");
    lab.succeed("export study --format csv --utc --out out.csv");
    assert_says(std::fs::read_to_string(lab.path("out.csv")).unwrap(), &["2017-07-14T02:40:00.100000Z"]);
    assert!(
        lab.files()
            .iter()
            .filter(|it| it.0.starts_with(lab.path("study")))
            .all(|it| !["secret", "VK_"].iter().any(|word| String::from_utf8_lossy(&it.1).contains(word)))
    );

    let (sessions, told) = read("b.idfx", idfx(&[(100, 105, "L"), (400, 405, "L"), (600, 605, "SPACE")]), "");
    assert_eq!(
        keys(&sessions[0]).into_iter().map(|it| (it.0, it.1)).collect::<Vec<_>>(),
        [(0, None), (300, None), (500, None)]
    );
    assert_says(told, &["5 ms"]);
    assert_says(refusal("c.idfx", idfx(&[(1, 2, "A")]).replace("</log>", "")), &["cut off", "line 2"]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_cause_and_no_key_is_echoed() {
    assert_says(
        refusal("a.csv", rows("time,key", |at, _, key| format!("{},{key}", at / 60))),
        &["`time`", "unit", "--unit"],
    );
    assert_says(
        refusal("a.csv", "time\n01/02/2024 23:59:59.9\n02/02/2024 00:00:00.1\n"),
        &["Line 2", "`time`", "day or the month"],
    );
    assert_says(
        refusal("a.csv", rows("time_ms,end", |at, hold, _| format!("{},{hold}", at + 500))),
        &["most releases", "hold"],
    );
    let two_people: String = (0..200).map(|at| format!("{},{}\n", ["x1", "x2"][at / 100], 150 * at)).collect();
    assert_says(refusal("a.csv", format!("code name,time_ms\n{two_people}")), &["`code name` may", "participant"]);
    assert_says(refusal("a.csv", "time_ms\n1700000000000\n0\n1700000000200\n"), &["Line 3", "years"]);
    assert_eq!(
        refusal("a.csv", "100,190,hunter2\n300,390,b\n").trim(),
        "keylab: a.csv has no header. Add a first row that names its columns."
    );
    assert_says(refusal("a.csv", "Press (ms),press_ms\n1,2\n"), &["both"]);
    for broken in
        ["time_ms,key\n1,a\nhunter2,b\n", "{\"t\": 1}\n{\"key\": hunter2}\n", "time,key\n10:00:00.1,a\nhunter2:,b\n"]
    {
        let told = refusal("a.txt", broken);
        assert!(told.contains("Line ") && !told.contains("hunter2"), "{told}");
    }
    let lab = Lab::new();
    lab.write("a.csv", rows("time_ms,typed", |at, _, _| format!("{at},{}", char::from(b'a' + (at % 23) as u8))));
    let letter = |at: i64| char::from(b'a' + (at % 23) as u8);
    lab.write(
        "b.csv",
        rows("time_ms,event,typed", |at, hold, _| format!("{at},down,{0}\n{1},up,{0}", letter(at), at + hold)),
    );
    for role in ["participant", "session", "block", "condition"] {
        for file in ["a.csv", "b.csv"] {
            let refusal = lab.fail(&format!("import study {file} --column {role}=typed --column key="));
            assert_says(refusal, &["looks like the keys", "never stored"]);
        }
    }
    assert_says(lab.fail("import study a.csv --column condition=typed"), &["never stored"]);
}

#[test]
fn input_past_a_limit_is_refused() {
    assert_says(refusal("a.idfx", format!("<?xml version=\"1.0\"?>{}", "<a>".repeat(100_000))), &["32 deep"]);
    assert_says(refusal("a.jsonl", format!("{{\"t\": 1}}\n{{\"t\": {}", "[".repeat(100_000))), &["128 deep"]);
    assert_says(refusal("a.csv", format!("{0}\n{0}\n", "1,".repeat(6000))), &["5000 columns"]);
    let lab = Lab::new();
    std::fs::File::create(lab.path("huge.csv")).unwrap().set_len(3 << 30).unwrap();
    assert_says(lab.fail("import study huge.csv"), &["2 GB"]);
    std::fs::create_dir_all(lab.path(&"d/".repeat(40))).unwrap();
    assert_says(lab.fail("import study d"), &["32 folders deep"]);
}

#[test]
fn a_mapping_is_previewed_corrected_and_kept() {
    let lab = Lab::new();
    let odd = |later: i64| rows("wer,t0,t1,taste", move |at, hold, key| format!("P{later},{at},{},{key}", at + hold));
    lab.write("a.csv", odd(1));
    lab.write("b.csv", odd(2));
    let options = "--column participant=wer --column time=t0 --column release=t1 --column key=taste";
    assert_says(
        String::from_utf8(lab.succeed(&format!("import study a.csv --preview {options}")).stdout).unwrap(),
        &["time from `t0` in ms", "words a minute", "P1"],
    );
    assert!(!lab.path("study").exists());
    lab.succeed(&format!("import study a.csv {options} --keep-mapping ours"));
    lab.succeed("import study b.csv");
    lab.succeed("import other b.csv --mapping study/mappings/ours.ron");
    assert_eq!(lab.sessions().iter().map(keys).collect::<Vec<_>>(), [expected(), expected()]);
}

#[test]
fn the_window_shows_its_guess_and_takes_a_correction() {
    let lab = Lab::new();
    lab.simulate(1, 100);
    lab.write("odd.csv", rows("user,t0,key", |at, _, key| format!("Ann,{at},{key}")));
    let mut window = Window::on_project(&lab);
    window.click("Sessions");
    window.click("Import…");
    window.fill("File or folder", lab.path("odd.csv").to_str().unwrap());
    window.click("Import");
    assert!(window.shows("The columns of odd.csv") && !window.can_click("Import"));
    window.press(eframe::egui::accesskit::Role::ComboBox, "Time");
    window.click("t0");
    window.wait_for("30 presses");
    window.click("Import");
    window.wait_for("Imported 30 presses");
    assert!(lab.path("study/mappings/odd.ron").exists());
}

#[test]
fn a_preview_keeps_the_options_of_the_command_line_apart_from_the_cause() {
    let two_people: String = (0..200).map(|at| format!("{},{}\n", ["x1", "x2"][at / 100], 150 * at)).collect();
    for (text, cause, option) in [
        ("who,when\nA,1\n".to_owned(), "no column", "--column time="),
        ("flight\n100\n120\n90\n".to_owned(), "flight times alone", "--column interval=flight"),
        (rows("time,key", |at, _, key| format!("{},{key}", at / 60)), "show its unit", "--unit"),
        (rows("time_s,key", |at, _, key| format!("{at},{key}")), "no typing speed", "--unit"),
        (rows("time_ms,end", |at, hold, _| format!("{},{hold}", at + 500)), "most releases", "--column hold="),
        (format!("it may. be,time_ms\n{two_people}"), "`it may. be` may.", "--column participant="),
    ] {
        let lab = Lab::new();
        let request = keylab::workflow::ImportRequest { paths: vec![lab.write("a.csv", text)], ..Default::default() };
        let preview = keylab::workflow::preview(&lab.path("study"), &request, &Progress::default()).unwrap().remove(0);
        let problem = preview.outcome.err().or(preview.doubt).unwrap();
        assert!(problem.cause.contains(cause) && !problem.cause.contains("--"), "{problem:?}");
        assert_says(problem.advice.unwrap(), &[option]);
    }
}

#[test]
fn a_folder_is_searched_and_a_renamed_copy_adds_nothing() {
    let lab = Lab::new();
    let log = |step: i64| rows("time_ms,key", move |at, _, key| format!("{},{key}", at * step));
    for (name, text) in [
        ("P1/log.csv", log(1)),
        ("P2/log.csv", log(2)),
        ("P2/readme.txt", "Notes, on the study\nand more, of them, here\n".to_owned()),
    ] {
        std::fs::create_dir_all(lab.path("logs").join(name).parent().unwrap()).unwrap();
        lab.write(&format!("logs/{name}"), text);
    }
    assert_says(lab.fail("import study logs"), &["`log`", "--name-from"]);
    assert_says(
        String::from_utf8(lab.succeed("import study logs --name-from folder").stderr).unwrap(),
        &["2 people", "readme.txt"],
    );
    lab.write("copy.csv", log(1));
    lab.succeed("import study copy.csv");
    assert_eq!(
        lab.sessions().iter().map(|it| format!("{}/{}", it.participant, it.name)).collect::<Vec<_>>(),
        ["P1/log", "P2/log"]
    );
}

#[test]
fn the_real_samples_import_with_their_counts() {
    // Counted apart from keylab, in pandas.
    for (name, presses) in [("inputlog.idfx", 838), ("klicke.csv", 588), ("bbmas.csv", 460), ("flight-times.csv", 886)]
    {
        let (Some(path), lab) = (reference(&format!("data/formats/{name}")), Lab::new()) else { return };
        assert_eq!(
            keylab::workflow::import(&lab.path("study"), &[path], &Progress::default()).unwrap().keys,
            presses,
            "{name}"
        );
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        idfx(&typed()[..3]),
        rows("user;timestamp;event;key", |at, hold, key| format!("A;{at};0;{key}\nA;{};1;{key}", at + hold)),
        rows("time,end,keycode", |at, _, _| format!("1/2/24 9:05:{:06.3}+01:00,9:06:00 PM,65", at as f64 / 1e3)),
        rows("iki,hold,block", |at, hold, _| format!("{},{hold},{}", 100 + at % 90, at / 2000)),
        rows("", |at, _, key| format!("{{\"timestamp_s\": {at}e-3, \"iki_ms\": 170, \"key\": \"{key}\"}}")),
        "participant,start,end,condition,tlx,kss\nsim42-01,0:01,0:09,rest,55,3\nsim42-01,1,2,load,70,9\n".to_owned(),
    ];
    texts.map(String::into_bytes).into_iter().chain([workbook(&[("A", "time_ms,key\n1,a\n200,b")])]).collect()
}

proptest! {
    #![proptest_config(seeded(std::env::var("KEYLAB_FUZZ_CASES").map_or(1500, |it| it.parse().unwrap())))]

    #[test]
    fn no_mangled_log_panics(
        mut bytes in prop::sample::select(seeds()),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..9_usize, prop::sample::select(&["", ",", ";", "\t", "\"", "\n", ".", "-", ":", "<", ">", "/", "&", "{", "é", "\u{feff}", " ", "0", "9999999999999", "1e308", "NA"][..])), 1..6),
    ) {
        for (place, length, text) in edits {
            let start = place.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length / 3), text.bytes());
        }
        let lab = Lab::new();
        let parts = keylab::store::formats::read_parts(&lab.write("log", bytes), &Default::default(), &Progress::default());
        for (session, _) in parts.into_iter().flatten().flat_map(|part| part.sessions) {
            prop_assert!(session.recording.keys.is_sorted_by_key(|key| key.press_us));
            prop_assert!(session.recording.keys.iter().all(|key| key.release_us.is_none_or(|us| us >= key.press_us)));
        }
    }
}
