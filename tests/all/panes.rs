use eframe::egui::{Key, Role};
use egui_kittest::kittest::Queryable;
use keylab::protocol::Step;
use keylab::timing::Privacy;
use keylab::ui::Launch;

use crate::support::window::Window;
use crate::support::{Lab, assert_says, eventually};

#[test]
fn one_click_leads_from_the_welcome_to_roc_curves_marked_as_simulated() {
    let lab = Lab::new();
    let mut window = Window::open(&lab, Launch::Welcome);
    window.click("Open the demo");
    for text in ["ROC curves: word-pauses", "Precision-recall curves", "Simulated data", "Differences in AUC"] {
        assert!(window.shows(text), "{text}");
    }
    assert!(Window::open(&lab, Launch::Welcome).harness.query_by_role_and_label(Role::Button, "demo").is_some());
}

#[test]
fn a_new_project_records_typing_and_shows_its_rhythm_live() {
    let lab = Lab::new();
    let mut window = Window::open(&lab, Launch::Welcome);
    window.click("New project…");
    window.fill("Folder", lab.path("study").to_str().unwrap());
    window.press(Role::RadioButton, "Also holds and key classes");
    window.click("Create");
    assert!(!window.can_click("Start recording"));
    window.fill("Participant", "P01");
    window.click("Start recording");
    window.type_keys(&"my secret word ".repeat(4));
    window.wait_for("60 keys");
    assert!(
        window.shows("● Recording") && window.shows("Mean interval plot, ") && window.shows("Excess kurtosis plot, ")
    );
    window.click("Protocols");
    window.type_keys("the experimenter");
    window.click("Record");
    window.wait_for("Paused");
    window.click("Stop and save");
    window.wait_for("with 60 keys");
    window.click("See the session");
    assert!(window.shows("Timeline from 0:00"));
    assert_eq!(lab.project().settings.privacy, Privacy::HoldsAndClasses);
    assert!(lab.sessions()[0].recording.keys.iter().all(|key| key.class.is_some() && key.release_us.is_some()));
    assert!(lab.files().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("secret")));
}

#[test]
fn empty_panes_say_what_to_do_and_a_bad_import_says_why() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    for pane in ["Sessions", "Labels", "Explore", "Compare"] {
        window.click(pane);
        assert!(window.shows("No sessions yet"));
    }
    for (content, outcome) in
        [("participant,press_ms\nA,1\nA,x\n", "Line 3"), ("participant,press_ms\nA,1\nA,200\n", "Imported 2 presses")]
    {
        window.click("Import…");
        window.fill("File or folder", &format!("\"{}\"", lab.write("events.csv", content).display()));
        window.click("Import");
        assert!(window.shows(outcome), "{outcome}");
    }
    assert!(window.shows("A / 1"));
}

#[test]
fn a_timeline_zooms_by_keyboard_and_shows_all_again() {
    let lab = Lab::new();
    lab.simulate(2, 2000);
    let mut window = Window::on_project(&lab);
    window.click("sim42-02 / 1");
    assert!(window.shows("Labels: load, rest, load and rest") && window.shows("Timeline from 0:00"));
    window.harness.get_by_role(Role::Canvas).focus();
    window.harness.step();
    window.harness.key_press(Key::Plus);
    window.settle();
    assert!(!window.shows("Timeline from 0:00"));
    window.click("Show all");
    assert!(window.shows("Timeline from 0:00"));
}

#[test]
fn labels_settings_and_results_are_there_after_reopening() {
    let lab = Lab::new();
    lab.simulate(3, 2000);
    let mut window = Window::on_project(&lab);
    window.click("Labels");
    assert!(window.shows("2,700") && window.shows("Time block: rested"));
    window.click("Time block");
    assert!(window.shows("1,782") && window.shows("fatigued windows"));
    window.click("Compare");
    window.press(Role::CheckBox, "lof");
    window.press(Role::CheckBox, "Use each person's baseline");
    window.press(Role::RadioButton, "Personal");
    window.click("Run comparison");
    window.pause();
    drop(window);

    let window = Window::on_project(&lab);
    assert!(
        window.shows("svm: AUC")
            && !window.shows("lof: AUC")
            && window.shows("split: personal  ·  no baseline")
            && window.shows("pseudo-labels")
    );
    assert_eq!((lab.project().settings.analysis.baseline, window.shows("have changed")), (0, false));
    lab.simulate(4, 2000);
    assert!(Window::on_project(&lab).shows("The sessions have changed"));
}

