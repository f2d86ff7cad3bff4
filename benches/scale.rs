//! Measures keylab on the largest studies: how each command grows, and the window's frames. All data is simulated.
//!
//!     make bench-scale [ARGS="commands others frames"]

#[path = "../tests/all/support/hands.rs"]
mod hands;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use keylab::stats::quantile;
use keylab::store::Project;
use keylab::timing::ParticipantId;
use keylab::ui::{App, Environment, Launch};
use keylab::words::figure;

const FRAMES: usize = 300;

/// A command's seconds, and on Linux its peak memory in MB.
fn cost(folder: &Path, line: &str) -> (f64, Option<f64>) {
    let (started, mut command) = (Instant::now(), Command::new(env!("CARGO_BIN_EXE_keylab")));
    command.args(line.split(' ')).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, mut peak_mb) = (command.spawn().expect("keylab starts"), None);
    while child.try_wait().expect("it was started here").is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        peak_mb = kilobytes.and_then(|it| it.parse::<f64>().ok()).map(|it| it * 1024.0 / 1e6).or(peak_mb);
        std::thread::sleep(std::time::Duration::from_millis(3));
    }
    assert!(child.wait().is_ok_and(|status| status.success()), "`keylab {line}` failed");
    (started.elapsed().as_secs_f64(), peak_mb)
}

/// Runs a command with each of two projects in place of its `@`.
fn growth(folder: &Path, projects: [&str; 2], line: &str) {
    let [(small, _), (large, peak_mb)] = projects.map(|project| cost(folder, &line.replace('@', project)));
    let name = line.split(" --out").next().unwrap_or_default().split(' ').filter(|it| !it.contains('@'));
    let name = name.collect::<Vec<_>>().join(" ");
    println!("| `{name}` | {small:.2} | {large:.1} | {:.1} | {} |", large / small, figure(peak_mb, 0));
}

/// Each runs on 500 people and on 5,000, with 4,000 keys each.
fn commands(folder: &Path) {
    println!("| Command | 2 million keys, s | 20 million keys, s | Ratio | Peak, MB |\n|---|--:|--:|--:|--:|");
    cost(folder, "simulate 500 --people 500 --keys 4000");
    for line in [
        "sessions @",
        "export @ --format csv --out @.csv",
        "import @-copy @.csv",
        "features @ --out @.parquet",
        "export @ --format parquet --out @-parquet",
        "compare load @",
        "report @ --out @-report",
        "compare identity @",
        "compare injection @",
    ] {
        growth(folder, ["500", "5000"], line);
    }
}

/// On 5,000 rows and 50,000, and on people with twenty minutes of pointing each.
fn others(folder: &Path) {
    println!("| Command | Small, s | Ten times that, s | Ratio | Peak, MB |\n|---|--:|--:|--:|--:|");
    for keys in ["5200", "50200"] {
        cost(folder, &format!("simulate {keys} --people 1 --keys {keys}"));
        cost(folder, &format!("features {keys} --out {keys}.csv"));
    }
    growth(folder, ["5200", "50200"], "detect --detector svm --train=@.csv --score=@.csv");
    for people in [10, 100, 31, 310] {
        let own =
            |person: u64| hands::named(&format!("P{person}"), "1", hands::pointing(person % 5, 1200, person, "work"));
        let table = hands::pointer_table(&(0..people).map(own).collect::<Vec<_>>());
        std::fs::write(folder.join(format!("{people}.csv")), table).expect("the scratch folder takes a file");
        cost(folder, &format!("import {people} {people}.csv"));
    }
    // Up to 31 people, each is also set against more others as the study grows.
    for projects in [["10", "100"], ["31", "310"]] {
        growth(folder, projects, "compare identity @ --signal pointer");
    }
}

fn id(name: &str) -> ParticipantId {
    name.parse().expect("it is a plain id")
}

