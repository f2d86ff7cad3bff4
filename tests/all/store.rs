use std::fs;
use std::process::{Command, Stdio};

use keylab::Progress;
use keylab::evaluate::CompareSettings;
use keylab::simulate::Simulation;
use keylab::store::{Participant, Project};
use keylab::workflow::{compare, erase_participant, export, inputs_digest};

use crate::support::{KEYLAB, Lab, assert_says, files_under, id};

fn analyse(project: &Project) -> keylab::store::Analysis {
    compare(project, &project.catalogue().unwrap(), &CompareSettings::default(), &Progress::default()).unwrap()
}

#[test]
fn everything_is_there_again_after_the_folder_is_moved() {
    let lab = Lab::new();
    let saved = analyse(&lab.simulate(2, 1000));
    fs::rename(lab.path("study"), lab.path("moved")).unwrap();
    let project = Project::open(&lab.path("moved")).unwrap();
    assert_eq!(project.load_analysis(&project.analysis_names().unwrap()[0]).unwrap(), saved);
    let simulated = Simulation { people: 2, keys: 1000, ..Simulation::default() }.person(1).unwrap();
    assert_eq!(project.catalogue().unwrap().sessions[1].load().unwrap(), simulated[0]);
    for (path, bytes) in lab.files().into_iter().filter(|(path, _)| !path.ends_with(".lock")) {
        assert!(matches!(path.extension().unwrap().to_str(), Some("ron" | "parquet")), "{path:?}");
        assert!(!String::from_utf8_lossy(&bytes).contains(lab.path("").to_str().unwrap()));
    }
}

#[test]
fn the_example_project_opens_and_is_marked_as_simulated() {
    let catalogue =
        Project::open(concat!(env!("CARGO_MANIFEST_DIR"), "/sessions/example").as_ref()).unwrap().catalogue().unwrap();
    assert_eq!((catalogue.sessions.len(), catalogue.problems.len()), (3, 0));
    assert!(
        catalogue
            .sessions
            .iter()
            .all(|entry| entry.file.header.is_simulated() && entry.load().unwrap().recording.keys.len() == 1500)
    );
}

/// Never make this project again. It stands for what users have stored. All its typing is made up.
#[test]
fn a_project_of_format_1_opens_whole() {
    let (lab, fixture) =
        (Lab::new(), std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1")));
    for path in crate::support::files_under(fixture) {
        let copy = lab.path("study").join(path.strip_prefix(fixture).unwrap());
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        std::fs::copy(path, copy).unwrap();
    }
    let (project, sessions) = (lab.project(), lab.sessions());
    assert_eq!(project.catalogue().unwrap().problems, [""; 0]);
    let sizes = sessions.iter().map(|it| {
        (it.participant.as_str(), it.recording.keys.len(), it.recording.marks.prompts.len(), it.exclusions.len())
    });
    assert_eq!(
        sizes.collect::<Vec<_>>(),
        [
            ("cut-off", 12, 0, 0),
            ("imported", 4, 0, 0),
            ("recorded", 12, 0, 0),
            ("sim42-01", 900, 4, 0),
            ("sim42-02", 900, 4, 1)
        ]
    );
    let analysis = project.load_analysis(&project.analysis_names().unwrap()[0]).unwrap();
    assert!(!project.load_scores(&analysis, "pauses", None).unwrap().is_empty());
    assert_eq!(project.load_detector("pauses").unwrap().detector().name, "pauses");
    assert_eq!(project.load_profile(&crate::support::id("sim42-01"), None).unwrap().facts().kind, "habits");
    assert_eq!(keylab::store::formats::Mapping::all_kept(project.root()).unwrap().len(), 1);
}

#[test]
fn a_damaged_session_is_reported_and_the_rest_opens() {
    let lab = Lab::new();
    let project = lab.simulate(6, 1000);
    let file = |person: usize, name: &str| format!("study/participants/sim42-0{person}/{name}");
    let keys = |person: usize| fs::read(lab.path(&file(person, "1/keys.parquet"))).unwrap();
    lab.write(&file(1, "1/session.ron"), "(header: (");
    lab.write(&file(2, "1/keys.parquet"), &keys(2)[..500]);
    lab.write(
        &file(3, "1/keys.parquet"),
        keys(3).iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == 900)).collect::<Vec<_>>(),
    );
    lab.write(&file(4, "participant.ron"), "nonsense");

    let catalogue = project.catalogue().unwrap();
    assert_says(
        catalogue.problems.join(" "),
        &["session.ron is damaged at line 1", "keys.parquet has been cut", "participant.ron is damaged"],
    );
    let result = analyse(&project).result;
    assert_eq!(
        result.detectors[0].participants.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(),
        ["sim42-04", "sim42-05", "sim42-06"]
    );
    assert_says(result.notes.join(" "), &["sim42-03/1 was left out"]);
}

#[test]
fn a_newer_format_is_refused_untouched() {
    let lab = Lab::new();
    lab.simulate(1, 100);
    lab.write("study/project.ron", "(format: 2, layout: Unheard(of: [1]))");
    let before = lab.files();
    for command in ["sessions study", "simulate study --seed 1"] {
        assert_says(lab.fail(command), &["format 2", "newer keylab"]);
    }
    assert_eq!(lab.files(), before);
}

