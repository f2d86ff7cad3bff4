//! Times each step of an analysis beside the fastest known peer, on the same data in one run.
//!
//!     make bench [ARGS="EVENTS.csv REST LOAD"]
//!
//! Without a table it uses simulated people. Each figure is the best of several runs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use keylab::detect::Detector;
use keylab::evaluate::{CompareSettings, ScoreMemo};
use keylab::features::{FeatureSet, Track, Windowing};
use keylab::guard::{Enrolment, Profile, Verification};
use keylab::identity::{Kind, Lesson, Reader, Typing, Verifier};
use keylab::learn::{Training, Tuning};
use keylab::simulate::Simulation;
use keylab::store::Project;
use keylab::timing::{Entry, Recording, Session};
use keylab::{Progress, workflow};
use ndarray::{Array2, Axis};
use rand::prelude::*;
use rayon::prelude::*;

const RUNS: usize = 5;

/// Quick work is repeated for two seconds, as the peers' is, since a few short runs can all fall in a slow moment.
fn best_seconds(runs: usize, mut work: impl FnMut()) -> f64 {
    let begun = Instant::now();
    let time = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    };
    (0..).take_while(|&run| run < runs || begun.elapsed().as_secs() < 2).map(time).fold(f64::MAX, f64::min)
}

fn output_of(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn script(name: &str) -> Command {
    let mut command = Command::new(std::env::var_os("KEYLAB_PYTHON").expect("`make bench` sets up the peers"));
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(name));
    command
}

fn peer(task: &str) -> Command {
    let mut command = script("peers.py");
    command.arg(task);
    command
}

fn peer_seconds(command: &mut Command) -> f64 {
    output_of(command).parse().expect("a peer prints its time")
}

fn report(work: &str, ours: f64, peer: &str, theirs: f64) {
    println!("| {work} | {:.1} | {peer} | {:.1} | {:.1}× |", 1e3 * ours, 1e3 * theirs, theirs / ours);
}

fn rhythm_rows(sessions: &[Session]) -> Vec<Array2<f64>> {
    sessions
        .par_iter()
        .map(|session| Track::of(&session.recording, FeatureSet::Rhythm, Windowing::default()).values)
        .collect()
}

/// Random windows. Columns past the seventh come from the windows that follow, 50 keys apart.
fn sample(rows: &Array2<f64>, count: usize, columns: usize, seed: u64, path: &Path) -> Array2<f64> {
    let chosen = rand::seq::index::sample(&mut StdRng::seed_from_u64(seed), rows.nrows(), count);
    let table = Array2::from_shape_fn((count, columns), |(row, column)| {
        rows[[(chosen.index(row) + column / 7 * 50) % rows.nrows(), column % 7]]
    });
    std::fs::write(path, table.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())
        .expect("the scratch folder takes a file");
    table
}

fn detectors(rows: &Array2<f64>, scratch: &Path) -> keylab::Result<()> {
    let (progress, paths) = (&Progress::default(), ["train", "test"].map(|name| scratch.join(name)));
    for (count, columns) in [(2000, 7), (50_000, 7), (2000, 43), (50_000, 43)] {
        let count = rows.nrows().min(count);
        let (train, test) = (sample(rows, count, columns, 1, &paths[0]), sample(rows, count, columns, 2, &paths[1]));
        for (name, rival) in
            [("forest", "coniferest"), ("svm", "scikit-learn (libsvm)"), ("lof", "scikit-learn-intelex")]
        {
            let (detector, positive, tuning) = (Detector::named(name)?, vec![false; count], Tuning::new());
            let training = Training { rows: train.view(), positive: &positive, tuning: &tuning, seed: 42, progress };
            let ours = best_seconds(RUNS, || {
                drop(detector.fit(training).and_then(|model| model.score(test.view(), progress)).expect("it fits"))
            });
            let theirs = peer_seconds(peer("detect").arg(name).arg(columns.to_string()).args(&paths));
            report(
                &format!("`{name}`, fit and score, {} × {columns}", keylab::words::grouped(count)),
                ours,
                rival,
                theirs,
            );
        }
    }
    Ok(())
}

