use keylab::Progress;
use keylab::store::{Incoming, Origin};
use keylab::timing::{BlockKind, Entry, GapCause, IntervalRule, Intervals, KeyClass, Session};
use keylab::workflow::{Added, import};
use proptest::prelude::*;

use crate::support::{Lab, assert_says, recording, seeded};

const HEADER: &str = "participant,session,block,condition,press_ms,release_ms,key_class";

fn rows() -> Vec<String> {
    let row = |at: usize| {
        let (block, press) =
            (if at < 30 { "1,rest" } else { "2,load" }, 1000.5 + 150.0 * at as f64 + (at * at % 7) as f64);
        format!(
            "{},a,{block},{press},{},{}",
            if at % 60 < 50 { "007" } else { "Zoë" },
            press + 80.25,
            ["alphanumeric", "space"][at % 2]
        )
    };
    (0..60).map(row).collect()
}

fn table(rows: &[String]) -> String {
    format!("{HEADER}\n{}\n", rows.join("\n"))
}

fn add(lab: &Lab, bytes: impl AsRef<[u8]>) -> keylab::Result<Added> {
    import(&lab.path("study"), &[lab.write("events.csv", bytes)], &Progress::default())
}

fn imported(bytes: impl AsRef<[u8]>) -> Vec<Session> {
    let lab = Lab::new();
    add(&lab, bytes).unwrap();
    lab.sessions()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let lab = Lab::new();
    let refusal = add(&lab, bytes).unwrap_err().to_string();
    assert!(!lab.path("study").exists(), "a refused import must leave nothing behind");
    refusal
}

#[test]
fn a_clean_table_arrives_as_written() {
    let sessions = imported(table(&rows()));
    assert_eq!(
        sessions
            .iter()
            .map(|it| (it.participant.as_str(), it.name.as_str(), it.recording.keys.len()))
            .collect::<Vec<_>>(),
        [("007", "a", 50), ("Zoë", "a", 10)]
    );
    let (second, blocks) = (sessions[0].recording.keys[1], &sessions[0].recording.marks.blocks);
    assert_eq!((second.press_us, second.release_us, second.class), (1_151_500, Some(1_231_750), Some(KeyClass::Space)));
    assert_eq!(
        blocks.iter().map(|it| (it.condition.as_deref().unwrap(), it.keys.clone())).collect::<Vec<_>>(),
        [("rest", 0..30), ("load", 30..50)]
    );
}

#[test]
fn a_table_as_people_save_it_gives_the_same_result() {
    let clean = table(&rows());
    let semicolons = clean.replace(',', ";").replace('.', ",");
    let sorted_by = |column: usize| {
        let mut rows = rows();
        rows.sort_by_key(|row| row.split(',').nth(column).unwrap().to_owned());
        table(&rows)
    };
    let each_line = |change: &dyn Fn(&str) -> String| clean.lines().map(change).collect::<Vec<_>>().join("\n");
    let variants = [
        clean.replace(',', "\t"),
        clean.replace(',', ", "),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "\n\n,,,,,,\n"),
        format!("\u{feff}{clean}"),
        format!("Typing study, spring; wave 2\n\n{clean}"),
        format!("Typing study;;;;;;\n;;;;;;\n{semicolons}"),
        format!("sep=;\n{semicolons}"),
        semicolons,
        clean
            .replace(HEADER, "Participant,SESSION,Block,Condition,Press (ms),Release ms,Key Class")
            .replace("space", "Space"),
        clean.replace("Zoë", "Zoe\u{308}"),
        each_line(&|line| format!("\"{}\"", line.replace(',', "\",\""))),
        each_line(&|line| format!("{line},,")),
        each_line(&|line| format!(",{line}")),
        each_line(&|line| if line == HEADER { line.to_owned() } else { format!("{line},") }),
        table(&rows().into_iter().rev().collect::<Vec<_>>()),
        format!("{clean}Total,,,,99999,,\n"),
        sorted_by(3),
        sorted_by(6),
        table(&rows()[..20]) + &table(&rows()[20..]),
    ];
    let expected = imported(&clean);
    for variant in variants {
        assert_eq!(imported(&variant), expected, "{variant}");
    }
    assert_eq!(
        imported(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()),
        expected
    );
}

