//! The window at 200% of 1280×720, and by keyboard alone.

use eframe::egui::{Key, Rect, Role, pos2};
use egui_kittest::kittest::{NodeT, Queryable};
use keylab::ui::Launch;

use crate::support::Lab;
use crate::support::window::Window;

const SMALL: [f32; 2] = [640.0, 360.0];
const CONTROLS: [Role; 6] =
    [Role::Button, Role::CheckBox, Role::RadioButton, Role::ComboBox, Role::TextInput, Role::Slider];

fn small_window() -> (Lab, Window) {
    let lab = Lab::new();
    lab.simulate(3, 900);
    lab.succeed("compare load study --detectors pauses");
    let window = Window::sized(&lab, Launch::Project(lab.project()), SMALL);
    (lab, window)
}

#[test]
fn in_a_small_window_no_control_or_plot_lies_off_the_side() {
    let (_lab, mut window) = small_window();
    let views = "Welcome Protocols Record Sessions Labels Explore Projection Guard Scripts Compare People Threshold";
    for view in views.split(' ') {
        window.click(view);
        let shown = window.harness.query_all_by(|node| CONTROLS.contains(&node.role()) || node.role() == Role::Image);
        let off: Vec<_> =
            shown.filter(|it| it.rect().right() > SMALL[0]).map(|it| it.accesskit_node().label()).collect();
        assert_eq!(off, [], "in {view}");
    }
}

#[test]
fn tab_brings_each_control_into_sight() {
    let (_lab, mut window) = small_window();
    window.click("Record");
    let (screen, mut reached) = (Rect::from_min_size(pos2(0.0, 0.0), SMALL.into()), Vec::new());
    for _ in 0..16 {
        window.harness.key_press(Key::Tab);
        window.pause();
        for node in window.harness.query_all_by(|node| node.is_focused() && CONTROLS.contains(&node.role())) {
            reached.extend(node.accesskit_node().label());
            assert!(screen.contains(node.rect().center()), "{reached:?}");
        }
    }
    assert!(reached.iter().any(|name| name == "Also holds and key classes"), "{reached:?}");
}
