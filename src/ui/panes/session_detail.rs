//! The selected session: its facts, its exclusions and its timeline.

use std::sync::Arc;

use eframe::egui::containers::menu::{MenuButton, MenuConfig};
use eframe::egui::{self, Align, Layout, PopupCloseBehavior, RichText, Ui};

use crate::features::FeatureSet;
use crate::report::Ink;
use crate::store::{Origin, SessionEntry};
use crate::timing::{KeySource, seconds};
use crate::ui::analyse::{Analyse, ExclusionChange};
use crate::ui::dialog::Dialog;
use crate::ui::exclusion_form::ExclusionForm;
use crate::ui::jobs::Jobs;
use crate::ui::layout::{is_stacked, scrolling};
use crate::ui::plots::{FeatureChoice, ScoreTrace, SessionOptions, SessionTimeline, ink_sample};
use crate::ui::theme::{palette, strong_font};
use crate::ui::widgets::{Tone, badge, button, icon_button, muted, remark, section, strong};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};
use crate::words::{amount, clock, count, figure, grouped, percent};
use crate::workflow;

/// The mean and the variation, which leave room for the rest on a small screen.
const USUAL_FEATURES: FeatureChoice = [true, false, true, false, false, false, false];

#[derive(Clone, PartialEq)]
pub enum ScoreSource {
    /// A detector of the analysis on show in Compare.
    HeldOut(String),
    /// A saved detector.
    Gauge(String),
}

pub fn session_title(entry: &SessionEntry) -> String {
    format!("{} / {}", entry.participant, entry.name())
}

fn score_sources(workspace: &Workspace) -> Vec<ScoreSource> {
    let tested = workspace.compare.analysis.iter().flat_map(|analysis| &analysis.result.detectors);
    let gauges = workspace.listing.detectors.iter().map(|it| ScoreSource::Gauge(it.name.clone()));
    tested.map(|detector| ScoreSource::HeldOut(detector.name.clone())).chain(gauges).collect()
}

fn score_source(workspace: &Workspace) -> Option<ScoreSource> {
    let sources = score_sources(workspace);
    workspace.sessions.score_source.clone().filter(|chosen| sources.contains(chosen)).or(sources.into_iter().next())
}

fn want_scores(workspace: &mut Workspace, jobs: &mut Jobs, entry: &SessionEntry) {
    let Some(source) = score_source(workspace) else { return workspace.sessions.scores = Default::default() };
    let analysis = workspace.compare.analysis.as_ref();
    let key = (
        entry.folder.clone(),
        source.clone(),
        format!("{:?} {}", analysis.map(|it| &it.name), workspace.listing.inputs),
    );
    workspace.sessions.scores.want(key, jobs, ("scores", |it| &mut it.sessions.scores), || {
        let (project, catalogue) = (workspace.project.clone(), Arc::clone(&workspace.listing.catalogue));
        let (analysis, entry) = (analysis.cloned(), entry.clone());
        move |_| match source {
            ScoreSource::Gauge(name) => {
                Ok(ScoreTrace::of_gauge(&workflow::replay_gauge(&project, &catalogue, &name, &entry)?))
            }
            ScoreSource::HeldOut(detector) => {
                let rows = analysis.map(|it| project.load_scores(&it, &detector, Some(&entry.participant)));
                let mut rows = rows.transpose()?.unwrap_or_default();
                rows.retain(|row| *row.session == *entry.name());
                Ok(ScoreTrace::held_out(&detector, &rows))
            }
        }
    });
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    let Some(entry) = workspace.sessions.selected_entry(&workspace.listing).cloned() else { return };
    want_scores(workspace, jobs, &entry);
    ui.spacing_mut().item_spacing.y = 3.0;
    title(ui, workspace, &entry, actions);
    let is_stale = matches!(score_source(workspace), Some(ScoreSource::HeldOut(_)))
        && workspace.compare.analysis.as_ref().is_some_and(|it| it.record.inputs != workspace.listing.inputs);
    let (pane, listing) = (&mut workspace.sessions, &workspace.listing);
    pane.scores.value.iter_mut().for_each(|scores| scores.mark_stale(is_stale));
    scrolling(ui, "session", |ui| {
        let group = listing.catalogue.participant(&entry.participant).and_then(|it| it.group.as_deref());
        details(ui, &entry, group.unwrap_or_default(), actions);
        exclusions(ui, &entry, actions);
        let problems = [&pane.timeline.problem, &pane.overlays.problem, &pane.scores.problem];
        problems.into_iter().flatten().for_each(|problem| remark(ui, Tone::Caution, problem));
        if !pane.overlaid.is_empty() {
            ui.horizontal_wrapped(|ui| {
                muted(ui, "Overlaid from their starts:");
                ink_sample(ui, Ink::category(0));
                ui.label(session_title(&entry));
                for (place, other) in pane.overlaid.iter().filter_map(|folder| listing.entry(folder)).enumerate() {
                    ink_sample(ui, SessionTimeline::overlay_ink(place));
                    ui.label(session_title(other));
                }
            });
        }
        let options = SessionOptions {
            labellings: &[("Labels", workspace.settings.labelling.clone())],
            features: pane.features.unwrap_or(USUAL_FEATURES),
            score: pane.scores.value.as_ref().filter(|scores| !scores.is_empty()),
            overlays: pane.overlays.value.as_deref().unwrap_or_default(),
            marked_us: pane.marked_us,
            selectable: true,
        };
        let selected = pane.timeline.value.as_mut().and_then(|timeline| timeline.show(ui, &mut pane.zoom, options));
        actions.extend(selected.map(|span| ExclusionForm::ask(&entry, span, false)));
    });
}