#[test]
fn a_write_that_died_is_finished_if_it_was_decided_and_dropped_if_not() {
    let lab = Lab::new();
    let project = lab.simulate(3, 100);
    for (stage, person) in [(".commit", "sim42-02"), (".staging", "sim42-03")] {
        fs::create_dir_all(lab.path(&format!("study/{stage}/participants"))).unwrap();
        fs::rename(
            lab.path(&format!("study/participants/{person}")),
            lab.path(&format!("study/{stage}/participants/{person}")),
        )
        .unwrap();
    }
    assert_eq!(
        project.catalogue().unwrap().participants.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(),
        ["sim42-01", "sim42-02"]
    );
    assert!(!lab.path("study/.staging").exists() && !lab.path("study/.commit").exists());
}

#[test]
fn an_analysis_goes_stale_when_its_inputs_change() {
    let lab = Lab::new();
    let project = lab.simulate(2, 1000);
    let inputs = analyse(&project).record.inputs;
    assert_eq!(inputs_digest(&project.catalogue().unwrap()), inputs);
    assert_ne!(inputs_digest(&lab.simulate(3, 1000).catalogue().unwrap()), inputs);
}

#[test]
fn erasing_a_participant_takes_all_that_was_derived_from_them() {
    let lab = Lab::new();
    let earlier = analyse(&lab.simulate(2, 1000));
    let project = lab.simulate(3, 1000);
    analyse(&project);
    assert_says(erase_participant(&project, &id("SIM42-03")).unwrap(), &["1 session and 1 analysis"]);
    assert_eq!((project.analysis_names().unwrap(), lab.sessions().len()), (vec![earlier.name], 2));
    assert!(
        lab.files()
            .iter()
            .all(|(path, bytes)| !format!("{path:?}{}", String::from_utf8_lossy(bytes)).contains("sim42-03"))
    );
}

#[test]
fn copies_and_simulated_people_never_swell_a_real_result() {
    let lab = Lab::new();
    lab.succeed("simulate source --people 3 --keys 1000 --seed 7");
    lab.succeed("export source --format csv --out events.csv");
    let real = fs::read_to_string(lab.path("events.csv")).unwrap().replace(",true", ",false").replace("sim7-", "P");
    lab.write("real.csv", &real);
    lab.write("copy.csv", real.replace("P0", "Q0"));
    lab.succeed("import study real.csv copy.csv");
    let result = analyse(&lab.simulate(4, 1000)).result;
    assert_eq!((result.simulated, result.detectors[0].participants.len()), (false, 3));
    assert_says(result.notes.join(" "), &["4 simulated sessions left out", "Q01/1 (of P01/1)"]);
    assert_eq!(files_under(&lab.path("study/analyses")).len(), 3);
}

#[cfg(unix)]
#[test]
fn a_project_that_is_moved_midway_fails_the_command_and_stays_whole() {
    let lab = Lab::new();
    let project = lab.simulate(2, 1000);
    let (catalogue, progress) = (project.catalogue().unwrap(), &Progress::default());
    let (transaction, newcomer) = (project.begin().unwrap(), |name| Participant::new(id(name)));
    project.stage_participant(&transaction, &newcomer("A")).unwrap();
    fs::rename(lab.path("study"), lab.path("moved")).unwrap();
    assert_says(project.stage_participant(&transaction, &newcomer("B")).unwrap_err(), &["moved or deleted"]);
    assert_says(transaction.commit().unwrap_err(), &["nothing was saved"]);
    assert!(compare(&project, &catalogue, &CompareSettings::default(), progress).is_err());
    let exported = export(&project, &catalogue, Default::default(), &lab.path("out.csv"), progress);
    assert_says(exported.unwrap_err(), &["No session can be read"]);
    assert!(!lab.path("study").exists() && !lab.path("out.csv").exists());
    assert_eq!(Project::open(&lab.path("moved")).unwrap().catalogue().unwrap().participants, catalogue.participants);
}

