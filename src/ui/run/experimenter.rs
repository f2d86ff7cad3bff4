//! The experimenter's view of a run: where it stands, the controls, and the live trace.

use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;

use eframe::egui::{Align, FontId, Layout, RichText, Ui};

use super::{ActiveRun, Screen};
use crate::protocol::{Input, Page, Step};
use crate::timing::{GapCause, seconds};
use crate::ui::dialog::Dialog;
use crate::ui::layout::{SideCard, header, scrolling};
use crate::ui::panes::{Pane, overview};
use crate::ui::plots::TimelineOptions;
use crate::ui::purpose::Purpose;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{Tone, badge, banner, button, clicked_if, muted, primary, remark};
use crate::ui::{Action, alerts, icons};
use crate::words::{amount, clock, count};
use crate::workflow::{Saved, Saving};

const SECONDS_ON_SHOW: f64 = 45.0;
/// With no key for this long, the clock shows minutes and the window rests.
const IDLE_AFTER_SECONDS: f64 = 5.0;

impl ActiveRun {
    pub fn show_experimenter(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        self.is_watched.store(true, Relaxed);
        header(ui, "Record", |ui| self.controls(ui, actions));
        self.problems(ui, actions);
        let is_over = matches!(self.status.view.page, Page::Finished { .. });
        if !is_over {
            self.standing(ui);
            if self.screen != Screen::Experimenter {
                overview(ui, &self.steps, Some(self.status.view.step));
            } else if self.participant_is_typing() {
                self.page.typing.show_box(ui, &self.plan.protocol, FontId::proportional(15.0), 2);
            }
            self.gauge.iter().for_each(|gauge| gauge.show(ui, self.is_idle()));
            if self.screen != Screen::Experimenter {
                SideCard { title: "Scoring and notes", width: 264.0, folds: false }.show(ui, |ui| {
                    self.scoring(ui);
                    self.notes(ui);
                });
            }
        }
        alerts::latest(ui, &self.scanner.alerts);
        self.windows.experimenter_is_typing = ui.ctx().text_edit_focused();
        ui.add_space(4.0);
        scrolling(ui, "live trace", |ui| self.trace(ui, is_over));
    }

    fn is_idle(&self) -> bool {
        self.elapsed().as_secs_f64() > self.last_activity_seconds() + IDLE_AFTER_SECONDS
    }

    fn last_activity_seconds(&self) -> f64 {
        let last_step_us = self.recording.marks.steps.last().map_or(0, |step| step.start_us);
        let last_block_us = self.recording.marks.blocks.last().map_or(0, |block| block.start_us);
        seconds(self.recording.keys.last().map_or(0, |key| key.press_us).max(last_step_us).max(last_block_us))
    }

    fn trace(&mut self, ui: &mut Ui, is_over: bool) {
        let last = self.last_activity_seconds();
        let now = self.elapsed().as_secs_f64().clamp(last, last + IDLE_AFTER_SECONDS);
        let right = (now + 1.0).max(SECONDS_ON_SHOW);
        let options = TimelineOptions {
            follow: (!is_over).then_some((right - SECONDS_ON_SHOW, right)),
            window_us: self
                .track
                .windows
                .last()
                .filter(|_| !is_over)
                .map(|window| window.span_us(&self.recording.keys)),
            features: [true; 7],
            score: self.gauge.as_ref().map(|gauge| &gauge.trace),
            ..TimelineOptions::default()
        };
        let (start_us, end_us) = self.recording.marks.span_us();
        self.timeline.show(ui, (seconds(start_us), seconds(end_us)), &mut self.zoom, options);
    }

    fn controls(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let view = self.status.view;
        if let Saving::Done(saved) = &self.status.saving {
            let leave = |pane: Pane| Action::Several(vec![Action::CloseRun, Action::Show(pane)]);
            actions.extend(primary(ui, icons::CHECK, "Done").clicked().then_some(Action::CloseRun));
            if let Saved::Session { name, .. } = saved {
                actions.extend(button(ui, icons::COMPARE, "Go to Compare").clicked().then(|| leave(Pane::Compare)));
                let select = || {
                    Action::Several(vec![
                        Action::Select(self.participant().clone(), name.clone()),
                        leave(Pane::Sessions),
                    ])
                };
                actions.extend(button(ui, icons::SESSIONS, "See the session").clicked().then(select));
            }
        }
        if matches!(view.page, Page::Finished { .. }) {
            return;
        }
        if self.screen == Screen::Experimenter {
            primary(ui, icons::STOP, "Stop and save").clicked().then(|| self.save());
        } else if self.screen == Screen::Shared && primary(ui, icons::PLAY, "Back to the participant").clicked() {
            self.shows_controls = false;
            self.send(Input::Resume);
        }
        if self.screen != Screen::Shared {
            let (icon, text, input) = if view.paused {
                (icons::PLAY, "Resume", Input::Resume)
            } else {
                (icons::PAUSE, "Pause", Input::Pause)
            };
            button(ui, icon, text).clicked().then(|| self.send(input));
        }
        if self.screen != Screen::Experimenter {
            let is_consent = matches!(self.steps.get(view.step), Some(Step::Consent { .. }));
            clicked_if(ui, !is_consent, |ui| button(ui, icons::SKIP, "Skip step"))
                .then(|| self.live.send(Some(view.serial), Input::Skip));
            let repeat = button(ui, icons::REPEAT, "Repeat step")
                .on_hover_text("Starts this step again. The first attempt is kept, but stays out of analyses.");
            repeat.clicked().then(|| self.live.send(Some(view.serial), Input::Repeat));
            if button(ui, icons::STOP, "End early…").clicked() {
                actions.push(Action::Ask(Dialog::confirm(
                    "End the run now? Everything so far is saved, and you can resume it later.",
                    "End and save",
                    "Go on",
                    Action::EndRun,
                )));
            }
        }
    }

