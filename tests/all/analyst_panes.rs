use eframe::egui::{Event, Key, Modifiers, PointerButton, Pos2, Role, vec2};
use egui_kittest::kittest::Queryable;

use crate::support::Lab;
use crate::support::window::Window;

fn press_at(window: &mut Window, pos: Pos2, button: PointerButton, pressed: bool) {
    window.harness.event(Event::PointerMoved(pos));
    window.harness.step();
    window.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
    window.settle();
}

#[test]
fn the_session_table_sorts_filters_and_flags() {
    let lab = Lab::new();
    lab.simulate(2, 900);
    lab.succeed("simulate study --people 1 --keys 300 --seed 7");
    let mut window = Window::on_project(&lab);
    let top = |window: &Window, name: &str| window.harness.get_by_role_and_label(Role::Button, name).rect().top();
    assert!(window.shows("few keys") && top(&window, "sim7-01 / 1") < top(&window, "sim42-02 / 1"));
    window.click("Sort by keys");
    window.click("Sort by keys");
    assert!(top(&window, "sim7-01 / 1") > top(&window, "sim42-02 / 1"));
    window.fill("Filter", "42-02");
    assert!(window.shows("1 of 3 sessions") && !window.shows("few keys"));
    window.fill("Filter", "");
    window.press(Role::CheckBox, "Flagged only");
    assert!(window.shows("1 of 3 sessions") && window.shows("few keys"));
}

#[test]
fn a_dragged_span_is_excluded_with_a_reason_and_undone() {
    let lab = Lab::new();
    lab.simulate(2, 2000);
    let mut window = Window::on_project(&lab);
    let area = window.harness.get_by_role(Role::Canvas).rect();
    press_at(&mut window, area.center(), PointerButton::Secondary, true);
    press_at(&mut window, area.center() + vec2(area.width() / 4.0, 0.0), PointerButton::Secondary, false);
    assert!(!window.can_click("Exclude"));
    window.fill("Reason", "The phone rang");
    window.click("Exclude");
    let session = lab.sessions().remove(0);
    let (length_us, (from_us, to_us)) =
        (session.recording.marks.prompts[7].closed_us, session.exclusions[0].span_us.unwrap());
    assert!((from_us - length_us / 2).abs() < 2_000_000 && (to_us - 3 * length_us / 4).abs() < 2_000_000);
    assert!(window.shows("Excluded: The phone rang") && window.shows("1 span excluded"));

    window.click("Exclude…");
    window.fill("Reason", "Asleep");
    window.click("Exclude");
    window.click("Bring back the whole session");
    assert_eq!(lab.sessions()[0].exclusions.len(), 1);
    window.click("Undo");
    assert!(lab.sessions()[0].is_excluded());
    for _ in 0..2 {
        window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Z);
        window.settle();
    }
    assert!(lab.sessions()[0].exclusions.is_empty() && !window.shows("Undo"));
}

#[test]
fn the_timeline_shows_scores_ratings_overlays_and_a_hovered_window() {
    let lab = Lab::new();
    lab.simulate(3, 2000);
    lab.succeed("compare load study --detectors pauses");
    let mut window = Window::on_project(&lab);
    window.click("Sessions");
    assert!(window.shows("pauses plot") && window.shows("Ratings: TLX") && !window.shows("Entropy plot"));
    let area = window.harness.get_by_role(Role::Canvas).rect();
    window.harness.event(Event::PointerMoved(area.left_center() + vec2(area.width() / 10.0, 0.0)));
    window.settle();
    assert!(window.shows("50 intervals, mean") && window.shows("Histogram of the window"));
    window.press(Role::CheckBox, "Overlay sim42-02 / 1");
    assert!(window.shows("Overlaid from their starts"));
    window.click("Rows");
    window.press(Role::CheckBox, "Entropy");
    window.press(Role::RadioButton, "mean-iki");
    assert!(window.shows("Entropy plot") && window.shows("mean-iki plot"));
}

#[test]
fn explore_shows_effects_and_a_point_leads_to_its_moment() {
    let lab = Lab::new();
    lab.simulate(3, 2000);
    let mut window = Window::on_project(&lab);
    window.click("Labels");
    assert!(window.shows("substantial") && window.shows("κ"));
    window.click("Sessions");
    window.harness.get_by_label_contains("2,000 keys").click_accesskit();
    window.pause();
    window.fill("Group of sim42-01", "older");
    window.harness.key_press(Key::Enter);
    window.settle();
    window.click("Explore");
    assert!(window.shows("By condition: older and no group"));
    let effect = lab.json("explore study")["features"][1]["d"].as_f64().unwrap();
    window.click("Interval SD");
    assert!(window.shows(&format!("The mean d is {effect:.2}")) && window.shows("Against time on task: rest and load"));
    window.click("Projection");
    for method in ["Density clusters (DBSCAN)", "Gaussian mixture", "k-means clusters"] {
        window.press(Role::RadioButton, method);
        assert!(window.shows("Projection: Cluster 1"), "{method}");
    }
    let plot = window.harness.get_by_label_contains("Projection: Cluster 1").rect();
    press_at(&mut window, plot.center(), PointerButton::Primary, true);
    press_at(&mut window, plot.center(), PointerButton::Primary, false);
    assert!(window.shows("Timeline from") && window.shows("Show all"));
}

