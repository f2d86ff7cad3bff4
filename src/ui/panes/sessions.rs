//! The list of sessions, and the timeline of the selected one.

use std::path::Path;

use eframe::egui::{self, Align, Layout, Panel, RichText, ScrollArea, Ui};

use super::Pane;
use crate::store::{Origin, SessionEntry};
use crate::timing::{AnswerKind, KeySource};
use crate::ui::dialog::{Dialog, Purpose};
use crate::ui::jobs::Jobs;
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{
    badge, button, card, empty_state, header, icon_button, list_row, muted, primary, scrolling, side_card, strong,
};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};
use crate::words::{clock, count, figure, grouped, percent};

pub fn show_empty(ui: &mut Ui, pane: Pane, actions: &mut Vec<Action>) {
    header(ui, pane.title(), |_| {});
    empty_state(ui, pane.icon(), "No sessions yet", "Record someone typing, or import a table of key events.", |ui| {
        actions.extend(primary(ui, icons::RECORD, "Record a session").clicked().then_some(Action::Show(Pane::Record)));
        import_button(ui, actions);
    });
}

fn import_button(ui: &mut Ui, actions: &mut Vec<Action>) {
    actions
        .extend(button(ui, icons::IMPORT, "Import…").clicked().then(|| Dialog::path(Purpose::Import, Path::new(""))));
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    header(ui, "Sessions", |ui| {
        import_button(ui, actions);
        let suggestion = workspace.project.root().with_extension("events.csv");
        actions
            .extend(button(ui, icons::EXPORT, "Export…").clicked().then(|| Dialog::path(Purpose::Export, &suggestion)));
    });
    side_card(ui, Panel::left("session list"), 290.0, |ui| list(ui, workspace));
    workspace.want_timeline(jobs);
    let Some(entry) = workspace.selected_entry().cloned() else { return };
    card(ui, |ui| {
        title(ui, workspace, &entry, actions);
        scrolling(ui, "session", |ui| {
            details(ui, &entry);
            if let Some(timeline) = &mut workspace.timeline {
                timeline.show(ui, &[("Labels", workspace.settings.labelling.clone())], false);
            }
        });
    });
}

pub fn session_title(entry: &SessionEntry) -> String {
    format!("{} / {}", entry.participant, entry.name())
}

fn list(ui: &mut Ui, workspace: &mut Workspace) {
    let catalogue = &workspace.listing.catalogue;
    muted(
        ui,
        format!("{} of {}", count(catalogue.sessions.len(), "session"), count(catalogue.participants.len(), "person")),
    );
    ui.spacing_mut().item_spacing.y = 1.0;
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, 28.0, catalogue.sessions.len(), |ui, rows| {
        for entry in &catalogue.sessions[rows] {
            let mark = if entry.file.interrupted { icons::WARNING } else { "" };
            let selected = workspace.selected.as_ref() == Some(&entry.folder);
            if list_row(ui, selected, &session_title(entry), &format!("{mark} {}", grouped(entry.file.keys))).clicked()
            {
                workspace.selected = Some(entry.folder.clone());
            }
        }
    });
}

fn title(ui: &mut Ui, workspace: &mut Workspace, entry: &SessionEntry, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, icons::ERASE, "Erase this participant…").clicked() {
                let id = &entry.participant;
                let sessions = count(workspace.listing.catalogue.sessions_of(id).len(), "session");
                let question =
                    format!("Erase {id} for good? This removes their {sessions} and every analysis that drew on them.");
                actions.push(Action::Ask(Dialog::confirm(question, "Erase", "Cancel", Action::Erase(id.clone()))));
            }
            match &mut workspace.timeline {
                Some(timeline) if timeline.is_zoomed() => {
                    if button(ui, "", "Show all").clicked() {
                        timeline.show_all();
                    }
                }
                _ => _ = ui.label(RichText::new("Scroll to zoom, drag to pan").small().weak()),
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(egui::Label::new(RichText::new(session_title(entry)).font(strong_font(15.0))).truncate());
                for remark in entry.file.remarks() {
                    badge(ui, remark, palette(ui).caution);
                }
            });
        });
    });
}

fn details(ui: &mut Ui, entry: &SessionEntry) {
    let (file, marks) = (&entry.file, &entry.file.marks);
    let origin = match &file.header.origin {
        Origin::Recorded(run) => {
            let by_window = marks.sources.iter().any(|(_, source)| *source == KeySource::Window);
            format!("{}, timed by {}", run.protocol.name, if by_window { "the window" } else { "the system-wide hook" })
        }
        Origin::Imported { file, .. } => format!("imported from {file}"),
        Origin::Simulated(simulation) => format!("simulated with seed {}", simulation.seed),
        Origin::Unknown => "recovered".to_owned(),
    };
    let summary = format!(
        "{}  ·  {}  ·  {}  ·  {origin}",
        count(file.keys, "key"),
        clock(file.seconds()),
        count(marks.blocks.len(), "block")
    );
    egui::CollapsingHeader::new(RichText::new(summary).weak())
        .id_salt("details")
        .wrap_mode(egui::TextWrapMode::Truncate)
        .show(ui, |ui| {
            egui::Grid::new("blocks").striped(true).spacing([18.0, 2.0]).min_row_height(20.0).show(ui, |ui| {
                ["Block", "Condition", "Length", "Keys", "Copy error", "Answers correct"]
                    .into_iter()
                    .for_each(|title| _ = ui.label(strong(title)));
                ui.end_row();
                for block in marks.blocks.iter().take(200) {
                    let answers = marks.answer_totals(block);
                    let copied = marks.answers_in(block).any(|answer| answer.kind == AnswerKind::Copied);
                    ui.label(&block.name);
                    ui.label(block.condition.as_deref().unwrap_or("–"));
                    ui.label(clock(crate::timing::seconds(block.end_us - block.start_us)));
                    ui.label(grouped(block.keys.len()));
                    ui.label(percent(block.copy_error));
                    ui.label(answers.map_or_else(
                        || figure(None, 0),
                        |it| {
                            format!(
                                "{} of {}{}",
                                it.correct,
                                it.correct + it.wrong,
                                if copied { " (copied)" } else { "" }
                            )
                        },
                    ));
                    ui.end_row();
                }
            });
            for response in &marks.responses {
                muted(ui, format!("{}: {}", response.question, response.value));
            }
            for note in &marks.notes {
                muted(ui, format!("Note at {}: {}", clock(crate::timing::seconds(note.at_us)), note.text));
            }
        });
}
