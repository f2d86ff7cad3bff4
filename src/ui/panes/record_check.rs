//! The check before a run.

use eframe::egui::{self, TextEdit, Ui};

use crate::store::Project;
use crate::timing::KeySource;
use crate::ui::layout::{column, header, scrolling};
use crate::ui::run::Screen;
use crate::ui::widgets::{Tone, button, card, clicked_if, muted, primary, remark, strong};
use crate::ui::{Action, icons};
use crate::words::count;
use crate::workflow::{Devices, KeyCheck, KeyCheckState, RunPlan};

pub struct CheckPage {
    check: KeyCheck,
    plan: RunPlan,
    screen: Screen,
    is_new: bool,
}

impl CheckPage {
    pub fn start(context: &egui::Context, project: &Project, devices: &Devices, plan: RunPlan, screen: Screen) -> Self {
        let context = context.clone();
        Self { check: KeyCheck::start(project, devices, move || context.request_repaint()), plan, screen, is_new: true }
    }

    /// Says whether it stays open.
    pub fn show(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> bool {
        let (state, protocol) = (self.check.state(), &self.plan.protocol);
        let mut stays = true;
        header(ui, "Check before the run", |ui| {
            if clicked_if(ui, state.allows(protocol.needs_hook()), |ui| primary(ui, icons::RECORD, "Start the run")) {
                actions.push(Action::Start(Box::new(self.plan.clone()), self.screen));
            }
            stays = !button(ui, "", "Back").clicked();
        });
        scrolling(ui, "check", |ui| {
            column(ui, 680.0, |ui| {
                card(ui, |ui| {
                    let (id, name, step) = (&self.plan.participant.id, &protocol.name, self.plan.start.step + 1);
                    ui.label(strong(if self.plan.resumed {
                        format!("{id} will resume {name} at step {step}")
                    } else {
                        format!("{id} will run {name}")
                    }));
                    muted(ui, "Press a few keys on the participant's keyboard. They are only counted.");
                    // The box takes the keys away from the buttons, and forgets them at once.
                    let mut forgotten = String::new();
                    let heard =
                        format!("Type here: {} heard", count(state.window_presses.max(state.hook_presses), "press"));
                    let field = ui
                        .add(
                            TextEdit::singleline(&mut forgotten)
                                .hint_text(heard)
                                .margin(8)
                                .desired_width(f32::INFINITY),
                        )
                        .accessible_name("Test keys");
                    if std::mem::take(&mut self.is_new) {
                        field.request_focus();
                    }
                    ui.add_space(4.0);
                    for (tone, text) in findings(&state, &self.plan, self.screen) {
                        remark(ui, tone, &text);
                    }
                });
            });
        });
        stays
    }
}

fn findings(state: &KeyCheckState, plan: &RunPlan, screen: Screen) -> Vec<(Tone, String)> {
    let (protocol, mut findings) = (&plan.protocol, Vec::new());
    findings.push(match (state.source(), state.hook_trouble()) {
        (_, Some(trouble)) if protocol.needs_hook() => {
            (Tone::Danger, format!("Typing in other programs cannot be heard. {trouble}"))
        }
        (Some(KeySource::Hook), _) => {
            (Tone::Good, "Keys arrive. They are timed by the system-wide hook, apart from any drawing.".to_owned())
        }
        (Some(KeySource::Window), trouble) => (
            Tone::Caution,
            format!(
                "Keys arrive, but are timed by the window, and can be late by as long as a frame takes to draw. {}",
                trouble.unwrap_or_default()
            ),
        ),
        (None, _) => (Tone::Info, "Waiting for keys.".to_owned()),
    });
    let clock_tone = if state.clock_step_ns <= 100_000 { Tone::Good } else { Tone::Caution };
    findings.push((
        clock_tone,
        format!(
            "The clock is monotonic, and steps by {} µs or less.",
            state.clock_step_ns.max(1).unsigned_abs().div_ceil(1000)
        ),
    ));
    findings.push(match state.free_bytes {
        Some(bytes) if state.is_short_of_space() => {
            (Tone::Danger, format!("Only {} MB of disk space is free. Free some first.", bytes / 1_000_000))
        }
        Some(bytes) => (Tone::Good, format!("{:.1} GB of disk space is free.", bytes as f64 / 1e9)),
        None => (Tone::Caution, "The free disk space could not be measured.".to_owned()),
    });
    findings.push((Tone::Info, format!("{}. {}", plan.privacy.title(), plan.privacy.allows())));
    if protocol.passages_may_repeat() {
        findings.push((
            Tone::Caution,
            "A fast typist could meet a passage twice. Add passages to the protocol.".to_owned(),
        ));
    }
    if protocol.has_spoken_subtraction() {
        let how = if screen == Screen::Second {
            "You score spoken answers here, with the mouse."
        } else {
            "With one monitor, count the spoken answers on paper. You enter the totals after each block."
        };
        findings.push((Tone::Info, how.to_owned()));
    }
    if screen == Screen::Shared {
        findings.push((
            Tone::Info,
            "The Experimenter button on the participant's page, or F10, pauses the run and shows your controls."
                .to_owned(),
        ));
    }
    findings
}