struct Window(Harness<'static, App>);

impl Window {
    fn open(root: &Path) -> Self {
        let environment =
            Environment { devices: Default::default(), home: root.with_extension("home"), projects: root.into() };
        let (started, launch) = (Instant::now(), Launch::Project(Project::open(root).expect("it was simulated")));
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_max_steps(1);
        let mut window = Self(builder.build_eframe(|creation| App::new(&creation.egui_ctx, environment, launch)));
        println!("| The first frame, without a display | {:.0} | |", 1e3 * started.elapsed().as_secs_f64());
        window.settle();
        window
    }

    fn settle(&mut self) {
        for _ in 0..3 {
            self.0.step();
            while self.0.state().is_busy() {
                std::thread::sleep(std::time::Duration::from_millis(10));
                self.0.step();
            }
        }
    }

    fn click(&mut self, label: &str) {
        self.0.get_all_by_role_and_label(Role::Button, label).last().expect("it shows").click_accesskit();
        self.0.run_steps(2);
    }

    /// A frame is the whole pass, less painting. The pointer wanders over the pane, and may turn the wheel.
    fn measure(&mut self, name: &str, turns_wheel: bool) {
        let mut frame = |frame: usize| {
            let place = pos2(820.0 + 150.0 * (frame as f32 / 20.0).sin(), 600.0);
            let delta = vec2(0.0, if frame % 100 < 50 { 40.0 } else { -40.0 });
            let wheel = Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta,
                modifiers: Modifiers::NONE,
                phase: TouchPhase::Move,
                source: MouseWheelSource::Wheel,
            };
            self.0
                .input_mut()
                .events
                .extend([Event::PointerMoved(place)].into_iter().chain(turns_wheel.then_some(wheel)));
            std::thread::sleep(std::time::Duration::from_millis(4));
            let started = Instant::now();
            self.0.step();
            1e3 * started.elapsed().as_secs_f64()
        };
        let mut times_ms: Vec<f64> = (0..FRAMES).map(&mut frame).collect();
        let [median, p99] = [0.5, 0.99].map(|share| quantile(&mut times_ms, share).unwrap_or_default());
        println!("| {name} | {median:.1} | {p99:.1} |");
    }
}

fn frames(folder: &Path) {
    println!("| Frames | Median, ms | 99th percentile, ms |\n|---|--:|--:|");
    cost(folder, "simulate long --people 1 --keys 1000000");
    for (project, title) in [("5000", "5,000 people"), ("long", "A million keys")] {
        cost(folder, &format!("compare load {project}"));
        let mut window = Window::open(&folder.join(project));
        for way in [
            "Welcome",
            "Protocols",
            "Record",
            "Sessions",
            "Labels",
            "Explore",
            "Projection",
            "Guard",
            "Compare",
            "People",
            "Threshold",
            "Result",
        ] {
            window.click(way);
            window.settle();
            window.measure(&format!("{title}: {way}"), ["Sessions", "Labels"].contains(&way));
        }
        window.click("Run comparison");
        window.measure(&format!("{title}: Compare, while training"), false);
        let mut waits_ms = Vec::new();
        for after_ms in [0, 200, 1000, 2000, 3000] {
            if after_ms > 0 {
                window.click("Run comparison");
            }
            std::thread::sleep(std::time::Duration::from_millis(after_ms));
            let started = Instant::now();
            window.click("Cancel the comparison");
            while window.0.query_by_label("Run comparison").is_none() {
                window.0.step();
            }
            waits_ms.push(1e3 * started.elapsed().as_secs_f64());
        }
        let [median, most] = [0.5, 1.0].map(|share| quantile(&mut waits_ms, share).unwrap_or_default());
        println!("| {title}: until Cancel has answered, of five | {median:.0} | {most:.0} |");
    }
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let folder = tempfile::tempdir().expect("there is a scratch folder");
    cost(folder.path(), "simulate 5000 --people 5000 --keys 4000");
    for (name, measure) in [("commands", commands as fn(&Path)), ("others", others), ("frames", frames)] {
        (wanted.is_empty() || wanted.iter().any(|it| it == name)).then(|| measure(folder.path()));
    }
}