#[test]
fn an_analysis_is_checked_set_beside_another_and_reported() {
    let lab = Lab::new();
    lab.simulate(6, 1200);
    let first = lab.json("compare load study --detectors pauses --window 20")["analysis"].as_str().unwrap().to_owned();
    lab.succeed("compare load study --detectors pauses --stride 5");
    let mut window = Window::on_project(&lab);
    window.click("Threshold");
    window.harness.get_by_role(Role::Slider).focus();
    window.harness.step();
    window.harness.key_press(Key::ArrowRight);
    window.settle();
    assert!(window.shows("Decisions of pauses at a threshold set for 6.0% false alarms"));
    window.click("Checks");
    window.click("Run the checks");
    assert!(
        window.shows("of 200 shuffles")
            && window.shows("Feature importance for pauses")
            && window.shows("AUC against window length")
    );
    window.click("Side by side");
    window.press(Role::ComboBox, "Another analysis");
    window.click(&first);
    assert!(window.shows("--window=20") && window.shows("ROC curves: A: pauses"));
    window.click("Save “ROC curves” as a figure…");
    window.click("Save");
    window.click("Write report…");
    window.click("Write");
    assert!(lab.path("study-roc.pdf").exists() && lab.path("study-report/figures/null-pauses.png").exists());
    window.click("Run this analysis again");
    assert_eq!(lab.project().analysis_names().unwrap().len(), 3);
}

#[test]
fn a_saved_detector_shows_its_gauge_in_record_and_the_saved_session_gives_the_same_level() {
    let lab = Lab::new();
    lab.simulate(4, 1200);
    lab.succeed("compare load study --detectors word-pauses,pauses --window 10 --baseline 20");
    let mut window = Window::on_project(&lab);
    window.click("Save detector");
    window.click("Record");
    window.fill("Participant", "P01");
    window.click("word-pauses");
    assert!(window.shows("It needs key classes"));
    window.click("pauses");
    assert!(window.shows("pauses, trained on 4 people of study"));
    window.click("Start recording");
    window.type_keys("twenty keys in a row");
    window.wait_for("20 keys");
    assert!(window.shows("50% is in"));
    window.type_keys(&"and some more ".repeat(3));
    window.wait_for("62 keys");
    let shown =
        |level: u32| window.harness.query_by_role_and_label(Role::Meter, &format!("Load gauge at {level}")).is_some();
    let level = (0..=100).find(|&level| shown(level)).unwrap();
    window.click("Stop and save");
    window.wait_for("with 62 keys");
    let later = lab.json("gauge study --participant P01 --saved pauses");
    let windows = later["windows"].as_array().unwrap();
    assert_eq!((windows.len(), windows[21]["level"].as_f64().unwrap().round()), (22, f64::from(level)));
}

#[test]
fn the_curves_follow_a_setting_and_running_saves_what_the_command_line_gives() {
    let lab = Lab::new();
    lab.simulate(3, 2000);
    lab.succeed("compare load study --detectors pauses");
    let mut window = Window::on_project(&lab);
    assert!(!window.shows("A preview") && window.can_click("Save detector"));
    window.press(Role::CheckBox, "forest");
    assert!(window.shows("A preview") && window.shows("forest: AUC") && !window.can_click("Save detector"));
    window.press(Role::CheckBox, "forest");
    assert!(!window.shows("A preview") && !window.shows("forest: AUC"));
    // The scores of these two are then recalled, beside a detector of other features.
    window.press(Role::CheckBox, "forest");
    window.press(Role::CheckBox, "words");
    assert_eq!(lab.project().analysis_names().unwrap().len(), 1);

    window.click("Run comparison");
    assert!(!window.shows("A preview") && window.shows("words: AUC"));
    let newest = || lab.project().find_analysis(None).unwrap().unwrap();
    let from_window = newest();
    lab.succeed("compare load study --detectors pauses,mean-iki,forest,words");
    assert_ne!(newest().name, from_window.name);
    assert_eq!(newest().result, from_window.result);
}