#[test]
fn several_instances_at_once_add_each_session_once_and_save_every_analysis() {
    let lab = Lab::new();
    lab.succeed("simulate source --people 3 --keys 1000");
    lab.succeed("export source --format csv --out events.csv");
    for line in ["import study events.csv", "compare load study --detectors pauses"] {
        let children =
            [(); 4].map(|()| lab.command(line).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        for output in children.map(|child| child.wait_with_output().unwrap()) {
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }
    }
    assert_eq!((lab.sessions().len(), lab.project().analysis_names().unwrap().len()), (3, 4));
}

#[cfg(unix)]
#[test]
fn on_a_full_disk_each_command_says_so_and_changes_nothing() {
    let lab = Lab::new();
    lab.simulate(2, 1000);
    lab.succeed("simulate other --people 2 --keys 1000 --seed 1");
    lab.succeed("features study --out earlier.csv");
    lab.succeed("compare load study --detectors pauses");
    let before = lab.files();
    for line in [
        "simulate study --people 3 --seed 2",
        "import study other",
        "compare load study --detectors pauses",
        "check study --shuffles 19",
        "features study --out earlier.csv",
        "features study --out new.parquet",
        "export study --format csv --out earlier.csv",
        "export study --format tidy --out new",
        "export study --format parquet --out new",
        "export study --format bids --out new",
    ] {
        // A limit on file size fails writes as a full disk does, once its signal is ignored.
        let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {line}");
        let mut shell = Command::new("sh");
        let output = shell.args(["-c", &script, KEYLAB]).current_dir(lab.path("")).env("HOME", lab.path("")).output();
        let output = output.unwrap();
        assert_says(String::from_utf8(output.stderr).unwrap(), &["Free some disk space"]);
        assert!(output.status.code() == Some(1) && lab.files() == before, "{line}");
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_project_is_listed_compared_reported_and_exported_but_not_recorded_in() {
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65_534;
    let lab = Lab::new();
    lab.simulate(3, 1000);
    fs::rename(lab.path("study"), lab.path("fresh")).unwrap();
    lab.simulate(3, 1000);
    lab.succeed("compare load study --detectors pauses");
    fs::create_dir(lab.path("out")).unwrap();
    // Permissions do not bind root, and another user may not reach the binary where it was built.
    let is_root = rustix::process::geteuid().is_root();
    let program = if is_root { lab.path("keylab") } else { KEYLAB.into() };
    if is_root && fs::hard_link(KEYLAB, &program).is_err() {
        assert!(Command::new("cp").arg(KEYLAB).arg(&program).status().unwrap().success());
    }
    let chmod = |words: &str| {
        assert!(Command::new("chmod").args(words.split(' ')).current_dir(lab.path("")).status().unwrap().success());
    };
    ["a+rx .", "a+rwx out", "-R a+rX,a-w study fresh"].into_iter().for_each(chmod);
    let cases = [
        ("sessions study", 0, "sim42-03"),
        ("compare load study --detectors pauses", 0, "the analysis was not saved"),
        ("check study --shuffles 19", 0, "the checks were not saved"),
        ("report study --out out/a", 0, "the checks were not saved"),
        ("report fresh --out out/b", 0, "the analysis was not saved"),
        ("export study --format tidy --out out/c", 0, "Wrote 3,000 presses"),
        ("features study --out out/d.csv", 0, "Wrote"),
        ("record study --participant A --protocol pilot", 1, "read-only, so nothing can be recorded"),
        ("simulate study --seed 1", 1, "Check the permissions"),
        ("erase study --participant sim42-01 --yes", 1, "Check the permissions"),
    ];
    let outputs = cases.map(|(line, ..)| {
        let mut command = Command::new(&program);
        command.args(line.split(' ')).current_dir(lab.path("")).env_clear().env("HOME", lab.path("out"));
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.output().unwrap()
    });
    chmod("-R u+w study fresh");
    for ((line, code, said), output) in cases.into_iter().zip(outputs) {
        assert_says(String::from_utf8([output.stdout, output.stderr].concat()).unwrap(), &[said]);
        assert_eq!(output.status.code(), Some(code), "{line}");
    }
    assert_says(fs::read_to_string(lab.path("out/b/report.md")).unwrap(), &["Null check of"]);
    assert_eq!((lab.sessions().len(), lab.project().analysis_names().unwrap().len()), (3, 1));
}

#[test]
fn damaged_scores_are_never_misread_and_do_not_stop_an_export() {
    let lab = Lab::new();
    let project = lab.simulate(2, 1000);
    let analysis = analyse(&project);
    let path = project.analysis_folder(&analysis.name).join("scores.parquet");
    let whole = fs::read(&path).unwrap();
    let flipped = |place: usize| whole.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at == place)).collect();
    let other_columns = fs::read(lab.path("study/participants/sim42-01/1/keys.parquet")).unwrap();
    for bytes in (0..40).map(|it| flipped(it * whole.len() / 40)).chain([whole[..500].to_vec(), other_columns]) {
        fs::write(&path, bytes).unwrap();
        assert_says(project.load_scores(&analysis, "mean-iki", None).unwrap_err(), &["scores.parquet is damaged"]);
    }
    let notes = lab.succeed("export study --format tidy --out out").stderr;
    assert_says(String::from_utf8(notes).unwrap(), &["There are no scores", "damaged", "Wrote 2,000 presses"]);
}

#[test]
fn a_stored_window_of_no_length_is_refused() {
    let lab = Lab::new();
    let project = lab.simulate(3, 1000);
    let settings = format!("analyses/{}/settings.ron", analyse(&project).name);
    lab.succeed("train study --name first");
    for (file, line) in [
        ("detectors/first.ron", "gauge study --participant sim42-01"),
        (&settings, "report study --out out"),
        ("project.ron", "export study --format tidy --out out"),
    ] {
        let path = project.root().join(file);
        let text = fs::read_to_string(&path).unwrap();
        fs::write(&path, text.replace("size: 50", "size: 0").replace("size:50", "size:0")).unwrap();
        assert_says(lab.fail(line), &["4 to 5000"]);
    }
}