#[test]
fn decimal_marks_and_units_are_read_right() {
    let presses = |text: &str| imported(text)[0].recording.keys.iter().map(|key| key.press_us).collect::<Vec<_>>();
    assert_eq!(presses("participant;press_s\nA;0,435\nA;1,250\n"), [435_000, 1_250_000]);
    assert_eq!(presses("participant;press_ms\nA;999,5\nA;1.234,5\n"), [999_500, 1_234_500]);
    assert_eq!(presses("participant,press_ms\nA,999.5\nA,\"1,234\"\n"), [999_500, 1_234_000]);
    assert_says(
        refusal("participant,press_ms\nA,999\nA,\"1,234\"\n"),
        &["Line 3", "press_ms", "decimals or thousands"],
    );
}

#[test]
fn seconds_are_not_taken_for_milliseconds() {
    let in_seconds: String = (0..40).map(|at| format!("A,{}\n", f64::from(at) * 0.25)).collect();
    assert_says(refusal(format!("participant,press_ms\n{in_seconds}")), &["every 0.25 ms", "press_s"]);
}

#[test]
fn a_broken_file_is_refused_with_its_line_and_cause() {
    let broken = |line: &str| format!("Title\r\n\r\n{HEADER}\r\n{}\r\n\r\n{line}\r\n{}\r\n", rows()[0], rows()[1]);
    assert_says(refusal(broken("A,1,1,rest,12x,,")), &["Line 6", "no number", "press_ms"]);
    assert_says(refusal(broken("A,1,1,rest,inf,,")), &["Line 6", "no number"]);
    assert_says(refusal(broken("A,1,1,rest,1e300,,")), &["Line 6", "too large"]);
    assert_says(refusal(broken("A,1,1,rest,,,")), &["Line 6", "no press time"]);
    assert_says(refusal(broken(",1,1,rest,5,,")), &["Line 6", "id is empty"]);
    assert_says(refusal(broken("A,1,1,rest,12")), &["Line 6", "5 cells"]);
    assert_says(refusal(b"participant,press_ms\nZo\xeb,1\n"), &["Line 2", "UTF-8"]);
    assert_says(refusal("who,when\nA,1\n"), &["`press_ms`", "--column time="]);
    assert_says(refusal(format!("{HEADER}\n")), &["no rows"]);
    assert_says(refusal(""), &["empty"]);
    assert_says(refusal(b"PAR1 and then nothing of the kind"), &["Parquet"]);
    assert!(!refusal(broken("A,1,1,rest,5,,hunter2")).contains("hunter2"));
}

#[test]
fn recordings_that_overlap_are_never_woven_together() {
    let run = |block: &str, step: usize| (0..40).map(|at| format!("A,{block},{}\n", at * step)).collect::<String>();
    let laid_out = &imported(format!("participant,block,press_ms\n{}{}", run("2", 170), run("1", 110)))[0].recording;
    assert_eq!(
        laid_out.marks.blocks.iter().map(|it| (it.name.as_str(), it.end_us - it.start_us)).collect::<Vec<_>>(),
        [("1", 39 * 110_000), ("2", 39 * 170_000)]
    );
    assert!(laid_out.keys.is_sorted_by_key(|key| key.press_us));
    assert_says(
        refusal(format!("participant,block,press_ms\n{}{}", run("1", 170), run("1", 110))),
        &["Line 42", "back in time"],
    );
}