    fn problems(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) {
        let tell = |ui: &mut Ui, tone: Tone, text: &str| banner(ui, tone, |ui| remark(ui, tone, text));
        match &self.status.saving {
            Saving::NotYet => {
                self.status.write_problem.iter().for_each(|problem| {
                    tell(ui, Tone::Danger, &format!("{problem} Until then the recording waits in memory: do not quit."))
                });
                self.status.capture_problem.iter().for_each(|problem| tell(ui, Tone::Caution, problem));
            }
            Saving::Failed(cause) => banner(ui, Tone::Danger, |ui| {
                remark(ui, Tone::Danger, &format!("The recording is whole in memory, but is not saved yet. {cause}"));
                ui.horizontal(|ui| {
                    button(ui, icons::REPEAT, "Try again").clicked().then(|| self.live.save(None));
                    actions.extend(
                        button(ui, icons::OPEN, "Save elsewhere…")
                            .clicked()
                            .then(|| Dialog::path(Purpose::SaveRun, Path::new(""))),
                    );
                });
            }),
            Saving::Done(Saved::Session { name, keys, pointer_events }) => tell(
                ui,
                Tone::Good,
                &format!("Saved {} / {name} with {}.", self.participant(), amount(*keys, *pointer_events, "key")),
            ),
            Saving::Done(Saved::Elsewhere(folder)) => tell(
                ui,
                Tone::Caution,
                &format!("Saved in {}. Copy that folder into the participant's.", folder.display()),
            ),
            Saving::Done(Saved::Nothing) if self.screen == Screen::Experimenter => {
                tell(ui, Tone::Caution, "No key was heard, so no session was saved.")
            }
            Saving::Done(Saved::Nothing) => {
                tell(ui, Tone::Caution, "Nothing was kept, as the participant did not consent or no key was heard.")
            }
        }
    }

    fn standing(&self, ui: &mut Ui) {
        let (view, colours) = (&self.status.view, palette(ui));
        ui.horizontal(|ui| {
            let (text, colour) = match view.deaf {
                _ if view.paused => ("Paused", colours.caution),
                Some(GapCause::LostFocus) if view.page == Page::Everyday => {
                    ("Waiting for typing in another program", colours.caution)
                }
                Some(GapCause::LostFocus) => ("Not recording: the window lost focus", colours.caution),
                Some(GapCause::NoCapture) => ("Not recording: no source of keys", colours.danger),
                None if matches!(view.page, Page::Typing { .. } | Page::Everyday | Page::Clicking(_)) => {
                    ("● Recording", colours.danger)
                }
                _ => ("Waiting for the participant", colours.muted),
            };
            badge(ui, text, colour);
            if self.plan.rehearsal {
                badge(ui, "Rehearsal", colours.caution);
            }
            let step = self.steps.get(view.step).map(Step::summary).unwrap_or_default();
            let place = if self.steps.len() > 1 {
                format!("step {} of {}: ", view.step + 1, self.steps.len())
            } else {
                String::new()
            };
            ui.label(RichText::new(format!("{}  ·  {place}{step}", self.participant())).font(strong_font(14.0)));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.label(RichText::new(self.clock_text(ui)).font(strong_font(14.0)));
                let source = if self.is_timed_by_window() {
                    "Timed by the window, which can be late by a frame."
                } else {
                    "Timed by the system-wide hook."
                };
                muted(ui, count(self.recording.keys.len(), "key")).on_hover_text(source);
            });
        });
    }

    /// Each tick of a clock is a frame, so it ticks by the second only while there is something to watch.
    fn clock_text(&self, ui: &Ui) -> String {
        let view = &self.status.view;
        if !matches!(view.page, Page::Typing { .. } | Page::Everyday) && view.seconds_left.is_none() {
            return String::new();
        }
        let is_idle = self.is_idle() && view.seconds_left.is_none_or(|left| left > 60);
        if !view.paused {
            ui.ctx().request_repaint_after_secs(if is_idle {
                view.seconds_left.map_or(60 - view.elapsed_seconds % 60, |left| 1 + (left - 1) % 60) as f32
            } else {
                1.0
            });
        }
        match (view.seconds_left, is_idle) {
            (Some(left), true) => format!("under {} min left", left.div_ceil(60)),
            (Some(left), false) => format!("{} left", clock(f64::from(left))),
            (None, true) => format!("{} min", view.elapsed_seconds / 60),
            (None, false) => clock(f64::from(view.elapsed_seconds)),
        }
    }
}
