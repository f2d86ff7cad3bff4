use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::sleep;
use std::time::{Duration, Instant};

use eframe::egui::Event;
use egui_kittest::Harness;
use keylab::capture::{Down, WindowKeys};
use keylab::platform::now_us;
use keylab::protocol::Protocol;
use keylab::stats::quantile;
use keylab::store::Project;
use keylab::timing::{Keystroke, Privacy};
use keylab::ui::{App, Environment, Launch};
use keylab::workflow::Devices;
use rand::prelude::*;
use tempfile::TempDir;
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::display::{Display, Running};

const LETTERS: &str = "the quick brown fox jumps over a lazy dog ";

pub fn run() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let measures: [(&str, fn()); 9] = [
        ("first-frame", first_frame),
        ("error-under-load", error_under_load),
        ("error-terminal", || error(&Rig::new(), Way::Terminal)),
        ("error-window", || error(&Rig::new(), Way::Window)),
        ("error-without-hook", || error(&Rig::new(), Way::WindowWithoutHook)),
        ("presses", presses),
        ("kills", kills),
        ("idle", idle),
        ("frames", frames),
    ];
    measures
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
        .for_each(|(_, measure)| measure());
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    /// `keylab record`.
    Terminal,
    /// Free typing in the Record pane, with the live plots drawing.
    Window,
    /// The same, where the hook is not to be had.
    WindowWithoutHook,
}

struct Rig {
    display: Display,
    folder: TempDir,
}

impl Rig {
    fn new() -> Self {
        let rig = Self { display: Display::start().expect("Xvfb is installed"), folder: TempDir::new().unwrap() };
        Project::create(rig.folder.path(), Privacy::default()).unwrap();
        rig
    }

    fn keylab(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_keylab"));
        command
            .env("DISPLAY", &self.display.name)
            .env("HOME", self.folder.path())
            .env_remove("XDG_DATA_HOME")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    fn record(&self, way: Way) -> Running {
        let mut command = self.keylab();
        command.env("XDG_SESSION_TYPE", if way == Way::WindowWithoutHook { "wayland" } else { "x11" });
        if way == Way::Terminal {
            let mut process = Running(
                command
                    .arg("record")
                    .arg(self.folder.path())
                    .args(["--participant", "p1"])
                    .stderr(Stdio::piped())
                    .spawn()
                    .unwrap(),
            );
            BufReader::new(process.0.stderr.as_mut().unwrap())
                .lines()
                .find(|line| line.as_ref().unwrap().contains("Ctrl-C"))
                .unwrap()
                .unwrap();
            return process;
        }
        let process = Running(command.arg(self.folder.path()).spawn().unwrap());
        sleep(Duration::from_secs(3));
        assert!(self.display.focus_window());
        sleep(Duration::from_millis(500));
        self.display.type_text("p1\n", Duration::from_millis(300));
        sleep(Duration::from_secs(1));
        process
    }

    /// Gives the sender's time of each press.
    fn send(&self, count: usize, mut interval: impl FnMut() -> Duration) -> Vec<i64> {
        let press = |key: u8| {
            let sent_us = now_us();
            self.display.send(key, true);
            let interval = interval();
            sleep(interval / 2);
            self.display.send(key, false);
            sleep(interval / 2);
            sent_us
        };
        LETTERS.chars().map(Display::key_for).cycle().take(count).map(press).collect()
    }

    fn newest_keys(&self) -> Vec<Keystroke> {
        let catalogue = Project::open(self.folder.path()).unwrap().catalogue().unwrap();
        assert_eq!(catalogue.problems, [""; 0]);
        catalogue.sessions.last().unwrap().load().unwrap().recording.keys
    }
}

fn error(rig: &Rig, way: Way) {
    let mut rng = StdRng::seed_from_u64(1);
    let process = rig.record(way);
    let sent_us = rig.send(600, || Duration::from_micros(rng.random_range(40_000..200_000)));
    sleep(Duration::from_millis(500));
    drop(process);
    let keys = rig.newest_keys();
    assert_eq!(keys.len(), sent_us.len());
    let errors = sent_us
        .array_windows()
        .zip(keys.array_windows())
        .map(|([from, to], [a, b])| ((b.press_us - a.press_us) - (to - from)).abs() as f64 / 1e3);
    let mut errors: Vec<f64> = errors.collect();
    let [median, p99, most] = [0.5, 0.99, 1.0].map(|q| quantile(&mut errors, q).unwrap());
    println!("Interval error, {way:?}: median {median:.2} ms, p99 {p99:.2} ms, greatest {most:.2} ms");
}

/// While another keylab keeps every core busy with a comparison.
fn error_under_load() {
    let (rig, folder, is_done) = (Rig::new(), TempDir::new().unwrap(), AtomicBool::new(false));
    let keylab = |words: &[&str]| rig.keylab().args(words).arg(folder.path()).output().unwrap();
    keylab(&["simulate", "--people=100"]);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                assert!(keylab(&["compare", "load"]).status.success());
            }
        });
        print!("Beside a comparison. ");
        error(&rig, Way::Window);
        is_done.store(true, Relaxed);
    });
}