#[test]
fn a_short_block_with_its_own_clock_is_not_shredded_by_a_long_one() {
    let run = |block: usize, keys: usize| {
        (0..keys).map(|at| format!("A,{block},{}\n", at * (100 + block))).collect::<String>()
    };
    let blocks =
        &imported(format!("participant,block,press_ms\n{}{}", run(1, 1000), run(2, 30)))[0].recording.marks.blocks;
    assert_eq!(blocks.iter().map(|block| block.keys.len()).collect::<Vec<_>>(), [1000, 30]);
}

#[test]
fn gaps_block_kinds_and_everyday_breaks_survive_export_and_import() {
    let lab = Lab::new();
    let mut typed =
        recording(&[("calibration", &[100.0; 5]), ("work", &[110.0, 120.0, 130.0, 70_000.0, 140.0, 150.0])]);
    (typed.marks.blocks[0].kind, typed.marks.blocks[1].kind) = (BlockKind::Calibration, BlockKind::Everyday);
    [Entry::GapBegan(110_000, GapCause::Prompt), Entry::GapEnded(120_000)]
        .into_iter()
        .for_each(|entry| typed.apply(entry));
    let project = lab.project();
    let transaction = project.begin().unwrap();
    let incoming = Incoming::new(crate::support::session("A", typed.clone()), Origin::Unknown);
    project.stage_session(&transaction, None, incoming).unwrap();
    transaction.commit().unwrap();
    lab.succeed("export study --format csv --out out.csv");
    let back = &imported(std::fs::read(lab.path("out.csv")).unwrap())[0].recording;
    let stretches = |recording| {
        Intervals::of(recording, &IntervalRule::default())
            .stretches
            .into_iter()
            .map(|it| it.intervals)
            .collect::<Vec<_>>()
    };
    assert_eq!((stretches(back), back.marks.blocks[0].kind), (stretches(&typed), BlockKind::Calibration));
}

#[test]
fn a_condition_that_comes_back_is_a_block_of_its_own() {
    let rows: String = (0..90).map(|at| format!("A,{},{}\n", ["rest", "load", "rest"][at / 30], 100 * at)).collect();
    assert_eq!(imported(format!("participant,condition,press_ms\n{rows}"))[0].recording.marks.blocks.len(), 3);
}

#[test]
fn importing_twice_adds_nothing_and_nothing_is_overwritten() {
    let lab = Lab::new();
    add(&lab, table(&rows())).unwrap();
    let before = lab.sessions();
    assert_eq!(add(&lab, table(&rows())).unwrap().known, ["007/a", "Zoë/a"]);
    add(&lab, format!("{HEADER}\nZOË,A,1,rest,5,,\nZOË,A,1,rest,99,,\n")).unwrap();
    let after = lab.sessions();
    assert!(before.iter().all(|session| after.contains(session)));
    assert_eq!(after.iter().filter(|session| session.participant.as_str() == "Zoë").count(), 2);
}

#[test]
fn one_bad_file_or_a_cancel_changes_nothing() {
    let lab = Lab::new();
    lab.simulate(1, 100);
    let files = [lab.write("good.csv", table(&rows())), lab.write("bad.csv", "nonsense")];
    let (before, cancelled) = (lab.files(), Progress::default());
    cancelled.cancel();
    assert!(
        import(&lab.path("study"), &files, &Progress::default()).is_err()
            && import(&lab.path("study"), &files[..1], &cancelled).is_err()
    );
    assert_eq!(lab.files(), before);
}

#[test]
fn an_odd_id_stays_in_its_folder_and_stays_text_in_a_spreadsheet() {
    let lab = Lab::new();
    let ids = ["../../up", "..", "=1+1", "'quoted", "CON", "a/b"];
    add(&lab, format!("participant,session,press_ms\n{}", ids.map(|id| format!("{id},../x,1\n")).concat())).unwrap();
    assert!(
        lab.files().iter().filter(|(path, _)| path.ends_with("keys.parquet")).all(|(path, _)| path
            .strip_prefix(lab.path("study/participants"))
            .unwrap()
            .iter()
            .count()
            == 3)
    );
    lab.succeed("export study --format csv --out out.csv");
    let exported = std::fs::read_to_string(lab.path("out.csv")).unwrap();
    assert_says(&exported, &["\n'=1+1,"]);
    assert_eq!((lab.sessions().len(), imported(exported)), (ids.len(), lab.sessions()));
}

