//! Seeded random use of the window, with the project disturbed under it.

use eframe::egui::accesskit::Role;
use eframe::egui::{Event, Key};
use egui_kittest::kittest::{NodeT, Queryable};
use rand::prelude::*;

use crate::support::Lab;
use crate::support::window::Window;

/// These reach outside the test, leave its project, or rightly take data away.
const SPARED: [&str; 12] = [
    "Browse",
    "Open",
    "Erase",
    "New project",
    "Import",
    "Export",
    "report",
    "as a figure",
    "field",
    "Lock",
    "Arm",
    "second",
];
const ROLES: [Role; 7] = [
    Role::Button,
    Role::CheckBox,
    Role::RadioButton,
    Role::ComboBox,
    Role::DisclosureTriangle,
    Role::TextInput,
    Role::Slider,
];

/// Gives the roles of any controls that had no name.
fn act(window: &mut Window, rng: &mut StdRng) -> Vec<String> {
    let controls: Vec<_> =
        window.harness.query_all_by(|node| ROLES.contains(&node.role()) && !node.is_disabled()).collect();
    let name = |node: &egui_kittest::Node<'_>| node.accesskit_node().label().unwrap_or_default();
    let nameless = controls
        .iter()
        .filter(|it| name(it).trim().is_empty())
        .map(|it| format!("{:?} at {:?}", it.accesskit_node().role(), it.rect()))
        .collect();
    let allowed: Vec<_> = controls.iter().filter(|it| !SPARED.iter().any(|word| name(it).contains(word))).collect();
    match (rng.random_range(0..10), allowed.choose(rng)) {
        (0, _) | (_, None) => window
            .harness
            .key_press(*[Key::Escape, Key::ArrowRight, Key::ArrowLeft, Key::Backspace].choose(rng).unwrap()),
        (_, Some(node)) if [Role::TextInput, Role::Slider].contains(&node.accesskit_node().role()) => {
            node.focus();
            window.harness.step();
            window
                .harness
                .event(Event::Text((*["P1", "sim42-01", "0:05", "Zoë=1", "-7", " "].choose(rng).unwrap()).to_owned()));
        }
        (_, Some(node)) => node.click_accesskit(),
    }
    window.harness.run_steps(2);
    nameless
}

#[test]
fn random_use_never_panics_loses_no_session_and_meets_no_nameless_control() {
    let seeds = std::env::var("KEYLAB_FUZZ_CASES").map_or(3, |cases| cases.parse::<u64>().unwrap() / 1000);
    for seed in 0..seeds {
        let (lab, mut rng) = (Lab::new(), StdRng::seed_from_u64(seed));
        lab.simulate(3, 900);
        lab.succeed("compare load study --detectors pauses");
        let size = if seed % 2 == 0 { [1280.0, 720.0] } else { [640.0, 360.0] };
        let (before, mut window) =
            (lab.sessions(), Window::sized(&lab, keylab::ui::Launch::Project(lab.project()), size));
        for step in 0..350 {
            assert_eq!(act(&mut window, &mut rng), [""; 0], "seed {seed}, step {step}");
        }
        // It goes on with its folder gone.
        window.harness.key_press(Key::Escape);
        window.settle();
        std::fs::rename(lab.path("study"), lab.path("moved")).unwrap();
        (0..80).for_each(|_| _ = act(&mut window, &mut rng));
        window.settle();
        drop(window);
        let catalogue = keylab::store::Project::open(&lab.path("moved")).unwrap().catalogue().unwrap();
        let after: Vec<_> = catalogue.sessions.iter().map(|entry| entry.load().unwrap().recording).collect();
        assert!(catalogue.problems.is_empty() && before.iter().all(|it| after.contains(&it.recording)), "seed {seed}");
    }
}

#[test]
fn the_theme_and_the_zoom_are_remembered() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    window.click("Light theme");
    window.harness.ctx.set_zoom_factor(1.1);
    window.pause();
    eframe::App::on_exit(window.harness.state_mut(), None);
    let kept = keylab::store::WindowState::read(&lab.path("home"));
    assert_eq!((kept.is_dark, kept.zoom), (Some(false), 1.1));
}