#[test]
fn a_comparison_runs_beside_the_window_and_can_be_cancelled() {
    let lab = Lab::new();
    lab.simulate(30, 12_000);
    let mut window = Window::on_project(&lab);
    window.click("Compare");
    window.harness.get_by_label("Run comparison").click_accesskit();
    window.harness.run_steps(2);
    assert!(window.harness.query_by_role(Role::ProgressIndicator).is_some());
    window.click("Cancel the comparison");
    assert!(window.shows("Cancelled") && lab.project().analysis_names().unwrap().is_empty());
}

#[test]
fn erasing_a_participant_asks_first() {
    let lab = Lab::new();
    lab.simulate(2, 100);
    let mut window = Window::on_project(&lab);
    for (answer, left) in [("Cancel", 2), ("Erase", 1)] {
        window.click("Erase this participant…");
        window.click(answer);
        assert_eq!(lab.sessions().len(), left);
    }
    assert!(!window.shows("sim42-01 / 1"));
}

#[test]
fn a_protocol_is_copied_edited_checked_and_previewed() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    for label in ["Protocols", "Make a copy", "7. Copy typing: baseline"] {
        window.click(label);
    }
    window.fill("Condition", " ");
    assert!(window.shows("The step has no condition") && !window.can_click("Run this protocol"));
    window.fill("Condition", "quiet");
    for label in ["Add a step", "Sleepiness", "Move down", "Preview this step"] {
        window.click(label);
    }
    assert!(window.shows("Extremely alert"));
    window.click("Close the preview");
    window.click("Run this protocol");
    let saved = lab.project().protocol("pilot").unwrap();
    assert_eq!((saved.steps[6].summary().as_str(), &saved.steps[8]), ("Copy typing: quiet", &Step::Sleepiness));
    assert!(lab.sessions().is_empty());
}

#[test]
fn a_run_cannot_start_until_keys_have_arrived() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    window.fill("Participant", "P01");
    for (protocol, can_start) in [("Protocol: everyday", false), ("Protocol: pilot", true)] {
        window.press(Role::RadioButton, protocol);
        window.click("Check and start");
        assert!(
            !window.can_click("Start the run") && window.shows("GB of disk space") && window.shows("Press times only")
        );
        window.type_keys("abc");
        window.settle();
        assert_eq!((window.can_click("Start the run"), window.shows("cannot be heard")), (can_start, !can_start));
        window.click("Back");
    }
}

#[test]
fn quitting_during_a_recording_asks_first_and_saves() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    window.fill("Participant", "P01");
    window.click("Start recording");
    window.type_keys("abc");
    window
        .harness
        .input_mut()
        .viewports
        .entry(Default::default())
        .or_default()
        .events
        .push(eframe::egui::ViewportEvent::Close);
    window.settle();
    window.click("Save and quit");
    eventually("it is saved", || {
        window.harness.step();
        !lab.sessions().is_empty()
    });
    assert_says(lab.json("sessions study"), &["\"keys\":3", "\"interrupted\":false"]);
}

#[test]
fn a_field_keeps_the_keyboard_while_a_warning_comes_and_goes() {
    let lab = Lab::new();
    let mut window = Window::on_project(&lab);
    for label in ["Protocols", "everyday", "Make a copy", "3. Everyday typing: everyday"] {
        window.click(label);
    }
    // Each is invalid after its first key.
    for (role, label, text) in [(Role::SpinButton, "Every (m:ss)", "2:30"), (Role::TextInput, "Condition", " work")] {
        window.focus(role, label);
        window.harness.key_press_modifiers(eframe::egui::Modifiers::COMMAND, eframe::egui::Key::A);
        for letter in text.chars() {
            window.harness.event(eframe::egui::Event::Text(letter.into()));
            window.settle();
        }
    }
    window.click("Record");
    let Step::Everyday(saved) = lab.project().protocol("everyday").unwrap().steps.remove(2) else { panic!() };
    assert_eq!((saved.every_seconds, saved.condition.trim()), (150, "work"));
}