#[cfg(unix)]
#[test]
fn a_table_from_a_pipe_arrives_whole() {
    let lab = Lab::new();
    let mut child = lab.command("import study /dev/stdin").stdin(std::process::Stdio::piped()).spawn().unwrap();
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), table(&rows()).as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!(lab.sessions(), imported(table(&rows())));
}

#[test]
fn an_id_is_one_person_in_any_case_or_unicode_form_and_its_folder_is_legal_everywhere() {
    let lab = Lab::new();
    let longest = "é".repeat(40);
    let ids =
        ["Zoë", "ZOE\u{308}", "con", "NUL.txt", "LPT1", "a.", ".a", ".", "a\\b", "C:", "a*?", "%41", "A", &longest];
    let rows = ids.iter().zip(1..).map(|(id, at)| format!("{id},{longest},{at}\n{id},{longest},{}\n", 100 * at));
    add(&lab, format!("participant,session,press_ms\n{}", rows.collect::<String>())).unwrap();
    assert_eq!(lab.sessions().len(), ids.len() - 1);
    for format in ["parquet", "bids"] {
        lab.succeed(&format!("export study --format {format} --out {format}"));
        assert_says(
            String::from_utf8(lab.succeed(&format!("import study {format}")).stderr).unwrap(),
            &["Nothing was added"],
        );
    }
    for folder in std::fs::read_dir(lab.path("study/participants")).unwrap() {
        let name = folder.unwrap().file_name().into_string().unwrap().to_uppercase();
        let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "%-_".contains(it));
        assert!(is_plain && !["CON", "LPT1"].contains(&name.as_str()), "{name}");
    }
    ids[1..].iter().for_each(|id| _ = lab.succeed(&format!("erase study --participant {id} --yes")));
    assert_eq!(crate::support::files_under(&lab.path("study/participants")).len(), 0);
    assert_says(refusal(format!("participant,press_ms\n{},1\n", "x".repeat(300))), &["Line 2", "80 bytes"]);
}

#[test]
fn a_parquet_file_with_a_damaged_footer_is_refused_in_one_sentence() {
    let lab = Lab::new();
    add(&lab, table(&rows())).unwrap();
    lab.succeed("export study --format csv --out whole.parquet");
    let whole = std::fs::read(lab.path("whole.parquet")).unwrap();
    let footer = whole.len() - 8 - u32::from_le_bytes(*whole[whole.len() - 8..].first_chunk().unwrap()) as usize;
    // Thrift writes the number of rows doubled.
    for place in (footer..whole.len()).filter(|&place| place % 7 == 0 || whole[place] == 2 * 60) {
        lab.write("a.parquet", [&whole[..place], &[0], &whole[place + 1..]].concat());
        let output = lab.run("import study a.parquet --preview");
        let told = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.success() || (output.status.code() == Some(1) && told.starts_with("keylab: ")),
            "byte {place}: {told}"
        );
    }
    assert_says(refusal(&whole[..whole.len() / 2]), &["cannot be read as Parquet"]);
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_mangled_table_never_panics(edits in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b",;\t\"\n\r.-e9\xff "[..])), 1..12)) {
        let mut bytes = table(&rows()[..6]).into_bytes();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        let lab = Lab::new();
        match add(&lab, bytes) {
            Ok(added) => prop_assert_eq!(lab.sessions().iter().map(|it| it.recording.keys.len()).sum::<usize>(), added.keys),
            Err(_) => prop_assert!(!lab.path("study").exists()),
        }
    }
}