/// The window is shown once its first frame has been painted.
fn first_frame() {
    let rig = Rig::new();
    let open = |_| {
        let (started, _process) = (Instant::now(), Running(rig.keylab().arg(rig.folder.path()).spawn().unwrap()));
        while !rig.display.focus_window() {
            sleep(Duration::from_millis(2));
        }
        1e3 * started.elapsed().as_secs_f64()
    };
    let mut times_ms: Vec<f64> = (0..10).map(open).inspect(|_| sleep(Duration::from_millis(300))).collect();
    let [median, most] = [0.5, 1.0].map(|q| quantile(&mut times_ms, q).unwrap());
    println!("From the start of the process to its window: median {median:.0} ms, greatest {most:.0} ms");
}

fn presses() {
    for (way, interval_us) in [(Way::Terminal, 0), (Way::Window, 300)] {
        let rig = Rig::new();
        let process = rig.record(way);
        let sent = rig.send(100_000, || Duration::from_micros(interval_us)).len();
        sleep(Duration::from_secs(3));
        drop(process);
        println!("Presses, {way:?}: {sent} sent, {} recorded", rig.newest_keys().len());
    }
}

fn kills() {
    let (rig, mut rng) = (Rig::new(), StdRng::seed_from_u64(2));
    let (mut most_keys, mut longest_us) = (0, 0);
    for _ in 0..100 {
        let process = rig.record(Way::Terminal);
        let (count, interval) = (rng.random_range(1..200), Duration::from_micros(rng.random_range(0..5000)));
        let sent_us = rig.send(count, || interval);
        let killed_us = now_us();
        drop(process);
        let kept = rig.newest_keys().len();
        most_keys = most_keys.max(count - kept);
        longest_us = longest_us.max(sent_us.get(kept).map_or(0, |first_lost_us| killed_us - first_lost_us));
    }
    println!(
        "100 kills in mid-typing: the project opened every time. The worst lost {most_keys} keys, and at most the last {:.1} ms",
        longest_us as f64 / 1e3
    );
}

/// The time that all threads of a process and of its children have run.
fn processor_seconds(process: &str) -> f64 {
    let of_thread = |task: &Path| {
        let read = |name: &str| std::fs::read_to_string(task.join(name)).unwrap_or_default();
        let own_ns: f64 =
            read("schedstat").split(' ').next().and_then(|time| time.parse().ok()).expect("the kernel keeps schedstat");
        own_ns / 1e9 + read("children").split_whitespace().map(processor_seconds).sum::<f64>()
    };
    std::fs::read_dir(format!("/proc/{process}/task")).unwrap().map(|task| of_thread(&task.unwrap().path())).sum()
}

fn idle() {
    const SECONDS: u64 = 30;
    for way in [Way::Terminal, Way::Window] {
        let rig = Rig::new();
        let process = rig.record(way);
        rig.send(100, || Duration::from_millis(20));
        sleep(Duration::from_secs(8));
        let before = processor_seconds(&process.0.id().to_string());
        sleep(Duration::from_secs(SECONDS));
        println!(
            "Idle recording, {way:?}: {:.2}% of a core",
            100.0 * (processor_seconds(&process.0.id().to_string()) - before) / SECONDS as f64
        );
    }
}

/// Four hours at five keys a second, stamped ahead of the clock. A frame is the whole pass, less painting.
fn frames() {
    use egui_kittest::kittest::Queryable;
    const KEYS: i64 = 4 * 3600 * 5;
    const MEASURED: i64 = 1000;
    let (folder, keys) = (TempDir::new().unwrap(), WindowKeys::default());
    keys.focus(1, true);
    let launch = Launch::Project(Project::create(folder.path(), Privacy::default()).unwrap());
    let environment = Environment {
        devices: Devices { window: keys.clone(), ..Devices::default() },
        home: folder.path().into(),
        projects: folder.path().into(),
    };
    let mut harness = Harness::builder()
        .with_size([1280.0, 720.0])
        .build_eframe(|creation| App::new(&creation.egui_ctx, environment, launch));
    sleep(Duration::from_millis(300));
    harness.run_steps(3);
    harness.event(Event::Text("p1".into()));
    harness.run_steps(2);
    harness.get_by_label("Start recording").click();
    harness.run_steps(3);

    let (start_us, mut times_ms, mut text) = (now_us(), Vec::new(), String::new());
    for (key, letter) in (0..KEYS).zip(Protocol::default().passages().concat().chars().cycle()) {
        let down = Down { key: PhysicalKey::Code(KeyCode::KeyA), class: None, text: None, repeat: Some(false) };
        keys.down(start_us + 200_000 * key + key * key % 89 * 1000, down);
        text.push(letter);
        let is_measured = (MEASURED..2 * MEASURED).contains(&key) || key >= KEYS - MEASURED;
        if is_measured || key % 200 == 0 {
            sleep(Duration::from_millis(1));
            harness.event(Event::Text(std::mem::take(&mut text)));
            let started = Instant::now();
            harness.step();
            times_ms.extend(is_measured.then(|| 1e3 * started.elapsed().as_secs_f64()));
        }
    }
    for (when, times_ms) in
        ["in the first minutes", "after four hours"].into_iter().zip(times_ms.chunks_mut(MEASURED as usize))
    {
        let [median, p99] = [0.5, 0.99].map(|q| quantile(times_ms, q).unwrap());
        println!("Frame time {when}: median {median:.2} ms, p99 {p99:.2} ms");
    }
}
