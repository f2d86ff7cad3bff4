//! Running a comparison, and choosing which saved one to look at.

use eframe::egui::{ComboBox, Panel, Ui};

use super::{compare_result, compare_settings};
use crate::store::Analysis;
use crate::ui::jobs::{JobKind, Jobs};
use crate::ui::widgets::{button, empty_state, header, primary, scrolling, side_card};
use crate::ui::workspace::Workspace;
use crate::ui::{Action, icons};

#[derive(Default)]
pub struct ComparePane {
    pub analysis: Option<Analysis>,
    /// The detector whose band and people are shown.
    focus: usize,
}

pub fn show(ui: &mut Ui, workspace: &mut Workspace, jobs: &mut Jobs, actions: &mut Vec<Action>) {
    let Workspace { compare: pane, listing, settings, .. } = workspace;
    let is_running = jobs.find(JobKind::Compare).is_some();
    header(ui, "Compare", |ui| {
        if is_running {
            actions.extend(button(ui, icons::STOP, "Cancel the comparison").clicked().then_some(Action::CancelCompare));
        } else {
            actions.extend(primary(ui, icons::PLAY, "Run comparison").clicked().then_some(Action::Compare));
        }
        if !listing.analyses.is_empty() {
            let shown = pane.analysis.as_ref().map(|analysis| analysis.name.as_str());
            let list = ComboBox::from_id_salt("saved analyses")
                .selected_text(shown.unwrap_or("Saved analyses"))
                .show_ui(ui, |ui| {
                    for name in listing.analyses.iter().rev() {
                        actions.extend(
                            ui.selectable_label(shown == Some(name), name)
                                .clicked()
                                .then(|| Action::OpenAnalysis(name.clone())),
                        );
                    }
                });
            list.response.accessible_name("Saved analyses");
        }
    });
    side_card(ui, Panel::left("compare settings"), 250.0, |ui| {
        scrolling(ui, "compare settings", |ui| compare_settings::show(ui, settings, actions))
    });
    match &pane.analysis {
        Some(analysis) => {
            pane.focus = pane.focus.min(analysis.result.detectors.len().saturating_sub(1));
            let is_stale = analysis.record.inputs != listing.inputs;
            scrolling(ui, "result", |ui| compare_result::show(ui, analysis, is_stale, &mut pane.focus));
        }
        None if is_running => {
            empty_state(ui, icons::COMPARE, "Training and testing…", "The window stays usable meanwhile.", |_| {})
        }
        None => {
            let advice =
                "Each detector learns what rest looks like, and is then tested on typing that it has never seen.";
            empty_state(ui, icons::COMPARE, "Can timing tell load from rest?", advice, |ui| {
                actions.extend(primary(ui, icons::PLAY, "Find out").clicked().then_some(Action::Compare));
            });
        }
    }
}