fn title(ui: &mut Ui, workspace: &mut Workspace, entry: &SessionEntry, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            if icon_button(ui, icons::ERASE, "Erase this participant…").clicked() {
                let id = &entry.participant;
                let sessions = count(workspace.listing.catalogue.sessions_of(id).len(), "session");
                let question = format!("Erase {id} for good? This removes their {sessions}, and every analysis, saved detector and profile that drew on them.");
                actions.push(Action::Ask(Dialog::confirm(question, "Erase", "Cancel", Action::Erase(id.clone()))));
            }
            if button(ui, icons::EXCLUDE, "Exclude…").clicked() {
                let (zoom, (start_us, end_us)) = (workspace.sessions.zoom, entry.file.marks.span_us());
                actions.push(ExclusionForm::ask(entry, zoom.unwrap_or((seconds(start_us), seconds(end_us))), zoom.is_none()));
            }
            let menu = MenuButton::new("Rows").config(MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside));
            menu.ui(ui, |ui| row_choice(ui, workspace)).0.on_hover_text("Choose the features and the scores on the timeline.");
            if workspace.sessions.zoom.is_some() {
                workspace.sessions.zoom.take_if(|_| button(ui, "", "Show all").clicked());
            } else if !is_stacked(ui) {
                ui.label(RichText::new("Scroll to zoom, drag to pan, Shift-drag to exclude").small().weak());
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

fn row_choice(ui: &mut Ui, workspace: &mut Workspace) {
    let (sources, mut chosen) = (score_sources(workspace), score_source(workspace));
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            section(ui, "Features");
            let shown = workspace.sessions.features.get_or_insert(USUAL_FEATURES);
            for (feature, shown) in FeatureSet::Rhythm.features().iter().zip(shown) {
                ui.checkbox(shown, feature.title).on_hover_text(feature.meaning);
            }
        });
        ui.vertical(|ui| {
            section(ui, "Scores");
            if sources.is_empty() {
                ui.label(RichText::new("None before a comparison").weak());
            }
            for source in sources {
                let text = match &source {
                    ScoreSource::HeldOut(name) => name.clone(),
                    ScoreSource::Gauge(name) => format!("Gauge: {name}"),
                };
                if ui.radio_value(&mut chosen, Some(source), text).changed() {
                    workspace.sessions.score_source.clone_from(&chosen);
                }
            }
        });
    });
}

fn exclusions(ui: &mut Ui, entry: &SessionEntry, actions: &mut Vec<Action>) {
    for exclusion in &entry.exclusions {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding.y = 2.0;
            if ui.button("Bring back").accessible_name(format!("Bring back {}", exclusion.extent())).clicked() {
                let change =
                    ExclusionChange { folder: entry.folder.clone(), exclusion: exclusion.clone(), adds: false };
                actions.push(Analyse::Change(change).into());
            }
            ui.add(egui::Label::new(format!("Excluded, {}: {}", exclusion.extent(), exclusion.reason)).truncate());
        });
    }
}

fn group_field(ui: &mut Ui, entry: &SessionEntry, group: &str, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        let (name, id) =
            (ui.label(format!("Group of {}", entry.participant)), ui.make_persistent_id(entry.participant.as_str()));
        let mut text = ui.data_mut(|data| data.remove_temp::<String>(id)).unwrap_or_else(|| group.to_owned());
        let field =
            ui.add(egui::TextEdit::singleline(&mut text).hint_text("None").desired_width(160.0)).labelled_by(name.id);
        if field.has_focus() {
            ui.data_mut(|data| data.insert_temp(id, text));
        } else if text != group {
            actions.push(Analyse::SetGroup(entry.participant.clone(), text).into());
        }
    });
}

fn details(ui: &mut Ui, entry: &SessionEntry, group: &str, actions: &mut Vec<Action>) {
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
        amount(file.keys, file.pointer_events, "key"),
        clock(file.seconds()),
        count(marks.blocks.len(), "block")
    );
    egui::CollapsingHeader::new(RichText::new(summary).weak())
        .id_salt("details")
        .wrap_mode(egui::TextWrapMode::Truncate)
        .show(ui, |ui| {
            file.flags().into_iter().for_each(|flag| remark(ui, Tone::Caution, &flag.detail()));
            group_field(ui, entry, group, actions);
            egui::Grid::new("blocks").striped(true).spacing([18.0, 2.0]).min_row_height(20.0).show(ui, |ui| {
                ["Block", "Condition", "Length", "Keys", "Copy error", "Answers correct"]
                    .into_iter()
                    .for_each(|title| _ = ui.label(strong(title)));
                ui.end_row();
                for block in marks.blocks.iter().take(200) {
                    let answers = marks.answer_totals(block);
                    let copied = marks.answers_are_copied(block);
                    ui.label(&block.name);
                    ui.label(block.condition.as_deref().unwrap_or("–"));
                    ui.label(clock(seconds(block.end_us - block.start_us)));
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
                muted(ui, format!("Note at {}: {}", clock(seconds(note.at_us)), note.text));
            }
        });
}
