//! The first thing that a newcomer sees.

use std::path::Path;

use eframe::egui::{RichText, Ui};

use crate::store::Recent;
use crate::timing::Privacy;
use crate::ui::dialog::Dialog;
use crate::ui::layout::{column, scrolling};
use crate::ui::purpose::Purpose;
use crate::ui::theme::strong_font;
use crate::ui::widgets::{Tone, button, card, list_row, muted, primary, remark, section};
use crate::ui::{Action, Environment, icons};

pub fn show(ui: &mut Ui, recent: &Recent, environment: &Environment, actions: &mut Vec<Action>) {
    scrolling(ui, "welcome", |ui| {
        column(ui, 720.0, |ui| {
            ui.add_space(if ui.ctx().content_rect().height() > 600.0 { 44.0 } else { 4.0 });
            ui.label(RichText::new("What does the rhythm of typing say?").font(strong_font(28.0)));
            ui.label(
                RichText::new("Is this person under load? Is it the same person? Is it a person at all?")
                    .size(15.0)
                    .weak(),
            );
            ui.add_space(18.0);
            ui.columns_const(|[demo, own]| {
                card(demo, |ui| {
                    offer(
                        ui,
                        "See it work",
                        "Twelve simulated people type at rest and under load. You land on their ROC curves.",
                    );
                    actions.extend(primary(ui, icons::DEMO, "Open the demo").clicked().then_some(Action::OpenDemo));
                });
                card(own, |ui| {
                    offer(
                        ui,
                        "Use your own data",
                        "Record people in a new project, or bring in key timings that you already have.",
                    );
                    ui.horizontal_wrapped(|ui| {
                        let suggestion = environment.projects.join("my-study");
                        for (icon, text, purpose, path) in [
                            (icons::ADD, "New project…", Purpose::NewProject(Privacy::default()), suggestion.as_path()),
                            (icons::OPEN, "Open…", Purpose::Open, Path::new("")),
                            (icons::IMPORT, "Import…", Purpose::Import, Path::new("")),
                        ] {
                            actions.extend(button(ui, icon, text).clicked().then(|| Dialog::path(purpose, path)));
                        }
                    });
                });
            });
            if !recent.projects.is_empty() {
                ui.add_space(10.0);
                section(ui, "Recent projects");
                for root in &recent.projects {
                    let (name, place) = (
                        root.file_name().unwrap_or_default().to_string_lossy(),
                        root.parent().unwrap_or(root).display().to_string(),
                    );
                    actions.extend(list_row(ui, false, &name, &place).clicked().then(|| Action::Open(root.clone())));
                }
            }
            ui.add_space(18.0);
            remark(ui, Tone::Good, "Typed text is never stored. By default, keylab keeps only the time of each press.");
            remark(
                ui,
                Tone::Good,
                "A recording is never lost. It is written as it happens, and recovered after a crash.",
            );
            remark(ui, Tone::Good, "A number is never inflated. No keystroke is both trained on and tested on.");
        });
    });
}

fn offer(ui: &mut Ui, title: &str, text: &str) {
    ui.label(RichText::new(title).font(strong_font(15.0)));
    muted(ui, text);
    ui.add_space(6.0);
}
