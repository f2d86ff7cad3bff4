//! What surrounds the panes: the rail, the notice and the status bar.

use eframe::egui::{self, Align, CentralPanel, Frame, Layout, Margin, Panel, Ui, vec2};

use super::jobs::Jobs;
use super::panes::{self, Pane};
use super::theme::{enlarge, palette};
use super::widgets::{Tone, banner, icon_button, muted, remark, strong};
use super::{Action, App, icons, layout};

impl App {
    pub(super) fn draw(&mut self, ui: &mut Ui, frame: &eframe::Frame, actions: &mut Vec<Action>) {
        if let Some(guarding) = self.workspace.as_mut().map(|workspace| &mut workspace.guarding) {
            let is_locked = guarding.is_locked();
            guarding.show_probe(ui);
            if let Some(form) = &mut guarding.form {
                is_locked.then(|| notice(ui, &mut self.notice));
                form.show(ui, guarding.account.as_ref(), actions);
            }
            if is_locked {
                return;
            }
        }
        if let Some(dialog) = &mut self.dialog
            && !dialog.show(ui, &mut self.jobs, actions)
        {
            self.dialog = None;
        }
        let in_field = self.workspace.as_ref().is_some_and(|workspace| workspace.field.is_some());
        let takes_over = self.run.as_ref().map_or(in_field, |run| run.takes_over_window());
        if !takes_over {
            self.rail(ui, actions);
            status_bar(ui, &mut self.jobs);
        }
        let room = if ui.available_width() < 800.0 { 6 } else { 14 };
        let margin = if takes_over { Margin::ZERO } else { Margin::symmetric(room + 4, room) };
        // The backdrop is the clear colour. Painting it again is slow where there is no graphics card.
        CentralPanel::default().frame(Frame::new().inner_margin(margin)).show(ui, |ui| {
            if takes_over && self.notice.is_some() {
                // Below the page, a notice moves none of the participant's buttons.
                Panel::bottom("notice").frame(Frame::new()).show_separator_line(false).show(ui, |ui| {
                    enlarge(ui, 0.8);
                    notice(ui, &mut self.notice);
                });
            } else {
                notice(ui, &mut self.notice);
            }
            match (&mut self.run, &mut self.workspace) {
                (Some(run), _) if takes_over => run.show_participant(ui, self.dialog.is_some(), in_field, actions),
                (None, Some(workspace)) if takes_over => {
                    panes::show_field(ui, workspace, &self.environment.devices, actions)
                }
                (run, workspace) => layout::pane(ui, self.pane.title(), |ui| match (run, workspace) {
                    (Some(run), _) if self.pane == Pane::Record => run.show_experimenter(ui, actions),
                    (_, Some(workspace)) if self.pane != Pane::Welcome => {
                        self.pane.show(ui, workspace, &mut self.jobs, &self.environment, actions)
                    }
                    _ => panes::show_welcome(ui, &self.recent, &self.environment, actions),
                }),
            }
        });
        if let Some(run) = &mut self.run {
            run.show_second_screen(ui, frame, actions);
        }
    }
}

fn notice(ui: &mut Ui, notice: &mut Option<(Tone, String)>) {
    let Some((tone, text)) = notice else { return };
    let dismissed = banner(ui, *tone, |ui| {
        let text_width = ui.available_width() - 48.0;
        ui.spacing_mut().button_padding.y = 0.0;
        ui.spacing_mut().interact_size.y = 16.0;
        let row = ui.horizontal_top(|ui| {
            ui.allocate_ui(vec2(text_width, 0.0), |ui| {
                ui.vertical(|ui| {
                    egui::ScrollArea::vertical()
                        .min_scrolled_height(150.0)
                        .max_height(150.0)
                        .show(ui, |ui| remark(ui, *tone, text))
                })
            });
            ui.with_layout(Layout::right_to_left(Align::Min), |ui| icon_button(ui, icons::CLOSE, "Dismiss").clicked())
                .inner
        });
        row.inner
    });
    ui.add_space(6.0);
    notice.take_if(|_| dismissed);
}

fn status_bar(ui: &mut Ui, jobs: &mut Jobs) {
    let Some(job) = jobs.on_show() else { return };
    Panel::bottom("status").frame(Frame::new().fill(palette(ui).card).inner_margin(Margin::symmetric(18, 6))).show(
        ui,
        |ui| {
            ui.horizontal(|ui| {
                ui.label(strong(job.title));
                ui.add(
                    egui::ProgressBar::new(job.progress.fraction())
                        .desired_width(220.0)
                        .desired_height(8.0)
                        .fill(palette(ui).accent),
                );
                if ui.button("Cancel").clicked() {
                    job.cancel();
                }
                muted(ui, job.progress.stage());
            });
        },
    );
    ui.ctx().request_repaint_after_secs(0.1);
}