/// One enrolment of a simulated person, with the seven channels that the identity model gives the network.
fn lstm(scratch: &Path) -> keylab::Result<()> {
    let typing = Typing::of(Simulation { keys: 1500, ..Simulation::default() }.person(0)?);
    let (windows, progress) = (typing.windows(0..1500, Profile::WINDOW, Profile::STRIDE), &Progress::default());
    let (rows, tuning, epochs) =
        (Reader::Sequence.read(&windows), Tuning::from([("epochs".into(), 25.0)]), AtomicUsize::new(0));
    let lesson = Lesson {
        rows: rows.view(),
        tuning: &tuning,
        seed: 42,
        progress,
        on_epoch: &|_| _ = epochs.fetch_add(1, Relaxed),
    };
    let ours = best_seconds(RUNS, || {
        epochs.store(0, Relaxed);
        drop(Verifier::fit(Kind::Lstm, &lesson).expect("it fits"));
    });
    let (path, epochs) = (scratch.join("sequences"), epochs.load(Relaxed));
    let in_tenths_of_seconds = rows.iter().map(|&value| {
        if value.is_nan() {
            1.0
        } else if value.abs() > 1.0 {
            value / 100.0
        } else {
            value
        }
    });
    std::fs::write(&path, in_tenths_of_seconds.flat_map(f32::to_le_bytes).collect::<Vec<u8>>())
        .expect("the scratch folder takes a file");
    let theirs = peer_seconds(script("lstm_peer.py").arg(&path).args([windows.len(), epochs].map(|it| it.to_string())));
    report(&format!("`lstm`, {epochs} epochs on {} windows", windows.len()), ours, "PyTorch", theirs);

    let others: Vec<Typing> =
        (1..=100).map(|person| Simulation::default().person(person).map(Typing::of)).collect::<keylab::Result<_>>()?;
    let mut one_window = Recording::default();
    typing.sessions[0].recording.keys[..Profile::WINDOW].iter().for_each(|&key| one_window.apply(Entry::Press(key)));
    for kind in [Kind::Lstm, Kind::Cohort] {
        let enrolment = Enrolment {
            typing: &typing,
            kind: Some(kind),
            others: &others,
            simulated: true,
            station: None,
            now: jiff::Timestamp::now(),
        };
        let profile = Arc::new(Profile::train(enrolment, progress, &|_| {})?);
        let seconds = best_seconds(20, || {
            Verification::new(Arc::clone(&profile)).catch_up(&one_window, i64::MAX).expect("it scores")
        });
        println!("| `{}`, one live window | {:.2} | | | |", kind.name(), 1e3 * seconds);
    }
    Ok(())
}

/// How long the curves take to follow one changed setting, with the default detectors.
fn following(project: &Project, rest: &str, load: &str) -> keylab::Result<()> {
    let (catalogue, memo, mut settings) = (project.catalogue()?, ScoreMemo::default(), CompareSettings::default());
    (settings.labelling.rest, settings.labelling.load) = (vec![rest.to_owned()], vec![load.to_owned()]);
    let mut follow = |name: &str, change: fn(&mut CompareSettings)| {
        change(&mut settings);
        let started = Instant::now();
        workflow::preview_comparison(project, &catalogue, &settings, &memo, &Progress::default())
            .map(|_| println!("| Following {name} | {:.0} | | | |", 1e3 * started.elapsed().as_secs_f64()))
    };
    follow("a window or label rule", |_| {})?;
    follow("the false-alarm rate", |it| it.false_alarm_rate = 0.07)?;
    follow("the forest's trees", |it| _ = it.tuning.insert("forest".into(), [("trees".into(), 210.0)].into()))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (scratch, progress) = (tempfile::tempdir()?, &Progress::default());
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let (events, rest, load) = if let [events, rest, load] = &arguments[..] {
        (PathBuf::from(events), rest.as_str(), load.as_str())
    } else {
        println!("Simulated data.\n");
        let (root, events) = (scratch.path().join("simulated"), scratch.path().join("events.csv"));
        workflow::simulate(&root, &Simulation { people: 15, ..Simulation::default() }, progress)?;
        let project = Project::open(&root)?;
        workflow::export(&project, &project.catalogue()?, Default::default(), &events, progress)?;
        (events, "rest", "load")
    };
    println!("| Work | keylab, ms | Peer | Peer, ms | Ratio |\n|---|--:|---|--:|--:|");

    let mut projects = (0..).map(|number| scratch.path().join(format!("study-{number}")));
    let mut import = || workflow::import(&projects.next().unwrap_or_default(), std::slice::from_ref(&events), progress);
    let ours = best_seconds(RUNS, || drop(import().expect("the table imports")));
    report(
        "Import, to one Parquet file a session",
        ours,
        "pandas and pyarrow",
        peer_seconds(peer("import").arg(&events).arg(scratch.path())),
    );

    let project = Project::open(&scratch.path().join("study-0"))?;
    let sessions =
        project.catalogue()?.sessions.iter().map(|entry| entry.load()).collect::<keylab::Result<Vec<_>>>()?;
    let ours = best_seconds(4 * RUNS, || drop(std::hint::black_box(rhythm_rows(&sessions))));
    report("Rhythm features", ours, "polars (six of the seven)", peer_seconds(peer("features").arg(&events)));

    let rows = rhythm_rows(&sessions);
    let rows = ndarray::concatenate(Axis(0), &rows.iter().map(Array2::view).collect::<Vec<_>>())?;
    let complete: Vec<usize> =
        (0..rows.nrows()).filter(|&row| rows.row(row).iter().all(|value| value.is_finite())).collect();
    detectors(&rows.select(Axis(0), &complete), scratch.path())?;

    let mut compare = Command::new(env!("CARGO_BIN_EXE_keylab"));
    compare.args(["compare", "load"]).arg(project.root()).args([
        "--rest",
        rest,
        "--load",
        load,
        "--detectors",
        "mean-iki,forest,svm,lof",
        "--json",
    ]);
    let ours = best_seconds(RUNS, || drop(output_of(&mut compare)));
    let theirs = best_seconds(2, || drop(output_of(peer("study").arg(&events).args([rest, load]))));
    report("`compare load`, whole process, with thresholds", ours, "scikit-learn, without thresholds", theirs);
    following(&project, rest, load)?;
    Ok(lstm(scratch.path())?)
}
